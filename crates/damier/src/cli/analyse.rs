//! `damier analyse`.

use std::{io, time::Duration};

use damier_core::{Move, Position};
use damier_engine::{Analysis, Limits, MAX_DEPTH, Observer, book::BookMove, score};
use damier_players::{BookChoice, EngineOptions};
use damier_referee::clock::parse_duration;
use serde_json::json;

use super::{
    annotate::annotate,
    args::{StartOrGame, number},
    engine_args::Resources,
    output::{BOLD, move_json, print_json, say},
};

const DEFAULT_TIME: Duration = Duration::from_secs(1);
/// For each move. Unlike a time, it gives the same annotations on every run.
const DEFAULT_ANNOTATION_NODES: u64 = 500_000;
const MAX_LINES: usize = 100;

/// Search a position for the best move
#[derive(clap::Args)]
#[command(
    alias = "analyze",
    after_help = "Examples:\n  damier analyse --variant international --depth 14 --lines 3\n  damier analyse --pdn games.pdn --annotate > annotated.pdn"
)]
pub(super) struct Args {
    #[command(flatten)]
    start: StartOrGame,

    /// Search this many plies deep
    #[arg(long, value_name = "N", value_parser = number("the depth", 1, MAX_DEPTH), allow_negative_numbers = true)]
    depth: Option<u32>,

    /// Search this long, like 100ms or 2s [default: 1s; with --annotate, 500,000 nodes a move]
    #[arg(long, value_name = "T", value_parser = parse_duration, conflicts_with = "depth")]
    move_time: Option<Duration>,

    /// Show this many of the best moves, each with its score and line
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = number("it", 1, MAX_LINES))]
    lines: usize,

    #[command(flatten)]
    resources: Resources,

    /// Mark the moves of this opening book: a file, or no [default: the built-in one, if any]
    #[arg(long, value_name = "BOOK")]
    book: Option<BookChoice>,

    /// Print the games of --pdn with a score after each move, the better line after each mistake,
    /// and each side's accuracy
    #[arg(long, requires = "pdn", conflicts_with_all = ["lines", "ply"])]
    annotate: bool,

    /// Print {best, score, depth, nodes, seconds, pv, lines, book}; the score is in hundredths of a man.
    /// With --annotate: [{game, accuracy, moves, pdn}]
    #[arg(long)]
    json: bool,
}

/// Prints a line for each depth, and stops the search when nobody reads them.
struct Printer {
    position: Position,
    status: io::Result<()>,
    /// The score and the line that were printed last.
    shown: (i32, Vec<Move>),
}

impl Observer for Printer {
    fn deepened(&mut self, found: &Analysis) {
        let is_known = score::plies_to_end(found.score).is_some() && self.shown.0 == found.score;
        if is_known && self.shown.1 == found.line {
            return;
        }
        self.shown = (found.score, found.line.clone());
        let (score, seconds) = (score::describe(found.score), found.elapsed.as_secs_f64());
        let line = written(self.position, &found.line);
        self.status =
            say!("{:>5} {score:>11} {:>12} {seconds:>8.3}  {line}", found.depth, found.nodes);
    }

    fn interrupts(&mut self) -> bool {
        self.status.is_err()
    }
}

fn written(mut position: Position, line: &[Move]) -> String {
    let texts = line.iter().map(|&mv| {
        let text = position.notation(mv);
        position.play_unchecked(mv);
        text
    });
    texts.collect::<Vec<_>>().join(" ")
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let is_unbounded = args.depth.is_none() && args.move_time.is_none();
    let time = args.move_time.or((is_unbounded && !args.annotate).then_some(DEFAULT_TIME));
    let nodes = (is_unbounded && args.annotate).then_some(DEFAULT_ANNOTATION_NODES);
    let limits = Limits { depth: args.depth, time, nodes, lines: args.lines, ..Limits::default() };
    let mut options = EngineOptions { book: args.book, ..args.resources.options() };
    if let Some((path, reading, only)) = args.start.file().filter(|_| args.annotate) {
        return annotate(path, reading, only, &options, limits, args.json);
    }
    let game = args.start.game()?;
    let position = *game.position();
    options.default_to_book(position.variant());
    let mut engine = options.engine(position.variant())?;
    let book = engine.book().map(|book| book.moves(&position)).unwrap_or_default();
    let in_book = |mv: Move| book.iter().any(|known| known.mv == mv);
    let mark = |mv: Move, text| if in_book(mv) { text } else { "" };
    let mut printer = Printer { position, status: Ok(()), shown: Default::default() };
    if !args.json && !position.legal_moves().is_empty() {
        say!("{BOLD}depth       score        nodes  seconds  line{BOLD:#}")?;
    }
    let observer: &mut dyn Observer = if args.json { &mut () } else { &mut printer };
    let Some(found) = engine.search(&game, limits, observer) else {
        let outcome = game.outcome().map(|outcome| format!(" ({outcome})")).unwrap_or_default();
        anyhow::bail!("there is no move to search: the game is over{outcome}");
    };
    engine.check_tables()?;
    let lines = [(found.score, found.line.clone())].into_iter().chain(found.others.iter().cloned());
    let moves_json = |line: &[Move]| line.iter().map(|&mv| move_json(mv)).collect::<Vec<_>>();
    if args.json {
        print_json(&json!({
            "best": move_json(found.best()),
            "score": found.score,
            "depth": found.depth,
            "nodes": found.nodes,
            "seconds": found.elapsed.as_secs_f64(),
            "pv": moves_json(&found.line),
            "lines": lines.map(|(score, line)| json!({"score": score, "pv": moves_json(&line)})).collect::<Vec<_>>(),
            "book": book.iter().map(|known| json!({"move": move_json(known.mv), "share": known.share})).collect::<Vec<_>>(),
        }))?;
    } else {
        if args.lines > 1 {
            say!("")?;
            for ((score, line), rank) in lines.zip(1..) {
                let (score, mark) = (score::describe(score), mark(line[0], "  (book)"));
                say!("{rank:>4}. {score:>11}  {}{mark}", written(position, &line))?;
            }
        }
        say!("")?;
        if !book.is_empty() {
            let shown = |known: &BookMove| {
                format!("{} ({:.0}%)", position.notation(known.mv), 100.0 * known.share)
            };
            say!("Book moves: {}", book.iter().map(shown).collect::<Vec<_>>().join(", "))?;
        }
        let (best, score) = (position.notation(found.best()), score::describe(found.score));
        let mark = mark(found.best(), ", a book move");
        say!("Best move: {BOLD}{best}{BOLD:#} ({score} for {}){mark}", position.turn())?;
    }
    Ok(())
}
