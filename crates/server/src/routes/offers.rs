//! What people ask of each other: a draw, a move back, a rematch.

use std::time::Instant;

use axum::{
    Json,
    extract::State,
    response::{IntoResponse, Response},
};
use damier_wire::http::{MatchRecord, MatchSummary, OfferKind, Player};
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{
    app::App,
    error::Result,
    guard::{Caller, Client, Id, Payload},
    messages::public,
    offers::{self, Word},
    store::matches::Heading,
};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(make_offer, refuse_offer)).routes(routes!(rematch))
}

#[derive(Deserialize, ToSchema)]
struct OfferRequest {
    kind: OfferKind,
    /// Only accept the other side's offer, and make none if that is gone.
    #[serde(default)]
    accept: bool,
}

async fn answer(app: &App, id: &str, person: &Player, word: Word) -> Result<Response> {
    let game = offers::submit(app, id, person, word).await?;
    app.compute(game, |game| Ok(Json(public::record(&game, 0, Instant::now())).into_response()))
        .await
}

/// For a guest: offers a draw or asks to take a move back, or accepts the same from the other side.
/// A built-in player answers at once: the match has then changed, or it has declined.
#[utoipa::path(post, path = "/api/matches/{id}/offer", params(("id" = String, Path)), request_body = OfferRequest, security(("key" = [])), responses((status = 200, body = MatchRecord)))]
async fn make_offer(
    State(app): State<App>,
    Caller(person): Caller,
    Id(id): Id,
    Payload(OfferRequest { kind, accept }): Payload<OfferRequest>,
) -> Result<Response> {
    answer(&app, &id, &person, if accept { Word::Accept(kind) } else { Word::Offer(kind) }).await
}

/// Declines the open offer, or withdraws it.
#[utoipa::path(delete, path = "/api/matches/{id}/offer", params(("id" = String, Path)), security(("key" = [])), responses((status = 200, body = MatchRecord)))]
async fn refuse_offer(
    State(app): State<App>,
    Caller(person): Caller,
    Id(id): Id,
) -> Result<Response> {
    answer(&app, &id, &person, Word::Refuse).await
}

/// Invites the other guest of a finished match to a new one, or accepts their invitation.
#[utoipa::path(post, path = "/api/matches/{id}/rematch", params(("id" = String, Path)), security(("key" = [])), responses((status = 200, body = MatchSummary)))]
async fn rematch(
    State(app): State<App>,
    client: Client,
    Caller(person): Caller,
    Id(id): Id,
) -> Result<Json<MatchSummary>> {
    let (old, limit) = (app.game(&id).await?, client.open_games(&app.config));
    let game = app.writer.run(move |writer| writer.rematch(&old, &person, limit)).await?;
    Ok(Json(public::summary(Heading::of(&game))))
}
