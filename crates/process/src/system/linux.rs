//! What Linux tells through `/proc`, and its priority for each thread.

use std::{fs, io, thread, time::Duration};

use rustix::{process::Pid, thread::gettid};

const AUTOGROUP_TRIES: u32 = 10;

/// Sets the niceness of this thread, and of the threads and programs that it starts, if that lowers
/// its priority.
pub fn lower_thread_priority(niceness: i32) {
    if niceness > thread_niceness() {
        let _ = rustix::process::setpriority_process(Some(gettid()), niceness);
    }
}

/// Linux may share the processors out by sessions first, so that niceness counts only within one.
/// This gives a process's session the niceness of this thread.
pub(crate) fn share_niceness_with_session(process: Pid) {
    let niceness = thread_niceness();
    let path = format!("/proc/{}/autogroup", process.as_raw_nonzero());
    let is_too_soon = |error: io::Error| error.kind() == io::ErrorKind::WouldBlock;
    // The whole machine may do so ten times a second.
    for _ in 0..if niceness > 0 { AUTOGROUP_TRIES } else { 0 } {
        if !fs::write(&path, niceness.to_string()).is_err_and(is_too_soon) {
            break;
        }
        thread::sleep(Duration::from_millis(20));
    }
}

/// The niceness of this thread.
pub fn thread_niceness() -> i32 {
    rustix::process::getpriority_process(Some(gettid())).unwrap_or(0)
}

/// The bytes of memory that this process's container may use, if it has a limit.
pub(super) fn container_memory() -> Option<u64> {
    let limits = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"];
    limits.into_iter().filter_map(|path| fs::read_to_string(path).ok()?.trim().parse().ok()).min()
}

/// Whether less than an eighth of the machine's memory is available.
pub fn is_memory_short() -> bool {
    let table = fs::read_to_string("/proc/meminfo").unwrap_or_default();
    let kilobytes = |name: &str| -> Option<u64> {
        table.split_once(name)?.1.split_whitespace().next()?.parse().ok()
    };
    let amounts = kilobytes("MemAvailable:").zip(kilobytes("MemTotal:"));
    amounts.is_some_and(|(available, total)| available < total / 8)
}

/// The letter that `ps` shows for a process's state.
fn state(process: Pid) -> Option<u8> {
    let fields = fs::read(format!("/proc/{}/stat", process.as_raw_nonzero())).ok()?;
    fields.get(memchr::memrchr(b')', &fields)? + 2).copied()
}

pub(crate) fn is_busy(process: Pid) -> bool {
    matches!(state(process), Some(b'R' | b'D'))
}

pub(crate) fn is_stopped(process: Pid) -> bool {
    state(process) == Some(b'T')
}

pub(crate) fn command_line(process: Pid) -> Option<String> {
    let words = fs::read(format!("/proc/{}/cmdline", process.as_raw_nonzero())).ok()?;
    (!words.is_empty()).then(|| String::from_utf8_lossy(&words).replace('\0', " "))
}

/// Those that a process has started or adopted.
pub(crate) fn children(process: Pid) -> Vec<Pid> {
    let id = process.as_raw_nonzero();
    let list = fs::read_to_string(format!("/proc/{id}/task/{id}/children"));
    let ids = list.iter().flat_map(|list| list.split_whitespace());
    ids.filter_map(|id| Pid::from_raw(id.parse().ok()?)).collect()
}
