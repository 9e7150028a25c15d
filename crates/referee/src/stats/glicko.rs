//! Ratings that change game by game and carry their uncertainty, as Glicko's do.
//!
//! It differs from Glicko in two ways. The mean and the variance after a game are integrated and not
//! linearised, so that a newcomer finds its place even 1500 points from its start. And the doubt
//! that two players share, about where both lie on the scale, is kept apart: games between them
//! cannot lessen it, however many they play.

use super::{Rating, expected_score, rating::Z_95};

const FIRST_RATING: f64 = 1500.0;
/// Each of the two parts of a newcomer's deviation. Together they cover the whole scale.
const FIRST_DEVIATION: f64 = 500.0;
/// How far a player's strength is taken to wander with each game. It keeps a rating from freezing.
const DRIFT: f64 = 5.0;
/// The integral takes this many steps to each side of the mean, each of this many deviations.
const STEPS: i32 = 40;
const STEP: f64 = 0.15;

/// What is believed of a player's strength: a normal distribution on the Elo scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Glicko {
    /// The mean.
    pub elo: f64,
    /// The variance that is the player's own.
    pub own_variance: f64,
    /// The variance that it shares with all who are as loosely tied to the fixed ratings.
    pub shared_variance: f64,
}

impl Default for Glicko {
    fn default() -> Glicko {
        Glicko::untested(FIRST_RATING)
    }
}

impl Glicko {
    /// A rating with a newcomer's uncertainty.
    pub fn untested(elo: f64) -> Glicko {
        let variance = FIRST_DEVIATION * FIRST_DEVIATION;
        Glicko { elo, own_variance: variance, shared_variance: variance }
    }

    /// A rating that no game moves.
    pub fn fixed(elo: f64) -> Glicko {
        Glicko { elo, own_variance: 0.0, shared_variance: 0.0 }
    }

    fn variance(self) -> f64 {
        self.own_variance + self.shared_variance
    }

    /// The mean with its 95% interval.
    pub fn rating(self) -> Rating {
        Rating { elo: self.elo, error: Z_95 * self.variance().sqrt() }
    }

    fn drifted(self) -> Glicko {
        let drift = if self.variance() > 0.0 { DRIFT * DRIFT } else { 0.0 };
        Glicko { own_variance: self.own_variance + drift, ..self }
    }

    /// Both ratings after a game in which the first player scored 0, 1 or 2 `half_points`.
    pub fn after_game(players: [Glicko; 2], half_points: u8) -> [Glicko; 2] {
        let [first, second] = players.map(Glicko::drifted);
        let shared = first.shared_variance.min(second.shared_variance);
        let variance = first.variance() + second.variance() - 2.0 * shared;
        if variance <= 0.0 {
            return players;
        }
        let before = Normal { mean: first.elo - second.elo, variance };
        let after = before.given(f64::from(half_points) / 2.0);
        let update = |player: Glicko, sign: f64| {
            let share = (player.variance() - shared) / variance;
            let kept = 1.0 - share * (1.0 - after.variance / variance);
            Glicko {
                elo: player.elo + sign * share * (after.mean - before.mean),
                own_variance: kept * player.own_variance,
                shared_variance: shared + kept * (player.shared_variance - shared),
            }
        };
        [update(first, 1.0), update(second, -1.0)]
    }
}

/// A belief about one player's lead over another.
#[derive(Clone, Copy)]
struct Normal {
    mean: f64,
    variance: f64,
}

impl Normal {
    /// The mean and the variance of the lead, once its player has made this score in a game.
    fn given(self, score: f64) -> Normal {
        let mut mass = 0.0;
        let mut sum = 0.0;
        let mut squares = 0.0;
        for z in (-STEPS..=STEPS).map(|step| f64::from(step) * STEP) {
            let offset = z * self.variance.sqrt();
            let lead = self.mean + offset;
            let likelihood =
                expected_score(lead).powf(score) * expected_score(-lead).powf(1.0 - score);
            let weight = (-z * z / 2.0).exp() * likelihood;
            mass += weight;
            sum += weight * offset;
            squares += weight * offset * offset;
        }
        let shift = sum / mass;
        Normal { mean: self.mean + shift, variance: squares / mass - shift * shift }
    }
}
