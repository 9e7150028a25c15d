//! Many games between two or more players, on several threads.
//!
//! This crate is internal to Damier and may change in any release.

mod journal;
mod opening_file;
mod openings;
mod results;
mod resume;
mod schedule;
mod torn;

use std::{
    io,
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
    time::SystemTime,
};

use damier_core::{Color, Outcome, Position};
use damier_players::{Duel, Player, Seat};
use damier_referee::{Forfeit, Referee, clock::TimeControl, stats::Sprt};

pub use self::{
    journal::{Journal, Resumed},
    openings::{MAX_RANDOM_PLIES, Openings},
    results::{Record, Results, Standing},
    schedule::{Fixture, Schedule},
};

const EVENT: &str = "Damier match";
const SITE: &str = "Local";

/// All that decides the games of a match.
#[derive(Clone, Debug)]
pub struct Tournament {
    /// The players' names; two or more.
    pub names: Vec<String>,
    /// The players as they were given, to tell this match from another when it is resumed.
    pub specs: Vec<String>,
    /// The position that openings start from.
    pub start: Position,
    /// The openings.
    pub openings: Openings,
    /// The games that every two players play.
    pub games: u64,
    /// The time control.
    pub time: TimeControl,
    /// The limit on a game's length, in place of the variant's default.
    pub max_plies: Option<u32>,
    /// The random seed; the same seed gives the same games.
    pub seed: u64,
    /// A test that ends a match of two early.
    pub sprt: Option<Sprt>,
}

/// A game that has just ended.
#[derive(Debug)]
pub struct Finished<'a> {
    /// Its place in the schedule.
    pub index: u64,
    /// The names of White and Black.
    pub names: [&'a str; 2],
    /// Its result.
    pub outcome: Outcome,
    /// The fault that decided it, if one did.
    pub forfeit: Option<Forfeit>,
}

/// What a running match needs from its caller.
pub trait Host: Sync {
    /// Makes the player with this index. Each thread makes its own.
    fn player(&self, index: usize) -> Box<dyn Player>;

    /// Learns of a finished game; calls do not overlap.
    fn finished(&self, _game: &Finished, _results: &Results) {}
}

/// What the threads share.
struct Progress {
    results: Results,
    journal: Option<Journal>,
    next: u64,
    failure: Option<io::Error>,
}

/// Derives an unrelated seed from a seed and a number.
fn mix(seed: u64, number: u64) -> u64 {
    fastrand::Rng::with_seed(fastrand::Rng::with_seed(seed).u64(..) ^ number).u64(..)
}

/// How every game of a match starts.
fn first_line() -> String {
    let mut line = String::new();
    damier_pdn::write_tag(&mut line, "Event", EVENT);
    line
}

/// The value of the `TimeControl` tag, in seconds. A move time is a period of one move.
fn time_control_tag(time: TimeControl) -> String {
    let seconds = |time: std::time::Duration| time.as_micros() as f64 / 1e6;
    match time {
        TimeControl::Unlimited => "-".into(),
        TimeControl::MoveTime(time) => format!("1/{}", seconds(time)),
        TimeControl::Clock { base, increment, .. } if increment.is_zero() => {
            seconds(base).to_string()
        }
        TimeControl::Clock { base, increment, .. } => {
            format!("{}+{}", seconds(base), seconds(increment))
        }
    }
}

/// The value of the `Date` tag: today, in UTC.
fn date_tag() -> String {
    humantime::format_rfc3339_seconds(SystemTime::now()).to_string()[..10].replace('-', ".")
}

fn lock(progress: &Mutex<Progress>) -> MutexGuard<'_, Progress> {
    progress.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Tournament {
    /// Plays the games, `jobs` at a time. It fails only if the journal cannot be written.
    pub fn run(
        &self,
        host: &dyn Host,
        jobs: usize,
        journal: Option<Journal>,
    ) -> io::Result<Results> {
        let mut results = Results::new(self.names.len(), self.games, self.sprt);
        let schedule = results.schedule().clone();
        for game in journal.iter().flat_map(Journal::resumed) {
            if game.index < schedule.games() {
                results.set(game.index, game.record);
            }
        }
        let key = journal.is_some().then(|| self.key());
        let progress = Mutex::new(Progress { results, journal, next: 0, failure: None });
        let work = || self.work(host, &schedule, &progress, key.as_deref());
        thread::scope(|scope| {
            for _ in 1..schedule.games().min(jobs as u64) {
                // With fewer threads than asked for, the same games are played.
                let _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        let progress = progress.into_inner().unwrap_or_else(PoisonError::into_inner);
        progress.failure.map_or(Ok(()), Err)?;
        progress.journal.map_or(Ok(()), Journal::finish)?;
        Ok(progress.results)
    }

    /// Names all settings but the seed that decide the games. Its first number is the version of
    /// this recipe, of the schedule and of the tags that a match is resumed from.
    fn key(&self) -> String {
        // More games continue the same schedule, unless it ended in a round of single games.
        let last_round = if self.names.len() > 2 && self.games % 2 == 1 { self.games } else { 0 };
        let time = match self.time {
            TimeControl::Unlimited => String::new(),
            TimeControl::MoveTime(time) => time.as_micros().to_string(),
            TimeControl::Clock { base, increment, .. } => {
                format!("{}+{}", base.as_micros(), increment.as_micros())
            }
        };
        let (variant, max_plies) = (self.start.variant(), self.max_plies.unwrap_or(0));
        let (players, openings) = (self.specs.join("\n"), self.openings.identity());
        let settings = format!(
            "{players}\n{variant} {} {time} {max_plies} {last_round}\n{openings}",
            self.start
        );
        format!("1-{:08x}", crc32fast::hash(settings.as_bytes()))
    }

    fn work(
        &self,
        host: &dyn Host,
        schedule: &Schedule,
        progress: &Mutex<Progress>,
        key: Option<&str>,
    ) {
        let mut players: Vec<Option<Box<dyn Player>>> = self.names.iter().map(|_| None).collect();
        let mut pdn = String::new();
        let mut next = lock(progress).take_game();
        while let Some(index) = next {
            let fixture = schedule.fixture(index);
            let mut seated =
                fixture.players.map(|at| players[at].take().unwrap_or_else(|| host.player(at)));
            pdn.clear();
            let (game, record) =
                self.play(index, &fixture, &mut seated, key.map(|key| (key, &mut pdn)));
            for (at, player) in fixture.players.into_iter().zip(seated) {
                players[at] = Some(player);
            }
            let mut progress = lock(progress);
            progress.enter(index, record, &pdn);
            host.finished(&game, &progress.results);
            next = progress.take_game();
        }
    }

    fn play(
        &self,
        index: u64,
        fixture: &Fixture,
        [first, second]: &mut [Box<dyn Player>; 2],
        pdn: Option<(&str, &mut String)>,
    ) -> (Finished<'_>, Record) {
        let opening = self.openings.pick(&self.start, self.seed, fixture.round);
        let first_color = opening.start().turn();
        let (mut names, mut players) =
            (fixture.players.map(|at| self.names[at].as_str()), [first, second]);
        if first_color == Color::Black {
            names.reverse();
            players.reverse();
        }
        let seat = |color| Seat {
            color,
            seed: mix(!self.seed, 2 * index + color as u64),
            names,
            game: index + 1,
            match_id: None,
        };
        let [white, black] = players;
        let mut duel = Duel {
            referee: Referee::new(opening, self.time, self.max_plies),
            sides: [(white.as_mut(), seat(Color::White)), (black.as_mut(), seat(Color::Black))],
        };
        let (outcome, forfeit) = duel.play();
        let game = duel.referee.game();
        if let Some((key, pdn)) = pdn {
            // `torn.rs` knows these tags and their order.
            let tags = [
                ("Event", EVENT),
                ("Site", SITE),
                ("Date", &date_tag()),
                ("Round", &(index + 1).to_string()),
                ("White", names[0]),
                ("Black", names[1]),
                ("TimeControl", &time_control_tag(self.time)),
                ("Seed", &self.seed.to_string()),
                ("MatchKey", key),
            ];
            damier_pdn::write_game(pdn, &tags, game, Some(outcome));
        }
        let half_points =
            outcome.winner().map_or(1, |winner| if winner == first_color { 2 } else { 0 });
        let record =
            Record { half_points, reason: outcome.reason(), plies: game.history().len() as u32 };
        (Finished { index, names, outcome, forfeit }, record)
    }
}

impl Progress {
    fn take_game(&mut self) -> Option<u64> {
        let decided = self.results.sprt().is_some_and(|(_, _, verdict)| verdict.is_some());
        let index = (self.next..self.results.schedule().games())
            .find(|&index| self.results.get(index).is_none());
        self.next = index.map_or(u64::MAX, |index| index + 1);
        index.filter(|_| !decided && self.failure.is_none())
    }

    fn enter(&mut self, index: u64, record: Record, pdn: &str) {
        self.results.set(index, record);
        if let Some(Err(error)) = self.journal.as_mut().map(|journal| journal.append(index, pdn)) {
            self.failure.get_or_insert(error);
        }
    }
}
