//! A running program's pipes, as the transport of a connection.

use std::{
    fs::File,
    io::{self, ErrorKind, Read, Write},
    os::{
        fd::{AsFd, OwnedFd},
        unix::{net::UnixStream, process::ExitStatusExt},
    },
    path::{Path, PathBuf},
    process::{Command, ExitStatus, Stdio},
    time::{Duration, Instant},
};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use crate::{
    Error, Failure, Interest, Log, Sandbox, Stream, Transport, sandbox::Watch,
    supervisor::Supervisor,
};

/// The most that a program may write to stderr in one game.
const MAX_STDERR: usize = 16 << 20;
/// The end of stderr that is kept to explain a failure.
const STDERR_TAIL: usize = 2048;
/// The wait for the exit status and the last words of a program that has closed a pipe.
const LAST_WORDS: Duration = Duration::from_millis(250);
/// How Java says that it has been given options by its environment, as it is in a sandbox.
const JAVA_OPTIONS_NOTE: &str = "Picked up JAVA_TOOL_OPTIONS";

/// A command line, and the folder to run it in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Program {
    /// The executable and its arguments; never empty.
    pub words: Vec<String>,
    /// The working directory, if not this process's.
    pub dir: Option<PathBuf>,
}

impl Program {
    fn command(&self) -> Command {
        let mut command = crate::command(&self.words[0]);
        command.args(&self.words[1..]);
        if let Some(dir) = &self.dir {
            command.current_dir(dir);
        }
        command
    }
}

/// What a program is started with, besides its pipes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode<'a> {
    /// Nothing.
    Plain,
    /// A file that is deleted when it ends, however this process does. In a sandbox, it finds the
    /// file in its working directory.
    ScratchFile(&'a Path),
    /// A socket as its input, so that it can become a [`Template`](crate::Template).
    Template,
    /// In a sandbox, its real folder in place of a copy, and a compiler's share of memory and disk.
    Build,
}

/// A running program. Dropping it kills the program and all that it started.
pub struct Child {
    /// It is dropped first, so that no signal follows the program's end.
    pub(crate) watch: Option<Watch>,
    pub(crate) supervisor: Supervisor,
    pub(crate) stdin: Option<File>,
    pub(crate) stdout: Option<File>,
    pub(crate) stderr: Option<File>,
    stderr_tail: Vec<u8>,
    stderr_bytes: usize,
}

/// Reads what is there, and forgets the source at its end.
pub(crate) fn read_some<'a>(source: &mut Option<impl Read>, buffer: &'a mut [u8]) -> &'a [u8] {
    match source.as_mut().map(|source| source.read(buffer)) {
        Some(Ok(length @ 1..)) => &buffer[..length],
        Some(Err(error))
            if matches!(error.kind(), ErrorKind::Interrupted | ErrorKind::WouldBlock) =>
        {
            &[]
        }
        _ => {
            *source = None;
            &[]
        }
    }
}

impl Child {
    /// Every program is executed here.
    pub(crate) fn spawn(
        program: &Program,
        mode: Mode,
        sandbox: Option<&Sandbox>,
    ) -> io::Result<Child> {
        let (its_stdin, stdin): (OwnedFd, OwnedFd) = match mode {
            Mode::Template => UnixStream::pair().map(|(far, near)| (far.into(), near.into()))?,
            _ => io::pipe().map(|(reader, writer)| (reader.into(), writer.into()))?,
        };
        let (stdout, its_stdout) = io::pipe()?;
        let (stderr, its_stderr) = io::pipe()?;
        let confined = sandbox.map(|sandbox| sandbox.command(program, mode)).transpose()?;
        let (command, confinement) = confined.unzip();
        let mut command = command.unwrap_or_else(|| program.command());
        command.stdin(Stdio::from(its_stdin)).stdout(its_stdout).stderr(its_stderr);
        let scratch_file = if let Mode::ScratchFile(path) = mode { Some(path) } else { None };
        let supervisor = Supervisor::spawn(command, scratch_file)?;
        let watch = |confinement| {
            Watch::new(supervisor.program().ok_or(ErrorKind::UnexpectedEof)?, confinement)
        };
        let watch = confinement.map(watch).transpose()?;
        let mut child = Child::new(supervisor, [stdin, stdout.into(), stderr.into()])?;
        child.watch = watch;
        Ok(child)
    }

    /// Takes this side's ends of a program's stdin, stdout and stderr.
    pub(crate) fn new(supervisor: Supervisor, pipes: [OwnedFd; 3]) -> io::Result<Child> {
        rustix::io::ioctl_fionbio(&pipes[0], true)?;
        let [stdin, stdout, stderr] = pipes.map(|pipe| Some(File::from(pipe)));
        Ok(Child {
            watch: None,
            supervisor,
            stdin,
            stdout,
            stderr,
            stderr_tail: Vec::new(),
            stderr_bytes: 0,
        })
    }

    /// Lets a program in a sandbox run again.
    pub(crate) fn resume(&mut self) {
        self.watch.iter_mut().for_each(Watch::resume);
    }

    fn breach(&self) -> Option<Error> {
        let breach = self.watch.as_ref()?.breach()?;
        Some(Error::new(Failure::Broken, breach.to_string()))
    }

    /// The program's, once it is known. Bubblewrap reports a signal as a shell does.
    pub(crate) fn exit_status(&self) -> Option<ExitStatus> {
        let status = self.supervisor.exit_status()?;
        let signal = status.code().filter(|code| self.watch.is_some() && (129..160).contains(code));
        Some(signal.map_or(status, |code| ExitStatus::from_raw(code - 128)))
    }

    /// Forgets what has been written to stderr, and how much.
    pub(crate) fn forget_stderr(&mut self) {
        self.stderr_tail.clear();
        self.stderr_bytes = 0;
    }
}

impl Transport for Child {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.resume();
        self.stdin.as_mut().ok_or(ErrorKind::BrokenPipe)?.write(bytes)
    }

    fn poll(
        &mut self,
        wait: Duration,
        interest: Interest,
        received: &mut Vec<u8>,
        log: &mut Log,
    ) -> Result<bool, Error> {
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
            let mut buffer = [0; 16 << 10];
            let bytes = read_some(&mut self.stderr, &mut buffer);
            log.add('!', bytes);
            self.stderr_bytes += bytes.len();
            self.stderr_tail.extend(bytes);
            self.stderr_tail.drain(..self.stderr_tail.len().saturating_sub(STDERR_TAIL));
        }
        if has_status {
            self.supervisor.read_lifeline();
            self.watch.iter().for_each(Watch::note_end);
        }
        if let Some(breach) = self.breach() {
            Err(breach)
        } else if let Some(what) = self.supervisor.interference() {
            Err(self.explain(Failure::Broken, what))
        } else if self.stderr_bytes > MAX_STDERR {
            Err(self.explain(Failure::Broken, "wrote more than 16 MiB to stderr, the output limit"))
        } else {
            Ok(ready.contains(&true))
        }
    }

    fn stream(&self) -> Stream {
        match (&self.stdout, self.supervisor.exit_status()) {
            (None, _) => Stream::Closed,
            // A child may hold the pipe open after the program has gone.
            (_, Some(_)) => Stream::Draining,
            (_, None) => Stream::Open,
        }
    }

    /// Adds the last thing that the program said on stderr.
    fn explain(&self, failure: Failure, what: &str) -> Error {
        let tail = String::from_utf8_lossy(&self.stderr_tail);
        // Java and Node put the message above the stack, Python below; stack lines are indented.
        let telling = |line: &&str| {
            line.starts_with(|c: char| !c.is_whitespace()) && !line.starts_with(JAVA_OPTIONS_NOTE)
        };
        let mut lines = tail.lines().rev().filter(telling);
        let last = lines.clone().next();
        match lines.find(|line| line.contains("Error") || line.contains("Exception")).or(last) {
            Some(line) => {
                let line: String = line.chars().take(300).filter(|c| !c.is_control()).collect();
                Error::new(failure, format!("{what}; stderr: '{line}'"))
            }
            None => Error::new(failure, what),
        }
    }

    fn gone(&mut self, symptom: &str, log: &mut Log) -> Error {
        let deadline = Instant::now() + LAST_WORDS;
        let nothing = Interest { read: false, write: false };
        while (self.supervisor.exit_status().is_none() || self.stderr.is_some())
            && let Some(left) = deadline.checked_duration_since(Instant::now())
            && self.poll(left, nothing, &mut Vec::new(), log).is_ok()
        {}
        let what = match self.exit_status() {
            Some(status) => format!("ended without an answer ({status})"),
            None => self.supervisor.interference().unwrap_or(symptom).into(),
        };
        self.breach().unwrap_or_else(|| self.explain(Failure::Broken, &what))
    }
}
