//! A person at the terminal.

mod board;
mod entry;
mod free;
mod human;
mod keyboard;

use std::{
    fmt::Display,
    io::{self, Write},
};

use anstream::{AutoStream, ColorChoice};

pub(super) use self::{
    free::study,
    human::{Human, show_end},
};

/// Where a game is shown. A match shows it on stderr, as stdout is for its results.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Screen {
    Stdout,
    Stderr,
}

impl Screen {
    fn has_colour(self) -> bool {
        ColorChoice::Never
            != match self {
                Screen::Stdout => AutoStream::choice(&io::stdout()),
                Screen::Stderr => AutoStream::choice(&io::stderr()),
            }
    }

    fn print(self, text: impl Display) -> io::Result<()> {
        let out: &mut dyn Write = match self {
            Screen::Stdout => &mut anstream::stdout(),
            Screen::Stderr => &mut anstream::stderr(),
        };
        write!(out, "{text}")?;
        out.flush()
    }

    pub(super) fn line(self, text: impl Display) -> io::Result<()> {
        self.print(format_args!("{text}\n"))
    }
}
