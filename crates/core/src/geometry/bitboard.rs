//! Sets of squares, one bit for each.

use std::{
    fmt::Debug,
    hash::Hash,
    ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Not},
};

use super::Board;

/// A set of squares: `u64`, or `u128` on a board that [is wide](Board::is_wide).
pub trait Bitboard:
    Copy
    + Debug
    + Default
    + Hash
    + Ord
    + Send
    + Sync
    + 'static
    + BitAnd<Output = Self>
    + BitAndAssign
    + BitOr<Output = Self>
    + BitOrAssign
    + BitXor<Output = Self>
    + BitXorAssign
    + Not<Output = Self>
{
    /// No square.
    const EMPTY: Self;
    /// The number of bits.
    const BITS: u8;

    /// The set of one bit index.
    fn bit(index: u8) -> Self;
    /// The low bits of a wider set.
    fn narrowed(bits: u128) -> Self;
    /// The same set in the widest type.
    fn widened(self) -> u128;
    /// Every bit moved by `offset`.
    fn shift(self, offset: i8) -> Self;
    /// The number of squares.
    fn count(self) -> u32;
    /// The lowest bit index; [`Bitboard::BITS`] for the empty set.
    fn first(self) -> u8;
    /// The set without that.
    fn without_first(self) -> Self;
    /// The set with its bits in the opposite order.
    fn reversed(self) -> Self;
    /// The empty squares that a flying king crosses from a bit index, and the bit that stops it, if
    /// any. That may be off the board.
    fn slide(board: &Board, from: u8, direction: usize, empty: Self) -> (Self, Self);

    /// Whether it has a square.
    #[inline(always)]
    fn any(self) -> bool {
        self != Self::EMPTY
    }

    /// Whether it has the square at a bit index.
    #[inline(always)]
    fn has(self, index: u8) -> bool {
        (self & Self::bit(index)).any()
    }

    /// The set or nothing, chosen without a branch.
    #[inline(always)]
    fn only_if(self, condition: bool) -> Self {
        std::hint::select_unpredictable(condition, self, Self::EMPTY)
    }

    /// A set from its first 64 bits and its next 16, which are all that any board has.
    #[inline(always)]
    fn from_parts(low: u64, high: u16) -> Self {
        Self::narrowed(u128::from(low) | u128::from(high) << 64)
    }

    /// The inverse of [`Bitboard::from_parts`].
    #[inline(always)]
    fn parts(self) -> (u64, u16) {
        (self.widened() as u64, (self.widened() >> 64) as u16)
    }
}

macro_rules! by_integer_methods {
    ($integer:ty) => {
        const EMPTY: Self = 0;
        const BITS: u8 = <$integer>::BITS as u8;

        #[inline(always)]
        fn bit(index: u8) -> Self {
            1 << (index % <Self as Bitboard>::BITS)
        }

        #[inline(always)]
        fn narrowed(bits: u128) -> Self {
            bits as Self
        }

        #[inline(always)]
        fn widened(self) -> u128 {
            self as u128
        }

        #[inline(always)]
        fn shift(self, offset: i8) -> Self {
            if offset >= 0 { self << offset } else { self >> -offset }
        }

        #[inline(always)]
        fn count(self) -> u32 {
            self.count_ones()
        }

        #[inline(always)]
        fn first(self) -> u8 {
            self.trailing_zeros() as u8
        }

        #[inline(always)]
        fn without_first(self) -> Self {
            self & self.wrapping_sub(1)
        }

        #[inline(always)]
        fn reversed(self) -> Self {
            self.reverse_bits()
        }

        #[inline(always)]
        fn slide(board: &Board, from: u8, direction: usize, empty: Self) -> (Self, Self) {
            let ray = board.ray(from, direction) as Self;
            let blockers = ray & !empty;
            if board.offset(direction) > 0 {
                let nearest = blockers & blockers.wrapping_neg();
                (ray & nearest.wrapping_sub(1), nearest)
            } else {
                let nearest = 1 << (blockers | 1).ilog2();
                (ray & empty & !(nearest - 1), nearest & blockers)
            }
        }
    };
}

impl Bitboard for u64 {
    by_integer_methods!(u64);
}

impl Bitboard for u128 {
    by_integer_methods!(u128);
}

/// The indices of the set bits, lowest first.
#[derive(Clone, Copy, Debug)]
pub struct Bits<B = u64>(pub B);

impl<B: Bitboard> Iterator for Bits<B> {
    type Item = u8;

    #[inline(always)]
    fn next(&mut self) -> Option<u8> {
        if !self.0.any() {
            return None;
        }
        let index = self.0.first();
        self.0 = self.0.without_first();
        Some(index)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let count = self.0.count() as usize;
        (count, Some(count))
    }
}

impl<B: Bitboard> ExactSizeIterator for Bits<B> {}
