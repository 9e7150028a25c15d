//! Plays the jobs of a tournament, and keeps a match's files.
//!
//! This crate is internal to Damier and may change in any release.

mod cluster;
pub mod contest;
mod driver;
mod export;
mod journal;
mod matches;
mod opening_file;
mod openings;
pub mod rate;
mod recording;
pub mod scale;
mod worker;

pub use self::{
    cluster::{RayAddress, RaySelfPlay, serve_jobs},
    driver::{Host, MAX_JOBS, drive},
    export::{Export, ExportError, Listed},
    journal::eval_command,
    matches::{Files, Finished, MakePairing, Match, MatchError, Observer, ScaleRatings},
    openings::{MAX_RANDOM_PLIES, NoBallots, Openings},
    recording::Stop,
    worker::{Adjudication, Cluster, Lineup, LocalWorker, MakePlayer, Worker},
};
