//! The Model Context Protocol tools on a remote arena.

use std::sync::Arc;

use damier_mcp::{Api, Error, Reply, blocking};
use serde_json::Value;
use ureq::http::Method;

use crate::{Bridge, remote::Remote};

struct SignedIn {
    remote: Arc<Remote>,
    id: String,
}

impl Bridge {
    /// Serves an assistant on stdin and stdout, and takes it out of the queue when it leaves.
    pub fn serve_mcp(self, has_analysis: bool) -> std::io::Result<()> {
        let api = SignedIn { remote: self.remote.clone(), id: self.id.clone() };
        let served = damier_mcp::serve_stdio(Some(Box::new(api)), has_analysis);
        let _ = self.remote.once::<Value>(Method::DELETE, "/api/matchmaking/queue", None);
        served
    }
}

impl Api for SignedIn {
    fn player_id(&self) -> &str {
        &self.id
    }

    fn url(&self, path: &str) -> String {
        format!("{}{path}", self.remote.url)
    }

    fn request(&self, method: Method, path: String, body: Option<String>) -> Reply<'_> {
        let remote = self.remote.clone();
        Box::pin(blocking(move || {
            remote
                .once(method, &path, body.as_deref())
                .map_err(|error| Error::Arena(error.to_string()))
        }))
    }
}
