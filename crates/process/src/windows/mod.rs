//! A running program on Windows: its job object, and a thread for each pipe, as they cannot be polled.

mod job;
mod pipes;

use std::{
    fs, io,
    path::{Path, PathBuf},
    process::{ExitStatus, Stdio},
    sync::Arc,
    time::Duration,
};

use self::{job::Job, pipes::Pipes};
use crate::{Interest, Mode, Process, Program, files::find_executable};

/// A program that forks a copy of itself for each game. Windows has none.
pub enum Template {}

impl Template {
    /// Refuses.
    pub fn new(_: Process, _: Duration) -> io::Result<Arc<Template>> {
        Err(io::Error::other("Windows cannot fork"))
    }

    /// Cannot be called.
    pub fn fork(self: &Arc<Template>) -> io::Result<Process> {
        match **self {}
    }
}

/// Dropping it kills the program and all that it started.
pub(crate) struct Running {
    job: Job,
    pipes: Pipes,
    scratch_file: Option<PathBuf>,
}

impl Running {
    pub(crate) fn spawn(program: &Program, mode: Mode) -> io::Result<Running> {
        let folder = dunce::simplified(program.dir.as_deref().unwrap_or(Path::new(".")));
        let not_found = || io::Error::new(io::ErrorKind::NotFound, "there is no such program");
        let executable = find_executable(&program.words[0], folder).ok_or_else(not_found)?;
        let mut command = crate::command(executable);
        command.args(&program.words[1..]).current_dir(folder);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (job, child) = Job::spawn(&mut command)?;
        let scratch_file =
            if let Mode::ScratchFile(path) = mode { Some(path.into()) } else { None };
        Ok(Running { job, pipes: Pipes::of(child)?, scratch_file })
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.pipes.write(bytes)
    }

    pub(crate) fn close_input(&mut self) {
        self.pipes.close_input();
    }

    /// Waits until something happens or the time is up, and says whether anything did.
    pub(crate) fn poll(
        &mut self,
        wait: Duration,
        interest: Interest,
        received: &mut Vec<u8>,
        on_stderr: impl FnOnce(&[u8]),
    ) -> bool {
        let mut stderr = Vec::new();
        let happened = self.pipes.poll(wait, interest, received, &mut stderr);
        if !stderr.is_empty() {
            on_stderr(&stderr);
        }
        happened
    }

    pub(crate) fn has_stdout(&self) -> bool {
        self.pipes.seen.has_stdout
    }

    pub(crate) fn has_stderr(&self) -> bool {
        self.pipes.seen.has_stderr
    }

    /// Whether its pipe has taken all that it was sent; `None` once its input has ended.
    pub(crate) fn has_read_input(&self) -> Option<bool> {
        self.pipes.is_input_delivered()
    }

    /// Whether it is known to be at work.
    pub(crate) fn is_busy(&self) -> bool {
        false
    }

    pub(crate) fn exit_status(&self) -> Option<ExitStatus> {
        self.pipes.seen.exit_status
    }

    /// Whether it has ended, and so has all that it started.
    pub(crate) fn is_gone(&self) -> bool {
        self.exit_status().is_some() && self.job.processes() == 0
    }

    /// What still runs in its job.
    pub(crate) fn survivor(&self) -> Option<String> {
        Some(self.job.processes()).filter(|&count| count > 0).map(|count| format!("{count} in all"))
    }

    /// No process stands between it and the referee.
    pub(crate) fn interference(&self) -> Option<&'static str> {
        None
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.job.kill();
        let _ = self.scratch_file.as_ref().map(fs::remove_file);
    }
}
