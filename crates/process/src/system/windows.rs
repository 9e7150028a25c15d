//! Priorities and memory on Windows.

use std::{cell::Cell, os::windows::process::CommandExt, process::Command};

use windows_sys::Win32::System::{
    SystemInformation::{GlobalMemoryStatusEx, MEMORYSTATUSEX},
    Threading::{
        CREATE_NEW_PROCESS_GROUP, GetCurrentThread, SetThreadPriority, THREAD_PRIORITY_LOWEST,
    },
};

/// The name of the system's Python.
pub const PYTHON: &str = "python";

thread_local!(static NICENESS: Cell<i32> = const { Cell::new(0) });

/// Lowers the priority of this thread alone, for any niceness above 0.
pub fn lower_thread_priority(niceness: i32) {
    if niceness > thread_niceness() {
        NICENESS.set(niceness);
        // SAFETY: the handle stands for the calling thread.
        unsafe { SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_LOWEST) };
    }
}

/// The niceness that this thread has asked for.
pub fn thread_niceness() -> i32 {
    NICENESS.get()
}

/// How many files this process may have open.
pub fn open_files_limit() -> u64 {
    u64::MAX
}

/// Does nothing, as there is no limit to speak of.
pub fn raise_open_files_limit() {}

fn memory() -> MEMORYSTATUSEX {
    let length = size_of::<MEMORYSTATUSEX>() as u32;
    let mut status = MEMORYSTATUSEX { dwLength: length, ..Default::default() };
    // SAFETY: the structure gives its own size.
    unsafe { GlobalMemoryStatusEx(&mut status) };
    status
}

/// The bytes of the machine's memory.
pub fn total_memory() -> u64 {
    memory().ullTotalPhys
}

/// Whether less than an eighth of the machine's memory is available.
pub fn is_memory_short() -> bool {
    let memory = memory();
    memory.ullAvailPhys < memory.ullTotalPhys / 8
}

/// Keeps the terminal's Ctrl-C from a command.
pub fn shield_from_interrupts(command: &mut Command) -> &mut Command {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP)
}
