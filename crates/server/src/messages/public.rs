//! A match as anybody may see it.

use damier_core::Color;
use damier_wire::view::shade;
use serde::Serialize;
use utoipa::ToSchema;

use super::{
    clock_text,
    line::{Ending, Step},
    timestamp,
};
use crate::{
    agents::Player,
    game::Match,
    store::{matches::Heading, tournaments::Stage},
};

#[derive(Serialize, ToSchema)]
pub(crate) struct Seated {
    #[serde(flatten)]
    player: Player,
    /// `dark` or `light`.
    color: &'static str,
    /// False for a challenged player who has not taken the game up. It is not on their record.
    accepted: bool,
}

/// A match in a list.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Summary {
    match_id: String,
    game_id: &'static str,
    status: Stage,
    /// The first mover, then the other; null for an empty seat.
    players: Vec<Option<Seated>>,
    /// Null if the queue or a tournament made it.
    created_by: Option<Player>,
    rated: bool,
    tournament_id: Option<String>,
    move_count: usize,
    fen: String,
    result: Option<Ending>,
    created_at: String,
    ended_at: Option<String>,
}

impl From<Heading> for Summary {
    fn from(game: Heading) -> Summary {
        let seat = |color: Color| game.seats[color as usize].clone();
        let seated = |color: Color| {
            let accepted = !game.awaited[color as usize];
            seat(color).map(|player| Seated { player, color: shade(color), accepted })
        };
        Summary {
            status: match game.outcome {
                Some(_) => Stage::Finished,
                None if game.seats.contains(&None) => Stage::Open,
                None => Stage::Running,
            },
            players: [game.first, !game.first].map(seated).into(),
            result: game.outcome.map(|outcome| {
                Ending::of(outcome, outcome.winner().and_then(seat).map(|winner| winner.id))
            }),
            match_id: game.id,
            game_id: game.variant.name(),
            created_by: game.creator,
            rated: game.rated,
            tournament_id: game.tournament,
            move_count: game.plies,
            fen: game.fen,
            created_at: timestamp(game.created),
            ended_at: game.ended.map(timestamp),
        }
    }
}

/// Both clocks as they stand now, in milliseconds.
#[derive(Serialize, ToSchema)]
pub(crate) struct Clocks {
    /// Such as `5m` or `10s+100ms`.
    control: String,
    light: u64,
    dark: u64,
}

/// A match with its moves.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Record {
    #[serde(flatten)]
    summary: Summary,
    sequence: usize,
    start_fen: String,
    /// The number of moves that the match was made with, which its players did not choose.
    preset_moves: usize,
    /// The side to move: `dark` or `light`.
    turn: &'static str,
    /// The number of moves that `moves` leaves out at the start.
    moves_from: usize,
    moves: Vec<Step>,
    /// Empty unless the match is running.
    legal_moves: Vec<Step>,
    moves_until_draw: Option<u32>,
    clock: Option<Clocks>,
}

impl Record {
    pub(crate) fn of(game: &Match, known: usize) -> Record {
        let board = game.referee.game();
        let millis = |color| game.clock(color).unwrap_or_default().as_millis() as u64;
        Record {
            summary: Heading::of(game).into(),
            sequence: game.sequence(),
            start_fen: board.start().fen(),
            preset_moves: game.preset_plies,
            turn: shade(game.turn()),
            moves_from: known.min(board.history().len()),
            moves: Step::played(board, known),
            legal_moves: game.mover().map(|_| Step::legal(board.position())).unwrap_or_default(),
            moves_until_draw: board.plies_until_draw(),
            clock: clock_text(game.referee.time_control()).map(|control| Clocks {
                control,
                light: millis(Color::White),
                dark: millis(Color::Black),
            }),
        }
    }
}
