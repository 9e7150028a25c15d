//! A running program on Linux and macOS: its pipes, which are polled, and its supervisor.

mod supervisor;
mod template;

use std::{
    fs::File,
    io::{self, ErrorKind, Write},
    os::{
        fd::{AsFd, OwnedFd},
        unix::net::UnixStream,
    },
    process::{Command, ExitStatus, Stdio},
    time::Duration,
};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use self::supervisor::Supervisor;
pub use self::template::{Template, supervise_fork};
use crate::{Interest, Mode, Program, connection::read_some, system};

/// Dropping it kills the program and all that it started.
pub(crate) struct Running {
    pub(crate) supervisor: Supervisor,
    stdin: Option<File>,
    stdout: Option<File>,
    stderr: Option<File>,
}

impl Running {
    pub(crate) fn spawn(program: &Program, mode: Mode) -> io::Result<Running> {
        let mut command = crate::command(&program.words[0]);
        command.args(&program.words[1..]);
        if let Some(dir) = &program.dir {
            command.current_dir(dir);
        }
        Running::of_command(command, mode)
    }

    pub(crate) fn of_command(mut command: Command, mode: Mode) -> io::Result<Running> {
        let (its_stdin, stdin): (OwnedFd, OwnedFd) = match mode {
            Mode::Template => UnixStream::pair().map(|(far, near)| (far.into(), near.into()))?,
            _ => io::pipe().map(|(reader, writer)| (reader.into(), writer.into()))?,
        };
        let (stdout, its_stdout) = io::pipe()?;
        let (stderr, its_stderr) = io::pipe()?;
        command.stdin(Stdio::from(its_stdin)).stdout(its_stdout).stderr(its_stderr);
        let scratch_file = if let Mode::ScratchFile(path) = mode { Some(path) } else { None };
        let supervisor = Supervisor::spawn(command, scratch_file)?;
        Running::new(supervisor, [stdin, stdout.into(), stderr.into()])
    }

    /// Takes this side's ends of a program's stdin, stdout and stderr.
    fn new(supervisor: Supervisor, pipes: [OwnedFd; 3]) -> io::Result<Running> {
        rustix::io::ioctl_fionbio(&pipes[0], true)?;
        let [stdin, stdout, stderr] = pipes.map(|pipe| Some(File::from(pipe)));
        Ok(Running { supervisor, stdin, stdout, stderr })
    }

    pub(crate) fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stdin.as_mut().ok_or(ErrorKind::BrokenPipe)?.write(bytes)
    }

    pub(crate) fn close_input(&mut self) {
        self.stdin = None;
    }

    /// Waits until something happens or the time is up, and says whether anything did.
    pub(crate) fn poll(
        &mut self,
        wait: Duration,
        interest: Interest,
        received: &mut Vec<u8>,
        on_stderr: impl FnOnce(&[u8]),
    ) -> bool {
        let sources = [
            self.stdout.as_ref().filter(|_| interest.read).map(|fd| (fd.as_fd(), PollFlags::IN)),
            self.stderr.as_ref().map(|fd| (fd.as_fd(), PollFlags::IN)),
            self.supervisor.lifeline().map(|fd| (fd, PollFlags::IN)),
            self.stdin.as_ref().filter(|_| interest.write).map(|fd| (fd.as_fd(), PollFlags::OUT)),
        ];
        let mut watched: Vec<_> = sources
            .iter()
            .flatten()
            .map(|&(fd, flags)| PollFd::from_borrowed_fd(fd, flags))
            .collect();
        let _ = poll(&mut watched, Timespec::try_from(wait).ok().as_ref());
        let mut events = watched.iter().map(|fd| !fd.revents().is_empty());
        let ready = sources.map(|source| source.is_some() && events.next() == Some(true));
        let [has_output, has_stderr, has_status, _] = ready;

        if has_output {
            received.extend_from_slice(read_some(&mut self.stdout, &mut [0; 16 << 10]));
        }
        if has_stderr {
            on_stderr(read_some(&mut self.stderr, &mut [0; 16 << 10]));
        }
        if has_status {
            self.supervisor.read_lifeline();
        }
        ready.contains(&true)
    }

    pub(crate) fn has_stdout(&self) -> bool {
        self.stdout.is_some()
    }

    pub(crate) fn has_stderr(&self) -> bool {
        self.stderr.is_some()
    }

    /// Whether it has taken in all that it was sent; `None` once its input has ended.
    pub(crate) fn has_read_input(&self) -> Option<bool> {
        Some(!rustix::io::ioctl_fionread(self.stdin.as_ref()?).is_ok_and(|left| left > 0))
    }

    /// Whether it is known to be at work.
    pub(crate) fn is_busy(&self) -> bool {
        self.supervisor.program().is_some_and(system::is_busy)
    }

    pub(crate) fn exit_status(&self) -> Option<ExitStatus> {
        self.supervisor.exit_status()
    }

    /// Whether it has ended, and so has all that it started.
    pub(crate) fn is_gone(&self) -> bool {
        self.supervisor.lifeline().is_none()
    }

    /// The command line of a process that still runs below the supervisor.
    pub(crate) fn survivor(&self) -> Option<String> {
        system::children(self.supervisor.id()).into_iter().find_map(system::command_line)
    }

    /// What it has done to its supervisor, if anything.
    pub(crate) fn interference(&self) -> Option<&'static str> {
        self.supervisor.interference()
    }
}
