//! A network's logits as the priors of a node.

use wide::f32x8;

use crate::nodes::{Block, highest};

/// A logit counts as at most this far below the highest, as denormal numbers are slow.
const LEAST: f32 = -60.0;

/// Sets the priors of a node to the softmax of its actions' logits; `false` if one of those is NaN
/// or infinite, or all are minus infinity.
#[inline(always)]
pub(crate) fn weigh(blocks: &mut [Block], logits: &[f32]) -> bool {
    let (mut tops, mut sums, mut is_sound) = (f32x8::NEG_INFINITY, f32x8::ZERO, true);
    for block in &mut *blocks {
        let mut own = block.priors;
        for (logit, action) in own.iter_mut().zip(block.actions) {
            *logit = logits[usize::from(action)];
        }
        block.priors = own;
        tops = tops.fast_max(own.into());
        is_sound &= f32x8::from_array(own).simd_lt(f32::INFINITY).all();
    }
    let top = highest(tops);
    for block in &mut *blocks {
        let weights =
            block.used() & (f32x8::from_array(block.priors) - top).fast_max(LEAST.into()).exp();
        (block.priors, sums) = (weights.into(), sums + weights);
    }
    let sum = sums.to_array().into_iter().sum::<f32>();
    for block in blocks {
        block.priors = (f32x8::from_array(block.priors) / sum).into();
    }
    is_sound && top.is_finite()
}

/// What is wrong with an answer for a node.
#[cold]
pub(crate) fn refusal(blocks: &[Block], logits: &[f32], value: f32) -> String {
    let mut legal =
        blocks.iter().flat_map(|block| block.actions).map(|action| logits[usize::from(action)]);
    match legal.find(|logit| logit.is_nan() || *logit == f32::INFINITY) {
        Some(wrong) => format!("the network gave the logit {wrong} for a legal action"),
        None if value.is_finite() => {
            "the network gave the logit -inf for every legal action".into()
        }
        None => format!("the network gave the value {value}"),
    }
}
