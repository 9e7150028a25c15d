//! The board type's tables of methods and properties, and the calling convention around them.

use std::{
    ffi::{CStr, c_int, c_void},
    panic::{AssertUnwindSafe, catch_unwind},
    ptr::null_mut,
};

use pyo3::{
    exceptions::{PyAttributeError, PyRuntimeError, PyTypeError},
    ffi,
    prelude::*,
    types::PyTuple,
};

use super::{Board, arrays, edit, features, play};
use crate::{convert::Object, threads};

type Pointer = *mut ffi::PyObject;

/// Runs a method for CPython: an error or a panic becomes an exception and a null pointer.
///
/// # Safety
/// The thread must hold the GIL.
#[inline(always)]
pub(super) unsafe fn guard<'py>(
    body: impl FnOnce(Python<'py>) -> PyResult<Object<'py>>,
) -> Pointer {
    // SAFETY: promised by the caller.
    let py = unsafe { Python::assume_attached() };
    match catch_unwind(AssertUnwindSafe(|| body(py))) {
        Ok(Ok(object)) => object.into_ptr(),
        Ok(Err(error)) => raise(error),
        Err(_) => raise(PyRuntimeError::new_err("internal error in Damier")),
    }
}

#[cold]
fn raise(error: PyErr) -> Pointer {
    threads::park_at_exit();
    // SAFETY: the thread holds the GIL. Unlike `attach`, this also works in a `__del__` at exit.
    unsafe { Python::attach_unchecked(|py| error.restore(py)) };
    null_mut()
}

/// The argument of a method that takes at most one, by position or by name.
///
/// # Safety
/// The pointers must be those of a vector call.
#[inline(always)]
unsafe fn argument<'a, 'py>(
    py: Python<'py>,
    name: &str,
    (values, count, keywords): (*const Pointer, isize, Pointer),
) -> PyResult<Option<Borrowed<'a, 'py, PyAny>>> {
    // SAFETY: promised by the caller; the values of keywords follow the positional ones.
    unsafe {
        let named = |keywords: Borrowed<PyAny>| {
            let keywords = keywords.cast_unchecked::<PyTuple>();
            Ok::<_, PyErr>(keywords.len() == 1 && keywords.get_item(0)?.eq(name)?)
        };
        match (count, Borrowed::from_ptr_or_opt(py, keywords)) {
            (0, None) => Ok(None),
            (1, None) => Ok(Some(Borrowed::from_ptr(py, *values))),
            (0, Some(keywords)) if named(keywords)? => Ok(Some(Borrowed::from_ptr(py, *values))),
            _ => Err(PyTypeError::new_err(format!("expected one argument, '{name}'"))),
        }
    }
}

fn required<T>(name: &str, value: Option<T>) -> PyResult<T> {
    value.ok_or_else(|| PyTypeError::new_err(format!("the argument '{name}' is missing")))
}

/// A C function that calls `$function` with the board.
macro_rules! bare {
    ($function:path, $unused:ty) => {{
        unsafe extern "C" fn call(this: Pointer, _: $unused) -> Pointer {
            // SAFETY: CPython holds the GIL, and has checked the type of `this`.
            unsafe { guard(|py| $function(Board::assume(&Borrowed::from_ptr(py, this)))) }
        }
        call
    }};
}

/// A C function that evaluates `$body` with the receiver and one optional argument.
macro_rules! unary {
    ($name:literal, |$this:ident, $value:ident| $body:expr) => {{
        unsafe extern "C" fn call(
            this: Pointer,
            values: *const Pointer,
            count: isize,
            keywords: Pointer,
        ) -> Pointer {
            // SAFETY: CPython holds the GIL, passes a vector call, and has checked that `this` is
            // a board or, for a class method, a board class.
            unsafe {
                guard(|py| {
                    let ($this, $value) = (
                        Borrowed::from_ptr(py, this),
                        argument(py, $name, (values, count, keywords))?,
                    );
                    $body
                })
            }
        }
        ffi::PyMethodDefPointer { PyCFunctionFastWithKeywords: call }
    }};
}

macro_rules! with_argument {
    ($function:path, $name:literal) => {
        unary!($name, |this, value| $function(Board::assume(&this), &*required($name, value)?))
    };
}

fn method(
    name: &'static CStr,
    ml_meth: ffi::PyMethodDefPointer,
    ml_flags: c_int,
    doc: &'static CStr,
) -> ffi::PyMethodDef {
    ffi::PyMethodDef { ml_name: name.as_ptr(), ml_meth, ml_flags, ml_doc: doc.as_ptr() }
}

pub(super) fn methods() -> Vec<ffi::PyMethodDef> {
    let unary_flags = ffi::METH_FASTCALL | ffi::METH_KEYWORDS;
    let bare = |name, function, doc| {
        method(name, ffi::PyMethodDefPointer { PyCFunction: function }, ffi::METH_NOARGS, doc)
    };
    let unary = |name, function, doc| method(name, function, unary_flags, doc);
    vec![
        unary(c"push", with_argument!(play::push, "move"),
            c"push($self, move)\n--\n\nPlay a legal move, given as a Move or as text. Raise ValueError for any other."),
        unary(c"push_uci", with_argument!(play::push_text, "str_move"),
            c"push_uci($self, str_move)\n--\n\nPlay a move written like 31-27, 28x19 or 32x23x14."),
        bare(c"pop", bare!(play::pop, Pointer),
            c"pop($self)\n--\n\nTake back the last move and return it. Raise IndexError if there is none."),
        bare(c"copy", bare!(play::copy, Pointer),
            c"copy($self)\n--\n\nA board with the same position, turn and draw clocks, and no history."),
        method(c"from_fen", unary!("fen", |class, text| play::from_fen(&class.cast_unchecked(), &*required("fen", text)?)), unary_flags | ffi::METH_CLASS,
            c"from_fen($type, fen)\n--\n\nA board from a FEN such as W:W31,K32:B1-20, bare or as a PDN tag."),
        unary(c"to_tensor", unary!("perspective", |this, side| arrays::to_tensor(Board::assume(&this), side.as_deref())),
            c"to_tensor($self, perspective=None)\n--\n\nfloat32 (4, squares): own men, own kings, the opponent's men and kings.\n\n\"Own\" is the side to move unless a Color is given. The board is not turned."),
        bare(c"features", bare!(features::features, Pointer),
            c"features($self)\n--\n\nPiece counts, mobility and the phase of the game."),
        bare(c"legal_moves_mask", bare!(arrays::mask, Pointer),
            c"legal_moves_mask($self)\n--\n\nbool (squares * squares,), true at start * squares + end of each legal move."),
        bare(c"legal_indices", bare!(arrays::legal_indices, Pointer),
            c"legal_indices($self)\n--\n\nint64: the indices at which legal_moves_mask() is true, ascending."),
        unary(c"move_to_index", with_argument!(arrays::move_to_index, "move"),
            c"move_to_index($self, move)\n--\n\nstart * squares + end, whether or not the move is legal."),
        unary(c"index_to_move", with_argument!(arrays::index_to_move, "index"),
            c"index_to_move($self, index)\n--\n\nThe legal move with this index. Raise ValueError if there is none.\n\nOf several captures with the same ends it is the one that takes most pieces, then most\nkings, then has the sorted captured squares that come first."),
        ffi::PyMethodDef::zeroed(),
    ]
}

unsafe extern "C" fn set_turn(this: Pointer, value: Pointer, _: *mut c_void) -> c_int {
    // SAFETY: CPython holds the GIL, and has checked the type of `this`.
    unsafe {
        let done = guard(|py| {
            let value = Borrowed::from_ptr_or_opt(py, value)
                .ok_or_else(|| PyAttributeError::new_err("turn cannot be deleted"))?;
            edit::set_turn(Board::assume(&Borrowed::from_ptr(py, this)), &value)
                .map(|()| py.None().into_bound(py))
        });
        ffi::Py_XDECREF(done);
        -c_int::from(done.is_null())
    }
}

pub(super) fn properties() -> Vec<ffi::PyGetSetDef> {
    let property = |name: &'static CStr, get: ffi::getter, doc: &'static CStr| ffi::PyGetSetDef {
        name: name.as_ptr(),
        get: Some(get),
        doc: doc.as_ptr(),
        ..Default::default()
    };
    vec![
        property(
            c"legal_moves",
            bare!(play::legal_moves, *mut c_void),
            c"A new list of the legal moves. It is not emptied by a draw.",
        ),
        property(
            c"game_over",
            bare!(play::game_over, *mut c_void),
            c"Whether the game is won or drawn.",
        ),
        property(
            c"fen",
            bare!(play::fen, *mut c_void),
            c"The position as a PDN tag: [FEN \"W:W31,K32:B1,2\"].",
        ),
        property(
            c"position",
            bare!(arrays::position, *mut c_void),
            c"A new int8 array with the Figure on each square; White is negative.",
        ),
        ffi::PyGetSetDef {
            set: Some(set_turn),
            ..property(c"turn", bare!(play::turn, *mut c_void), c"The Color to move.")
        },
        ffi::PyGetSetDef {
            set: Some(ffi::PyObject_GenericSetDict),
            ..property(c"__dict__", ffi::PyObject_GenericGetDict, c"")
        },
        ffi::PyGetSetDef::default(),
    ]
}
