//! The other Unixes have one priority for all threads, and no `/proc` to tell of processes.

use rustix::process::Pid;

/// Does nothing, as it would slow every thread.
pub fn lower_thread_priority(_niceness: i32) {}

pub(crate) fn share_niceness_with_session(_: Pid) {}

/// The niceness of this process.
pub fn thread_niceness() -> i32 {
    rustix::process::getpriority_process(None).unwrap_or(0)
}

pub(super) fn container_memory() -> Option<u64> {
    None
}

/// Whether memory is known to be short.
pub fn is_memory_short() -> bool {
    false
}

pub(crate) fn is_busy(_: Pid) -> bool {
    false
}

pub(crate) fn is_stopped(_: Pid) -> bool {
    false
}

pub(crate) fn command_line(_: Pid) -> Option<String> {
    None
}

pub(crate) fn children(_: Pid) -> Vec<Pid> {
    Vec::new()
}
