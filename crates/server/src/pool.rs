//! Worker threads for computing, which give way to those that serve.

use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    thread,
    time::{Duration, Instant},
};

use crossbeam_channel::{Sender, unbounded};
use tokio::sync::oneshot;

use crate::error::{ApiError, Result};

/// Tasks that may wait for each thread before [`WorkerPool::try_run`] refuses more.
const MAX_BACKLOG: usize = 32;

type Task<S> = Box<dyn FnOnce(&mut S) + Send>;

/// A queue of tasks, and threads that each keep a state `S` between them.
pub(crate) struct WorkerPool<S> {
    tasks: Sender<Task<S>>,
    threads: usize,
}

/// Tells a running task whether its result is still wanted.
pub(crate) struct Progress<'a> {
    is_abandoned: &'a dyn Fn() -> bool,
    began: Instant,
}

impl Progress<'_> {
    /// Whether the caller has gone.
    pub(crate) fn is_abandoned(&self) -> bool {
        (self.is_abandoned)()
    }

    /// How long the task has run.
    pub(crate) fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    /// Fails if the caller has gone, or the task has run for longer than `allowed`.
    pub(crate) fn check(&self, allowed: Duration) -> Result<()> {
        if self.is_abandoned() || self.began.elapsed() > allowed {
            let details = format!("this takes over {allowed:?} to work out: send less at once");
            return Err(ApiError::bad("too_much_work", details));
        }
        Ok(())
    }
}

impl<S: Default + 'static> WorkerPool<S> {
    pub(crate) fn new(name: &str, threads: usize, niceness: i32) -> io::Result<WorkerPool<S>> {
        let (tasks, queue) = unbounded::<Task<S>>();
        for _ in 0..threads {
            let queue = queue.clone();
            thread::Builder::new().name(name.into()).spawn(move || {
                damier_process::system::lower_thread_priority(niceness);
                let mut state = S::default();
                for task in queue {
                    if catch_unwind(AssertUnwindSafe(|| task(&mut state))).is_err() {
                        state = S::default();
                    }
                }
            })?;
        }
        Ok(WorkerPool { tasks, threads })
    }

    /// Tells whether any task waits for a thread.
    pub(crate) fn has_backlog(&self) -> impl Fn() -> bool + Send + use<S> {
        let tasks = self.tasks.clone();
        move || !tasks.is_empty()
    }

    /// Runs a task in its turn, unless the caller has gone by then.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        task: impl FnOnce(&mut S, &Progress) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        let _ = self.tasks.send(Box::new(move |state| {
            if !reply.is_closed() {
                let is_abandoned = || reply.is_closed();
                let progress = Progress { is_abandoned: &is_abandoned, began: Instant::now() };
                let result = task(state, &progress);
                let _ = reply.send(result);
            }
        }));
        answer.await.map_err(|_| ApiError::internal())?
    }

    /// Runs a task that anybody may ask for, unless too many are waiting.
    pub(crate) async fn try_run<T: Send + 'static>(
        &self,
        task: impl FnOnce(&mut S, &Progress) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        if self.tasks.len() >= MAX_BACKLOG * self.threads {
            return Err(ApiError::too_many("busy", "too many analyses are waiting; try again"));
        }
        self.run(task).await
    }
}
