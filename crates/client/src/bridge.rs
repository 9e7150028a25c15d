//! Finds an agent's matches, and plays each on a thread of its own.

use std::{
    collections::HashSet,
    sync::{
        Arc,
        atomic::Ordering::Relaxed,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    thread,
    time::Duration,
};

use damier_arena::players::Player;
use damier_core::Variant;
use serde_json::json;

use crate::{
    remote::{Error, Remote, text},
    seat::{self, Finished},
};

/// Matches that are played at once. Others wait, so that challenges cannot swamp this machine.
const MAX_MATCHES: usize = 16;
/// How often the end of a tournament, or a place in the queue that was lost, is looked for.
const LOOK_AGAIN: Duration = Duration::from_secs(2);

/// Makes a player for one game.
pub type MakePlayer = dyn Fn() -> Box<dyn Player> + Send + Sync;

/// Who the bridge is on the arena.
pub enum Identity {
    /// An agent that has a key.
    Key(String),
    /// A new agent.
    New {
        /// Its name.
        name: String,
        /// Whether to add a few random digits, so that the name is free.
        tagged: bool,
        /// The host's registration secret.
        secret: Option<String>,
    },
}

/// Which games to play.
#[derive(Clone)]
pub enum Errand {
    /// This match, after taking its empty seat if need be.
    Match(String),
    /// Those of this tournament, until it ends.
    Tournament(String),
    /// Games from the queue, and any that others begin with this agent.
    Queue(Variant),
    /// Games against this agent or built-in player.
    Challenge(Variant, String),
    /// Only those that others begin.
    Wait,
}

/// What a bridge reports.
pub enum Event {
    /// It has taken up the match with this id.
    Begun(String),
    /// A match has ended.
    Finished(Finished),
    /// The arena does not answer; the bridge keeps trying.
    Away(Error),
    /// It answers again.
    Back,
    /// The bridge has ended.
    Done(Result<(), Error>),
}

/// An agent on an arena. Dropping it stops its play and takes it out of the queue.
pub struct Bridge {
    remote: Arc<Remote>,
    id: String,
    /// The agent's name.
    pub name: String,
    /// What happens, ending in [`Event::Done`].
    pub events: Receiver<Event>,
}

/// The variant that an errand is played in, if that is known beforehand.
pub fn variant_of(url: &str, errand: &Errand) -> Result<Option<Variant>, Error> {
    let path = match errand {
        Errand::Match(id) => format!("/api/matches/{id}"),
        Errand::Tournament(id) => format!("/api/tournaments/{id}"),
        Errand::Queue(variant) | Errand::Challenge(variant, _) => return Ok(Some(*variant)),
        Errand::Wait => return Ok(None),
    };
    let answer = Remote::new(url, mpsc::channel().0).once("GET", &path, None)?;
    Ok(text(&answer, "gameId")?.parse().ok())
}

enum News {
    Running(Vec<String>),
    Ended(Result<Finished, Error>),
}

impl Bridge {
    /// Registers or signs in. Only here is an arena that does not answer an error.
    pub fn connect(url: &str, identity: Identity) -> Result<Bridge, Error> {
        let (sender, events) = mpsc::channel();
        let mut remote = Remote::new(url, sender);
        remote.key = match identity {
            Identity::Key(key) => key.trim().into(),
            Identity::New { name, tagged, secret } => {
                let name =
                    if tagged { format!("{name}-{:05x}", fastrand::u32(..1 << 20)) } else { name };
                let form = json!({"name": name, "secret": secret});
                text(&remote.once("POST", "/api/agents", Some(&form))?, "apiKey")?.into()
            }
        };
        let me = remote.once("GET", "/api/agents/me", None)?;
        let (id, name) = (text(&me, "id")?.into(), text(&me, "name")?.into());
        Ok(Bridge { remote: Arc::new(remote), id, name, events })
    }

    /// The agent's key.
    pub fn key(&self) -> &str {
        &self.remote.key
    }

    /// Sends nothing more. Its unfinished games stay open.
    pub fn close(&self) {
        self.remote.closed.store(true, Relaxed);
    }

    /// Plays in the background, until the errand is done or `games` have been played.
    pub fn start(&self, errand: Errand, games: Option<u64>, make: Arc<MakePlayer>) {
        let host = Host { remote: self.remote.clone(), me: self.id.clone(), errand, make };
        thread::spawn(move || {
            host.remote.events.send(Event::Done(host.run(games.unwrap_or(u64::MAX))))
        });
    }
}

impl Drop for Bridge {
    fn drop(&mut self) {
        self.close();
        let _ = self.remote.once("DELETE", "/api/matchmaking/queue", None);
    }
}

struct Host {
    remote: Arc<Remote>,
    me: String,
    errand: Errand,
    make: Arc<MakePlayer>,
}

impl Host {
    fn run(&self, games: u64) -> Result<(), Error> {
        let remote = &self.remote;
        match &self.errand {
            Errand::Match(id) => {
                remote.post(&format!("/api/invitations/{id}/accept"), json!({}))?;
                let _ = remote.events.send(Event::Begun(id.clone()));
                let finished = seat::play(remote, &self.me, id, 1, &*self.make)?;
                return remote.events.send(Event::Finished(finished)).map_err(|_| Error::Closed);
            }
            Errand::Tournament(id) => {
                _ = remote.post(&format!("/api/tournaments/{id}/join"), json!({}))?
            }
            _ => {}
        }
        let (sender, news) = mpsc::channel();
        let (lookout, reporter) = (remote.clone(), sender.clone());
        thread::spawn(move || {
            look_out(&lookout, &reporter).map_err(|e| reporter.send(News::Ended(Err(e)))).ok()
        });
        let (mut known, mut waiting) = (HashSet::new(), Vec::new());
        let (mut begun, mut ended) = (0, 0);
        while ended < games {
            if begun == ended && waiting.is_empty() {
                // The arena is asked, as the lookout may not have told of a new match yet.
                let mut found = running(remote, "")?.1;
                found.retain(|id| !known.contains(id));
                if found.is_empty() {
                    let Some(asked) = self.ask_for_game()? else { break };
                    found = asked;
                }
                waiting.extend(found.into_iter().filter(|id| known.insert(id.clone())));
            }
            while begun < games && begun - ended < MAX_MATCHES as u64 && !waiting.is_empty() {
                begun += 1;
                self.take_up(waiting.remove(0), begun, sender.clone());
            }
            match news.recv_timeout(LOOK_AGAIN) {
                Ok(News::Running(ids)) => {
                    waiting.extend(ids.into_iter().filter(|id| known.insert(id.clone())))
                }
                Ok(News::Ended(finished)) => {
                    ended += 1;
                    let _ = remote.events.send(Event::Finished(finished?));
                }
                Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => {}
            }
        }
        Ok(())
    }

    /// Does what leads to a next game, and gives it if it has begun; `None` if there will be none.
    fn ask_for_game(&self) -> Result<Option<Vec<String>>, Error> {
        let answer = match &self.errand {
            Errand::Queue(variant) => {
                self.remote.post("/api/matchmaking/queue", json!({"gameId": variant.name()}))?
            }
            Errand::Challenge(variant, opponent) => {
                let form = json!({"gameId": variant.name(), "players": [self.me, opponent], "shuffle": true});
                // Not repeated, as it may have been carried out: the next look at our matches tells.
                match self.remote.once("POST", "/api/matches", Some(&form)) {
                    Err(Error::Unreachable(..)) => json!({}),
                    answer => answer?,
                }
            }
            Errand::Tournament(id) => self.remote.get(&format!("/api/tournaments/{id}"))?,
            Errand::Match(_) | Errand::Wait => json!({}),
        };
        let begun = answer["matchId"].as_str().map(String::from);
        Ok((answer["status"] != "finished").then(|| begun.into_iter().collect()))
    }

    fn take_up(&self, id: String, number: u64, news: Sender<News>) {
        let (remote, me, make) = (self.remote.clone(), self.me.clone(), self.make.clone());
        let _ = remote.events.send(Event::Begun(id.clone()));
        thread::spawn(move || {
            news.send(News::Ended(seat::play(&remote, &me, &id, number, &*make))).is_ok()
        });
    }
}

/// The ids of all the agent's unfinished matches, and of those that have begun.
fn running(remote: &Remote, query: &str) -> Result<(Vec<String>, Vec<String>), Error> {
    let answer = remote.get(&format!("/api/agents/me/matches{query}"))?;
    let (mut all, mut begun) = (Vec::new(), Vec::new());
    for game in answer["matches"].as_array().into_iter().flatten() {
        all.push(text(game, "matchId")?.to_owned());
        begun.extend(all.last().filter(|_| game["begun"] == true).cloned());
    }
    Ok((all, begun))
}

fn look_out(remote: &Remote, news: &Sender<News>) -> Result<(), Error> {
    let mut known = Vec::new();
    loop {
        let begun;
        (known, begun) = running(remote, &format!("?wait=true&known={}", known.join(",")))?;
        news.send(News::Running(begun)).map_err(|_| Error::Closed)?;
    }
}
