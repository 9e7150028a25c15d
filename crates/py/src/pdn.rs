//! Game files, for `draughts.pdn` and `BaseBoard.pdn`.

use std::{
    fs::File,
    io::{Cursor, Read},
    path::PathBuf,
};

use damier_core::{Game, raw::RawGame};
use damier_pdn::{
    Note, Options, Reader, Record, parse_encoding, write_fen_tag, write_moves, write_record,
    write_tag,
};
use pyo3::prelude::*;

use crate::{
    board::{Board, is_connected},
    convert::{Object, value_error, variant_from},
    moves,
};

/// The games of a file or a text.
#[pyclass(module = "draughts._native")]
struct PdnReader(Reader<Box<dyn Read + Send + Sync>>);

#[pymethods]
impl PdnReader {
    /// Reads a file, or else `text` as games of the variant whatever they say.
    #[new]
    fn new(
        path: Option<PathBuf>,
        text: String,
        variant: Option<&str>,
        encoding: Option<&str>,
    ) -> PyResult<PdnReader> {
        let encoding = encoding.map(parse_encoding).transpose().map_err(value_error)?;
        let options = Options {
            variant: variant.map(variant_from).transpose()?,
            encoding,
            force_variant: path.is_none(),
        };
        let source: Box<dyn Read + Send + Sync> = match path {
            Some(path) => Box::new(File::open(&path).map_err(|error| {
                std::io::Error::new(error.kind(), format!("{}: {error}", path.display()))
            })?),
            None => Box::new(Cursor::new(text)),
        };
        Ok(PdnReader(Reader::new(source, options)))
    }

    fn next_record(&mut self) -> PyResult<Option<PdnRecord>> {
        Ok(self.0.next().transpose()?.map(PdnRecord))
    }
}

/// One game as it was read.
#[pyclass(module = "draughts._native", frozen)]
struct PdnRecord(Record);

type Located = (u64, String);

#[pymethods]
impl PdnRecord {
    /// Its number, line, tags, variant, warnings and error.
    #[allow(clippy::type_complexity)]
    fn facts(
        &self,
    ) -> (u64, u64, Vec<(String, String)>, Option<&'static str>, Vec<Located>, Option<Located>)
    {
        let (record, plain) = (&self.0, |note: &Note| (note.line, note.message.clone()));
        let (warnings, error) =
            (record.warnings.iter().map(plain).collect(), record.error.as_ref().map(plain));
        (
            record.number,
            record.line,
            record.tags.clone(),
            record.start.map(|start| start.variant().name()),
            warnings,
            error,
        )
    }

    fn moves<'py>(&self, py: Python<'py>) -> PyResult<Vec<Object<'py>>> {
        self.0.main_line().map(|(position, mv)| moves::object(py, &position, mv)).collect()
    }

    /// Gives a board the main line as its history.
    fn load(&self, board: Board<'_>) -> PyResult<()> {
        let mut own = board.game_mut()?;
        let game =
            self.0.game(usize::MAX).filter(|game| game.start().variant() == own.start().variant());
        *own = game.ok_or_else(|| value_error("the game has no position for this board"))?;
        Ok(())
    }

    fn text(&self) -> String {
        let mut text = String::new();
        write_record(&mut text, &self.0);
        text
    }
}

/// A board's game after the given tags, ending in `result`.
#[pyfunction]
fn write_pdn(board: Board<'_>, tags: Vec<(String, String)>, result: &str) -> PyResult<String> {
    let (own, mut text) = (board.game()?, String::new());
    let game = if is_connected(&own) {
        own.clone()
    } else {
        Game::resume(*own.position(), own.counters())
    };
    for (name, value) in &tags {
        write_tag(&mut text, name, value);
    }
    write_fen_tag(&mut text, game.start());
    write_moves(&mut text, &game, result);
    Ok(text)
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<PdnReader>()?;
    module.add_class::<PdnRecord>()?;
    module.add_function(wrap_pyfunction!(write_pdn, module)?)
}
