//! The state behind `draughts.FreeBoard`.

use damier_core::{FreeBoard, Position, Square};
use pyo3::{prelude::*, types::PyString};

use crate::{
    convert::{Object, figure, indexed_square, integer, piece_from, value_error, variant_from},
    moves::{self, PyMove},
};

#[pyclass(name = "FreeBoard", module = "draughts._native")]
pub(crate) struct PyFreeBoard(FreeBoard);

impl PyFreeBoard {
    fn square(&self, index: &Object) -> PyResult<Square> {
        indexed_square(self.0.position().variant(), index)
    }
}

#[pymethods]
impl PyFreeBoard {
    #[new]
    fn new(variant: &str, fen: &str) -> PyResult<PyFreeBoard> {
        Ok(PyFreeBoard(
            Position::from_fen(variant_from(variant)?, fen).map_err(value_error)?.into(),
        ))
    }

    fn fen(&self) -> String {
        self.0.position().fen()
    }

    /// Replaces a square's content, and gives what it held.
    fn replace(&mut self, square: &Object, content: &Object) -> PyResult<i8> {
        let (square, piece) = (self.square(square)?, piece_from(integer(content)?)?);
        let before = self.0.remove(square);
        piece.into_iter().for_each(|piece| self.0.put(square, piece));
        Ok(figure(before))
    }

    fn moves_from<'py>(&self, square: &Object<'py>) -> PyResult<Vec<Object<'py>>> {
        let (py, square) = (square.py(), self.square(square)?);
        let Some(position) = self.0.position_for(square) else { return Ok(Vec::new()) };
        self.0.moves_from(square).into_iter().map(|mv| moves::object(py, &position, mv)).collect()
    }

    fn push(&mut self, r#move: &Object) -> PyResult<()> {
        if !r#move.is_instance_of::<PyString>() {
            PyMove::from_object(r#move)?;
        }
        let played = self.0.parse_move(r#move.str()?.to_str()?).and_then(|mv| self.0.play(mv));
        played.map_err(|error| moves::numeric(&self.0.position(), error))
    }
}
