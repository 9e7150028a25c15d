//! Where a board's squares lie in a [`Bitboard`], and how they are numbered.
//!
//! On a diagonal board two rows take 13 bits, with unused bits between them, so that a step in any
//! of the eight directions is one shift and a step off the edge lands on no square. A smaller board
//! is the top left corner of the 10x10 one, and the 12x12 board takes 77 bits.
//!
//! ```text
//!     0   1   2   3   4
//!   6   7   8   9  10
//!    13  14  15  16  17
//!  19  20  21  22  23       and so on, to bit 62
//! ```
//!
//! The Italian and Iberian boards are mirror images of the usual one. They have its bits, and only
//! other numbers and places in a diagram. The Turkish board has all 64 bits, row by row.

use super::{Bitboard, Bits, Color, Square};

/// There are eight directions: the four diagonals (White's two forward ones first), then left,
/// right, up and down.
pub const DIRECTIONS: usize = 8;
/// No board has a bit index from this one on.
pub const MAX_BITS: usize = 80;
/// The bit index of a square that a board lacks.
const NO_BIT: u8 = 127;
const FILE_A: u128 = 0x0101_0101_0101_0101;

/// The direction that leads back.
#[inline(always)]
pub const fn opposite(direction: usize) -> usize {
    if direction < 4 { 3 - direction } else { direction ^ 1 }
}

/// Which squares are played on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grid {
    /// Those of one colour, and pieces step along diagonals.
    Diagonal,
    /// All, and pieces step along rows and columns.
    Orthogonal,
}

/// How a diagram with White at the bottom is laid out and numbered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbering {
    /// White's near left corner is played on, and numbers run from the top left.
    Usual,
    /// White's near right corner is played on, and numbers run from the top left.
    Italian,
    /// That corner too, and numbers run from it.
    Iberian,
}

/// A board.
#[derive(Debug)]
pub struct Board {
    /// The squares that are played on.
    pub grid: Grid,
    /// Their numbers and places.
    pub numbering: Numbering,
    /// Files.
    pub width: u8,
    /// Ranks.
    pub height: u8,
    /// The number of playable squares.
    pub squares: u8,
    /// Those in a rank.
    pub per_row: u8,
    all: u128,
    rows: [u128; 12],
    long_diagonal: u128,
    bit_of_number: [u8; 128],
    number_of_bit: [u8; 128],
    place_of_bit: [u8; 128],
}

/// The usual 8x8 board.
pub const SMALL: Board = Board::new(Grid::Diagonal, Numbering::Usual, 8, 8);
/// The 8x8 board of Italy.
pub const ITALIAN: Board = Board::new(Grid::Diagonal, Numbering::Italian, 8, 8);
/// The 8x8 board of Spain and Portugal.
pub const IBERIAN: Board = Board::new(Grid::Diagonal, Numbering::Iberian, 8, 8);
/// All squares of the 8x8 board.
pub const TURKISH: Board = Board::new(Grid::Orthogonal, Numbering::Usual, 8, 8);
/// Ten files and eight ranks.
pub const OBLONG: Board = Board::new(Grid::Diagonal, Numbering::Usual, 10, 8);
/// The 10x10 board.
pub const LARGE: Board = Board::new(Grid::Diagonal, Numbering::Usual, 10, 10);
/// The 12x12 board.
pub const CANADIAN: Board = Board::new(Grid::Diagonal, Numbering::Usual, 12, 12);

impl Grid {
    #[inline(always)]
    const fn offset(self, direction: usize) -> i8 {
        match self {
            Grid::Diagonal => [-7, -6, 6, 7, -1, 1, -13, 13][direction],
            Grid::Orthogonal => [-9, -7, 7, 9, -1, 1, -8, 8][direction],
        }
    }

    /// The bits whose step that way does not wrap round to another row.
    #[inline(always)]
    const fn can_step(self, direction: usize) -> u128 {
        match (self, direction) {
            (Grid::Orthogonal, 4) => !FILE_A,
            (Grid::Orthogonal, 5) => !(FILE_A << 7),
            _ => !0,
        }
    }

    /// For each direction and bit, the bits that lie that way. A ray may run on past the edge; the
    /// first bit off the board blocks it like a piece.
    const fn rays(self) -> [[u128; 128]; DIRECTIONS] {
        let mut rays = [[0; 128]; DIRECTIONS];
        let mut entry = 0;
        while entry < DIRECTIONS * MAX_BITS {
            let (direction, from) = (entry / MAX_BITS, entry % MAX_BITS);
            let offset = self.offset(direction);
            let mut bit = 1 << from;
            while bit != 0 {
                bit &= self.can_step(direction);
                bit = if offset >= 0 { bit << offset } else { bit >> -offset };
                rays[direction][from] |= bit;
            }
            entry += 1;
        }
        rays
    }
}

static RAYS: [[[u128; 128]; DIRECTIONS]; 2] = [Grid::Diagonal.rays(), Grid::Orthogonal.rays()];

/// The number of the square at each bit of a [packed](Board::pack) set.
static COUNTING: [u8; 128] = {
    let mut numbers = [0; 128];
    let mut index = 0;
    while index < MAX_BITS {
        numbers[index] = index as u8 + 1;
        index += 1;
    }
    numbers
};

impl Board {
    const fn new(grid: Grid, numbering: Numbering, width: u8, height: u8) -> Board {
        let is_diagonal = matches!(grid, Grid::Diagonal);
        let per_row = if is_diagonal { width / 2 } else { width };
        let mut board = Board {
            grid,
            numbering,
            width,
            height,
            squares: height * per_row,
            per_row,
            all: 0,
            rows: [0; 12],
            long_diagonal: 0,
            bit_of_number: [NO_BIT; 128],
            number_of_bit: [0; 128],
            place_of_bit: [0; 128],
        };
        let mut index = 0;
        while index < board.squares {
            let (row, column) = (index / per_row, index % per_row);
            let bit = if is_diagonal { row / 2 * 13 + row % 2 * 6 + column } else { index };
            board.all |= 1 << bit;
            board.rows[row as usize] |= 1 << bit;
            if is_diagonal && 2 * column + 1 - row % 2 + row == height - 1 {
                board.long_diagonal |= 1 << bit;
            }
            let number = match numbering {
                Numbering::Usual => index + 1,
                Numbering::Italian => (row + 1) * per_row - column,
                Numbering::Iberian => (height - row - 1) * per_row + column + 1,
            };
            board.bit_of_number[number as usize] = bit;
            board.number_of_bit[bit as usize] = number;
            board.place_of_bit[bit as usize] = index;
            index += 1;
        }
        board
    }

    /// Whether it needs more than 64 bits.
    #[inline(always)]
    pub const fn is_wide(&self) -> bool {
        self.all >> 64 != 0
    }

    /// Whether its squares can be read by names such as `c3`.
    #[inline]
    pub const fn has_names(&self) -> bool {
        self.height == 8
    }

    /// All playable squares.
    #[inline(always)]
    pub fn all<B: Bitboard>(&self) -> B {
        B::narrowed(self.all)
    }

    /// A rank, counted from 0 at the top.
    #[inline(always)]
    pub fn row<B: Bitboard>(&self, row: u8) -> B {
        B::narrowed(self.rows[usize::from(row)])
    }

    /// The diagonal from White's near corner.
    #[inline(always)]
    pub fn long_diagonal<B: Bitboard>(&self) -> B {
        B::narrowed(self.long_diagonal)
    }

    /// The row on which the men of `color` are crowned.
    #[inline(always)]
    pub fn crowning_row<B: Bitboard>(&self, color: Color) -> B {
        self.row(color as u8 * (self.height - 1))
    }

    /// Whether a bit index is on that row.
    #[inline(always)]
    pub(crate) const fn crowns(&self, color: Color, index: u8) -> bool {
        let row = self.rows[color as usize * (self.height as usize - 1)];
        if self.is_wide() {
            row >> (index % 128) & 1 != 0
        } else {
            row as u64 >> (index % 64) & 1 != 0
        }
    }

    /// What one step in a direction adds to a bit index.
    #[inline(always)]
    pub const fn offset(&self, direction: usize) -> i8 {
        self.grid.offset(direction)
    }

    /// Moves every square one step in a direction. Those that leave the board land on no square.
    #[inline(always)]
    pub fn step<B: Bitboard>(&self, bits: B, direction: usize) -> B {
        (bits & B::narrowed(self.grid.can_step(direction))).shift(self.offset(direction))
    }

    #[inline(always)]
    pub(super) fn ray(&self, from: u8, direction: usize) -> u128 {
        RAYS[self.grid as usize][direction][usize::from(from % 128)]
    }

    /// The bit index of a square of this board.
    #[inline(always)]
    pub const fn index(&self, square: Square) -> u8 {
        self.bit_of_number[square.0 as usize % 128]
    }

    /// The set that holds one square; empty if the board lacks it.
    #[inline(always)]
    pub fn bit<B: Bitboard>(&self, square: Square) -> B {
        let index = self.index(square);
        B::bit(index).only_if(index != NO_BIT)
    }

    /// The square at a bit index, which must be on the board.
    #[inline(always)]
    pub const fn square(&self, index: u8) -> Square {
        Square(self.number_of_bit[index as usize % 128])
    }

    /// How many squares have a lower bit index. Unlike their numbers, it follows the rows on every
    /// board.
    #[inline(always)]
    pub const fn place(&self, index: u8) -> u8 {
        self.place_of_bit[index as usize % 128]
    }

    /// The squares of a set, in ascending order.
    #[inline]
    pub fn squares_of<B: Bitboard>(&self, bits: B) -> impl ExactSizeIterator<Item = Square> {
        let (bits, numbers) = match self.numbering {
            Numbering::Usual => (bits, &self.number_of_bit),
            Numbering::Italian | Numbering::Iberian => (B::narrowed(self.pack(bits)), &COUNTING),
        };
        Bits(bits).map(|index| Square(numbers[usize::from(index % 128)]))
    }

    /// A set without the padding: bit `n - 1` stands for square `n`.
    pub fn pack<B: Bitboard>(&self, bits: B) -> u128 {
        let packed = |set, index| set | B::bit(self.square(index).0 - 1);
        Bits(bits).fold(B::EMPTY, packed).widened()
    }

    /// The inverse of [`Board::pack`]; `None` if a bit is past the last square.
    pub fn unpack<B: Bitboard>(&self, packed: u128) -> Option<B> {
        let padded = |set, index| set | self.bit(Square(index + 1));
        (packed >> self.squares == 0).then(|| Bits(packed).fold(B::EMPTY, padded))
    }

    /// The column and the row of a square in a diagram, both counted from 0 at the top left.
    pub fn coordinates(&self, square: Square) -> (u8, u8) {
        let index = match self.numbering {
            Numbering::Iberian => self.squares.wrapping_sub(square.0),
            Numbering::Usual | Numbering::Italian => square.0 - 1,
        };
        let (place, y) = (index % self.per_row, index / self.per_row);
        match (self.grid, self.numbering) {
            (Grid::Orthogonal, _) => (place, y),
            (Grid::Diagonal, Numbering::Usual) => (2 * place + 1 - y % 2, y),
            (Grid::Diagonal, _) => (2 * place + y % 2, y),
        }
    }

    /// The inverse of [`Board::coordinates`], if that place is played on.
    pub fn square_at(&self, x: u8, y: u8) -> Option<Square> {
        if x >= self.width || y >= self.height {
            return None;
        }
        let place = match self.grid {
            Grid::Orthogonal => x,
            Grid::Diagonal if (x + y) % 2 == u8::from(self.numbering == Numbering::Usual) => x / 2,
            Grid::Diagonal => return None,
        };
        let index = y * self.per_row + place;
        let is_reversed = self.numbering == Numbering::Iberian;
        Some(Square(if is_reversed { self.squares - index } else { index + 1 }))
    }

    /// A bit index as a side sees it that plays up the board.
    #[inline(always)]
    pub fn seen_by(&self, viewer: Color, index: u8) -> u8 {
        let turned = self.all.ilog2() as u8 - index;
        std::hint::select_unpredictable(viewer == Color::White, index, turned)
    }

    /// The set as seen from the other side of the table.
    #[inline(always)]
    pub fn turned<B: Bitboard>(&self, bits: B) -> B {
        bits.reversed().shift(self.all.ilog2() as i8 - (B::BITS - 1) as i8)
    }
}
