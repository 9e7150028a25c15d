//! Games as arrays, many at once, and Monte Carlo tree search over them.
//!
//! This crate is internal to Damier and may change in any release.

// The tree and the encoding have parts that only a batch calls.
#![cfg_attr(not(feature = "batch"), allow(dead_code))]

#[cfg(feature = "batch")]
mod batch;
mod encoding;
mod gumbel;
#[cfg(feature = "batch")]
mod mcts;
mod nodes;
mod observation;
mod options;
#[cfg(feature = "batch")]
mod pool;
#[cfg(feature = "batch")]
mod priors;
#[cfg(feature = "batch")]
mod slot;
mod tree;

use damier_core::Color;

#[cfg(feature = "batch")]
pub use self::{
    batch::{Batch, BatchError, Ended, Outputs, RESIGN, WAIT},
    mcts::{BatchedMcts, Statistic},
    slot::{Chooser, Opponent, Rival, Setting, Snapshot},
};
pub use self::{
    encoding::{Actions, Encoding, Layout},
    gumbel::Gumbel,
    observation::DrawCounts,
    tree::{Tree, Tuning},
};

/// What is wrong with the input for one game. No game has been changed.
#[derive(Debug, thiserror::Error)]
#[error("game {game}: {problem}")]
pub struct GameError {
    /// The game's index.
    pub game: usize,
    /// What is wrong.
    pub problem: String,
}

/// The system has refused more memory.
#[derive(Debug, thiserror::Error)]
#[error("there is not enough memory for {0}")]
pub struct OutOfMemory(&'static str);

/// The worth to one side of a game that has ended: 1, 0 or -1.
fn value_for(side: Color, winner: Option<Color>) -> f32 {
    winner.map_or(0.0, |winner| if winner == side { 1.0 } else { -1.0 })
}
