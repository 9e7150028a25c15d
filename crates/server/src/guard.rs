//! What a request must pass before a route sees it: its rate, its key, the size of its body.

use std::{
    net::{IpAddr, Ipv6Addr, SocketAddr},
    num::NonZeroU32,
    sync::Arc,
    time::Instant,
};

use axum::{
    body::{Body, Bytes},
    extract::{FromRequest, FromRequestParts, Request, State},
    http::{HeaderMap, StatusCode, header, request::Parts},
    middleware::Next,
    response::{IntoResponse, Response},
};
use damier_core::text::excerpt;
use governor::{DefaultKeyedRateLimiter, Quota};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{
    Config,
    agents::{self, KeyHash, Player},
    app::App,
    config::{CREATIONS_PER_MINUTE, DEFAULT_OPEN_GAMES, DEFAULT_RATE, MAX_BODY, SLOW_CLIENT},
    error::{ApiError, Result},
    store,
};

/// Who sent a request.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Client {
    /// The address, or for IPv6 its network.
    address: IpAddr,
    /// Whether it is on this machine, and not just passed on by a proxy here.
    local: bool,
    key: Option<KeyHash>,
}

impl Client {
    fn of(peer: SocketAddr, headers: &HeaderMap, config: &Config) -> Client {
        let text = |name| headers.get_all(name).iter().next_back()?.to_str().ok();
        let forwarded = text("x-forwarded-for");
        let told = forwarded.and_then(|list| list.rsplit(',').next()?.trim().parse().ok());
        let address: IpAddr = told.filter(|_| config.trust_proxy).unwrap_or(peer.ip());
        let credentials = text(header::AUTHORIZATION.as_str()).and_then(|v| v.split_once(' '));
        let key = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        Client {
            address: match address.to_canonical() {
                IpAddr::V6(full) => Ipv6Addr::from_bits(full.to_bits() >> 64 << 64).into(),
                short => short,
            },
            local: forwarded.is_none() && peer.ip().to_canonical().is_loopback(),
            key: key.map(|(_, key)| agents::hash(key.trim())),
        }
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
        parts.extensions.get().copied().ok_or_else(ApiError::internal)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Account {
    Key(KeyHash),
    Address(IpAddr),
}

/// The rate limits.
pub(crate) struct Throttle {
    rate: u32,
    spares_local: bool,
    requests: Option<DefaultKeyedRateLimiter<Account>>,
    creations: Option<DefaultKeyedRateLimiter<IpAddr>>,
}

impl Throttle {
    pub(crate) fn new(config: &Config) -> Throttle {
        let rate = config.rate_limit.unwrap_or(DEFAULT_RATE);
        let requests = NonZeroU32::new(rate)
            .map(|rate| Quota::per_second(rate).allow_burst(rate.saturating_add(rate.get())));
        let creations = requests.and(NonZeroU32::new(CREATIONS_PER_MINUTE)).map(Quota::per_minute);
        Throttle {
            rate,
            spares_local: config.rate_limit.is_none(),
            requests: requests.map(DefaultKeyedRateLimiter::keyed),
            creations: creations.map(DefaultKeyedRateLimiter::keyed),
        }
    }

    /// Counts a key or a tournament that is about to be made.
    pub(crate) fn admit_creation(&self, client: &Client) -> Result<()> {
        let limiter = self.creations.as_ref().filter(|_| !client.local);
        limiter.map_or(Ok(()), |limiter| limiter.check_key(&client.address)).map_err(|_| {
            let details =
                format!("an address may make {CREATIONS_PER_MINUTE} keys or tournaments a minute");
            ApiError::too_many("rate_limited", details)
        })
    }

    pub(crate) fn forget_the_idle(&self) {
        self.requests.iter().for_each(DefaultKeyedRateLimiter::retain_recent);
        self.creations.iter().for_each(DefaultKeyedRateLimiter::retain_recent);
    }
}

/// Counts a request or a message: against its key if that is known to be good, else its address.
pub(crate) fn admit(app: &App, client: &Client) -> Result<()> {
    let Throttle { rate, spares_local, requests, .. } = &app.throttle;
    let Some(limiter) = requests.as_ref().filter(|_| !(client.local && *spares_local)) else {
        return Ok(());
    };
    let key = client.key.filter(|key| app.presence.owner(key).is_some());
    limiter.check_key(&key.map_or(Account::Address(client.address), Account::Key)).map_err(|_| {
        ApiError::too_many("rate_limited", format!("the limit is {rate} requests a second"))
    })
}

/// The layer around every route.
pub(crate) async fn screen(State(app): State<App>, mut request: Request, next: Next) -> Response {
    let Some(&peer) = request.extensions().get::<SocketAddr>() else {
        return ApiError::internal().into_response();
    };
    let client = Client::of(peer, request.headers(), &app.config);
    request.extensions_mut().insert(client);
    let (method, uri, began) = (request.method().clone(), request.uri().clone(), Instant::now());
    let is_api = ["/api/", "/ws/"].iter().any(|prefix| uri.path().starts_with(prefix));
    let response = match if is_api { admit(&app, &client) } else { Ok(()) } {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    // The query and the headers are left out: they may hold keys.
    let (path, status) = (uri.path(), response.status().as_u16());
    let (address, micros) = (client.address, began.elapsed().as_micros() as u64);
    tracing::debug!(%method, path, status, %address, micros, "request");
    response
}

/// The owner of the request's key.
pub(crate) struct Caller(pub(crate) Arc<Player>);

impl FromRequestParts<App> for Caller {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Caller> {
        let refuse = |details| ApiError::new(StatusCode::UNAUTHORIZED, "unauthorized", details);
        let key = Client::from_request_parts(parts, app).await?.key;
        let key = key.ok_or_else(|| refuse("send your key as 'Authorization: Bearer KEY'"))?;
        let player = match app.presence.owner(&key) {
            Some(player) => player,
            None => {
                let stored = app.read(move |db| store::agents::with_key(db, &key)).await?;
                let player = Arc::new(stored.ok_or_else(|| refuse("this key is not known here"))?);
                app.presence.remember(key, &player);
                player
            }
        };
        app.presence.heard_from(&player);
        Ok(Caller(player))
    }
}

/// Reads a body of at most `limit` bytes.
pub(crate) async fn bytes(body: Body, limit: usize) -> Result<Bytes> {
    let too_large = || {
        let details = format!("the body is cut short or over the limit of {limit} bytes");
        ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "body_too_large", details)
    };
    if axum::body::HttpBody::size_hint(&body).lower() > limit as u64 {
        return Err(too_large());
    }
    let read = tokio::time::timeout(SLOW_CLIENT, axum::body::to_bytes(body, limit)).await;
    let late =
        |_| ApiError::new(StatusCode::REQUEST_TIMEOUT, "timeout", "the body came too slowly");
    read.map_err(late)?.map_err(|_| too_large())
}

/// Reads JSON, and names the field that is wrong. No text at all is an empty object.
///
/// It goes by way of a `Value`, whose nesting is limited even in fields that nothing reads.
pub(crate) fn parse<T: DeserializeOwned>(json: &[u8]) -> std::result::Result<T, String> {
    let json = if json.trim_ascii().is_empty() { b"{}" } else { json };
    match serde_json::from_slice(json).map_err(|error| format!("this is not JSON: {error}"))? {
        object @ Value::Object(_) => serde_path_to_error::deserialize(object)
            .map_err(|error| error.to_string().chars().take(200).collect()),
        other => Err(format!("expected a JSON object, not {}", excerpt(&other.to_string()))),
    }
}

/// A JSON body, whatever its content type says.
pub(crate) struct Payload<T>(pub(crate) T);

impl<T: DeserializeOwned> FromRequest<App> for Payload<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, _: &App) -> Result<Payload<T>> {
        parse(&bytes(request.into_body(), MAX_BODY).await?).map(Payload).map_err(ApiError::invalid)
    }
}

/// The query of the URL.
pub(crate) struct Query<T>(pub(crate) T);

impl<T: DeserializeOwned> FromRequestParts<App> for Query<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &App) -> Result<Query<T>> {
        let query = axum::extract::Query::try_from_uri(&parts.uri);
        query.map(|query| Query(query.0)).map_err(|error| ApiError::invalid(error.body_text()))
    }
}

/// The one variable part of the path.
pub(crate) struct Id(pub(crate) String);

impl FromRequestParts<App> for Id {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, app: &App) -> Result<Id> {
        let path = axum::extract::Path::from_request_parts(parts, app).await;
        path.map(|path| Id(path.0)).map_err(|error| ApiError::invalid(error.body_text()))
    }
}
