//! Batched games and tree search, for `draughts.env` and `draughts.mcts`.

mod batch;
mod mcts;

use std::sync::Arc;

use damier_core::Position;
use damier_env::{Actions, Encoding};
use pyo3::prelude::*;

use crate::{
    array::UninitArray,
    board::Board,
    convert::{Object, value_error, variant_from},
    moves,
};

/// How a variant is turned into arrays.
#[pyclass(module = "draughts._native", name = "Encoding", frozen)]
struct PyEncoding(Arc<Encoding>);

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
    fn new(variant: &str, planes: bool, compact: bool) -> PyResult<PyEncoding> {
        Ok(PyEncoding(Arc::new(Encoding::new(variant_from(variant)?, planes, compact))))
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

    /// A board's observation, as a batch of one.
    fn observe<'py>(&self, board: Board<'py>) -> PyResult<Object<'py>> {
        let position = self.position(&board)?;
        let mut array = UninitArray::rows(board.py(), 1, &self.0.shape())?;
        self.0.observe(&position, array.cells());
        Ok(array.finish())
    }

    /// A board's legal moves that have an action, each after it.
    fn moves<'py>(&self, board: Board<'py>) -> PyResult<Vec<(u16, Object<'py>)>> {
        let (position, mut actions) = (self.position(&board)?, Actions::new());
        let legal = position.legal_moves();
        self.0.label(&position, &legal, &mut actions);
        let labelled = actions
            .iter()
            .zip(&legal)
            .filter(|(action, _)| usize::from(**action) < self.0.actions());
        labelled
            .map(|(&action, &mv)| Ok((action, moves::object(board.py(), &position, mv)?)))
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
    module.add_class::<batch::PyBatch>()?;
    module.add_class::<batch::PyOpponent>()?;
    module.add_class::<mcts::PyBatchedMcts>()
}
