//! A connection to a program, with its start and its end.

use std::{
    io,
    process::ExitStatus,
    time::{Duration, Instant},
};

use crate::{Child, Connection, Error, Failure, Log, Mode, Program, Sandbox, Stream, Transport};
use crate::{connection::quoted, sandbox::Watch};

/// The time that a program has to exit once its input has ended, or to get through that input.
const EXIT_GRACE: Duration = Duration::from_secs(1);
/// A program that sleeps in silence for so long, with no input left, waits for more.
const QUIET: Duration = Duration::from_millis(2);

/// A running program, spoken to in lines. Dropping it kills the program and all that it started.
pub type Process = Connection<Child>;

impl Process {
    /// Starts a program, in a sandbox or with this process's rights.
    pub fn spawn(program: &Program, mode: Mode, sandbox: Option<&Sandbox>) -> io::Result<Process> {
        Ok(Connection::new(Child::spawn(program, mode, sandbox)?, b'\n'))
    }

    /// In a sandbox, gives it no processor time until it is sent something.
    pub fn pause(&mut self) {
        self.transport.watch.iter().for_each(Watch::pause);
    }

    /// The same until another game.
    pub fn park(&mut self) {
        self.transport.watch.iter_mut().for_each(Watch::park);
    }

    /// Ends its input, and waits until it has exited. What it prints goes to the log.
    pub fn run_to_end(&mut self, deadline: Instant) -> Result<ExitStatus, Error> {
        self.close_input();
        while self.line_or_end(deadline)?.is_some() {}
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            match self.transport.exit_status() {
                Some(status) if !self.receive(Duration::ZERO)? => return Ok(status),
                Some(_) => {}
                None => _ = self.receive(left)?,
            }
        }
        Err(Error::new(Failure::Late, "did not end in time"))
    }

    /// Ends the program's input.
    pub fn close_input(&mut self) {
        self.transport.resume();
        self.transport.running.close_input();
    }

    /// Whether it is known to have exited with status 0.
    pub fn has_succeeded(&self) -> bool {
        self.transport.running.exit_status().is_some_and(|status| status.success())
    }

    /// Starts a new log, and a new allowance of stderr.
    pub fn start_over(&mut self, log: Log) {
        self.log = log;
        self.transport.forget_stderr();
    }

    /// Gives it a second to get through its input. Says whether it has, and runs on without having
    /// printed anything.
    pub fn comes_to_rest(&mut self) -> bool {
        let deadline = Instant::now() + EXIT_GRACE;
        loop {
            let Some(has_read) = self.transport.running.has_read_input() else { return false };
            let is_asleep = has_read && !self.transport.running.is_busy();
            let Ok(happened) = self.receive(QUIET) else { return false };
            if self.has_unread() || self.transport.stream() != Stream::Open {
                return false;
            } else if is_asleep && !happened || Instant::now() >= deadline {
                return has_read;
            }
        }
    }

    /// Ends its input and gives it a second to exit, handing `hear` what it still prints. One that
    /// stays is no error, as it is killed; one that goes and leaves children behind is.
    pub fn finish(&mut self, hear: impl FnMut(&str)) -> Result<(), Error> {
        self.finish_by(Instant::now() + EXIT_GRACE, hear)
    }

    /// Finishes many programs within the same second.
    pub fn finish_all(mut processes: Vec<Process>) {
        processes.iter_mut().for_each(Process::close_input);
        let deadline = Instant::now() + EXIT_GRACE;
        processes.iter_mut().for_each(|process| _ = process.finish_by(deadline, |_| {}));
    }

    fn finish_by(&mut self, deadline: Instant, mut hear: impl FnMut(&str)) -> Result<(), Error> {
        self.close_input();
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            while let Some(line) = self.take_line(self.transport.stream())? {
                hear(&line);
            }
            let running = &self.transport.running;
            if running.is_gone() && !running.has_stdout() && !running.has_stderr() {
                return Ok(());
            }
            self.receive(left)?;
        }
        let running = &self.transport.running;
        match running.exit_status().and_then(|_| running.survivor()) {
            Some(name) => {
                let detail = format!("left a process behind: {}", quoted(name.as_bytes()));
                Err(Error::new(Failure::Broken, detail))
            }
            None => Ok(()),
        }
    }
}
