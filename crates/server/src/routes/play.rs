//! A player's state and actions.

use std::time::Instant;

use axum::{
    Json,
    body::Body,
    extract::State,
    response::{IntoResponse, Response},
};
use damier_wire::http::Submission;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{
    actions::{self, Attempt},
    app::App,
    config::MAX_BODY,
    error::Result,
    guard::{Caller, Client, Id, Query},
    messages::state::{PlayerState, Status},
    time::Moment,
};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(state)).routes(routes!(act))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct StateQuery {
    /// Hold the answer for up to 30 s, until your turn or the end. `afterSequence` may be sent too,
    /// and changes nothing: a turn that is yours is never held back.
    wait: Option<bool>,
}

/// The match as you see it.
#[utoipa::path(get, path = "/api/matches/{id}/state", params(("id" = String, Path), StateQuery), security(("key" = [])), responses((status = 200, body = PlayerState)))]
async fn state(
    State(app): State<App>,
    client: Client,
    Caller(agent): Caller,
    Id(id): Id,
    Query(query): Query<StateQuery>,
) -> Result<Response> {
    let mut feed = app.feed(&id).await?;
    feed.borrow().side_of(&agent.id)?;
    if query.wait == Some(true) {
        let is_news = |status| matches!(status, Status::YourTurn | Status::GameOver);
        app.hold(feed.wait_for(|game| is_news(Status::of(game, &agent.id)))).await;
    }
    let game = feed.borrow().clone();
    let abandon_after = app.config.abandon_after;
    app.compute(game, move |game| {
        let state =
            PlayerState::of(&game, game.side_of(&agent.id)?, &client, abandon_after, Moment::now());
        Ok(Json(state).into_response())
    })
    .await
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
    client: Client,
    Caller(agent): Caller,
    Id(id): Id,
    body: Body,
) -> Result<Response> {
    let attempt = Attempt::read(&app.uploads.read(body, MAX_BODY).await?, Instant::now());
    let game = actions::submit(&app, &id, &agent, attempt).await?;
    let abandon_after = app.config.abandon_after;
    app.compute(game, move |game| {
        let state =
            PlayerState::of(&game, game.side_of(&agent.id)?, &client, abandon_after, Moment::now());
        Ok(Json(Accepted { success: true, state }).into_response())
    })
    .await
}
