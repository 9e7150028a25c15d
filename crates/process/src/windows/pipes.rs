//! A child's pipes and its exit, each served by a thread, so that all can be waited for at once.

use std::{
    io::{self, ErrorKind, Read, Write},
    mem,
    process::{Child, ExitStatus},
    sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError},
    thread,
    time::Duration,
};

use crate::Interest;

/// The most bytes that wait in a buffer. Past them, whoever writes has to wait.
const CAPACITY: usize = 64 << 10;
/// The time that the threads get to read what a program printed, before its exit is told. Its pipes
/// close at once, unless it has left a process that holds them.
const LAST_READS: Duration = Duration::from_millis(100);

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    is_closed: bool,
}

#[derive(Default)]
struct State {
    stdin: Buffer,
    stdout: Buffer,
    stderr: Buffer,
    exit_status: Option<ExitStatus>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait_while(&self, condition: impl FnMut(&mut State) -> bool) -> MutexGuard<'_, State> {
        self.changed.wait_while(self.lock(), condition).unwrap_or_else(PoisonError::into_inner)
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.lock());
        self.changed.notify_all();
        result
    }

    fn feed(&self, mut pipe: impl Write) {
        loop {
            let is_idle =
                |state: &mut State| state.stdin.bytes.is_empty() && !state.stdin.is_closed;
            let bytes = self.wait_while(is_idle).stdin.bytes.clone();
            if bytes.is_empty() || pipe.write_all(&bytes).is_err() {
                return self.change(|state| state.stdin.is_closed = true);
            }
            self.change(|state| _ = state.stdin.bytes.drain(..bytes.len()));
        }
    }

    fn drain(&self, mut pipe: impl Read, buffer: fn(&mut State) -> &mut Buffer) {
        let mut chunk = [0; 16 << 10];
        let is_full =
            |state: &mut State| buffer(state).bytes.len() >= CAPACITY && !buffer(state).is_closed;
        while !buffer(&mut self.wait_while(is_full)).is_closed {
            let length = pipe.read(&mut chunk).unwrap_or(0);
            self.change(|state| {
                buffer(state).bytes.extend(&chunk[..length]);
                buffer(state).is_closed |= length == 0;
            });
        }
    }
}

/// How things stood at the last poll.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Seen {
    pub(super) has_stdout: bool,
    pub(super) has_stderr: bool,
    pub(super) exit_status: Option<ExitStatus>,
}

impl Seen {
    fn of(state: &State) -> Seen {
        let has_more = |buffer: &Buffer| !buffer.is_closed || !buffer.bytes.is_empty();
        Seen {
            has_stdout: has_more(&state.stdout),
            has_stderr: has_more(&state.stderr),
            exit_status: state.exit_status,
        }
    }
}

pub(super) struct Pipes {
    shared: Arc<Shared>,
    pub(super) seen: Seen,
}

impl Pipes {
    /// Takes over a child whose three streams are piped. The threads end with the child's job.
    pub(super) fn of(mut child: Child) -> io::Result<Pipes> {
        let pipes = Pipes { shared: Arc::default(), seen: Seen::of(&State::default()) };
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(ErrorKind::BrokenPipe.into());
        };
        pipes.start(move |shared| shared.feed(stdin))?;
        pipes.start(move |shared| shared.drain(stdout, |state| &mut state.stdout))?;
        pipes.start(move |shared| shared.drain(stderr, |state| &mut state.stderr))?;
        pipes.start(move |shared| {
            let status = child.wait().ok();
            let is_reading = |state: &mut State| !state.stdout.is_closed || !state.stderr.is_closed;
            drop(shared.changed.wait_timeout_while(shared.lock(), LAST_READS, is_reading));
            shared.change(|state| state.exit_status = status);
        })?;
        Ok(pipes)
    }

    fn start(&self, work: impl FnOnce(&Shared) + Send + 'static) -> io::Result<()> {
        let shared = self.shared.clone();
        thread::Builder::new().spawn(move || work(&shared)).map(drop)
    }

    pub(super) fn write(&self, bytes: &[u8]) -> io::Result<usize> {
        self.shared.change(|State { stdin, .. }| match CAPACITY - stdin.bytes.len() {
            _ if stdin.is_closed => Err(ErrorKind::BrokenPipe.into()),
            0 => Err(ErrorKind::WouldBlock.into()),
            room => stdin.bytes.write(&bytes[..room.min(bytes.len())]),
        })
    }

    /// Ends the input after what has been written.
    pub(super) fn close_input(&self) {
        self.shared.change(|state| state.stdin.is_closed = true);
    }

    pub(super) fn is_input_delivered(&self) -> Option<bool> {
        let State { stdin, .. } = &*self.shared.lock();
        (!stdin.is_closed).then_some(stdin.bytes.is_empty())
    }

    /// Waits until something happens or the time is up, and says whether anything did.
    pub(super) fn poll(
        &mut self,
        wait: Duration,
        interest: Interest,
        stdout: &mut Vec<u8>,
        stderr: &mut Vec<u8>,
    ) -> bool {
        let seen = self.seen;
        let has_news = |state: &State| {
            let can_write = state.stdin.is_closed || state.stdin.bytes.len() < CAPACITY;
            interest.read && !state.stdout.bytes.is_empty()
                || interest.write && can_write
                || !state.stderr.bytes.is_empty()
                || Seen::of(state) != seen
        };
        let Shared { changed, .. } = &*self.shared;
        let waited = changed.wait_timeout_while(self.shared.lock(), wait, |state| !has_news(state));
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        let happened = has_news(&state);
        if interest.read {
            stdout.append(&mut state.stdout.bytes);
        }
        *stderr = mem::take(&mut state.stderr.bytes);
        self.seen = Seen::of(&state);
        changed.notify_all();
        happened
    }
}

impl Drop for Pipes {
    fn drop(&mut self) {
        self.shared.change(|State { stdin, stdout, stderr, .. }| {
            [stdin, stdout, stderr].into_iter().for_each(|buffer| buffer.is_closed = true);
        });
    }
}
