//! Plays on a remote arena with a local player.
//!
//! This crate is internal to Damier and may change in any release.

mod bridge;
mod keys;
mod mcp;
mod priority;
mod remote;
mod scheduler;
mod seat;

pub use self::{
    bridge::{Bridge, Challenges, Event, Identity, LocalPlayer, Mode, Opponent, Plan, variant_of},
    keys::{KeyFile, KeyFileError},
    priority::Priority,
    remote::Error,
    seat::Finished,
};
