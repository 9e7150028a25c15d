//! What all requests share.

use std::{collections::HashMap, sync::Arc, time::Duration};

use damier_core::Variant;
use damier_engine::Engine;
use damier_tables::Tables;
use parking_lot::Mutex;
use rusqlite::Connection;
use tokio::sync::watch;

use crate::{
    Config,
    agents::Presence,
    bots::Bots,
    collections::Collections,
    config::LONG_POLL,
    error::{ApiError, Result},
    game::Match,
    guard::{Throttle, Uploads},
    ladder::Ladder,
    pool::WorkerPool,
    registry::{Feed, Registry},
    store,
    writer::WriterHandle,
};

pub(crate) type App = Arc<Shared>;

pub(crate) struct Shared {
    pub(crate) config: Config,
    /// Whether it listens beyond loopback.
    pub(crate) is_exposed: bool,
    pub(crate) writer: WriterHandle,
    pub(crate) registry: Arc<Registry>,
    pub(crate) presence: Arc<Presence>,
    pub(crate) throttle: Throttle,
    pub(crate) uploads: Uploads,
    pub(crate) bots: Bots,
    pub(crate) ladder: Option<Arc<Ladder>>,
    /// For questions about positions and files.
    pub(crate) replays: WorkerPool<()>,
    pub(crate) analysts: WorkerPool<Option<Engine>>,
    /// For analyses that go on until they are stopped. They give way to all other work.
    pub(crate) live_analysts: WorkerPool<Option<Engine>>,
    /// The transposition table of each of them.
    pub(crate) live_table_bytes: usize,
    /// For collections of games, and for the exports of tournaments.
    pub(crate) bulk: WorkerPool<()>,
    pub(crate) collections: Collections,
    pub(crate) tables: HashMap<Variant, Arc<Tables>>,
    /// For all work on a [heavy](Match::is_heavy) match.
    pub(crate) heavy_matches: WorkerPool<()>,
    /// Sees only what has been committed.
    pub(crate) reader: Arc<Mutex<Connection>>,
    /// Where `/` leads, if not to the home page.
    pub(crate) home: Mutex<Option<String>>,
    /// Each open connection holds a receiver, so that a shutdown can wait for the last.
    pub(crate) stopping: watch::Sender<bool>,
}

impl Shared {
    /// Runs a query.
    pub(crate) async fn read<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Connection) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let reader = self.reader.clone();
        blocking(move || query(&*reader.lock().transaction()?)).await
    }

    /// Works something out from a match: on the spot, unless that could keep others waiting.
    pub(crate) async fn compute<T: Send + 'static>(
        &self,
        game: Arc<Match>,
        work: impl FnOnce(Arc<Match>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if game.is_heavy { self.heavy_matches.run(|_, _| work(game)).await } else { work(game) }
    }

    /// The present state of a match.
    pub(crate) async fn game(&self, id: &str) -> Result<Arc<Match>> {
        Ok(self.feed(id).await?.borrow().clone())
    }

    /// A match and its changes to come. A finished one has none.
    pub(crate) async fn feed(&self, id: &str) -> Result<Feed> {
        if let Some(feed) = self.registry.feed(id) {
            return Ok(feed);
        }
        let wanted = id.to_owned();
        let stored = self.read(move |db| store::matches::get(db, &wanted)).await?;
        let game = match stored.is_heavy() {
            true => self.heavy_matches.run(|_, _| stored.replay()).await?,
            false => blocking(|| stored.replay()).await?,
        };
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

/// Runs short work on a thread that serves nobody else.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|_| ApiError::internal())?
}
