//! A tournament: a state machine that hands out jobs and takes in their reports.
//!
//! Threads, a cluster, the server and Python all drive this one model. Its games follow from its
//! settings and from the results, and never from the order in which the reports come.

mod adaptive;
mod matching;
mod pairing;
mod results;
mod schedule;
mod sequential;
mod standings;
mod swiss;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use damier_core::Game;

use self::schedule::ordered;
pub use self::{
    adaptive::{Adaptive, OUT_OF_REACH, RatingLimits},
    pairing::{Format, Pairing, SettingsError},
    results::{Participation, Played, Repetition, Results},
    schedule::{Schedule, Stage},
    sequential::SequentialTest,
    standings::Standing,
};
use crate::{Fixture, GameJob, GameReport, GameSummary, clock::TimeControl, stats::Sprt};

/// All that decides the games of a tournament, but for its players and its openings.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings {
    /// The number of players, who are known by their indices.
    pub players: usize,
    /// Who meets whom.
    pub format: Format,
    /// The rounds of a Swiss; by default one more than it takes to find a winner.
    pub rounds: Option<u32>,
    /// The games of each meeting.
    pub games: u64,
    /// The time control.
    pub clock: TimeControl,
    /// The limit on a game's length, in place of the variant's default.
    pub max_plies: Option<u32>,
    /// Random seed; the same seed gives the same games.
    pub seed: u64,
    /// A test that ends a match of two early.
    pub sprt: Option<Sprt>,
    /// The faults in a row after which a player is [retired](Participation::Retired).
    pub retire_after: Option<u32>,
}

/// Gives the opening with a number.
pub type OpeningSource = Box<dyn FnMut(u64) -> Game + Send>;

/// Derives an unrelated seed from a seed and a number.
pub fn derive_seed(seed: u64, number: u64) -> u64 {
    fastrand::Rng::with_seed(fastrand::Rng::with_seed(seed).u64(..) ^ number).u64(..)
}

/// A tournament under way.
pub struct Tournament {
    settings: Settings,
    pairing: Box<dyn Pairing>,
    openings: OpeningSource,
    /// The opening that was asked for last, as a round robin asks for each many times in a row.
    last_opening: Option<(u64, Game)>,
    kept_openings: HashMap<u64, Game>,
    kept_fixtures: BTreeSet<Fixture>,
    /// The games of an earlier run that are not scheduled yet; `None` for one that is under way.
    saved: BTreeMap<Fixture, Option<GameSummary>>,
    results: Results,
    /// Games from this id on have not been looked at; those before are handed out or `passed_over`.
    next_id: u64,
    passed_over: BTreeSet<u64>,
    /// Games that were handed out in an earlier run.
    under_way: BTreeSet<u64>,
    /// All games before this id have ended, and have been through the test and the fault counts.
    settled: u64,
    faults_in_a_row: Vec<u32>,
    test: Option<SequentialTest>,
    has_last_stage: bool,
}

impl Tournament {
    /// A tournament in the format of its settings.
    pub fn new(settings: Settings, openings: OpeningSource) -> Result<Tournament, SettingsError> {
        Ok(Tournament::with_pairing(settings, pairing::of(&settings)?, openings))
    }

    /// A tournament whose format, rounds and games another pairing decides.
    pub fn with_pairing(
        settings: Settings,
        pairing: Box<dyn Pairing>,
        openings: OpeningSource,
    ) -> Tournament {
        Tournament {
            settings,
            pairing,
            openings,
            last_opening: None,
            kept_openings: HashMap::new(),
            kept_fixtures: BTreeSet::new(),
            saved: BTreeMap::new(),
            results: Results::new(settings.players),
            next_id: 0,
            passed_over: BTreeSet::new(),
            under_way: BTreeSet::new(),
            settled: 0,
            faults_in_a_row: vec![0; settings.players],
            test: settings.sprt.map(SequentialTest::new),
            has_last_stage: false,
        }
    }

    /// Its settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Takes over a game of an earlier run, before this one is [started](Tournament::start). Without
    /// a summary it is still being played, and waits for its report. A game that never comes up
    /// in the schedule is ignored.
    pub fn restore(&mut self, fixture: Fixture, summary: Option<GameSummary>) {
        if fixture.players.iter().all(|&player| player < self.settings.players) {
            self.saved.insert(fixture, summary);
        }
    }

    /// Has the games of a pair start as those of an earlier run did.
    pub fn keep_opening(&mut self, pair: u64, opening: Game) {
        self.kept_openings.insert(pair, opening);
    }

    /// Has a game of an earlier run scheduled as it was, though without its result.
    pub fn keep_fixture(&mut self, fixture: Fixture) {
        self.kept_fixtures.insert(fixture);
    }

    /// Draws up the schedule as far as it can be known. The first job does so too.
    pub fn start(&mut self) {
        loop {
            self.settle();
            if self.has_last_stage || self.settled < self.results.schedule.games() {
                return;
            }
            let open = Fixture { pair: self.results.schedule.pairs(), players: [0; 2] };
            let saved = self.saved.keys().chain(self.kept_fixtures.range(open..));
            let mut saved: Vec<_> = saved.copied().collect();
            saved.sort();
            match self.pairing.next_stage(&self.results, &saved) {
                Some(stage) => self.add_stage(stage),
                None => self.has_last_stage = true,
            }
        }
    }

    fn add_stage(&mut self, mut stage: Stage) {
        if stage.games % 2 == 1 {
            // A single game that has been played keeps its colours.
            let pair = self.results.schedule.pairs() + stage.games / 2;
            let is_saved = |players| {
                let fixture = Fixture { pair, players };
                self.saved.contains_key(&fixture) || self.kept_fixtures.contains(&fixture)
            };
            for meeting @ &mut [a, b] in &mut stage.meetings {
                if is_saved([b, a]) && !is_saved([a, b]) {
                    meeting.reverse();
                }
            }
        }
        self.results.schedule.push(stage);
        let later = Fixture { pair: self.results.schedule.pairs(), players: [0; 2] };
        let later = self.saved.split_off(&later);
        for (fixture, summary) in std::mem::replace(&mut self.saved, later) {
            match (self.results.schedule.id(&fixture), summary) {
                (Some(id), Some(summary)) => self.results.set(id, summary),
                (Some(id), None) => _ = self.under_way.insert(id),
                (None, _) => {}
            }
        }
    }

    /// Goes through the games that have ended, in the order scheduled, up to the first that has not.
    fn settle(&mut self) {
        while let Some(game) = self.results.get(self.settled) {
            self.settled += 1;
            let players = game.fixture.players;
            if players.iter().any(|&player| self.results.is_withdrawn(player)) {
                continue;
            }
            self.test.iter_mut().for_each(|test| test.add(game));
            let Some(limit) = self.settings.retire_after else { continue };
            for (player, fault) in
                players.into_iter().zip(self.results.faults(game.id).map(|fault| fault.is_some()))
            {
                let count = &mut self.faults_in_a_row[player];
                *count = if fault { *count + 1 } else { 0 };
                if *count >= limit {
                    self.results.participation[player] = Participation::Retired;
                }
            }
        }
    }

    fn is_stopped(&self) -> bool {
        self.test.as_ref().is_some_and(|test| {
            test.has_ended() || (0..2).any(|player| self.results.is_withdrawn(player))
        })
    }

    /// The next game to play. `None` means that the tournament [is over](Tournament::is_over), or
    /// that it needs the report of a game under way first.
    #[expect(clippy::should_implement_trait, reason = "None is not the end")]
    pub fn next(&mut self) -> Option<GameJob> {
        self.next_where(|_| true)
    }

    /// The first game whose players can begin now. Those that are passed over are offered again.
    pub fn next_where(&mut self, mut can_begin: impl FnMut([usize; 2]) -> bool) -> Option<GameJob> {
        let mut from = 0;
        loop {
            self.start();
            if self.is_stopped() {
                return None;
            }
            let id = self.passed_over.range(from..).next().copied().unwrap_or(self.next_id);
            if id >= self.results.schedule.games() {
                return None;
            }
            from = id + 1;
            self.next_id = self.next_id.max(from);
            let fixture = self.results.schedule.fixture(id);
            let absent = fixture.players.map(|player| self.results.is_withdrawn(player));
            if self.results.as_played(id).is_some() || self.under_way.remove(&id) {
                continue;
            } else if let Some(result) = results::forfeited(absent) {
                self.passed_over.remove(&id);
                self.results.set(id, result.into());
            } else if can_begin(fixture.players) {
                self.passed_over.remove(&id);
                return Some(self.job(id, fixture));
            } else {
                self.passed_over.insert(id);
            }
        }
    }

    fn job(&mut self, id: u64, fixture: Fixture) -> GameJob {
        let Fixture { pair, players } = fixture;
        let opening = match self.last_opening.take().filter(|(last, _)| *last == pair) {
            Some((_, opening)) => opening,
            None => self.kept_openings.get(&pair).cloned().unwrap_or_else(|| (self.openings)(pair)),
        };
        self.last_opening = Some((pair, opening.clone()));
        // Not from the id, so that a late entrant changes no other game.
        let [low, high] = ordered(players).map(|player| player as u64);
        let meeting = high * (high - 1) / 2 + low;
        let leg = 2 * pair + u64::from(players[0] > players[1]);
        let seed = |color| derive_seed(!self.settings.seed, (meeting << 40) + 2 * leg + color);
        let Settings { clock, max_plies, .. } = self.settings;
        GameJob { id, fixture, opening, clock, max_plies, seeds: [seed(0), seed(1)] }
    }

    /// Takes in the report of a job. A second report of the same job is ignored.
    pub fn record(&mut self, report: &GameReport) {
        self.record_summary(report.id, report.summary());
    }

    /// The same for a driver that keeps the moves elsewhere.
    pub fn record_summary(&mut self, id: u64, summary: GameSummary) {
        if id < self.results.schedule.games() {
            self.results.set(id, summary);
            self.settle();
        }
    }

    /// Makes a game that has ended count for nobody. The rounds that are paired stay as they are.
    pub fn void(&mut self, id: u64) {
        self.results.void(id);
    }

    /// Takes a player out. Its games so far stand, and it forfeits those that have not begun.
    pub fn withdraw(&mut self, player: usize) {
        self.results.participation[player] = Participation::Withdrawn;
    }

    /// Whether no further job will come. It is up to date after [`Tournament::next`].
    pub fn is_over(&self) -> bool {
        self.has_last_stage || self.is_stopped()
    }

    /// The number of games in all, as far as it can be foretold.
    pub fn expected_games(&self) -> u64 {
        self.pairing.expected_games()
    }

    /// The results so far.
    pub fn results(&self) -> &Results {
        &self.results
    }

    /// The sequential test, if the settings have one.
    pub fn test(&self) -> Option<&SequentialTest> {
        self.test.as_ref()
    }

    /// Every player's line, from the first place down.
    pub fn standings(&self) -> Vec<Standing> {
        standings::of(&self.results, self.settings.format)
    }
}
