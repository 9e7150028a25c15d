//! Game files in Portable Draughts Notation, version 3.0.
//!
//! This crate is internal to Damier and may change in any release.

pub mod tags;
mod write;

pub use write::write_game;
