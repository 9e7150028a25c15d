//! Reading a board's history and result.

use damier_core::{
    raw::{RawGame, RawPosition},
    rules,
};
use pyo3::prelude::*;

use super::Board;
use crate::{
    convert::{Object, color_object, figure, indexed_square},
    moves,
};

#[pyfunction]
fn history(board: Board<'_>) -> PyResult<Vec<Object<'_>>> {
    let plies: Vec<_> = board.game()?.history().map(|(position, mv)| (*position, mv)).collect();
    plies.iter().map(|(position, mv)| moves::object(board.py(), position, *mv)).collect()
}

/// The winner, the reason and a sentence, if the game is over.
#[pyfunction]
fn outcome(board: Board<'_>) -> PyResult<Option<(Option<Object<'_>>, &'static str, String)>> {
    let Some(outcome) = board.game()?.outcome() else { return Ok(None) };
    let winner = outcome.winner().map(|color| color_object(board.py(), color)).transpose()?;
    Ok(Some((winner, outcome.reason().name(), outcome.to_string())))
}

/// The names of the draw counts that have run out.
#[pyfunction]
fn exhausted_counts(board: Board<'_>) -> PyResult<Vec<String>> {
    let game = board.game()?;
    let running = game.counters().running(rules::of(game.position().variant()));
    Ok(running
        .filter(|(limit, plies)| *plies >= limit.plies)
        .map(|(limit, _)| format!("{:?}", limit.count))
        .collect())
}

#[pyfunction]
fn repetitions(board: Board<'_>) -> PyResult<usize> {
    Ok(board.game()?.repetitions())
}

#[pyfunction]
fn key(board: Board<'_>) -> PyResult<u64> {
    Ok(board.position()?.key())
}

#[pyfunction]
fn figure_at(board: Board<'_>, index: &Object) -> PyResult<i8> {
    let position = board.position()?;
    Ok(figure(position.piece_at(indexed_square(position.variant(), index)?)))
}

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(history, module)?)?;
    module.add_function(wrap_pyfunction!(outcome, module)?)?;
    module.add_function(wrap_pyfunction!(exhausted_counts, module)?)?;
    module.add_function(wrap_pyfunction!(repetitions, module)?)?;
    module.add_function(wrap_pyfunction!(key, module)?)?;
    module.add_function(wrap_pyfunction!(figure_at, module)?)
}
