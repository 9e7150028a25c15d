//! The ladder: students upload programs, which are built and rated with nobody online.
//!
//! All that it has done is in the database, and what is left to do follows from that. So its threads
//! may be ended at any moment, and a shutdown waits for none of them.

mod builds;
pub(crate) mod folder;
mod games;
mod schedule;
pub(crate) mod uploads;

use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use crossbeam_channel::{Sender, bounded};
use damier_core::Variant;
use damier_players::LaunchOptions;
use damier_referee::clock::TimeControl;
use parking_lot::{Condvar, Mutex};
use rusqlite::Connection;

use self::{folder::Folder, schedule::Schedule};
use crate::{
    config::LadderConfig,
    error::{ApiError, Result},
    store,
    writer::{Writer, WriterHandle},
};

const NICENESS: i32 = 19;
/// The pause after a failure of the server's own, such as a full disk.
const RETRY_AFTER: Duration = Duration::from_secs(5);

pub(crate) struct Ladder {
    pub(crate) variant: Variant,
    pub(crate) clock: TimeControl,
    pub(crate) memory: u64,
    pub(crate) folder: Folder,
    launch: LaunchOptions,
    db: PathBuf,
    writer: WriterHandle,
    /// Only the ladder's own threads take this lock: a request would wait at their priority.
    schedule: Mutex<Schedule>,
    schedule_changed: Condvar,
    wake_builder: Sender<()>,
    is_stopping: AtomicBool,
}

impl Ladder {
    /// Starts the threads that build and play.
    pub(crate) fn start(
        config: LadderConfig,
        folder: Folder,
        db: &Path,
        writer: WriterHandle,
        cores: usize,
    ) -> io::Result<Arc<Ladder>> {
        let LadderConfig { variant, clock, mut sandbox, python, .. } = config;
        let db = db.canonicalize()?;
        let beside_db = ["", "-wal", "-shm"].map(|suffix| {
            let mut name = db.clone().into_os_string();
            name.push(suffix);
            PathBuf::from(name)
        });
        sandbox.hidden.extend(beside_db);
        sandbox.hidden.push(folder.path().into());
        let (wake_builder, woken) = bounded(1);
        let ladder = Arc::new(Ladder {
            variant,
            clock,
            memory: sandbox.memory,
            folder,
            launch: LaunchOptions { sandbox: Some(sandbox), python, ..LaunchOptions::default() },
            db,
            writer,
            schedule: Mutex::default(),
            schedule_changed: Condvar::new(),
            wake_builder,
            is_stopping: AtomicBool::new(false),
        });
        let mut last_built = 0;
        ladder.repeat("ladder-builds", move |ladder| {
            match ladder.build_next(last_built)? {
                Some(number) => last_built = number,
                None => _ = woken.recv(),
            }
            Ok(())
        })?;
        for _ in 0..cores.saturating_sub(1).max(1) {
            ladder.repeat("ladder-games", Ladder::play_next)?;
        }
        Ok(ladder)
    }

    /// From now on nothing is begun or stored.
    pub(crate) fn stop(&self) {
        self.is_stopping.store(true, Ordering::Relaxed);
        let _ = self.wake_builder.try_send(());
        self.schedule_changed.notify_all();
    }

    fn is_stopping(&self) -> bool {
        self.is_stopping.load(Ordering::Relaxed)
    }

    /// Repeats a step on a new thread of the lowest priority, which its programs inherit.
    fn repeat(
        self: &Arc<Ladder>,
        name: &str,
        mut step: impl FnMut(&Ladder) -> Result<()> + Send + 'static,
    ) -> io::Result<()> {
        let ladder = self.clone();
        let work = move || {
            damier_process::system::lower_thread_priority(NICENESS);
            while !ladder.is_stopping() {
                let result = catch_unwind(AssertUnwindSafe(|| step(&ladder)));
                let failure = result.unwrap_or_else(|_| Err(ApiError::internal())).err();
                if let Some(error) = failure.filter(|_| !ladder.is_stopping()) {
                    tracing::error!(details = error.body.details, "the ladder will try again");
                    thread::sleep(RETRY_AFTER);
                }
            }
        };
        thread::Builder::new().name(name.into()).spawn(work).map(drop)
    }

    /// Runs a query on a connection of its own. Requests would wait for the shared one, and one
    /// that outlasted the writer's would leave the write-ahead log behind at a shutdown.
    pub(crate) fn read<T>(&self, query: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        query(&*store::open_reader(&self.db)?.transaction()?)
    }

    /// Makes a change, unless the server is stopping: that signal may have ended the program too.
    fn write(&self, work: impl FnOnce(&mut Writer) -> Result<()> + Send + 'static) -> Result<()> {
        if self.is_stopping() { Ok(()) } else { self.writer.run_blocking(work) }
    }
}
