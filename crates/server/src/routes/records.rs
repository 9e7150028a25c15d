//! What anybody may read of matches.

use std::time::Instant;

use axum::{
    Json,
    extract::State,
    http::header,
    response::{IntoResponse, Response},
};
use damier_pdn::collection::{FilterError, ResultFilter};
use damier_wire::http::{MatchRecord, MatchSummary, Stage};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{
    app::App,
    error::{ApiError, Result},
    guard::{Id, Query},
    messages::{cut_page, page_size, public, variant},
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
    /// `light`, `dark` or `draw`; or with a player, `win` or `loss`.
    result: Option<String>,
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
    let result = query.result.map(|text| text.parse()).transpose().map_err(ApiError::invalid)?;
    if matches!(result, Some(ResultFilter::Win | ResultFilter::Loss)) && query.player.is_none() {
        return Err(ApiError::invalid(FilterError::NoPlayer));
    }
    let filter = Filter {
        result,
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
    let text = app.compute(app.game(&id).await?, |game| Ok(public::pdn(&game, None))).await?;
    Ok(([(header::CONTENT_DISPOSITION, format!("attachment; filename=\"{id}.pdn\""))], text))
}
