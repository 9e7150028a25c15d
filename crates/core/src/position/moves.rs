//! A move.

use std::fmt;

use crate::{
    geometry::{Bitboard, Board, Square},
    rules::{self, Variant},
};

const CROWNS: u64 = 1 << 16;
const CAPTURES: u64 = 1 << 17;

/// An origin, a destination, the captured squares, and whether a man is crowned.
///
/// Routes that agree in all four are one move; [`Position::route`](crate::Position::route) and
/// [`Position::notation`](crate::Position::notation) work out a route when one is needed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Move {
    /// The first 64 bits of the set.
    captured: u64,
    /// One byte each: origin, destination, flags, variant; then the set's next 16 bits. Without
    /// padding, a move is copied by one vector instruction.
    word: u64,
}

impl Move {
    #[inline(always)]
    pub(crate) fn new<B: Bitboard>(
        variant: Variant,
        from: u8,
        to: u8,
        captured: B,
        crowns: bool,
    ) -> Move {
        Move::of_widest(variant, from, to, captured.widened(), crowns)
    }

    #[inline(always)]
    pub(crate) const fn of_widest(
        variant: Variant,
        from: u8,
        to: u8,
        captured: u128,
        crowns: bool,
    ) -> Move {
        let ends = from as u64 | (to as u64) << 8;
        let flags = (crowns as u64 * CROWNS) | ((captured != 0) as u64 * CAPTURES);
        let high = (captured >> 64) as u64;
        Move { captured: captured as u64, word: ends | flags | (variant as u64) << 24 | high << 32 }
    }

    /// The captured squares.
    #[inline(always)]
    pub(crate) fn taken<B: Bitboard>(self) -> B {
        B::from_parts(self.captured, (self.word >> 32) as u16)
    }

    #[inline(always)]
    pub(crate) fn origin(self) -> u8 {
        self.word as u8
    }

    #[inline(always)]
    pub(crate) fn destination(self) -> u8 {
        (self.word >> 8) as u8
    }

    #[inline]
    pub(crate) fn variant(self) -> Variant {
        Variant::ALL[usize::from((self.word >> 24) as u8)]
    }

    #[inline]
    fn board(self) -> &'static Board {
        rules::of(self.variant()).board
    }

    /// The square that the piece leaves.
    #[inline]
    pub fn from(self) -> Square {
        self.board().square(self.origin())
    }

    /// The square on which the piece ends; a capture may end where it began.
    #[inline]
    pub fn to(self) -> Square {
        self.board().square(self.destination())
    }

    /// The captured squares, in ascending order.
    pub fn captures(self) -> impl ExactSizeIterator<Item = Square> {
        self.board().squares_of(self.taken::<u128>())
    }

    /// Whether the move takes a piece.
    #[inline(always)]
    pub fn is_capture(self) -> bool {
        self.word & CAPTURES != 0
    }

    /// `self.crowns() || condition` by a single test, where one condition serves many moves.
    #[inline(always)]
    pub(crate) fn crowns_or(self, condition: bool) -> bool {
        // No move is all zeros.
        self.word & (CROWNS | u64::from(condition).wrapping_neg()) != 0
    }

    /// Whether the move turns a man into a king.
    #[inline(always)]
    pub fn crowns(self) -> bool {
        self.word & CROWNS != 0
    }
}

/// A key that sorts moves by origin, then destination, then captures.
pub(crate) fn order(mv: Move) -> impl Ord {
    (mv.from(), mv.to(), !mv.board().pack(mv.taken::<u128>()).reverse_bits(), mv.crowns())
}

/// The two ends by number, as in `11-15` or `15x22`.
impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.from(), if self.is_capture() { 'x' } else { '-' }, self.to())
    }
}

impl fmt::Debug for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}{:?}", self.captures().map(Square::number).collect::<Vec<_>>())
    }
}
