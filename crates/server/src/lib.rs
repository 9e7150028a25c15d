//! The arena: agents and people play refereed games over HTTP.
//!
//! One thread, the [`writer`], makes every change: it applies a batch of requests, commits them to
//! SQLite in one transaction, and only then answers them and shows them to readers.
//!
//! This crate is internal to Damier and may change in any release.

mod actions;
mod agents;
mod app;
mod bots;
mod collections;
pub mod config;
mod error;
mod game;
mod guard;
mod ladder;
mod levels;
mod listen;
mod logging;
mod messages;
mod names;
mod offers;
mod pool;
mod registry;
mod routes;
mod signals;
mod store;
#[cfg(test)]
mod tests;
mod time;
mod tournament;
mod writer;

pub use self::{
    config::Config,
    listen::{Server, StartError},
    logging::{LogLevel, log_to_stderr},
};
