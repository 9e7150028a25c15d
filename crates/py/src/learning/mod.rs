//! Batched games and tree search, for `draughts.env` and `draughts.mcts`.

mod batch;
mod mcts;

use std::sync::Arc;

use damier_core::{Game, Position, Variant};
use damier_env::{DrawCounts, Encoding, Layout};
use pyo3::prelude::*;

use self::batch::PyBatch;
use crate::{
    array::{self, UninitArray},
    board::Board,
    convert::{Object, type_error, value_error, variant_from},
    moves,
};

/// The games of a `VecEnv`'s batch, or of a list of boards, which must all be of this variant.
pub(crate) fn games_of(boards: &Object, variant: Variant) -> PyResult<Vec<Game>> {
    if let Ok(batch) = boards.cast::<PyBatch>() {
        return Ok(batch.try_borrow()?.0.games().cloned().collect());
    }
    let game = |(index, item): (usize, PyResult<Object>)| {
        let item = item?;
        let expected = || type_error(&format!("a board at index {index}"), &item);
        let board: Board = item.extract().map_err(|_| expected())?;
        let game = board.game().map_err(|why| value_error(format!("board {index}: {why}")))?;
        match game.position().variant() {
            own if own == variant => Ok(game.clone()),
            own => Err(value_error(format!("board {index} is of {own}, not of {variant}"))),
        }
    };
    boards.try_iter()?.enumerate().map(game).collect()
}

/// How a variant is turned into arrays.
#[pyclass(module = "draughts._native", name = "Encoding", frozen)]
pub(crate) struct PyEncoding(pub(crate) Arc<Encoding>);

impl PyEncoding {
    fn position(&self, board: &Board) -> PyResult<Position> {
        let (position, variant) = (board.position()?, self.0.variant());
        let refusal =
            || value_error(format!("expected a board of {variant}, not of {}", position.variant()));
        if position.variant() == variant { Ok(position) } else { Err(refusal()) }
    }
}

#[pymethods]
impl PyEncoding {
    #[new]
    fn new(variant: &str, planes: bool, from_to: bool, counts: bool) -> PyResult<PyEncoding> {
        let layout = Layout { planes, from_to, counts };
        Ok(PyEncoding(Arc::new(Encoding::new(variant_from(variant)?, layout))))
    }

    #[getter]
    fn variant(&self) -> &'static str {
        self.0.variant().name()
    }

    #[getter]
    fn shape(&self) -> Vec<usize> {
        self.0.shape()
    }

    #[getter]
    fn actions(&self) -> usize {
        self.0.actions()
    }

    /// The observations and masks of boards.
    fn encode<'py>(&self, boards: &Object<'py>) -> PyResult<(Object<'py>, Object<'py>)> {
        let (py, games) = (boards.py(), games_of(boards, self.0.variant())?);
        let mut observations = UninitArray::rows(py, games.len(), &self.0.shape())?;
        for (game, row) in games.iter().zip(observations.cells().chunks_mut(self.0.cells())) {
            self.0.observe(game.position(), || DrawCounts::of(game), row);
        }
        let masks = array::zeros(py, &[games.len(), self.0.actions()], |cells: &mut [bool]| {
            for (game, row) in games.iter().zip(cells.chunks_mut(self.0.actions())) {
                self.0.labelled(game.position()).for_each(|(at, _)| row[usize::from(at)] = true);
            }
        })?;
        Ok((observations.finish(), masks))
    }

    /// A board's legal moves that have an action, each after it.
    fn moves<'py>(&self, board: Board<'py>) -> PyResult<Vec<(u16, Object<'py>)>> {
        let position = self.position(&board)?;
        let labelled = self.0.labelled(&position);
        labelled
            .map(|(action, mv)| Ok((action, moves::object(board.py(), &position, mv)?)))
            .collect()
    }
}

/// The cores that this process may use.
#[pyfunction]
fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(cores, module)?)?;
    module.add_class::<PyEncoding>()?;
    module.add("WAIT", damier_env::WAIT)?;
    module.add("RESIGN", damier_env::RESIGN)?;
    module.add("MAX_SIMULATIONS", damier_players::MAX_SIMULATIONS)?;
    module.add("MAX_LEAVES", damier_players::MAX_LEAVES)?;
    module.add_class::<PyBatch>()?;
    module.add_class::<mcts::PyBatchedMcts>()
}
