//! Ratings from results. This module knows nothing of draughts.
//!
//! The unit of observation is the pair of games that two players play from one opening, with
//! colours swapped. Its two games are not independent, so errors computed from single games are
//! wrong.

mod glicko;
mod performance;
mod rating;
mod sprt;

pub use glicko::Glicko;
pub use performance::{Encounter, performance};
pub use rating::{Rating, lead, ratings};
pub use sprt::{Sprt, Verdict};

/// Elo points for each unit of the logit of the expected score.
const ELO_PER_LOGIT: f64 = 400.0 / std::f64::consts::LN_10;

/// The results of one player against another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Pairs of games, by the half points scored in them.
    pub pairs: [u64; 5],
    /// Games without a partner, likewise.
    pub singles: [u64; 3],
}

impl Tally {
    /// Adds one or two games from the same opening, each as the half points scored.
    pub fn add(&mut self, first: Option<u8>, second: Option<u8>) {
        match (first, second) {
            (Some(first), Some(second)) => self.pairs[usize::from(first + second)] += 1,
            (Some(only), None) | (None, Some(only)) => self.singles[usize::from(only)] += 1,
            (None, None) => {}
        }
    }

    /// Each kind of observation: its games, its points, and how often it was seen.
    fn observations(&self) -> impl Iterator<Item = (f64, f64, f64)> {
        let kind = |games: f64| {
            move |(halves, count): (usize, u64)| (games, halves as f64 / 2.0, count as f64)
        };
        let pairs = self.pairs.into_iter().enumerate().map(kind(2.0));
        pairs.chain(self.singles.into_iter().enumerate().map(kind(1.0)))
    }

    /// The number of games.
    pub fn games(&self) -> f64 {
        self.observations().map(|(games, _, count)| games * count).sum()
    }

    /// The points scored.
    pub fn points(&self) -> f64 {
        self.observations().map(|(_, points, count)| points * count).sum()
    }

    /// The sum of the squared surprises, if `expected` is the score of a game.
    fn scatter(&self, expected: f64) -> f64 {
        self.observations()
            .map(|(games, points, count)| count * (points - games * expected).powi(2))
            .sum()
    }
}

/// The expected score of a lead in Elo.
pub fn expected_score(elo: f64) -> f64 {
    1.0 / (1.0 + (-elo / ELO_PER_LOGIT).exp())
}
