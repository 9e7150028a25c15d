//! One game with its clocks, tournaments of many games, and ratings. There is no I/O here: actions,
//! reports and the time are handed in.
//!
//! This crate is internal to Damier and may change in any release.

pub mod adjudication;
pub mod clock;
mod job;
mod referee;
pub mod stats;
mod stored;
pub mod tournament;

pub use self::{
    job::{Effort, Fixture, Forfeit, GameJob, GameReport, GameResult, GameSummary, MoveReport},
    referee::{Action, Fault, Referee, Refusal, default_max_plies},
    stored::outcome_of,
};
