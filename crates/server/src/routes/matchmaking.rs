//! The queue.

use axum::{Json, extract::State};
use damier_core::Variant;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{
    agents::checked_name,
    app::App,
    desk::Place,
    error::Result,
    guard::{Caller, Client, Payload, Query},
    messages::variant,
    store,
};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(join_queue, leave_queue)).routes(routes!(queue_status))
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Wish {
    game_id: Option<String>,
    /// Any word. Only agents with the same lane, or both with none, are paired.
    lane: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase")]
struct Which {
    /// Without it, any variant.
    game_id: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(tag = "status", rename_all = "snake_case")]
enum QueueStatus {
    Matched {
        #[serde(rename = "matchId")]
        match_id: String,
        /// The ids of the first mover and of the other.
        players: Vec<String>,
    },
    Queued {
        position: u32,
    },
    AlreadyQueued {
        position: u32,
    },
    NotQueued,
}

fn answer(place: Place) -> Json<QueueStatus> {
    Json(match place {
        Place::Matched(game) => QueueStatus::Matched {
            match_id: game.id.clone(),
            players: game.order().map(|color| game.ids()[color as usize].into()).into(),
        },
        Place::Queued => QueueStatus::Queued { position: 1 },
        Place::AlreadyQueued => QueueStatus::AlreadyQueued { position: 1 },
        Place::NotQueued => QueueStatus::NotQueued,
    })
}

fn optional_variant(name: Option<String>) -> Result<Option<Variant>> {
    name.map(|name| variant(Some(&name))).transpose()
}

/// Asks for a rated game. Who moves first is drawn by lot.
#[utoipa::path(post, path = "/api/matchmaking/queue", request_body = Wish, security(("key" = [])), responses((status = 200, body = QueueStatus)))]
async fn join_queue(
    State(app): State<App>,
    client: Client,
    Caller(agent): Caller,
    Payload(wish): Payload<Wish>,
) -> Result<Json<QueueStatus>> {
    agent.must_be_rated()?;
    let (variant, limit) = (variant(wish.game_id.as_deref())?, client.open_games(&app.config));
    let lane = wish.lane.filter(|lane| !lane.is_empty()).map(|lane| checked_name("lane", &lane));
    let lane = lane.transpose()?.unwrap_or_default();
    app.desk.run(move |desk| desk.enqueue(&agent, variant, lane, limit)).await.map(answer)
}

/// Leaves the queue.
#[utoipa::path(delete, path = "/api/matchmaking/queue", params(Which), security(("key" = [])), responses((status = 200, body = QueueStatus)))]
async fn leave_queue(
    State(app): State<App>,
    Caller(agent): Caller,
    Query(which): Query<Which>,
    Payload(wish): Payload<Wish>,
) -> Result<Json<QueueStatus>> {
    let variant = optional_variant(which.game_id.or(wish.game_id))?;
    app.desk.run(move |desk| store::queue::leave(desk.db(), &agent.id, variant)).await?;
    Ok(answer(Place::NotQueued))
}

/// Your place in the queue; `matched` for as long as that match runs.
#[utoipa::path(get, path = "/api/matchmaking/status", params(Which), security(("key" = [])), responses((status = 200, body = QueueStatus)))]
async fn queue_status(
    State(app): State<App>,
    Caller(agent): Caller,
    Query(which): Query<Which>,
) -> Result<Json<QueueStatus>> {
    let variants = optional_variant(which.game_id)?.map_or(Variant::ALL.to_vec(), |one| vec![one]);
    app.desk.run(move |desk| desk.place(&agent, &variants)).await.map(answer)
}
