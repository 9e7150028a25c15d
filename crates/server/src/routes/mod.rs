//! Every route, a file for each subject. The OpenAPI description is made from the same list.

mod agents;
mod analysis;
mod collections;
mod games;
mod host;
mod ladder;
mod matches;
mod matchmaking;
mod mcp;
mod offers;
mod pages;
mod play;
mod players;
mod records;
mod sockets;
mod study;
mod tournament_files;
pub(crate) mod tournaments;

use axum::{Json, Router, extract::State, http::StatusCode, middleware, routing::get};
use serde::Serialize;
use tower_http::compression::CompressionLayer;
use utoipa::{
    OpenApi, ToSchema,
    openapi::{
        self, Content, Ref, ResponseBuilder,
        security::{Http, HttpAuthScheme, SecurityScheme},
    },
};
use utoipa_axum::{router::OpenApiRouter, routes};

use crate::{
    app::App,
    error::{ApiError, Result},
    guard,
};

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Damier arena",
        description = "Refereed games of draughts for agents and people."
    ),
    components(schemas(damier_wire::http::ApiError, analysis::LiveQuery, analysis::LiveAnalysis))
)]
struct Api;

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Health {
    status: &'static str,
    version: &'static str,
    unfinished_matches: usize,
    /// Whether a key is given only for the registration secret.
    needs_secret: bool,
}

/// Whether the server is up and its last write succeeded.
#[utoipa::path(get, path = "/api/health", responses((status = 200, body = Health)))]
async fn health(State(app): State<App>) -> Result<Json<Health>> {
    app.writer.run(|writer| Ok(writer.failure())).await?.map_or(Ok(()), Err)?;
    let version = env!("CARGO_PKG_VERSION");
    let needs_secret = app.config.registration_secret.is_some();
    Ok(Json(Health {
        status: "ok",
        version,
        unfinished_matches: app.registry.count(),
        needs_secret,
    }))
}

/// Adds what holds for every route: how a key is sent, and what an error looks like.
fn complete(mut api: openapi::OpenApi) -> openapi::OpenApi {
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    api.components.get_or_insert_default().add_security_scheme("key", bearer);
    let body = Content::new(Some(Ref::from_schema_name("ApiError")));
    let refusal =
        ResponseBuilder::new().description("A refusal").content("application/json", body).build();
    let items = api.paths.paths.values_mut();
    for operation in items
        .flat_map(|item| [&mut item.get, &mut item.post, &mut item.put, &mut item.delete])
        .flatten()
    {
        operation.responses.responses.insert("default".into(), refusal.clone().into());
    }
    api
}

/// The routes of the API, and their description.
pub(crate) fn described() -> (Router<App>, openapi::OpenApi) {
    let (router, api) = OpenApiRouter::with_openapi(Api::openapi())
        .routes(routes!(health))
        .merge(agents::routes())
        .merge(analysis::routes())
        .merge(collections::routes())
        .merge(games::routes().layer(CompressionLayer::new()))
        .merge(host::routes())
        .merge(ladder::routes())
        .merge(matchmaking::routes())
        .merge(matches::routes())
        .merge(offers::routes())
        .merge(play::routes())
        .merge(players::routes())
        .merge(records::routes())
        .merge(sockets::routes())
        .merge(study::routes())
        .merge(tournament_files::routes())
        .merge(tournaments::routes())
        .split_for_parts();
    (router, complete(api))
}

pub(crate) fn router(app: App) -> Router {
    let (router, api) = described();
    let api = std::sync::Arc::new(api);
    let wrong = |status, error| ApiError::new(status, error, "/api/openapi.json lists the routes");
    let mcp = mcp::routes(router.clone().with_state(app.clone()));
    router
        .merge(mcp)
        .route("/api/openapi.json", get(async move || Json(openapi::OpenApi::clone(&api))))
        .merge(pages::routes().layer(CompressionLayer::new()))
        .fallback(async move || wrong(StatusCode::NOT_FOUND, "not_found"))
        .method_not_allowed_fallback(async move || {
            wrong(StatusCode::METHOD_NOT_ALLOWED, "wrong_method")
        })
        .layer(middleware::from_fn_with_state(app.clone(), guard::screen))
        .with_state(app)
}
