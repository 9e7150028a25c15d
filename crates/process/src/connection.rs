//! Framed messages with deadlines and limits, over pipes or a socket.

use std::{
    io::{self, ErrorKind, Read},
    time::{Duration, Instant},
};

use crate::Log;

/// The longest message that may be received.
const MAX_LINE: usize = 1 << 20;
/// The most that may be received in answer to one message.
const MAX_OUTPUT: usize = 16 << 20;
/// The longest wait between two calls of the interrupt check.
pub(crate) const WAIT_SLICE: Duration = Duration::from_millis(50);
/// The most characters of a message that an error quotes.
const QUOTED_CHARS: usize = 80;

/// How the other side failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// It missed a deadline.
    Late,
    /// It ended, or broke a rule for processes.
    Broken,
    /// It sent too much, or something that is not text.
    Garbled,
    /// This side gave up the wait.
    Interrupted,
}

/// A failure, with what happened.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{detail}")]
pub struct Error {
    /// Its kind.
    pub failure: Failure,
    /// A sentence that lacks its subject, such as "gave no answer in time".
    pub detail: String,
}

impl Error {
    pub(crate) fn new(failure: Failure, detail: impl Into<String>) -> Error {
        Error { failure, detail: detail.into() }
    }
}

/// What a wait is for.
#[derive(Clone, Copy, Debug)]
pub struct Interest {
    /// Bytes to receive.
    pub read: bool,
    /// Room to send.
    pub write: bool,
}

/// Whether more can be received.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// It can.
    Open,
    /// Only what has been sent already.
    Draining,
    /// It cannot.
    Closed,
}

/// What carries the bytes of a [`Connection`].
pub trait Transport {
    /// Sends what it can without waiting.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize>;

    /// Waits until something happens or the time is up, and appends what has come to `received`.
    /// Says whether anything happened.
    fn poll(
        &mut self,
        wait: Duration,
        interest: Interest,
        received: &mut Vec<u8>,
        log: &mut Log,
    ) -> Result<bool, Error>;

    /// Whether more can be received.
    fn stream(&self) -> Stream;

    /// An error, with whatever the transport knows of its cause.
    fn explain(&self, failure: Failure, what: &str) -> Error {
        Error::new(failure, what)
    }

    /// The error for another side that has stopped listening or talking.
    fn gone(&mut self, symptom: &str, _log: &mut Log) -> Error {
        self.explain(Failure::Broken, symptom)
    }
}

/// Messages of text, which are called lines whatever byte ends them.
pub struct Connection<T> {
    pub(crate) transport: T,
    delimiter: u8,
    /// What has been received; lines before `taken` have been handed out, and there is no line end
    /// between there and `searched`.
    received: Vec<u8>,
    taken: usize,
    searched: usize,
    received_since_send: usize,
    /// Where the exchange is recorded.
    pub log: Log,
    /// Asked while waiting; `true` gives up the wait.
    pub interrupts: Option<fn() -> bool>,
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

/// The start of some bytes in quotes, on one line.
pub(crate) fn quoted(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(&bytes[..bytes.len().min(1024)]);
    let mut chars = text.trim().chars();
    let shown = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    let start: String = chars.by_ref().take(QUOTED_CHARS).map(shown).collect();
    format!("'{start}{}'", if chars.next().is_some() { "…" } else { "" })
}

impl<T: Transport> Connection<T> {
    /// A connection on which `delimiter` ends each message that is received.
    pub fn new(transport: T, delimiter: u8) -> Connection<T> {
        Connection {
            transport,
            delimiter,
            received: Vec::new(),
            taken: 0,
            searched: 0,
            received_since_send: 0,
            log: Log::default(),
            interrupts: None,
        }
    }

    fn unread(&self) -> &[u8] {
        &self.received[self.taken..]
    }

    fn poll(&mut self, wait: Duration, interest: Interest) -> Result<bool, Error> {
        self.received.drain(..self.taken);
        self.searched -= std::mem::take(&mut self.taken);
        let before = self.received.len();
        let interest = Interest { read: before <= MAX_LINE, ..interest };
        let happened = self.transport.poll(
            wait.min(WAIT_SLICE),
            interest,
            &mut self.received,
            &mut self.log,
        )?;
        self.received_since_send += self.received.len() - before;
        if self.received_since_send > MAX_OUTPUT {
            let detail = format!(
                "printed more than 16 MiB for one move, the output limit: {}",
                quoted(self.unread())
            );
            Err(Error::new(Failure::Garbled, detail))
        } else if self.interrupts.is_some_and(|interrupts| interrupts()) {
            Err(Error::new(Failure::Interrupted, "interrupted"))
        } else {
            Ok(happened)
        }
    }

    /// Takes in what comes within a time, and says whether anything happened.
    pub(crate) fn receive(&mut self, wait: Duration) -> Result<bool, Error> {
        self.poll(wait, Interest { read: true, write: false })
    }

    /// Sends whole messages with their ends, and starts a new allowance of output.
    pub fn send(&mut self, text: &[u8], deadline: Instant) -> Result<(), Error> {
        self.log.add('>', text.strip_suffix(&[0]).unwrap_or(text));
        self.received_since_send = 0;
        let mut rest = text;
        while !rest.is_empty() {
            match self.transport.write(rest) {
                Ok(length) => rest = &rest[length..],
                Err(error)
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
                {
                    let Some(left) = deadline.checked_duration_since(Instant::now()) else {
                        let what = "did not read its input in time";
                        return Err(self.transport.explain(Failure::Late, what));
                    };
                    self.poll(left, Interest { read: true, write: true })?;
                }
                Err(_) => return Err(self.transport.gone("closed its input", &mut self.log)),
            }
        }
        Ok(())
    }

    /// The next whole line among what has been received. The last of a closed stream needs no end.
    pub(crate) fn take_line(&mut self, stream: Stream) -> Result<Option<String>, Error> {
        let found = memchr::memchr(self.delimiter, &self.received[self.searched..]);
        let line_end = found.map(|at| self.searched + at);
        let end = line_end.unwrap_or(self.received.len());
        self.searched = end;
        let line = &self.received[self.taken..end];
        if line.len() > MAX_LINE {
            let detail =
                format!("passed the output limit with a line of over 1 MiB: {}", quoted(line));
            return Err(Error::new(Failure::Garbled, detail));
        } else if line_end.is_none() && (stream != Stream::Closed || line.is_empty()) {
            return Ok(None);
        }
        self.log.add('<', line);
        let Ok(text) = std::str::from_utf8(line) else {
            let shown = line[..line.len().min(QUOTED_CHARS)].escape_ascii();
            let detail = format!("printed bytes that are not UTF-8: '{shown}'");
            return Err(Error::new(Failure::Garbled, detail));
        };
        self.taken = line_end.map_or(end, |at| at + 1);
        self.searched = self.taken;
        Ok(Some(text.trim_start_matches('\u{feff}').trim().to_owned()))
    }

    /// The next line that is not blank; `None` once the other side has no more to say.
    pub fn line_or_end(&mut self, deadline: Instant) -> Result<Option<String>, Error> {
        let mut stream = Stream::Open;
        loop {
            match self.take_line(stream)? {
                Some(line) if line.is_empty() => continue,
                None if stream != Stream::Closed => {}
                line => return Ok(line),
            }
            let Some(left) = deadline.checked_duration_since(Instant::now()) else {
                let hint = match self.unread() {
                    [] => String::new(),
                    partial => format!(", only {} without a line end", quoted(partial)),
                };
                let what = format!("gave no answer in time{hint}");
                return Err(self.transport.explain(Failure::Late, &what));
            };
            stream = self.transport.stream();
            match stream {
                Stream::Open => _ = self.receive(left)?,
                Stream::Draining if self.receive(Duration::ZERO)? => {}
                Stream::Draining | Stream::Closed => stream = Stream::Closed,
            }
        }
    }

    /// The next line that is not blank.
    pub fn line(&mut self, deadline: Instant) -> Result<String, Error> {
        self.line_or_end(deadline)?.ok_or_else(|| self.silence())
    }

    /// What has been sent without being asked for, if anything, in quotes.
    pub fn unasked(&mut self) -> Result<Option<String>, Error> {
        self.receive(Duration::ZERO)?;
        let rest = self.received[self.taken..].trim_ascii();
        self.log.add('<', rest);
        Ok((!rest.is_empty()).then(|| quoted(rest)))
    }

    /// Whether more than blanks have been received and not handed out.
    pub(crate) fn has_unread(&self) -> bool {
        !self.unread().trim_ascii().is_empty()
    }

    /// The next line if it has arrived already.
    pub fn ready_line(&mut self) -> Result<Option<String>, Error> {
        match self.take_line(Stream::Open)? {
            None if self.receive(Duration::ZERO)? => self.take_line(self.transport.stream()),
            line => Ok(line),
        }
    }

    /// The error for another side that ended without saying what it had to.
    pub fn silence(&mut self) -> Error {
        self.transport.gone("closed its output without an answer", &mut self.log)
    }
}
