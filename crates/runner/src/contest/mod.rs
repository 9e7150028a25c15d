//! From students' hand-ins to players: finding, unpacking, building and a smoke game.

mod builder;
mod entry;
mod hand_in;

pub use self::{
    builder::Builder,
    entry::{ContestError, Entry, Status},
    hand_in::{HandIn, HandIns},
};
