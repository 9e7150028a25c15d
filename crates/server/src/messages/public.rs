//! A match as anybody may see it.

use std::time::Instant;

use damier_core::{Color, Reason};
use damier_pdn::tags;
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
        offer: game.offer.filter(|_| !game.is_over()),
    }
}

/// A match as PDN, finished or not, perhaps under the name of its tournament.
pub(crate) fn pdn(game: &Match, event: Option<&str>) -> String {
    let date = timestamp(game.created)[..10].replace('-', ".");
    let event = event.unwrap_or(if game.rated { "Rated game" } else { "Casual game" });
    let mut tags = vec![("Event", event), ("Site", "Damier arena"), ("Date", &date)];
    let name = |color: Color| {
        let accepted = game.seat(color).filter(|_| !game.awaited[color as usize]);
        accepted.map_or("?", |player| player.name.as_str())
    };
    tags.extend(game.order().map(|color| (tags::player(color), name(color))));
    let mut text = String::new();
    let outcome = game.referee.outcome().filter(|outcome| outcome.reason() != Reason::Void);
    damier_pdn::write_game(&mut text, &tags, game.referee.game(), outcome);
    text
}
