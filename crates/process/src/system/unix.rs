//! What Linux and macOS have in common.

use std::{os::unix::process::CommandExt, process::Command};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

/// The name of the system's Python.
pub const PYTHON: &str = "python3";
/// macOS has no hard limit on open files, but refuses a soft one above this.
const MACOS_OPEN_FILES: u64 = 10_240;

/// How many files this process may have open.
pub fn open_files_limit() -> u64 {
    getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX)
}

/// Lets this process open as many files as the system allows it.
pub fn raise_open_files_limit() {
    let maximum = getrlimit(Resource::Nofile).maximum;
    let current = maximum.or(Some(MACOS_OPEN_FILES.max(open_files_limit())));
    let _ = setrlimit(Resource::Nofile, Rlimit { current, maximum });
}

/// The bytes of the machine's memory, or of its container's if that has less.
pub fn total_memory() -> u64 {
    // SAFETY: `sysconf` only reads a number.
    let read = |name| u64::try_from(unsafe { libc::sysconf(name) }).unwrap_or(u64::MAX);
    let physical = read(libc::_SC_PHYS_PAGES).saturating_mul(read(libc::_SC_PAGESIZE));
    super::container_memory().map_or(physical, |limit| limit.min(physical))
}

/// Keeps the terminal's Ctrl-C from a command.
pub fn shield_from_interrupts(command: &mut Command) -> &mut Command {
    command.process_group(0)
}
