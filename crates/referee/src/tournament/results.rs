//! The games of a tournament that have ended, and how much of them is evidence.

use std::collections::{BTreeMap, HashSet};

use damier_core::Reason;

use super::schedule::{Schedule, ordered};
use crate::{Effort, Fixture, GameResult, GameSummary, stats::Tally};

/// Whether a player still takes part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Participation {
    /// It does.
    #[default]
    Active,
    /// It has left. Its games stand, and it forfeits the rest.
    Withdrawn,
    /// It has failed too often. It loses all its games, so that it matters to nobody when they met.
    Retired,
}

/// A game that has ended, as it is scored.
#[derive(Clone, Copy, Debug)]
pub struct Played {
    /// Its place in the schedule.
    pub id: u64,
    /// Its players.
    pub fixture: Fixture,
    /// Its result.
    pub result: GameResult,
}

/// How far the games differ.
#[derive(Clone, Copy, Debug)]
pub struct Repetition {
    /// The games that repeat no earlier one.
    pub distinct: u64,
    /// The games that were played out, move for move as an earlier one.
    pub repeats: u64,
}

/// The results so far.
#[derive(Clone, Debug)]
pub struct Results {
    pub(super) schedule: Schedule,
    pub(super) participation: Vec<Participation>,
    pub(super) efforts: Vec<Effort>,
    /// By id, as they were played.
    results: Vec<Option<GameResult>>,
    ended: u64,
    faults: BTreeMap<u64, [Option<String>; 2]>,
}

/// The result of a game that these of its two players do not come to, if any.
pub(super) fn forfeited(absent: [bool; 2]) -> Option<GameResult> {
    match absent {
        [false, false] => None,
        [true, true] => Some(GameResult::new(1, Reason::Void, 0, 0)),
        [first, _] => Some(GameResult::new(if first { 0 } else { 2 }, Reason::Abandoned, 0, 0)),
    }
}

impl Results {
    pub(super) fn new(players: usize) -> Results {
        Results {
            schedule: Schedule::default(),
            participation: vec![Participation::Active; players],
            efforts: vec![Effort::default(); players],
            results: Vec::new(),
            ended: 0,
            faults: BTreeMap::new(),
        }
    }

    /// Enters a game of the schedule, unless it has a result already.
    pub(super) fn void(&mut self, id: u64) {
        if let Some(Some(result)) = self.results.get_mut(id as usize) {
            *result = GameResult::new(1, Reason::Void, 0, id);
        }
    }

    pub(super) fn set(&mut self, id: u64, summary: GameSummary) {
        if self.as_played(id).is_some() {
            return;
        }
        if id as usize >= self.results.len() {
            self.results.resize(id as usize + 1, None);
        }
        self.results[id as usize] = Some(summary.result);
        self.ended += 1;
        for (player, effort) in self.schedule.fixture(id).players.into_iter().zip(summary.efforts) {
            self.efforts[player] += effort;
        }
        if summary.faults.iter().any(Option::is_some) {
            self.faults.insert(id, summary.faults);
        }
    }

    pub(super) fn as_played(&self, id: u64) -> Option<GameResult> {
        self.results.get(id as usize).copied().flatten()
    }

    /// The number of players.
    pub fn players(&self) -> usize {
        self.participation.len()
    }

    /// The games that are scheduled so far.
    pub fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    /// The number of games that have ended.
    pub fn ended(&self) -> u64 {
        self.ended
    }

    /// Whether a player still takes part.
    pub fn participation(&self, player: usize) -> Participation {
        self.participation[player]
    }

    /// Whether a player has left, or has been retired.
    pub fn is_withdrawn(&self, player: usize) -> bool {
        self.participation[player] != Participation::Active
    }

    /// A game as it is scored, if it has ended.
    pub fn get(&self, id: u64) -> Option<Played> {
        let mut result = self.as_played(id)?;
        let fixture = self.schedule.fixture(id);
        let retired = fixture.players.map(|at| self.participation[at] == Participation::Retired);
        if let Some(forfeit) = forfeited(retired).filter(|_| result.reason != Reason::Void)
            && forfeit.half_points() != result.half_points()
        {
            result = forfeit;
        }
        Some(Played { id, fixture, result })
    }

    /// What the first mover and the other did wrong in a game.
    pub fn faults(&self, id: u64) -> [Option<&str>; 2] {
        self.faults.get(&id).map_or([None; 2], |faults| faults.each_ref().map(Option::as_deref))
    }

    /// The games that have ended, in the order scheduled.
    pub fn games(&self) -> impl Iterator<Item = Played> {
        (0..self.results.len() as u64).filter_map(|id| self.get(id))
    }

    /// The same without those that repeat an earlier game of their players move for move.
    pub fn distinct_games(&self) -> impl Iterator<Item = Played> {
        let identity = |game: &Played| game.result.identity(&game.fixture);
        // Sorting takes half the memory of a set of all games.
        let mut all: Vec<_> = self.games().map(|game| identity(&game)).collect();
        all.sort_unstable();
        let repeated: HashSet<_> =
            all.windows(2).filter(|two| two[0] == two[1]).map(|two| two[0]).collect();
        let mut seen = HashSet::new();
        self.games()
            .filter(move |game| !repeated.contains(&identity(game)) || seen.insert(identity(game)))
    }

    /// How many games are distinct, and how many of the others were played out. Games that the
    /// same fault ends are alike too, but other openings would not change that.
    pub fn repetition(&self) -> Repetition {
        let is_played_out =
            |game: &Played| game.result.plies > 0 && !self.faults.contains_key(&game.id);
        let mut distinct = 0;
        let new = self.distinct_games().inspect(|_| distinct += 1).filter(is_played_out).count();
        let has_repeats = distinct < self.ended;
        let all = if has_repeats { self.games().filter(is_played_out).count() } else { new };
        Repetition { distinct, repeats: (all - new) as u64 }
    }

    /// The evidence for ratings: for every two players who have met, the distinct games that are
    /// not void, as the one with the lower index scored them.
    pub fn evidence(&self) -> BTreeMap<[usize; 2], Tally> {
        tallies(self.distinct_games())
    }

    /// The same of all games, repeated or not.
    pub fn cross_table(&self) -> BTreeMap<[usize; 2], Tally> {
        tallies(self.games())
    }

    /// Each player's half points, byes included.
    pub fn half_points(&self) -> Vec<u64> {
        let mut scores = vec![0; self.players()];
        for Played { fixture, result, .. } in self.games() {
            for (player, own) in fixture.players.iter().zip(result.half_points().unwrap_or([0; 2]))
            {
                scores[*player] += u64::from(own);
            }
        }
        for stage in self.schedule.stages() {
            let counts = |&&player: &&usize| self.participation[player] != Participation::Retired;
            stage.byes.iter().filter(counts).for_each(|&player| scores[player] += 2 * stage.games);
        }
        scores
    }
}

impl Played {
    /// The half points of its player with the lower index; `None` if it is void.
    pub(super) fn of_lower(&self) -> Option<u8> {
        let [first, second] = self.fixture.players;
        Some(self.result.half_points()?[usize::from(first > second)])
    }
}

fn tallies(games: impl Iterator<Item = Played>) -> BTreeMap<[usize; 2], Tally> {
    let mut tallies = BTreeMap::<_, Tally>::new();
    let mut games = games.peekable();
    while let Some(game) = games.next() {
        let meeting = ordered(game.fixture.players);
        let twin = games.next_if(|next| {
            (next.fixture.pair, ordered(next.fixture.players)) == (game.fixture.pair, meeting)
        });
        tallies.entry(meeting).or_default().add(game.of_lower(), twin.and_then(|t| t.of_lower()));
    }
    tallies
}
