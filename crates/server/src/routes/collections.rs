//! Collections of games: their lists, their opening explorer, and single games with all annotations.

use axum::{Json, body::Body, extract::State, response::Response};
use damier_core::Color;
use damier_pdn::{
    GameResult,
    collection::{Filter, Heading},
};
use damier_wire::http::Step;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::study::answer;
use crate::{
    app::App,
    collections::{ARENA, HOST_FILES},
    config::MAX_COLLECTION,
    error::{ApiError, Result},
    guard::{self, Id, Query},
    messages::{line, page_size, tree::GameTree, variant},
};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_collections, add_collection))
        .routes(routes!(search_collection))
        .routes(routes!(collected_game))
        .routes(routes!(export_tree))
}

#[derive(Serialize, ToSchema)]
struct CollectionName {
    id: &'static str,
    name: String,
}

/// The collections that everybody has: the arena's finished games, and those of `serve --games`.
#[utoipa::path(get, path = "/api/collections", responses((status = 200, body = [CollectionName])))]
async fn list_collections(State(app): State<App>) -> Json<Vec<CollectionName>> {
    let files = app.collections.host_files.iter();
    let files = files.map(|(name, _)| CollectionName { id: HOST_FILES, name: name.clone() });
    Json(files.chain([CollectionName { id: ARENA, name: "This arena's games".into() }]).collect())
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase")]
struct UploadQuery {
    /// The variant of games that name none, unless their moves fit another better.
    game_id: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct UploadedCollection {
    id: String,
    games: usize,
}

/// Reads a PDN file of up to 16 MiB and 50,000 games, sent as it is. It is kept in memory until
/// others need the room; after a 404, send it again.
#[utoipa::path(post, path = "/api/collections", params(UploadQuery), request_body(content = String, content_type = "text/plain"), responses((status = 200, body = UploadedCollection)))]
async fn add_collection(
    State(app): State<App>,
    Query(query): Query<UploadQuery>,
    body: Body,
) -> Result<Response> {
    let chosen = query.game_id.map(|name| variant(Some(&name))).transpose()?;
    let (file, own) = (app.uploads.read(body, MAX_COLLECTION).await?, app.clone());
    answer(&app.bulk, move |_, progress| {
        let (id, games) = own.collections.add(&file, chosen, progress)?;
        Ok(UploadedCollection { id, games })
    })
    .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase")]
struct SearchQuery {
    /// A part of either player's name, in any letter case.
    player: Option<String>,
    /// A part of the event's name.
    event: Option<String>,
    /// `light`, `dark` or `draw`; or with a player, `win` or `loss`.
    result: Option<String>,
    /// Like `1996` or `1990-1999`.
    year: Option<String>,
    /// Only the games that reach this position, and the moves played in it.
    fen: Option<String>,
    /// The variant of `fen`.
    game_id: Option<String>,
    offset: Option<usize>,
    /// 50 by default, up to 200.
    limit: Option<u32>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct ListedGame {
    /// Its place in the collection, from 1.
    number: usize,
    #[schema(required)]
    game_id: Option<&'static str>,
    /// The tags of these names; empty where there is none.
    white: String,
    black: String,
    event: String,
    date: String,
    round: String,
    /// `light`, `dark` or `draw`.
    #[schema(required)]
    result: Option<&'static str>,
    plies: u32,
}

impl From<Heading<'_>> for ListedGame {
    fn from(game: Heading) -> ListedGame {
        let [white, black, event, date, round] = game.tags.map(String::from);
        let result = game.result.map(|result| match result {
            GameResult::Win(Color::White) => "light",
            GameResult::Win(Color::Black) => "dark",
            GameResult::Draw => "draw",
        });
        let game_id = game.variant.map(|variant| variant.name());
        ListedGame {
            number: game.index + 1,
            game_id,
            white,
            black,
            event,
            date,
            round,
            result,
            plies: game.plies,
        }
    }
}

#[derive(Serialize, ToSchema)]
struct ExploredMove {
    step: Step,
    /// Also those without a result.
    games: u32,
    /// White's wins.
    white: u32,
    draws: u32,
    black: u32,
}

#[derive(Serialize, ToSchema)]
struct FoundGames {
    /// The games on all pages.
    total: usize,
    games: Vec<ListedGame>,
    /// The most frequent first.
    moves: Vec<ExploredMove>,
}

/// The games that pass a filter, and with a position the moves that were played there.
#[utoipa::path(get, path = "/api/collections/{id}/games", params(("id" = String, Path), SearchQuery), responses((status = 200, body = FoundGames)))]
async fn search_collection(
    State(app): State<App>,
    Id(id): Id,
    Query(query): Query<SearchQuery>,
) -> Result<Response> {
    let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
    let filter = Filter {
        player: given(query.player),
        event: given(query.event),
        result: given(query.result)
            .map(|text| text.parse())
            .transpose()
            .map_err(ApiError::invalid)?,
        years: given(query.year).map(|text| text.parse()).transpose().map_err(ApiError::invalid)?,
    };
    let position =
        query.fen.map(|fen| line::position(variant(query.game_id.as_deref())?, Some(&fen)));
    let (position, limit, own) = (position.transpose()?, page_size(query.limit)?, app.clone());
    answer(&app.bulk, move |_, progress| {
        own.collections.with(&id, &own.reader, progress, |games| {
            let mut found = games.search(&filter, position.as_ref()).map_err(ApiError::invalid)?;
            if id == ARENA {
                found.games.reverse();
            }
            let page = found.games.iter().skip(query.offset.unwrap_or(0)).take(limit as usize);
            let moves = position.iter().flat_map(|position| {
                found.moves.iter().map(|own| ExploredMove {
                    step: Step::of(position, own.mv),
                    games: own.games,
                    white: own.white,
                    draws: own.draws,
                    black: own.black,
                })
            });
            let page = page.map(|&index| games.heading(index).into());
            Ok(FoundGames {
                total: found.games.len(),
                games: page.collect(),
                moves: moves.collect(),
            })
        })
    })
    .await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct GameQuery {
    /// From 1.
    number: usize,
}

#[derive(Serialize, ToSchema)]
struct CollectedGame {
    tree: GameTree,
    /// Why it cannot be played through, if so, and what the reader had to tolerate.
    notes: Vec<String>,
}

/// One game, with its variations, comments and marks.
#[utoipa::path(get, path = "/api/collections/{id}/game", params(("id" = String, Path), GameQuery), responses((status = 200, body = CollectedGame)))]
async fn collected_game(
    State(app): State<App>,
    Id(id): Id,
    Query(GameQuery { number }): Query<GameQuery>,
) -> Result<Response> {
    let own = app.clone();
    answer(&app.bulk, move |_, progress| {
        let (record, notes) = own.collections.with(&id, &own.reader, progress, |games| {
            let missing = || {
                ApiError::missing("game_not_found", format!("number is from 1 to {}", games.len()))
            };
            let (record, notes) = games.game(number.wrapping_sub(1)).ok_or_else(missing)?;
            Ok((record, notes.to_vec()))
        })?;
        let why = notes.first().map_or("it has no position", String::as_str);
        let unreadable = || ApiError::invalid(format!("game {number} cannot be shown: {why}"));
        let tree = GameTree::of(&record, progress)?.ok_or_else(unreadable)?;
        Ok(CollectedGame { tree, notes })
    })
    .await
}

#[derive(Serialize, ToSchema)]
struct ExportedGame {
    pdn: String,
}

/// Writes a game with its variations, comments and marks as PDN.
#[utoipa::path(post, path = "/api/pdn/export", request_body = GameTree, responses((status = 200, body = ExportedGame)))]
async fn export_tree(State(app): State<App>, body: Body) -> Result<Response> {
    let json = app.uploads.read(body, MAX_COLLECTION / 4).await?;
    answer(&app.replays, move |_, progress| {
        let tree: GameTree = guard::parse(&json).map_err(ApiError::invalid)?;
        Ok(ExportedGame { pdn: tree.to_pdn(progress)? })
    })
    .await
}
