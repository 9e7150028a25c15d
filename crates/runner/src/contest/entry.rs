//! What becomes of a hand-in.

use std::{
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use damier_players::PlayerSpec;
use serde::{Deserialize, Serialize};

/// How far a hand-in has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// It plays.
    Ok,
    /// No program could be made of its files.
    BuildFailed,
    /// Its program did not get through a game.
    SmokeFailed,
    /// Its files could not be unpacked.
    Unreadable,
}

impl Status {
    /// Its name in JSON and in tables.
    pub fn name(self) -> &'static str {
        match self {
            Status::Ok => "ok",
            Status::BuildFailed => "build-failed",
            Status::SmokeFailed => "smoke-failed",
            Status::Unreadable => "unreadable",
        }
    }
}

/// A hand-in that has been built and tried.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The name in `damier.toml`, or else the hand-in's. Another entry may have it too.
    pub name: String,
    /// How far it has come.
    pub status: Status,
    /// Why it came no further.
    pub message: Option<String>,
    /// What its build printed, and the exchange of a smoke game that failed.
    pub log: String,
    /// The player, if it plays. Its fingerprint follows the files, not their place or its name.
    pub player: Option<PlayerSpec>,
    /// Equal for the same source, whatever its files' names and its white space.
    pub source_digest: Option<String>,
    /// What its side of a game takes, with its start.
    pub game_time: Duration,
}

/// A problem of the teacher's, and never of a student's.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ContestError {
    /// The machine cannot build or run an entry.
    #[error("{entry} needs {tool}, which this machine lacks: install it, and run again")]
    MissingTool {
        /// The hand-in's name.
        entry: String,
        /// A command, or a package.
        tool: String,
    },
    /// A file or folder cannot be read or written.
    #[error("cannot use {}: {error}", path.display())]
    File {
        /// Which.
        path: PathBuf,
        /// Why not.
        error: io::Error,
    },
}

impl ContestError {
    pub(super) fn at(path: &Path) -> impl Fn(io::Error) -> ContestError {
        move |error| ContestError::File { path: path.into(), error }
    }
}
