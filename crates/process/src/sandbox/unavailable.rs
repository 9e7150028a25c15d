//! Only Linux has a sandbox.

use std::{io, process::ExitStatus};

use super::{NoSandbox, Sandbox};
use crate::{Child, Mode, Program};

impl Sandbox {
    /// Refuses.
    pub fn new(_memory: u64, _python: &str) -> Result<Sandbox, NoSandbox> {
        Err(NoSandbox::System)
    }

    /// Refuses one that another machine has sent.
    pub(crate) fn spawn(&self, _: &Program, _: Mode) -> io::Result<Child> {
        Err(io::Error::other(NoSandbox::System))
    }
}

/// The handle on a running sandbox, of which there is none.
pub(crate) enum Watch {}

impl Watch {
    pub(crate) fn breach(&self) -> Option<String> {
        match *self {}
    }

    pub(crate) fn status_inside(&self, _: ExitStatus) -> ExitStatus {
        match *self {}
    }

    pub(crate) fn pause(&self) {}

    pub(crate) fn park(&mut self) {}

    pub(crate) fn resume(&mut self) {}

    pub(crate) fn note_end(&self) {}
}
