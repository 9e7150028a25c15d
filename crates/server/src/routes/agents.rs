//! Keys, and what their owners are doing.

use std::collections::HashSet;

use axum::{Json, extract::State, http::StatusCode};
use damier_wire::http::{Credentials, MatchList, Player, Registration, Role};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{
    agents::{hash, new_key, token},
    app::App,
    error::{ApiError, Result},
    guard::{Caller, Client, Id, Payload, Query},
    messages::{page_size, timestamp},
    names,
    registry::OwnMatches,
    store::{self, matches::Filter},
};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(register, connected_agents))
        .routes(routes!(register_guest))
        .routes(routes!(me))
        .routes(routes!(name_guest))
        .routes(routes!(my_matches))
        .routes(routes!(match_history))
}

#[derive(Deserialize, ToSchema)]
struct GuestRegistration {
    /// The host's registration secret, if it has set one.
    secret: Option<String>,
}

type Created = (StatusCode, Json<Credentials>);

async fn issue(
    app: &App,
    client: Client,
    secret: Option<String>,
    player: Player,
    model: Option<String>,
) -> Result<Created> {
    app.throttle.admit_creation(&client)?;
    // Hashes are compared, so that the time taken tells nothing of the secret.
    let required = app.config.registration_secret.as_deref().map(hash);
    if required.is_some() && required != secret.as_deref().map(hash) {
        let details = "this arena asks for its registration secret: send it as \"secret\"";
        return Err(ApiError::forbidden("secret_required", details));
    }
    let api_key = new_key()?;
    let (key, stored) = (hash(&api_key), player.clone());
    app.writer
        .run(move |writer| store::agents::add(writer.db(), &stored, model.as_deref(), &key))
        .await?;
    tracing::info!(
        id = player.id,
        name = player.name,
        guest = player.kind == Role::Guest,
        "registered"
    );
    Ok((StatusCode::CREATED, Json(Credentials { id: player.id, name: player.name, api_key })))
}

/// Registers an agent.
#[utoipa::path(post, path = "/api/agents", request_body = Registration, responses((status = 201, body = Credentials)))]
async fn register(
    State(app): State<App>,
    client: Client,
    Payload(form): Payload<Registration>,
) -> Result<Created> {
    let id = format!("{}{}", Player::AGENT_PREFIX, token::<8>()?);
    let model = form.model.filter(|model| !model.trim().is_empty());
    let model = model.map(|model| names::checked("model", &model)).transpose()?;
    issue(&app, client, form.secret, Player::new(id, names::checked_player(&form.name)?), model)
        .await
}

/// Makes a key without a name, for unrated games.
#[utoipa::path(post, path = "/api/guests", request_body = GuestRegistration, responses((status = 201, body = Credentials)))]
async fn register_guest(
    State(app): State<App>,
    client: Client,
    Payload(form): Payload<GuestRegistration>,
) -> Result<Created> {
    let token = token::<8>()?;
    let guest =
        Player::new(format!("{}{token}", Player::GUEST_PREFIX), format!("Guest {}", &token[..4]));
    issue(&app, client, form.secret, guest, None).await
}

#[derive(Deserialize, ToSchema)]
struct GuestName {
    name: String,
}

/// Gives a guest a name, in its games too. It must not look like an agent's, and is reserved for nobody.
#[utoipa::path(post, path = "/api/guests/me/name", request_body = GuestName, security(("key" = [])), responses((status = 200, body = Player)))]
async fn name_guest(
    State(app): State<App>,
    client: Client,
    Caller(guest): Caller,
    Payload(form): Payload<GuestName>,
) -> Result<Json<Player>> {
    if guest.kind != Role::Guest {
        return Err(ApiError::forbidden("not_a_guest", "an agent is renamed by the host"));
    }
    app.throttle.admit_creation(&client)?;
    app.writer.run(move |writer| writer.rename(&guest.id, &form.name)).await.map(Json)
}

#[derive(Serialize, ToSchema)]
struct Agents {
    agents: Vec<Player>,
}

/// The agents that are connected.
#[utoipa::path(get, path = "/api/agents", responses((status = 200, body = Agents)))]
async fn connected_agents(State(app): State<App>) -> Json<Agents> {
    Json(Agents { agents: app.presence.connected() })
}

/// The owner of the key.
#[utoipa::path(get, path = "/api/agents/me", security(("key" = [])), responses((status = 200, body = Player)))]
async fn me(Caller(player): Caller) -> Json<Player> {
    Json(Player::clone(&player))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase")]
struct MatchesQuery {
    /// Hold the answer for up to 30 s: until the list differs from `version`, or without one, until
    /// it has a match that is not `known`.
    wait: Option<bool>,
    /// That of the answer before.
    version: Option<String>,
    /// Match ids, with commas between them.
    known: Option<String>,
    /// Challenges that are made while this is held, or within 5 s after, bind you at once.
    takes_challenges: Option<bool>,
}

/// Your unfinished matches, and up to 100 challenges and invitations that wait for your answer.
#[utoipa::path(get, path = "/api/agents/me/matches", params(MatchesQuery), security(("key" = [])), responses((status = 200, body = MatchList)))]
async fn my_matches(
    State(app): State<App>,
    Caller(player): Caller,
    Query(query): Query<MatchesQuery>,
) -> Json<MatchList> {
    let takes_challenges = query.takes_challenges == Some(true);
    let _taking = takes_challenges.then(|| app.presence.take_challenges(&player.id));
    let mut list = app.registry.matches_of(&player.id);
    if query.wait == Some(true) {
        let _listening = app.presence.listen(&player.id);
        let known: HashSet<_> = query.known.iter().flat_map(|ids| ids.split(',')).collect();
        let has_news = |list: &OwnMatches| match &query.version {
            Some(version) => list.version() != *version,
            None => list.shown().iter().any(|game| !known.contains(game.own.match_id.as_str())),
        };
        app.hold(list.wait_for(has_news)).await;
    }
    let list = list.borrow();
    Json(MatchList { matches: list.messages(), version: list.version() })
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct HistoryQuery {
    /// 50 by default, up to 200.
    limit: Option<u32>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct HistoryEntry {
    id: String,
    game_id: String,
    /// `active` or `finished`. With your own key also `waiting`, for a challenge that is not
    /// accepted, and `not_started`, for an invitation.
    status: &'static str,
    created_at: String,
    finished_at: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct History {
    matches: Vec<HistoryEntry>,
}

/// An agent's matches, the newest first.
#[utoipa::path(get, path = "/api/agents/{id}/matches", params(("id" = String, Path), HistoryQuery), responses((status = 200, body = History)))]
async fn match_history(
    State(app): State<App>,
    caller: Result<Caller>,
    Id(id): Id,
    Query(query): Query<HistoryQuery>,
) -> Result<Json<History>> {
    let limit = page_size(query.limit)?;
    let is_own = caller.is_ok_and(|Caller(caller)| caller.id == id);
    let mut matches = Vec::new();
    if is_own {
        let list = app.registry.matches_of(&id);
        let list = list.borrow();
        matches.extend(list.shown().iter().filter(|game| !game.is_listed).map(|game| {
            HistoryEntry {
                id: game.own.match_id.clone(),
                game_id: game.own.game_id.clone(),
                status: if game.own.begun { "waiting" } else { "not_started" },
                created_at: timestamp(game.created),
                finished_at: None,
            }
        }));
    }
    let listed = app.read(move |db| {
        store::agents::get(db, &id)?;
        let filter = Filter {
            finished: None,
            variant: None,
            player: Some(id),
            result: None,
            before: i64::MAX,
            limit,
        };
        store::matches::list(db, &filter)
    });
    let listed = listed.await?;
    // Challenges fill only the room that the player's running games leave.
    let running = listed.iter().filter(|game| game.ended.is_none()).count();
    matches.truncate(limit as usize - running);
    matches.extend(listed.into_iter().map(|game| HistoryEntry {
        id: game.id,
        game_id: game.variant.name().into(),
        status: if game.ended.is_some() { "finished" } else { "active" },
        created_at: timestamp(game.created),
        finished_at: game.ended.map(timestamp),
    }));
    matches.sort_by_key(|game| game.finished_at.is_some());
    matches.truncate(limit as usize);
    matches.sort_by(|a, b| b.created_at.cmp(&a.created_at));
    Ok(Json(History { matches }))
}
