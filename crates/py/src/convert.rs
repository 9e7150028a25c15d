//! Python's spellings of colours, pieces, squares and errors.

use damier_core::{Color, Piece, Square, Variant};
use pyo3::{
    exceptions::{PyIndexError, PyMemoryError, PyOverflowError, PyTypeError, PyValueError},
    prelude::*,
    sync::PyOnceLock,
};

use crate::threads;

pub(crate) type Object<'py> = Bound<'py, PyAny>;

pub(crate) fn value_error(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

pub(crate) fn memory_error(error: damier_env::OutOfMemory) -> PyErr {
    PyMemoryError::new_err(error.to_string())
}

#[cold]
pub(crate) fn type_error(expected: &str, found: &Object) -> PyErr {
    let found = found.get_type().name().map(|name| name.to_string()).unwrap_or_default();
    PyTypeError::new_err(format!("expected {expected}, not {found}"))
}

pub(crate) fn variant_from(name: &str) -> PyResult<Variant> {
    name.parse().map_err(value_error)
}

fn colors(py: Python<'_>) -> PyResult<&[Py<PyAny>; 2]> {
    static COLORS: PyOnceLock<[Py<PyAny>; 2]> = PyOnceLock::new();
    COLORS.get_or_try_init(py, || {
        let class = py.import("draughts.models")?.getattr("Color")?;
        Ok([class.getattr("WHITE")?.unbind(), class.getattr("BLACK")?.unbind()])
    })
}

pub(crate) fn color_object(py: Python<'_>, color: Color) -> PyResult<Object<'_>> {
    Ok(colors(py)?[color as usize].bind(py).clone())
}

pub(crate) fn color_from(object: &Object) -> PyResult<Color> {
    match colors(object.py())? {
        [white, _] if object.is(white) => Ok(Color::White),
        [_, black] if object.is(black) => Ok(Color::Black),
        _ => Err(type_error("Color.WHITE or Color.BLACK", object)),
    }
}

/// The `Figure` value of a square's content.
#[inline]
pub(crate) fn figure(piece: Option<Piece>) -> i8 {
    piece.map_or(0, |Piece { color, king }| {
        (1 + i8::from(king)) * if color == Color::White { -1 } else { 1 }
    })
}

pub(crate) fn piece_from(figure: i64) -> PyResult<Option<Piece>> {
    let color = if figure < 0 { Color::White } else { Color::Black };
    match figure.unsigned_abs() {
        0 => Ok(None),
        rank @ (1 | 2) => Ok(Some(Piece { color, king: rank == 2 })),
        _ => Err(value_error(format!("{figure} is not a Figure: use -2, -1, 0, 1 or 2"))),
    }
}

/// Whatever has `__index__`. A number too large to hold becomes one that is out of every range.
pub(crate) fn integer(object: &Object) -> PyResult<i64> {
    threads::park_at_exit();
    match object.extract::<i64>() {
        Err(error) if error.is_instance_of::<PyOverflowError>(object.py()) => Ok(i64::MAX),
        result => result,
    }
}

/// The square with an index counted from 0.
pub(crate) fn square_at(variant: Variant, index: i64) -> Option<Square> {
    variant.square(u8::try_from(index.checked_add(1)?).ok()?)
}

/// The square that an object indexes, from the end if it is negative.
pub(crate) fn indexed_square(variant: Variant, object: &Object) -> PyResult<Square> {
    let (index, count) = (integer(object)?, i64::from(variant.square_count()));
    square_at(variant, if index < 0 { index + count } else { index }).ok_or_else(|| {
        PyIndexError::new_err(format!(
            "square index {object} is out of range: use 0 to {}",
            count - 1
        ))
    })
}

#[inline]
pub(crate) fn index_of(square: Square) -> usize {
    usize::from(square.number() - 1)
}
