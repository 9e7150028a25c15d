//! A position with its history, and the rules that end a game.

pub mod draw;
mod outcome;

use smallvec::SmallVec;

use self::draw::Counters;
pub use self::outcome::{Outcome, Reason};
use crate::{
    geometry::{Bitboard, Color},
    position::{Move, MoveList, Position, Sets, movegen},
    rules::{self, Goal, Rules, Spec, Variant},
};

/// The plies that a history makes room for once it outgrows its inline space.
const FIRST_ALLOCATION: usize = 15;

/// The fewest plies in which a position can come back twice.
const TWO_ROUNDS: usize = 8;

/// A move, and what stood before it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ply {
    pub(crate) position: Position,
    pub(crate) counters: Counters,
    pub(crate) mv: Move,
}

/// A game: the present position, the moves that led to it, and the draw counts.
#[derive(Clone, Debug)]
pub struct Game {
    pub(crate) position: Position,
    pub(crate) counters: Counters,
    /// One ply fits inline, so trying a move on a fresh copy allocates nothing.
    pub(crate) history: SmallVec<[Ply; 1]>,
}

impl Game {
    /// A game from the starting position.
    pub fn new(variant: Variant) -> Game {
        Position::new(variant).into()
    }

    /// The present position.
    #[inline]
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// The position before the first move.
    pub fn start(&self) -> &Position {
        self.history.first().map_or(&self.position, |ply| &ply.position)
    }

    /// Each move played, with the position in which it was played.
    pub fn history(
        &self,
    ) -> impl DoubleEndedIterator<Item = (&Position, Move)> + ExactSizeIterator {
        self.history.iter().map(|ply| (&ply.position, ply.mv))
    }

    /// The moves that may be played; none once the game is over.
    pub fn legal_moves(&self) -> MoveList {
        if self.outcome().is_some() { MoveList::default() } else { self.position.legal_moves() }
    }

    /// Plays one of the position's legal moves, also where the game has been drawn.
    #[inline]
    pub fn play_unchecked(&mut self, mv: Move) {
        let (position, counters) = (self.position, self.counters);
        let rules = rules::of(position.variant());
        if self.history.len() == self.history.inline_size() {
            self.history.reserve(FIRST_ALLOCATION);
        }
        self.history.push(Ply { position, counters, mv });
        self.position = position.after(rules, mv);
        self.counters = counters.after(rules, &position, mv, &self.position);
    }

    /// Takes back the last move.
    #[inline]
    pub fn undo(&mut self) -> Option<Move> {
        let ply = self.history.pop()?;
        (self.position, self.counters) = (ply.position, ply.counters);
        Some(ply.mv)
    }

    /// The result, if the rules have ended the game. A win goes before a draw on the same ply.
    pub fn outcome(&self) -> Option<Outcome> {
        with_spec!(self.position.variant(), S => self.outcome_in::<S>())
    }

    /// The plies that are left of the draw count that ends first, if one runs.
    pub fn plies_until_draw(&self) -> Option<u32> {
        let (_, left) = self.counters.nearest(rules::of(self.position.variant()))?;
        Some(left.into())
    }

    #[inline(always)]
    pub(crate) fn outcome_in<S: Spec>(&self) -> Option<Outcome> {
        if !movegen::can_move::<S>(&self.position) {
            Some(decided::<S>(&self.position))
        } else if draw::is_dead_ending::<S>(&self.position) {
            Some(Outcome::draw_in(S::VARIANT, Reason::InsufficientMaterial))
        } else if let Some(times) = S::RULES.repetition
            && self.history.len() >= TWO_ROUNDS
            && self.occurrences(S::RULES) >= times.into()
        {
            Some(Outcome::draw_in(S::VARIANT, Reason::Repetition))
        } else {
            self.counters.exhausted(S::RULES).then(|| Outcome::draw(Reason::MoveLimit))
        }
    }

    /// How often the present pieces have stood with the same side to move, this time included.
    #[inline(always)]
    pub(crate) fn occurrences(&self, rules: &Rules) -> usize {
        let pieces = |p: &Position| {
            let state = if rules.king_move_limit {
                p.state.with_king_runs(Default::default())
            } else {
                p.state
            };
            Position { state, ..*p }
        };
        let mut count = 1;
        for [own, reply] in self.history.as_rchunks().1.iter().rev() {
            let is_reversible = |ply: &Ply| ply.position.is_reversible(rules, ply.mv);
            if !(is_reversible(own) & is_reversible(reply)) {
                break;
            }
            count += usize::from(pieces(&own.position) == pieces(&self.position));
        }
        count
    }
}

impl From<Position> for Game {
    #[inline]
    fn from(position: Position) -> Game {
        let counters = Counters::new(rules::of(position.variant()), &position);
        Game { position, counters, history: SmallVec::new() }
    }
}

/// The result of a position that has no legal move.
#[inline(always)]
pub fn decided<S: Spec>(position: &Position) -> Outcome {
    let turn: Color = position.turn();
    let Sets { other, kings, .. } = position.sets::<S::Bits>();
    match S::RULES.goal {
        Goal::Crown if (other & kings).any() => Outcome::win(!turn, Reason::Promotion),
        Goal::Crown if kings.any() => Outcome::win(turn, Reason::Promotion),
        Goal::BeBlocked => Outcome::win(turn, Reason::NoMoves),
        Goal::Block | Goal::Crown => Outcome::loss(turn, Reason::NoMoves),
    }
}
