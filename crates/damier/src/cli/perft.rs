//! `damier perft`.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    thread,
    time::Instant,
};

use damier_core::{
    Move, Position,
    notation::{self, Style},
    perft::perft,
};
use damier_engine::MAX_THREADS;
use indicatif::HumanCount;
use serde_json::{Value, json};

use super::{
    args::{Start, number},
    output::{move_json, print_json, say},
};

/// From a start position, this depth takes longer than anyone will wait.
const MAX_DEPTH: u32 = 30;
/// The tree is cut into at least this many subtrees, so that threads finish together.
const MIN_SUBTREES: usize = 1000;
/// Subtrees are not cut lower than this, where starting one would cost more than counting it.
const MIN_SUBTREE_DEPTH: u32 = 4;

/// Count the move sequences of a given length, with no hash table and no draw rules
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  damier perft 11 --variant international --threads 2\n  damier perft 5 --variant italian --divide"
)]
pub(super) struct Args {
    /// The length of the sequences, in plies
    #[arg(value_parser = number("the depth", 0, MAX_DEPTH), allow_negative_numbers = true)]
    depth: u32,

    #[command(flatten)]
    start: Start,

    /// Threads to count on
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = number("it", 1, MAX_THREADS))]
    threads: usize,

    /// Also give the count after each first move, to find where another generator differs
    #[arg(long)]
    divide: bool,

    /// Print {depth, nodes, seconds}; with --divide also moves: [{from, to, captures, text, fen, nodes}]
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let position = args.start.position()?;
    let started = Instant::now();
    let mut branches = Vec::new();
    let nodes = if args.divide && args.depth > 0 {
        divide(&position, &args, &mut branches)?
    } else {
        count(position, args.depth, args.threads)?
    };
    let seconds = started.elapsed().as_secs_f64();
    if args.json {
        let mut report = json!({"depth": args.depth, "nodes": nodes, "seconds": seconds});
        if args.divide {
            report["moves"] = branches.into();
        }
        print_json(&report)?;
    } else {
        let rate = HumanCount((nodes as f64 / seconds) as u64);
        say!("perft({}) = {nodes} in {seconds:.3} s ({rate} leaves a second)", args.depth)?;
    }
    Ok(())
}

/// Counts below each first move. For people, each line is printed as soon as it is known.
fn divide(position: &Position, args: &Args, branches: &mut Vec<Value>) -> anyhow::Result<u64> {
    let mut total = 0;
    for mv in notation::sorted(&position.legal_moves()) {
        let child = after(position, mv);
        let nodes = count(child, args.depth - 1, args.threads)?;
        let text = Style::usual(position.variant()).in_full(position, mv);
        total += nodes;
        if args.json {
            let mut branch = move_json(mv);
            branch["text"] = text.into();
            branch["fen"] = child.fen().into();
            branch["nodes"] = nodes.into();
            branches.push(branch);
        } else {
            say!("{text:<8} {nodes:>12}  {}", child.fen())?;
        }
    }
    Ok(total)
}

fn count(position: Position, mut depth: u32, threads: usize) -> std::io::Result<u64> {
    let mut subtrees = vec![position];
    while threads > 1 && subtrees.len() < MIN_SUBTREES && depth > MIN_SUBTREE_DEPTH {
        subtrees = subtrees.iter().flat_map(children).collect();
        depth -= 1;
    }
    let next = AtomicUsize::new(0);
    let work = || {
        let taken = std::iter::from_fn(|| subtrees.get(next.fetch_add(1, Ordering::Relaxed)));
        taken.map(|subtree| perft(subtree, depth)).sum::<u64>()
    };
    thread::scope(|scope| {
        let helpers = (1..threads).map(|_| thread::Builder::new().spawn_scoped(scope, work));
        let helpers = helpers.collect::<Result<Vec<_>, _>>()?;
        let own = work();
        let counts = helpers
            .into_iter()
            .map(|helper| helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        Ok(own + counts.sum::<u64>())
    })
}

fn after(parent: &Position, mv: Move) -> Position {
    let mut child = *parent;
    child.play_unchecked(mv);
    child
}

fn children(parent: &Position) -> Vec<Position> {
    parent.legal_moves().iter().map(|&mv| after(parent, mv)).collect()
}
