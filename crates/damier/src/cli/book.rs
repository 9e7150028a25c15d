//! `damier book`.

use std::{
    io::Write,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    thread,
};

use anyhow::Context;
use damier_core::Variant;
use damier_engine::{
    Limits, MAX_DEPTH, MAX_THREADS,
    book::{Book, BookBuilder, BookSearch},
};
use damier_pdn::{Encoding, GameResult, Options, parse_encoding};
use damier_players::HashSize;
use indicatif::ProgressBar;
use serde_json::json;

use super::{
    args::number,
    engine_args::Hash,
    input_file::ensure_not_written_to,
    output::{complain, print_json, progress_bar, say},
    pdn, usage,
};

const DEFAULT_POSITIONS: usize = 200;
const DEFAULT_NODES: u64 = 500_000;
const DEFAULT_MARGIN: i32 = 8;
/// No more positions are searched at once.
const USEFUL_JOBS: usize = 16;

const EXAMPLES: &str = "Examples:
  damier book build --variant russian --out russian.book
  damier book build --pdn masters.pdn --min-games 3 --out masters.book
  damier book build --pdn masters.pdn --positions 2000 --out checked.book";

/// Make an opening book
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(subcommand)]
    job: Job,
}

#[derive(clap::Subcommand)]
enum Job {
    /// Build a book from search, from PDN files, or both
    #[command(after_help = EXAMPLES)]
    Build(Build),
}

#[derive(clap::Args)]
struct Build {
    /// The variant; checkers and english share their books [default: that of the first game, or
    /// checkers]
    #[arg(long)]
    variant: Option<Variant>,

    /// The file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    /// Take the moves of the games in these files. They are searched only if --positions, --nodes,
    /// --depth or --margin is given
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pdn: Vec<PathBuf>,

    /// The files' encoding, like windows-1251 [default: detected]
    #[arg(long, requires = "pdn", value_parser = parse_encoding)]
    encoding: Option<&'static Encoding>,

    /// Leave out the moves that fewer games have
    #[arg(long, value_name = "N", default_value_t = 1, requires = "pdn", value_parser = number("it", 1, u32::MAX))]
    min_games: u32,

    /// The length of the longest line
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = number("it", 1, 100usize))]
    plies: usize,

    /// Search this many positions, the likeliest first [default: 200]
    #[arg(long, value_name = "N", value_parser = number("it", 1, 1_000_000usize))]
    positions: Option<usize>,

    /// The nodes of each search [default: 500000]
    #[arg(long, value_name = "N", value_parser = number("it", 1000, u64::MAX))]
    nodes: Option<u64>,

    /// The depth of each search, in place of nodes
    #[arg(long, value_name = "N", conflicts_with = "nodes", value_parser = number("the depth", 1, MAX_DEPTH))]
    depth: Option<u32>,

    /// Keep the moves within so many hundredths of a man of the best [default: 8]
    #[arg(long, value_name = "N", value_parser = number("it", 0, 1000))]
    margin: Option<i32>,

    /// Searches at once, of which 16 can be used; the book is the same [default: one for each core]
    #[arg(long, value_name = "N", value_parser = number("it", 1, MAX_THREADS))]
    jobs: Option<usize>,

    #[command(flatten)]
    hash: Hash,

    /// Print {variant, positions, moves, games, skipped, bytes}
    #[arg(long)]
    json: bool,
}

/// What the PDN files have given.
#[derive(Default)]
struct Collected {
    /// With the variant that it is for, once that is known.
    builder: Option<(Variant, BookBuilder)>,
    games: u64,
    skipped: u64,
}

impl Build {
    fn search(&self) -> Option<BookSearch> {
        let Build { positions, nodes, depth, margin, .. } = *self;
        let is_asked =
            positions.is_some() || nodes.is_some() || depth.is_some() || margin.is_some();
        let nodes = nodes.or(depth.is_none().then_some(DEFAULT_NODES));
        (is_asked || self.pdn.is_empty()).then(|| BookSearch {
            positions: positions.unwrap_or(DEFAULT_POSITIONS),
            limits: Limits { depth, nodes, ..Limits::default() },
            margin: margin.unwrap_or(DEFAULT_MARGIN),
        })
    }

    /// Adds a file's games, but for those with an error or of another variant.
    fn read(&self, path: &Path, collected: &mut Collected) -> anyhow::Result<()> {
        let options =
            Options { variant: self.variant, encoding: self.encoding, force_variant: false };
        let (mut totals, spinner) = (pdn::Totals::default(), ProgressBar::new_spinner());
        for record in pdn::games(path, options)? {
            let mut record = record?;
            if let Some(found) = record.variant.filter(|_| record.error.is_none()) {
                let wanted = self.variant.unwrap_or(found);
                let (variant, builder) = collected
                    .builder
                    .get_or_insert_with(|| (wanted, BookBuilder::new(wanted, self.plies)));
                if builder.takes(found) {
                    let winner = match record.result() {
                        Some(GameResult::Win(color)) => Some(color),
                        Some(GameResult::Draw) | None => None,
                    };
                    builder.add_game(record.main_line(), winner);
                } else {
                    let message = format!("it is of {found}, and the book is for {variant}");
                    record.error = Some(damier_pdn::Note { line: record.line, message });
                }
            }
            match record.error.take() {
                Some(mut note) => {
                    note.message += "; the game is left out";
                    record.warnings.push(note);
                    collected.skipped += 1;
                }
                None => collected.games += 1,
            }
            totals.add(&record);
            if !record.warnings.is_empty() {
                spinner.suspend(|| totals.warn(path, &record));
            }
            spinner.set_message(format!("{} games", collected.games));
        }
        spinner.finish_and_clear();
        totals.warn_of_the_rest();
        Ok(())
    }

    fn make(&self, variant: Variant, mut builder: BookBuilder) -> anyhow::Result<Book> {
        builder.require_games(self.min_games);
        let Some(search) = self.search() else { return Ok(builder.finish()) };
        let cores = || thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let jobs = self.jobs.unwrap_or_else(cores).min(USEFUL_JOBS);
        let options = self.hash.options();
        HashSize::check_jobs(options.hash, jobs).map_err(usage)?;
        let mut engines =
            (0..jobs).map(|_| options.engine(variant)).collect::<Result<Vec<_>, _>>()?;
        let bar = progress_bar(search.positions as u64, "positions");
        let book = builder.search(search, &mut engines, &|| bar.inc(1));
        bar.finish_and_clear();
        Ok(book)
    }
}

pub(super) fn run(Args { job: Job::Build(args) }: Args) -> anyhow::Result<()> {
    args.pdn
        .iter()
        .try_for_each(|path| ensure_not_written_to(path, &args.out, "the --out file"))?;
    let cannot_write = || format!("cannot write {}", args.out.display());
    let is_special = args.out.metadata().is_ok_and(|found| !found.is_file());
    anyhow::ensure!(!is_special, usage(format!("{}: it is no plain file", cannot_write())));
    // The file is replaced in one step, so that a stopped run leaves the old book whole.
    let folder = args.out.parent().filter(|folder| *folder != "").unwrap_or(".".as_ref());
    tempfile::tempfile_in(folder).with_context(cannot_write)?;

    let mut collected = Collected::default();
    args.pdn.iter().try_for_each(|path| args.read(path, &mut collected))?;
    let Collected { builder, games, skipped } = collected;
    anyhow::ensure!(games > 0 || args.pdn.is_empty(), "the files hold no game that can be used");
    let (variant, builder) = builder.unwrap_or_else(|| {
        let variant = args.variant.unwrap_or_default();
        (variant, BookBuilder::new(variant, args.plies))
    });
    let book = args.make(variant, builder)?;
    let (positions, moves, bytes) = (book.position_count(), book.move_count(), book.to_bytes());
    anyhow::ensure!(moves > 0, "no move is in {} or more of the games", args.min_games);
    anyhow::ensure!(
        bytes.len() <= Book::MAX_BYTES,
        "the book would be over {} MiB: lower --plies or raise --min-games",
        Book::MAX_BYTES >> 20
    );
    let save = || -> std::io::Result<()> {
        let mut file =
            tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
        file.write_all(&bytes)?;
        file.as_file().sync_all()?;
        Ok(file.persist(&args.out).map(drop)?)
    };
    save().with_context(cannot_write)?;

    if skipped > 0 {
        complain("warning", format!("{skipped} of {} games are left out", games + skipped));
    }
    Ok(if args.json {
        print_json(&json!({
            "variant": variant.name(),
            "positions": positions,
            "moves": moves,
            "games": games,
            "skipped": skipped,
            "bytes": bytes.len(),
        }))
    } else {
        say!(
            "{}: a book for {variant} with {moves} moves in {positions} positions",
            args.out.display()
        )
    }?)
}
