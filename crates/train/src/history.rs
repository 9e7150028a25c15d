//! What each round gave: a JSON file, and a plot.

use std::{fmt, fs, io::Write, path::Path};

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use crate::torch::Torch;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Round {
    pub round: u32,
    pub games: u64,
    pub positions: usize,
    pub error_before: f64,
    pub error: f64,
    pub rounding_error: f64,
    pub test_games: u64,
    /// The new weights' share of the points against the old.
    pub score: f64,
    pub kept: bool,
    pub seconds: f64,
}

impl fmt::Display for Round {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Round { round, games, positions, error_before, error, test_games, seconds, .. } = self;
        let verdict = if self.kept { "kept" } else { "dropped" };
        write!(
            f,
            "round {round}: {games} games; error {error_before:.4} to {error:.4} on {positions} \
             positions; {:.1}% of {test_games} games against the old: {verdict}; {seconds:.0}s",
            100.0 * self.score,
        )
    }
}

#[derive(Serialize, Deserialize)]
pub struct History {
    version: u32,
    pub rounds: Vec<Round>,
}

impl History {
    pub fn read(path: &Path) -> anyhow::Result<History> {
        if !path.exists() {
            return Ok(History { version: VERSION, rounds: Vec::new() });
        }
        let read = || {
            let history: History = serde_json::from_slice(&fs::read(path)?)?;
            ensure!(history.version <= VERSION, "it was written by a later release");
            Ok(history)
        };
        read().with_context(|| path.display().to_string())
    }

    /// A picture of the error and the Elo over the rounds, as a PNG file.
    pub fn plot(&self, torch: &Torch) -> anyhow::Result<Vec<u8>> {
        let mut process = torch.start(include_str!("../python/plot.py"))?;
        process.stdin.take().context("no pipe")?.write_all(&serde_json::to_vec(&self.rounds)?)?;
        let done = process.wait_with_output()?;
        ensure!(done.status.success(), "the plot failed with {}", done.status);
        Ok(done.stdout)
    }
}
