//! A sequential test of two players, fed with their games in the order scheduled: short games end
//! first, and are not typical.

use std::collections::HashSet;

use super::Played;
use crate::stats::{Sprt, Tally, Verdict};

/// A test gives up after this many pairs in a row that told it nothing new.
const MAX_REPEATED_PAIRS: u32 = 20;

/// A sequential test under way.
#[derive(Clone, Debug)]
pub struct SequentialTest {
    /// Its hypotheses.
    pub sprt: Sprt,
    /// The distinct games that it has seen.
    pub tally: Tally,
    seen: HashSet<u64>,
    /// The first game of a pair, until the second comes.
    pending: Option<Played>,
    repeated_pairs: u32,
}

impl SequentialTest {
    pub(super) fn new(sprt: Sprt) -> SequentialTest {
        let seen = HashSet::new();
        SequentialTest { sprt, tally: Tally::default(), seen, pending: None, repeated_pairs: 0 }
    }

    pub(super) fn add(&mut self, game: Played) {
        if self.has_ended() {
            return;
        }
        let Some(first) = self.pending.take() else {
            self.pending = Some(game);
            return;
        };
        let [first, second] = [first, game].map(|game| {
            game.of_lower().filter(|_| self.seen.insert(game.result.identity(&game.fixture)))
        });
        self.tally.add(first, second);
        self.repeated_pairs = if first.or(second).is_some() { 0 } else { self.repeated_pairs + 1 };
    }

    /// The log-likelihood ratio.
    pub fn llr(&self) -> f64 {
        self.sprt.llr(&self.tally)
    }

    /// The hypothesis that it has accepted.
    pub fn verdict(&self) -> Option<Verdict> {
        self.sprt.verdict(&self.tally)
    }

    /// Whether it has stopped without a verdict, as it gets only repeated or void games.
    pub fn has_given_up(&self) -> bool {
        self.repeated_pairs >= MAX_REPEATED_PAIRS
    }

    pub(super) fn has_ended(&self) -> bool {
        self.has_given_up() || self.verdict().is_some()
    }
}
