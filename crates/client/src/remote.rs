//! Requests to an arena, repeated while it is away.

use std::{
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::Sender,
    },
    thread,
    time::Duration,
};

use damier_core::{Variant, text::excerpt};
use damier_wire::http::{ApiError, QueueRequest, QueueStatus};
use serde::{
    Serialize,
    de::{DeserializeOwned, IgnoredAny},
};
use ureq::{
    http::{Method, Request, StatusCode},
    tls::{PemItem, RootCerts, TlsConfig, parse_pem},
};

use crate::Event;

/// Longer than a long poll.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(45);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// The pause before a request is repeated. It is short because clocks run again from the restart.
const PAUSE: Duration = Duration::from_millis(250);

/// Why the bridge cannot go on.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// The arena did not answer.
    #[error("cannot reach the arena at {0}: {1}")]
    Unreachable(String, String),
    /// The arena said no.
    #[error("the arena refused: {details} ({code})")]
    Refused {
        /// Its code, such as `name_taken`.
        code: String,
        /// Its explanation.
        details: String,
        /// How long it asks a client to wait that has sent too much.
        retry_after: Option<Duration>,
    },
    /// The answer is not an arena's.
    #[error("this is not the answer of a Damier arena: {0}")]
    Strange(String),
    /// The player cannot go on, through no fault of its own.
    #[error("the player cannot go on: {cause}; the game {match_id} stays open")]
    Stopped {
        /// The game, which is not resigned.
        match_id: String,
        /// What has failed.
        cause: String,
    },
    /// The bridge was closed.
    #[error("the bridge was closed")]
    Closed,
}

impl Error {
    /// Whether the same request may succeed later.
    pub(crate) fn is_passing(&self) -> bool {
        matches!(self, Error::Unreachable(..)) || self.is(&["rate_limited"])
    }

    /// Whether it is a refusal with one of these codes.
    pub fn is(&self, codes: &[&str]) -> bool {
        matches!(self, Error::Refused { code, .. } if codes.contains(&code.as_str()))
    }
}

fn json(body: &impl Serialize) -> Result<String, Error> {
    serde_json::to_string(body).map_err(|error| Error::Strange(error.to_string()))
}

/// What an answer with a status below 500 says.
fn read<T: DeserializeOwned>(status: StatusCode, reply: &str) -> Result<T, Error> {
    if status.is_success() {
        let reply = if status == StatusCode::NO_CONTENT { "null" } else { reply };
        return serde_json::from_str(reply).map_err(|error| {
            Error::Strange(match error.is_data() {
                true => format!("{error}; it may be of another release"),
                false => format!("{status}, {}", excerpt(reply)),
            })
        });
    }
    Err(match serde_json::from_str(reply) {
        Ok(ApiError { error, details, retry_after_ms, .. }) => Error::Refused {
            code: error,
            details,
            retry_after: retry_after_ms.map(Duration::from_millis),
        },
        Err(_) => Error::Strange(format!("{status}, {}", excerpt(reply))),
    })
}

/// An arena's URL as it was typed, with a scheme and without a last slash.
pub(crate) fn base_url(url: &str) -> String {
    let url = url.trim().trim_end_matches('/');
    if url.contains("://") { url.into() } else { format!("http://{url}") }
}

pub(crate) struct Remote {
    pub(crate) url: String,
    agent: ureq::Agent,
    pub(crate) key: String,
    events: Sender<Event>,
    pub(crate) closed: AtomicBool,
    away: AtomicBool,
    /// The queue that was joined. It is locked while joining, which so cannot follow leaving.
    queue: Mutex<Option<Variant>>,
}

/// The authorities in the file that `SSL_CERT_FILE` names, for an arena with a certificate of its
/// own. Without that variable they are the public ones.
fn authorities() -> RootCerts {
    let Some(path) = std::env::var_os("SSL_CERT_FILE") else { return RootCerts::WebPki };
    let pem = std::fs::read(path).unwrap_or_default();
    RootCerts::from(parse_pem(&pem).filter_map(|item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    }))
}

impl Remote {
    pub(crate) fn new(url: &str, events: Sender<Event>) -> Remote {
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .tls_config(TlsConfig::builder().root_certs(authorities()).build())
            .timeout_global(Some(REQUEST_TIMEOUT))
            .timeout_connect(Some(CONNECT_TIMEOUT));
        Remote {
            url: base_url(url),
            agent: config.build().into(),
            key: String::new(),
            events,
            closed: AtomicBool::new(false),
            away: AtomicBool::new(false),
            queue: Mutex::new(None),
        }
    }

    /// One try.
    pub(crate) fn once<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: Option<&str>,
    ) -> Result<T, Error> {
        let unreachable =
            |cause: &dyn ToString| Error::Unreachable(self.url.clone(), cause.to_string());
        let request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.url))
            .header("authorization", format!("Bearer {}", self.key))
            .header("content-type", "application/json");
        let sent = match body {
            Some(body) => request.body(body).map(|request| self.agent.run(request)),
            None => request.body(()).map(|request| self.agent.run(request)),
        };
        let sent = sent.map_err(|error| {
            unreachable(&format!("the URL, an id or the key is malformed: {error}"))
        })?;
        let mut response = sent.map_err(|error| unreachable(&error))?;
        let reply = response.body_mut().read_to_string().map_err(|error| unreachable(&error))?;
        let status = response.status();
        if status.is_server_error() {
            let refusal = serde_json::from_str::<ApiError>(&reply);
            return Err(unreachable(&refusal.map_or(status.to_string(), |told| told.details)));
        }
        read(status, &reply)
    }

    /// One try of a request that must not be made twice.
    pub(crate) fn post_once<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
    ) -> Result<T, Error> {
        self.once(Method::POST, path, Some(&json(body)?))
    }

    /// Tries until the arena answers. Every request that is made so is safe to repeat.
    fn persist<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: Option<&str>,
    ) -> Result<T, Error> {
        while !self.closed.load(Relaxed) {
            let mut pause = PAUSE;
            match self.once(method.clone(), path, body) {
                Err(error @ Error::Unreachable(..)) => self.note(true, Event::Away(error)),
                Err(Error::Refused { code, retry_after, .. }) if code == "rate_limited" => {
                    pause = retry_after.map_or(PAUSE, |asked| asked.min(REQUEST_TIMEOUT));
                }
                answer => {
                    self.note(false, Event::Back);
                    return answer;
                }
            }
            thread::sleep(pause);
        }
        Err(Error::Closed)
    }

    fn note(&self, away: bool, event: Event) {
        if self.away.swap(away, Relaxed) != away {
            self.report(event);
        }
    }

    pub(crate) fn report(&self, event: Event) {
        let _ = self.events.send(event);
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Error> {
        self.persist(Method::GET, path, None)
    }

    pub(crate) fn post(&self, path: &str, body: &impl Serialize) -> Result<(), Error> {
        self.persist::<IgnoredAny>(Method::POST, path, Some(&json(body)?)).map(drop)
    }

    /// Accepts a challenge or an invitation, or joins a tournament.
    pub(crate) fn agree(&self, path: &str) -> Result<(), Error> {
        self.persist::<IgnoredAny>(Method::POST, path, Some("{}")).map(drop)
    }

    /// Joins the queue, unless the agent waits there or has just been paired. If the arena is away,
    /// the next call does it.
    pub(crate) fn join_queue(&self, variant: Variant) -> Result<(), Error> {
        let place: QueueStatus =
            self.get(&format!("/api/matchmaking/status?gameId={}", variant.name()))?;
        let mut queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        if self.closed.load(Relaxed) {
            return Err(Error::Closed);
        }
        *queue = Some(variant);
        if place != QueueStatus::NotQueued {
            return Ok(());
        }
        let form = QueueRequest { game_id: Some(variant.name().into()), lane: None };
        match self.post_once::<QueueStatus>("/api/matchmaking/queue", &form) {
            Err(error) if !error.is_passing() => Err(error),
            _ => Ok(()),
        }
    }

    /// Leaves the queue if this bridge joined it, and gives the match that it was paired for.
    pub(crate) fn leave_queue(&self) -> Result<Option<String>, Error> {
        let queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner).take();
        let Some(variant) = queue else { return Ok(None) };
        let path = format!("/api/matchmaking/queue?gameId={}", variant.name());
        let answer = self.once(Method::DELETE, &path, None).or_else(|error| {
            if !error.is(&["rate_limited"]) {
                return Err(error);
            }
            thread::sleep(Duration::from_secs(1));
            self.once(Method::DELETE, &path, None)
        })?;
        Ok(match answer {
            QueueStatus::AlreadyMatched { match_id } => Some(match_id),
            _ => None,
        })
    }
}
