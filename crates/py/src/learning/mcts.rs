//! The trees of an `MCTS`.

use damier_env::{BatchedMcts, Gumbel, Statistic, Tuning};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use super::{
    PyEncoding,
    batch::{PyBatch, exception},
};
use crate::{
    array::{self, UninitArray},
    board::Board,
    convert::{Object, memory_error, value_error},
    threads,
};

/// Playouts, over all games, between two looks for Ctrl-C.
const BURST: usize = 8192;

/// A search tree for each game.
#[pyclass(module = "draughts._native", name = "BatchedMcts")]
pub(super) struct PyBatchedMcts(BatchedMcts);

#[pymethods]
impl PyBatchedMcts {
    #[new]
    fn new(
        encoding: &PyEncoding,
        puct: (f32, f32, f32, f32),
        gumbel: Option<(u32, f32, f32)>,
        leaves: usize,
        seed: u64,
        threads: usize,
    ) -> PyBatchedMcts {
        let (exploration, noise, alpha, minimax) = puct;
        let gumbel = gumbel.map(|(considered, value_scale, noise)| Gumbel {
            considered,
            value_scale,
            noise,
        });
        let tuning = Tuning { exploration, noise, alpha, gumbel, minimax };
        PyBatchedMcts(BatchedMcts::new(encoding.0.clone(), tuning, leaves, seed, threads))
    }

    fn clear(&mut self) {
        self.0.clear();
    }

    fn begin(&mut self, py: Python<'_>, batch: &PyBatch, simulations: u32) -> PyResult<()> {
        batch.0.check_ready().map_err(exception)?;
        py.detach(|| self.0.begin(batch.0.games(), simulations)).map_err(memory_error)
    }

    fn begin_with(&mut self, board: Board<'_>, simulations: u32) -> PyResult<()> {
        let position = PyEncoding(self.0.encoding().clone()).position(&board)?;
        if position.legal_moves().is_empty() {
            return Err(value_error(format!("there is no legal move in {position}")));
        }
        self.0.begin([&*board.game()?].into_iter(), simulations).map_err(memory_error)
    }

    fn play_out(&mut self, py: Python<'_>) -> PyResult<()> {
        let burst = BURST.div_ceil(self.0.games().max(1)) as u32;
        while py.detach(|| self.0.play_out(burst)).map_err(memory_error)? {
            threads::raise_pending(py)?;
        }
        Ok(())
    }

    /// The games whose leaves wait for the network, and the leaves' observations and masks.
    fn leaves<'py>(
        &mut self,
        py: Python<'py>,
    ) -> PyResult<(Object<'py>, Object<'py>, Object<'py>)> {
        let games = py.detach(|| self.0.descend()).map_err(memory_error)?;
        let encoding = self.0.encoding();
        let mut observations = UninitArray::rows(py, games.len(), &encoding.shape())?;
        let mut masks = UninitArray::new(py, &[games.len(), encoding.actions()])?;
        self.0.observe(observations.cells(), masks.flags());
        Ok((array::collect(py, games.into_iter())?, observations.finish(), masks.finish()))
    }

    fn expand(
        &mut self,
        logits: PyReadonlyArray2<f32>,
        values: PyReadonlyArray1<f32>,
    ) -> PyResult<()> {
        self.0.expand(logits.as_slice()?, values.as_slice()?).map_err(value_error)
    }

    fn actions<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        array::collect(py, self.0.actions())
    }

    fn by_action<'py>(&self, py: Python<'py>, statistic: &str) -> PyResult<Object<'py>> {
        let statistic = match statistic {
            "visits" => Statistic::Visits,
            "value" => Statistic::Value,
            _ => Statistic::Policy,
        };
        let mut rows = UninitArray::new(py, &[self.0.games(), self.0.encoding().actions()])?;
        self.0.by_action(statistic, rows.cells());
        Ok(rows.finish())
    }

    fn values<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        array::collect(py, self.0.values())
    }
}
