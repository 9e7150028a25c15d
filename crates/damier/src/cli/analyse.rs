//! `damier analyse`.

use std::{io, time::Duration};

use damier_arena::clock::parse_duration;
use damier_core::{Move, Position};
use damier_engine::{Analysis, Engine, Limits, MAX_DEPTH, MAX_THREADS, Observer, score};
use serde_json::json;

use super::{
    args::{StartOrGame, number},
    output::{BOLD, move_json, print_json, say},
};

const DEFAULT_TIME: Duration = Duration::from_secs(1);

/// Search a position for the best move
#[derive(clap::Args)]
#[command(
    alias = "analyze",
    after_help = "Example:\n  damier analyse --variant international --depth 14"
)]
pub(super) struct Args {
    #[command(flatten)]
    start: StartOrGame,

    /// Search this many plies deep
    #[arg(long, value_name = "N", value_parser = number("the depth", 1, MAX_DEPTH), allow_negative_numbers = true)]
    depth: Option<u32>,

    /// Search this long, like 100ms or 2s [default: 1s]
    #[arg(long, value_name = "T", value_parser = parse_duration, conflicts_with = "depth")]
    move_time: Option<Duration>,

    /// Threads to search on
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = number("it", 1, MAX_THREADS))]
    threads: usize,

    /// Print {best, score, depth, nodes, seconds, pv}; the score is in hundredths of a man
    #[arg(long)]
    json: bool,
}

/// Prints a line for each depth, and stops the search when nobody reads them.
struct Printer {
    position: Position,
    status: io::Result<()>,
}

impl Observer for Printer {
    fn deepened(&mut self, found: &Analysis) {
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
    let game = args.start.game()?;
    let position = *game.position();
    let time = args.move_time.or(args.depth.is_none().then_some(DEFAULT_TIME));
    let limits = Limits { depth: args.depth, time, ..Limits::default() };
    let mut printer = Printer { position, status: Ok(()) };
    if !args.json && !position.legal_moves().is_empty() {
        say!("{BOLD}depth       score        nodes  seconds  line{BOLD:#}")?;
    }
    let observer: &mut dyn Observer = if args.json { &mut () } else { &mut printer };
    let Some(found) = Engine::new(args.threads).search(&game, limits, observer) else {
        let outcome = game.outcome().map(|outcome| format!(" ({outcome})")).unwrap_or_default();
        anyhow::bail!("there is no move to search: the game is over{outcome}");
    };
    if args.json {
        print_json(&json!({
            "best": move_json(found.best()),
            "score": found.score,
            "depth": found.depth,
            "nodes": found.nodes,
            "seconds": found.elapsed.as_secs_f64(),
            "pv": found.line.iter().map(|&mv| move_json(mv)).collect::<Vec<_>>(),
        }))?;
    } else {
        let (best, score) = (position.notation(found.best()), score::describe(found.score));
        say!("\nBest move: {BOLD}{best}{BOLD:#} ({score} for {})", position.turn())?;
    }
    Ok(())
}
