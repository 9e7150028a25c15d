//! The messages of the JSON, course and Hub protocols, without any I/O.
//!
//! This crate is internal to Damier and may change in any release.

pub mod action;
pub mod course;
pub mod http;
pub mod hub;
pub mod json;
mod score;
pub mod view;
