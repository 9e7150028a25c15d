//! The two transports: stdio, and streamable HTTP.
//!
//! Nothing public here is generic or `async`. Else the whole protocol would be compiled, and
//! optimised, in each caller's crate.

use std::{convert::Infallible, io, pin::Pin, sync::Arc};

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

use crate::{Api, arena::Arena, backend::Backend, local::Local, tools::Tools};

type HttpResponse = Response<BoxBody<Bytes, Infallible>>;

/// Serves one client on stdin and stdout, until it leaves. Without an arena it plays alone.
pub fn serve_stdio(arena: Option<Box<dyn Api>>, has_analysis: bool) -> io::Result<()> {
    match arena {
        Some(api) => serve(Arena(api), has_analysis),
        None => serve(Local::default(), has_analysis),
    }
}

fn serve(backend: impl Backend, has_analysis: bool) -> io::Result<()> {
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
pub fn answer_http(
    arena: Box<dyn Api>,
    has_analysis: bool,
    request: Request<Bytes>,
) -> Pin<Box<dyn Future<Output = HttpResponse> + Send>> {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .disable_allowed_hosts();
    let tools = Arc::new(Tools::new(Arena(arena), has_analysis));
    let sessions = Arc::new(NeverSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(tools.clone()), sessions, config);
    Box::pin(async move { service.handle(request.map(Full::new)).await })
}
