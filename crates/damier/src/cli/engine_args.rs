//! The arguments of the commands that make an engine.

use std::path::PathBuf;

use damier_engine::{Level, MAX_THREADS};
use damier_players::{BookChoice, EngineOptions, HashError, HashSize};

use super::args::number;

/// Reads a size that the table can have on this machine.
pub(super) fn parse_hash(text: &str) -> Result<HashSize, HashError> {
    let size: HashSize = text.parse()?;
    size.table_bytes().map(|_| size)
}

/// The size of the transposition table.
#[derive(clap::Args)]
pub(super) struct Hash {
    /// The most memory for the transposition table, like 256MB [default: 16MB]
    #[arg(long, value_name = "SIZE", value_parser = parse_hash, allow_negative_numbers = true)]
    hash: Option<HashSize>,
}

impl Hash {
    pub(super) fn options(&self) -> EngineOptions {
        EngineOptions { hash: self.hash, ..EngineOptions::default() }
    }
}

/// What a search may use.
#[derive(clap::Args)]
pub(super) struct Resources {
    /// Threads to search on
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = number("it", 1, MAX_THREADS))]
    threads: usize,

    #[command(flatten)]
    hash: Hash,

    /// Look endings up in the tables in this folder
    #[arg(long, value_name = "DIR")]
    tables: Option<PathBuf>,
}

impl Resources {
    pub(super) fn options(self) -> EngineOptions {
        EngineOptions { threads: self.threads, tables: self.tables, ..self.hash.options() }
    }
}

/// The engine as it serves another program.
#[derive(clap::Args)]
pub(super) struct Served {
    /// The strength, from 1 to 8 [default: 8, full strength]
    #[arg(long, value_name = "N", value_parser = number("the level", 1, Level::HIGHEST))]
    level: Option<u8>,

    /// Play from an opening book: a file, or yes for the built-in one [default: no]
    #[arg(long, value_name = "BOOK")]
    book: Option<BookChoice>,

    #[command(flatten)]
    resources: Resources,
}

impl Served {
    pub(super) fn options(self) -> EngineOptions {
        let level = self.level.and_then(Level::new);
        EngineOptions { level, book: self.book, ..self.resources.options() }
    }
}
