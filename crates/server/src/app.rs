//! What all requests share.

use std::{sync::Arc, time::Duration};

use damier_engine::Engine;
use parking_lot::Mutex;
use rusqlite::Connection;
use tokio::sync::watch;

use crate::{
    Config,
    agents::Presence,
    bots::Bots,
    config::LONG_POLL,
    desk::Counter,
    error::{ApiError, Result},
    guard::Throttle,
    lanes::Lane,
    registry::{Feed, Registry},
    store,
};

/// Studies that may wait for each thread before more are refused.
const MAX_BACKLOG: u32 = 32;

pub(crate) type App = Arc<Shared>;

pub(crate) struct Shared {
    pub(crate) config: Config,
    pub(crate) desk: Counter,
    pub(crate) registry: Arc<Registry>,
    pub(crate) presence: Arc<Presence>,
    pub(crate) throttle: Throttle,
    pub(crate) bots: Bots,
    /// For questions about positions and files.
    pub(crate) library: Lane<()>,
    pub(crate) analysts: Lane<Option<Engine>>,
    /// Sees only what has been committed.
    pub(crate) reader: Arc<Mutex<Connection>>,
    /// Where `/` leads, if not to the home page.
    pub(crate) home: Mutex<Option<String>>,
    pub(crate) stopping: watch::Sender<bool>,
}

impl Shared {
    /// Runs a query.
    pub(crate) async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let reader = self.reader.clone();
        let done = tokio::task::spawn_blocking(move || query(&*reader.lock().transaction()?));
        done.await.map_err(|_| ApiError::internal())?
    }

    /// A match and its changes to come. A finished one has none.
    pub(crate) async fn feed(&self, id: &str) -> Result<Feed> {
        if let Some(feed) = self.registry.feed(id) {
            return Ok(feed);
        }
        let wanted = id.to_owned();
        let game = self.read(move |db| store::matches::get(db, &wanted)).await?;
        Ok(self.registry.feed(id).unwrap_or_else(|| watch::channel(Arc::new(game)).1))
    }

    /// Ends when the server begins to shut down.
    pub(crate) async fn stopped(&self) {
        let _ = self.stopping.subscribe().wait_for(|&stopping| stopping).await;
    }

    /// Waits for something, but no longer than a long poll may last.
    pub(crate) async fn hold(&self, until: impl Future) {
        tokio::select! {
            biased;
            _ = until => {}
            () = tokio::time::sleep(LONG_POLL) => {}
            () = self.stopped() => {}
        }
    }

    /// Frees what is kept about clients that have gone, for as long as the server runs.
    pub(crate) async fn tidy(self: App) {
        loop {
            tokio::time::sleep(Duration::from_secs(60)).await;
            self.presence.forget_the_absent();
            self.registry.forget_the_idle();
            self.throttle.forget_the_idle();
        }
    }
}

/// Runs a task that anybody may ask for, unless too many are waiting.
pub(crate) async fn study<S: Default + 'static, T: Send + 'static>(
    lane: &Lane<S>,
    task: impl FnOnce(&mut S) -> Result<T> + Send + 'static,
) -> Result<T> {
    if lane.backlog() >= MAX_BACKLOG {
        return Err(ApiError::too_many("busy", "too many analyses are waiting; try again"));
    }
    lane.run(task).await?
}
