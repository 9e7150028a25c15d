//! The trees of an `MCTS`.

use damier_env::{Forest, Tuning};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use super::{Fresh, PyEncoding, batch::PyBatch};
use crate::{
    board::Board,
    convert::{Object, value_error},
};

/// Playouts, over all games, between two looks for Ctrl-C.
const BURST: usize = 8192;

/// A search tree for each game.
#[pyclass(module = "draughts._native", name = "Forest")]
pub(super) struct PyForest(Forest);

#[pymethods]
impl PyForest {
    #[new]
    fn new(
        encoding: &PyEncoding,
        exploration: f32,
        noise: f32,
        alpha: f32,
        seed: u64,
        threads: usize,
    ) -> PyForest {
        PyForest(Forest::new(
            encoding.0.clone(),
            Tuning { exploration, noise, alpha },
            seed,
            threads,
        ))
    }

    fn clear(&mut self) {
        self.0.clear();
    }

    fn begin(&mut self, py: Python<'_>, batch: &PyBatch, simulations: u32) {
        py.detach(|| self.0.begin(batch.0.games(), simulations));
    }

    fn begin_with(&mut self, board: Board<'_>, simulations: u32) -> PyResult<()> {
        let position = PyEncoding(self.0.encoding().clone()).position(&board)?;
        if position.legal_moves().is_empty() {
            return Err(value_error(format!("there is no legal move in {position}")));
        }
        self.0.begin([&*board.game()?].into_iter(), simulations);
        Ok(())
    }

    fn play_out(&mut self, py: Python<'_>) -> PyResult<()> {
        let burst = BURST.div_ceil(self.0.games().max(1)) as u32;
        while py.detach(|| self.0.play_out(burst)) {
            py.check_signals()?;
        }
        Ok(())
    }

    /// The games whose leaves wait for the network, and the leaves' observations and masks.
    fn leaves<'py>(&mut self, py: Python<'py>) -> (Object<'py>, Object<'py>, Object<'py>) {
        let (games, encoding) = (py.detach(|| self.0.descend()), self.0.encoding());
        let (mut observations, mut masks) = (
            Fresh::new(py, games.len(), &encoding.shape()),
            Fresh::new(py, games.len(), &[encoding.actions()]),
        );
        self.0.observe(observations.cells(), masks.flags());
        (numpy::PyArray1::from_vec(py, games).into_any(), observations.finish(), masks.finish())
    }

    fn expand(
        &mut self,
        logits: PyReadonlyArray2<f32>,
        values: PyReadonlyArray1<f32>,
    ) -> PyResult<()> {
        self.0.expand(logits.as_slice()?, values.as_slice()?).map_err(value_error)
    }

    fn by_action<'py>(&self, py: Python<'py>, visits: bool) -> Object<'py> {
        let mut rows = Fresh::new(py, self.0.games(), &[self.0.encoding().actions()]);
        self.0.by_action(visits, rows.cells());
        rows.finish()
    }

    fn values<'py>(&self, py: Python<'py>) -> Object<'py> {
        numpy::PyArray1::from_iter(py, self.0.values()).into_any()
    }
}
