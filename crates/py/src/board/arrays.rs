//! A board as input for learning: arrays, move indices and features.

use damier_core::{
    Color, Move, MoveList, Position,
    layout::Bits,
    movegen, notation,
    raw::{RawMove, RawPosition},
    rules,
};
use numpy::{
    Element, PyArray, PyArray1, PyArrayMethods, PyUntypedArrayMethods, ndarray::IntoDimension,
};
use pyo3::{
    IntoPyObjectExt, ffi, intern,
    prelude::*,
    sync::PyOnceLock,
    types::{PyString, PyTuple},
};

use super::Board;
use crate::{
    convert::{Object, color_from, figure, index_of, integer, value_error},
    moves::{self, PyMove},
};

/// A new array of zeros that `fill` writes into. NumPy's own `zeros` gives up the GIL for all but
/// the smallest arrays, which takes longer than the rest of the call.
#[inline(always)]
fn array<'py, T: Element + Copy>(
    py: Python<'py>,
    shape: impl IntoDimension,
    fill: impl FnOnce(&mut [T]),
) -> Object<'py> {
    // SAFETY: the array is new and contiguous, and zero bytes are a value of each type used here.
    unsafe {
        let array = PyArray::<T, _>::new(py, shape, false);
        array.data().write_bytes(0, array.len());
        fill(std::slice::from_raw_parts_mut(array.data(), array.len()));
        array.into_any()
    }
}

fn squares(position: &Position) -> usize {
    position.variant().square_count().into()
}

pub(super) fn position<'py>(board: &Board<'py>) -> PyResult<Object<'py>> {
    let position = board.position()?;
    Ok(array(board.py(), squares(&position), |cells: &mut [i8]| {
        let geometry = rules::of(position.variant()).board;
        for square in geometry.squares_of(position.own() | position.other()) {
            cells[index_of(square)] = figure(position.piece_at(square));
        }
    }))
}

/// One side's men and kings, then the other's.
pub(super) fn piece_sets(position: &Position, side: Color) -> [u64; 4] {
    let (own, other, kings) = (position.pieces(side), position.pieces(!side), position.kings());
    [own & !kings, own & kings, other & !kings, other & kings]
}

pub(super) fn to_tensor<'py>(
    board: &Board<'py>,
    perspective: Option<&Object<'py>>,
) -> PyResult<Object<'py>> {
    let position = board.position()?;
    let side =
        perspective.filter(|side| !side.is_none()).map_or(Ok(position.turn()), color_from)?;
    let (geometry, squares) = (rules::of(position.variant()).board, squares(&position));
    Ok(array(board.py(), [4, squares], |cells: &mut [f32]| {
        for (plane, pieces) in piece_sets(&position, side).into_iter().enumerate() {
            Bits(pieces)
                .for_each(|bit| cells[plane * squares + index_of(geometry.square(bit))] = 1.0);
        }
    }))
}

#[inline]
fn action(mv: Move, squares: usize) -> usize {
    index_of(mv.from()) * squares + index_of(mv.to())
}

pub(super) fn mask<'py>(board: &Board<'py>) -> PyResult<Object<'py>> {
    let position = board.position()?;
    let squares = squares(&position);
    Ok(array(board.py(), squares * squares, |cells: &mut [bool]| {
        let (geometry, mut moves) = (rules::of(position.variant()).board, MoveList::default());
        movegen::generate_any(&position, &mut moves);
        for mv in &moves {
            let [from, to] = [mv.origin_index(), mv.destination_index()]
                .map(|bit| index_of(geometry.square(bit)));
            cells[from * squares + to] = true;
        }
    }))
}

pub(super) fn legal_indices<'py>(board: &Board<'py>) -> PyResult<Object<'py>> {
    let position = board.position()?;
    let mut indices: Vec<_> =
        position.legal_moves().iter().map(|&mv| action(mv, squares(&position)) as i64).collect();
    indices.sort_unstable();
    indices.dedup();
    Ok(PyArray1::from_slice(board.py(), &indices).into_any())
}

pub(super) fn move_to_index<'py>(board: &Board<'py>, mv: &Object<'py>) -> PyResult<Object<'py>> {
    let (squares, (from, to)) =
        (squares(&board.position()?) as i64, PyMove::from_object(mv)?.ends());
    if !(0..squares).contains(&from) || !(0..squares).contains(&to) {
        return Err(value_error(format!("{mv} is off this board: its squares are 1 to {squares}")));
    }
    (from * squares + to).into_bound_py_any(board.py())
}

pub(super) fn index_to_move<'py>(board: &Board<'py>, index: &Object<'py>) -> PyResult<Object<'py>> {
    let (wanted, position) = (integer(index)?, board.position()?);
    let legal = position.legal_moves();
    let fitting =
        legal.iter().copied().filter(|&mv| action(mv, squares(&position)) as i64 == wanted);
    match notation::preferred(&position, fitting) {
        Some(mv) => moves::object(board.py(), &position, mv),
        None => {
            let indices = legal_indices(board)?.call_method0("tolist")?;
            Err(value_error(format!(
                "no legal move has the index {index}: the legal indices are {indices}"
            )))
        }
    }
}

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

pub(super) fn features<'py>(board: &Board<'py>) -> PyResult<Object<'py>> {
    static CLASS: PyOnceLock<(Py<PyAny>, [Py<PyString>; 8])> = PyOnceLock::new();
    let (py, position) = (board.py(), board.position()?);
    let (class, names) = CLASS.get_or_try_init(py, || {
        let class = py.import("draughts.boards.base")?.getattr("BoardFeatures")?;
        Ok::<_, PyErr>((class.unbind(), FIELDS.map(|name| PyString::intern(py, name).unbind())))
    })?;
    let counts = piece_sets(&position, Color::White).map(|pieces| i64::from(pieces.count_ones()));
    let [white_men, white_kings, black_men, black_kings] = counts;
    let phase = match counts.iter().sum::<i64>() {
        pieces if 10 * pieces >= 6 * squares(&position) as i64 => intern!(py, "opening"),
        ..=ENDGAME_PIECES => intern!(py, "endgame"),
        _ => intern!(py, "midgame"),
    };
    let turn = if position.turn() == Color::White { 1 } else { -1 };
    let balance = white_men + 2 * white_kings - black_men - 2 * black_kings;
    let numbers = [
        white_men,
        white_kings,
        black_men,
        black_kings,
        turn,
        position.legal_moves().len() as i64,
        balance,
    ];

    // What a frozen dataclass's `__init__` does, without the interpreter.
    // SAFETY: all pointers are to live objects, and errors are checked.
    unsafe {
        let new: ffi::newfunc = std::mem::transmute(ffi::PyType_GetSlot(
            &raw mut ffi::PyBaseObject_Type,
            ffi::Py_tp_new,
        ));
        let features =
            new(class.as_ptr().cast(), PyTuple::empty(py).as_ptr(), std::ptr::null_mut());
        let features = Bound::from_owned_ptr_or_err(py, features)?;
        for (index, name) in names.iter().enumerate() {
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
