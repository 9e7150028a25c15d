//! What anybody may know of a player.

use axum::{Json, extract::State};
use damier_core::Variant;
use damier_wire::http::{Player, Rating, Role};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{
    app::App,
    bots,
    error::Result,
    guard::{Id, Query},
    messages::timestamp,
    store::{agents, matches, ratings},
};

const MAX_FOUND: u32 = 20;
/// The latest games that a rating's history has.
const MAX_HISTORY: u32 = 500;

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(find_players)).routes(routes!(profile))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct PlayersQuery {
    /// A part of the name, in any letter case.
    search: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Players {
    players: Vec<Player>,
}

/// Up to 20 agents by their names, the newest first.
#[utoipa::path(get, path = "/api/players", params(PlayersQuery), responses((status = 200, body = Players)))]
async fn find_players(
    State(app): State<App>,
    Query(query): Query<PlayersQuery>,
) -> Result<Json<Players>> {
    let text = query.search.unwrap_or_default();
    let found = app.read(move |db| agents::search_exact_first(db, text.trim(), MAX_FOUND)).await?;
    Ok(Json(Players { players: found }))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct RatingPoint {
    match_id: String,
    ended_at: String,
    /// After that game.
    rating: i32,
}

#[derive(Serialize, ToSchema)]
struct RatingHistory {
    now: Rating,
    /// After each of its last 500 rated games, the oldest first.
    points: Vec<RatingPoint>,
}

#[derive(Serialize, ToSchema)]
struct Profile {
    player: Player,
    #[schema(required)]
    model: Option<String>,
    connected: bool,
    /// For each variant in which it has played rated games.
    ratings: Vec<RatingHistory>,
}

/// An agent, a guest or a built-in player, with its ratings.
#[utoipa::path(get, path = "/api/players/{id}", params(("id" = String, Path)), responses((status = 200, body = Profile)))]
async fn profile(State(app): State<App>, Id(id): Id) -> Result<Json<Profile>> {
    let connected = app.presence.is_connected(&id);
    let read = app.read(move |db| {
        let is_built_in = Player::role_of(&id) == Role::BuiltIn;
        let player = if is_built_in { bots::named(&id)? } else { agents::get(db, &id)? };
        let mut histories = Vec::new();
        for &variant in Variant::ALL {
            let Some(now) = ratings::of(db, variant, &player.id)? else { continue };
            let games = matches::rated_games(db, &player.id, variant, MAX_HISTORY.min(now.games))?;
            let points = games.into_iter().rev().map(|game| RatingPoint {
                match_id: game.id,
                ended_at: timestamp(game.ended),
                rating: game.rating,
            });
            histories.push(RatingHistory { now, points: points.collect() });
        }
        Ok(Profile { model: agents::model(db, &player.id)?, player, connected, ratings: histories })
    });
    read.await.map(Json)
}
