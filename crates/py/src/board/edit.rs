//! Writing to a board: its pieces, turn, clock and history.

use damier_core::{
    Color, Game, Piece, Position, Setup, Variant,
    draw::Counters,
    raw::RawGame,
    rules::{self, Count},
    with_bits,
};
use pyo3::{IntoPyObjectExt, prelude::*};

use super::{Board, arrays::piece_sets, object::State};
use crate::{
    convert::{Object, color_from, index_of, integer, piece_from, square_at, value_error},
    moves::PyMove,
    snapshot,
};

/// White's men and kings, then Black's, with bit i for square index i.
pub(super) type Draft = [u128; 4];

fn arrange(variant: Variant, turn: Color, draft: &Draft) -> Result<Position, String> {
    let mut setup = Setup::empty(variant);
    setup.turn = turn;
    for (index, &packed) in draft.iter().enumerate() {
        let geometry = rules::of(variant).board;
        let pieces = geometry
            .unpack::<u128>(packed)
            .ok_or(format!("only bits 0 to {} are squares", geometry.squares - 1))?;
        for square in geometry.squares_of(pieces) {
            if setup.piece_at(square).is_some() {
                return Err(format!("square index {} holds two pieces", index_of(square)));
            }
            let color = if index < 2 { Color::White } else { Color::Black };
            setup.set(square, Some(Piece { color, king: index % 2 == 1 }));
        }
    }
    settle(&setup)
}

fn settle(setup: &Setup) -> Result<Position, String> {
    setup.check().map_err(|error| match error {
        damier_core::FenError::ManOnCrowningRow(square) => {
            format!("the man on square index {} stands on its crowning row", index_of(square))
        }
        other => other.to_string(),
    })
}

impl State {
    /// Refuses a board whose bitboards have been left in no position.
    #[inline(always)]
    pub(super) fn check(&self) -> PyResult<()> {
        self.draft.as_deref().map_or(Ok(()), |draft| Err(self.flaw(draft)))
    }

    #[cold]
    fn flaw(&self, draft: &Draft) -> PyErr {
        let flaw =
            arrange(self.game.position().variant(), Color::White, draft).err().unwrap_or_default();
        value_error(format!("the board is invalid: {flaw}"))
    }

    fn bitboard(&self, which: usize) -> u128 {
        let position = self.game.position();
        let geometry = rules::of(position.variant()).board;
        match &self.draft {
            Some(draft) => draft[which],
            None => with_bits!(geometry, B => {
                geometry.pack(piece_sets::<B>(position, Color::White)[which])
            }),
        }
    }
}

/// Starts afresh from `Figure` values and a `Color`; what is `None` stays as it is.
#[pyfunction]
fn set_up(board: Board<'_>, figures: Option<Vec<i64>>, turn: Option<Object<'_>>) -> PyResult<()> {
    let position = *board.state()?.game.position();
    let (variant, mut setup) = (position.variant(), Setup::of(&position));
    setup.turn = turn.as_ref().map_or(Ok(setup.turn), color_from)?;
    if let Some(figures) = figures {
        if figures.len() != usize::from(variant.square_count()) {
            return Err(value_error(format!(
                "a position has {} squares, not {}",
                variant.square_count(),
                figures.len()
            )));
        }
        for (square, figure) in variant.squares().zip(figures) {
            setup.set(square, piece_from(figure)?);
        }
    }
    *board.state()? = State { game: settle(&setup).map_err(value_error)?.into(), draft: None };
    Ok(())
}

pub(super) fn set_turn(board: &Board, value: &Object) -> PyResult<()> {
    let (turn, game) = (color_from(value)?, &mut board.state()?.game);
    if turn != game.position().turn() {
        let mut setup = Setup::of(game.position());
        setup.turn = turn;
        settle(&setup).map_err(value_error)?;
        game.set_state(damier_core::raw::with_turn(game.position(), turn), game.counters());
    }
    Ok(())
}

#[pyfunction]
fn bitboard(board: Board<'_>, which: usize) -> PyResult<Object<'_>> {
    let (bits, py) = (board.state()?.bitboard(which % 4), board.py());
    // The stable ABI takes several calls to make an int of 128 bits.
    u64::try_from(bits).map_or_else(|_| bits.into_bound_py_any(py), |low| low.into_bound_py_any(py))
}

#[pyfunction]
fn set_bitboard(board: Board<'_>, which: usize, value: &Object) -> PyResult<()> {
    let bits = match integer(value)? {
        ..0 => return Err(value_error("a bitboard is not negative")),
        i64::MAX => value.call_method0("__index__")?.extract().unwrap_or(u128::MAX),
        small => small as u128,
    };
    let mut state = board.state()?;
    let mut draft: Draft = std::array::from_fn(|which| state.bitboard(which));
    let before = *state.game.position();
    draft[which % 4] = bits;
    match arrange(before.variant(), before.turn(), &draft) {
        Ok(position) => {
            let clock = state.game.counters().king_moves;
            state.game.set_state(position, Counters::new(rules::of(before.variant()), &position));
            set_clock(&mut state.game, clock);
            state.draft = None;
        }
        Err(_) => state.draft = Some(Box::new(draft)),
    }
    Ok(())
}

#[pyfunction]
fn halfmove_clock(board: Board<'_>) -> PyResult<u16> {
    Ok(board.state()?.game.counters().king_moves)
}

#[pyfunction]
fn set_halfmove_clock(board: Board<'_>, value: &Object) -> PyResult<()> {
    let plies = u16::try_from(integer(value)?)
        .map_err(|_| value_error("halfmove_clock is from 0 to 65535"))?;
    let game = &mut board.state()?.game;
    if plies != game.counters().king_moves {
        set_clock(game, plies);
    }
    Ok(())
}

/// Sets the plies of kings' moves, and the counts that py-draughts reads from that same clock.
fn set_clock(game: &mut Game, plies: u16) {
    let rules = rules::of(game.position().variant());
    let mut counters = game.counters();
    counters.king_moves = plies;
    for count in [Count::LoneKingAgainstKings, Count::TwoKingsAgainstOne] {
        counters.set_running(rules, count, plies);
    }
    game.set_state(*game.position(), counters);
}

/// Gives a board the history that ends in its position with these moves.
#[pyfunction]
fn set_history(board: Board<'_>, moves: Vec<Bound<'_, PyMove>>) -> PyResult<()> {
    let mut game = board.game_mut()?;
    let (end, mut setup) = (*game.position(), Setup::of(game.position()));
    let misfit = || value_error("these moves do not lead to the board's position");
    let square = |index| square_at(end.variant(), index).ok_or_else(misfit);
    for mv in moves.iter().rev().map(Bound::get) {
        let (parts, (from, to)) = (mv.parts(), mv.ends());
        let piece = setup.piece_at(square(to)?).ok_or_else(misfit)?;
        setup.set(square(to)?, None);
        setup.set(square(from)?, Some(Piece { king: piece.king && !parts.promotion, ..piece }));
        for (&index, &figure) in parts.captured.iter().zip(&parts.entities) {
            setup.set(square(index)?, piece_from(figure)?);
        }
        setup.turn = !setup.turn;
    }
    let mut replayed = Game::from(setup.check().map_err(|_| misfit())?);
    for mv in &moves {
        let mv = mv.get().in_position(replayed.position())?;
        replayed.play_past_draw(mv).map_err(|_| misfit())?;
    }
    replayed.set_state(end, game.counters());
    *game = replayed;
    Ok(())
}

#[pyfunction]
fn save(board: Board<'_>) -> PyResult<Vec<snapshot::Ply>> {
    Ok(snapshot::save(board.game()?.clone()))
}

#[pyfunction]
fn restore(board: Board<'_>, snapshots: Vec<snapshot::Ply>) -> PyResult<()> {
    let variant = board.state()?.game.position().variant();
    *board.state()? = State { game: snapshot::restore(variant, snapshots)?, draft: None };
    Ok(())
}

/// A copy that has the history too.
#[pyfunction]
fn copy_with_history(board: Board<'_>) -> PyResult<Object<'_>> {
    let game = board.game()?.clone();
    board.sibling(|| game)
}

pub(super) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(set_up, module)?)?;
    module.add_function(wrap_pyfunction!(bitboard, module)?)?;
    module.add_function(wrap_pyfunction!(set_bitboard, module)?)?;
    module.add_function(wrap_pyfunction!(halfmove_clock, module)?)?;
    module.add_function(wrap_pyfunction!(set_halfmove_clock, module)?)?;
    module.add_function(wrap_pyfunction!(set_history, module)?)?;
    module.add_function(wrap_pyfunction!(save, module)?)?;
    module.add_function(wrap_pyfunction!(restore, module)?)?;
    module.add_function(wrap_pyfunction!(copy_with_history, module)?)
}
