//! Keeps the challenges that a queueing bridge plays from slowing its rated games.

use std::{
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
    thread,
    time::{Duration, Instant},
};

/// The least time from one background move to the next, so that challenges use up little of the
/// requests that the arena allows a key.
const BACKGROUND_PACE: Duration = Duration::from_millis(125);

/// How much a game matters to a bridge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    /// It is what the bridge was started for.
    Normal,
    /// A challenge to a queueing bridge: it gives way, and counts towards nothing.
    Background,
}

#[derive(Default)]
struct Permits {
    normal: usize,
    background: usize,
    last_background: Option<Instant>,
}

impl Permits {
    fn count(&mut self, priority: Priority) -> &mut usize {
        match priority {
            Priority::Normal => &mut self.normal,
            Priority::Background => &mut self.background,
        }
    }
}

/// Lets normal games think at any time, and one background game when no other does.
#[derive(Default)]
pub(crate) struct Gate {
    permits: Mutex<Permits>,
    released: Condvar,
}

/// Leave to think, until it is dropped.
pub(crate) struct Permit<'a> {
    gate: &'a Gate,
    priority: Priority,
}

impl Gate {
    fn lock(&self) -> MutexGuard<'_, Permits> {
        self.permits.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn acquire(&self, priority: Priority) -> Permit<'_> {
        let mut permits = self.lock();
        if priority == Priority::Background {
            loop {
                let is_busy = |permits: &mut Permits| permits.normal + permits.background > 0;
                let waited = self.released.wait_while(permits, is_busy);
                permits = waited.unwrap_or_else(PoisonError::into_inner);
                let since = permits.last_background.map_or(Duration::MAX, |last| last.elapsed());
                let Some(pause) = BACKGROUND_PACE.checked_sub(since) else { break };
                drop(permits);
                thread::sleep(pause);
                permits = self.lock();
            }
            permits.last_background = Some(Instant::now());
        }
        *permits.count(priority) += 1;
        Permit { gate: self, priority }
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        *self.gate.lock().count(self.priority) -= 1;
        self.gate.released.notify_all();
    }
}

/// Gives this thread the lowest CPU priority, and on Linux the threads and programs that it starts.
pub(crate) fn lower_this_thread() {
    damier_process::system::lower_thread_priority(19);
}
