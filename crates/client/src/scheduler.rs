//! Decides which of an agent's matches to play, and plays each on a thread of its own.

use std::{
    collections::{HashMap, HashSet},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{self, Receiver, Sender},
    },
    thread,
    time::{Duration, Instant},
};

use damier_core::Variant;
use damier_wire::http::{MatchList, MatchSummary, NewMatch, OwnMatch, Stage, TournamentSummary};

use crate::{
    Challenges, Event, LocalPlayer, Mode, Opponent, Plan, Priority,
    priority::{self, Gate},
    remote::{Error, Remote},
    seat::{self, Finished},
};

/// Unrated matches that are played at once. Others wait, so that they cannot swamp this machine.
const MAX_UNRATED: usize = 16;
/// How many of those one challenger of a queueing bridge can have.
const MAX_PER_CHALLENGER: usize = 4;
/// A player that fails this many games in a row is not sent to lose more, but in a tournament.
const MAX_FAULTS: u32 = 3;
/// How often the end of a tournament, or a place in the queue that was lost, is looked for.
const LOOK_AGAIN: Duration = Duration::from_secs(2);
/// The least time between two polls of the list of matches, which others can change at any rate.
const POLL_PACE: Duration = Duration::from_millis(100);

fn list(remote: &Remote, query: &str) -> Result<MatchList, Error> {
    remote.get(&format!("/api/agents/me/matches{query}"))
}

/// Whether a match is more than a challenge: it is rated, or belongs to a tournament.
fn is_binding(game: &OwnMatch) -> bool {
    game.rated || game.tournament_id.is_some()
}

enum Message {
    Listed(Result<Vec<OwnMatch>, Error>),
    /// A match has ended, or was declined if there is no result.
    Ended(String, Result<Option<Finished>, Error>),
}

/// What the threads of a bridge share.
pub(crate) struct Shared {
    pub(crate) remote: Arc<Remote>,
    /// The agent's id.
    pub(crate) me: String,
    pub(crate) player: Arc<dyn LocalPlayer>,
    pub(crate) gate: Gate,
    takes_challenges: AtomicBool,
}

pub(crate) struct Scheduler {
    shared: Arc<Shared>,
    plan: Plan,
    sender: Sender<Message>,
    messages: Receiver<Message>,
    listed: Vec<OwnMatch>,
    playing: HashMap<String, OwnMatch>,
    /// The ids of all matches that were taken up.
    taken: HashSet<String>,
    /// The games that are still to be begun.
    remaining: u64,
    faults: u32,
    /// When to ask for a game again.
    next_request: Instant,
}

impl Scheduler {
    pub(crate) fn new(
        remote: Arc<Remote>,
        me: String,
        plan: Plan,
        player: Arc<dyn LocalPlayer>,
    ) -> Scheduler {
        let (sender, messages) = mpsc::channel();
        let takes_challenges = AtomicBool::new(matches!(plan.mode, Mode::Wait));
        Scheduler {
            shared: Arc::new(Shared {
                remote,
                me,
                player,
                gate: Gate::default(),
                takes_challenges,
            }),
            remaining: plan.games.unwrap_or(u64::MAX),
            plan,
            sender,
            messages,
            listed: Vec::new(),
            playing: HashMap::new(),
            taken: HashSet::new(),
            faults: 0,
            next_request: Instant::now(),
        }
    }

    pub(crate) fn run(mut self) -> Result<(), Error> {
        let remote = self.shared.remote.clone();
        match self.plan.mode.clone() {
            Mode::Match(id) => {
                remote.agree(&format!("/api/invitations/{id}/accept"))?;
                self.remaining = 1;
                self.take_up(OwnMatch { match_id: id, accepted: true, ..OwnMatch::default() });
            }
            Mode::Against(..) => {}
            Mode::Tournament(id) => {
                remote.agree(&format!("/api/tournaments/{id}/join"))?;
                self.watch_list();
            }
            Mode::Queue(_) | Mode::Wait => self.watch_list(),
        }
        while !remote.closed.load(Relaxed) {
            self.take_up_listed();
            if self.is_idle() && self.remaining > 0 && Instant::now() >= self.next_request {
                self.next_request = Instant::now() + LOOK_AGAIN;
                self.ask_for_game()?;
            }
            if self.is_idle() && self.remaining == 0 {
                return Ok(());
            }
            match self.messages.recv_timeout(LOOK_AGAIN) {
                Ok(Message::Listed(listed)) => self.listed = listed?,
                Ok(Message::Ended(id, result)) => self.conclude(id, result)?,
                Err(_) => {}
            }
        }
        Err(Error::Closed)
    }

    /// Reports each change of the agent's matches, from a thread of its own.
    fn watch_list(&self) {
        let shared = self.shared.clone();
        let sender = self.sender.clone();
        thread::spawn(move || {
            let mut held = String::new();
            loop {
                let takes = shared.takes_challenges.load(Relaxed);
                let answer = list(&shared.remote, &format!("?takesChallenges={takes}{held}"));
                let version = answer.as_ref().ok().map(|list| list.version.clone());
                let sent = sender.send(Message::Listed(answer.map(|list| list.matches)));
                let Some(version) = version.filter(|_| sent.is_ok()) else { return };
                held = format!("&wait=true&version={version}");
                thread::sleep(POLL_PACE);
            }
        });
    }

    fn priority(&self, game: &OwnMatch) -> Priority {
        match self.plan.mode {
            Mode::Queue(_) if !is_binding(game) => Priority::Background,
            _ => Priority::Normal,
        }
    }

    /// Whether a game is one of the number that was asked for.
    fn counts(&self, game: &OwnMatch) -> bool {
        !matches!(self.plan.mode, Mode::Queue(_))
            || game.rated && game.tournament_id.is_none() && game.created_by.is_none()
    }

    fn is_idle(&self) -> bool {
        self.playing.values().all(|game| self.priority(game) == Priority::Background)
    }

    fn challenges(&self) -> impl Iterator<Item = &OwnMatch> {
        self.playing.values().filter(|game| !is_binding(game))
    }

    fn has_room(&self) -> bool {
        self.remaining > 0 && self.challenges().count() < MAX_UNRATED
    }

    fn wants(&self, game: &OwnMatch) -> bool {
        match &self.plan.mode {
            Mode::Match(_) | Mode::Against(..) => false,
            Mode::Tournament(id) => self.remaining > 0 && game.tournament_id.as_ref() == Some(id),
            Mode::Wait => self.has_room() || is_binding(game) && self.remaining > 0,
            Mode::Queue(_) if is_binding(game) => self.remaining > 0 || self.counts(game),
            Mode::Queue(_) => {
                let same = self.challenges().filter(|other| other.created_by == game.created_by);
                let is_due = match self.plan.challenges {
                    Challenges::Ignored => false,
                    Challenges::BetweenGames => self.is_idle(),
                    Challenges::BetweenMoves => true,
                };
                is_due && self.has_room() && same.count() < MAX_PER_CHALLENGER
            }
        }
    }

    /// Begins the matches that are wanted, challenges last.
    fn take_up_listed(&mut self) {
        self.listed.sort_by_key(|game| !is_binding(game));
        for game in std::mem::take(&mut self.listed) {
            if !game.begun || self.taken.contains(&game.match_id) {
                continue;
            } else if self.wants(&game) {
                self.take_up(game);
            } else {
                self.listed.push(game);
            }
        }
        let takes = matches!(self.plan.mode, Mode::Wait) && self.has_room();
        self.shared.takes_challenges.store(takes, Relaxed);
    }

    /// Does what leads to a next game.
    fn ask_for_game(&mut self) -> Result<(), Error> {
        let remote = self.shared.remote.clone();
        match self.plan.mode.clone() {
            Mode::Match(_) | Mode::Wait => {}
            Mode::Tournament(id) => {
                let tournament: TournamentSummary =
                    remote.get(&format!("/api/tournaments/{id}"))?;
                if matches!(tournament.status, Stage::Finished | Stage::Cancelled) {
                    self.remaining = 0;
                }
            }
            Mode::Queue(variant) => {
                // A rated game from before a restart comes first.
                self.listed = list(&remote, "")?.matches;
                self.take_up_listed();
                if self.is_idle() {
                    remote.join_queue(variant)?;
                }
            }
            Mode::Against(variant, opponent) => {
                if let Some(match_id) = self.challenge(variant, &opponent)? {
                    self.take_up(OwnMatch { match_id, accepted: true, ..OwnMatch::default() });
                }
            }
        }
        Ok(())
    }

    /// The id of an unfinished match that this agent has begun with the opponent, or of a new one.
    fn challenge(&self, variant: Variant, opponent: &Opponent) -> Result<Option<String>, Error> {
        let Shared { remote, me, .. } = &*self.shared;
        let is_ours = |game: &OwnMatch| {
            game.created_by.as_ref().is_some_and(|creator| creator.id == *me)
                && game.begun
                && game.rated == opponent.rated
                && game.game_id == variant.name()
                && !self.taken.contains(&game.match_id)
        };
        for game in list(remote, "")?.matches.into_iter().filter(is_ours) {
            let record: MatchSummary = match remote.get(&format!("/api/matches/{}", game.match_id))
            {
                Err(error) if error.is(&["match_not_found"]) => continue,
                record => record?,
            };
            if record.players.iter().flatten().any(|seat| seat.player.id == opponent.id) {
                return Ok(Some(game.match_id));
            }
        }
        let form = NewMatch {
            game_id: Some(variant.name().into()),
            players: vec![Some(me.clone()), Some(opponent.id.clone())],
            shuffle: true,
            rated: Some(opponent.rated),
            ..NewMatch::default()
        };
        // Not repeated, as it may have been carried out: the next look at the list tells.
        match remote.post_once::<MatchSummary>("/api/matches", &form) {
            Err(error) if error.is_passing() => Ok(None),
            answer => Ok(Some(answer?.match_id)),
        }
    }

    fn take_up(&mut self, game: OwnMatch) {
        self.remaining = self.remaining.saturating_sub(self.counts(&game).into());
        self.taken.insert(game.match_id.clone());
        let job = seat::Job {
            match_id: game.match_id.clone(),
            number: self.taken.len() as u64,
            priority: self.priority(&game),
            accepted: game.accepted,
        };
        let excludes_challenges =
            job.priority == Priority::Normal && self.plan.challenges == Challenges::BetweenGames;
        self.playing.insert(game.match_id.clone(), game);
        let shared = self.shared.clone();
        let sender = self.sender.clone();
        thread::spawn(move || {
            if job.priority == Priority::Background {
                priority::lower_this_thread();
            }
            let _permit = excludes_challenges.then(|| shared.gate.acquire(Priority::Normal));
            let result = match seat::play(&shared, &job) {
                Err(error) if error.is(&["match_not_found"]) => Ok(None),
                result => result,
            };
            sender.send(Message::Ended(job.match_id, result)).is_ok()
        });
    }

    fn conclude(
        &mut self,
        id: String,
        result: Result<Option<Finished>, Error>,
    ) -> Result<(), Error> {
        let Some(game) = self.playing.remove(&id) else { return Ok(()) };
        let is_challenge =
            !is_binding(&game) && matches!(self.plan.mode, Mode::Queue(_) | Mode::Wait);
        if self.priority(&game) == Priority::Normal {
            self.next_request = Instant::now();
        }
        let event = match result {
            Ok(Some(finished)) => {
                if finished.priority == Priority::Normal {
                    self.faults = if finished.fault.is_some() { self.faults + 1 } else { 0 };
                }
                Event::Finished(finished)
            }
            Ok(None) => Event::Declined(id),
            Err(error @ Error::Stopped { .. }) => return Err(error),
            Err(error) if is_challenge => Event::Skipped(id, error),
            Err(error) => return Err(error),
        };
        if !matches!(event, Event::Finished(_)) {
            self.remaining = match self.plan.mode {
                Mode::Match(_) | Mode::Against(..) => 0,
                _ => self.remaining.saturating_add(self.counts(&game).into()),
            };
        }
        if self.faults >= MAX_FAULTS && !matches!(self.plan.mode, Mode::Tournament(_)) {
            self.remaining = 0;
        }
        self.shared.remote.report(event);
        Ok(())
    }
}
