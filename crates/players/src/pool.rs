//! The processes that outlast a game: those that are kept alive, and Python's templates.

use std::{
    collections::HashMap,
    fmt,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use damier_core::Variant;
use damier_process::{Process, Program, system};

use crate::{Seat, python::Import};

/// The most processes that wait for a game,
const MAX_IDLE: u64 = 128;
/// and the open files that there must be for each: it needs four, and others need as many.
const FILES_FOR_EACH: u64 = 8;

/// Whose a process is, and what it has been set up for.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Owner {
    player: String,
    program: Program,
    variant: Variant,
    /// A bridge plays some games at a low priority, which cannot be raised again.
    niceness: i32,
}

impl Owner {
    pub(crate) fn new(seat: &Seat, program: &Program, variant: Variant) -> Owner {
        Owner {
            player: seat.names[seat.color as usize].into(),
            program: program.clone(),
            variant,
            niceness: system::thread_niceness(),
        }
    }
}

struct Idle {
    owner: Owner,
    process: Process,
}

#[derive(Default)]
struct Shared {
    /// The one that has waited longest comes first.
    idle: Mutex<Vec<Idle>>,
    imports: Mutex<HashMap<Program, Arc<Mutex<Import>>>>,
}

impl Drop for Shared {
    fn drop(&mut self) {
        Process::finish_all(locked(&self.idle).drain(..).map(|idle| idle.process).collect());
    }
}

/// Its clones share the processes, so that all jobs of a match do. These end with the last clone.
#[derive(Clone, Default)]
pub struct ProcessPool(Arc<Shared>);

impl fmt::Debug for ProcessPool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ProcessPool").finish_non_exhaustive()
    }
}

pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl ProcessPool {
    /// A process that has played before.
    pub(crate) fn take(&self, owner: &Owner) -> Option<Process> {
        let mut idle = locked(&self.0.idle);
        let index = idle.iter().rposition(|idle| idle.owner == *owner)?;
        Some(idle.remove(index).process)
    }

    /// Keeps a process. If there is no room, another ends: a player's second, or else the oldest.
    pub(crate) fn keep(&self, owner: Owner, process: Process) {
        let room = MAX_IDLE.min(system::open_files_limit() / FILES_FOR_EACH) as usize;
        let is_memory_short = system::is_memory_short();
        let mut idle = locked(&self.0.idle);
        idle.push(Idle { owner, process });
        if idle.len() > room || is_memory_short && idle.len() > 2 {
            let is_second = |one: &Idle| idle.iter().filter(|i| i.owner == one.owner).count() > 1;
            let index = idle.iter().position(is_second).unwrap_or(0);
            let mut surplus = idle.remove(index);
            drop(idle);
            let _ = surplus.process.finish(|_| {});
        }
    }

    /// How far a Python player's import has come. Its lock is held for that player alone.
    pub(crate) fn import(&self, program: &Program) -> Arc<Mutex<Import>> {
        locked(&self.0.imports).entry(program.clone()).or_default().clone()
    }
}
