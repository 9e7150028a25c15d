//! Who plays: their names, their keys, and when they were last heard from.

use std::{collections::HashMap, sync::Arc, time::Instant};

use parking_lot::Mutex;
use serde::Serialize;
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

use crate::{
    config::{CONNECTED_FOR, MAX_NAME, QUEUE_PATIENCE},
    error::{ApiError, Result},
};

/// A key is 192 random bits, so a plain hash is as good as a slow one.
pub(crate) type KeyHash = [u8; 32];

pub(crate) fn hash(key: &str) -> KeyHash {
    Sha256::digest(key).into()
}

/// This many random bytes from the system, in hexadecimal.
pub(crate) fn token<const BYTES: usize>() -> Result<String> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).map_err(|_| ApiError::internal())?;
    Ok(hex::encode(bytes))
}

/// A name without blanks around it, or why it cannot be one.
pub(crate) fn checked_name(field: &str, text: &str) -> Result<String> {
    let text = text.trim();
    if !(1..=MAX_NAME).contains(&text.chars().count()) || text.contains(char::is_control) {
        let allowed = format!("{field} is 1 to {MAX_NAME} characters, with no control character");
        return Err(ApiError::invalid(allowed));
    }
    Ok(text.into())
}

/// What sort of player it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Role {
    Agent,
    Guest,
    BuiltIn,
}

/// An agent, a guest or a built-in player.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub(crate) struct Player {
    /// For a built-in player, its text, such as `engine:level=3`.
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) kind: Role,
}

impl Player {
    pub(crate) const AGENT_PREFIX: &str = "agent_";
    pub(crate) const GUEST_PREFIX: &str = "guest_";

    pub(crate) fn new(id: String, name: String) -> Player {
        Player { kind: Player::role_of(&id), id, name }
    }

    pub(crate) fn role_of(id: &str) -> Role {
        match id {
            _ if id.starts_with(Player::AGENT_PREFIX) => Role::Agent,
            _ if id.starts_with(Player::GUEST_PREFIX) => Role::Guest,
            _ => Role::BuiltIn,
        }
    }

    /// Refuses a guest, who has no name to be rated under.
    pub(crate) fn must_be_rated(&self) -> Result<()> {
        let details = "rated games are for agents: register with POST /api/agents";
        if self.kind == Role::Guest { Err(ApiError::forbidden("guest", details)) } else { Ok(()) }
    }
}

/// The players that have been heard from lately. It also spares their requests a query.
pub(crate) struct Presence {
    started: Instant,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    by_key: HashMap<KeyHash, Arc<Player>>,
    seen: HashMap<String, Instant>,
}

impl Presence {
    pub(crate) fn new() -> Presence {
        Presence { started: Instant::now(), known: Mutex::default() }
    }

    pub(crate) fn owner(&self, key: &KeyHash) -> Option<Arc<Player>> {
        self.known.lock().by_key.get(key).cloned()
    }

    pub(crate) fn remember(&self, key: KeyHash, player: &Arc<Player>) {
        self.known.lock().by_key.insert(key, player.clone());
    }

    pub(crate) fn heard_from(&self, player: &Player) {
        let seen = &mut self.known.lock().seen;
        match seen.get_mut(&player.id) {
            Some(time) => *time = Instant::now(),
            None => _ = seen.insert(player.id.clone(), Instant::now()),
        }
    }

    /// Whether an agent in the queue is still about. A restart gives each its time anew.
    pub(crate) fn is_waiting(&self, id: &str) -> bool {
        self.known.lock().seen.get(id).unwrap_or(&self.started).elapsed() < QUEUE_PATIENCE
    }

    /// The agents that are connected, by name.
    pub(crate) fn connected(&self) -> Vec<Player> {
        let known = self.known.lock();
        let is_connected = |player: &&Arc<Player>| {
            player.kind == Role::Agent
                && known.seen.get(&player.id).is_some_and(|time| time.elapsed() < CONNECTED_FOR)
        };
        let mut agents: Vec<_> = known
            .by_key
            .values()
            .filter(is_connected)
            .map(|player| Player::clone(player))
            .collect();
        agents.sort_by(|a, b| a.name.cmp(&b.name));
        agents
    }

    pub(crate) fn forget_the_absent(&self) {
        let Known { by_key, seen } = &mut *self.known.lock();
        seen.retain(|_, time| time.elapsed() < QUEUE_PATIENCE);
        by_key.retain(|_, player| seen.contains_key(&player.id));
    }
}
