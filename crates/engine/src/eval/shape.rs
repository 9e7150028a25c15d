//! What the evaluation looks at, and where each weight lies. The trainer shares this.
//!
//! The value of a position, as the log-odds of the mover's expected score, is the sum of
//!
//! - an efficiently updatable network (NNUE), which sees every piece from both sides of the table, and
//! - terms: the pattern of men in each of sixteen overlapping windows, and the material. Each term
//!   has a weight for the ending and one for the opening, mixed by the number of pieces.

use std::{fmt, ops::Range, str::FromStr};

use damier_core::geometry::{Bits, Board, MAX_BITS};

/// Windows in each side's view. The other side's cover the rest of the board, with the same weights.
pub const WINDOWS: usize = 8;
/// The ways to fill the eight squares of a window with men.
pub const PATTERNS: usize = 6561;
/// The first of the terms for the numbers of men and kings on both sides; the patterns come before.
const CENSUS: usize = WINDOWS * PATTERNS;
/// The term for each man of the mover's lead.
pub const MAN: usize = CENSUS + 32 * 32;
/// The term for each king of it.
pub const KING: usize = MAN + 1;
/// The number of terms.
pub const TERMS: usize = KING + 1;

/// The integer that stands for 1 in the accumulator.
pub(super) const ACCUMULATOR_UNIT: i16 = 255;
/// The same in a weight of the second layer, which has eight bits.
pub(super) const LAYER_WEIGHT_UNIT: i16 = 64;
/// The same in a neuron of the second layer.
pub(super) const LAYER_UNIT: i16 = 254;
/// The same in an output weight.
pub(super) const OUTPUT_UNIT: i16 = 128;
/// The same in a term.
pub const TERM_UNIT: i16 = 1024;

/// The sizes of a network, written `HIDDEN,LAYER,BUCKETS`.
///
/// The accumulator has `hidden` neurons for each side's view, clipped to between 0 and 1. Without a
/// second layer, the output is a weighted sum of their squares. With one, each view's first half is
/// multiplied by its second, the products feed `layer` clipped neurons, and the output is a weighted
/// sum of those and of their squares. All weights after the accumulator's come in `buckets` sets,
/// of which the number of pieces chooses one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub(super) hidden: usize,
    pub(super) layer: usize,
    pub(super) buckets: usize,
}

/// Sizes that the engine has no code for.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error(
    "a network's shape is HIDDEN,LAYER,BUCKETS, with 64, 128 or 256 hidden neurons, a second \
     layer of 0, 16 or 32, and 1 to 16 buckets"
)]
pub struct ShapeError;

/// An array of weights.
#[derive(Clone, Debug)]
pub struct Tensor {
    /// What it holds.
    pub name: &'static str,
    /// Its sizes, the last varying fastest.
    pub sizes: Vec<usize>,
    /// Its place among all weights.
    pub range: Range<usize>,
    /// The integer that stands for 1.
    pub unit: i16,
    /// The largest integer with which no sum overflows.
    pub limit: i16,
}

impl Shape {
    /// That of every file of version 1.
    pub const VERSION_1: Shape = Shape { hidden: 64, layer: 0, buckets: 8 };

    /// These sizes, if the engine can run them.
    pub fn new(hidden: usize, layer: usize, buckets: usize) -> Result<Shape, ShapeError> {
        match (hidden, layer, buckets) {
            (64 | 128 | 256, 0 | 16 | 32, 1..=16) => Ok(Shape { hidden, layer, buckets }),
            _ => Err(ShapeError),
        }
    }

    /// The number of buckets.
    pub fn buckets(self) -> usize {
        self.buckets
    }

    /// The weights in their order. `input` goes by square number and then by kind: the viewer's
    /// man, the foe's man, the viewer's king, the foe's king. `layer` takes the mover's product and
    /// the other side's in turn. Without a second layer, it and its bias are empty, and `output`
    /// has the mover's view first; with one, the neurons come before their squares. `terms` has the
    /// ending's weight first.
    pub fn tensors(self, board: &Board) -> [Tensor; 6] {
        let Shape { hidden, layer, buckets } = self;
        let (outputs, output_limit) = if layer == 0 { (hidden, 127) } else { (layer, 511) };
        let mut end = 0;
        [
            ("input", vec![board.squares.into(), 4, hidden], ACCUMULATOR_UNIT, 640),
            ("bias", vec![hidden], ACCUMULATOR_UNIT, 640),
            ("layer", vec![buckets, hidden, layer], LAYER_WEIGHT_UNIT, 127),
            ("layer_bias", vec![buckets, layer], LAYER_UNIT, 4096),
            ("output", vec![buckets, 2 * outputs], OUTPUT_UNIT, output_limit),
            ("terms", vec![TERMS, 2], TERM_UNIT, i16::MAX),
        ]
        .map(|(name, sizes, unit, limit)| {
            let start = end;
            end += sizes.iter().product::<usize>();
            Tensor { name, sizes, range: start..end, unit, limit }
        })
    }

    /// The number of weights.
    pub fn length(self, board: &Board) -> usize {
        let [.., last] = self.tensors(board);
        last.range.end
    }
}

impl FromStr for Shape {
    type Err = ShapeError;

    fn from_str(text: &str) -> Result<Shape, ShapeError> {
        let sizes: Result<Vec<_>, _> = text.split(',').map(|size| size.trim().parse()).collect();
        match sizes.as_deref() {
            Ok(&[hidden, layer, buckets]) => Shape::new(hidden, layer, buckets),
            _ => Err(ShapeError),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},{}", self.hidden, self.layer, self.buckets)
    }
}

/// For each square from 1 on, what an own man there adds to each window's pattern; a foe's adds
/// twice that.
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
            digits[usize::from(board.square(bit).number() - 1)][window] = 3i16.pow(place);
        }
    }
    digits
}

/// How far a game has come, by the number of pieces.
#[derive(Clone, Copy, Default)]
pub struct Phase {
    /// The set of weights after the accumulator.
    pub bucket: u8,
    /// The share of the opening's terms, out of [`Phase::OPENING`].
    pub opening: u8,
}

impl Phase {
    /// The share in the starting position.
    pub const OPENING: u8 = 64;

    /// The phase with so many pieces.
    pub fn of(pieces: usize, at_start: usize, buckets: usize) -> Phase {
        let full = usize::from(Phase::OPENING);
        Phase {
            bucket: (pieces.saturating_sub(1) * buckets / at_start).min(buckets - 1) as u8,
            opening: (pieces * full / at_start).min(full) as u8,
        }
    }
}

/// The term for the mover's men and kings against the other side's.
#[inline(always)]
pub fn census(own: [u32; 2], other: [u32; 2]) -> usize {
    let code = |[men, kings]: [u32; 2]| (men.min(7) * 4 + kings.min(3)) as usize;
    CENSUS + code(own) * 32 + code(other)
}
