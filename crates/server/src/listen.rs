//! Starting, accepting connections, and stopping.

use std::{
    collections::HashMap,
    io,
    net::{Ipv4Addr, SocketAddr, ToSocketAddrs},
    path::{Path, PathBuf},
    sync::Arc,
    thread::{self, JoinHandle},
    time::Duration,
};

use axum::{Router, extract::Request};
use damier_core::Variant;
use damier_engine::TABLE_BYTES;
use damier_process::system;
use damier_tables::Tables;
use damier_wire::http::Role;
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use parking_lot::Mutex;
use tokio::{
    net::{TcpListener, TcpSocket, TcpStream},
    runtime::Runtime,
    sync::{mpsc, watch},
};
use tower_service::Service;

use crate::{
    Config,
    agents::Presence,
    app::{App, Shared},
    bots::{self, Bots},
    collections::Collections,
    config::{LadderConfig, MAX_BODY, SLOW_CLIENT},
    guard::{Throttle, Uploads},
    ladder::{Ladder, folder::Folder},
    pool::WorkerPool,
    registry::{Feed, Registry},
    routes, signals, store,
    time::Moment,
    writer::Writer,
};

/// Connections that the system keeps waiting for us.
const BACKLOG: u32 = 4096;
/// How long a shutdown waits for requests in progress.
const FAREWELL: Duration = Duration::from_secs(3);

/// Why a server could not start.
#[derive(Debug, thiserror::Error)]
pub enum StartError {
    /// The address is bad or taken.
    #[error("cannot listen on {0}: {1}")]
    Listen(String, io::Error),
    /// The database cannot be used.
    #[error("cannot use the database {0}: {1}")]
    Database(PathBuf, String),
    /// The ladder's folder cannot be used.
    #[error("cannot use the folder {0} for the ladder: {1}")]
    Ladder(PathBuf, io::Error),
    /// A file of games cannot be used.
    #[error("cannot read the games in {0}: {1}")]
    Games(PathBuf, io::Error),
    /// The endgame tables cannot be used.
    #[error(transparent)]
    Tables(#[from] damier_tables::Error),
    /// The system refused a thread or the like.
    #[error(transparent)]
    System(#[from] io::Error),
}

/// A running server. Dropping it shuts it down cleanly.
pub struct Server {
    app: App,
    address: SocketAddr,
    runtime: Option<Runtime>,
    writer: Option<JoinHandle<()>>,
}

impl Server {
    /// Opens the database, resumes its games, and serves on threads of its own.
    pub fn start(config: Config) -> Result<Server, StartError> {
        system::raise_open_files_limit();
        let runtime = Runtime::new()?;
        let _context = runtime.enter();
        #[cfg(unix)]
        signals::survive_file_size_limit()?;
        let listener = bind(&config.listen)
            .map_err(|error| StartError::Listen(config.listen.clone(), error))?;
        let address = listener.local_addr()?;

        let tables = config.tables.as_deref().map(open_tables).transpose()?.unwrap_or_default();
        let collections = Collections::open(&config.games)?;
        let unusable = |cause: String| StartError::Database(config.db.clone(), cause);
        let (database, reader) =
            store::open(&config.db).map_err(|error| unusable(error.to_string()))?;
        let open_folder = |ladder: LadderConfig| match Folder::open(&ladder.folder) {
            Ok(folder) => Ok((ladder, folder)),
            Err(error) => Err(StartError::Ladder(ladder.folder, error)),
        };
        let ladder = config.ladder.clone().map(open_folder).transpose()?;
        let (registry, presence) = (Arc::new(Registry::default()), Arc::new(Presence::new()));
        let (begun, new_matches) = mpsc::unbounded_channel();
        let writer = Writer::open(
            database,
            &config,
            registry.clone(),
            presence.clone(),
            begun,
            Box::new(Moment::now),
        )
        .map_err(|error| unusable(error.body.details))?;
        let (handle, writer) = writer.spawn()?;
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let start =
            |(ladder, folder)| Ladder::start(ladder, folder, &config.db, handle.clone(), cores);
        let app = Arc::new(Shared {
            ladder: ladder.map(start).transpose()?,
            is_exposed: !address.ip().is_loopback(),
            writer: handle,
            registry,
            presence,
            throttle: Throttle::new(&config),
            bots: Bots::new(cores)?,
            uploads: Uploads::new(),
            replays: WorkerPool::new("replay", cores, 15)?,
            analysts: WorkerPool::new("analyst", cores, 15)?,
            live_analysts: WorkerPool::new("live analyst", cores, 19)?,
            live_table_bytes: config.hash_bytes.map_or(TABLE_BYTES, |bytes| bytes / cores),
            bulk: WorkerPool::new("bulk", cores, 19)?,
            collections,
            tables,
            heavy_matches: WorkerPool::new("heavy", cores, 15)?,
            reader: Arc::new(Mutex::new(reader)),
            home: Mutex::default(),
            stopping: watch::Sender::new(false),
            config,
        });
        runtime.spawn(seat_bots(app.clone(), new_matches));
        runtime.spawn(app.clone().tidy());
        runtime.spawn(accept(app.clone(), listener));
        tracing::info!(%address, db = %app.config.db.display(), unfinished = app.registry.count(), "started");
        Ok(Server { app, address, runtime: Some(runtime), writer: Some(writer) })
    }

    /// Where a client on this machine finds it.
    pub fn url(&self) -> String {
        let mut address = self.address;
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        format!("http://{address}")
    }

    /// Makes the host's key, unless the database has one that is not to be replaced. Only its hash
    /// is kept.
    pub fn make_host_key(&self, replace: bool) -> Result<Option<String>, StartError> {
        let Some(runtime) = &self.runtime else { return Ok(None) };
        let made =
            runtime.block_on(self.app.writer.run(move |writer| writer.make_host_key(replace)));
        made.map_err(|error| StartError::Database(self.app.config.db.clone(), error.body.details))
    }

    /// Makes `/` lead to another page.
    pub fn set_home(&self, location: String) {
        *self.app.home.lock() = Some(location);
    }

    /// Calls `ready`, and serves until Ctrl-C or SIGTERM.
    pub fn run_until_signal(self, ready: impl FnOnce(&Server)) -> io::Result<()> {
        let Some(runtime) = &self.runtime else { return Ok(()) };
        runtime.block_on(async {
            let (mut interrupt, mut terminate) = signals::to_stop()?;
            ready(&self);
            tokio::select! {
                _ = interrupt.recv() => Ok(()),
                _ = terminate.recv() => Ok(()),
            }
        })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.app.stopping.send_replace(true);
        self.app.ladder.iter().for_each(|ladder| ladder.stop());
        if let Some(runtime) = self.runtime.take() {
            let _ = runtime.block_on(async {
                tokio::time::timeout(FAREWELL, self.app.stopping.closed()).await
            });
            runtime.shutdown_timeout(FAREWELL);
        }
        self.app.writer.close();
        let _ = self.writer.take().map(JoinHandle::join);
        tracing::info!("stopped");
    }
}

/// The tables of every variant that has any in a folder.
fn open_tables(folder: &Path) -> Result<HashMap<Variant, Arc<Tables>>, damier_tables::Error> {
    let mut found = HashMap::new();
    for &variant in Variant::ALL {
        match Tables::open(folder, variant) {
            Ok(tables) => _ = found.insert(variant, tables),
            Err(damier_tables::Error::Unavailable(_)) => {}
            Err(error) => return Err(error),
        }
    }
    let none =
        || format!("{} holds no tables: make them with damier tables build", folder.display());
    if found.is_empty() { Err(damier_tables::Error::Unavailable(none())) } else { Ok(found) }
}

fn bind(text: &str) -> io::Result<TcpListener> {
    let address = text.to_socket_addrs()?.next().ok_or(io::ErrorKind::AddrNotAvailable)?;
    let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
    // On Windows that would let two servers have one port, and a restart does not need it.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

async fn seat_bots(app: App, mut new_matches: mpsc::UnboundedReceiver<Feed>) {
    while let Some(feed) = new_matches.recv().await {
        if feed.borrow().seats.iter().flatten().any(|player| player.kind == Role::BuiltIn) {
            tokio::spawn(bots::attend(app.clone(), feed));
        }
    }
}

async fn accept(app: App, listener: TcpListener) {
    let router = routes::router(app.clone());
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = app.stopped() => return,
        };
        match accepted {
            Ok((stream, peer)) => {
                tokio::spawn(converse(app.clone(), router.clone(), stream, peer));
            }
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
}

async fn converse(app: App, router: Router, stream: TcpStream, peer: SocketAddr) {
    let _open = app.stopping.subscribe();
    let _ = stream.set_nodelay(true);
    let service = service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(peer);
        router.clone().call(request)
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(SLOW_CLIENT)
        .max_buf_size(MAX_BODY)
        .serve_connection(TokioIo::new(stream), service)
        .with_upgrades();
    tokio::pin!(connection);
    tokio::select! {
        _ = &mut connection => return,
        () = app.stopped() => connection.as_mut().graceful_shutdown(),
    }
    let _ = connection.await;
}
