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
mod turn;

pub use self::{
    job::{Fixture, Forfeit, GameJob, GameReport, GameResult, GameSummary},
    referee::{Action, Fault, Referee, Refusal, default_max_plies},
    stored::outcome_of,
    turn::{Effort, Exchange, MoveReport, Refusals},
};
