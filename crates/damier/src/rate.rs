//! One player's rating, for a library's user.

use std::{fmt, slice};

use damier_referee::tournament::RatingLimits;
use damier_runner::rate::{ERRORS, MAX_GAMES, Rater};

use crate::{
    Entrant, PlayError, Referee,
    tournament::{ensure_within, plan, run},
};

/// When a rating is good enough.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum RatingLimit {
    /// After this many games.
    Games(u64),
    /// Once the 95% interval is plus or minus this many Elo.
    Error(f64),
}

/// A player's strength on its variant's scale, as `damier rate` gives it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rating {
    /// Elo above `random`.
    pub rating: f64,
    /// Half the 95% interval.
    pub rating_error: f64,
    /// The engine's level, from 1 to 8, with the nearest rating.
    pub nearest_level: u8,
    /// The games played.
    pub games: u64,
    /// Those that it lost by a fault.
    pub faults: u64,
    /// What a move gives away by the engine's judgement, in hundredths of a man; `None` if it made none.
    pub mean_loss: Option<f64>,
}

impl fmt::Display for Rating {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Rating { rating, rating_error, nearest_level, games, .. } = self;
        write!(
            f,
            "{rating:.0} ± {rating_error:.0} Elo in {games} games, near level {nearest_level}"
        )
    }
}

/// Rates a player by games against opponents of known strength. The referee's clock binds it alone.
///
/// ```
/// use damier::{RatingLimit, Referee, Variant, rate};
///
/// let found = rate(&"engine:level=2".parse()?, Referee::new(Variant::English), RatingLimit::Games(40))?;
/// assert!(found.rating - found.rating_error > 0.0, "it is stronger than random");
/// # Ok::<(), damier::PlayError>(())
/// ```
pub fn rate(entrant: &Entrant, referee: Referee, limit: RatingLimit) -> Result<Rating, PlayError> {
    let limits = match limit {
        RatingLimit::Games(games) => {
            ensure_within("games", games, 1, MAX_GAMES)?;
            RatingLimits { games: Some(games), error: None }
        }
        RatingLimit::Error(error) => {
            ensure_within("error", error, *ERRORS.start(), *ERRORS.end())?;
            RatingLimits { games: None, error: Some(error) }
        }
    };
    let rater = Rater::new(referee.variant, limits);
    let entrants = slice::from_ref(entrant);
    let mut plan = plan(&referee, entrants, rater.players(entrant.spec.clone(), referee.clock))?;
    rater.prepare(&mut plan);
    let finished = run(&mut plan, entrants)?;
    let found = rater.assess(&plan, &finished);
    Ok(Rating {
        rating: found.rating,
        rating_error: found.rating_error,
        nearest_level: found.nearest_level,
        games: found.games,
        faults: found.faults,
        mean_loss: found.mean_loss,
    })
}
