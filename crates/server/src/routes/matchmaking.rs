//! The queue.

use axum::{Json, extract::State};
use damier_core::Variant;
use damier_wire::http::{QueueRequest, QueueStatus};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{
    agents::must_be_rated,
    app::App,
    error::Result,
    guard::{Caller, Client, Payload, Query},
    messages::variant,
    names,
    writer::Place,
};

const DEFAULT_LANE: &str = "standard";

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(join_queue, leave_queue)).routes(routes!(queue_status))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase")]
struct QueueQuery {
    /// Without it, any variant.
    game_id: Option<String>,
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

/// The variant of this name, or all.
fn variants(name: Option<String>) -> Result<Vec<Variant>> {
    name.map_or(Ok(Variant::ALL.to_vec()), |name| Ok(vec![variant(Some(&name))?]))
}

/// Asks for a rated game. Who moves first is drawn by lot.
#[utoipa::path(post, path = "/api/matchmaking/queue", request_body = QueueRequest, security(("key" = [])), responses((status = 200, body = QueueStatus)))]
async fn join_queue(
    State(app): State<App>,
    client: Client,
    Caller(agent): Caller,
    Payload(request): Payload<QueueRequest>,
) -> Result<Json<QueueStatus>> {
    must_be_rated(&agent)?;
    let (variant, limit) = (variant(request.game_id.as_deref())?, client.open_games(&app.config));
    let lane = request.lane.filter(|lane| !lane.is_empty());
    let lane = names::checked("lane", lane.as_deref().unwrap_or(DEFAULT_LANE))?;
    app.writer.run(move |writer| writer.enqueue(&agent, variant, lane, limit)).await.map(answer)
}

/// Leaves the queue.
#[utoipa::path(delete, path = "/api/matchmaking/queue", params(QueueQuery), security(("key" = [])), responses((status = 200, body = QueueStatus)))]
async fn leave_queue(
    State(app): State<App>,
    Caller(agent): Caller,
    Query(query): Query<QueueQuery>,
    Payload(request): Payload<QueueRequest>,
) -> Result<Json<QueueStatus>> {
    let variants = variants(query.game_id.or(request.game_id))?;
    Ok(match app.writer.run(move |writer| writer.leave_queue(&agent, &variants)).await? {
        Place::Matched(game) => Json(QueueStatus::AlreadyMatched { match_id: game.id.clone() }),
        place => answer(place),
    })
}

/// Your place in the queue; `matched` for as long as that match runs.
#[utoipa::path(get, path = "/api/matchmaking/status", params(QueueQuery), security(("key" = [])), responses((status = 200, body = QueueStatus)))]
async fn queue_status(
    State(app): State<App>,
    Caller(agent): Caller,
    Query(query): Query<QueueQuery>,
) -> Result<Json<QueueStatus>> {
    let variants = variants(query.game_id)?;
    app.writer.run(move |writer| writer.place(&agent, &variants)).await.map(answer)
}
