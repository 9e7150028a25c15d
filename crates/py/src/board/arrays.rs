//! A board as input for learning: arrays and move indices.

use damier_core::{
    Color, Move, MoveList, Position,
    geometry::{Bitboard, Bits},
    movegen, notation,
    raw::{RawMove, RawPosition},
    rules, with_bits,
};
use pyo3::{IntoPyObjectExt, prelude::*};

use super::Board;
use crate::{
    array,
    convert::{Object, color_from, index_of, integer, value_error},
    moves::{self, PyMove},
};

fn squares(position: &Position) -> usize {
    position.variant().square_count().into()
}

pub(super) fn position<'py>(board: &Board<'py>) -> PyResult<Object<'py>> {
    let position = board.position()?;
    array::zeros(board.py(), &[squares(&position)], |cells: &mut [i8]| {
        each_piece(&position, Color::White, |kind, index| cells[index] = [-1, -2, 1, 2][kind]);
    })
}

/// One side's men and kings, then the other's.
#[inline(always)]
pub(super) fn piece_sets<B: Bitboard>(position: &Position, side: Color) -> [B; 4] {
    let (own, other) = (position.pieces::<B>(side), position.pieces::<B>(!side));
    let kings = position.bitboards::<B>().kings;
    [own & !kings, own & kings, other & !kings, other & kings]
}

/// Visits each piece with the place of its set among the [`piece_sets`], and its square's index.
#[inline(always)]
fn each_piece(position: &Position, side: Color, mut visit: impl FnMut(usize, usize)) {
    let geometry = rules::of(position.variant()).board;
    with_bits!(geometry, B => {
        for (kind, pieces) in piece_sets::<B>(position, side).into_iter().enumerate() {
            Bits(pieces).for_each(|bit| visit(kind, index_of(geometry.square(bit))));
        }
    })
}

pub(super) fn to_tensor<'py>(
    board: &Board<'py>,
    perspective: Option<&Object<'py>>,
) -> PyResult<Object<'py>> {
    let position = board.position()?;
    let side =
        perspective.filter(|side| !side.is_none()).map_or(Ok(position.turn()), color_from)?;
    let squares = squares(&position);
    array::zeros(board.py(), &[4, squares], |cells: &mut [f32]| {
        each_piece(&position, side, |plane, index| cells[plane * squares + index] = 1.0);
    })
}

#[inline]
fn action(mv: Move, squares: usize) -> usize {
    index_of(mv.from()) * squares + index_of(mv.to())
}

pub(super) fn mask<'py>(board: &Board<'py>) -> PyResult<Object<'py>> {
    let position = board.position()?;
    let squares = squares(&position);
    array::zeros(board.py(), &[squares * squares], |cells: &mut [bool]| {
        let (geometry, mut moves) = (rules::of(position.variant()).board, MoveList::default());
        movegen::generate_any(&position, &mut moves);
        for mv in &moves {
            let [from, to] = [mv.origin_index(), mv.destination_index()]
                .map(|bit| index_of(geometry.square(bit)));
            cells[from * squares + to] = true;
        }
    })
}

pub(super) fn legal_indices<'py>(board: &Board<'py>) -> PyResult<Object<'py>> {
    let position = board.position()?;
    let mut indices: Vec<_> =
        position.legal_moves().iter().map(|&mv| action(mv, squares(&position)) as i64).collect();
    indices.sort_unstable();
    indices.dedup();
    array::collect(board.py(), indices.into_iter())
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
    let fitting = legal.iter().find(|&&mv| action(mv, squares(&position)) as i64 == wanted);
    match fitting.and_then(|mv| notation::by_ends(&position, &legal, mv.from(), mv.to(), None)) {
        Some(mv) => moves::object(board.py(), &position, mv),
        None => {
            let indices = legal_indices(board)?.call_method0("tolist")?;
            Err(value_error(format!(
                "no legal move has the index {index}: the legal indices are {indices}"
            )))
        }
    }
}
