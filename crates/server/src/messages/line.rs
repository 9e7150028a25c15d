//! Positions and lines of moves, as a request gives them.

use damier_core::{Game, MoveError, Position, Variant, raw::RawGame};

use crate::{
    config::MAX_MOVES,
    error::{ApiError, Result},
};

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
    ApiError::bad("illegal_move", details).with_rule(rule(&error))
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
