//! Moves and positions, with all that a board needs to draw them.

use damier_core::{
    Game, Move, MoveError, Outcome, Position, Variant, notation, raw::RawGame, route,
};
use damier_wire::view::{MoveView, shade};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    config::MAX_MOVES,
    error::{ApiError, Result},
};

/// The most routes that are listed for one move.
const MAX_ROUTES: usize = 32;

/// A move and where it leads.
#[derive(Serialize, ToSchema)]
pub(crate) struct Step {
    #[serde(flatten)]
    ends: MoveView,
    /// As the variant's players write it.
    text: String,
    /// The origin and the landing squares of each way to make it. `captures` follows the first.
    routes: Vec<Vec<u32>>,
    /// The position after it.
    fen: String,
}

impl Step {
    pub(crate) fn of(position: &Position, mv: Move) -> Step {
        let mut after = *position;
        after.play_unchecked(mv);
        let numbers =
            |path: route::Path| path.iter().map(|square| square.number().into()).collect();
        Step {
            ends: MoveView::of(position, mv),
            text: position.notation(mv),
            routes: route::several(position, mv, MAX_ROUTES).into_iter().map(numbers).collect(),
            fen: after.fen(),
        }
    }

    pub(crate) fn legal(position: &Position) -> Vec<Step> {
        notation::sorted(&position.legal_moves())
            .into_iter()
            .map(|mv| Step::of(position, mv))
            .collect()
    }

    /// A game's moves after the first `known`.
    pub(crate) fn played(game: &Game, known: usize) -> Vec<Step> {
        game.history().skip(known).map(|(position, mv)| Step::of(position, mv)).collect()
    }
}

/// How a game ended.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Ending {
    /// The winner's id; null in a draw, and where there are no players.
    winner: Option<String>,
    /// `dark` or `light`; null in a draw.
    winner_color: Option<&'static str>,
    reason: &'static str,
    /// The same as a sentence.
    text: String,
}

impl Ending {
    pub(crate) fn of(outcome: Outcome, winner: Option<String>) -> Ending {
        let (winner_color, reason) = (outcome.winner().map(shade), outcome.reason().name());
        Ending { winner, winner_color, reason, text: outcome.to_string() }
    }
}

pub(crate) fn position(variant: Variant, fen: Option<&str>) -> Result<Position> {
    fen.map_or(Ok(Position::new(variant)), |fen| Position::from_fen(variant, fen))
        .map_err(|error| ApiError::bad("invalid_fen", error))
}

pub(crate) fn check_length(moves: &[String]) -> Result<()> {
    let too_long = || ApiError::invalid(format!("moves holds up to {MAX_MOVES} plies"));
    if moves.len() > MAX_MOVES { Err(too_long()) } else { Ok(()) }
}

/// The rule that a move breaks, if that is what is wrong with it.
pub(crate) fn rule(error: &MoveError) -> Option<String> {
    if let MoveError::Illegal { why, .. } = error { Some(why.to_string()) } else { None }
}

/// The error for the move with this index.
pub(crate) fn refusal(index: usize, error: MoveError) -> ApiError {
    let details = format!("ply {}: {error}", index + 1);
    ApiError { rule: rule(&error), ..ApiError::bad("illegal_move", details) }
}

/// The game that moves lead to. As in a file, it may go on past a draw.
pub(crate) fn game(variant: Variant, fen: Option<&str>, moves: &[String]) -> Result<Game> {
    check_length(moves)?;
    let mut game = Game::from(position(variant, fen)?);
    for (index, text) in moves.iter().enumerate() {
        let played = game.position().parse_move(text).and_then(|mv| game.play_past_draw(mv));
        played.map_err(|error| refusal(index, error))?;
    }
    Ok(game)
}
