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
pub(crate) mod rank;
pub(crate) mod reach;
mod ready;
pub(crate) mod removal;
pub mod short;

use self::{
    hop::{Field, Mover, each_direction, may_jump, may_step},
    ready::Ready,
};
use super::{Move, MoveList, Position, Sets, State};
use crate::{
    geometry::{Bitboard, Bits, Color, DIRECTIONS},
    rules::{Criterion, Goal, Rules, Spec},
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

/// Whether it matters to the choice among captures which of the pieces taken are kings.
const fn weighs_kings(rules: &Rules) -> bool {
    let mut index = 0;
    while index < rules.priority.len() {
        match rules.priority[index] {
            Criterion::HighestValue | Criterion::MostKings | Criterion::KingsEarliest => {
                return true;
            }
            Criterion::MostPieces | Criterion::ByKing => index += 1,
        }
    }
    false
}

/// Whether a single jump is never legal beside a piece that [may go on](Side::may_go_on). That set
/// must then be exact, which it is not where short kings, crowning or safe kings come into it.
const fn longest_only(rules: &Rules) -> bool {
    let by_length = match rules.priority.first() {
        Some(Criterion::MostPieces) => true,
        Some(
            Criterion::HighestValue
            | Criterion::ByKing
            | Criterion::MostKings
            | Criterion::KingsEarliest,
        )
        | None => false,
    };
    by_length && rules.flying_kings() && rules.men_take_kings && !rules.crowns_in_passing
}

/// Replaces the content of `moves` with the legal moves; captures come first.
///
/// Returns the effort, for callers that watch a clock: the forks of multiple captures that were
/// followed, each about as costly as a node of a search, or [`GREAT_EFFORT`].
#[cfg_attr(optimised, inline(always))]
pub fn generate<S: Spec>(position: &Position, moves: &mut MoveList) -> u32 {
    with_turn!(position, turn => Side::<S>::new(position, turn).generate(moves))
}

/// [`generate`] for a variant that is known only at run time.
pub fn generate_any(position: &Position, moves: &mut MoveList) -> u32 {
    with_spec!(position.variant(), S => generate_by_call::<S>(position, moves))
}

out_of_line! {
    /// The one copy of [`generate`] that all crates share. Each use of that itself is compiled anew
    /// for every variant, so only the hottest loops have it.
    pub fn generate_by_call(position: &Position, moves: &mut MoveList) -> u32 = generate;
}

/// Whether the side to move can capture.
#[cfg_attr(optimised, inline(always))]
pub fn can_capture<S: Spec>(position: &Position) -> bool {
    with_turn!(position, turn => Side::<S>::new(position, turn).can_capture())
}

/// Whether the side that waits could capture if it were to move.
#[inline(always)]
pub fn is_threatened<S: Spec>(position: &Position) -> bool {
    let Sets { own, other, kings } = position.sets::<S::Bits>();
    let state = State::new(S::VARIANT, !position.turn());
    can_capture::<S>(&Position::from_sets(Sets { own: other, other: own, kings }, state))
}

/// Where a king's plain move can end, and so also where one can have come from.
#[inline(always)]
pub fn king_steps<S: Spec>(at: u8, empty: S::Bits) -> S::Bits {
    Mover::new(Color::White, true, at).all_steps(S::RULES, empty)
}

/// Whether the side to move has a legal move.
#[cfg_attr(optimised, inline(always))]
pub fn can_move<S: Spec>(position: &Position) -> bool {
    Side::<S>::new(position, position.turn()).can_step() || can_capture::<S>(position)
}

/// Whether a move is legal, found without listing the others where it is a plain move.
#[inline]
pub fn is_legal<S: Spec>(position: &Position, mv: Move) -> bool {
    if mv.is_capture() {
        let mut moves = MoveList::default();
        generate_by_call::<S>(position, &mut moves);
        return moves.contains(&mv);
    }
    step::<S>(position, mv.origin(), mv.destination()) == Some(mv)
}

/// The plain move between two bit indices, if it is legal.
#[inline(always)]
pub fn step<S: Spec>(position: &Position, from: u8, to: u8) -> Option<Move> {
    let side = Side::<S>::new(position, position.turn());
    let mover = Mover::new(side.turn, side.kings.has(from), from);
    let legal = (side.men | side.stepping_kings()).has(from)
        && mover.all_steps(S::RULES, side.field.empty).has(to)
        && !(S::RULES.must_capture && can_capture::<S>(position));
    legal.then(|| short::short_move::<S>(position, from, to, false))
}

/// The side to move, with the sets that every question about its moves starts from.
struct Side<'a, S: Spec> {
    position: &'a Position,
    turn: Color,
    men: S::Bits,
    kings: S::Bits,
    /// The other side's kings.
    exposed_kings: S::Bits,
    field: Field<S::Bits>,
}

/// The short jumps that are open to the side to move.
struct Jumps<B> {
    /// For each direction, the pieces that can jump that way.
    by_direction: [B; DIRECTIONS],
    /// All pieces that can jump.
    pieces: B,
}

impl<'a, S: Spec> Side<'a, S> {
    #[inline(always)]
    fn new(position: &'a Position, turn: Color) -> Side<'a, S> {
        let Sets { own, other, kings } = position.sets::<S::Bits>();
        let won = S::RULES.goal == Goal::Crown && kings.any();
        let own = if won { Bitboard::EMPTY } else { own };
        Side {
            position,
            turn,
            men: own & !kings,
            kings: own & kings,
            exposed_kings: other & kings,
            field: Field { prey: other, empty: position.empty(S::RULES) },
        }
    }

    #[inline(always)]
    fn stepping_kings(&self) -> S::Bits {
        let spent = if S::RULES.king_move_limit {
            self.position.state.king_runs()[0].spent_king()
        } else {
            0
        };
        self.kings & !S::Bits::from_parts(spent, 0)
    }

    /// The pieces that can make a short jump in a direction.
    #[inline(always)]
    fn short_jumpers(&self, direction: usize) -> S::Bits {
        let rules = S::RULES;
        let men = self.men.only_if(may_jump(rules, self.turn, false, direction));
        let kings_too = !rules.flying_kings() && may_jump(rules, self.turn, true, direction);
        let kings = if kings_too { self.kings } else { Bitboard::EMPTY };
        let open = self.field.springboards(rules, direction);
        if rules.men_take_kings {
            return (men | kings) & open;
        }
        let of_men = Field { prey: self.field.prey & !self.exposed_kings, ..self.field };
        men & of_men.springboards(rules, direction) | kings & open
    }

    #[inline(always)]
    fn short_jumps(&self) -> Jumps<S::Bits> {
        let mut jumps =
            Jumps { by_direction: [Bitboard::EMPTY; DIRECTIONS], pieces: Bitboard::EMPTY };
        each_direction!(direction => {
            jumps.by_direction[direction] = self.short_jumpers(direction);
            jumps.pieces |= jumps.by_direction[direction];
        });
        jumps
    }

    /// The flying kings that can capture.
    #[inline(always)]
    fn flying_jumpers(&self) -> S::Bits {
        let mut jumpers = S::Bits::EMPTY;
        if S::RULES.flying_kings() {
            for at in Bits(self.kings) {
                let can = Mover::new(self.turn, true, at).can_jump(S::RULES, self.field);
                jumpers |= S::Bits::bit(at).only_if(can);
            }
        }
        jumpers
    }

    /// The pieces whose first jump may not be their last. A second jump never lands on the
    /// origin or on the first victim's square, so the board before the move tells.
    #[inline(always)]
    fn may_go_on(&self, jumps: &Jumps<S::Bits>) -> S::Bits {
        let rules = S::RULES;
        let mut open =
            rules.board.crowning_row::<S::Bits>(self.turn).only_if(rules.crowns_in_passing);
        each_direction!(direction => {
            let backwards = self.kings.any() && !rules.flying_kings();
            let boards = self.field.springboards(rules, direction);
            open |= boards.only_if(may_jump(rules, self.turn, backwards, direction));
        });
        let mut pieces = S::Bits::EMPTY;
        each_direction!(direction => {
            pieces |= jumps.by_direction[direction] & open.shift(-2 * rules.board.offset(direction));
        });
        pieces
    }

    /// The pieces whose captures must be followed one by one; none if all captures are single
    /// short jumps of equal rank.
    #[inline(always)]
    fn to_follow(&self, jumps: &Jumps<S::Bits>, flying: S::Bits) -> S::Bits {
        let going_on = self.may_go_on(jumps);
        let by_kings =
            const { S::RULES.goes_by(Criterion::ByKing) } & (jumps.pieces & self.kings).any();
        let of_kings = const { weighs_kings(S::RULES) } & self.exposed_kings.any();
        let all = (going_on | flying).any() | by_kings | of_kings;
        let is_longest = const { longest_only(S::RULES) } & going_on.any();
        flying | if is_longest { going_on } else { jumps.pieces.only_if(all) }
    }

    #[inline(always)]
    fn can_capture(&self) -> bool {
        (self.short_jumps().pieces | self.flying_jumpers()).any()
    }

    /// The men, if they step in this direction.
    #[inline(always)]
    fn men_facing(&self, direction: usize) -> S::Bits {
        self.men.only_if(may_step(S::RULES, self.turn, false, direction))
    }

    /// The squares that men reach by a step in a direction.
    #[inline(always)]
    fn man_steps(&self, direction: usize) -> S::Bits {
        S::RULES.board.step(self.men_facing(direction), direction) & self.field.empty
    }

    /// The squares that men and kings reach by one step in a direction.
    #[inline(always)]
    fn short_steps(&self, direction: usize) -> S::Bits {
        let kings = self.stepping_kings().only_if(may_step(S::RULES, self.turn, true, direction));
        self.man_steps(direction) | S::RULES.board.step(kings, direction) & self.field.empty
    }

    #[inline(always)]
    fn can_step(&self) -> bool {
        let mut targets = S::Bits::EMPTY;
        each_direction!(direction => { targets |= self.short_steps(direction) });
        targets.any()
    }

    #[inline(always)]
    fn generate(&self, moves: &mut MoveList) -> u32 {
        moves.clear();
        let (jumps, flying) = (self.short_jumps(), self.flying_jumpers());
        let mut effort = 0;
        if (jumps.pieces | flying).any() {
            match self.to_follow(&jumps, flying) {
                pieces if pieces.any() => {
                    effort = capture::search::<S>(self.position, pieces, moves)
                }
                _ => self.list_single_jumps(&jumps, moves),
            }
            if S::RULES.must_capture {
                return effort;
            }
        }
        self.list_steps(moves);
        effort
    }

    #[inline(always)]
    fn list_steps(&self, moves: &mut MoveList) {
        each_direction!(direction => {
            if may_step(S::RULES, self.turn, false, direction) {
                let table = &Ready::<S>::STEPS[self.turn as usize][direction];
                moves.push_each::<STEPS_AT_ONCE, _>(self.man_steps(direction), table);
            }
        });
        for from in Bits(self.stepping_kings()) {
            for to in Bits(king_steps::<S>(from, self.field.empty)) {
                moves.push(Move::new(S::VARIANT, from, to, 0u64, false));
            }
        }
    }

    #[inline(always)]
    fn list_single_jumps(&self, jumps: &Jumps<S::Bits>, moves: &mut MoveList) {
        each_direction!(direction => {
            if may_jump(S::RULES, self.turn, false, direction) {
                let table = &Ready::<S>::JUMPS[self.turn as usize][direction];
                moves.push_each::<1, _>(jumps.by_direction[direction] & self.men, table);
            }
        });
        if !S::RULES.flying_kings() && (jumps.pieces & self.kings).any() {
            each_direction!(direction => {
                let offset = S::RULES.board.offset(direction);
                for from in Bits(jumps.by_direction[direction] & self.kings) {
                    let to = from.wrapping_add_signed(2 * offset);
                    moves.push(Move::new(S::VARIANT, from, to, S::Bits::bit(from).shift(offset), false));
                }
            });
        }
    }
}
