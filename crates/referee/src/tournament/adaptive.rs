//! The pairing that rates one player: it always meets the opponent that seems nearest to it.
//!
//! The stages depend on the results alone, and a limit only cuts the last one short. So the games
//! are the same on any number of threads, and a run can be resumed with wider limits.

use super::{Pairing, Results, Stage};
use crate::{
    Fixture,
    stats::{self, Encounter, Rating},
};

/// A stage has one pair of games for this many games before it, and at least one.
const GAMES_FOR_A_PAIR: u64 = 8;
/// Stages aim this many Elo below and above the estimate in turn, so that it rests on several
/// opponents.
const SPREAD: f64 = 40.0;
/// The error after one game between equals, without draws; it falls with the root of the games.
const ERROR_OF_ONE_GAME: f64 = 700.0;
/// The prior's interval reaches at least this far, however close the opponents are.
const MIN_PRIOR_ERROR: f64 = 2000.0;
/// An error may be out of reach. The run is then given up after this many games: against the last
/// opponent, from beyond [`OUT_OF_REACH`]; or in a row that are all repeats or void.
const PATIENCE: u64 = 30;
/// A player this many Elo beyond the last opponent scores 95% against it.
pub const OUT_OF_REACH: f64 = 500.0;

/// When a rating is good enough. It stops at the first limit that it meets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RatingLimits {
    /// The number of games.
    pub games: Option<u64>,
    /// Half the 95% interval, in Elo.
    pub error: Option<f64>,
}

/// Rates player 0 against all others.
#[derive(Clone, Debug)]
pub struct Adaptive {
    /// The ratings of players 1 and up.
    opponents: Vec<f64>,
    limits: RatingLimits,
    stages: u64,
    expected_games: u64,
    distinct_games: u64,
    /// The games that had been played when the last distinct one came.
    last_news: u64,
}

impl Adaptive {
    /// A pairing for the ratings of players 1 and up, of which there is at least one.
    pub fn new(opponents: Vec<f64>, limits: RatingLimits) -> Adaptive {
        let expected_games = 0;
        let mut pairing = Adaptive {
            opponents,
            limits,
            stages: 0,
            expected_games,
            distinct_games: 0,
            last_news: 0,
        };
        pairing.foretell(1, ERROR_OF_ONE_GAME);
        pairing
    }

    fn foretell(&mut self, games: u64, error: f64) {
        let needed = |wanted: f64| (games as f64 * (error / wanted).powi(2)).ceil() as u64;
        let by_error = self.limits.error.map(needed);
        self.expected_games =
            by_error.into_iter().chain(self.limits.games).min().unwrap_or(u64::MAX);
    }

    /// The lowest and the highest rating of an opponent.
    pub fn range(&self) -> std::ops::RangeInclusive<f64> {
        let ratings = || self.opponents.iter().copied();
        ratings().fold(f64::MAX, f64::min)..=ratings().fold(f64::MIN, f64::max)
    }

    /// The distinct games against each opponent that are not void.
    pub fn encounters(&self, results: &Results) -> Vec<Encounter> {
        let unmet = |&opponent| Encounter { opponent, ..Encounter::default() };
        let mut encounters: Vec<_> = self.opponents.iter().map(unmet).collect();
        for game in results.distinct_games() {
            let [first, second] = game.fixture.players;
            if let Some(half_points) = game.of_lower() {
                encounters[first.max(second) - 1].by_half_points[usize::from(half_points)] += 1;
            }
        }
        encounters
    }

    /// The rating that these games give. It starts from the middle of the opponents, very loosely.
    pub fn estimate(&self, encounters: &[Encounter]) -> Rating {
        let (low, high) = self.range().into_inner();
        let prior = Rating { elo: low.midpoint(high), error: (high - low).max(MIN_PRIOR_ERROR) };
        stats::performance(encounters, prior)
    }

    fn nearest(&self, elo: f64) -> usize {
        let distance = |index: usize| (self.opponents[index] - elo).abs();
        (0..self.opponents.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b))).unwrap_or(0)
    }

    fn is_hopeless(&self, played: u64, encounters: &[Encounter], elo: f64) -> bool {
        let nearest = &encounters[self.nearest(elo)];
        let is_out_of_reach = (elo - nearest.opponent).abs() > OUT_OF_REACH;
        is_out_of_reach && nearest.games() >= PATIENCE || played - self.last_news >= PATIENCE
    }
}

impl Pairing for Adaptive {
    fn next_stage(&mut self, so_far: &Results, _: &[Fixture]) -> Option<Stage> {
        let played = so_far.schedule().games();
        let encounters = self.encounters(so_far);
        let Rating { elo, error } = self.estimate(&encounters);
        let distinct_games = encounters.iter().map(Encounter::games).sum();
        if distinct_games > self.distinct_games {
            self.distinct_games = distinct_games;
            self.last_news = played;
        }
        let left = self.limits.games.map_or(u64::MAX, |games| games - played);
        if left == 0
            || self.limits.error.is_some_and(|wanted| error <= wanted)
            || self.limits.games.is_none() && self.is_hopeless(played, &encounters, elo)
        {
            self.expected_games = played;
            return None;
        }
        let games = (2 * (played / GAMES_FOR_A_PAIR).max(1)).min(left);
        // In the first games the error says more about the search than about the games to come.
        if played >= PATIENCE {
            self.foretell(played, error);
        }
        self.expected_games = self.expected_games.max(played + games);
        self.stages += 1;
        let aim = if self.stages.is_multiple_of(2) { elo + SPREAD } else { elo - SPREAD };
        Some(Stage { meetings: vec![[0, 1 + self.nearest(aim)]], games, byes: Vec::new() })
    }

    fn expected_games(&self) -> u64 {
        self.expected_games
    }
}
