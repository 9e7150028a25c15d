//! Keeps a sandbox to its caps, and stops it on its opponent's turn.
//!
//! One thread looks at all of them. A limit that the kernel enforces would make an allocation or a
//! write fail, and the program would end in some way that does not tell why.

use std::{
    io,
    os::unix::process::ExitStatusExt,
    process::ExitStatus,
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak},
    thread,
    time::{Duration, Instant},
};

use rustix::process::{Pid, Signal, kill_process_group};

use super::{
    Confinement,
    kernel::{self, Core},
    usage::{self, Breach, Caps},
};

/// The time between two looks.
const INTERVAL: Duration = Duration::from_millis(10);
/// To stop a program and wake it costs more than a move. So after a turn of its opponent's that was
/// shorter than this, it is stopped only by the next look.
const INSTANT_TURN: Duration = Duration::from_millis(1);

static WATCHED: Mutex<Vec<Weak<Watched>>> = Mutex::new(Vec::new());
static ADDED: Condvar = Condvar::new();
/// Whether the thread runs. It stays, as one that a background game starts would have its priority.
static IS_STARTED: Mutex<bool> = Mutex::new(false);

#[derive(Default)]
struct State {
    paused_at: Option<Instant>,
    is_opponent_instant: bool,
    is_stopped: bool,
    /// Whether it has been looked at since it was stopped.
    is_measured: bool,
    has_ended: bool,
    breach: Option<Breach>,
}

struct Watched {
    /// Bubblewrap, and the process group of all that is inside.
    group: Pid,
    caps: Caps,
    state: Mutex<State>,
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Watched {
    fn signal(&self, state: &mut State, signal: Signal) {
        state.is_stopped = signal == Signal::STOP;
        state.is_measured = false;
        if !state.has_ended {
            let _ = kill_process_group(self.group, signal);
        }
    }

    fn look(&self) {
        let mut state = lock(&self.state);
        if state.is_measured || state.has_ended {
            return;
        } else if state.paused_at.is_some() {
            self.signal(&mut state, Signal::STOP);
        } else {
            // A stop and a continue that both arrive during one fork leave the child stopped.
            self.signal(&mut state, Signal::CONT);
        }
        state.is_measured = state.is_stopped;
        drop(state);
        if let Some(breach) = self.caps.breach(self.group) {
            let mut state = lock(&self.state);
            state.breach.get_or_insert(breach);
            self.signal(&mut state, Signal::KILL);
        }
    }
}

fn watch_all() {
    loop {
        thread::sleep(INTERVAL);
        let watched = ADDED.wait_while(lock(&WATCHED), |all| all.is_empty());
        let mut watched = watched.unwrap_or_else(PoisonError::into_inner);
        watched.retain(|sandbox| sandbox.strong_count() > 0);
        let alive: Vec<_> = watched.iter().filter_map(Weak::upgrade).collect();
        drop(watched);
        alive.iter().for_each(|sandbox| sandbox.look());
    }
}

/// The referee's handle on a running sandbox.
pub(crate) struct Watch {
    watched: Arc<Watched>,
    /// Unless it waits for a game.
    core: Option<Arc<Core>>,
}

impl Watch {
    pub(super) fn new(group: Pid, Confinement { caps, core }: Confinement) -> io::Result<Watch> {
        let watched = Arc::new(Watched { group, caps, state: Mutex::default() });
        let mut is_started = lock(&IS_STARTED);
        if !*is_started {
            thread::Builder::new().name("sandboxes".into()).spawn(watch_all)?;
            *is_started = true;
        }
        lock(&WATCHED).push(Arc::downgrade(&watched));
        ADDED.notify_one();
        Ok(Watch { watched, core: Some(core) })
    }

    pub(super) fn can_measure(&self) -> bool {
        self.watched.caps.can_measure(self.watched.group)
    }

    pub(crate) fn breach(&self) -> Option<String> {
        lock(&self.watched.state).breach.map(|breach| breach.to_string())
    }

    /// The program's exit status, given that of bubblewrap, which reports a signal as a shell does.
    pub(crate) fn status_inside(&self, status: ExitStatus) -> ExitStatus {
        let signal = status.code().filter(|code| (129..160).contains(code));
        signal.map_or(status, |code| ExitStatus::from_raw(code - 128))
    }

    pub(crate) fn pause(&self) {
        let mut state = lock(&self.watched.state);
        state.paused_at.get_or_insert_with(Instant::now);
        if !state.is_opponent_instant && !state.is_stopped {
            self.watched.signal(&mut state, Signal::STOP);
        }
    }

    /// Pauses it until another game, which may be on another core.
    pub(crate) fn park(&mut self) {
        self.pause();
        self.core = None;
    }

    pub(crate) fn resume(&mut self) {
        if self.core.is_none() {
            let core = self.core.insert(Core::of_this_thread()).number();
            let threads = usage::threads(self.watched.group, 2 * self.watched.caps.tasks);
            for thread in threads.into_iter().flatten().filter_map(Pid::from_raw) {
                let _ = kernel::move_to_core(Some(thread), core);
            }
        }
        let mut state = lock(&self.watched.state);
        if let Some(paused_at) = state.paused_at.take() {
            state.is_opponent_instant = paused_at.elapsed() < INSTANT_TURN;
        }
        if state.is_stopped {
            self.watched.signal(&mut state, Signal::CONT);
        }
    }

    /// From now on the id of its group may be another's.
    pub(crate) fn note_end(&self) {
        lock(&self.watched.state).has_ended = true;
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.note_end();
    }
}
