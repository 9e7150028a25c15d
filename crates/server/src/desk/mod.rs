//! The thread that makes every change.
//!
//! It takes all jobs that are waiting, runs them in one transaction, and commits. Only then are
//! they answered and shown. If the commit or any write fails, none of the batch has happened. A job
//! that refuses a request does so before it changes anything.

mod matches;
mod queue;
mod tournaments;

use std::{
    collections::HashMap,
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, unbounded};
use rusqlite::Connection;
use tokio::sync::{mpsc, oneshot};

pub(crate) use self::{matches::Attempt, queue::Place};
use crate::{
    Config,
    agents::Presence,
    error::{ApiError, Result},
    game::Match,
    registry::{Feed, Registry},
    store::{self, Writer},
};

/// How often clocks are looked at.
const TICK: Duration = Duration::from_millis(50);

/// Tells a job's caller how it went, given whether its batch was committed.
type Reply = Box<dyn FnOnce(Result<()>)>;
/// Fails only if the batch must not be committed.
type Job = Box<dyn FnOnce(&mut Desk, &mut Vec<Reply>) -> Result<()> + Send>;

/// Where jobs are handed in.
pub(crate) struct Counter(Sender<Option<Job>>);

impl Counter {
    /// Runs a job, and returns once what it changed is on disk.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Desk) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        let _ = self.0.send(Some(Box::new(move |desk, replies| {
            let result = job(desk);
            let failure = result.as_ref().err().filter(|error| error.status.is_server_error());
            let fate = failure.cloned().map_or(Ok(()), Err);
            replies.push(Box::new(|committed| _ = reply.send(committed.and(result))));
            fate
        })));
        answer.await.unwrap_or_else(|_| Err(ApiError::storage("a write beside this one failed")))
    }

    /// Ends the thread, after the jobs handed in so far.
    pub(crate) fn close(&self) {
        let _ = self.0.send(None);
    }
}

pub(crate) struct Desk {
    writer: Writer,
    config: Config,
    /// The matches that were unfinished at the last commit or are new since.
    live: HashMap<String, Arc<Match>>,
    /// Of each match that this batch has changed, what it was before.
    touched: HashMap<String, Option<Arc<Match>>>,
    registry: Arc<Registry>,
    presence: Arc<Presence>,
    begun: mpsc::UnboundedSender<Feed>,
    /// Why the last write failed, if it did.
    failure: Option<ApiError>,
}

impl Desk {
    /// Takes up the unfinished matches.
    pub(crate) fn open(
        writer: Writer,
        config: &Config,
        registry: Arc<Registry>,
        presence: Arc<Presence>,
        begun: mpsc::UnboundedSender<Feed>,
    ) -> Result<Desk> {
        let unfinished = store::matches::unfinished(&writer.db)?;
        let (live, touched) = Default::default();
        let mut desk = Desk {
            writer,
            config: config.clone(),
            live,
            touched,
            registry,
            presence,
            begun,
            failure: None,
        };
        for game in unfinished {
            let game = Arc::new(Match { turn_began: Instant::now(), ..game });
            desk.show(&game);
            desk.live.insert(game.id.clone(), game);
        }
        Ok(desk)
    }

    pub(crate) fn spawn(mut self) -> io::Result<(Counter, JoinHandle<()>)> {
        let (jobs, queue) = unbounded();
        Ok((
            Counter(jobs),
            thread::Builder::new().name("desk".into()).spawn(move || self.work(&queue))?,
        ))
    }

    pub(crate) fn db(&self) -> &Connection {
        &self.writer.db
    }

    pub(crate) fn failure(&self) -> Option<ApiError> {
        self.failure.clone()
    }

    fn work(&mut self, queue: &Receiver<Option<Job>>) {
        let (mut next_tick, mut closed) = (Instant::now(), false);
        while !closed {
            let first = match queue.recv_deadline(next_tick) {
                Ok(job) => Some(job),
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => return,
            };
            let (now, waiting) = (Instant::now(), queue.len());
            let batch: Vec<_> = first.into_iter().chain(queue.try_iter().take(waiting)).collect();
            closed = batch.iter().any(Option::is_none);
            let mut jobs: Vec<Job> = batch.into_iter().flatten().collect();
            if now >= next_tick {
                // After all that came before `now`, so that no flag falls on a move made in time.
                jobs.push(Box::new(move |desk, _| desk.end_the_overdue(now)));
                next_tick = now + TICK;
            }
            self.run_batch(jobs);
        }
    }

    fn run_batch(&mut self, jobs: Vec<Job>) {
        let (mut replies, changes) = (Vec::with_capacity(jobs.len()), self.db().total_changes());
        let committed = catch_unwind(AssertUnwindSafe(|| {
            self.db().execute_batch("BEGIN")?;
            jobs.into_iter().try_for_each(|job| job(self, &mut replies))?;
            Ok(self.db().execute_batch("COMMIT")?)
        }));
        let committed = committed.unwrap_or_else(|_| Err(ApiError::internal()));
        if committed.is_err() || self.db().total_changes() != changes {
            self.failure = committed.clone().err();
        }
        match &committed {
            Ok(()) => self.publish(),
            Err(error) => {
                tracing::error!(details = error.details, "a batch of changes was not stored");
                self.undo();
            }
        }
        replies.into_iter().for_each(|reply| reply(committed.clone()));
    }

    /// Replaces or, with `None`, removes a live match.
    fn set(&mut self, id: &str, game: Option<Arc<Match>>) {
        let before = match game {
            Some(game) => self.live.insert(id.into(), game),
            None => self.live.remove(id),
        };
        self.touched.entry(id.into()).or_insert(before);
    }

    fn show(&self, game: &Arc<Match>) {
        if let Some(feed) = self.registry.publish(game) {
            let _ = self.begun.send(feed);
        }
    }

    fn publish(&mut self) {
        for (id, before) in std::mem::take(&mut self.touched) {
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

    fn undo(&mut self) {
        let _ = self.db().execute_batch("ROLLBACK");
        for (id, before) in std::mem::take(&mut self.touched) {
            self.live.remove(&id);
            // As after a restart: a player whose move could not be stored pays nothing for it.
            if let Some(before) = before {
                let game = Arc::new(Match { turn_began: Instant::now(), ..Match::clone(&before) });
                self.show(&game);
                self.live.insert(id, game);
            }
        }
    }
}
