//! Moves, copies and FENs.

use damier_core::{FenError, Game, MoveList, Position, Setup, fen, movegen, raw::RawGame};
use pyo3::{
    exceptions::PyIndexError,
    prelude::*,
    types::{PyBool, PyString, PyType},
};

use super::{
    Board,
    object::{State, start_of},
};
use crate::{
    convert::{Object, color_object, type_error, value_error},
    moves::{self, PyMove},
    threads,
};

#[inline]
pub(super) fn legal_moves<'py>(board: &Board<'py>) -> PyResult<Object<'py>> {
    threads::park_at_exit();
    let (py, position) = (board.py(), board.position()?);
    let mut moves = MoveList::default();
    movegen::generate_any(&position, &mut moves);
    // SAFETY: each slot of the new list is filled once, and a list may be dropped half filled.
    unsafe {
        let list = Bound::from_owned_ptr_or_err(py, pyo3::ffi::PyList_New(moves.len() as isize))?;
        for (index, &mv) in (0..).zip(&moves) {
            pyo3::ffi::PyList_SetItem(
                list.as_ptr(),
                index,
                moves::object(py, &position, mv)?.into_ptr(),
            );
        }
        Ok(list)
    }
}

#[inline]
pub(super) fn push<'py>(board: &Board<'py>, mv: &Object<'py>) -> PyResult<Object<'py>> {
    let Ok(mv) = mv.cast_exact::<PyMove>() else {
        let is_text = mv.is_instance_of::<PyString>();
        return if is_text { push_text(board, mv) } else { Err(type_error("a Move", mv)) };
    };
    let mut game = board.game_mut()?;
    if let Some(capture) = mv.get().capture_in(game.position()) {
        game.play_unchecked(capture);
        board.swap_capture(Some(mv.clone()));
    } else {
        let mv = mv.get().in_position(game.position())?;
        game.play_past_draw(mv).map_err(|error| moves::numeric(game.position(), error))?;
    }
    Ok(board.py().None().into_bound(board.py()))
}

pub(super) fn push_text<'py>(board: &Board<'py>, text: &Object<'py>) -> PyResult<Object<'py>> {
    let text = text.cast::<PyString>().map_err(|_| type_error("a move as text", text))?.to_str()?;
    let mut game = board.game_mut()?;
    let mv =
        game.position().parse_move(text).map_err(|error| moves::numeric(game.position(), error))?;
    game.play_unchecked(mv);
    Ok(board.py().None().into_bound(board.py()))
}

#[inline]
pub(super) fn pop<'py>(board: &Board<'py>) -> PyResult<Object<'py>> {
    let (mv, position) = {
        let mut game = board.game_mut()?;
        (
            game.undo().ok_or_else(|| PyIndexError::new_err("there is no move to take back"))?,
            *game.position(),
        )
    };
    match mv.is_capture().then(|| board.swap_capture(None)).flatten() {
        Some(kept) if kept.get().capture_in(&position) == Some(mv) => Ok(kept.into_any()),
        _ => moves::object(board.py(), &position, mv),
    }
}

#[inline]
pub(super) fn copy<'py>(board: &Board<'py>) -> PyResult<Object<'py>> {
    let (position, counters) = board.game().map(|game| (*game.position(), game.counters()))?;
    board.sibling(|| Game::resume(position, counters))
}

pub(super) fn turn<'py>(board: &Board<'py>) -> PyResult<Object<'py>> {
    let turn = board.state()?.game.position().turn();
    color_object(board.py(), turn)
}

pub(super) fn game_over<'py>(board: &Board<'py>) -> PyResult<Object<'py>> {
    Ok(PyBool::new(board.py(), board.game()?.outcome().is_some()).to_owned().into_any())
}

pub(super) fn fen<'py>(board: &Board<'py>) -> PyResult<Object<'py>> {
    let mut text = String::with_capacity(256);
    text.push_str("[FEN \"");
    fen::write(&mut text, &Setup::of(&board.position()?));
    text.push_str("\"]");
    Ok(PyString::new(board.py(), &text).into_any())
}

/// Programs written for py-draughts look for the word "promotion".
#[cold]
fn fen_error(error: FenError) -> PyErr {
    match error {
        FenError::ManOnCrowningRow(square) => value_error(format!(
            "bad FEN: the man on {square} stands on its crowning row, a promotion square; \
             write K{square} for a king"
        )),
        other => value_error(other),
    }
}

/// # Safety
/// The class must derive from the root type.
pub(super) unsafe fn from_fen<'py>(
    class: &Bound<'py, PyType>,
    text: &Object<'py>,
) -> PyResult<Object<'py>> {
    let text = text.cast::<PyString>().map_err(|_| type_error("a FEN as text", text))?.to_str()?;
    let (start, own_class) = start_of(class)?;
    let game = Position::from_fen(start.variant(), text).map_err(fen_error)?.into();
    if own_class {
        // SAFETY: promised by the caller.
        return unsafe { Board::allocate(class.py(), class.as_type_ptr(), || game) };
    }
    threads::park_at_exit();
    let board = class.call0()?;
    *board.extract::<Board>()?.state()? = State { game, draft: None };
    Ok(board)
}
