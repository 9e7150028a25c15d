//! The engine's games against itself, and the shards that hold their positions.
//!
//! This crate is internal to Damier and may change in any release.

mod game;
mod record;
mod run;
pub mod shard;

pub use self::{
    game::{SelfPlayer, Settings},
    record::Record,
    run::{Error, Quota, Totals, Worker, generate},
};
