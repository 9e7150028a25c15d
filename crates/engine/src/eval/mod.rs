//! The static evaluation. It is all integers, so every processor gives the same scores.

mod layer;
pub mod shape;
mod weights;

use damier_core::{
    Color, Position,
    geometry::{Bitboard, MAX_BITS},
    raw::{RawPosition, Sets},
    rules::Rules,
};

use self::shape::{
    HIDDEN, KING, MAN, Material, NEURON_UNIT, OUTPUT, OUTPUT_UNIT, PATTERNS, TERM_UNIT, TERMS,
    WINDOWS,
};
pub use self::weights::Weights;
use crate::score::MAX_EVALUATION;

const LANES: usize = 2 * (HIDDEN + WINDOWS);
/// For each kind of piece and each bit, and for "no bit".
const ROWS: usize = 4 * (MAX_BITS + 1);

/// White's neurons, Black's, then White's patterns and Black's. All are sums over the pieces, so
/// one run of vector additions keeps them all up to date.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Accumulator([i16; LANES]);

#[derive(Clone, Copy, Default)]
struct Pieces<B> {
    all: B,
    black: B,
    kings: B,
}

impl<B: Bitboard> Pieces<B> {
    /// The row of the lowest of some pieces; one of zeros if there are none.
    #[inline(always)]
    fn first_row(self, pieces: B) -> usize {
        let bit = pieces.first();
        let kind = usize::from(self.black.has(bit)) + 2 * usize::from(self.kings.has(bit));
        usize::from(bit).min(MAX_BITS) * 4 + kind
    }
}

/// Evaluates positions one after another. It works from the squares in which each differs from
/// the one before, which in a search are few, and so needs no part in making moves.
pub(crate) struct Evaluator<'a, B> {
    weights: &'a Weights,
    pieces: Pieces<B>,
    lanes: Accumulator,
}

impl<'a, B: Bitboard> Evaluator<'a, B> {
    pub(crate) fn new(weights: &'a Weights) -> Self {
        Evaluator { weights, pieces: Pieces::default(), lanes: weights.empty() }
    }

    #[inline(always)]
    fn update(&mut self, position: &Position) {
        let (Sets { own, other, kings }, black) =
            (position.bitboards::<B>(), position.pieces(Color::Black));
        let (old, new) = (self.pieces, Pieces { all: own | other, black, kings });
        let (rows, mut lanes) = (&self.weights.rows, self.lanes.0);
        let changed = (old.all ^ new.all) | (old.black ^ new.black) | (old.kings ^ new.kings);
        let (mut left, mut arrived) = (changed & old.all, changed & new.all);
        while (left | arrived).any() {
            let (gone, come) = (&rows[old.first_row(left)].0, &rows[new.first_row(arrived)].0);
            for lane in 0..LANES {
                lanes[lane] = lanes[lane].wrapping_add(come[lane]).wrapping_sub(gone[lane]);
            }
            (left, arrived) = (left.without_first(), arrived.without_first());
        }
        (self.pieces, self.lanes.0) = (new, lanes);
    }

    /// The network's output, in term units.
    #[inline(always)]
    fn network(&self, mover: usize, stage: usize) -> i32 {
        let outputs = self.weights.values[OUTPUT].as_chunks::<HIDDEN>().0;
        let neurons = self.lanes.0.as_chunks::<HIDDEN>().0;
        let sum = layer::output(
            [&neurons[mover], &neurons[mover ^ 1]],
            [&outputs[2 * stage], &outputs[2 * stage + 1]],
        );
        sum / (NEURON_UNIT * NEURON_UNIT * OUTPUT_UNIT / TERM_UNIT)
    }

    #[inline(always)]
    fn terms(&self, mover: usize, material: &Material) -> i32 {
        let terms = self.weights.values[TERMS].as_chunks::<2>().0;
        let patterns = self.lanes.0[2 * HIDDEN..].as_chunks::<WINDOWS>().0;
        // Both weights of a term in one integer, the opening's in the upper half.
        let term = |index: usize| i64::from(terms[index][0]) + (i64::from(terms[index][1]) << 32);
        let mut sum = term(material.census)
            + term(MAN) * i64::from(material.men)
            + term(KING) * i64::from(material.kings);
        for (window, (&own, &other)) in patterns[mover].iter().zip(&patterns[mover ^ 1]).enumerate()
        {
            sum += term(window * PATTERNS + usize::from(own as u16));
            sum -= term(window * PATTERNS + usize::from(other as u16));
        }
        let ending = sum as i32;
        let opening = ((sum - i64::from(ending)) >> 32) as i32;
        ending + (opening - ending) * material.phase / Material::OPENING
    }

    /// The value of a position for the side to move, in hundredths of a man.
    #[inline(always)]
    pub(crate) fn evaluate(&mut self, rules: &Rules, position: &Position) -> i32 {
        self.update(position);
        let (mover, material) = (position.turn() as usize, Material::of::<B>(rules, position));
        let odds = self.network(mover, material.stage) + self.terms(mover, &material);
        (odds.saturating_mul(self.weights.scale.into()) / TERM_UNIT)
            .clamp(-MAX_EVALUATION, MAX_EVALUATION)
    }
}
