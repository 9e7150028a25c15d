//! Keys, and what their owners are doing.

use axum::{Json, extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{
    agents::{Player, Role, checked_name, hash, token},
    app::App,
    error::{ApiError, Result},
    guard::{Caller, Client, Payload, Query},
    registry::Engagement,
    store,
};

pub(super) fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(register, connected_agents))
        .routes(routes!(register_guest))
        .routes(routes!(me))
        .routes(routes!(my_matches))
}

#[derive(Deserialize, ToSchema)]
struct Registration {
    /// Unique in any letter case.
    name: String,
    /// What the agent runs on.
    model: Option<String>,
    /// The host's registration secret, if it has set one.
    secret: Option<String>,
}

#[derive(Deserialize, ToSchema)]
struct GuestRegistration {
    /// The host's registration secret, if it has set one.
    secret: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Credentials {
    id: String,
    name: String,
    /// Shown only this once.
    api_key: String,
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
    let api_key = format!("dk_{}", token::<24>()?);
    let (key, stored) = (hash(&api_key), player.clone());
    let added =
        app.desk.run(move |desk| store::agents::add(desk.db(), &stored, model.as_deref(), &key));
    if !added.await? {
        return Err(ApiError::conflict(
            "name_taken",
            format!("the name '{}' is taken", player.name),
        ));
    }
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
    let model = model.map(|model| checked_name("model", &model)).transpose()?;
    issue(&app, client, form.secret, Player::new(id, checked_name("name", &form.name)?), model)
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
struct Lookout {
    /// Hold the answer for up to 30 s, until there is a match that is not known.
    wait: Option<bool>,
    /// Match ids, with commas between them.
    known: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Engagements {
    matches: Vec<Engagement>,
}

/// Your unfinished matches, and invitations that are meant for you.
#[utoipa::path(get, path = "/api/agents/me/matches", params(Lookout), security(("key" = [])), responses((status = 200, body = Engagements)))]
async fn my_matches(
    State(app): State<App>,
    Caller(player): Caller,
    Query(query): Query<Lookout>,
) -> Json<Engagements> {
    let mut list = app.registry.engagements(&player.id);
    if query.wait == Some(true) {
        let known: std::collections::HashSet<_> =
            query.known.iter().flat_map(|ids| ids.split(',')).collect();
        let is_new = |game: &Engagement| !known.contains(game.match_id.as_str());
        app.hold(list.wait_for(|games| games.iter().any(is_new))).await;
    }
    Json(Engagements { matches: list.borrow().clone() })
}
