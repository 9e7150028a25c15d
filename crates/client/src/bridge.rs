//! An agent on an arena: signing in, starting to play, and leaving.

use std::{
    sync::{
        Arc,
        atomic::Ordering::Relaxed,
        mpsc::{self, Receiver},
    },
    thread,
};

use damier_core::Variant;
use damier_players::Player;
use damier_referee::Fault;
use damier_wire::http::{self, Credentials, MatchSummary, Registration, TournamentSummary};
use ureq::http::Method;

use crate::{
    Priority,
    remote::{Error, Remote},
    scheduler::Scheduler,
    seat::Finished,
};

/// Whatever plays the bridge's games.
pub trait LocalPlayer: Send + Sync {
    /// Makes a player for one game.
    fn make(&self, priority: Priority) -> Box<dyn Player>;

    /// Says, at once, if a variant is beyond it.
    fn check(&self, _variant: Variant) -> Result<(), Fault> {
        Ok(())
    }
}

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

/// Whom a bridge challenges.
#[derive(Clone)]
pub struct Opponent {
    /// An agent's id or a built-in player.
    pub id: String,
    /// Whether the games are to be rated, which they can be against a level.
    pub rated: bool,
}

/// Which games to play.
#[derive(Clone)]
pub enum Mode {
    /// This match, after taking its empty seat if need be.
    Match(String),
    /// Those of this tournament, until it ends.
    Tournament(String),
    /// Rated games from the queue, and challenges beside them.
    Queue(Variant),
    /// Games against this agent or built-in player.
    Against(Variant, Opponent),
    /// Those that others begin.
    Wait,
}

/// When a queueing bridge plays the challenges of others.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Challenges {
    /// Never.
    Ignored,
    /// While no rated game is running, for a player that can think about one game at a time.
    BetweenGames,
    /// While no rated game's player is thinking.
    BetweenMoves,
}

/// What a bridge is to do.
pub struct Plan {
    /// Which games to play.
    pub mode: Mode,
    /// After how many of them to end.
    pub games: Option<u64>,
    /// When to play challenges in [`Mode::Queue`].
    pub challenges: Challenges,
}

/// What a bridge reports.
pub enum Event {
    /// It has taken up the match with this id.
    Begun(String),
    /// A match has ended.
    Finished(Finished),
    /// The match with this id was declined or withdrawn.
    Declined(String),
    /// A match that somebody else began cannot be played; the bridge goes on.
    Skipped(String, Error),
    /// The arena does not answer; the bridge keeps trying.
    Away(Error),
    /// It answers again.
    Back,
    /// The bridge has ended.
    Done(Result<(), Error>),
}

/// An agent on an arena. Dropping it stops its play and takes it out of the queue.
pub struct Bridge {
    pub(crate) remote: Arc<Remote>,
    pub(crate) id: String,
    /// The agent's name.
    pub name: String,
    /// What happens, ending in [`Event::Done`].
    pub events: Receiver<Event>,
}

/// The variant that is to be played, if that is known beforehand.
pub fn variant_of(url: &str, mode: &Mode) -> Result<Option<Variant>, Error> {
    let remote = Remote::new(url, mpsc::channel().0);
    let game_id = match mode {
        Mode::Match(id) => {
            remote.once::<MatchSummary>(Method::GET, &format!("/api/matches/{id}"), None)?.game_id
        }
        Mode::Tournament(id) => {
            let path = format!("/api/tournaments/{id}");
            remote.once::<TournamentSummary>(Method::GET, &path, None)?.game_id
        }
        Mode::Queue(variant) | Mode::Against(variant, _) => return Ok(Some(*variant)),
        Mode::Wait => return Ok(None),
    };
    Ok(game_id.parse().ok())
}

impl Bridge {
    /// Registers or signs in. Only here is an arena that does not answer an error.
    pub fn connect(url: &str, identity: Identity) -> Result<Bridge, Error> {
        let (sender, events) = mpsc::channel();
        let mut remote = Remote::new(url, sender);
        let http::Player { id, name, .. } = match identity {
            Identity::Key(key) => {
                remote.key = key.trim().into();
                remote.once(Method::GET, "/api/agents/me", None)?
            }
            Identity::New { name, tagged, secret } => {
                let name =
                    if tagged { format!("{name}-{:05x}", fastrand::u32(..1 << 20)) } else { name };
                let form = Registration { name, model: None, secret };
                let Credentials { id, name, api_key } = remote.post_once("/api/agents", &form)?;
                remote.key = api_key;
                http::Player::new(id, name)
            }
        };
        Ok(Bridge { remote: Arc::new(remote), id, name, events })
    }

    /// The agent's key.
    pub fn key(&self) -> &str {
        &self.remote.key
    }

    /// Plays in the background.
    pub fn start(&self, plan: Plan, player: Arc<dyn LocalPlayer>) {
        let remote = self.remote.clone();
        let scheduler = Scheduler::new(remote.clone(), self.id.clone(), plan, player);
        thread::spawn(move || remote.report(Event::Done(scheduler.run())));
    }

    /// Sends nothing more. Its unfinished games stay open.
    pub fn close(&self) {
        self.remote.closed.store(true, Relaxed);
    }

    /// Closes the bridge and leaves the queue. Gives the match that the queue has led to, if that
    /// is unfinished.
    pub fn leave(&self) -> Result<Option<String>, Error> {
        self.close();
        self.remote.leave_queue()
    }
}

impl Drop for Bridge {
    fn drop(&mut self) {
        let _ = self.leave();
    }
}
