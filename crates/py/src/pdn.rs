//! Game files, for `draughts.pdn` and `BaseBoard.pdn`.

use std::{
    fs::File,
    io::{Cursor, Read},
    path::PathBuf,
};

use damier_core::{Game, raw::RawGame};
use damier_pdn::{
    NodeId, Note, Options, Reader, Record, Tree, parse_encoding, write_fen_tag, write_moves,
    write_record, write_tag,
};
use pyo3::prelude::*;

use crate::{
    board::{Board, is_connected},
    convert::{Object, value_error, variant_from},
    moves::{self, PyMove},
};

/// The games of a file or a text.
#[pyclass(module = "draughts._native")]
struct PdnReader(Reader<Box<dyn Read + Send + Sync>>);

#[pymethods]
impl PdnReader {
    /// Reads a file, or else `text`. With `force_variant`, games are of the variant whatever they say.
    #[new]
    fn new(
        path: Option<PathBuf>,
        text: String,
        variant: Option<&str>,
        encoding: Option<&str>,
        force_variant: bool,
    ) -> PyResult<PdnReader> {
        let encoding = encoding.map(parse_encoding).transpose().map_err(value_error)?;
        let options =
            Options { variant: variant.map(variant_from).transpose()?, encoding, force_variant };
        let source: Box<dyn Read + Send + Sync> = match path {
            Some(path) => Box::new(File::open(&path).map_err(|error| {
                std::io::Error::new(error.kind(), format!("{}: {error}", path.display()))
            })?),
            None => Box::new(Cursor::new(text)),
        };
        Ok(PdnReader(Reader::new(source, options)))
    }

    fn next_record(&mut self) -> PyResult<Option<PdnRecord>> {
        Ok(self.0.next().transpose()?.map(|record| PdnRecord { record, tree: None }))
    }
}

/// One game as it was read, or as it has been edited since.
#[pyclass(module = "draughts._native")]
struct PdnRecord {
    record: Record,
    /// Once it has been asked for, it stands for the record's body.
    tree: Option<Tree>,
}

impl PdnRecord {
    /// The tree, which must have this node.
    fn tree(&mut self, node: NodeId) -> PyResult<&mut Tree> {
        let tree = self.tree.get_or_insert_with(|| Tree::of(&self.record));
        if node < tree.nodes().len() { Ok(tree) } else { Err(value_error("there is no such node")) }
    }

    fn edited(&mut self) -> &mut Record {
        self.tree.iter().for_each(|tree| self.record.body = tree.body());
        &mut self.record
    }
}

/// Gives a board a game as its history.
fn load(board: &Board, game: Option<Game>) -> PyResult<()> {
    let mut own = board.game_mut()?;
    let game = game.filter(|game| game.start().variant() == own.start().variant());
    *own = game.ok_or_else(|| value_error("the game has no position for this board"))?;
    Ok(())
}

type Located = (u64, String);

#[pymethods]
impl PdnRecord {
    /// A game without moves that starts from a board's position.
    #[new]
    fn new(board: Board<'_>) -> PyResult<PdnRecord> {
        Ok(PdnRecord { record: Record::new(board.position()?, Vec::new()), tree: None })
    }

    /// Its number, line, tags, variant, warnings and error.
    #[allow(clippy::type_complexity)]
    fn facts(
        &self,
    ) -> (u64, u64, Vec<(String, String)>, Option<&'static str>, Vec<Located>, Option<Located>)
    {
        let (record, plain) = (&self.record, |note: &Note| (note.line, note.message.clone()));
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

    fn moves<'py>(&mut self, py: Python<'py>) -> PyResult<Vec<Object<'py>>> {
        self.edited().main_line().map(|(position, mv)| moves::object(py, &position, mv)).collect()
    }

    /// Gives a board the main line as its history.
    fn load(&mut self, board: Board<'_>) -> PyResult<()> {
        load(&board, self.edited().game(usize::MAX))
    }

    /// The game as PDN, with these tags.
    fn text(&mut self, tags: Vec<(String, String)>) -> String {
        let (record, mut text) = (self.edited(), String::new());
        record.tags = tags;
        write_record(&mut text, record);
        text
    }

    /// A node's parent and its children.
    fn links(&mut self, node: NodeId) -> PyResult<(Option<NodeId>, Vec<NodeId>)> {
        let node = &self.tree(node)?.nodes()[node];
        Ok((node.parent, node.children.clone()))
    }

    /// The legal move that leads to a node, if any, and its step as text.
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        node: NodeId,
    ) -> PyResult<(Option<Object<'py>>, String)> {
        let node = &self.tree(node)?.nodes()[node];
        let mv = node.played().map(|(position, mv)| moves::object(py, &position, mv));
        Ok((mv.transpose()?, node.text()))
    }

    /// Gives a board the moves to a node as its history.
    fn load_node(&mut self, node: NodeId, board: Board<'_>) -> PyResult<()> {
        let game = self.tree(node)?.game(node);
        load(&board, Some(game.ok_or_else(|| value_error("a move on the way here is not legal"))?))
    }

    /// A node's comment before its move and after it, its marks and its glyphs.
    fn annotations(&mut self, node: NodeId) -> PyResult<(String, String, String, Vec<u32>)> {
        let [before, after] = self.tree(node)?.annotations(node);
        Ok((before.comment(), after.comment(), after.marks(), after.nags()))
    }

    fn set_comment(&mut self, node: NodeId, is_after: bool, text: &str) -> PyResult<()> {
        self.tree(node)?.annotations(node)[usize::from(is_after)].set_comment(text);
        Ok(())
    }

    fn set_marks(&mut self, node: NodeId, marks: &str) -> PyResult<()> {
        self.tree(node)?.annotations(node)[1].set_marks(marks).map_err(value_error)
    }

    fn set_nags(&mut self, node: NodeId, nags: Vec<u32>) -> PyResult<()> {
        self.tree(node)?.annotations(node)[1].set_nags(&nags);
        Ok(())
    }

    /// Adds a `Move` or a move's text after a node, unless it is there, and gives its node.
    fn add(&mut self, node: NodeId, r#move: &Object) -> PyResult<NodeId> {
        let tree = self.tree(node)?;
        let position = tree.nodes()[node].position;
        let position = position.ok_or_else(|| value_error(damier_pdn::EditError::NoPosition))?;
        let mv = match r#move.extract::<&str>() {
            Ok(text) => position.parse_move(text).map_err(value_error)?,
            Err(_) => PyMove::from_object(r#move)?.in_position(&position)?,
        };
        let is_there = |&&child: &&NodeId| tree.nodes()[child].played() == Some((position, mv));
        let known = tree.nodes()[node].children.iter().find(is_there).copied();
        known.map_or_else(|| tree.add(node, mv).map_err(value_error), Ok)
    }

    fn promote(&mut self, node: NodeId) -> PyResult<()> {
        self.tree(node).map(|tree| tree.promote(node))
    }

    fn remove(&mut self, node: NodeId) -> PyResult<()> {
        self.tree(node).map(|tree| tree.remove(node))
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

/// The `Result` tag of a board's game.
#[pyfunction]
fn pdn_result(board: Board<'_>) -> PyResult<&'static str> {
    let game = board.game()?;
    Ok(damier_pdn::tags::result(game.position().variant(), game.outcome()))
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<PdnReader>()?;
    module.add_class::<PdnRecord>()?;
    module.add_function(wrap_pyfunction!(pdn_result, module)?)?;
    module.add_function(wrap_pyfunction!(write_pdn, module)?)
}
