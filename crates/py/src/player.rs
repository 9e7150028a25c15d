//! What `draughts._player` needs to fork for a game.

use pyo3::prelude::*;

/// Puts a supervisor above a process that `os.fork` has just made, and closes `lifeline`.
#[pyfunction]
fn supervise_fork(lifeline: i32) -> PyResult<()> {
    #[cfg(unix)]
    // SAFETY: the caller gives the file up, and a fresh fork has one thread.
    return Ok(unsafe {
        damier_process::supervise_fork(std::os::fd::FromRawFd::from_raw_fd(lifeline))
    }?);
    #[cfg(windows)]
    Err(crate::convert::value_error(format!("file {lifeline} is no fork's: Windows cannot fork")))
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(supervise_fork, module)?)
}
