//! From students' hand-ins to players: finding, unpacking, building and a smoke game.

mod builder;
mod clean;
mod download;
mod entry;
mod entry_points;
mod files;
mod hand_in;
mod ledger;
mod manifest;
mod recipe;
mod run;
mod smoke;
mod tools;
mod unpack;

pub use self::{
    builder::Builder,
    entry::{ContestError, Entry, Status},
    hand_in::{HandIn, HandIns},
    run::{Contest, ContestOptions, MAX_ENTRIES, RunError},
};
