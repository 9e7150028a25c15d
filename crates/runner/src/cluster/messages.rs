//! What passes between the runner, `draughts._ray` and the workers: one JSON value on a line.

use std::{
    io::{self, BufRead, Write},
    ops::Range,
    path::PathBuf,
};

use damier_players::LaunchOptions;
use damier_referee::{GameJob, GameReport};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::selfplay::SelfPlaySetup;
use crate::Adjudication;

/// Each has one [`Answer`].
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Request {
    /// To `draughts._ray`, first: the address of the cluster.
    Connect(String),
    /// The match; to a worker, first. `draughts._ray` answers once each node has passed a check.
    Setup(Setup),
    /// To a worker: try to start every player.
    Check,
    /// A game. Its report may overtake those of others.
    Play(GameJob),
    /// In place of a match: a run of self-play.
    SelfPlay(SelfPlaySetup),
    /// The games of that run with these numbers.
    Games(Range<u64>),
}

/// A [`Lineup`](crate::Lineup), and where it plays.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Setup {
    pub(super) variant: String,
    /// The runner's working directory.
    pub(super) dir: PathBuf,
    /// Each player's text.
    pub(super) players: Vec<String>,
    pub(super) names: Vec<String>,
    pub(super) launch: LaunchOptions,
    pub(super) adjudication: Adjudication,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Answer {
    /// The cluster is there, and has so many.
    Cpus(usize),
    Ready,
    Report(GameReport),
    /// The number of the first game, and the records of each in Base64.
    Records(u64, Vec<String>),
    /// The match cannot go on.
    Error(String),
}

pub(super) fn write(output: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let line = serde_json::to_string(message)? + "\n";
    output.write_all(line.as_bytes())?;
    output.flush()
}

pub(super) fn read<T: DeserializeOwned>(
    input: impl BufRead,
) -> impl Iterator<Item = io::Result<T>> {
    input.lines().map(|line| Ok(serde_json::from_str(&line?)?))
}
