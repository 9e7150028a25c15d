//! The leaderboard.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// A player's rated games in one variant.
#[derive(Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Rating {
    /// The variant.
    pub game_id: String,
    /// The player's id.
    pub agent_id: String,
    /// Its name.
    pub name: String,
    /// What it runs on, as it said when it registered.
    #[schema(required)]
    pub model: Option<String>,
    /// Elo on the variant's scale, where `random` has 0.
    pub rating: f64,
    /// Half the 95% interval; 0 for a fixed rating.
    pub rating_error: f64,
    /// Games played.
    pub games: u32,
    /// Games won.
    pub wins: u32,
    /// Games drawn.
    pub draws: u32,
    /// Games lost.
    pub losses: u32,
}

/// The fixed rating of one of the engine's levels in one variant.
#[derive(Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Level {
    /// The variant.
    pub game_id: String,
    /// The id to ask for a game with, such as `engine:level=3`.
    pub agent_id: String,
    /// The same as its id.
    pub name: String,
    /// From 1.
    pub level: u8,
    /// Elo on the variant's scale.
    pub rating: f64,
}

/// The ratings of one variant, or of each in turn.
#[derive(Debug, Deserialize, Serialize, ToSchema)]
pub struct Leaderboard {
    /// The highest first.
    pub ratings: Vec<Rating>,
    /// The weakest first.
    pub levels: Vec<Level>,
}
