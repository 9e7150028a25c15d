//! A request's body, query and path, within their limits.

use std::{ops::Deref, sync::Arc};

use axum::{
    body::{Body, HttpBody},
    extract::{FromRequest, FromRequestParts, Request},
    http::{StatusCode, request::Parts},
};
use damier_core::text::excerpt;
use http_body_util::BodyExt;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{
    app::App,
    config::{MAX_BODY, MAX_UPLOADS, SLOW_CLIENT},
    error::{ApiError, Result},
};

/// A body up to this size is never refused for want of room, so that uploads hold up no move.
const SMALL_BODY: usize = 4 << 10;

/// The room for the bodies of all requests in progress.
pub(crate) struct Uploads(Arc<Semaphore>);

/// A body, which takes up room until it is dropped.
#[derive(Default)]
pub(crate) struct Upload {
    bytes: Vec<u8>,
    room: Option<OwnedSemaphorePermit>,
}

impl Deref for Upload {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}

impl Uploads {
    pub(crate) fn new() -> Uploads {
        Uploads(Arc::new(Semaphore::new(MAX_UPLOADS)))
    }

    /// Reads a body of at most `limit` bytes.
    pub(crate) async fn read(&self, body: Body, limit: usize) -> Result<Upload> {
        let late =
            |_| ApiError::new(StatusCode::REQUEST_TIMEOUT, "timeout", "the body came too slowly");
        tokio::time::timeout(SLOW_CLIENT, self.collect(body, limit)).await.map_err(late)?
    }

    async fn collect(&self, mut body: Body, limit: usize) -> Result<Upload> {
        let mut upload = Upload::default();
        loop {
            if upload.len() as u64 + body.size_hint().lower() > limit as u64 {
                let details = format!("the body is over the limit of {limit} bytes");
                return Err(ApiError::new(
                    StatusCode::PAYLOAD_TOO_LARGE,
                    "body_too_large",
                    details,
                ));
            }
            let Some(frame) = body.frame().await else { return Ok(upload) };
            let frame = frame.map_err(|_| ApiError::invalid("the body is cut short"))?;
            upload.bytes.extend_from_slice(frame.data_ref().map_or(&[], |data| data));
            self.make_room(&mut upload)?;
        }
    }

    fn make_room(&self, upload: &mut Upload) -> Result<()> {
        if upload.len() > SMALL_BODY {
            upload.room = None;
            let room = self.0.clone().try_acquire_many_owned(upload.len() as u32);
            let full =
                |_| ApiError::too_many("busy", "too many uploads are in progress; try again");
            upload.room = Some(room.map_err(full)?);
        }
        Ok(())
    }
}

/// Reads JSON, and names the field that is wrong. No text at all is an empty object.
///
/// It goes by way of a `Value`, whose nesting is limited even in fields that nothing reads.
pub(crate) fn parse<T: DeserializeOwned>(json: &[u8]) -> std::result::Result<T, String> {
    let json = if json.trim_ascii().is_empty() { b"{}" } else { json };
    match serde_json::from_slice(json).map_err(|error| format!("this is not JSON: {error}"))? {
        object @ Value::Object(_) => from_value(object),
        other => Err(format!("expected a JSON object, not {}", excerpt(&other.to_string()))),
    }
}

/// The second half of [`parse`].
pub(crate) fn from_value<T: DeserializeOwned>(value: Value) -> std::result::Result<T, String> {
    serde_path_to_error::deserialize(value)
        .map_err(|error| error.to_string().chars().take(200).collect())
}

/// A JSON body, whatever its content type says.
pub(crate) struct Payload<T>(pub(crate) T);

impl<T: DeserializeOwned> FromRequest<App> for Payload<T> {
    type Rejection = ApiError;

    async fn from_request(request: Request, app: &App) -> Result<Payload<T>> {
        let body = app.uploads.read(request.into_body(), MAX_BODY).await?;
        parse(&body).map(Payload).map_err(ApiError::invalid)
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
