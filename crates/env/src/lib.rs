//! Games as arrays, many at once, and Monte Carlo tree search over them.
//!
//! This crate is internal to Damier and may change in any release.

mod batch;
mod encoding;
mod gumbel;
mod mcts;
mod nodes;
mod observation;
mod options;
mod pool;
mod priors;
mod slot;
mod tree;

use damier_core::Color;

pub use self::{
    batch::{Batch, BatchError, Ended, Outputs, RESIGN, WAIT},
    encoding::{Actions, Encoding, Layout},
    gumbel::Gumbel,
    mcts::{BatchedMcts, Statistic},
    observation::DrawCounts,
    slot::{Chooser, Opponent, Rival, Setting, Snapshot},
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
