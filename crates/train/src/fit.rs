//! Has `fit.py` fit weights to samples, and turns its floats into the engine's integers.

use std::{
    io::{self, Read, Write},
    process::ChildStdin,
};

use anyhow::{Context, ensure};
use damier_core::{Variant, geometry::Bits, rules};
use damier_engine::eval::{
    Weights,
    shape::{Shape, Tensor},
};
use fastrand::Rng;
use indicatif::ProgressBar;
use serde_json::json;

use crate::{batch::Encoder, samples::Sample, torch::Torch};

/// The samples of one step: fewer where there are too few for this many steps.
const BATCHES: [usize; 2] = [256, 4096];
const FEW_STEPS: usize = 2000;
/// One sample in so many is held out, up to a limit.
const HELD_OUT: usize = 50;
const MAX_HELD_OUT: usize = 200_000;
/// The bounds of the hundredths of a man for one unit of log-odds.
const SCALES: [f32; 2] = [25.0, 100.0];

/// How a fit went, on the samples that were held out. Errors are roots of mean squares, in shares of
/// a point.
pub struct Fitted {
    pub weights: Weights,
    pub error_before: f64,
    pub error: f64,
    /// Of the engine's integers against the model's floats.
    pub rounding_error: f64,
}

pub struct Fit<'a> {
    pub torch: &'a Torch,
    pub start: &'a Weights,
    pub shape: Shape,
    pub epochs: usize,
    pub seed: u64,
}

fn root_mean_square(pairs: impl ExactSizeIterator<Item = (f32, f32)>) -> f64 {
    let count = pairs.len() as f64;
    (pairs.map(|(a, b)| f64::from(a - b).powi(2)).sum::<f64>() / count).sqrt()
}

fn expectation(log_odds: f32) -> f32 {
    1.0 / (1.0 + (-log_odds).exp())
}

/// The scale at which a man is worth 100 in the level ones of these samples.
fn scale(weights: &Weights, samples: &[Sample]) -> i16 {
    let (mut rng, variant) = (Rng::with_seed(0), weights.variant());
    let level = samples.iter().filter(|sample| (sample.target - 0.5).abs() < 0.2).take(10_000);
    let worth = level.filter_map(|sample| {
        let man = 1 << rng.choice(Bits(sample.planes()[1]))?;
        let [with, without] =
            [0, man].map(|removed| weights.log_odds(&sample.position(variant, removed)));
        Some(without - with)
    });
    let (count, sum) = worth.fold((1.0, 1.0), |(count, sum), odds| (count + 1.0, sum + odds));
    (100.0 / f32::max(sum / count, 0.01)).clamp(SCALES[0], SCALES[1]) as i16
}

impl Fit<'_> {
    fn variant(&self) -> Variant {
        self.start.variant()
    }

    fn tensors(&self, shape: Shape) -> [Tensor; 6] {
        shape.tensors(rules::of(self.variant()).board)
    }

    /// The job, the weights to start from, the batches, and last the held-out samples.
    fn feed(
        &self,
        mut input: ChildStdin,
        samples: &mut [Sample],
        held_out: &[Sample],
        bar: &ProgressBar,
    ) -> io::Result<()> {
        let batch = (samples.len() * self.epochs / FEW_STEPS)
            .clamp(BATCHES[0], BATCHES[1])
            .min(samples.len());
        let old = self.tensors(self.start.shape());
        let has_network = self.start.values()[old[0].range.clone()].iter().any(|&value| value != 0);
        // A network of another shape starts anew; the terms always carry over.
        let kept = &old[if has_network && self.start.shape() == self.shape { 0 } else { 5 }..];
        let describe = |Tensor { name, sizes, unit, limit, .. }| json!({"name": name, "sizes": sizes, "unit": unit, "limit": limit});
        let job = json!({
            "tensors": self.tensors(self.shape).map(describe),
            "given": kept.iter().map(|tensor| tensor.name).collect::<Vec<_>>(),
            "batch": batch,
            "steps": samples.len() / batch * self.epochs,
            "held_out": held_out.len(),
            "seed": self.seed,
        });
        writeln!(input, "{job}")?;
        input.write_all(bytemuck::cast_slice(&self.start.values()[kept[0].range.start..]))?;
        let (encoder, mut rng) =
            (Encoder::new(self.variant(), self.shape), Rng::with_seed(self.seed));
        bar.set_length((self.epochs * samples.len()) as u64);
        for _ in 0..self.epochs {
            rng.shuffle(samples);
            for samples in samples.chunks_exact(batch) {
                input.write_all(&encoder.encode(samples))?;
                bar.inc(batch as u64);
            }
        }
        input.write_all(&encoder.encode(held_out))
    }

    /// The last of the samples are held out, so that they are of other games than the rest.
    pub fn run(&self, mut samples: Vec<Sample>, bar: &ProgressBar) -> anyhow::Result<Fitted> {
        ensure!(samples.len() >= 2, "the games gave no quiet positions: play more");
        let held_out =
            samples.split_off(samples.len() - (samples.len() / HELD_OUT).clamp(1, MAX_HELD_OUT));
        let mut process = self.torch.start(include_str!("../python/fit.py"))?;
        let fed = self.feed(process.stdin.take().context("no pipe")?, &mut samples, &held_out, bar);
        let mut answer = Vec::new();
        process.stdout.take().context("no pipe")?.read_to_end(&mut answer)?;
        let status = process.wait()?;
        ensure!(status.success(), "the fit failed with {status}");
        fed?;

        let (variant, tensors) = (self.variant(), self.tensors(self.shape));
        let floats: Vec<f32> = bytemuck::pod_collect_to_vec(&answer);
        let length = tensors[5].range.end;
        ensure!(
            floats.len() == length + held_out.len(),
            "the fit gave an answer of the wrong size"
        );
        let rounded = tensors.iter().flat_map(|tensor| {
            floats[tensor.range.clone()]
                .iter()
                .map(|value| (value * f32::from(tensor.unit)).round() as i16)
        });
        let unscaled = Weights::new(variant, self.shape, 100, rounded.collect());
        let weights =
            Weights::new(variant, self.shape, scale(&unscaled, &samples), unscaled.values().into());
        let foretold = |weights: &Weights| -> Vec<f32> {
            held_out
                .iter()
                .map(|sample| expectation(weights.log_odds(&sample.position(variant, 0))))
                .collect()
        };
        let (before, after) = (foretold(self.start), foretold(&weights));
        let targets = held_out.iter().map(|sample| sample.target);
        let exact = floats[length..].iter().copied().map(expectation);
        Ok(Fitted {
            weights,
            error_before: root_mean_square(before.into_iter().zip(targets.clone())),
            error: root_mean_square(after.iter().copied().zip(targets)),
            rounding_error: root_mean_square(after.into_iter().zip(exact)),
        })
    }
}
