//! The legal moves of most positions as sets of pieces, with no list.
//!
//! Code that goes from one game to another with every move cannot predict whose turn it is, or
//! whether there is a capture or a king. So nothing here branches on those.

use std::hint::select_unpredictable;

use super::{
    Side,
    hop::{Mover, each_direction},
};
use crate::{
    geometry::{Bitboard, Color, Grid, SMALL, opposite},
    position::{Move, Position},
    rules::Spec,
};

/// Moves that are all steps, or all single short jumps along a diagonal.
pub struct ShortMoves<B> {
    /// For each of the mover's [`diagonal`]s, the pieces that go one square that way, or jump.
    pub origins: [B; 4],
    /// Whether they jump.
    pub jumps: bool,
    /// The flying kings that may move besides, each to its [`king_steps`](super::king_steps).
    pub flying: B,
}

/// The offset of one of a side's four diagonals, of which the first two lead forwards.
pub fn diagonal(turn: Color, index: usize) -> i8 {
    SMALL.offset(index ^ (2 * turn as usize))
}

/// The legal moves; `None` where there is another kind of move, or may be one.
#[inline(always)]
pub fn short_moves<S: Spec>(position: &Position) -> Option<ShortMoves<S::Bits>> {
    let side = Side::<S>::new(position, position.turn());
    let (jumps, flying) = (side.short_jumps(), side.flying_jumpers());
    let mut others = side.to_follow(&jumps, flying) | jumps.pieces.only_if(!S::RULES.must_capture);
    each_direction!(direction in [4 5 6 7] { others |= jumps.by_direction[direction] });
    if others.any() || S::RULES.board.grid != Grid::Diagonal {
        return None;
    }
    let (kings, steps) = (side.stepping_kings(), !jumps.pieces.any());
    let flying = kings.only_if(S::RULES.flying_kings());
    let short_kings = kings.only_if(!S::RULES.flying_kings());
    let mut origins = [S::Bits::EMPTY; 4];
    each_direction!(direction in [0 1 2 3] {
        let open = S::RULES.board.step(side.field.empty, opposite(direction));
        let stepping = (side.men_facing(direction) | short_kings) & open;
        origins[direction] = select_unpredictable(steps, stepping, jumps.by_direction[direction]);
    });
    let ([a, b, c, d], is_white) = (origins, side.turn == Color::White);
    let own = |white, black| select_unpredictable(is_white, white, black);
    Some(ShortMoves {
        origins: [own(a, c), own(b, d), own(c, a), own(d, b)],
        jumps: !steps,
        flying: flying.only_if(steps),
    })
}

/// The step or the single short jump between two bit indices, which must be legal.
#[inline(always)]
pub fn short_move<S: Spec>(position: &Position, from: u8, to: u8, jumps: bool) -> Move {
    let landed = Mover::new(position.turn(), position.sets::<S::Bits>().kings.has(from), to);
    let captured = S::Bits::bit((from + to) / 2).only_if(jumps);
    Move::new(S::VARIANT, from, to, captured, !landed.king & landed.ends_as_king(S::RULES))
}
