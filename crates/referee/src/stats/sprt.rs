//! The sequential probability ratio test: stops a match as soon as it can tell two leads apart.

use super::{Tally, expected_score};

/// The chance of each kind of wrong verdict.
pub const ERROR_RATE: f64 = 0.05;
/// Scatter added to that observed, as of a pair won and a pair lost: without it, a few equal
/// results at the start would look like certainty.
const PRIOR_SCATTER: f64 = 2.0;

/// A test of whether the first player leads by `elo0` or by `elo1`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sprt {
    /// The smaller lead.
    pub elo0: f64,
    /// The larger lead.
    pub elo1: f64,
}

/// The hypothesis that a test has accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The lead is `elo0` or less.
    H0,
    /// The lead is `elo1` or more.
    H1,
}

impl Sprt {
    /// The log-likelihood ratio at which `H1` is accepted; `H0` is at its negative.
    pub fn bound() -> f64 {
        ((1.0 - ERROR_RATE) / ERROR_RATE).ln()
    }

    /// The log-likelihood ratio, with pairs taken as normal with the variance that they show.
    pub fn llr(&self, tally: &Tally) -> f64 {
        let games = tally.games();
        if games == 0.0 {
            return 0.0;
        }
        let (score, low, high) =
            (tally.points() / games, expected_score(self.elo0), expected_score(self.elo1));
        let variance = (tally.scatter(score) + PRIOR_SCATTER) / (games * games);
        (high - low) * (2.0 * score - low - high) / (2.0 * variance)
    }

    /// The verdict, once there is one.
    pub fn verdict(&self, tally: &Tally) -> Option<Verdict> {
        let llr = self.llr(tally);
        (llr.abs() >= Sprt::bound()).then_some(if llr > 0.0 { Verdict::H1 } else { Verdict::H0 })
    }
}
