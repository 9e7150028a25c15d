//! The move generator, compiled once for each variant.
//!
//! Most positions have no capture or only single short ones, and are handled with shifts of whole
//! sets. The others go to [`capture`], which follows one piece at a time, and hands
//! composed positions with very many routes to [`dense`].

mod capture;
pub(crate) mod count;
pub(crate) mod dense;
pub(crate) mod graph;
pub(crate) mod hop;
mod ready;
pub mod short;

use multiversion::multiversion;

use self::{
    hop::{Mover, each_direction, is_forward, may_jump, only_if, springboards},
    ready::Ready,
};
use crate::{
    Color, Move, MoveList, Position,
    layout::{Bits, DIRECTIONS, shift},
    rules::{Goal, Priority, Spec},
};

/// The effort of a position with so many routes that listing its moves may take milliseconds.
pub const GREAT_EFFORT: u32 = u32::MAX;

/// Steps in one direction that are listed without a branch; there are seldom more.
const STEPS_AT_ONCE: usize = 6;

/// Runs an expression with the side to move as a constant.
macro_rules! with_turn {
    ($position:expr, $turn:ident => $body:expr) => {
        match $position.turn() {
            Color::White => {
                let $turn = Color::White;
                $body
            }
            Color::Black => {
                let $turn = Color::Black;
                $body
            }
        }
    };
}

/// Replaces the content of `moves` with the legal moves.
///
/// Returns the effort, for callers that watch a clock: the forks of multiple captures that were
/// followed, each about as costly as a node of a search, or [`GREAT_EFFORT`].
#[inline(always)]
pub fn generate<S: Spec>(position: &Position, moves: &mut MoveList) -> u32 {
    with_turn!(position, turn => Side::new::<S>(position, turn).generate::<S>(moves))
}

/// [`generate`] for a variant that is known only at run time.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub fn generate_any(position: &Position, moves: &mut MoveList) {
    with_spec!(position.variant(), S => generate::<S>(position, moves));
}

/// Whether the side to move must capture.
#[inline(always)]
pub fn can_capture<S: Spec>(position: &Position) -> bool {
    with_turn!(position, turn => Side::new::<S>(position, turn).can_capture::<S>())
}

/// Whether the side that waits could capture if it were to move.
#[inline(always)]
pub fn is_threatened<S: Spec>(position: &Position) -> bool {
    can_capture::<S>(&crate::raw::with_turn(position, !position.turn()))
}

/// Where a king's plain move can end, and so also where one can have come from.
#[inline(always)]
pub fn king_steps<S: Spec>(at: u8, empty: u64) -> u64 {
    Mover { color: Color::White, king: true, at }.all_steps(S::RULES, empty)
}

/// Whether the side to move has a legal move.
#[inline(always)]
pub fn can_move<S: Spec>(position: &Position) -> bool {
    let side = Side::new::<S>(position, position.turn());
    side.can_step::<S>() || can_capture::<S>(position)
}

/// Whether a move is legal, found without listing the others where it is a plain move.
#[inline]
pub fn is_legal<S: Spec>(position: &Position, mv: Move) -> bool {
    if mv.is_capture() {
        let mut moves = MoveList::default();
        generate::<S>(position, &mut moves);
        return moves.contains(&mv);
    }
    step::<S>(position, mv.origin(), mv.destination()) == Some(mv)
}

/// The plain move between two bit indices, if it is legal.
#[inline(always)]
pub fn step<S: Spec>(position: &Position, from: u8, to: u8) -> Option<Move> {
    let side = Side::new::<S>(position, position.turn());
    let mover = Mover { color: side.turn, king: side.kings >> from & 1 != 0, at: from };
    let legal = (side.men | side.stepping_kings::<S>()) >> from & 1 != 0
        && mover.all_steps(S::RULES, side.empty) >> to & 1 != 0
        && !can_capture::<S>(position);
    legal.then(|| short::short_move::<S>(position, from, to, false))
}

/// The side to move, with the sets that every question about its moves starts from.
struct Side<'a> {
    position: &'a Position,
    turn: Color,
    men: u64,
    kings: u64,
    empty: u64,
}

/// The short jumps that are open to the side to move.
struct Jumps {
    /// For each direction, the pieces that can jump that way.
    by_direction: [u64; 8],
    /// All pieces that can jump.
    pieces: u64,
}

impl<'a> Side<'a> {
    #[inline(always)]
    fn new<S: Spec>(position: &'a Position, turn: Color) -> Side<'a> {
        let won = S::RULES.goal == Goal::Crown && position.kings != 0;
        let own = if won { 0 } else { position.own };
        let (men, kings) = (own & !position.kings, own & position.kings);
        Side { position, turn, men, kings, empty: position.empty(S::RULES) }
    }

    #[inline(always)]
    fn king_at(&self, at: u8) -> Mover {
        Mover { color: self.turn, king: true, at }
    }

    #[inline(always)]
    fn stepping_kings<S: Spec>(&self) -> u64 {
        let spent = if S::RULES.king_move_limit {
            self.position.state.king_runs()[0].spent_king()
        } else {
            0
        };
        self.kings & !spent
    }

    /// The pieces that make short jumps in a direction.
    #[inline(always)]
    fn short_jumpers<S: Spec>(&self, direction: usize) -> u64 {
        let rules = S::RULES;
        let men = only_if(may_jump(rules, self.turn, false, direction), self.men);
        let kings_too = !rules.flying_kings && may_jump(rules, self.turn, true, direction);
        men | if kings_too { self.kings } else { 0 }
    }

    #[inline(always)]
    fn short_jumps<S: Spec>(&self) -> Jumps {
        let mut jumps = Jumps { by_direction: [0; 8], pieces: 0 };
        each_direction!(direction => {
            let open = springboards(direction, self.position.other, self.empty);
            jumps.by_direction[direction] = self.short_jumpers::<S>(direction) & open;
            jumps.pieces |= jumps.by_direction[direction];
        });
        jumps
    }

    /// The flying kings that can capture.
    #[inline(always)]
    fn flying_jumpers<S: Spec>(&self) -> u64 {
        let mut jumpers = 0;
        if S::RULES.flying_kings {
            for at in Bits(self.kings) {
                let can = self.king_at(at).can_jump(S::RULES, self.position.other, self.empty);
                jumpers |= u64::from(can) << at;
            }
        }
        jumpers
    }

    /// The pieces whose first jump may not be their last. A second jump never lands on the
    /// origin, so the board before the move tells.
    #[inline(always)]
    fn may_go_on<S: Spec>(&self, jumps: &Jumps) -> u64 {
        let rules = S::RULES;
        let mut open =
            if rules.crowns_in_passing { rules.board.crowning_row(self.turn) } else { 0 };
        each_direction!(direction => {
            let backwards = self.kings != 0 && !rules.flying_kings;
            let boards = springboards(direction, self.position.other, self.empty);
            open |= only_if(may_jump(rules, self.turn, backwards, direction), boards);
        });
        let mut pieces = 0;
        each_direction!(direction => {
            pieces |= jumps.by_direction[direction] & shift(open, -2 * DIRECTIONS[direction]);
        });
        pieces
    }

    /// The pieces whose captures must be followed one by one; 0 if all captures are single
    /// short jumps of equal rank.
    #[inline(always)]
    fn to_follow<S: Spec>(&self, jumps: &Jumps, flying: u64) -> u64 {
        let rules = S::RULES;
        let going_on = self.may_go_on::<S>(jumps);
        let kings_exposed = self.position.other & self.position.kings != 0;
        let longest_only = rules.priority == Priority::MostPieces && !rules.crowns_in_passing;
        let all =
            (going_on | flying != 0) | (rules.priority == Priority::HighestValue) & kings_exposed;
        let short =
            if longest_only & (going_on != 0) { going_on } else { only_if(all, jumps.pieces) };
        short | flying
    }

    #[inline(always)]
    fn can_capture<S: Spec>(&self) -> bool {
        self.short_jumps::<S>().pieces | self.flying_jumpers::<S>() != 0
    }

    /// The men, if they step in this direction.
    #[inline(always)]
    fn men_facing(&self, direction: usize) -> u64 {
        only_if(is_forward(self.turn, direction), self.men)
    }

    /// The squares that men reach by a step in a direction.
    #[inline(always)]
    fn man_steps(&self, direction: usize) -> u64 {
        shift(self.men_facing(direction), DIRECTIONS[direction]) & self.empty
    }

    /// The squares that men and kings reach by one step in a direction.
    #[inline(always)]
    fn short_steps<S: Spec>(&self, direction: usize) -> u64 {
        let by_kings = shift(self.stepping_kings::<S>(), DIRECTIONS[direction]) & self.empty;
        self.man_steps(direction) | by_kings
    }

    #[inline(always)]
    fn can_step<S: Spec>(&self) -> bool {
        let mut targets = 0;
        each_direction!(direction in [0 1 2 3] { targets |= self.short_steps::<S>(direction) });
        targets != 0
    }

    #[inline(always)]
    fn generate<S: Spec>(&self, moves: &mut MoveList) -> u32 {
        moves.clear();
        let (jumps, flying) = (self.short_jumps::<S>(), self.flying_jumpers::<S>());
        if jumps.pieces | flying == 0 {
            self.list_steps::<S>(moves);
            return 0;
        }
        match self.to_follow::<S>(&jumps, flying) {
            0 => {
                self.list_single_jumps::<S>(&jumps, moves);
                0
            }
            pieces => capture::search::<S>(self.position, pieces, moves),
        }
    }

    #[inline(always)]
    fn list_steps<S: Spec>(&self, moves: &mut MoveList) {
        each_direction!(direction in [0 1 2 3] {
            if is_forward(self.turn, direction) {
                let table = &Ready::<S>::STEPS[self.turn as usize][direction];
                moves.push_each::<STEPS_AT_ONCE>(self.man_steps(direction), table);
            }
        });
        for from in Bits(self.stepping_kings::<S>()) {
            for to in Bits(self.king_at(from).all_steps(S::RULES, self.empty)) {
                moves.push(Move::new(S::VARIANT, from, to, 0, false));
            }
        }
    }

    #[inline(always)]
    fn list_single_jumps<S: Spec>(&self, jumps: &Jumps, moves: &mut MoveList) {
        each_direction!(direction => {
            if may_jump(S::RULES, self.turn, false, direction) {
                let table = &Ready::<S>::JUMPS[self.turn as usize][direction];
                moves.push_each::<1>(jumps.by_direction[direction] & self.men, table);
            }
        });
        if !S::RULES.flying_kings && jumps.pieces & self.kings != 0 {
            each_direction!(direction => {
                let offset = DIRECTIONS[direction];
                for from in Bits(jumps.by_direction[direction] & self.kings) {
                    let to = from.wrapping_add_signed(2 * offset);
                    moves.push(Move::new(S::VARIANT, from, to, shift(1 << from, offset), false));
                }
            });
        }
    }
}
