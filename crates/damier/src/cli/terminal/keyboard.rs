//! Lines from standard input, with a deadline.

use std::{
    io::{self, BufRead, IsTerminal, Read},
    sync::{
        LazyLock, Mutex, PoisonError,
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    thread,
    time::Instant,
};

use super::Screen;

/// The rest of a longer line is dropped.
const MAX_LINE: u64 = 4096;

pub(super) enum Typed {
    Line(String),
    End,
    TooLate,
}

/// A read cannot be given up, so a thread of its own does the reading.
static LINES: LazyLock<Mutex<Receiver<String>>> = LazyLock::new(|| {
    let (sender, receiver) = mpsc::sync_channel(0);
    thread::spawn(move || {
        let (mut input, mut line) = (io::stdin().lock(), Vec::new());
        while let Ok(1..) = input.by_ref().take(MAX_LINE).read_until(b'\n', &mut line) {
            if line.len() as u64 == MAX_LINE && !line.ends_with(b"\n") {
                let _ = input.skip_until(b'\n');
            }
            if sender.send(String::from_utf8_lossy(&line).into_owned()).is_err() {
                break;
            }
            line.clear();
        }
    });
    Mutex::new(receiver)
});

/// Shows a prompt and waits for a line.
pub(super) fn ask(screen: Screen, prompt: &str, deadline: Option<Instant>) -> io::Result<Typed> {
    screen.print(prompt)?;
    let lines = LINES.lock().unwrap_or_else(PoisonError::into_inner);
    let received = match deadline {
        Some(deadline) => lines.recv_timeout(deadline.saturating_duration_since(Instant::now())),
        None => lines.recv().map_err(RecvTimeoutError::from),
    };
    if received.is_err() || !io::stdin().is_terminal() {
        screen.print("\n")?;
    }
    Ok(match received {
        Ok(line) => Typed::Line(line.trim_start_matches('\u{feff}').trim().to_owned()),
        Err(RecvTimeoutError::Disconnected) => Typed::End,
        Err(RecvTimeoutError::Timeout) => Typed::TooLate,
    })
}
