//! A match as one of its players sees it.

use std::time::{Instant, SystemTime};

use damier_arena::protocol::view::{ClockView, View};
use damier_core::Color;
use serde::Serialize;
use utoipa::ToSchema;

use super::timestamp;
use crate::{Config, game::Match};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    NotStarted,
    Waiting,
    YourTurn,
    GameOver,
}

impl Status {
    pub(crate) fn of(game: &Match, player: &str) -> Status {
        match game.mover() {
            Some(mover) if mover.id == player => Status::YourTurn,
            Some(_) => Status::Waiting,
            None if game.is_over() => Status::GameOver,
            None => Status::NotStarted,
        }
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PlayerResult {
    agent_id: String,
    /// `win`, `loss` or `draw`.
    outcome: &'static str,
}

/// What is said once a game is over.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct GameOver {
    results: Vec<PlayerResult>,
    reason: &'static str,
    /// The page that shows the game, relative to the server.
    replay_url: String,
}

impl GameOver {
    pub(crate) fn of(game: &Match) -> Option<GameOver> {
        let outcome = game.referee.outcome()?;
        let result = |color: Color| PlayerResult {
            agent_id: game.ids()[color as usize].into(),
            outcome: outcome.winner().map_or("draw", |w| if w == color { "win" } else { "loss" }),
        };
        let (results, reason) = (game.order().map(result).into(), outcome.reason().name());
        Some(GameOver { results, reason, replay_url: format!("/game/{}", game.id) })
    }
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct PlayerState {
    status: Status,
    match_id: String,
    game_id: &'static str,
    pub(crate) sequence: usize,
    pub(crate) view: View,
    /// On your turn: when you lose by not moving.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) turn_ends_at: Option<String>,
    #[serde(flatten)]
    end: Option<GameOver>,
}

impl PlayerState {
    pub(crate) fn of(game: &Match, color: Color, config: &Config) -> PlayerState {
        let status = Status::of(game, game.ids()[color as usize]);
        let mut view = View::of(&game.referee, color, game.ids(), &game.id);
        let millis = |color| Some(game.clock(color)?.as_millis() as u64);
        view.clock =
            millis(color).zip(millis(!color)).map(|(you, opponent)| ClockView { you, opponent });
        if status == Status::NotStarted {
            (view.is_your_turn, view.legal_moves) = (false, None);
        }
        let deadline = game.deadline(config.abandon_after).filter(|_| status == Status::YourTurn);
        let left = deadline.map(|(end, _)| end.saturating_duration_since(Instant::now()));
        PlayerState {
            status,
            match_id: game.id.clone(),
            game_id: game.variant().name(),
            sequence: game.sequence(),
            view,
            turn_ends_at: left.map(|left| timestamp(SystemTime::now() + left)),
            end: GameOver::of(game),
        }
    }
}
