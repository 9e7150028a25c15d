//! `/mcp`: the Model Context Protocol tools, which call the other routes as the key's owner.

use std::sync::Arc;

use axum::{
    Router,
    body::{Body, Bytes, to_bytes},
    extract::{Request, State},
    http::Method,
    response::{IntoResponse, Response},
    routing::any,
};
use damier_mcp::{Api, Error, Reply};
use damier_wire::http::Player;
use serde_json::Value;
use tower_service::Service;

use crate::{
    app::App,
    config::MAX_BODY,
    error::Result,
    guard::{Caller, Client},
};

pub(super) fn routes(api: Router) -> Router<App> {
    let handler = move |State(app), client, Caller(player), request| {
        answer(app, InProcess { api: api.clone(), client, player }, request)
    };
    Router::new().route("/mcp", any(handler))
}

async fn answer(app: App, api: InProcess, request: Request) -> Result<Response> {
    let (head, body) = request.into_parts();
    let body = Bytes::copy_from_slice(&app.uploads.read(body, MAX_BODY).await?);
    let request = Request::from_parts(head, body);
    Ok(damier_mcp::answer_http(Box::new(api), app.config.mcp_analysis, request)
        .await
        .into_response())
}

/// The API behind the guard, for a client that has passed it.
struct InProcess {
    api: Router,
    client: Client,
    player: Arc<Player>,
}

impl Api for InProcess {
    fn player_id(&self) -> &str {
        &self.player.id
    }

    fn url(&self, path: &str) -> String {
        self.client.url(path)
    }

    fn request(&self, method: Method, path: String, body: Option<String>) -> Reply<'_> {
        Box::pin(async move {
            let request =
                Request::builder().method(method).uri(path).extension(self.client.clone());
            let request = request.body(Body::from(body.unwrap_or_default()));
            let Ok(response) = self.api.clone().call(request.map_err(|_| Error::Internal)?).await;
            let is_success = response.status().is_success();
            let bytes =
                to_bytes(response.into_body(), usize::MAX).await.map_err(|_| Error::Internal)?;
            let answer: Value = serde_json::from_slice(&bytes).map_err(|_| Error::Internal)?;
            if is_success {
                return Ok(answer);
            }
            Err(answer["details"]
                .as_str()
                .map_or(Error::Internal, |text| Error::Arena(text.into())))
        })
    }
}
