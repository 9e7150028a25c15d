//! The thread that makes every change.
//!
//! It takes all jobs that are waiting, runs them in one transaction, and commits. Only then are
//! they answered and shown. A job that fails is undone alone; if the commit fails, none of the batch
//! has happened. A job that refuses a request does so before it changes anything.

mod challenges;
mod driver;
mod host;
mod ladder;
mod matches;
mod queue;
mod tournaments;

use std::{
    collections::{HashMap, HashSet},
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    thread::{self, JoinHandle},
    time::Duration,
};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, unbounded};
use rusqlite::Connection;
use tokio::sync::{mpsc, oneshot};

use self::driver::Driver;
pub(crate) use self::{
    ladder::{LadderGame, LadderSide},
    matches::Update,
    queue::Place,
};
use crate::{
    Config,
    agents::Presence,
    error::{ApiError, Result},
    game::Match,
    registry::{Feed, Registry},
    store::{self, Database},
    time::{Moment, TimeSource},
};

/// How often clocks are looked at.
const TICK: Duration = Duration::from_millis(50);

/// Tells a job's caller how it went, given whether its batch was committed.
type Reply = Box<dyn FnOnce(Result<()>)>;
type Job = Box<dyn FnOnce(&mut Writer) -> Reply + Send>;

/// The job that does some work, and where its result arrives.
pub(crate) fn job<T: Send + 'static>(
    work: impl FnOnce(&mut Writer) -> Result<T> + Send + 'static,
) -> (Job, oneshot::Receiver<Result<T>>) {
    let (reply, answer) = oneshot::channel();
    let job: Job = Box::new(move |writer| {
        let result = writer.isolated(work);
        Box::new(|committed| _ = reply.send(committed.and(result)))
    });
    (job, answer)
}

/// The job that ends whatever is overdue.
pub(crate) fn tick(now: Moment) -> Job {
    Box::new(move |writer| {
        writer.end_the_overdue(now);
        Box::new(drop)
    })
}

/// Where jobs are handed in.
#[derive(Clone)]
pub(crate) struct WriterHandle(Sender<Option<Job>>);

impl WriterHandle {
    /// Runs a job, and returns once what it changed is on disk.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Writer) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (job, answer) = job(work);
        let _ = self.0.send(Some(job));
        answer.await.unwrap_or_else(|_| Err(ApiError::storage("it is shutting down")))
    }

    /// The same, for a thread outside the runtime.
    pub(crate) fn run_blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Writer) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (job, answer) = job(work);
        let _ = self.0.send(Some(job));
        answer.blocking_recv().unwrap_or_else(|_| Err(ApiError::storage("it is shutting down")))
    }

    /// Ends the thread, after the jobs handed in so far.
    pub(crate) fn close(&self) {
        let _ = self.0.send(None);
    }
}

pub(crate) struct Writer {
    database: Database,
    config: Config,
    /// The matches that were unfinished at the last commit or are new since.
    live: HashMap<String, Arc<Match>>,
    /// Each change of this batch to `live`: the match's id, and what it was before.
    undo_log: Vec<(String, Option<Arc<Match>>)>,
    /// Some of the running tournaments. All are dropped when a change is undone.
    drivers: HashMap<String, Driver>,
    registry: Arc<Registry>,
    presence: Arc<Presence>,
    begun: mpsc::UnboundedSender<Feed>,
    time: TimeSource,
    /// Why the last write failed, if it did.
    failure: Option<ApiError>,
}

impl Writer {
    /// Takes up the unfinished matches.
    pub(crate) fn open(
        database: Database,
        config: &Config,
        registry: Arc<Registry>,
        presence: Arc<Presence>,
        begun: mpsc::UnboundedSender<Feed>,
        time: TimeSource,
    ) -> Result<Writer> {
        let unfinished = store::matches::unfinished(&database.db)?;
        let mut writer = Writer {
            database,
            config: config.clone(),
            live: HashMap::new(),
            undo_log: Vec::new(),
            registry,
            presence,
            begun,
            time,
            drivers: HashMap::new(),
            failure: None,
        };
        let unfinished: Result<Vec<_>> = unfinished.into_iter().map(|game| game.replay()).collect();
        for game in unfinished? {
            let game = Arc::new(Match { turn_began: writer.now().instant, ..game });
            writer.show(&game);
            writer.live.insert(game.id.clone(), game);
        }
        Ok(writer)
    }

    pub(crate) fn spawn(mut self) -> io::Result<(WriterHandle, JoinHandle<()>)> {
        let (jobs, queue) = unbounded();
        Ok((
            WriterHandle(jobs),
            thread::Builder::new().name("writer".into()).spawn(move || self.work(&queue))?,
        ))
    }

    pub(crate) fn db(&self) -> &Connection {
        &self.database.db
    }

    fn now(&self) -> Moment {
        (self.time)()
    }

    pub(crate) fn failure(&self) -> Option<ApiError> {
        self.failure.clone()
    }

    fn work(&mut self, queue: &Receiver<Option<Job>>) {
        let mut next_tick = self.now().instant;
        let mut closed = false;
        while !closed {
            let first =
                match queue.recv_timeout(next_tick.saturating_duration_since(self.now().instant)) {
                    Ok(job) => Some(job),
                    Err(RecvTimeoutError::Timeout) => None,
                    Err(RecvTimeoutError::Disconnected) => return,
                };
            let now = self.now();
            let waiting = queue.len();
            let batch: Vec<_> = first.into_iter().chain(queue.try_iter().take(waiting)).collect();
            closed = batch.iter().any(Option::is_none);
            let mut jobs: Vec<Job> = batch.into_iter().flatten().collect();
            if now.instant >= next_tick {
                // After all that came before `now`, so that no flag falls on a move made in time.
                jobs.push(tick(now));
                next_tick = now.instant + TICK;
            }
            self.run_batch(jobs);
        }
    }

    pub(crate) fn run_batch(&mut self, jobs: Vec<Job>) {
        let changes = self.db().total_changes();
        let begun = self.execute("BEGIN");
        let replies: Vec<_> = jobs.into_iter().map(|job| job(self)).collect();
        let committed = begun.and_then(|()| self.execute("COMMIT"));
        if committed.is_err() || self.db().total_changes() != changes {
            self.failure = committed.clone().err();
        }
        if let Err(error) = &committed {
            tracing::error!(details = error.body.details, "a batch of changes was not stored");
            let _ = self.execute("ROLLBACK");
            self.undo(0);
        }
        self.publish();
        replies.into_iter().for_each(|reply| reply(committed.clone()));
    }

    fn execute(&self, statement: &str) -> Result<()> {
        Ok(self.db().prepare_cached(statement)?.execute([]).map(drop)?)
    }

    /// Runs a job so that a failure of it, a panic included, undoes its own changes and no others.
    fn isolated<T>(&mut self, job: impl FnOnce(&mut Writer) -> Result<T>) -> Result<T> {
        // On a full disk SQLite may end the whole transaction, and the commit then fails.
        if self.db().is_autocommit() {
            return Err(ApiError::storage("a write beside this one failed"));
        }
        let mark = self.undo_log.len();
        self.execute("SAVEPOINT job")?;
        let result = catch_unwind(AssertUnwindSafe(|| job(self)));
        let result = result.unwrap_or_else(|_| Err(ApiError::internal()));
        if let Some(error) = result.as_ref().err().filter(|error| error.status.is_server_error()) {
            tracing::error!(details = error.body.details, "a change was not stored");
            if self.execute("ROLLBACK TO job").is_err() {
                let _ = self.execute("ROLLBACK");
            }
            self.undo(mark);
        }
        let _ = self.execute("RELEASE job");
        result
    }

    /// Replaces or, with `None`, removes a live match.
    fn set(&mut self, id: &str, game: Option<Arc<Match>>) {
        let before = match game {
            Some(game) => self.live.insert(id.into(), game),
            None => self.live.remove(id),
        };
        self.undo_log.push((id.into(), before));
    }

    fn show(&self, game: &Arc<Match>) {
        if let Some(feed) = self.registry.publish(game) {
            let _ = self.begun.send(feed);
        }
    }

    fn publish(&mut self) {
        let mut published = HashSet::new();
        for (id, before) in std::mem::take(&mut self.undo_log) {
            if !published.insert(id.clone()) {
                continue;
            }
            let Some(game) = self.live.get(&id) else {
                before.iter().for_each(|game| self.registry.withdraw(game));
                continue;
            };
            self.show(game);
            let [white, black] = game.ids();
            if game.has_begun() && before.is_none_or(|before| !before.has_begun()) {
                tracing::info!(id, variant = game.variant().name(), white, black, "match begun");
            }
            if let Some(outcome) = game.referee.outcome() {
                tracing::info!(id, %outcome, "match ended");
                self.live.remove(&id);
            }
        }
    }

    /// Takes back the changes to `live` after the first `kept`.
    fn undo(&mut self, kept: usize) {
        self.drivers.clear();
        let undone = self.undo_log.split_off(kept);
        for (id, before) in undone.iter().rev() {
            match before {
                Some(before) => self.live.insert(id.clone(), before.clone()),
                None => self.live.remove(id),
            };
        }
        // As after a restart: a player whose move could not be stored pays nothing for it.
        for (id, _) in undone {
            if let Some(game) = self.live.get(&id) {
                let game = Match { turn_began: self.now().instant, ..Match::clone(game) };
                self.set(&id, Some(Arc::new(game)));
            }
        }
    }
}
