//! Bradley-Terry ratings, with errors taken from the observed scatter of game pairs.

use super::{ELO_PER_LOGIT, Tally, expected_score};

/// Standard errors in a 95% interval.
pub(super) const Z_95: f64 = 1.959_964;
/// Each player is given this many drawn games, spread over its opponents, so that a perfect score
/// has a finite rating.
const PRIOR_GAMES: f64 = 0.5;
/// Scatter added likewise, so that a few equal results do not claim to be exact; three times
/// as much between equals.
const PRIOR_SCATTER: f64 = 0.25;
/// No rating moves further than this in one step of the fit.
const MAX_STEP: f64 = 200.0;

/// A rating with the half-width of its 95% interval.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rating {
    /// Elo points.
    pub elo: f64,
    /// The interval is `elo` plus or minus this.
    pub error: f64,
}

/// How much stronger a player is than its one opponent.
pub fn lead(tally: &Tally) -> Rating {
    let half = ratings(2, &[(0, 1, *tally)])[0];
    Rating { elo: 2.0 * half.elo, error: 2.0 * half.error }
}

/// Ratings that average 0, from the tally of each first-named player against the second. Every
/// two players must be linked by some chain of tallies.
pub fn ratings(players: usize, tallies: &[(usize, usize, Tally)]) -> Vec<Rating> {
    let share = 1.0 / (players - 1) as f64;
    let mut elo = vec![0.0; players];
    let mut sensitivity = Vec::new();
    for _ in 0..200 {
        // A constant in every cell pins the average, which results alone leave free.
        let mut curvature = vec![vec![1.0; players]; players];
        let mut surplus = vec![0.0; players];
        for &(a, b, tally) in tallies {
            let (games, expected) =
                (tally.games() + PRIOR_GAMES * share, expected_score(elo[a] - elo[b]));
            let gain = tally.points() + PRIOR_GAMES * share / 2.0 - games * expected;
            let weight = games * expected * (1.0 - expected);
            for (own, other, gain) in [(a, b, gain), (b, a, -gain)] {
                surplus[own] += gain;
                curvature[own][own] += weight;
                curvature[own][other] -= weight;
            }
        }
        sensitivity = inverse(curvature);
        let step = |row: &Vec<f64>| {
            ELO_PER_LOGIT * row.iter().zip(&surplus).map(|(s, g)| s * g).sum::<f64>()
        };
        let steps: Vec<f64> = sensitivity.iter().map(step).collect();
        let longest = steps.iter().fold(0.0, |longest, step| step.abs().max(longest));
        elo.iter_mut()
            .zip(steps)
            .for_each(|(elo, step)| *elo += step / (longest / MAX_STEP).max(1.0));
        if longest < 1e-6 {
            break;
        }
    }
    let rating = |(row, &own): (&Vec<f64>, &f64)| {
        let variance = tallies.iter().map(|&(a, b, tally)| {
            let expected = expected_score(elo[a] - elo[b]);
            let prior = PRIOR_SCATTER * share * (1.0 + 8.0 * expected * (1.0 - expected));
            (row[a] - row[b]).powi(2) * (tally.scatter(expected) + prior)
        });
        Rating { elo: own, error: Z_95 * ELO_PER_LOGIT * variance.sum::<f64>().sqrt() }
    };
    sensitivity.iter().zip(&elo).map(rating).collect()
}

/// Inverts a positive definite matrix, which needs no pivoting.
fn inverse(mut matrix: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    for k in 0..matrix.len() {
        let pivot = std::mem::replace(&mut matrix[k][k], 1.0);
        matrix[k].iter_mut().for_each(|cell| *cell /= pivot);
        let pivot_row = matrix[k].clone();
        for (_, row) in matrix.iter_mut().enumerate().filter(|&(index, _)| index != k) {
            let factor = std::mem::take(&mut row[k]);
            row.iter_mut().zip(&pivot_row).for_each(|(cell, pivot)| *cell -= factor * pivot);
        }
    }
    matrix
}
