//! A player's state and actions.

use std::time::Instant;

use axum::{Json, body::Body, extract::State};
use damier_arena::protocol::action::ActionMessage;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{
    app::App,
    config::MAX_BODY,
    desk::Attempt,
    error::Result,
    guard::{self, Caller, Id, Query},
    messages::state::{PlayerState, Status},
};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(state)).routes(routes!(act))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Patience {
    /// Hold the answer for up to 30 s, until your turn or the end. `afterSequence` may be sent too,
    /// and changes nothing: a turn that is yours is never held back.
    wait: Option<bool>,
}

/// The match as you see it.
#[utoipa::path(get, path = "/api/matches/{id}/state", params(("id" = String, Path), Patience), security(("key" = [])), responses((status = 200, body = PlayerState)))]
async fn state(
    State(app): State<App>,
    Caller(agent): Caller,
    Id(id): Id,
    Query(query): Query<Patience>,
) -> Result<Json<PlayerState>> {
    let mut feed = app.feed(&id).await?;
    feed.borrow().side_of(&agent.id)?;
    if query.wait == Some(true) {
        let is_news = |status| matches!(status, Status::YourTurn | Status::GameOver);
        app.hold(feed.wait_for(|game| is_news(Status::of(game, &agent.id)))).await;
    }
    let game = feed.borrow().clone();
    Ok(Json(PlayerState::of(&game, game.side_of(&agent.id)?, &app.config)))
}

#[derive(Deserialize, ToSchema)]
struct Submission {
    /// That of the state which this answers.
    sequence: usize,
    /// On a WebSocket it is called `payload`.
    #[serde(alias = "payload")]
    action: ActionMessage,
}

/// Reads what a player sent. What is wrong with it is told only after who may send it.
pub(super) fn attempt(json: &[u8]) -> Attempt {
    let said = guard::parse(json).map(|Submission { sequence, action }| (sequence, action));
    Attempt { said, received: Instant::now() }
}

#[derive(Serialize, ToSchema)]
struct Accepted {
    success: bool,
    state: PlayerState,
}

/// Moves or resigns. Once this is answered with success, the action is on disk.
#[utoipa::path(post, path = "/api/matches/{id}/action", params(("id" = String, Path)), request_body = Submission, security(("key" = [])), responses((status = 200, body = Accepted)))]
async fn act(
    State(app): State<App>,
    Caller(agent): Caller,
    Id(id): Id,
    body: Body,
) -> Result<Json<Accepted>> {
    let (attempt, actor) = (attempt(&guard::bytes(body, MAX_BODY).await?), agent.clone());
    let game = app.desk.run(move |desk| desk.act(&id, &actor, attempt)).await?;
    let state = PlayerState::of(&game, game.side_of(&agent.id)?, &app.config);
    Ok(Json(Accepted { success: true, state }))
}
