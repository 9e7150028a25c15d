//! What `draughts._player` needs to fork for a game.

use std::os::fd::{FromRawFd, OwnedFd, RawFd};

use pyo3::prelude::*;

/// Puts a supervisor above a process that `os.fork` has just made, and closes `lifeline`.
#[pyfunction]
fn supervise_fork(lifeline: RawFd) -> PyResult<()> {
    // SAFETY: the caller gives the file up, and a fresh fork has one thread.
    Ok(unsafe { damier_process::supervise_fork(OwnedFd::from_raw_fd(lifeline)) }?)
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(supervise_fork, module)?)
}
