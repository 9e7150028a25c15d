//! The variants, their rules and their leaderboards.

use axum::{Json, extract::State};
use damier_core::{Position, Variant, rules};
use damier_wire::{
    http::{Color, Leaderboard},
    rulebook,
};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{
    app::App,
    error::{ApiError, Result},
    guard::{Id, Query},
    levels,
    messages::{diagram::Diagram, page_size, variant},
    store::ratings,
};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(games))
        .routes(routes!(game_rules))
        .routes(routes!(game_strategy))
        .routes(routes!(leaderboard))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
#[schema(as = Variant)]
struct GameInfo {
    /// The `gameId` of other routes.
    id: &'static str,
    name: String,
    group: Group,
    /// Columns, and on a square board rows.
    size: u8,
    diagram: Diagram,
    /// Whether a side that can capture must.
    must_capture: bool,
    first_mover: Color,
    start_fen: String,
    /// Whether its players write squares like `c3`.
    algebraic: bool,
    /// The rules in a few lines.
    summary: Vec<String>,
}

/// Where a variant stands in a list for choosing one.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = VariantGroup)]
enum Group {
    Common,
    Regional,
    Other,
}

/// The variants.
#[utoipa::path(get, path = "/api/games", responses((status = 200, body = [GameInfo])))]
async fn games() -> Json<Vec<GameInfo>> {
    let info = |&variant: &Variant| GameInfo {
        id: variant.name(),
        name: variant.name()[..1].to_uppercase() + &variant.name()[1..],
        group: match rules::of(variant).group {
            rules::Group::Common => Group::Common,
            rules::Group::Regional => Group::Regional,
            rules::Group::Other => Group::Other,
        },
        size: variant.size(),
        diagram: Diagram::of(variant),
        must_capture: rules::of(variant).must_capture,
        first_mover: variant.first_mover().into(),
        start_fen: Position::new(variant).fen(),
        algebraic: rules::of(variant).algebraic,
        summary: rulebook::summary(variant),
    };
    Json(Variant::ALL.iter().map(info).collect())
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Rules {
    game_id: &'static str,
    version: &'static str,
    /// Markdown.
    content: String,
}

/// A variant's rules and the format of actions, for a language model to play from.
#[utoipa::path(get, path = "/api/games/{gameId}/rules", params(("gameId" = String, Path)), responses((status = 200, body = Rules)))]
async fn game_rules(Id(name): Id) -> Result<Json<Rules>> {
    let variant = named_variant(&name)?;
    let content = rulebook::markdown(variant);
    Ok(Json(Rules { game_id: variant.name(), version: rulebook::VERSION, content }))
}

fn named_variant(name: &str) -> Result<Variant> {
    name.parse().map_err(|error| ApiError::missing("unknown_game", error))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Strategy {
    game_id: &'static str,
    /// Markdown.
    content: String,
}

/// A few hints on playing a variant.
#[utoipa::path(get, path = "/api/games/{gameId}/strategy", params(("gameId" = String, Path)), responses((status = 200, body = Strategy)))]
async fn game_strategy(Id(name): Id) -> Result<Json<Strategy>> {
    let variant = named_variant(&name)?;
    Ok(Json(Strategy { game_id: variant.name(), content: rulebook::strategy(variant) }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase")]
struct LeaderboardQuery {
    /// Without it, the list of each variant in turn.
    game_id: Option<String>,
    /// For each variant; 50 by default, up to 200.
    limit: Option<u32>,
    offset: Option<u32>,
}

/// The highest ratings, and the fixed ones of the engine's levels.
#[utoipa::path(get, path = "/api/leaderboard", params(LeaderboardQuery), responses((status = 200, body = Leaderboard)))]
async fn leaderboard(
    State(app): State<App>,
    Query(query): Query<LeaderboardQuery>,
) -> Result<Json<Leaderboard>> {
    let variants = match query.game_id {
        Some(name) => vec![variant(Some(&name))?],
        None => Variant::ALL.to_vec(),
    };
    let (limit, offset) = (page_size(query.limit)?, query.offset.unwrap_or(0));
    let levels = variants.iter().copied().flat_map(levels::of).collect();
    let lists: Vec<_> = app
        .read(move |db| {
            variants.iter().map(|&variant| ratings::best(db, variant, limit, offset)).collect()
        })
        .await?;
    Ok(Json(Leaderboard { ratings: lists.into_iter().flatten().collect(), levels }))
}
