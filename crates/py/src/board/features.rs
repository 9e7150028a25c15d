//! `BaseBoard.features`.

use damier_core::{Color, raw::RawPosition};
use pyo3::{
    IntoPyObjectExt,
    exceptions::PyRuntimeError,
    ffi, intern,
    prelude::*,
    sync::PyOnceLock,
    types::{PyString, PyTuple, PyType},
};

use super::Board;
use crate::{convert::Object, threads};

const FIELDS: [&str; 8] = [
    "white_men",
    "white_kings",
    "black_men",
    "black_kings",
    "turn",
    "mobility",
    "material_balance",
    "phase",
];
const ENDGAME_PIECES: i64 = 8;

struct Dataclass {
    /// A class that `object.__new__` has accepted.
    class: Py<PyType>,
    fields: [Py<PyString>; FIELDS.len()],
}

static DATACLASS: PyOnceLock<Dataclass> = PyOnceLock::new();

/// Names `BoardFeatures`, once.
#[pyfunction]
#[pyo3(signature = (class, /))]
pub(super) fn set_features_class(class: Bound<'_, PyType>) -> PyResult<()> {
    let py = class.py();
    py.get_type::<PyAny>().call_method1("__new__", (&class,))?;
    let fields = FIELDS.map(|name| PyString::intern(py, name).unbind());
    DATACLASS.get_or_init(py, || Dataclass { class: class.unbind(), fields });
    Ok(())
}

pub(super) fn features<'py>(board: &Board<'py>) -> PyResult<Object<'py>> {
    threads::park_at_exit();
    let py = board.py();
    let position = board.position()?;
    let Dataclass { class, fields } =
        DATACLASS.get(py).ok_or_else(|| PyRuntimeError::new_err("draughts is not imported"))?;
    let [white_men, white_kings] = position.census(Color::White).map(i64::from);
    let [black_men, black_kings] = position.census(Color::Black).map(i64::from);
    let squares = i64::from(position.variant().square_count());
    let phase = match white_men + white_kings + black_men + black_kings {
        pieces if 10 * pieces >= 6 * squares => intern!(py, "opening"),
        ..=ENDGAME_PIECES => intern!(py, "endgame"),
        _ => intern!(py, "midgame"),
    };
    let turn = if position.turn() == Color::White { 1 } else { -1 };
    let mobility = position.legal_moves().len() as i64;
    let balance = white_men + 2 * white_kings - black_men - 2 * black_kings;
    let numbers = [white_men, white_kings, black_men, black_kings, turn, mobility, balance];

    // What a frozen dataclass's `__init__` does, without the interpreter.
    // SAFETY: `object`'s `tp_new` may be given this class, all pointers are to live objects, and
    // errors are checked.
    unsafe {
        let new: ffi::newfunc = std::mem::transmute(ffi::PyType_GetSlot(
            &raw mut ffi::PyBaseObject_Type,
            ffi::Py_tp_new,
        ));
        let features =
            new(class.as_ptr().cast(), PyTuple::empty(py).as_ptr(), std::ptr::null_mut());
        let features = Bound::from_owned_ptr_or_err(py, features)?;
        for (index, name) in fields.iter().enumerate() {
            let value = numbers
                .get(index)
                .map_or(Ok(phase.clone().into_any()), |number| number.into_bound_py_any(py))?;
            if ffi::PyObject_GenericSetAttr(features.as_ptr(), name.as_ptr(), value.as_ptr()) != 0 {
                return Err(PyErr::fetch(py));
            }
        }
        Ok(features)
    }
}
