//! Threads for thinking, which give way to those that serve.

use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    thread,
};

use crossbeam_channel::{Sender, unbounded};
use tokio::sync::oneshot;

use crate::error::{ApiError, Result};

type Task<S> = Box<dyn FnOnce(&mut S) + Send>;

/// A queue of tasks, and threads that each keep a state `S` between them.
pub(crate) struct Lane<S> {
    tasks: Sender<Task<S>>,
    threads: usize,
}

impl<S: Default + 'static> Lane<S> {
    pub(crate) fn new(name: &str, threads: usize, niceness: i32) -> io::Result<Lane<S>> {
        let (tasks, queue) = unbounded::<Task<S>>();
        for _ in 0..threads {
            let queue = queue.clone();
            thread::Builder::new().name(name.into()).spawn(move || {
                // Only on Linux is the priority a thread's own and not the whole process's.
                if cfg!(target_os = "linux") {
                    let _ = rustix::process::nice(niceness);
                }
                let mut state = S::default();
                for task in queue {
                    if catch_unwind(AssertUnwindSafe(|| task(&mut state))).is_err() {
                        state = S::default();
                    }
                }
            })?;
        }
        Ok(Lane { tasks, threads })
    }

    /// The tasks that wait, for each thread.
    pub(crate) fn backlog(&self) -> u32 {
        (self.tasks.len() / self.threads) as u32
    }

    /// Runs a task in its turn, unless the caller has gone by then.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        task: impl FnOnce(&mut S) -> T + Send + 'static,
    ) -> Result<T> {
        let (reply, answer) = oneshot::channel();
        let _ = self.tasks.send(Box::new(move |state| {
            if !reply.is_closed() {
                let _ = reply.send(task(state));
            }
        }));
        answer.await.map_err(|_| ApiError::internal())
    }
}
