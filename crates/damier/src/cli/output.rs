//! Writing to the terminal or a pipe, without panics when the reader has gone.

use std::{
    fmt::Display,
    io::{self, BufWriter, Write},
};

use anstyle::{AnsiColor, Style};
use damier_core::{Move, Square};
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use serde_json::json;
use unicode_width::UnicodeWidthStr;

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const RED: Style = AnsiColor::Red.on_default().bold();

/// Prints a line on stdout, with styles only where they are wanted.
macro_rules! say {
    ($($format:tt)*) => {{
        use std::io::Write as _;
        writeln!(anstream::stdout(), $($format)*)
    }};
}
pub(super) use say;

/// Prints a labelled message on stderr.
pub(super) fn complain(label: &str, message: impl Display) {
    let _ = writeln!(anstream::stderr(), "{RED}{label}:{RED:#} {message}");
}

/// Prints one JSON value on one line.
pub(super) fn print_json(value: &impl Serialize) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    serde_json::to_writer(&mut out, value)?;
    writeln!(out)?;
    out.flush()
}

/// A move as `{from, to, captures}`, the captures sorted.
pub(super) fn move_json(mv: Move) -> serde_json::Value {
    let captures: Vec<u8> = mv.captures().map(Square::number).collect();
    json!({"from": mv.from().number(), "to": mv.to().number(), "captures": captures})
}

/// A bar on stderr that shows only on a terminal.
pub(super) fn progress_bar(length: u64, unit: &str) -> ProgressBar {
    let template = format!("{{bar:30}} {{human_pos}}/{{human_len}} {unit}, {{eta}} left {{msg}}");
    let style =
        ProgressStyle::with_template(&template).unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length).with_style(style)
}

/// Prints rows under a bold first row. The first column is set left, the others right.
pub(super) fn print_table(rows: &[Vec<String>]) -> io::Result<()> {
    let widest = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows[0].len()).map(widest).collect();
    for (index, row) in rows.iter().enumerate() {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
            let padding = " ".repeat(width - cell.width());
            if column == 0 { format!("{cell}{padding}") } else { format!("  {padding}{cell}") }
        });
        let style = if index == 0 { BOLD } else { Style::new() };
        say!("{style}{}{style:#}", cells.collect::<String>().trim_end())?;
    }
    Ok(())
}
