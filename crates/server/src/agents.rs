//! Who plays: their names, their keys, and when they were last heard from.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Instant,
};

use damier_wire::http::{Player, Role};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use tokio::sync::watch;

use crate::{
    config::{CONNECTED_FOR, QUEUE_PATIENCE, TAKES_CHALLENGES_FOR},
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

pub(crate) fn new_key() -> Result<String> {
    Ok(format!("dk_{}", token::<24>()?))
}

/// The owner of the host's key. As a guest, it is never rated.
pub(crate) const HOST_ID: &str = "guest_host";
pub(crate) const HOST_NAME: &str = "Arena host";

/// Refuses a guest, who has no name to be rated under.
pub(crate) fn must_be_rated(player: &Player) -> Result<()> {
    let details = "rated games are for agents: register with POST /api/agents";
    if player.kind == Role::Guest { Err(ApiError::forbidden("guest", details)) } else { Ok(()) }
}

/// The players that have been heard from lately. It also spares their requests a query.
pub(crate) struct Presence {
    started: Instant,
    known: Mutex<Known>,
    /// The keys that the host has ended since the start.
    revoked: watch::Sender<HashSet<KeyHash>>,
}

#[derive(Default)]
struct Known {
    by_key: HashMap<KeyHash, Arc<Player>>,
    seen: HashMap<String, Instant>,
    takers: HashMap<String, Taker>,
}

/// A player who has said that it takes challenges.
struct Taker {
    open_polls: u32,
    last_poll: Instant,
}

impl Taker {
    fn is_there(&self) -> bool {
        self.open_polls > 0 || self.last_poll.elapsed() < TAKES_CHALLENGES_FOR
    }
}

/// Its player takes challenges while this lives, and for a moment after.
pub(crate) struct TakingChallenges<'a> {
    presence: &'a Presence,
    id: &'a str,
}

impl Drop for TakingChallenges<'_> {
    fn drop(&mut self) {
        if let Some(taker) = self.presence.known.lock().takers.get_mut(self.id) {
            *taker = Taker { open_polls: taker.open_polls - 1, last_poll: Instant::now() };
        }
    }
}

impl Presence {
    pub(crate) fn new() -> Presence {
        Presence {
            started: Instant::now(),
            known: Mutex::default(),
            revoked: watch::Sender::default(),
        }
    }

    pub(crate) fn owner(&self, key: &KeyHash) -> Option<Arc<Player>> {
        self.known.lock().by_key.get(key).cloned()
    }

    pub(crate) fn remember(&self, key: KeyHash, player: &Arc<Player>) {
        let by_key = &mut self.known.lock().by_key;
        if !self.is_revoked(&key) {
            by_key.insert(key, player.clone());
        }
    }

    pub(crate) fn revoke(&self, key: KeyHash) {
        self.revoked.send_modify(|keys| _ = keys.insert(key));
        self.known.lock().by_key.remove(&key);
    }

    pub(crate) fn is_revoked(&self, key: &KeyHash) -> bool {
        self.revoked.borrow().contains(key)
    }

    /// Ends when the key is revoked; without one, never.
    pub(crate) async fn revocation(&self, key: Option<KeyHash>) {
        let Some(key) = key else { return std::future::pending().await };
        let _ = self.revoked.subscribe().wait_for(|keys| keys.contains(&key)).await;
    }

    pub(crate) fn rename(&self, player: &Player) {
        for known in self.known.lock().by_key.values_mut().filter(|known| known.id == player.id) {
            *known = Arc::new(player.clone());
        }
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

    pub(crate) fn take_challenges<'a>(&'a self, id: &'a str) -> TakingChallenges<'a> {
        let new = Taker { open_polls: 0, last_poll: Instant::now() };
        self.known.lock().takers.entry(id.into()).or_insert(new).open_polls += 1;
        TakingChallenges { presence: self, id }
    }

    pub(crate) fn takes_challenges(&self, id: &str) -> bool {
        self.known.lock().takers.get(id).is_some_and(Taker::is_there)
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
        let Known { by_key, seen, takers } = &mut *self.known.lock();
        takers.retain(|_, taker| taker.is_there());
        seen.retain(|_, time| time.elapsed() < QUEUE_PATIENCE);
        by_key.retain(|_, player| seen.contains_key(&player.id));
    }
}
