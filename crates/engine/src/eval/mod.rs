//! The static evaluation. It is all integers, so every processor gives the same scores.

pub(crate) mod cache;
mod file;
mod network;
pub mod shape;
#[cfg(test)]
mod tests;
mod vector;
mod weights;

use bytemuck::Zeroable;
use damier_core::{
    Color, Position,
    geometry::{Bitboard, MAX_BITS},
    raw::{RawPosition, Sets},
};

pub use self::{file::WeightsError, weights::Weights};
use self::{
    network::{Line, MAX_LANES, vectors, vectors_mut},
    shape::{KING, MAN, PATTERNS, Phase, TERM_UNIT, WINDOWS},
    vector::{Plain, Vector},
};
use crate::score::MAX_EVALUATION;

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

/// The evaluation for one set of instructions and one width of the accumulator, in term units.
type Kernel<B> = unsafe fn(&mut Evaluator<B>, &Position) -> i32;

/// The kernels that this processor can run, the fastest first.
fn kernels<B: Bitboard, const HIDDEN: usize>() -> impl Iterator<Item = Kernel<B>> {
    macro_rules! kernel {
        ($vector:ty $(, $feature:tt)*) => {{
            $(#[target_feature(enable = $feature)])*
            unsafe fn run<B: Bitboard, const HIDDEN: usize>(
                evaluator: &mut Evaluator<B>,
                position: &Position,
            ) -> i32 {
                // SAFETY: this function is handed out only where the processor has its features.
                unsafe { evaluator.run::<$vector, HIDDEN>(position) }
            }
            (true $(&& is_x86_feature_detected!($feature))*).then_some(run::<B, HIDDEN> as Kernel<B>)
        }};
    }
    #[cfg(target_arch = "x86_64")]
    use std::arch::x86_64::{__m256i, __m512i};
    [
        #[cfg(target_arch = "x86_64")]
        kernel!(__m512i, "avx512bw", "avx512vl", "avx512vnni", "bmi1", "bmi2", "popcnt"),
        #[cfg(target_arch = "x86_64")]
        kernel!(__m256i, "avx2", "bmi1", "bmi2", "popcnt"),
        // Every ARM processor of 64 bits has NEON.
        #[cfg(target_arch = "aarch64")]
        kernel!(std::arch::aarch64::int16x8_t),
        kernel!(Plain),
    ]
    .into_iter()
    .flatten()
}

/// Evaluates positions one after another. It works from the squares in which each differs from
/// the one before, which in a search are few, and so needs no part in making moves.
pub(crate) struct Evaluator<'a, B> {
    /// White's neurons, then Black's.
    accumulator: [Line; MAX_LANES / 32],
    /// The terms for White's patterns, then for Black's.
    patterns: [i16; 2 * WINDOWS],
    pieces: Pieces<B>,
    weights: &'a Weights,
    kernel: Kernel<B>,
}

impl<'a, B: Bitboard> Evaluator<'a, B> {
    pub(crate) fn new(weights: &'a Weights) -> Self {
        Evaluator::with_kernel(weights, 0).expect("the plain kernel runs anywhere")
    }

    /// With the kernel of this rank, if the processor has so many.
    fn with_kernel(weights: &'a Weights, rank: usize) -> Option<Self> {
        let kernel = match weights.shape().hidden {
            64 => kernels::<B, 64>().nth(rank),
            128 => kernels::<B, 128>().nth(rank),
            _ => kernels::<B, 256>().nth(rank),
        }?;
        let (mut accumulator, bias) = ([Line::zeroed(); _], &weights.network.bias);
        accumulator[..bias.len()].copy_from_slice(bias);
        let patterns = std::array::from_fn(|at| (at % WINDOWS * PATTERNS) as i16);
        Some(Evaluator { accumulator, patterns, pieces: Pieces::default(), weights, kernel })
    }

    /// The log-odds of the mover's expected score, in term units.
    #[inline(always)]
    pub(crate) fn log_odds(&mut self, position: &Position) -> i32 {
        // SAFETY: `kernels` has checked the processor.
        unsafe { (self.kernel)(self, position) }
    }

    /// The value of a position for the side to move, in hundredths of a man.
    #[inline(always)]
    pub(crate) fn evaluate(&mut self, position: &Position) -> i32 {
        (self.log_odds(position).saturating_mul(self.weights.scale().into()) / i32::from(TERM_UNIT))
            .clamp(-MAX_EVALUATION, MAX_EVALUATION)
    }

    #[inline(always)]
    unsafe fn run<V: Vector, const HIDDEN: usize>(&mut self, position: &Position) -> i32 {
        let (sets, mover) = (position.bitboards::<B>(), position.turn() as usize);
        let Sets { own, other, kings } = sets;
        let pieces = Pieces { all: own | other, black: position.pieces(Color::Black), kings };
        let phase = self.weights.phases[pieces.all.count() as usize];
        let count = HIDDEN / V::LANES;
        // SAFETY: the caller answers for the processor.
        unsafe {
            self.update::<V, HIDDEN>(pieces);
            let neurons = vectors::<V>(&self.accumulator);
            let views = [mover, mover ^ 1].map(|side| &neurons[side * count..][..count]);
            self.terms(mover, sets, phase)
                + self.weights.network.output::<V, HIDDEN>(views, phase.bucket.into())
        }
    }

    #[inline(always)]
    unsafe fn update<V: Vector, const HIDDEN: usize>(&mut self, new: Pieces<B>) {
        let (old, network, count) = (self.pieces, &self.weights.network, 2 * HIDDEN / V::LANES);
        let rows = &vectors::<V>(&network.rows)[..network::ROWS * count];
        let changed = (old.all ^ new.all) | (old.black ^ new.black) | (old.kings ^ new.kings);
        let (mut left, mut arrived) = (changed & old.all, changed & new.all);
        let (neurons, mut patterns) = (vectors_mut::<V>(&mut self.accumulator), self.patterns);
        while (left | arrived).any() {
            let (gone, come) = (old.first_row(left), new.first_row(arrived));
            let (less, more) = (&rows[gone * count..][..count], &rows[come * count..][..count]);
            for at in 0..count {
                // SAFETY: the caller answers for the processor.
                neurons[at] = unsafe { neurons[at].add(more[at].sub(less[at])) };
            }
            patterns = std::array::from_fn(|at| {
                patterns[at]
                    .wrapping_add(network.digits[come][at])
                    .wrapping_sub(network.digits[gone][at])
            });
            (left, arrived) = (left.without_first(), arrived.without_first());
        }
        (self.pieces, self.patterns) = (new, patterns);
    }

    #[inline(always)]
    fn terms(&self, mover: usize, Sets { own, other, kings }: Sets<B>, phase: Phase) -> i32 {
        let patterns = self.patterns.as_chunks::<WINDOWS>().0;
        let [own, other] =
            [own, other].map(|side| [(side & !kings).count(), (side & kings).count()]);
        let lead = |kind: usize| own[kind] as i32 - other[kind] as i32;
        let terms = &self.weights.terms;
        // A view's patterns are summed for both phases at once. No trained sum is near 16 bits.
        let (mut ours, mut theirs) = (0i32, 0i32);
        // SAFETY: it reads from a reference. Plain reads would become a gather, which is slower.
        let term = |at: i16| unsafe { std::ptr::read_volatile(&terms[usize::from(at as u16)]) };
        for (&one, &two) in patterns[mover].iter().zip(&patterns[mover ^ 1]) {
            ours = ours.wrapping_add(term(one));
            theirs = theirs.wrapping_add(term(two));
        }
        let (mut ending, mut opening) = (0, 0);
        let mut add = |word: i32, times: i32| {
            ending += i32::from(word as i16) * times;
            opening += (word.wrapping_add(0x8000) >> 16) * times;
        };
        add(ours, 1);
        add(theirs, -1);
        add(terms[shape::census(own, other)], 1);
        add(terms[MAN], lead(0));
        add(terms[KING], lead(1));
        ending + (opening - ending) * i32::from(phase.opening) / i32::from(Phase::OPENING)
    }
}
