//! A match as one of its players sees it.

use std::time::Duration;

use damier_core::{Color, Reason};
use damier_wire::view::{ClockView, View};
use serde::Serialize;
use utoipa::ToSchema;

use super::timestamp;
use crate::{
    game::{Match, RatingChange},
    guard::Client,
    time::Moment,
};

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
    /// `win`, `loss`, `draw` or `void`.
    outcome: &'static str,
}

/// What is said once a game is over.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct GameOver {
    results: Vec<PlayerResult>,
    reason: &'static str,
    /// The page that shows the game.
    replay_url: String,
    /// Yours, after a rated game.
    #[serde(skip_serializing_if = "Option::is_none")]
    rating: Option<RatingChange>,
}

impl GameOver {
    pub(crate) fn of(game: &Match, receiver: Color, client: &Client) -> Option<GameOver> {
        let outcome = game.referee.outcome()?;
        let result = |color: Color| PlayerResult {
            agent_id: game.ids()[color as usize].into(),
            outcome: match outcome.winner() {
                None if outcome.reason() == Reason::Void => "void",
                None => "draw",
                Some(winner) if winner == color => "win",
                Some(_) => "loss",
            },
        };
        Some(GameOver {
            results: game.order().map(result).into(),
            reason: outcome.reason().name(),
            replay_url: client.url(&format!("/game/{}", game.id)),
            rating: game.ratings.map(|ratings| ratings[receiver as usize]),
        })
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
    /// On your turn: when the game ends unless you have acted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) turn_ends_at: Option<String>,
    #[serde(flatten)]
    end: Option<GameOver>,
}

impl PlayerState {
    pub(crate) fn of(
        game: &Match,
        color: Color,
        client: &Client,
        abandon_after: Duration,
        now: Moment,
    ) -> PlayerState {
        let status = Status::of(game, game.ids()[color as usize]);
        let mut view = View::of(&game.referee, color, game.ids(), &game.id);
        let millis = |color| Some(game.clock(color, now.instant)?.as_millis() as u64);
        view.clock =
            millis(color).zip(millis(!color)).map(|(you, opponent)| ClockView { you, opponent });
        if status == Status::NotStarted {
            (view.is_your_turn, view.legal_moves) = (false, None);
        }
        let deadline = game.deadline(abandon_after).filter(|_| status == Status::YourTurn);
        let left = deadline.map(|(end, _)| end.saturating_duration_since(now.instant));
        PlayerState {
            status,
            match_id: game.id.clone(),
            game_id: game.variant().name(),
            sequence: game.sequence(),
            view,
            turn_ends_at: left.map(|left| timestamp(now.date + left)),
            end: GameOver::of(game, color, client),
        }
    }
}
