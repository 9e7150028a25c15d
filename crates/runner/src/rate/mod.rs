//! Rates one player on its variant's scale.

mod loss;

use damier_core::{Position, Variant};
use damier_players::PlayerSpec;
use damier_referee::{
    Refusals,
    clock::TimeControl,
    stats::{Encounter, Rating},
    tournament::{Adaptive, RatingLimits, Results},
};
use serde::Serialize;

pub(crate) use self::loss::mean_loss;
use crate::{
    Finished, Match, Openings,
    scale::{OPENING_PLIES, Scale},
};

/// The most games that can be asked for; all are kept in memory.
pub const MAX_GAMES: u64 = 100_000;
/// The errors that can be asked for. The least takes up to 20,000 games.
pub const ERRORS: std::ops::RangeInclusive<f64> = 5.0..=1000.0;
/// The error to stop at, where no limit is given.
const DEFAULT_ERROR: f64 = 100.0;

/// The end of the scale that a rating lies beyond.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OffScale {
    /// Weaker than `random`.
    Below,
    /// Stronger than the top rung.
    Above,
}

/// A player's distinct games against one rung.
#[derive(Clone, Debug, Serialize)]
pub struct Opponent {
    /// The rung.
    pub player: String,
    /// Its rating.
    pub rating: f64,
    /// The rated player's wins.
    pub wins: u64,
    /// The draws.
    pub draws: u64,
    /// The rated player's losses.
    pub losses: u64,
}

/// What the games have shown of a player.
#[derive(Clone, Debug, Serialize)]
pub struct Assessment {
    /// Its name.
    pub player: String,
    /// The variant's name.
    pub variant: &'static str,
    /// Elo above `random`.
    pub rating: f64,
    /// Half the 95% interval.
    pub rating_error: f64,
    /// The level from 1 to 8 with the nearest rating.
    pub nearest_level: u8,
    /// The end of the scale that the whole interval lies beyond, if any.
    pub off_scale: Option<OffScale>,
    /// The games played.
    pub games: u64,
    /// Those that count: no repeats, and none that are void.
    pub distinct_games: u64,
    /// The games that it lost by a fault.
    pub faults: u64,
    /// Its moves, not counting openings.
    pub moves: u64,
    /// Its answers that were not legal.
    pub refused: u64,
    /// Their share of all its answers.
    pub refused_share: f64,
    /// The same answers, by kind.
    pub refusals: Refusals,
    /// The tokens that a language model read.
    pub prompt_tokens: u64,
    /// The tokens that it wrote.
    pub completion_tokens: u64,
    /// A language model's time for an average move. Other ratings depend on the seed alone.
    pub seconds_per_move: Option<f64>,
    /// Why the run ended early, if it did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<String>,
    /// What a move gives away by the engine's judgement, in hundredths of a man; `None` without one.
    pub mean_loss: Option<f64>,
    /// The seed that gives these games again.
    pub seed: u64,
    /// The rungs that it has met, from the weakest up.
    pub opponents: Vec<Opponent>,
}

/// Turns a match into the rating of its first player.
#[derive(Clone)]
pub struct Rater {
    variant: Variant,
    pairing: Adaptive,
}

impl Rater {
    /// A rater that stops at the first of these limits; with none, at an error of 100.
    pub fn new(variant: Variant, mut limits: RatingLimits) -> Rater {
        if limits.games.is_none() {
            limits.error.get_or_insert(DEFAULT_ERROR);
        }
        let ratings = Scale::of(variant).rungs.iter().map(|rung| rung.rating).collect();
        Rater { variant, pairing: Adaptive::new(ratings, limits) }
    }

    /// The players of the match: this one, then the rungs. A clock binds only the first, as the
    /// rungs would be weaker on a short one.
    pub fn players(&self, player: PlayerSpec, clock: TimeControl) -> Vec<PlayerSpec> {
        let rungs = Scale::of(self.variant).rungs.iter().map(|rung| {
            let text = match &rung.player {
                text if clock == TimeControl::Unlimited || text == "random" => text.clone(),
                text => format!("{text},timed=no,name={text}"),
            };
            text.parse().expect("every rung is a player")
        });
        std::iter::once(player).chain(rungs).collect()
    }

    /// Gives a match of [`Rater::players`] its pairing, and openings if it has none.
    pub fn prepare(&self, plan: &mut Match) {
        let pairing = self.pairing.clone();
        plan.pairing = Some(Box::new(move |_| Box::new(pairing.clone())));
        let rater = self.clone();
        plan.scale_ratings = Some(Box::new(move |results| rater.ratings(results)));
        plan.start = Position::new(self.variant);
        plan.keeps_games = true;
        if matches!(plan.openings, Openings::None) {
            plan.openings = Openings::Random(OPENING_PLIES);
        }
    }

    /// The rating of each of [`Rater::players`].
    pub fn ratings(&self, results: &Results) -> Vec<Rating> {
        let own = self.pairing.estimate(&self.pairing.encounters(results));
        let rungs = Scale::of(self.variant).rungs.iter();
        std::iter::once(own)
            .chain(rungs.map(|rung| Rating { elo: rung.rating, error: 0.0 }))
            .collect()
    }

    /// Judges the match once it is over, which takes the engine a second or two.
    pub fn assess(&self, plan: &Match, finished: &Finished) -> Assessment {
        let scale = Scale::of(self.variant);
        let results = finished.tournament.results();
        let encounters = self.pairing.encounters(results);
        let rating = self.pairing.estimate(&encounters);
        let off_scale = match self.pairing.range().into_inner() {
            (low, _) if rating.elo + rating.error < low => Some(OffScale::Below),
            (_, high) if rating.elo - rating.error > high => Some(OffScale::Above),
            _ => None,
        };
        let own = finished.tournament.standings().into_iter().find(|line| line.player == 0);
        let effort = own.unwrap_or_default().effort;
        let faulted = results.games().filter(|game| {
            results.faults(game.id)[usize::from(game.fixture.players[0] != 0)].is_some()
        });
        let met = scale.rungs.iter().zip(&encounters).filter(|(_, met)| met.games() > 0);
        let opponents = met.map(|(rung, met)| {
            let [losses, draws, wins] = met.by_half_points;
            Opponent { player: rung.player.clone(), rating: rung.rating, wins, draws, losses }
        });
        let tenths = |number: f64| (number * 10.0).round() / 10.0;
        Assessment {
            player: plan.lineup.players[0].name.clone(),
            variant: self.variant.name(),
            rating: tenths(rating.elo),
            rating_error: tenths(rating.error),
            nearest_level: scale.nearest_level(rating.elo).0,
            off_scale,
            games: results.ended(),
            distinct_games: encounters.iter().map(Encounter::games).sum(),
            faults: faulted.count() as u64,
            moves: effort.moves,
            refused: effort.refused,
            refused_share: effort.refused as f64 / (effort.moves + effort.refused).max(1) as f64,
            refusals: effort.refusals,
            prompt_tokens: effort.prompt_tokens,
            completion_tokens: effort.completion_tokens,
            seconds_per_move: plan.lineup.players[0]
                .is_model()
                .then(|| effort.time_per_move().as_micros() as f64 / 1e6),
            stopped: finished.stop.as_ref().map(ToString::to_string),
            mean_loss: finished.mean_losses[0].or_else(|| mean_loss(&finished.games, 0)),
            seed: plan.settings.seed,
            opponents: opponents.collect(),
        }
    }
}
