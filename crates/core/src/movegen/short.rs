//! The legal moves of most positions as sets of pieces, with no list.
//!
//! Code that goes from one game to another with every move cannot predict whose turn it is, or
//! whether there is a capture or a king. So nothing here branches on those.

use std::hint::select_unpredictable;

use super::{
    Side,
    hop::{Mover, each_direction, only_if},
};
use crate::{
    Color, Move, Position,
    layout::{DIRECTIONS, shift},
    rules::Spec,
};

/// Moves that are all steps, or all single short jumps along a diagonal.
pub struct ShortMoves {
    /// For each of the mover's [`diagonal`]s, the pieces that go one square that way, or jump.
    pub origins: [u64; 4],
    /// Whether they jump.
    pub jumps: bool,
    /// The flying kings that may move besides, each to its [`king_steps`](super::king_steps).
    pub flying: u64,
}

/// The offset of one of a side's four diagonals, of which the first two lead forwards.
pub fn diagonal(turn: Color, index: usize) -> i8 {
    DIRECTIONS[index ^ (2 * turn as usize)]
}

/// The legal moves; `None` where there is another kind of capture, or may be one.
#[inline(always)]
pub fn short_moves<S: Spec>(position: &Position) -> Option<ShortMoves> {
    let side = Side::new::<S>(position, position.turn());
    let (jumps, flying) = (side.short_jumps::<S>(), side.flying_jumpers::<S>());
    let mut others = side.to_follow::<S>(&jumps, flying);
    each_direction!(direction in [4 5 6 7] { others |= jumps.by_direction[direction] });
    if others != 0 {
        return None;
    }
    let (kings, steps) = (side.stepping_kings::<S>(), jumps.pieces == 0);
    let (short_kings, flying) = if S::RULES.flying_kings { (0, kings) } else { (kings, 0) };
    let mut origins = [0; 4];
    each_direction!(direction in [0 1 2 3] {
        let back = -DIRECTIONS[direction];
        let stepping = (side.men_facing(direction) | short_kings) & shift(side.empty, back);
        origins[direction] = select_unpredictable(steps, stepping, jumps.by_direction[direction]);
    });
    let ([a, b, c, d], is_white) = (origins, side.turn == Color::White);
    let own = |white, black| select_unpredictable(is_white, white, black);
    Some(ShortMoves {
        origins: [own(a, c), own(b, d), own(c, a), own(d, b)],
        jumps: !steps,
        flying: only_if(steps, flying),
    })
}

/// The step or the single short jump between two bit indices, which must be legal.
#[inline(always)]
pub fn short_move<S: Spec>(position: &Position, from: u8, to: u8, jumps: bool) -> Move {
    let landed = Mover { color: position.turn(), king: position.kings >> from & 1 != 0, at: to };
    let captured = u64::from(jumps) << ((from + to) / 2);
    Move::new(S::VARIANT, from, to, captured, !landed.king & landed.ends_as_king(S::RULES))
}
