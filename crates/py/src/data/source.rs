//! A file of rows, one for each position: a shard, or the games of a PDN file in a temporary one.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    ops::Range,
    path::{Path, PathBuf},
};

use damier_core::{Position, Variant, raw::RawPosition, rules::family};
use damier_pdn::{GameResult, Options, Reader};
use damier_selfplay::{Record, shard};
use positioned_io::ReadAt;
use pyo3::prelude::*;

use crate::{convert::value_error, threads};

/// In a game's row, the record is followed by the Frisian counts and the move's index among the
/// legal ones, which its ends do not always tell.
const GAME_BYTES: usize = 4;
/// The result of a game that has none.
const UNKNOWN: i8 = i8::MIN;
/// Games between two looks for Ctrl-C.
const GAMES_AT_ONCE: u64 = 256;

/// A position with what is known of it.
pub(super) struct Row {
    pub(super) position: Position,
    /// The index among the legal moves of the one that was played, if that is not left to its ends.
    pub(super) played: Option<usize>,
    pub(super) ends: [u8; 2],
    /// From -1 to 1 for the mover.
    pub(super) value: f32,
    pub(super) result: f32,
    /// In hundredths of a man.
    pub(super) score: f32,
}

pub(super) struct Source {
    pub(super) path: PathBuf,
    pub(super) rows: u64,
    /// The temporary file of a PDN file's rows.
    games: Option<File>,
}

pub(super) fn named(path: &Path) -> impl Fn(io::Error) -> PyErr {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display())).into()
}

/// Settles the variant by the first that is met, and refuses any with other moves.
fn admit(variant: &mut Option<Variant>, own: Variant, what: impl Fn() -> String) -> PyResult<()> {
    match *variant.get_or_insert(own) {
        known if family(known) == family(own) => Ok(()),
        known => Err(value_error(format!("{} is of {own}, not of {known}", what()))),
    }
}

impl Source {
    pub(super) fn of_shard(path: PathBuf, variant: &mut Option<Variant>) -> PyResult<Source> {
        let header = shard::check(&path).map_err(value_error)?;
        admit(variant, header.settings.variant, || path.display().to_string())?;
        Ok(Source { path, rows: header.positions as u64, games: None })
    }

    /// Reads a PDN file, and adds the errors of the games that it leaves out to `skipped`.
    pub(super) fn of_games(
        py: Python<'_>,
        path: PathBuf,
        variant: &mut Option<Variant>,
        skipped: &mut Vec<String>,
    ) -> PyResult<Source> {
        let file = File::open(&path).map_err(named(&path))?;
        let mut out = BufWriter::new(tempfile::tempfile()?);
        let (mut rows, mut bytes) = (0, Vec::new());
        for game in Reader::new(file, Options { variant: *variant, ..Options::default() }) {
            let game = game.map_err(named(&path))?;
            let place = |line| format!("{}:{line}: game {}", path.display(), game.number);
            if game.number % GAMES_AT_ONCE == 0 {
                threads::raise_pending(py)?;
            }
            if let Some(note) = &game.error {
                skipped.push(format!("{}: {}", place(note.line), note.message));
                continue;
            }
            if let Some((first, _)) = game.main_line().next() {
                admit(variant, first.variant(), || place(game.line))?;
            }
            let ending = game.result();
            bytes.clear();
            for (position, mv) in game.main_line() {
                let result = match ending {
                    Some(GameResult::Win(winner)) if winner == position.turn() => 1,
                    Some(GameResult::Win(_)) => -1,
                    Some(GameResult::Draw) => 0,
                    None => UNKNOWN,
                };
                let index = position.legal_moves().iter().position(|&own| own == mv).unwrap_or(0);
                Record { position, score: 0, target: 0, result, best: Record::ends(mv) }
                    .write(&mut bytes);
                bytes.extend(
                    [position.king_run_bits(), index as u16].map(u16::to_le_bytes).as_flattened(),
                );
                rows += 1;
            }
            out.write_all(&bytes)?;
        }
        Ok(Source { path, rows, games: Some(out.into_inner().map_err(io::Error::from)?) })
    }

    /// A handle of its own to read by.
    pub(super) fn open(&self) -> PyResult<File> {
        let file = self.games.as_ref().map_or_else(|| File::open(&self.path), File::try_clone);
        file.map_err(named(&self.path))
    }

    pub(super) fn changed(&self) -> PyErr {
        value_error(format!("{} has been cut or changed since it was opened", self.path.display()))
    }

    /// Appends some of its rows, read as positions of a variant.
    pub(super) fn read(
        &self,
        file: &File,
        range: Range<u64>,
        variant: Variant,
        bytes: &mut Vec<u8>,
        rows: &mut Vec<Row>,
    ) -> PyResult<()> {
        let (size, is_game) = (Record::size(variant), self.games.is_some());
        let (start, stride) =
            if is_game { (0, size + GAME_BYTES) } else { (shard::HEADER_BYTES, size) };
        bytes.resize((range.end - range.start) as usize * stride, 0);
        let offset = start as u64 + range.start * stride as u64;
        file.read_exact_at(offset, bytes).map_err(|_| self.changed())?;
        for row in bytes.chunks_exact(stride) {
            let record = Record::read(variant, &row[..size]).ok_or_else(|| self.changed())?;
            let result = if record.result == UNKNOWN { f32::NAN } else { record.result.into() };
            let mut own = Row {
                position: record.position,
                played: None,
                ends: record.best,
                value: 2.0 * f32::from(record.target) / f32::from(u16::MAX) - 1.0,
                result,
                score: record.score.into(),
            };
            if let &[runs, index] = row[size..].as_chunks().0 {
                own.position = own.position.with_king_run_bits(u16::from_le_bytes(runs));
                own.played = Some(u16::from_le_bytes(index).into());
                (own.value, own.score) = (result, f32::NAN);
            }
            rows.push(own);
        }
        Ok(())
    }
}
