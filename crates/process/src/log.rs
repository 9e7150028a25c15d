//! The record of one program's game, for its author.

use std::{
    fs::File,
    io::{self, Write},
    path::Path,
    time::Instant,
};

/// Past this many bytes only the referee's own remarks are kept.
const MAX_LOG: usize = 16 << 20;
/// The most of stderr that is kept in memory.
const MAX_KEPT: usize = 64 << 10;

#[derive(Debug, Default)]
enum Sink {
    #[default]
    Nowhere,
    File {
        file: File,
        started: Instant,
        written: usize,
    },
    Stderr(Vec<u8>),
}

/// Where an exchange is recorded; by default, nowhere.
#[derive(Debug, Default)]
pub struct Log(Sink);

impl Log {
    /// Starts a file.
    pub fn create(path: &Path) -> io::Result<Log> {
        Ok(Log(Sink::File { file: File::create(path)?, started: Instant::now(), written: 0 }))
    }

    /// Keeps only the start of stderr, for [`Log::into_stderr`].
    pub fn of_stderr() -> Log {
        Log(Sink::Stderr(Vec::new()))
    }

    /// What a log [of stderr](Log::of_stderr) has kept.
    pub fn into_stderr(self) -> Vec<u8> {
        if let Sink::Stderr(kept) = self.0 { kept } else { Vec::new() }
    }

    /// Adds each line of `bytes` behind the time and a mark: `>` for what the program was sent,
    /// `<` for its output, `!` for its stderr and `#` for the referee's remarks.
    pub fn add(&mut self, mark: char, bytes: &[u8]) {
        match &mut self.0 {
            Sink::Stderr(kept) if mark == '!' && kept.len() < MAX_KEPT => kept.extend(bytes),
            Sink::File { file, started, written } if *written <= MAX_LOG || mark == '#' => {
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
            _ => {}
        }
    }
}
