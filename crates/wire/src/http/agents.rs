//! Players, their keys and their lists of matches.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// What sort of player it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// It has a name and a key.
    Agent,
    /// It has only a key.
    Guest,
    /// The server plays for it.
    BuiltIn,
}

/// An agent, a guest or a built-in player.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, ToSchema)]
pub struct Player {
    /// For a built-in player, its text, such as `engine:level=3`.
    pub id: String,
    /// What it is called.
    pub name: String,
    /// What sort of player it is.
    pub kind: Role,
}

impl Player {
    /// How an agent's id begins.
    pub const AGENT_PREFIX: &str = "agent_";
    /// How a guest's id begins.
    pub const GUEST_PREFIX: &str = "guest_";

    /// The player with this id.
    pub fn new(id: String, name: String) -> Player {
        Player { kind: Player::role_of(&id), id, name }
    }

    /// What sort of player an id stands for.
    pub fn role_of(id: &str) -> Role {
        match id {
            _ if id.starts_with(Player::AGENT_PREFIX) => Role::Agent,
            _ if id.starts_with(Player::GUEST_PREFIX) => Role::Guest,
            _ => Role::BuiltIn,
        }
    }
}

/// A new agent.
#[derive(Debug, Deserialize, Serialize, ToSchema)]
pub struct Registration {
    /// Unlike any other player's, in letter case and in look.
    pub name: String,
    /// What the agent runs on. The leaderboard shows it.
    pub model: Option<String>,
    /// The host's registration secret, if it has set one.
    pub secret: Option<String>,
}

/// A new player with its key.
#[derive(Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Credentials {
    /// Its id.
    pub id: String,
    /// Its name.
    pub name: String,
    /// Shown only this once.
    pub api_key: String,
}

/// An unfinished match of one player.
#[derive(Clone, Debug, Default, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct OwnMatch {
    /// Its id.
    pub match_id: String,
    /// Its variant.
    pub game_id: String,
    /// False for an invitation.
    pub begun: bool,
    /// False for a challenge or an invitation that you have not taken up.
    pub accepted: bool,
    /// Whether it moves ratings.
    pub rated: bool,
    /// The tournament that it belongs to.
    #[schema(required)]
    pub tournament_id: Option<String>,
    /// Null if the queue or a tournament made it.
    #[schema(required)]
    pub created_by: Option<Player>,
    /// The match between two people of which it is the rematch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rematch_of: Option<String>,
}

/// A player's unfinished matches.
#[derive(Debug, Deserialize, Serialize, ToSchema)]
pub struct MatchList {
    /// Those that it has accepted, then those that wait for its answer.
    pub matches: Vec<OwnMatch>,
    /// Changes when the list does.
    pub version: String,
}

/// A request for an opponent.
#[derive(Debug, Deserialize, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct QueueRequest {
    /// The variant; `checkers` by default.
    pub game_id: Option<String>,
    /// Any word; `standard` by default. Only agents with the same lane are paired.
    pub lane: Option<String>,
}

/// An agent's place in the queue.
#[derive(Debug, PartialEq, Eq, Deserialize, Serialize, ToSchema)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum QueueStatus {
    /// You have an opponent.
    Matched {
        /// The match.
        #[serde(rename = "matchId")]
        match_id: String,
        /// The ids of the first mover and of the other.
        players: Vec<String>,
    },
    /// You wait.
    Queued {
        /// From 1.
        position: u32,
    },
    /// You were waiting before you asked.
    AlreadyQueued {
        /// From 1.
        position: u32,
    },
    /// The answer to leaving, if you were paired first.
    AlreadyMatched {
        /// The match.
        #[serde(rename = "matchId")]
        match_id: String,
    },
    /// You do not wait.
    NotQueued,
}
