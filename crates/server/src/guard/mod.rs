//! What a request must pass before a route sees it: its origin, its rate, its key, its size.

mod input;
mod origin;
mod throttle;

use std::{
    net::{IpAddr, Ipv6Addr, SocketAddr},
    sync::Arc,
    time::Instant,
};

use axum::{
    extract::{FromRequestParts, Request, State},
    http::{HeaderMap, StatusCode, header, request::Parts},
    middleware::Next,
    response::{IntoResponse, Response},
};
use damier_wire::http::Player;

use self::origin::Site;
pub(crate) use self::{
    input::{Id, Payload, Query, Uploads, from_value, parse},
    throttle::Throttle,
};
use crate::{
    Config,
    agents::{self, KeyHash},
    app::App,
    config::DEFAULT_OPEN_GAMES,
    error::{ApiError, Result},
    store,
};

/// Who sent a request.
#[derive(Clone, Debug)]
pub(crate) struct Client {
    /// The address, or for IPv6 its network.
    address: IpAddr,
    /// Whether it is on this machine, and not just passed on by a proxy or a browser here.
    local: bool,
    pub(crate) key: Option<KeyHash>,
    site: Site,
}

/// The last item of a header: the one that the nearest proxy has added.
fn last_header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let value = headers.get_all(name).iter().next_back()?.to_str().ok()?;
    value.rsplit(',').next().map(str::trim)
}

impl Client {
    fn of(peer: SocketAddr, headers: &HeaderMap, app: &App) -> Result<Client> {
        let site = Site::check(headers, &app.config, app.is_exposed)?;
        let forwarded = last_header(headers, "x-forwarded-for");
        let told = forwarded.filter(|_| app.config.trust_proxy).and_then(|text| text.parse().ok());
        let address: IpAddr = told.unwrap_or(peer.ip());
        let credentials = last_header(headers, header::AUTHORIZATION.as_str());
        let key = credentials
            .and_then(|text| text.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let is_direct = forwarded.is_none() && site.has_fixed_name();
        Ok(Client {
            address: match address.to_canonical() {
                IpAddr::V6(full) => Ipv6Addr::from_bits(full.to_bits() >> 64 << 64).into(),
                short => short,
            },
            local: is_direct && peer.ip().to_canonical().is_loopback(),
            key: key.map(|(_, key)| agents::hash(key.trim())),
            site,
        })
    }

    /// The whole URL of a page, as this client reaches it.
    pub(crate) fn url(&self, path: &str) -> String {
        self.site.url(path)
    }

    /// How many unfinished games it may have asked for.
    pub(crate) fn open_games(&self, config: &Config) -> Option<u32> {
        let limit = config.max_open_games.or((!self.local).then_some(DEFAULT_OPEN_GAMES));
        limit.filter(|&limit| limit > 0)
    }
}

impl FromRequestParts<App> for Client {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Client> {
        parts.extensions.get().cloned().ok_or_else(ApiError::internal)
    }
}

/// The layer around every route.
pub(crate) async fn screen(State(app): State<App>, mut request: Request, next: Next) -> Response {
    let Some(&peer) = request.extensions().get::<SocketAddr>() else {
        return ApiError::internal().into_response();
    };
    let client = match Client::of(peer, request.headers(), &app) {
        Ok(client) => client,
        Err(refusal) => return refusal.into_response(),
    };
    let (method, uri) = (request.method().clone(), request.uri().clone());
    let began = Instant::now();
    let address = client.address;
    let is_api = ["/api/", "/ws/", "/mcp"].iter().any(|prefix| uri.path().starts_with(prefix));
    let admitted = if is_api { app.throttle.admit(&client, &app.presence) } else { Ok(()) };
    // One that is revoked already is like any unknown key, which a public route ignores.
    let key = client.key.filter(|key| !app.presence.is_revoked(key));
    request.extensions_mut().insert(client);
    let response = match admitted {
        Ok(()) => tokio::select! {
            biased;
            () = app.presence.revocation(key) => unknown_key().into_response(),
            response = next.run(request) => response,
        },
        Err(refusal) => refusal.into_response(),
    };
    // The query and the headers are left out: they may hold keys.
    let (path, status) = (uri.path(), response.status().as_u16());
    let micros = began.elapsed().as_micros() as u64;
    tracing::debug!(%method, path, status, %address, micros, "request");
    response
}

fn unauthorized(details: &str) -> ApiError {
    ApiError::new(StatusCode::UNAUTHORIZED, "unauthorized", details)
}

fn unknown_key() -> ApiError {
    unauthorized("this key is not known here")
}

/// The owner of the request's key.
pub(crate) struct Caller(pub(crate) Arc<Player>);

impl FromRequestParts<App> for Caller {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Caller> {
        let key = Client::from_request_parts(parts, app).await?.key;
        let key =
            key.ok_or_else(|| unauthorized("send your key as 'Authorization: Bearer KEY'"))?;
        let player = match app.presence.owner(&key) {
            Some(player) => player,
            None => {
                let stored = app.read(move |db| store::agents::with_key(db, &key)).await?;
                let stored = stored.filter(|_| !app.presence.is_revoked(&key));
                let player = Arc::new(stored.ok_or_else(unknown_key)?);
                app.presence.remember(key, &player);
                player
            }
        };
        app.presence.heard_from(&player);
        Ok(Caller(player))
    }
}

/// Admits only a request with the host's key.
pub(crate) struct Host;

impl FromRequestParts<App> for Host {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Host> {
        let Caller(caller) = Caller::from_request_parts(parts, app).await?;
        let details = "this needs the host's key, which `damier serve` prints at its first start";
        if caller.id == agents::HOST_ID {
            Ok(Host)
        } else {
            Err(ApiError::forbidden("not_the_host", details))
        }
    }
}
