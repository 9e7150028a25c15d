//! Why a request failed.

use axum::{
    Json,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde::Serialize;
use utoipa::ToSchema;

pub(crate) type Result<T> = std::result::Result<T, ApiError>;

/// A refusal. Nothing has changed.
#[derive(Clone, Debug, Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ApiError {
    #[serde(skip)]
    pub(crate) status: StatusCode,
    /// A code for programs, such as `invalid_action`.
    pub(crate) error: &'static str,
    /// What is wrong and what is allowed.
    pub(crate) details: String,
    /// With `stale_sequence`: the sequence to answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) current_sequence: Option<usize>,
    /// With `illegal_move`: the rule that the move breaks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) rule: Option<String>,
    /// With status 429: the milliseconds to wait before the next try.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) retry_after_ms: Option<u64>,
}

impl ApiError {
    pub(crate) fn new(status: StatusCode, error: &'static str, details: impl ToString) -> ApiError {
        ApiError {
            status,
            error,
            details: details.to_string(),
            current_sequence: None,
            rule: None,
            retry_after_ms: None,
        }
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
        let refusal = ApiError::new(StatusCode::TOO_MANY_REQUESTS, error, details);
        ApiError { retry_after_ms: Some(1000), ..refusal }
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
        let mut response = (self.status, Json(&self)).into_response();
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
