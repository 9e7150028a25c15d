//! The Model Context Protocol tools with which a chat assistant plays, alone or on an arena.
//!
//! This crate is internal to Damier and may change in any release.

mod arena;
mod arguments;
mod backend;
mod catalog;
mod error;
mod local;
mod state;
mod tools;
mod transport;

pub use self::{
    arena::{Api, Reply},
    backend::blocking,
    error::Error,
    transport::{answer_http, serve_stdio},
};
