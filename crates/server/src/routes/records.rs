//! What anybody may read of matches.

use std::time::Instant;

use axum::{
    Json,
    extract::State,
    http::header,
    response::{IntoResponse, Response},
};
use damier_core::{Color, Reason};
use damier_pdn::tags;
use damier_wire::http::{MatchRecord, MatchSummary, Stage};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{
    app::App,
    error::{ApiError, Result},
    game::Match,
    guard::{Id, Query},
    messages::{cut_page, page_size, public, timestamp, variant},
    store::matches::{self, Filter},
};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(list_matches)).routes(routes!(record)).routes(routes!(pdn))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase")]
struct ListQuery {
    /// `running` or `finished`.
    #[param(value_type = Option<String>)]
    status: Option<Stage>,
    game_id: Option<String>,
    /// A player's id.
    player: Option<String>,
    /// The `next` of the page before.
    before: Option<i64>,
    /// 50 by default, up to 200.
    limit: Option<u32>,
}

#[derive(Serialize, ToSchema)]
struct Matches {
    matches: Vec<MatchSummary>,
    /// Null on the last page.
    #[schema(required)]
    next: Option<i64>,
}

/// Matches, the newest first.
#[utoipa::path(get, path = "/api/matches", params(ListQuery), responses((status = 200, body = Matches)))]
async fn list_matches(
    State(app): State<App>,
    Query(query): Query<ListQuery>,
) -> Result<Json<Matches>> {
    if matches!(query.status, Some(Stage::Open | Stage::Cancelled)) {
        return Err(ApiError::invalid("invitations are not listed: status is running or finished"));
    }
    let limit = page_size(query.limit)?;
    let filter = Filter {
        finished: query.status.map(|stage| stage == Stage::Finished),
        variant: query.game_id.map(|name| variant(Some(&name))).transpose()?,
        player: query.player,
        before: query.before.unwrap_or(i64::MAX),
        limit: limit + 1,
    };
    let mut found = app.read(move |db| matches::list(db, &filter)).await?;
    let next = cut_page(&mut found, limit, |last| last.number);
    Ok(Json(Matches { matches: found.into_iter().map(public::summary).collect(), next }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase")]
struct RecordQuery {
    /// Leave out this many moves at the start.
    moves_from: Option<usize>,
}

/// A match with its moves.
#[utoipa::path(get, path = "/api/matches/{id}", params(("id" = String, Path), RecordQuery), responses((status = 200, body = MatchRecord)))]
async fn record(
    State(app): State<App>,
    Id(id): Id,
    Query(known): Query<RecordQuery>,
) -> Result<Response> {
    let known = known.moves_from.unwrap_or(0);
    let game = app.game(&id).await?;
    app.compute(game, move |game| {
        Ok(Json(public::record(&game, known, Instant::now())).into_response())
    })
    .await
}

/// A match as PDN, finished or not.
#[utoipa::path(get, path = "/api/matches/{id}/pdn", params(("id" = String, Path)), responses((status = 200, body = String, content_type = "text/plain")))]
async fn pdn(State(app): State<App>, Id(id): Id) -> Result<impl IntoResponse> {
    let text = app.compute(app.game(&id).await?, |game| Ok(pdn_text(&game))).await?;
    Ok(([(header::CONTENT_DISPOSITION, format!("attachment; filename=\"{id}.pdn\""))], text))
}

fn pdn_text(game: &Match) -> String {
    let date = timestamp(game.created)[..10].replace('-', ".");
    let event = if game.rated { "Rated game" } else { "Casual game" };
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
