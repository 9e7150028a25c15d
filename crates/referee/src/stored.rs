//! How games, colours and times are written in jobs and reports: as text that holds no layout bits.

use std::{fmt::Display, str::FromStr, time::Duration};

use damier_core::{Color, Game, Outcome, Position, Reason, Variant, notation::Style};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use crate::{Exchange, Fixture, Forfeit, GameReport, MoveReport};

/// The outcome with this winner and reason, in a game that stands as it ended.
pub fn outcome_of(game: &Game, winner: Option<Color>, reason: Reason) -> Outcome {
    // The last position knows which side the reason is about.
    let on_the_board =
        matches!(reason, Reason::NoMoves | Reason::Promotion).then(|| game.outcome());
    let same =
        on_the_board.flatten().filter(|own| (own.winner(), own.reason()) == (winner, reason));
    let draw = Outcome::draw_in(game.position().variant(), reason);
    same.unwrap_or(winner.map_or(draw, |winner| Outcome::loss(!winner, reason)))
}

pub(crate) mod text {
    use super::*;

    pub(crate) fn serialize<S: Serializer>(value: &impl Display, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(value)
    }

    pub(crate) fn deserialize<'a, D: Deserializer<'a>, T: FromStr<Err: Display>>(
        from: D,
    ) -> Result<T, D::Error> {
        String::deserialize(from)?.parse().map_err(Error::custom)
    }
}

pub(crate) mod micros {
    use super::*;

    /// Rounds up, as zero stands for a turn that was not timed.
    pub(crate) fn of(time: Duration) -> u64 {
        time.as_nanos().div_ceil(1000) as u64
    }

    pub(crate) fn serialize<S: Serializer>(time: &Duration, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_u64(of(*time))
    }

    pub(crate) fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Duration, D::Error> {
        u64::deserialize(from).map(Duration::from_micros)
    }
}

pub(crate) mod game {
    use super::*;

    #[derive(Serialize, Deserialize)]
    struct Moves {
        #[serde(with = "text")]
        variant: Variant,
        fen: String,
        moves: Vec<String>,
    }

    pub(crate) fn serialize<S: Serializer>(game: &Game, to: S) -> Result<S::Ok, S::Error> {
        let moves = game.history().map(|(before, mv)| Style::NUMERIC.in_full(before, mv)).collect();
        Moves { variant: game.start().variant(), fen: game.start().fen(), moves }.serialize(to)
    }

    pub(crate) fn deserialize<'a, D: Deserializer<'a>>(from: D) -> Result<Game, D::Error> {
        let Moves { variant, fen, moves } = Moves::deserialize(from)?;
        let mut game = Game::from(Position::from_fen(variant, &fen).map_err(Error::custom)?);
        for text in moves {
            game.play_unchecked(game.position().parse_move(&text).map_err(Error::custom)?);
        }
        Ok(game)
    }
}

/// A [`GameReport`], whose outcome can be rebuilt only with its game at hand.
#[derive(Serialize, Deserialize)]
pub(crate) struct Report {
    id: u64,
    fixture: Fixture,
    #[serde(with = "game")]
    game: Game,
    opening_plies: usize,
    turns: Vec<MoveReport>,
    winner: Option<String>,
    reason: String,
    forfeits: Vec<Forfeit>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    transcript: Vec<Exchange>,
}

impl From<GameReport> for Report {
    fn from(report: GameReport) -> Report {
        let GameReport { id, fixture, game, opening_plies, turns, outcome, forfeits, transcript } =
            report;
        let winner = outcome.winner().map(|winner| winner.to_string());
        let reason = outcome.reason().name().into();
        Report { id, fixture, game, opening_plies, turns, winner, reason, forfeits, transcript }
    }
}

impl TryFrom<Report> for GameReport {
    type Error = Box<dyn std::error::Error>;

    fn try_from(report: Report) -> Result<GameReport, Self::Error> {
        let Report {
            id,
            fixture,
            game,
            opening_plies,
            turns,
            winner,
            reason,
            forfeits,
            transcript,
        } = report;
        let known = Reason::ALL.iter().find(|known| known.name() == reason);
        let &reason = known.ok_or_else(|| format!("'{reason}' is no reason for a game to end"))?;
        if opening_plies > game.history().len() {
            return Err("the opening is longer than the game".into());
        }
        let outcome = outcome_of(&game, winner.map(|name| name.parse()).transpose()?, reason);
        Ok(GameReport { id, fixture, game, opening_plies, turns, outcome, forfeits, transcript })
    }
}
