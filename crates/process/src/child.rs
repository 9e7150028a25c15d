//! A running program's pipes, as the transport of a connection.

use std::{
    io,
    path::{Path, PathBuf},
    process::ExitStatus,
    time::{Duration, Instant},
};

#[cfg(unix)]
use crate::unix::Running;
#[cfg(windows)]
use crate::windows::Running;
use crate::{Error, Failure, Interest, Log, Sandbox, Stream, Transport, sandbox::Watch};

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

/// The words of a command line, as a shell splits them; `None` if a quote is not closed. On Windows
/// a backslash is part of a path, and escapes nothing.
pub fn split_command(line: &str) -> Option<Vec<String>> {
    if cfg!(windows) {
        let words = shlex::split(&line.replace('\\', "\0"))?;
        return Some(words.iter().map(|word| word.replace('\0', "\\")).collect());
    }
    shlex::split(line)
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
    pub(crate) running: Running,
    stderr_tail: Vec<u8>,
    stderr_bytes: usize,
}

impl Child {
    /// Every program is executed here.
    pub(crate) fn spawn(
        program: &Program,
        mode: Mode,
        sandbox: Option<&Sandbox>,
    ) -> io::Result<Child> {
        match sandbox {
            Some(sandbox) => sandbox.spawn(program, mode),
            None => Ok(Child::new(Running::spawn(program, mode)?, None)),
        }
    }

    pub(crate) fn new(running: Running, watch: Option<Watch>) -> Child {
        Child { watch, running, stderr_tail: Vec::new(), stderr_bytes: 0 }
    }

    /// Lets a program in a sandbox run again.
    pub(crate) fn resume(&mut self) {
        self.watch.iter_mut().for_each(Watch::resume);
    }

    fn breach(&self) -> Option<Error> {
        Some(Error::new(Failure::Broken, self.watch.as_ref()?.breach()?))
    }

    /// The program's, once it is known.
    pub(crate) fn exit_status(&self) -> Option<ExitStatus> {
        let status = self.running.exit_status()?;
        Some(self.watch.as_ref().map_or(status, |watch| watch.status_inside(status)))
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
        self.running.write(bytes)
    }

    fn poll(
        &mut self,
        wait: Duration,
        interest: Interest,
        received: &mut Vec<u8>,
        log: &mut Log,
    ) -> Result<bool, Error> {
        let happened = self.running.poll(wait, interest, received, |bytes| {
            log.add('!', bytes);
            self.stderr_bytes += bytes.len();
            self.stderr_tail.extend(bytes);
            self.stderr_tail.drain(..self.stderr_tail.len().saturating_sub(STDERR_TAIL));
        });
        if self.running.exit_status().is_some() || self.running.is_gone() {
            self.watch.iter().for_each(Watch::note_end);
        }
        if let Some(breach) = self.breach() {
            Err(breach)
        } else if let Some(what) = self.running.interference() {
            Err(self.explain(Failure::Broken, what))
        } else if self.stderr_bytes > MAX_STDERR {
            Err(self.explain(Failure::Broken, "wrote more than 16 MiB to stderr, the output limit"))
        } else {
            Ok(happened)
        }
    }

    fn stream(&self) -> Stream {
        match (self.running.has_stdout(), self.running.exit_status()) {
            (false, _) => Stream::Closed,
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
        while (self.running.exit_status().is_none() || self.running.has_stderr())
            && let Some(left) = deadline.checked_duration_since(Instant::now())
            && self.poll(left, nothing, &mut Vec::new(), log).is_ok()
        {}
        let what = match self.exit_status() {
            Some(status) => format!("ended without an answer ({status})"),
            None => self.running.interference().unwrap_or(symptom).into(),
        };
        self.breach().unwrap_or_else(|| self.explain(Failure::Broken, &what))
    }
}
