//! A program that has done its slow start, and forks a copy of itself whenever it is asked.
//!
//! A request is one byte on its input, with four files: the copy's stdin, stdout and stderr, and
//! the lifeline. The copy puts the first three in place and calls [`supervise_fork`] with the last.

use std::{
    io::{self, IoSlice},
    mem::MaybeUninit,
    os::{
        fd::{AsFd, AsRawFd, OwnedFd},
        unix::net::UnixStream,
    },
    sync::Arc,
    time::Duration,
};

use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};

use super::{
    Running,
    supervisor::{self, Supervisor},
};
use crate::{Child, Connection, Process};

/// A program that waits for requests. It is killed once it and all its copies have been dropped.
pub struct Template {
    requests: UnixStream,
    timeout: Duration,
    _supervisor: Supervisor,
}

impl Template {
    /// Takes over a process of [`Mode::Template`](crate::Mode) that has nothing more to say.
    /// `timeout` is the time that it has for a fork.
    pub fn new(process: Process, timeout: Duration) -> io::Result<Arc<Template>> {
        let Running { supervisor, stdin, .. } = process.transport.running;
        let requests = UnixStream::from(OwnedFd::from(stdin.ok_or(io::ErrorKind::BrokenPipe)?));
        requests.set_nonblocking(false)?;
        requests.set_write_timeout(Some(timeout))?;
        Ok(Arc::new(Template { requests, timeout, _supervisor: supervisor }))
    }

    /// A copy with pipes and a supervisor of its own, as if it had been started by this thread.
    pub fn fork(self: &Arc<Template>) -> io::Result<Process> {
        let (its_stdin, stdin) = io::pipe()?;
        let (stdout, its_stdout) = io::pipe()?;
        let (stderr, its_stderr) = io::pipe()?;
        let (lifeline, far_end) = UnixStream::pair()?;
        self.request([its_stdin.into(), its_stdout.into(), its_stderr.into(), far_end.into()])?;
        lifeline.set_read_timeout(Some(self.timeout))?;
        let supervisor = Supervisor::of_fork(lifeline, self.clone())?;
        let running = Running::new(supervisor, [stdin.into(), stdout.into(), stderr.into()])?;
        Ok(Connection::new(Child::new(running, None), b'\n'))
    }

    fn request(&self, files: [OwnedFd; 4]) -> io::Result<()> {
        let files = files.each_ref().map(AsFd::as_fd);
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(4))];
        let mut control = SendAncillaryBuffer::new(&mut space);
        control.push(SendAncillaryMessage::ScmRights(&files));
        let byte = [IoSlice::new(b"f")];
        rustix::io::retry_on_intr(|| {
            sendmsg(&self.requests, &byte, &mut control, SendFlags::empty())
        })?;
        Ok(())
    }
}

/// Splits a template's fresh copy into a supervisor and the program, which alone returns.
///
/// # Safety
/// The calling process has one thread.
pub unsafe fn supervise_fork(lifeline: OwnedFd) -> io::Result<()> {
    rustix::io::write(&lifeline, &std::process::id().to_ne_bytes())?;
    // SAFETY: the caller's promise is that of `split`.
    unsafe { supervisor::split(lifeline.as_raw_fd(), None) }
}
