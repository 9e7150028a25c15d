//! Why a request failed, and when to send it again.

use std::{
    io::ErrorKind,
    time::{Duration, Instant, SystemTime},
};

use damier_wire::chat::ApiError;

const FIRST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cause {
    /// No connection could be made.
    Unreachable,
    /// The answer is not a chat completion.
    Garbled,
    /// The server is busy or failing, or the connection broke.
    Outage,
    /// The server will not take this request.
    BadRequest,
    /// The key, model, URL or account is wrong.
    Denied,
    /// The prompt was stopped by a content filter.
    Filtered,
    /// The move's time is up.
    Late,
}

#[derive(Debug)]
pub(super) struct Failure {
    pub(super) cause: Cause,
    pub(super) detail: String,
    retry_after: Option<Duration>,
}

/// Seconds or a date, by RFC 9110, 10.2.3.
fn retry_after(text: &str) -> Option<Duration> {
    match text.trim().parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => httpdate::parse_http_date(text).ok()?.duration_since(SystemTime::now()).ok(),
    }
}

impl Failure {
    pub(super) fn new(cause: Cause, detail: impl Into<String>) -> Failure {
        Failure { cause, detail: detail.into(), retry_after: None }
    }

    pub(super) fn of_status(status: u16, error: &ApiError, wait: Option<&str>, key: &str) -> Self {
        let (cause, advice) = match (status, error.code.as_str()) {
            (_, "insufficient_quota") | (402, _) => {
                (Cause::Denied, "the account has no credit".into())
            }
            (_, "content_filter" | "invalid_prompt") => (Cause::Filtered, "filtered".into()),
            (_, "model_not_found") => (Cause::Denied, "check the model's name".into()),
            (401 | 403, _) => (Cause::Denied, format!("check the key in {key}")),
            (404 | 405, _) => (
                Cause::Denied,
                "check the model's name and the URL, which often ends in /v1".into(),
            ),
            (300..=399, _) => (Cause::Denied, "redirects are not followed".into()),
            (429, _) => (Cause::Outage, "too many requests".into()),
            (408 | 409 | 425 | 500.., _) => (Cause::Outage, "the server failed".into()),
            _ => (Cause::BadRequest, "the request was refused".to_owned()),
        };
        let detail = format!("HTTP {status} ({advice}): {}", error.message);
        Failure { cause, detail, retry_after: wait.and_then(retry_after) }
    }
}

impl From<ureq::Error> for Failure {
    fn from(error: ureq::Error) -> Failure {
        use ureq::{Error, Timeout};
        let is_dropped = |kind| {
            use ErrorKind::*;
            matches!(kind, ConnectionReset | ConnectionAborted | BrokenPipe | UnexpectedEof)
        };
        let (cause, what) = match &error {
            Error::Timeout(Timeout::Connect | Timeout::Resolve) => {
                (Cause::Unreachable, "cannot connect")
            }
            Error::Timeout(_) => (Cause::Late, "no reply in time"),
            Error::Io(error) if is_dropped(error.kind()) => (Cause::Outage, "the connection broke"),
            Error::Protocol(_) | Error::BodyExceedsLimit(_) | Error::LargeResponseHeader(..) => {
                (Cause::Garbled, "the reply cannot be read")
            }
            _ => (Cause::Unreachable, "cannot connect"),
        };
        Failure::new(cause, format!("{what}: {error}"))
    }
}

/// Exponential back-off with jitter, so that games do not all come back at once.
#[derive(Default)]
pub(super) struct BackOff {
    first_failure: Option<Instant>,
    pause: Duration,
}

impl BackOff {
    /// The pause before the next request, if one is due within `patience` of the first failure.
    pub(super) fn next(&mut self, failure: &Failure, patience: Duration) -> Option<Duration> {
        let since = self.first_failure.get_or_insert_with(Instant::now).elapsed();
        let left = patience.checked_sub(since).filter(|left| !left.is_zero())?;
        self.pause = (self.pause * 2).clamp(FIRST_PAUSE, LONGEST_PAUSE);
        let asked = Some(failure.retry_after.unwrap_or_default()).filter(|&asked| asked <= left)?;
        Some((asked + self.pause.mul_f64(0.5 + fastrand::f64() / 2.0)).min(left))
    }
}
