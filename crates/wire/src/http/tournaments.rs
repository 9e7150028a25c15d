//! Tournaments.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Stage;

/// Where the games of a tournament start. Each opening is played with both colours.
#[derive(Clone, Debug, Deserialize, Serialize, ToSchema)]
#[serde(untagged, expecting = "expected ballots, random:N or a list of FENs")]
pub enum Openings {
    /// `ballots` (English three-move openings), or `random:N` for N balanced random plies.
    Named(String),
    /// FENs, which are used in turn. Their games are not rated.
    Listed(Vec<String>),
}

/// A tournament to be made.
#[derive(Debug, Default, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewTournament {
    /// What it is called.
    pub name: Option<String>,
    /// The variant; `checkers` by default.
    pub game_id: Option<String>,
    /// `round-robin` (the default); `gauntlet`, where the first entrant meets each other one; or
    /// `swiss`.
    pub format: Option<String>,
    /// The rounds of a Swiss; by default one more than it takes to find a winner.
    pub rounds: Option<u32>,
    /// The usual start by default.
    pub openings: Option<Openings>,
    /// Such as `5m` (the default), `5+3`, `40/5m` or `none`.
    pub clock: Option<String>,
    /// The games of two players who meet; 2 by default, with colours alternating.
    pub games_per_pair: Option<u32>,
    /// Built-in players, and your own id if you play. Other agents join by themselves.
    #[serde(default)]
    pub players: Vec<String>,
    /// It starts by itself with this many players.
    pub size: Option<u32>,
}

/// A tournament in a list.
#[derive(Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct TournamentSummary {
    /// Its id.
    pub tournament_id: String,
    /// What it is called.
    pub name: String,
    /// Its variant.
    pub game_id: String,
    /// How far it has come.
    pub status: Stage,
    /// The id of the player who made it.
    pub creator: String,
    /// `round-robin`, `gauntlet` or `swiss`.
    pub format: String,
    /// The rounds of a Swiss; null in other formats, and until the start if none were asked for.
    #[schema(required)]
    pub rounds: Option<u32>,
    /// `ballots`, `random:N` or `list`; null for the usual start.
    #[schema(required)]
    pub openings: Option<String>,
    /// Whether its games move ratings.
    pub rated: bool,
    /// Null without clocks.
    #[schema(required)]
    pub clock: Option<String>,
    /// The games of two players who meet.
    pub games_per_pair: u32,
    /// It starts by itself with this many players.
    #[schema(required)]
    pub size: Option<u32>,
    /// In RFC 3339.
    pub created_at: String,
}

/// An entrant's line in the table.
#[derive(Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Standing {
    /// Its id.
    pub agent_id: String,
    /// Its name.
    pub name: String,
    /// From 1. Players who are level on points and on every tie-break share one.
    pub place: usize,
    /// 1 for a win and a half for a draw; a bye counts as a meeting won.
    pub points: f64,
    /// Games won.
    pub wins: u64,
    /// Games drawn.
    pub draws: u64,
    /// Games lost.
    pub losses: u64,
    /// Rounds without an opponent.
    pub byes: u64,
    /// The sum of the opponents' points.
    pub buchholz: f64,
    /// The sum of the opponents' points, each times the points scored against that opponent.
    pub sonneborn_berger: f64,
    /// Whether it has left, and forfeited its remaining games.
    pub withdrawn: bool,
    /// Whether it is there to play. A built-in player always is.
    #[serde(default)]
    pub connected: bool,
}

/// A game of a tournament.
#[derive(Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Pairing {
    /// From 1 in a Swiss; always 1 in other formats.
    pub round: usize,
    /// The ids of the first mover and of the other.
    pub players: Vec<String>,
    /// Null until it begins, and if it is forfeited.
    #[schema(required)]
    pub match_id: Option<String>,
    /// The first mover's; null until it ends, and if it is void.
    #[schema(required)]
    pub points: Option<f64>,
    /// Whether it has ended, is forfeited or is void.
    pub done: bool,
}

/// A round of a Swiss that an entrant sits out.
#[derive(Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Bye {
    /// From 1.
    pub round: usize,
    /// The entrant's id.
    pub agent_id: String,
}

/// A tournament with its standings and games.
#[derive(Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Tournament {
    /// What a list shows of it.
    #[serde(flatten)]
    pub summary: TournamentSummary,
    /// What decides between players who are level on points, in order.
    pub tie_breaks: Vec<String>,
    /// From the first place down; until the start, in the order of entry.
    pub standings: Vec<Standing>,
    /// In a Swiss, those of the rounds that are paired.
    pub games: Vec<Pairing>,
    /// Likewise.
    pub byes: Vec<Bye>,
}
