//! The bodies of the arena's routes, which its server and its clients share.
//!
//! Their comments are the text of the OpenAPI description, from which the browser's types are made.

mod agents;
mod matches;
mod play;
mod ratings;
mod tournaments;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::{agents::*, matches::*, play::*, ratings::*, tournaments::*};

/// A refusal. Nothing has changed.
#[derive(Clone, Debug, Default, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct ApiError {
    /// A code for programs, such as `invalid_action`.
    pub error: String,
    /// What is wrong and what is allowed.
    pub details: String,
    /// With `stale_sequence`: the sequence to answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub current_sequence: Option<usize>,
    /// With `illegal_move`: the rule that the move breaks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// With status 429: the milliseconds to wait before the next try.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_after_ms: Option<u64>,
}

/// How far a match or a tournament has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// It waits for players.
    Open,
    /// It is being played.
    Running,
    /// It has ended.
    Finished,
    /// Its creator has ended a tournament early.
    Cancelled,
}

/// A side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Color {
    /// White.
    Light,
    /// Black.
    Dark,
}

impl From<damier_core::Color> for Color {
    fn from(color: damier_core::Color) -> Color {
        match color {
            damier_core::Color::White => Color::Light,
            damier_core::Color::Black => Color::Dark,
        }
    }
}

impl From<Color> for damier_core::Color {
    fn from(color: Color) -> damier_core::Color {
        match color {
            Color::Light => damier_core::Color::White,
            Color::Dark => damier_core::Color::Black,
        }
    }
}
