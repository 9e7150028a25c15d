//! The record of one program's game, for its author.

use std::{
    fs::File,
    io::{self, Write},
    path::Path,
    time::Instant,
};

/// Past this many bytes only the referee's own remarks are kept.
const MAX_LOG: usize = 16 << 20;

/// A log file, or nothing.
#[derive(Debug, Default)]
pub struct Log(Option<(File, Instant, usize)>);

impl Log {
    /// Starts a file.
    pub fn create(path: &Path) -> io::Result<Log> {
        Ok(Log(Some((File::create(path)?, Instant::now(), 0))))
    }

    /// Adds each line of `bytes` behind the time and a mark: `>` for what the program was sent,
    /// `<` for its output, `!` for its stderr and `#` for the referee's remarks.
    pub fn add(&mut self, mark: char, bytes: &[u8]) {
        let Some((file, started, written)) = &mut self.0 else { return };
        if *written > MAX_LOG && mark != '#' {
            return;
        }
        let head = format!("{:8.3} {mark} ", started.elapsed().as_secs_f64());
        let text = String::from_utf8_lossy(bytes);
        let mut entry: String = text.lines().flat_map(|line| [&head, line, "\n"]).collect();
        *written += entry.len();
        if *written > MAX_LOG && mark != '#' {
            entry += &format!("{head}(the log is full)\n");
        }
        // A log that cannot be written must not decide a game.
        let _ = file.write_all(entry.as_bytes());
    }
}
