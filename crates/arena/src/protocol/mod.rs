//! The messages of the JSON, course and Hub protocols, without any I/O.

pub mod action;
pub mod course;
pub mod hub;
pub mod view;
