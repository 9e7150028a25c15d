//! A match as anybody may see it.

use std::time::Instant;

use damier_core::Color;
use damier_wire::http::{Clocks, Ending, MatchRecord, MatchSummary, Seat, Stage, Step};

use super::{clock_text, timestamp};
use crate::{game::Match, store::matches::Heading};

pub(crate) fn summary(game: Heading) -> MatchSummary {
    let player = |color: Color| game.seats[color as usize].clone();
    let seat = |color: Color| {
        let accepted = !game.awaited[color as usize];
        player(color).map(|player| Seat { player, color: color.into(), accepted })
    };
    MatchSummary {
        status: match game.outcome {
            Some(_) => Stage::Finished,
            None if game.seats.contains(&None) => Stage::Open,
            None => Stage::Running,
        },
        players: [game.first, !game.first].map(seat).into(),
        result: game.outcome.map(|outcome| {
            Ending::of(outcome, outcome.winner().and_then(player).map(|winner| winner.id))
        }),
        match_id: game.id,
        game_id: game.variant.name().into(),
        created_by: game.creator,
        rated: game.rated,
        tournament_id: game.tournament,
        move_count: game.plies,
        fen: game.fen,
        created_at: timestamp(game.created),
        ended_at: game.ended.map(timestamp),
    }
}

/// A match with its moves after the first `known`.
pub(crate) fn record(game: &Match, known: usize, now: Instant) -> MatchRecord {
    let board = game.referee.game();
    let millis = |color| game.clock(color, now).unwrap_or_default().as_millis() as u64;
    MatchRecord {
        summary: summary(Heading::of(game)),
        sequence: game.sequence(),
        start_fen: board.start().fen(),
        preset_moves: game.preset_plies,
        turn: game.turn().into(),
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
