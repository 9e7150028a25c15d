//! Batched games and tree search, for `draughts.env` and `draughts.mcts`.

mod batch;
mod forest;

use std::sync::Arc;

use damier_core::{Position, with_spec};
use damier_env::{Actions, Encoding};
use numpy::{Element, PyArrayDyn, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::{
    board::Board,
    convert::{Object, value_error, variant_from},
    moves,
};

/// A new array that Python has not seen yet, so that Rust may write it without the GIL.
struct Fresh<'py, T>(Bound<'py, PyArrayDyn<T>>);

impl<'py, T: Element + Copy> Fresh<'py, T> {
    /// An array whose cells must all be written. It is not cleared first, as that would take a
    /// fifth of the time of a step.
    fn new(py: Python<'py>, rows: usize, row: &[usize]) -> Fresh<'py, T> {
        // SAFETY: its cells hold no objects, and none is read before it has been written.
        Fresh(unsafe { PyArrayDyn::new(py, [&[rows], row].concat(), false) })
    }

    fn cells(&mut self) -> &mut [T] {
        // SAFETY: the array is contiguous, and this is the only way to it.
        unsafe { std::slice::from_raw_parts_mut(self.0.data(), self.0.len()) }
    }

    fn finish(self) -> Object<'py> {
        self.0.into_any()
    }
}

impl Fresh<'_, bool> {
    /// The cells, for writing 0 and 1 to.
    fn flags(&mut self) -> &mut [u8] {
        // SAFETY: as in `cells`; NumPy's bool is a byte.
        unsafe { std::slice::from_raw_parts_mut(self.0.data().cast(), self.0.len()) }
    }
}

fn observe(encoding: &Encoding, position: &Position, cells: &mut [f32]) {
    with_spec!(encoding.variant(), S => encoding.observe::<S>(position, cells));
}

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
        let (position, mut array) =
            (self.position(&board)?, Fresh::new(board.py(), 1, &self.0.shape()));
        observe(&self.0, &position, array.cells());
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
    module.add_class::<forest::PyForest>()
}
