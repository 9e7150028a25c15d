//! Why a request failed.

use axum::{
    Json,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use damier_wire::http;

pub(crate) type Result<T> = std::result::Result<T, ApiError>;

/// A refusal. Nothing has changed.
#[derive(Clone, Debug)]
pub(crate) struct ApiError {
    pub(crate) status: StatusCode,
    pub(crate) body: http::ApiError,
}

impl ApiError {
    pub(crate) fn new(status: StatusCode, error: &'static str, details: impl ToString) -> ApiError {
        let details = details.to_string();
        let body = http::ApiError { error: error.into(), details, ..http::ApiError::default() };
        ApiError { status, body }
    }

    pub(crate) fn at_sequence(mut self, current: usize) -> ApiError {
        self.body.current_sequence = Some(current);
        self
    }

    pub(crate) fn with_rule(mut self, rule: Option<String>) -> ApiError {
        self.body.rule = rule;
        self
    }

    pub(crate) fn retry_after(mut self, milliseconds: Option<u64>) -> ApiError {
        self.body.retry_after_ms = milliseconds;
        self
    }

    pub(crate) fn bad(error: &'static str, details: impl ToString) -> ApiError {
        ApiError::new(StatusCode::BAD_REQUEST, error, details)
    }

    pub(crate) fn invalid(details: impl ToString) -> ApiError {
        ApiError::bad("invalid_request", details)
    }

    pub(crate) fn forbidden(error: &'static str, details: impl ToString) -> ApiError {
        ApiError::new(StatusCode::FORBIDDEN, error, details)
    }

    pub(crate) fn missing(error: &'static str, details: impl ToString) -> ApiError {
        ApiError::new(StatusCode::NOT_FOUND, error, details)
    }

    pub(crate) fn conflict(error: &'static str, details: impl ToString) -> ApiError {
        ApiError::new(StatusCode::CONFLICT, error, details)
    }

    pub(crate) fn too_many(error: &'static str, details: impl ToString) -> ApiError {
        ApiError::new(StatusCode::TOO_MANY_REQUESTS, error, details).retry_after(Some(1000))
    }

    pub(crate) fn no_match() -> ApiError {
        ApiError::missing("match_not_found", "there is no match with this id")
    }

    pub(crate) fn storage(cause: impl std::fmt::Display) -> ApiError {
        let details = format!("the server cannot use its database ({cause}); try again");
        ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "storage_failed", details)
    }

    pub(crate) fn internal() -> ApiError {
        let details = "the server failed at this request";
        ApiError::new(StatusCode::INTERNAL_SERVER_ERROR, "internal_error", details)
    }
}

impl From<rusqlite::Error> for ApiError {
    fn from(error: rusqlite::Error) -> ApiError {
        ApiError::storage(error)
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(self.body)).into_response();
        let (name, value) = match self.status {
            StatusCode::UNAUTHORIZED => (header::WWW_AUTHENTICATE, "Bearer"),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                (header::RETRY_AFTER, "1")
            }
            _ => return response,
        };
        response.headers_mut().insert(name, HeaderValue::from_static(value));
        response
    }
}
