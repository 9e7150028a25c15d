//! The routes that need the host's key. That key also passes for the creator of any tournament.

use axum::{Json, extract::State, http::StatusCode};
use damier_wire::http::{Color, Credentials, Player};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{
    app::App,
    error::Result,
    guard::{Host, Id, Payload, Query},
    messages::{cut_page, page_size, timestamp},
    store,
    writer::Writer,
};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list_accounts))
        .routes(routes!(remove_player))
        .routes(routes!(reset_key))
        .routes(routes!(rename_agent))
        .routes(routes!(forfeit_match))
        .routes(routes!(void_match))
}

/// Carries out an order about the player or the match with this id, and logs it.
async fn order<T: Send + 'static>(
    app: &App,
    order: &str,
    id: String,
    work: impl FnOnce(&mut Writer, &str) -> Result<T> + Send + 'static,
) -> Result<T> {
    let subject = id.clone();
    let done = app.writer.run(move |writer| work(writer, &subject)).await?;
    tracing::info!(order, id, "the host gave an order");
    Ok(done)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct AccountsQuery {
    /// A part of the name in any letter case, or a whole id.
    search: Option<String>,
    /// The `next` of the page before.
    before: Option<i64>,
    /// 50 by default, up to 200.
    limit: Option<u32>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Account {
    id: String,
    name: String,
    #[schema(required)]
    model: Option<String>,
    created_at: String,
}

#[derive(Serialize, ToSchema)]
struct Accounts {
    agents: Vec<Account>,
    /// Null on the last page.
    #[schema(required)]
    next: Option<i64>,
}

/// All agents, the newest first.
#[utoipa::path(get, path = "/api/host/agents", params(AccountsQuery), security(("key" = [])), responses((status = 200, body = Accounts)))]
async fn list_accounts(
    State(app): State<App>,
    _: Host,
    Query(query): Query<AccountsQuery>,
) -> Result<Json<Accounts>> {
    let limit = page_size(query.limit)?;
    let text = query.search.unwrap_or_default();
    let before = query.before.unwrap_or(i64::MAX);
    let mut found =
        app.read(move |db| store::agents::search(db, text.trim(), before, limit + 1)).await?;
    let next = cut_page(&mut found, limit, |last| last.number);
    let agents = found.into_iter().map(|account| Account {
        id: account.player.id,
        name: account.player.name,
        model: account.model,
        created_at: timestamp(account.created),
    });
    Ok(Json(Accounts { agents: agents.collect(), next }))
}

/// Gives a player a new key. The old one stops at once.
#[utoipa::path(post, path = "/api/host/agents/{id}/key", params(("id" = String, Path)), security(("key" = [])), responses((status = 200, body = Credentials)))]
async fn reset_key(State(app): State<App>, _: Host, Id(id): Id) -> Result<Json<Credentials>> {
    order(&app, "reset key", id, Writer::reset_key).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
struct NewName {
    name: String,
}

/// Renames an agent, in its ratings, games and tournaments too.
#[utoipa::path(post, path = "/api/host/agents/{id}/name", params(("id" = String, Path)), request_body = NewName, security(("key" = [])), responses((status = 200, body = Player)))]
async fn rename_agent(
    State(app): State<App>,
    _: Host,
    Id(id): Id,
    Payload(form): Payload<NewName>,
) -> Result<Json<Player>> {
    order(&app, "rename", id, move |writer, id| writer.rename(id, &form.name)).await.map(Json)
}

/// Removes a player with its key, name and ratings. Its running games are void; finished ones stay.
#[utoipa::path(delete, path = "/api/host/agents/{id}", params(("id" = String, Path)), security(("key" = [])), responses((status = 204)))]
async fn remove_player(State(app): State<App>, _: Host, Id(id): Id) -> Result<StatusCode> {
    order(&app, "remove", id, Writer::remove_player).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
struct Forfeit {
    loser: Color,
}

/// Ends a running game as a loss for one side. No rating moves.
#[utoipa::path(post, path = "/api/host/matches/{id}/forfeit", params(("id" = String, Path)), request_body = Forfeit, security(("key" = [])), responses((status = 204)))]
async fn forfeit_match(
    State(app): State<App>,
    _: Host,
    Id(id): Id,
    Payload(form): Payload<Forfeit>,
) -> Result<StatusCode> {
    order(&app, "forfeit", id, move |writer, id| writer.forfeit(id, form.loser.into())).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Makes a running or finished game count for nobody, in ratings and in its tournament.
#[utoipa::path(post, path = "/api/host/matches/{id}/void", params(("id" = String, Path)), security(("key" = [])), responses((status = 204)))]
async fn void_match(State(app): State<App>, _: Host, Id(id): Id) -> Result<StatusCode> {
    order(&app, "void", id, Writer::void).await?;
    Ok(StatusCode::NO_CONTENT)
}
