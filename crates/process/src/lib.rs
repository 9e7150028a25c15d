//! An outside program, spoken to in lines, that cannot hold up or outlive the referee.
//!
//! This crate is internal to Damier and may change in any release.

mod executable;
mod log;
mod supervisor;

use std::{
    io::{self, ErrorKind, Read, Write},
    net::Shutdown,
    os::unix::{net::UnixStream, process::ExitStatusExt},
    path::{Path, PathBuf},
    process::{ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio},
    time::{Duration, Instant},
};

use damier_core::{Reason, text::excerpt};
use damier_referee::Fault;
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use self::supervisor::Supervisor;
pub use self::{
    executable::{find_executable, is_executable},
    log::Log,
};

/// The longest line that a program may print.
const MAX_LINE: usize = 1 << 20;
/// The most that it may print on stdout for one move, and on stderr in one run.
const MAX_OUTPUT: usize = 16 << 20;
/// The end of stderr that is kept to explain a failure.
const STDERR_TAIL: usize = 2048;
/// The time that a program has to exit once its input has ended.
const EXIT_GRACE: Duration = Duration::from_secs(1);
/// The longest wait between two calls of the interrupt check.
const WAIT_SLICE: Duration = Duration::from_millis(50);
/// The environment variables that no program inherits.
const SECRETS: [&str; 2] = ["DAMIER_KEY", "DAMIER_REGISTRATION_SECRET"];

/// A command line, and the folder to run it in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Program {
    /// The executable and its arguments; never empty.
    pub words: Vec<String>,
    /// The working directory, if not the referee's.
    pub dir: Option<PathBuf>,
}

/// A running program. Dropping it kills the program and all that it started.
pub struct Process {
    supervisor: Supervisor,
    lifeline: Option<UnixStream>,
    stdin: Option<ChildStdin>,
    stdout: Option<ChildStdout>,
    stderr: Option<ChildStderr>,
    status: Option<ExitStatus>,
    /// Output that has been read; lines before `taken` have been handed out, and there is no line
    /// end between there and `searched`.
    output: Vec<u8>,
    taken: usize,
    searched: usize,
    printed: usize,
    stderr_tail: Vec<u8>,
    stderr_bytes: usize,
    /// Where the exchange is recorded.
    pub log: Log,
    /// Asked while waiting; `true` gives up the wait.
    pub interrupts: Option<fn() -> bool>,
}

fn quoted(bytes: &[u8]) -> String {
    format!("'{}'", excerpt(String::from_utf8_lossy(&bytes[..bytes.len().min(1024)]).trim()))
}

/// Reads what is there, and forgets the source at its end.
fn read_some<'a>(source: &mut Option<impl Read>, buffer: &'a mut [u8]) -> &'a [u8] {
    match source.as_mut().map(|source| source.read(buffer)) {
        Some(Ok(length @ 1..)) => &buffer[..length],
        Some(Err(error)) if error.kind() == ErrorKind::Interrupted => &[],
        _ => {
            *source = None;
            &[]
        }
    }
}

impl Process {
    /// Starts a program. `scratch_file` is deleted when it ends, however the referee does.
    pub fn spawn(program: &Program, scratch_file: Option<&Path>) -> io::Result<Process> {
        let mut command = Command::new(&program.words[0]);
        command
            .args(&program.words[1..])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        if let Some(dir) = &program.dir {
            command.current_dir(dir);
        }
        for name in SECRETS {
            command.env_remove(name);
        }
        let (mut supervisor, lifeline) = Supervisor::spawn(command, scratch_file)?;
        let process = Process {
            lifeline: Some(lifeline),
            stdin: supervisor.child.stdin.take(),
            stdout: supervisor.child.stdout.take(),
            stderr: supervisor.child.stderr.take(),
            supervisor,
            status: None,
            output: Vec::new(),
            taken: 0,
            searched: 0,
            printed: 0,
            stderr_tail: Vec::new(),
            stderr_bytes: 0,
            log: Log::default(),
            interrupts: None,
        };
        process.stdin.as_ref().map(|stdin| rustix::io::ioctl_fionbio(stdin, true)).transpose()?;
        Ok(process)
    }

    /// Waits until something happens or the time is up, and takes in what has come. Says whether
    /// anything did.
    fn pump(&mut self, wait: Duration, writing: bool) -> Result<bool, Fault> {
        use std::os::fd::AsFd;
        let reading = self.output.len() - self.taken <= MAX_LINE;
        let sources = [
            self.stdout.as_ref().filter(|_| reading).map(|pipe| (pipe.as_fd(), PollFlags::IN)),
            self.stderr.as_ref().map(|pipe| (pipe.as_fd(), PollFlags::IN)),
            self.lifeline.as_ref().map(|socket| (socket.as_fd(), PollFlags::IN)),
            self.stdin.as_ref().filter(|_| writing).map(|pipe| (pipe.as_fd(), PollFlags::OUT)),
        ];
        let mut watched: Vec<_> = sources
            .iter()
            .flatten()
            .map(|&(fd, flags)| PollFd::from_borrowed_fd(fd, flags))
            .collect();
        let _ = poll(&mut watched, Timespec::try_from(wait.min(WAIT_SLICE)).ok().as_ref());
        let mut events = watched.iter().map(|fd| !fd.revents().is_empty());
        let ready = sources.map(|source| source.is_some() && events.next() == Some(true));

        let mut buffer = [0; 16 << 10];
        if ready[0] {
            self.output.drain(..self.taken);
            (self.searched, self.taken) = (self.searched - self.taken, 0);
            let bytes = read_some(&mut self.stdout, &mut buffer);
            self.output.extend(bytes);
            self.printed += bytes.len();
        }
        if ready[1] {
            let bytes = read_some(&mut self.stderr, &mut buffer);
            self.log.add('!', bytes);
            self.stderr_bytes += bytes.len();
            self.stderr_tail.extend(bytes);
            self.stderr_tail.drain(..self.stderr_tail.len().saturating_sub(STDERR_TAIL));
        }
        if ready[2]
            && let Ok(status) = read_some(&mut self.lifeline, &mut buffer[..4]).try_into()
        {
            self.status = Some(ExitStatus::from_raw(i32::from_ne_bytes(status)));
        }
        if let Some(what) = self.supervisor.interference() {
            Err(self.failure(Reason::Crash, what))
        } else if self.stderr_bytes > MAX_OUTPUT {
            Err(self.failure(Reason::Crash, "wrote more than 16 MiB to stderr"))
        } else if self.printed > MAX_OUTPUT {
            let text = quoted(&self.output[self.taken..]);
            Err(Fault::new(
                Reason::IllegalMove,
                format!("printed more than 16 MiB for one move: {text}"),
            ))
        } else if self.interrupts.is_some_and(|interrupts| interrupts()) {
            Err(Fault::new(Reason::Abandoned, "interrupted"))
        } else {
            Ok(ready.contains(&true))
        }
    }

    /// A fault, with the last thing that the program said on stderr.
    fn failure(&self, reason: Reason, what: &str) -> Fault {
        let tail = String::from_utf8_lossy(&self.stderr_tail);
        // Java and Node put the message above the stack, Python below; stack lines are indented.
        let telling = |line: &&str| line.starts_with(|c: char| !c.is_whitespace());
        let mut lines = tail.lines().rev().filter(telling);
        let last = lines.clone().next();
        match lines.find(|line| line.contains("Error") || line.contains("Exception")).or(last) {
            Some(line) => {
                let line: String = line.chars().take(300).filter(|c| !c.is_control()).collect();
                Fault::new(reason, format!("{what}; stderr: '{line}'"))
            }
            None => Fault::new(reason, what),
        }
    }

    /// The fault of a program that has stopped listening or talking.
    fn gone(&mut self, symptom: &str) -> Fault {
        let deadline = Instant::now() + EXIT_GRACE / 4;
        while (self.status.is_none() || self.stderr.is_some()) && Instant::now() < deadline {
            if self.pump(deadline - Instant::now(), false).is_err() {
                break;
            }
        }
        let symptom = self.supervisor.interference().unwrap_or(symptom);
        let what = self
            .status
            .map_or(symptom.to_owned(), |status| format!("ended without an answer ({status})"));
        self.failure(Reason::Crash, &what)
    }

    /// Sends text, and starts a new allowance of output.
    pub fn send(&mut self, text: &[u8], deadline: Instant) -> Result<(), Fault> {
        self.log.add('>', text);
        self.printed = 0;
        let mut rest = text;
        while !rest.is_empty() {
            match self.stdin.as_mut().map(|stdin| stdin.write(rest)) {
                Some(Ok(length)) => rest = &rest[length..],
                Some(Err(error))
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
                {
                    if Instant::now() >= deadline {
                        return Err(self.failure(Reason::Time, "did not read its input in time"));
                    }
                    self.pump(deadline - Instant::now(), true)?;
                }
                _ => return Err(self.gone("closed its input")),
            }
        }
        Ok(())
    }

    /// The next whole line among what has been read, if there is one.
    fn take_line(&mut self, at_end: bool) -> Result<Option<String>, Fault> {
        let newline =
            memchr::memchr(b'\n', &self.output[self.searched..]).map(|at| self.searched + at);
        let end = newline.unwrap_or(self.output.len());
        self.searched = end;
        let line = &self.output[self.taken..end];
        if line.len() > MAX_LINE {
            return Err(Fault::new(
                Reason::IllegalMove,
                format!("printed a line of over 1 MiB: {}", quoted(line)),
            ));
        } else if newline.is_none() && (!at_end || line.is_empty()) {
            return Ok(None);
        }
        self.log.add('<', line);
        let Ok(text) = std::str::from_utf8(line) else {
            let shown = line[..line.len().min(80)].escape_ascii();
            return Err(Fault::new(
                Reason::IllegalMove,
                format!("printed bytes that are not UTF-8: '{shown}'"),
            ));
        };
        self.taken = newline.map_or(end, |at| at + 1);
        self.searched = self.taken;
        Ok(Some(text.trim_start_matches('\u{feff}').trim().to_owned()))
    }

    /// The next line that is not blank; `None` once the program has no more to say.
    pub fn line_or_end(&mut self, deadline: Instant) -> Result<Option<String>, Fault> {
        let mut at_end = false;
        loop {
            match self.take_line(at_end)? {
                Some(line) if line.is_empty() => continue,
                None if !at_end => {}
                line => return Ok(line),
            }
            let Some(left) = deadline.checked_duration_since(Instant::now()) else {
                let partial = &self.output[self.taken..];
                let hint = if partial.is_empty() {
                    String::new()
                } else {
                    format!(", only {} without a line end", quoted(partial))
                };
                return Err(self.failure(Reason::Time, &format!("gave no answer in time{hint}")));
            };
            // A child may hold the pipe open after the program has gone.
            let exited = self.status.is_some();
            at_end = self.stdout.is_none()
                || !self.pump(if exited { Duration::ZERO } else { left }, false)? && exited;
        }
    }

    /// The next line that is not blank.
    pub fn line(&mut self, deadline: Instant) -> Result<String, Fault> {
        self.line_or_end(deadline)?.ok_or_else(|| self.gone("closed its output without an answer"))
    }

    /// What the program has printed without being asked, if anything, in quotes.
    pub fn unasked(&mut self) -> Result<Option<String>, Fault> {
        self.pump(Duration::ZERO, false)?;
        let rest = self.output[self.taken..].trim_ascii();
        self.log.add('<', rest);
        Ok((!rest.is_empty()).then(|| quoted(rest)))
    }

    /// The next line if it has arrived already.
    pub fn ready_line(&mut self) -> Result<Option<String>, Fault> {
        match self.take_line(false)? {
            None if self.pump(Duration::ZERO, false)? => self.take_line(self.stdout.is_none()),
            line => Ok(line),
        }
    }

    /// Ends the program's input.
    pub fn close_input(&mut self) {
        self.stdin = None;
    }

    /// Ends its input and gives it a second to exit, handing `hear` what it still prints. One that
    /// stays is no fault, as it is killed; one that goes and leaves children behind is.
    pub fn finish(&mut self, mut hear: impl FnMut(&str) -> Result<(), Fault>) -> Result<(), Fault> {
        self.close_input();
        let deadline = Instant::now() + EXIT_GRACE;
        while Instant::now() < deadline {
            while let Some(line) = self.take_line(self.stdout.is_none())? {
                hear(&line)?;
            }
            if self.lifeline.is_none() && self.stdout.is_none() && self.stderr.is_none() {
                return Ok(());
            }
            self.pump(deadline - Instant::now(), false)?;
        }
        let name = self
            .supervisor
            .children()
            .into_iter()
            .filter_map(|id| std::fs::read(format!("/proc/{}/cmdline", id.as_raw_nonzero())).ok())
            .find(|name| !name.is_empty());
        match name.filter(|_| self.status.is_some()) {
            Some(name) => {
                let name = quoted(String::from_utf8_lossy(&name).replace('\0', " ").as_bytes());
                Err(Fault::new(Reason::Crash, format!("left a process behind: {name}")))
            }
            None => Ok(()),
        }
    }

    /// The fault of a program that ended without saying what it had to.
    pub fn silence(&mut self) -> Fault {
        self.gone("closed its output without an answer")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if let Some(lifeline) = &self.lifeline {
            let _ = lifeline.shutdown(Shutdown::Both);
        }
        self.supervisor.wait();
    }
}
