//! `damier pdn check` and `damier pdn convert`.

use std::{
    collections::HashMap,
    fs::File,
    io::{self, BufWriter, Read, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use damier_core::Variant;
use damier_pdn::{
    Encoding, GameResult, Item, Note, Options, Reader, Record, parse_encoding, write_record,
};
use serde_json::{Map, Value, json};

use super::{
    input_file::ensure_not_printed_to,
    output::{complain, move_json},
};

/// Of one file's warnings, this many are listed; all are counted.
const MAX_WARNINGS: usize = 1000;
/// For people, a warning that is repeated word for word is listed this often.
const MAX_REPEATS: usize = 3;

/// Check and convert game files
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  damier pdn check games.pdn\n  damier pdn convert old.pdn > clean.pdn"
)]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Replay every game and report what is wrong; exit with 1 if a game fails
    #[command(after_help = "Example:\n  damier pdn check tinsley.pdn --variant english")]
    Check {
        /// PDN files, or - for standard input
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,

        #[command(flatten)]
        reading: Reading,

        /// Print [{file, games, legal_games, plies, errors, warnings}]
        #[arg(long)]
        json: bool,
    },
    /// Write a file's games to standard output, as clean PDN 3.0 or as JSON lines
    #[command(after_help = "Example:\n  damier pdn convert games.pdn --to jsonl > games.jsonl")]
    Convert {
        /// A PDN file, or - for standard input
        file: PathBuf,

        #[command(flatten)]
        reading: Reading,

        /// The format to write
        #[arg(long, value_enum, default_value_t = Format::Pdn, ignore_case = true)]
        to: Format,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Pdn,
    Jsonl,
}

#[derive(clap::Args)]
struct Reading {
    /// The variant of games without a GameType tag [default: the one that the moves fit]
    #[arg(long)]
    variant: Option<Variant>,

    /// The file's encoding, like windows-1251 [default: detected]
    #[arg(long, value_parser = parse_encoding)]
    encoding: Option<&'static Encoding>,
}

impl Reading {
    fn options(&self) -> Options {
        Options { variant: self.variant, encoding: self.encoding, force_variant: false }
    }
}

/// The games of a file, or of standard input for `-`.
pub(super) fn games(
    path: &Path,
    options: Options,
) -> anyhow::Result<impl Iterator<Item = anyhow::Result<Record>>> {
    ensure_not_printed_to(path)?;
    let cannot_read = move || format!("cannot read {}", path.display());
    let source: Box<dyn Read> = if path == "-" {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).with_context(cannot_read)?)
    };
    Ok(Reader::new(source, options).map(move |record| record.with_context(cannot_read)))
}

/// `file:line: game N: message`.
pub(super) fn locate(path: &Path, game: u64, note: &Note) -> String {
    format!("{}:{}: game {game}: {}", path.display(), note.line, note.message)
}

#[derive(Default)]
pub(super) struct Totals {
    games: u64,
    legal_games: u64,
    plies: u64,
    warnings: u64,
    shown: u64,
    repeats: HashMap<String, usize>,
}

impl Totals {
    pub(super) fn add(&mut self, record: &Record) {
        self.games += 1;
        self.warnings += record.warnings.len() as u64;
        if record.error.is_none() {
            self.legal_games += 1;
            self.plies += record.main_line().count() as u64;
        }
    }

    /// Whether a warning is still worth a line to a person.
    fn is_news(&mut self, note: &Note) -> bool {
        let is_news = self.repeats.len() < MAX_WARNINGS && {
            let seen = self.repeats.entry(note.message.clone()).or_default();
            *seen += 1;
            *seen <= MAX_REPEATS
        };
        self.shown += u64::from(is_news);
        is_news
    }

    /// Prints a game's warnings on stderr, but for those that have been repeated enough.
    pub(super) fn warn(&mut self, path: &Path, record: &Record) {
        for note in record.warnings.iter().filter(|note| self.is_news(note)) {
            complain("warning", locate(path, record.number, note));
        }
    }

    /// Says on stderr how many warnings were not printed.
    pub(super) fn warn_of_the_rest(&self) {
        if self.warnings > self.shown {
            complain("warning", format!("{} more are not shown", self.warnings - self.shown));
        }
    }

    fn is_good(&self) -> bool {
        self.games > 0 && self.legal_games == self.games
    }
}

const NO_GAME: &str = "the file holds no game";

fn check_for_people(path: &Path, options: Options, out: &mut impl Write) -> anyhow::Result<bool> {
    let mut totals = Totals::default();
    for record in games(path, options)? {
        let record = record?;
        totals.add(&record);
        for note in record.warnings.iter().filter(|note| totals.is_news(note)) {
            writeln!(out, "warning: {}", locate(path, record.number, note))?;
        }
        record
            .error
            .iter()
            .try_for_each(|note| writeln!(out, "error: {}", locate(path, record.number, note)))?;
    }
    let Totals { games, legal_games, plies, warnings, shown, .. } = totals;
    let hidden =
        if warnings > shown { format!(" ({} not shown)", warnings - shown) } else { String::new() };
    match games {
        0 => writeln!(out, "error: {}: {NO_GAME}", path.display())?,
        _ => writeln!(
            out,
            "{}: {legal_games} of {games} games legal, {plies} plies, {warnings} warnings{hidden}",
            path.display()
        )?,
    }
    Ok(totals.is_good())
}

/// Writes one file's entry. Errors go out as they are found, so that no file can fill the memory.
fn check_as_json(path: &Path, options: Options, out: &mut impl Write) -> anyhow::Result<bool> {
    let entry =
        |game: u64, note: &Note| json!({"game": game, "line": note.line, "message": note.message});
    let (mut totals, mut warnings, mut comma) = (Totals::default(), Vec::new(), "");
    write!(out, "{{\"file\":{},\"errors\":[", json!(path.to_string_lossy()))?;
    let mut report = |game, note: &Note| {
        write!(out, "{}{}", std::mem::replace(&mut comma, ","), entry(game, note))
    };
    let (records, mut unreadable) = games(path, options)
        .map_or_else(|error| (None, Some(error)), |records| (Some(records), None));
    for record in records.into_iter().flatten() {
        let Ok(record) = record.map_err(|error| unreadable = Some(error)) else { break };
        totals.add(&record);
        let room = MAX_WARNINGS - warnings.len();
        warnings.extend(record.warnings.iter().take(room).map(|note| entry(record.number, note)));
        record.error.iter().try_for_each(|note| report(record.number, note))?;
    }
    let flaw = unreadable
        .map(|error| format!("{error:#}"))
        .or((totals.games == 0).then(|| NO_GAME.into()));
    flaw.iter().try_for_each(|message| report(0, &Note { line: 0, message: message.clone() }))?;
    let Totals { games, legal_games, plies, warnings: count, .. } = totals;
    write!(out, "],\"games\":{games},\"legal_games\":{legal_games},\"plies\":{plies},")?;
    write!(out, "\"warning_count\":{count},\"warnings\":{}}}", Value::from(warnings))?;
    Ok(totals.is_good() && flaw.is_none())
}

fn check(files: &[PathBuf], options: Options, json: bool) -> anyhow::Result<()> {
    files.iter().try_for_each(|path| ensure_not_printed_to(path))?;
    let (mut out, mut failed) = (BufWriter::new(io::stdout().lock()), 0);
    for (index, path) in files.iter().enumerate() {
        let good = if json {
            write!(out, "{}", if index == 0 { "[" } else { "," })?;
            check_as_json(path, options, &mut out)?
        } else {
            check_for_people(path, options, &mut out)
                .or_else(|error| writeln!(out, "error: {error:#}").map(|()| false))?
        };
        failed += usize::from(!good);
    }
    if json {
        writeln!(out, "]")?;
    }
    out.flush()?;
    ensure!(failed == 0, "{failed} of {} files failed the check", files.len());
    Ok(())
}

fn as_json(record: &Record) -> Value {
    let mut tags = Map::new();
    for (name, value) in &record.tags {
        tags.entry(name).or_insert_with(|| value.as_str().into());
    }
    let (mut moves, mut intro) = (Vec::<Value>::new(), json!({}));
    for item in record.main_items() {
        let (field, text) = match item {
            Item::Move(written) => {
                moves.extend(written.played.map(|(position, mv)| {
                    let mut entry = move_json(mv);
                    entry["text"] = position.notation(mv).into();
                    entry
                }));
                continue;
            }
            Item::Comment(text) => ("comment", text.clone()),
            Item::Strength(marks) => ("marks", marks.clone()),
            Item::Nag(glyph) => ("marks", format!("${glyph}")),
            Item::Setup(fen, _) => ("then_fen", fen.clone()),
            Item::Open | Item::Close => continue,
        };
        match &mut moves.last_mut().unwrap_or(&mut intro)[field] {
            Value::String(earlier) => earlier.extend([" ", &text]),
            empty => *empty = text.into(),
        }
    }
    let result = record.result().map(|result| match result {
        GameResult::Draw => "draw".into(),
        GameResult::Win(winner) => winner.to_string().to_lowercase(),
    });
    let fen =
        intro.get("then_fen").cloned().unwrap_or(json!(record.start.map(|start| start.fen())));
    json!({
        "game": record.number,
        "variant": record.variant.map(Variant::name),
        "tags": tags,
        "fen": fen,
        "comment": intro["comment"],
        "moves": moves,
        "result": result,
    })
}

fn convert(path: &Path, options: Options, format: Format) -> anyhow::Result<()> {
    let (mut out, mut text) = (BufWriter::new(io::stdout().lock()), String::new());
    let (mut totals, mut left_out) = (Totals::default(), 0);
    let mut with_variations = 0;
    for record in games(path, options)? {
        let record = record?;
        totals.add(&record);
        totals.warn(path, &record);
        let is_kept = record.error.is_none() || record.unsupported && format == Format::Pdn;
        if let Some(note) = &record.error {
            complain(if is_kept { "warning" } else { "error" }, locate(path, record.number, note));
        }
        text.clear();
        match format {
            _ if !is_kept => left_out += 1,
            Format::Pdn => write_record(&mut text, &record),
            Format::Jsonl => {
                with_variations += usize::from(record.body.contains(&Item::Open));
                text = format!("{}\n", as_json(&record));
            }
        }
        out.write_all(text.as_bytes())?;
    }
    out.flush()?;
    totals.warn_of_the_rest();
    if with_variations > 0 {
        let message = format!("JSON lines leave out the variations of {with_variations} games");
        complain("warning", message);
    }
    ensure!(totals.games > 0, "{}: {NO_GAME}", path.display());
    ensure!(left_out == 0, "{left_out} of {} games were left out", totals.games);
    Ok(())
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    match args.command {
        Command::Check { files, reading, json } => check(&files, reading.options(), json),
        Command::Convert { file, reading, to } => convert(&file, reading.options(), to),
    }
}
