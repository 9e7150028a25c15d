//! The padded 64-bit board.
//!
//! Two rows take 13 bits, with unused bits between them, so that a step in any of the eight
//! directions is one shift and a step off the edge lands on no square. An 8x8 board is the top
//! left corner of the 10x10 one.
//!
//! ```text
//!     0   1   2   3   4
//!   6   7   8   9  10
//!    13  14  15  16  17
//!  19  20  21  22  23       and so on, to bit 62
//! ```

use crate::{Color, Square};

/// Bit offsets of one step: the four diagonals (White's two forward ones first), then the row
/// and the column.
pub const DIRECTIONS: [i8; 8] = [-7, -6, 6, 7, -1, 1, -13, 13];

/// Moves every bit one step of `offset`.
#[inline(always)]
pub const fn shift(bits: u64, offset: i8) -> u64 {
    if offset >= 0 { bits << offset } else { bits >> -offset }
}

/// The indices of the set bits, lowest first.
#[derive(Clone, Copy, Debug)]
pub struct Bits(pub u64);

impl Iterator for Bits {
    type Item = u8;

    #[inline(always)]
    fn next(&mut self) -> Option<u8> {
        if self.0 == 0 {
            return None;
        }
        let index = self.0.trailing_zeros() as u8;
        self.0 &= self.0 - 1;
        Some(index)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        let count = self.0.count_ones() as usize;
        (count, Some(count))
    }
}

impl ExactSizeIterator for Bits {}

/// Where the squares of one board size lie in the 64 bits.
#[derive(Debug)]
pub struct Board {
    /// Rows, and columns.
    pub size: u8,
    /// The number of playable squares.
    pub squares: u8,
    /// All playable squares.
    pub all: u64,
    /// Each row, from the top; empty past the board's size.
    pub rows: [u64; 10],
    /// The diagonal from White's near left corner.
    pub long_diagonal: u64,
    bit_of_number: [u8; 64],
    number_of_bit: [u8; 64],
}

/// The 8x8 board.
pub const SMALL: Board = Board::new(8);
/// The 10x10 board.
pub const LARGE: Board = Board::new(10);

impl Board {
    const fn new(size: u8) -> Board {
        let per_row = size / 2;
        let mut board = Board {
            size,
            squares: size * per_row,
            all: 0,
            rows: [0; 10],
            long_diagonal: 0,
            // Bit 63 is on no board, so a square of a larger board reads as empty.
            bit_of_number: [63; 64],
            number_of_bit: [0; 64],
        };
        let mut index = 0;
        while index < board.squares {
            let (row, column) = (index / per_row, index % per_row);
            let bit = row / 2 * 13 + row % 2 * 6 + column;
            board.all |= 1 << bit;
            board.rows[row as usize] |= 1 << bit;
            if 2 * column + 1 - row % 2 + row == size - 1 {
                board.long_diagonal |= 1 << bit;
            }
            index += 1;
            board.bit_of_number[index as usize] = bit;
            board.number_of_bit[bit as usize] = index;
        }
        board
    }

    /// The bit index of a square.
    #[inline(always)]
    pub const fn index(&self, square: Square) -> u8 {
        self.bit_of_number[square.0 as usize % 64]
    }

    /// The set that holds one square; empty if the board lacks it.
    #[inline(always)]
    pub const fn bit(&self, square: Square) -> u64 {
        (1 << self.index(square)) & self.all
    }

    /// The square at a bit index, which must be on the board.
    #[inline(always)]
    pub const fn square(&self, index: u8) -> Square {
        Square(self.number_of_bit[index as usize % 64])
    }

    /// The squares of a set, in ascending order.
    #[inline]
    pub fn squares_of(&self, bits: u64) -> impl ExactSizeIterator<Item = Square> {
        Bits(bits).map(|index| self.square(index))
    }

    /// The row on which the men of `color` are crowned.
    #[inline(always)]
    pub const fn crowning_row(&self, color: Color) -> u64 {
        self.rows[color as usize * (self.size as usize - 1)]
    }

    /// A set without the padding: bit `n - 1` stands for square `n`.
    pub fn pack(&self, bits: u64) -> u64 {
        self.squares_of(bits).fold(0, |packed, square| packed | 1 << (square.0 - 1))
    }

    /// The inverse of [`Board::pack`]; `None` if a bit is past the last square.
    pub fn unpack(&self, packed: u64) -> Option<u64> {
        (packed >> self.squares == 0)
            .then(|| Bits(packed).fold(0, |bits, index| bits | self.bit(Square(index + 1))))
    }

    /// A bit index as a side sees it that plays up the board.
    #[inline(always)]
    pub fn seen_by(&self, viewer: Color, index: u8) -> u8 {
        let turned = self.all.ilog2() as u8 - index;
        std::hint::select_unpredictable(viewer == Color::White, index, turned)
    }

    /// The set as seen from the other side of the table.
    #[inline(always)]
    pub const fn turned(&self, bits: u64) -> u64 {
        bits.reverse_bits() >> self.all.leading_zeros()
    }
}

/// For each direction and bit, the bits that lie that way. A ray runs on past the edge; the
/// first bit off the board blocks it like a piece.
static RAYS: [[u64; 64]; 8] = {
    let mut rays = [[0; 64]; 8];
    let mut entry = 0;
    while entry < 8 * 64 {
        let (direction, from) = (entry / 64, entry % 64);
        let mut bit = shift(1 << from, DIRECTIONS[direction]);
        while bit != 0 {
            rays[direction][from] |= bit;
            bit = shift(bit, DIRECTIONS[direction]);
        }
        entry += 1;
    }
    rays
};

/// The empty squares that a flying king crosses from `from`, and the bit that stops it (or 0).
#[inline(always)]
pub fn slide(from: u8, direction: usize, empty: u64) -> (u64, u64) {
    let ray = RAYS[direction][from as usize % 64];
    let blockers = ray & !empty;
    if DIRECTIONS[direction] > 0 {
        let nearest = blockers & blockers.wrapping_neg();
        (ray & nearest.wrapping_sub(1), nearest)
    } else {
        let nearest = 1 << (blockers | 1).ilog2();
        (ray & empty & !(nearest - 1), nearest & blockers)
    }
}
