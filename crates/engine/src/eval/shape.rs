//! What the evaluation looks at, and where each weight lies. The trainer shares this.
//!
//! The value of a position, as the log-odds of the mover's expected score, is the sum of
//!
//! - a network with one hidden layer, which sees every piece from both sides of the table, and
//! - terms: the pattern of men in each of sixteen overlapping windows, and the material. Each term
//!   has a weight for the ending and one for the opening, mixed by the number of pieces.

use std::ops::Range;

use damier_core::{
    Position,
    geometry::{Bitboard, Bits, Board, MAX_BITS},
    raw::{RawPosition, Sets},
    rules::Rules,
};

/// Neurons for each side's view.
pub const HIDDEN: usize = 64;
/// Sets of output weights, chosen by the number of pieces.
pub const STAGES: usize = 8;
/// Windows in each side's view. The other side's cover the rest of the board, with the same weights.
pub const WINDOWS: usize = 8;
/// The ways to fill the eight squares of a window with men.
pub const PATTERNS: usize = 6561;

/// For each kind of piece and square, a weight for each neuron.
pub const INPUT: Range<usize> = 0..4 * MAX_BITS * HIDDEN;
/// For each neuron.
pub const BIAS: Range<usize> = INPUT.end..INPUT.end + HIDDEN;
/// For each stage, the mover's neurons and then the other side's.
pub const OUTPUT: Range<usize> = BIAS.end..BIAS.end + STAGES * 2 * HIDDEN;
/// Two for each term.
pub const TERMS: Range<usize> = OUTPUT.end..OUTPUT.end + 2 * (KING + 1);

/// The first of the terms for the numbers of men and kings on both sides; the patterns come before.
const CENSUS: usize = WINDOWS * PATTERNS;
/// The term for each man of the mover's lead.
pub const MAN: usize = CENSUS + 32 * 32;
/// The term for each king of it.
pub const KING: usize = MAN + 1;

/// The integer that stands for 1 in a neuron, which is clipped to between 0 and that and squared.
pub const NEURON_UNIT: i32 = 255;
/// The same in an output weight, which stays below it so that a product fits 16 bits.
pub const OUTPUT_UNIT: i32 = 128;
/// The same in a term.
pub const TERM_UNIT: i32 = 1024;

/// The first input weight of a piece on a bit of the viewer's.
#[inline(always)]
pub fn input(is_foe: bool, is_king: bool, bit: u8) -> usize {
    (usize::from(bit) * 4 + usize::from(is_foe) + 2 * usize::from(is_king)) * HIDDEN
}

/// For each bit, what an own man there adds to each window's pattern; a foe's adds twice that.
pub fn digits(board: &Board) -> [[i16; WINDOWS]; MAX_BITS] {
    // The top row and the first place in it of windows of four rows by two playable squares.
    let corners = match (board.height, board.per_row) {
        (8, 4) => [(0, 0), (1, 0), (2, 0), (3, 0), (4, 0), (0, 1), (1, 1), (2, 1)],
        (8, 8) => [(1, 0), (1, 1), (1, 2), (1, 3), (4, 0), (3, 1), (4, 2), (3, 3)],
        (8, _) => [(0, 0), (2, 0), (4, 0), (1, 0), (0, 1), (2, 1), (4, 1), (3, 1)],
        (10, _) => [(0, 0), (2, 0), (4, 0), (6, 0), (0, 1), (2, 1), (4, 1), (6, 1)],
        _ => [(0, 0), (3, 0), (5, 0), (8, 0), (0, 2), (3, 2), (5, 2), (8, 2)],
    };
    let mut digits = [[0; WINDOWS]; MAX_BITS];
    for (window, (top, left)) in corners.into_iter().enumerate() {
        let bits = (top..top + 4).flat_map(|row| Bits(board.row::<u128>(row)).skip(left).take(2));
        for (bit, place) in bits.zip(0..) {
            digits[usize::from(bit)][window] = 3i16.pow(place);
        }
    }
    digits
}

/// What follows from the numbers of pieces alone.
pub struct Material {
    /// The set of output weights.
    pub stage: usize,
    /// The share of the opening's weights, out of [`Material::OPENING`].
    pub phase: i32,
    /// The term for these numbers.
    pub census: usize,
    /// The mover's lead in men.
    pub men: i32,
    /// The mover's lead in kings.
    pub kings: i32,
}

impl Material {
    /// The phase of the starting position.
    pub const OPENING: i32 = 64;

    /// Counts a position.
    #[inline(always)]
    pub fn of<B: Bitboard>(rules: &Rules, position: &Position) -> Material {
        let Sets { own, other, kings } = position.bitboards::<B>();
        let count = |side: B| [(side & !kings).count() as i32, (side & kings).count() as i32];
        let (own, other) = (count(own), count(other));
        let pieces = own[0] + own[1] + other[0] + other[1];
        let at_start = i32::from(rules.pieces_at_start());
        let code = |[men, kings]: [i32; 2]| (men.min(7) * 4 + kings.min(3)) as usize;
        Material {
            stage: ((pieces - 1).max(0) * STAGES as i32 / at_start).min(STAGES as i32 - 1) as usize,
            phase: (pieces * Material::OPENING / at_start).min(Material::OPENING),
            census: CENSUS + code(own) * 32 + code(other),
            men: own[0] - other[0],
            kings: own[1] - other[1],
        }
    }
}
