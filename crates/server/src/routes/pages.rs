//! The browser board: one page for all its addresses, and the files in `web/`.

use axum::{
    Router,
    extract::{Path, State},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Redirect, Response},
    routing::get,
};
use rust_embed::{Embed, EmbeddedFile};

use crate::{app::App, error::ApiError};

const PAGES: [&str; 9] = [
    "/game/{id}",
    "/analysis",
    "/games",
    "/host",
    "/ladder",
    "/leaderboard",
    "/player/{id}",
    "/tournaments",
    "/tournament/{id}",
];

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

#[derive(Embed)]
#[folder = "web"]
struct Web;

pub(super) fn routes() -> Router<App> {
    let router = Router::new().route("/", get(home)).route("/assets/{*name}", get(asset));
    PAGES.into_iter().fold(router, |router, path| router.route(path, get(page)))
}

async fn home(State(app): State<App>, headers: HeaderMap) -> Response {
    let elsewhere = app.home.lock().clone().filter(|_| !headers.contains_key(header::REFERER));
    elsewhere.map_or_else(|| index(&app, &headers), |to| Redirect::to(&to).into_response())
}

async fn page(State(app): State<App>, headers: HeaderMap) -> Response {
    index(&app, &headers)
}

/// The page, with its link to the ladder shown if there is one.
fn index(app: &App, request: &HeaderMap) -> Response {
    let mut page = Web::get("index.html");
    if let Some(page) = page.as_mut().filter(|_| app.ladder.is_some()) {
        let html = String::from_utf8_lossy(&page.data).replace("/ladder\" hidden", "/ladder\"");
        page.data = html.into_bytes().into();
    }
    serve(page, request)
}

async fn asset(Path(name): Path<String>, headers: HeaderMap) -> Response {
    serve(Web::get(&name), &headers)
}

fn serve(file: Option<EmbeddedFile>, request: &HeaderMap) -> Response {
    let Some(file) = file else {
        return ApiError::new(StatusCode::NOT_FOUND, "not_found", "no such file").into_response();
    };
    let tag = format!("\"{}-{}\"", hex::encode(&file.metadata.sha256_hash()[..8]), file.data.len());
    let kind = format!("{}; charset=utf-8", file.metadata.mimetype());
    let headers = [
        (header::CONTENT_TYPE, kind.as_str()),
        (header::ETAG, &tag),
        (header::CACHE_CONTROL, "no-cache"),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
    ];
    if request.get(header::IF_NONE_MATCH).is_some_and(|known| *known == tag) {
        return (StatusCode::NOT_MODIFIED, headers).into_response();
    }
    (headers, file.data).into_response()
}
