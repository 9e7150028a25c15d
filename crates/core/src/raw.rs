//! The bits behind positions, moves and games, for Damier's own crates.

pub use crate::position::{KING_RUN_LIMIT, Sets};
use crate::{
    game::{Game, Outcome, Ply, draw::Counters},
    geometry::{Bitboard, Color},
    position::{KingRun, Move, Position, State},
    rules::{self, Spec, Variant},
    text::{MoveError, notation},
};

/// A position as sets of squares in the layout of its [`Board`](crate::geometry::Board).
pub trait RawPosition {
    /// Its pieces. `B` must be the type of its board: [`Spec::Bits`], or that of `with_bits!`.
    fn bitboards<B: Bitboard>(&self) -> Sets<B>;
    /// The pieces of one side, likewise.
    fn pieces<B: Bitboard>(&self, color: Color) -> B;
    /// The numbers of men and of kings of one side.
    fn census(&self, color: Color) -> [u32; 2];
    /// The position after a legal move.
    fn child<S: Spec>(&self, mv: Move) -> Position;
    /// A hash of all that decides the legal moves, the same on every machine.
    fn key(&self) -> u64;
    /// For the mover and the other side, the bit index of the king whose plain moves in a row the
    /// Frisian rule counts, and their number.
    fn king_runs(&self) -> [Option<(u8, u8)>; 2];
    /// The Frisian king-move counts, which a FEN does not carry, as a number for storing.
    fn king_run_bits(&self) -> u16;
    /// The same pieces with counts from [`RawPosition::king_run_bits`].
    fn with_king_run_bits(&self, bits: u16) -> Position;
}

impl RawPosition for Position {
    #[inline(always)]
    fn bitboards<B: Bitboard>(&self) -> Sets<B> {
        self.sets()
    }

    #[inline(always)]
    fn pieces<B: Bitboard>(&self, color: Color) -> B {
        let Sets { own, other, .. } = self.sets();
        if color == self.turn() { own } else { other }
    }

    #[inline]
    fn census(&self, color: Color) -> [u32; 2] {
        with_bits!(rules::of(self.variant()).board, B => {
            let (pieces, kings) = (self.pieces::<B>(color), self.sets::<B>().kings);
            [(pieces & !kings).count(), (pieces & kings).count()]
        })
    }

    #[inline(always)]
    fn child<S: Spec>(&self, mv: Move) -> Position {
        self.after(S::RULES, mv)
    }

    fn king_runs(&self) -> [Option<(u8, u8)>; 2] {
        let runs = self.king_run_bits().to_le_bytes().map(KingRun);
        runs.map(|run| (run.length() > 0).then(|| (run.king().first(), run.length())))
    }

    fn king_run_bits(&self) -> u16 {
        let has_runs = rules::of(self.variant()).king_move_limit;
        if has_runs { u16::from_le_bytes(self.state.king_runs().map(|run| run.0)) } else { 0 }
    }

    fn with_king_run_bits(&self, bits: u16) -> Position {
        if !rules::of(self.variant()).king_move_limit {
            return *self;
        }
        Position { state: self.state.with_king_runs(bits.to_le_bytes().map(KingRun)), ..*self }
    }

    #[inline(always)]
    fn key(&self) -> u64 {
        let pieces = fold(self.own ^ 0x9e37_79b9_7f4a_7c15, self.other ^ 0xd1b5_4a32_d192_ed03);
        let ranks = fold(self.kings ^ 0x8cb9_2ba7_2f3d_8dd7, self.state.0 ^ 0xaef1_7502_108e_f2d9);
        fold(pieces ^ 0xc2b2_ae3d_27d4_eb4f, ranks)
    }
}

/// A position from White's pieces, Black's and the kings. They must make a valid one.
#[inline(always)]
pub fn position<B: Bitboard>(
    variant: Variant,
    turn: Color,
    [white, black]: [B; 2],
    kings: B,
) -> Position {
    let (own, other) = if turn == Color::White { (white, black) } else { (black, white) };
    Position::from_sets(Sets { own, other, kings }, State::new(variant, turn))
}

/// Reads a FEN without the limit on the number of pieces: what has been stored must open.
pub fn stored_position(variant: Variant, fen: &str) -> Result<Position, crate::FenError> {
    crate::fen::read(variant, fen)?.check_men()
}

/// The same pieces and Frisian counts with a side to move.
#[inline(always)]
pub fn with_turn(position: &Position, turn: Color) -> Position {
    if turn == position.turn() {
        return *position;
    }
    let turned = crate::Setup { turn, ..crate::Setup::of(position) }.position();
    turned.with_king_run_bits(position.king_run_bits().swap_bytes())
}

/// Starts to fetch the memory of a value that will soon be used. The pointer need not be valid.
#[inline(always)]
pub fn prefetch<T>(_value: *const T) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of::<T>()).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: a prefetch reads nothing, and every x86-64 processor has it.
        unsafe { _mm_prefetch(_value.cast::<i8>().wrapping_add(offset), _MM_HINT_T0) };
    }
}

/// Multiplies to 128 bits and folds the halves. Three of these cost less than keeping a Zobrist
/// key up to date through multiple captures.
#[inline(always)]
fn fold(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    product as u64 ^ (product >> 64) as u64
}

/// A move as bits in the layout of its board.
pub trait RawMove {
    /// The bit index of the origin.
    fn origin_index(self) -> u8;
    /// The bit index of the destination.
    fn destination_index(self) -> u8;
    /// The captured squares.
    fn captured<B: Bitboard>(self) -> B;
    /// The variant for which the move was generated.
    fn made_for(self) -> Variant;
}

impl RawMove for Move {
    #[inline(always)]
    fn origin_index(self) -> u8 {
        self.origin()
    }

    #[inline(always)]
    fn destination_index(self) -> u8 {
        self.destination()
    }

    #[inline(always)]
    fn captured<B: Bitboard>(self) -> B {
        self.taken()
    }

    #[inline]
    fn made_for(self) -> Variant {
        self.variant()
    }
}

/// The draw state of a game.
pub trait RawGame {
    /// A game without history that goes on from a position and its counters.
    fn resume(position: Position, counters: Counters) -> Game;
    /// Plays a move if the position allows it, whether or not the game has been drawn.
    fn play_past_draw(&mut self, mv: Move) -> Result<(), MoveError>;
    /// Replaces the present position and its counters, and keeps the history.
    fn set_state(&mut self, position: Position, counters: Counters);
    /// Plays a legal move, and keeps only the history that a repetition needs.
    fn advance<S: Spec>(&mut self, mv: Move);
    /// Drops the history that no repetition needs.
    fn forget(&mut self);
    /// Begins anew, in the memory that it has.
    fn restart(&mut self, position: Position);
    /// Becomes a copy of another game, in the memory that it has.
    fn copy_from(&mut self, other: &Game);
    /// [`Game::outcome`] for a variant that is known at compile time.
    fn ending<S: Spec>(&self) -> Option<Outcome>;
    /// The draw counts.
    fn counters(&self) -> Counters;
    /// How often the present position has stood, this time included.
    fn repetitions(&self) -> usize;
}

impl RawGame for Game {
    #[inline]
    fn resume(position: Position, counters: Counters) -> Game {
        Game { position, counters, history: Default::default() }
    }

    #[inline]
    fn play_past_draw(&mut self, mv: Move) -> Result<(), MoveError> {
        notation::check(&self.position, mv)?;
        self.play_unchecked(mv);
        Ok(())
    }

    fn set_state(&mut self, position: Position, counters: Counters) {
        (self.position, self.counters) = (position, counters);
    }

    #[inline(always)]
    fn advance<S: Spec>(&mut self, mv: Move) {
        let (position, counters) = (self.position, self.counters);
        self.position = position.moved::<S::Bits>(S::RULES, mv, true);
        self.counters = counters.after(S::RULES, &position, mv, &self.position);
        if S::RULES.repetition.is_some() && self.counters.king_moves > 0 {
            self.history.push(Ply { position, counters, mv });
        } else if S::RULES.repetition.is_some() {
            self.history.clear();
        }
    }

    fn forget(&mut self) {
        let needed = if rules::of(self.position.variant()).repetition.is_some() {
            self.counters.king_moves
        } else {
            0
        };
        self.history.drain(..self.history.len().saturating_sub(needed.into()));
    }

    #[inline]
    fn restart(&mut self, position: Position) {
        self.set_state(position, Game::from(position).counters);
        self.history.clear();
    }

    #[inline(always)]
    fn copy_from(&mut self, other: &Game) {
        (self.position, self.counters) = (other.position, other.counters);
        self.history.clear();
        if !other.history.is_empty() {
            self.history.extend_from_slice(&other.history);
        }
    }

    #[inline(always)]
    fn ending<S: Spec>(&self) -> Option<Outcome> {
        self.outcome_in::<S>()
    }

    #[inline]
    fn counters(&self) -> Counters {
        self.counters
    }

    #[inline]
    fn repetitions(&self) -> usize {
        self.occurrences(rules::of(self.position.variant()))
    }
}
