//! The evaluation in floating point, fitted to samples by gradient descent on the cross-entropy.

use damier_core::{
    Color, Position, Variant,
    geometry::{Bitboard, Bits, MAX_BITS},
    raw::{self, RawPosition, Sets},
    rules::{self, Rules},
    with_bits,
};
use damier_engine::eval::{
    Weights,
    shape::{self, BIAS, HIDDEN, INPUT, KING, MAN, Material, OUTPUT, PATTERNS, TERMS, WINDOWS},
};
use fastrand::Rng;
use indicatif::ProgressBar;
use multiversion::multiversion;

use crate::samples::Sample;

/// The network learns by Adam in batches, the terms by AdaGrad after each sample, as each sample
/// touches few of them. Both rates fall to nothing over a fit.
const BATCH: usize = 1024;
const NETWORK_RATE: f32 = 0.003;
const TERM_RATE: f32 = 0.03;
const MOMENTUM: [f32; 2] = [0.9, 0.999];
/// The bounds within which the engine's 16-bit sums cannot overflow.
const MAX_INPUT: f32 = 2.5;
const MAX_OUTPUT: f32 = 0.99;
/// The bounds of the hundredths of a man for one unit of log-odds.
const SCALES: [f32; 2] = [25.0, 100.0];

type Neurons = [[f32; HIDDEN]; 2];

fn unit(index: usize) -> f32 {
    (match index {
        _ if index < BIAS.end => shape::NEURON_UNIT,
        _ if index < OUTPUT.end => shape::OUTPUT_UNIT,
        _ => shape::TERM_UNIT,
    }) as f32
}

pub struct Model {
    variant: Variant,
    rules: &'static Rules,
    digits: [[i16; WINDOWS]; MAX_BITS],
    values: Vec<f32>,
}

/// What a position's value was made of.
struct Trace {
    odds: f32,
    neurons: Neurons,
    stage: usize,
    /// The shares of the ending's weights and of the opening's.
    shares: [f32; 2],
    /// Each term, and how many times it counts.
    terms: [(usize, f32); 2 * WINDOWS + 3],
}

/// Runs a block for each piece in each side's view, with White to move.
macro_rules! each_input {
    ($model:expr, $position:expr, |$view:ident, $bit:ident, $is_foe:ident, $is_king:ident| $body:block) => {
        with_bits!($model.rules.board, B => {
            let Sets { own, other, kings } = $position.bitboards::<B>();
            for ($view, viewer, foes) in [(0, Color::White, other), (1, Color::Black, own)] {
                for at in Bits(own | other) {
                    let $bit = $model.rules.board.seen_by(viewer, at);
                    let ($is_foe, $is_king) = (foes.has(at), kings.has(at));
                    $body
                }
            }
        })
    };
}

impl Model {
    /// The weights by material, with a network that can begin to learn.
    pub fn untrained(variant: Variant) -> Model {
        let (mut model, mut rng) =
            (Model::of(variant, &Weights::by_material(variant)), Rng::with_seed(0));
        model.values[INPUT].fill_with(|| (rng.f32() - 0.5) * 0.3);
        model.values[BIAS].fill(0.3);
        model.values[OUTPUT].fill_with(|| (rng.f32() - 0.5) * 0.04);
        model
    }

    pub fn of(variant: Variant, weights: &Weights) -> Model {
        let values = weights.values().iter().enumerate();
        let values = values.map(|(index, &value)| f32::from(value) / unit(index)).collect();
        let rules = rules::of(variant);
        Model { variant, rules, digits: shape::digits(rules.board), values }
    }

    /// The engine's integers, scaled so that a man is worth 100 in the level ones of these samples.
    pub fn weights(&self, samples: &[Sample]) -> Weights {
        let mut rng = Rng::with_seed(0);
        let level = samples.iter().filter(|sample| (sample.target - 0.5).abs() < 0.2).take(10_000);
        let worth = level.filter_map(|sample| {
            let position = sample.position(self.variant);
            let ahead = with_bits!(self.rules.board, B => {
                let Sets { own, other, kings } = position.bitboards::<B>();
                let man = B::bit(rng.choice(Bits(other & !kings))?);
                raw::position(self.variant, Color::White, [own, other ^ man], kings)
            });
            Some(self.trace(&ahead).odds - self.trace(&position).odds)
        });
        let (count, sum) = worth.fold((1.0, 1.0), |(count, sum), odds| (count + 1.0, sum + odds));
        let scale = (100.0 / f32::max(sum / count, 0.01)).clamp(SCALES[0], SCALES[1]);
        let values = self
            .values
            .iter()
            .enumerate()
            .map(|(index, value)| (value * unit(index)).round() as i16);
        Weights::new(self.rules.board, scale as i16, values.collect())
    }

    #[inline(always)]
    fn row(&self, first: usize) -> &[f32; HIDDEN] {
        &self.values[first..].as_chunks().0[0]
    }

    #[inline(always)]
    fn trace(&self, position: &Position) -> Trace {
        let (mut neurons, mut patterns) = ([*self.row(BIAS.start); 2], [[0; WINDOWS]; 2]);
        each_input!(self, position, |view, bit, is_foe, is_king| {
            let row = self.row(shape::input(is_foe, is_king, bit));
            neurons[view].iter_mut().zip(row).for_each(|(neuron, weight)| *neuron += weight);
            let times = i16::from(!is_king) << u8::from(is_foe);
            let digits = self.digits[usize::from(bit)];
            patterns[view]
                .iter_mut()
                .zip(digits)
                .for_each(|(pattern, digit)| *pattern += digit * times);
        });
        let material = with_bits!(self.rules.board, B => Material::of::<B>(self.rules, position));
        let mut terms = [(material.census, 1.0); 2 * WINDOWS + 3];
        (terms[1], terms[2]) = ((MAN, material.men as f32), (KING, material.kings as f32));
        for (index, (term, &pattern)) in
            terms[3..].iter_mut().zip(patterns.as_flattened()).enumerate()
        {
            *term = (
                index % WINDOWS * PATTERNS + pattern as usize,
                if index < WINDOWS { 1.0 } else { -1.0 },
            );
        }
        let opening = material.phase as f32 / Material::OPENING as f32;
        let shares = [1.0 - opening, opening];
        // Sums side by side, as floats may not be added in another order for the sake of vectors.
        let mut sums = [0.0; 16];
        for (view, neurons) in neurons.iter_mut().enumerate() {
            let outputs = self.row(OUTPUT.start + (2 * material.stage + view) * HIDDEN);
            for lane in 0..HIDDEN {
                neurons[lane] = neurons[lane].clamp(0.0, 1.0);
                sums[lane % 16] += neurons[lane] * neurons[lane] * outputs[lane];
            }
        }
        let pairs = self.values[TERMS].as_chunks::<2>().0;
        let mixed = terms
            .map(|(term, times)| times * (pairs[term][0] * shares[0] + pairs[term][1] * shares[1]));
        Trace {
            odds: sums.iter().chain(&mixed).sum(),
            neurons,
            stage: material.stage,
            shares,
            terms,
        }
    }

    fn expectation(odds: f32) -> f32 {
        1.0 / (1.0 + (-odds).exp())
    }

    /// The root of the mean squared error of the expectation.
    pub fn error(&self, samples: &[Sample]) -> f64 {
        let miss = |sample: &Sample| {
            Model::expectation(self.trace(&sample.position(self.variant)).odds) - sample.target
        };
        (samples.iter().map(|sample| f64::from(miss(sample)).powi(2)).sum::<f64>()
            / samples.len() as f64)
            .sqrt()
    }

    /// Goes through the samples so many times.
    pub fn fit(&mut self, samples: &mut [Sample], passes: usize, rng: &mut Rng, bar: &ProgressBar) {
        let mut moments = vec![[0.0f32; 2]; OUTPUT.end];
        let (mut gradient, mut squares) = (vec![0.0; OUTPUT.end], vec![1.0; KING + 1]);
        let (steps, mut step) = (passes * samples.len().div_ceil(BATCH), 0);
        for _ in 0..passes {
            rng.shuffle(samples);
            for batch in samples.chunks(BATCH) {
                let pace = 1.0 - step as f32 / steps as f32;
                step += 1;
                learn(self, batch, pace * TERM_RATE, &mut gradient, &mut squares);
                // Rising at first, while the moments are still guesses.
                let rate = NETWORK_RATE * pace * (step as f32 / 300.0).min(1.0);
                descend(&mut self.values, &mut gradient, &mut moments, rate);
                bar.inc(batch.len() as u64);
            }
        }
    }
}

/// Corrects the terms, and adds up the network's gradient.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn learn(
    model: &mut Model,
    batch: &[Sample],
    rate: f32,
    gradient: &mut [f32],
    squares: &mut [f32],
) {
    let rows = gradient.as_chunks_mut::<HIDDEN>().0;
    for sample in batch {
        let position = sample.position(model.variant);
        let Trace { odds, neurons, stage, shares, terms } = model.trace(&position);
        let miss = Model::expectation(odds) - sample.target;
        for (term, times) in terms {
            squares[term] += (miss * times).powi(2);
            let change = rate * miss * times / squares[term].sqrt();
            model.values[TERMS.start + 2 * term] -= change * shares[0];
            model.values[TERMS.start + 2 * term + 1] -= change * shares[1];
        }
        let mut slopes: Neurons = [[0.0; HIDDEN]; 2];
        for view in 0..2 {
            let first = OUTPUT.start + (2 * stage + view) * HIDDEN;
            let (outputs, active) = (model.row(first), &neurons[view]);
            slopes[view] = std::array::from_fn(|lane| {
                f32::from(active[lane] < 1.0) * 2.0 * miss * active[lane] * outputs[lane]
            });
            rows[first / HIDDEN]
                .iter_mut()
                .zip(active)
                .for_each(|(sum, active)| *sum += miss * active * active);
            rows[BIAS.start / HIDDEN]
                .iter_mut()
                .zip(slopes[view])
                .for_each(|(sum, slope)| *sum += slope);
        }
        each_input!(model, position, |view, bit, is_foe, is_king| {
            let row = &mut rows[shape::input(is_foe, is_king, bit) / HIDDEN];
            row.iter_mut().zip(&slopes[view]).for_each(|(sum, slope)| *sum += slope);
        });
    }
}

/// One step of Adam, which uses the gradient up.
#[multiversion(targets("x86_64+avx2"))]
fn descend(values: &mut [f32], gradient: &mut [f32], moments: &mut [[f32; 2]], rate: f32) {
    for (index, ((value, slope), [mean, square])) in
        values.iter_mut().zip(gradient).zip(moments).enumerate()
    {
        // The tiny addend keeps the moments of unused weights from becoming slow subnormal numbers.
        let slope = std::mem::take(slope) + 1e-12;
        *mean = slope + MOMENTUM[0] * (*mean - slope);
        *square = slope * slope + MOMENTUM[1] * (*square - slope * slope);
        let bound = if index < BIAS.end { MAX_INPUT } else { MAX_OUTPUT };
        *value = (*value - rate * *mean / (square.sqrt() + 1e-4)).max(-bound).min(bound);
    }
}

#[cfg(test)]
mod tests {
    use damier_core::Game;

    use super::*;

    #[test]
    fn the_engines_integers_agree_with_the_model() {
        let mut rng = Rng::with_seed(1);
        for &variant in Variant::ALL {
            let weights = Weights::built_in(variant);
            let (model, mut game) = (Model::of(variant, weights), Game::new(variant));
            while let Some(&mv) = rng.choice(game.legal_moves().iter()) {
                let position = game.position();
                let exact = Model::expectation(
                    model.trace(&Sample::new(position, 0.0).position(variant)).odds,
                );
                let rounded = weights.expectation(damier_engine::evaluate(position));
                assert!((exact - rounded).abs() < 0.012, "{position:?}: {exact} {rounded}");
                game.play_unchecked(mv);
            }
        }
    }
}
