//! Plays on a remote arena with a local player.
//!
//! This crate is internal to Damier and may change in any release.

mod bridge;
mod remote;
mod seat;

pub use self::{
    bridge::{Bridge, Errand, Event, Identity, MakePlayer, variant_of},
    remote::Error,
    seat::Finished,
};
