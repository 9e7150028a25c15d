//! Samples as the arrays that `fit.py` reads.

use damier_core::{
    Variant,
    geometry::{Bits, MAX_BITS},
    rules,
};
use damier_engine::eval::shape::{self, PATTERNS, Phase, Shape, WINDOWS};

use crate::samples::{Sample, turned};

/// For each byte of a set of men and each of its values, what it adds to the patterns of a view.
type DigitTable = [[[u16; WINDOWS]; 256]; MAX_BITS / 8];

pub struct Encoder {
    squares: u8,
    at_start: usize,
    buckets: usize,
    digits: Box<DigitTable>,
}

impl Encoder {
    pub fn new(variant: Variant, shape: Shape) -> Encoder {
        let rules = rules::of(variant);
        let (by_square, mut digits) =
            (shape::digits(rules.board), bytemuck::zeroed_box::<DigitTable>());
        for (byte, table) in digits.iter_mut().enumerate() {
            for (value, sums) in (0u64..).zip(table) {
                for bit in Bits(value) {
                    let more = by_square[8 * byte + usize::from(bit)];
                    sums.iter_mut().zip(more).for_each(|(sum, digit)| *sum += digit as u16);
                }
            }
        }
        let at_start = rules.pieces_at_start().into();
        Encoder { squares: rules.board.squares, at_start, buckets: shape.buckets(), digits }
    }

    /// The terms for the patterns of one view.
    #[inline(always)]
    fn patterns(&self, own: u128, foes: u128) -> [u16; WINDOWS] {
        let (own, foes) = (own.to_le_bytes(), foes.to_le_bytes());
        let mut terms = std::array::from_fn(|window| (window * PATTERNS) as u16);
        for (at, table) in self.digits.iter().enumerate().take(self.squares.div_ceil(8).into()) {
            let (own, foes) = (table[usize::from(own[at])], table[usize::from(foes[at])]);
            terms = std::array::from_fn(|window| terms[window] + own[window] + 2 * foes[window]);
        }
        terms
    }

    /// Three arrays, one after another, each with a row for each sample:
    ///
    /// - five floats: the target, the bucket, the opening's share, and the lead in men and in kings;
    /// - 17 terms of 16 bits: the census, the mover's patterns, and the other side's;
    /// - the four planes, each in as many bytes as hold a bit for every square.
    pub fn encode(&self, samples: &[Sample]) -> Vec<u8> {
        let width = usize::from(self.squares.div_ceil(8));
        let mut numbers: Vec<[f32; 5]> = Vec::with_capacity(samples.len());
        let mut terms: Vec<u16> = Vec::with_capacity(samples.len() * (1 + 2 * WINDOWS));
        let mut bits = Vec::with_capacity(samples.len() * 4 * width);
        for sample in samples {
            let planes = sample.planes();
            let [men, foes, kings, foe_kings] = planes.map(u128::count_ones);
            let phase =
                Phase::of((men + foes + kings + foe_kings) as usize, self.at_start, self.buckets);
            numbers.push([
                sample.target,
                phase.bucket.into(),
                f32::from(phase.opening) / f32::from(Phase::OPENING),
                men as f32 - foes as f32,
                kings as f32 - foe_kings as f32,
            ]);
            terms.push(shape::census([men, kings], [foes, foe_kings]) as u16);
            terms.extend(self.patterns(planes[0], planes[1]));
            terms.extend(
                self.patterns(turned(planes[1], self.squares), turned(planes[0], self.squares)),
            );
            planes.iter().for_each(|plane| bits.extend(&plane.to_le_bytes()[..width]));
        }
        [bytemuck::cast_slice(&numbers), bytemuck::cast_slice(&terms), &bits[..]].concat()
    }
}
