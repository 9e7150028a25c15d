//! Runs a program apart from the machine, by bubblewrap. `docs/sandbox.md` says what is contained.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod unavailable;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[cfg(target_os = "linux")]
pub(crate) use self::linux::Watch;
#[cfg(not(target_os = "linux"))]
pub(crate) use self::unavailable::Watch;

/// The default of [`Sandbox::memory`].
pub const DEFAULT_MEMORY: u64 = 1 << 30;

/// Why this machine has no sandbox.
#[derive(Debug, thiserror::Error)]
pub enum NoSandbox {
    /// It is not Linux.
    #[error("the sandbox needs Linux with bubblewrap: use a virtual machine or, on Windows, WSL 2")]
    System,
    /// There is no `bwrap` on the path.
    #[error(
        "the sandbox needs bubblewrap 0.8 or later: install it, as by 'apt install bubblewrap' or \
         'dnf install bubblewrap'"
    )]
    Missing,
    /// A trial has failed.
    #[error(
        "the sandbox does not work here, as a trial {0}. Install bubblewrap 0.8 or later, and \
         allow it to make user namespaces"
    )]
    Refused(String),
}

/// How programs are confined.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sandbox {
    /// The bytes that a program may use.
    pub memory: u64,
    /// Files and folders that stay out of sight, even if they lie among the system's tools.
    pub hidden: Vec<PathBuf>,
    python: String,
    #[cfg(target_os = "linux")]
    #[serde(skip)]
    toolchains: linux::FoundOnce,
}
