//! `damier perft`.

use std::{
    sync::atomic::{AtomicUsize, Ordering},
    thread,
    time::Instant,
};

use damier_core::{Position, perft::perft};
use damier_engine::MAX_THREADS;
use indicatif::HumanCount;
use serde_json::json;

use super::{
    args::{Start, number},
    output::{print_json, say},
};

/// From a start position, this depth takes longer than anyone will wait.
const MAX_DEPTH: u32 = 30;
/// The tree is cut into at least this many subtrees, so that threads finish together.
const MIN_SUBTREES: usize = 1000;
/// Subtrees are not cut lower than this, where starting one would cost more than counting it.
const MIN_SUBTREE_DEPTH: u32 = 4;

/// Count the move sequences of a given length, with no hash table and no draw rules
#[derive(clap::Args)]
#[command(after_help = "Example:\n  damier perft 11 --variant international --threads 2")]
pub(super) struct Args {
    /// The length of the sequences, in plies
    #[arg(value_parser = number("the depth", 0, MAX_DEPTH), allow_negative_numbers = true)]
    depth: u32,

    #[command(flatten)]
    start: Start,

    /// Threads to count on
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = number("it", 1, MAX_THREADS))]
    threads: usize,

    /// Print {depth, nodes, seconds}
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let position = args.start.position()?;
    let started = Instant::now();
    let nodes = count(position, args.depth, args.threads)?;
    let seconds = started.elapsed().as_secs_f64();
    if args.json {
        print_json(&json!({"depth": args.depth, "nodes": nodes, "seconds": seconds}))?;
    } else {
        let rate = HumanCount((nodes as f64 / seconds) as u64);
        say!("perft({}) = {nodes} in {seconds:.3} s ({rate} leaves a second)", args.depth)?;
    }
    Ok(())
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

fn children(parent: &Position) -> Vec<Position> {
    let child = |&mv| {
        let mut child = *parent;
        child.play_unchecked(mv);
        child
    };
    parent.legal_moves().iter().map(child).collect()
}
