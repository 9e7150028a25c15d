//! The messages of the JSON, course, Hub and DamExchange protocols, without any I/O.
//!
//! This crate is internal to Damier and may change in any release.

pub mod action;
mod board_text;
pub mod chat;
pub mod course;
pub mod dxp;
pub mod http;
pub mod hub;
pub mod json;
pub mod reply;
pub mod rulebook;
mod score;
pub mod svg;
pub mod view;

pub use board_text::board_text;
