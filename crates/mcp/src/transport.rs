//! The two transports: stdio, and streamable HTTP.

use std::{convert::Infallible, io, sync::Arc};

use bytes::Bytes;
use http::{Request, Response};
use http_body_util::{Full, combinators::BoxBody};
use rmcp::{
    ServiceExt,
    service::ServerInitializeError,
    transport::{
        stdio,
        streamable_http_server::{
            StreamableHttpServerConfig, StreamableHttpService, session::never::NeverSessionManager,
        },
    },
};

use crate::{backend::Backend, tools::Tools};

/// Serves one client on stdin and stdout, until it leaves.
pub fn serve_stdio(backend: impl Backend, has_analysis: bool) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        match Tools::new(backend, has_analysis).serve(stdio()).await {
            Ok(service) => service.waiting().await.map(drop).map_err(io::Error::other),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        }
    });
    // A long poll may still be open.
    runtime.shutdown_background();
    served
}

/// Answers one request, with no session. The caller has checked its host, origin, key and size.
pub async fn answer_http(
    backend: impl Backend,
    has_analysis: bool,
    request: Request<Bytes>,
) -> Response<BoxBody<Bytes, Infallible>> {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts();
    let tools = Arc::new(Tools::new(backend, has_analysis));
    let sessions = Arc::new(NeverSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(tools.clone()), sessions, config);
    service.handle(request.map(Full::new)).await
}
