//! The openings of a tournament. They are picked when it is made, since balancing them is a search.

use damier_core::{Game, Position, Variant, text::excerpt};
use damier_runner::{MAX_RANDOM_PLIES, Openings};
use damier_wire::http;

use crate::{
    config::{MAX_OPENINGS, MAX_OPENINGS_WORK, MAX_RATED_PLIES},
    error::{ApiError, Result},
    game,
    pool::Progress,
};

/// Openings as they were asked for.
pub(crate) enum Request {
    Ballots,
    Random(u32),
    Listed(Vec<String>),
}

impl Request {
    /// No text is ever taken for the name of a file.
    pub(crate) fn read(openings: http::Openings, variant: Variant) -> Result<Request> {
        let text = match openings {
            http::Openings::Named(text) => text,
            http::Openings::Listed(fens) if (1..=MAX_OPENINGS).contains(&fens.len()) => {
                return Ok(Request::Listed(fens));
            }
            http::Openings::Listed(_) => {
                return Err(ApiError::invalid(format!("openings lists 1 to {MAX_OPENINGS} FENs")));
            }
        };
        let word = text.trim().to_ascii_lowercase();
        let plies = word.strip_prefix("random:").and_then(|plies| plies.trim().parse().ok());
        match plies {
            Some(plies @ ..=MAX_RANDOM_PLIES) => Ok(Request::Random(plies)),
            _ if word != "ballots" => Err(ApiError::invalid(format!(
                "openings is ballots, random:N with N up to {MAX_RANDOM_PLIES}, or a list of FENs; not '{}'",
                excerpt(&text)
            ))),
            _ => Openings::ballots(variant).map(|_| Request::Ballots).map_err(ApiError::invalid),
        }
    }

    pub(crate) fn name(&self) -> String {
        match self {
            Request::Ballots => "ballots".into(),
            Request::Random(plies) => format!("random:{plies}"),
            Request::Listed(_) => "list".into(),
        }
    }

    /// Whether its games say how strong a player is. From a position that is won or dead drawn,
    /// anybody scores half against any level.
    pub(crate) fn can_be_rated(&self) -> bool {
        matches!(self, Request::Ballots | Request::Random(..=MAX_RATED_PLIES))
    }

    /// The openings for this many pairs of games. If they are fewer, they are used in turn.
    pub(crate) fn pick(
        self,
        variant: Variant,
        pairs: usize,
        progress: &Progress,
    ) -> Result<Vec<Game>> {
        let source = match self {
            Request::Ballots => Openings::Ballots,
            Request::Random(plies) => Openings::Random(plies),
            Request::Listed(fens) => {
                let read = |(fen, number): (&String, u32)| {
                    progress.check(MAX_OPENINGS_WORK)?;
                    listed(variant, fen, number)
                };
                return fens.iter().zip(1..).map(read).collect();
            }
        };
        let start = Position::new(variant);
        let seed = fastrand::u64(..);
        let mut games = Vec::new();
        for pair in 0.. {
            if games.len() >= pairs.min(MAX_OPENINGS) {
                break;
            }
            progress.check(MAX_OPENINGS_WORK)?;
            let game = source.pick(&start, seed, pair);
            if !game::has_heavy_position(&game) && game.outcome().is_none() {
                games.push(game);
            }
        }
        Ok(games)
    }
}

/// The writer's thread begins the games, so none may start from a heavy position.
fn listed(variant: Variant, fen: &str, number: u32) -> Result<Game> {
    let refuse = |why: String| ApiError::bad("invalid_fen", format!("opening {number}: {why}"));
    let position = Position::from_fen(variant, fen).map_err(|error| refuse(error.to_string()))?;
    if game::is_heavy(&position) {
        return Err(refuse("it has too many or too long captures for a tournament".into()));
    }
    let game = Game::from(position);
    match game.outcome() {
        Some(outcome) => Err(refuse(format!("this game is over before it begins ({outcome})"))),
        None => Ok(game),
    }
}
