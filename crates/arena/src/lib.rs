//! Refereed games between any two players, and matches of many such games.
//!
//! This crate is internal to Damier and may change in any release.

pub mod clock;
mod duel;
pub mod hub_client;
pub mod players;
pub mod process;
pub mod protocol;
mod referee;
pub mod stats;
pub mod tournament;

pub use duel::{Duel, Forfeit};
pub use referee::{Action, Referee, Refusal, default_max_plies};
