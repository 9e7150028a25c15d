//! Who plays: their names, their keys, and when they were last heard from.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::{Duration, Instant},
};

use damier_wire::http::{Player, Role};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use tokio::sync::watch;

use crate::{
    config::{BETWEEN_POLLS, CONNECTED_FOR, QUEUE_PATIENCE, TAKES_CHALLENGES_FOR},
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
    /// The players that take challenges, and those that wait for their matches at all.
    takers: HashMap<String, Polls>,
    listeners: HashMap<String, Polls>,
}

/// A player's long polls and sockets of one kind.
struct Polls {
    open: u32,
    last_ended: Instant,
}

impl Polls {
    fn are_recent(&self, timeout: Duration) -> bool {
        self.open > 0 || self.last_ended.elapsed() < timeout
    }
}

type PollsOf = fn(&mut Known) -> &mut HashMap<String, Polls>;

/// One of them, for as long as this lives.
pub(crate) struct OpenPoll {
    presence: Arc<Presence>,
    kind: PollsOf,
    id: String,
}

impl Drop for OpenPoll {
    fn drop(&mut self) {
        if let Some(polls) = (self.kind)(&mut self.presence.known.lock()).get_mut(&self.id) {
            *polls = Polls { open: polls.open - 1, last_ended: Instant::now() };
        }
    }
}

impl Known {
    /// One who listens for matches is gone when it stops, unless it has sent something since.
    fn is_connected(&self, id: &str) -> bool {
        let heard = self.seen.get(id).filter(|time| time.elapsed() < CONNECTED_FOR);
        match self.listeners.get(id) {
            Some(polls) if polls.are_recent(BETWEEN_POLLS) => true,
            Some(polls) => heard.is_some_and(|&time| time > polls.last_ended + BETWEEN_POLLS),
            None => heard.is_some(),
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

    fn open_poll(self: &Arc<Self>, id: &str, kind: PollsOf) -> OpenPoll {
        let new = Polls { open: 0, last_ended: Instant::now() };
        kind(&mut self.known.lock()).entry(id.into()).or_insert(new).open += 1;
        OpenPoll { presence: self.clone(), kind, id: id.into() }
    }

    /// The player takes challenges while the result lives, and for a moment after.
    pub(crate) fn take_challenges(self: &Arc<Self>, id: &str) -> OpenPoll {
        self.open_poll(id, |known| &mut known.takers)
    }

    /// The player is connected likewise.
    pub(crate) fn listen(self: &Arc<Self>, id: &str) -> OpenPoll {
        self.open_poll(id, |known| &mut known.listeners)
    }

    pub(crate) fn takes_challenges(&self, id: &str) -> bool {
        let known = self.known.lock();
        known.takers.get(id).is_some_and(|polls| polls.are_recent(TAKES_CHALLENGES_FOR))
    }

    pub(crate) fn is_connected(&self, id: &str) -> bool {
        Player::role_of(id) == Role::BuiltIn || self.known.lock().is_connected(id)
    }

    /// The agents that are connected, by name.
    pub(crate) fn connected(&self) -> Vec<Player> {
        let known = self.known.lock();
        let is_connected =
            |player: &&Arc<Player>| player.kind == Role::Agent && known.is_connected(&player.id);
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
        let Known { by_key, seen, takers, listeners } = &mut *self.known.lock();
        takers.retain(|_, polls| polls.are_recent(TAKES_CHALLENGES_FOR));
        listeners.retain(|_, polls| polls.are_recent(2 * CONNECTED_FOR));
        seen.retain(|_, time| time.elapsed() < QUEUE_PATIENCE);
        by_key.retain(|_, player| seen.contains_key(&player.id));
    }
}
