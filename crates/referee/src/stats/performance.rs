//! A player's rating from its results against opponents whose ratings are fixed.

use super::{ELO_PER_LOGIT, Rating, expected_score};

/// Standard errors in a 95% interval.
const Z_95: f64 = 1.959_964;
/// Draws narrow the interval. As much variance as eight decisive games have is added, so that a few
/// draws do not claim to be exact.
const PRIOR_VARIANCE: f64 = 2.0;
/// The rating is looked for within this many Elo of the prior's, to under a thousandth of one.
const REACH: f64 = 20_000.0;
const BISECTIONS: u32 = 26;

/// A player's games against one opponent.
#[derive(Clone, Copy, Debug, Default)]
pub struct Encounter {
    /// The opponent's rating.
    pub opponent: f64,
    /// The player's losses, draws and wins.
    pub by_half_points: [u64; 3],
}

impl Encounter {
    /// The number of games.
    pub fn games(&self) -> u64 {
        self.by_half_points.iter().sum()
    }

    /// The player's points.
    pub fn points(&self) -> f64 {
        self.by_half_points[2] as f64 + self.by_half_points[1] as f64 / 2.0
    }
}

/// The most probable rating. The normal `prior` keeps that of a perfect score finite.
pub fn performance(encounters: &[Encounter], prior: Rating) -> Rating {
    let prior_weight = (Z_95 * ELO_PER_LOGIT / prior.error).powi(2);
    let played = || encounters.iter().filter(|met| met.games() > 0);
    let mut elo = prior.elo;
    let mut step = REACH;
    for _ in 0..BISECTIONS {
        let surplus = |met: &Encounter| {
            met.points() - met.games() as f64 * expected_score(elo - met.opponent)
        };
        let pull = prior_weight * (elo - prior.elo) / ELO_PER_LOGIT;
        step /= 2.0;
        elo += step.copysign(played().map(surplus).sum::<f64>() - pull);
    }
    let decisive_variance = |met: &Encounter| {
        let expected = expected_score(elo - met.opponent);
        met.games() as f64 * expected * (1.0 - expected)
    };
    let information: f64 = played().map(decisive_variance).sum();
    let draws: u64 = played().map(|met| met.by_half_points[1]).sum();
    let variance = (information - draws as f64 / 4.0).max(0.0);
    let dispersion = (variance + PRIOR_VARIANCE) / (information + PRIOR_VARIANCE);
    Rating { elo, error: Z_95 * ELO_PER_LOGIT / (information / dispersion + prior_weight).sqrt() }
}
