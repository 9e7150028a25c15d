//! A move.

use std::fmt;

use crate::{Square, Variant, layout::Board, rules};

/// An origin, a destination, the captured squares, and whether a man is crowned.
///
/// Routes that agree in all four are one move; [`Position::route`](crate::Position::route) and
/// [`Position::notation`](crate::Position::notation) work out a route when one is needed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Move {
    pub(crate) captured: u64,
    /// One byte each: origin, destination, crowning, variant. Without padding, a move is copied
    /// by one vector instruction.
    word: u64,
}

impl Move {
    #[inline(always)]
    pub(crate) const fn new(
        variant: Variant,
        from: u8,
        to: u8,
        captured: u64,
        crowns: bool,
    ) -> Move {
        Move {
            captured,
            word: u64::from_le_bytes([from, to, crowns as u8, variant as u8, 0, 0, 0, 0]),
        }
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
        Variant::ALL[(self.word >> 24) as usize]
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
        self.board().squares_of(self.captured)
    }

    /// Whether the move takes a piece.
    #[inline(always)]
    pub fn is_capture(self) -> bool {
        self.captured != 0
    }

    /// Whether the move turns a man into a king.
    #[inline(always)]
    pub fn crowns(self) -> bool {
        self.word >> 16 & 1 != 0
    }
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
