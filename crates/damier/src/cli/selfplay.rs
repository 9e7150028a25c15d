//! `damier selfplay`: the engine's games against itself, as shards of training data.

use std::{path::PathBuf, sync::Arc, thread, time::Instant};

use damier_core::Variant;
use damier_engine::eval::Weights;
use damier_runner::{MAX_JOBS, RayAddress, RaySelfPlay};
use damier_selfplay::{Quota, SelfPlayer, Settings, Totals, generate};
use serde_json::json;

use super::{
    args::{number, variant_help},
    output::{print_json, progress_bar, say},
    run::ensure_ray_can_start,
};

const MAX_POSITIONS: u64 = 50_000_000_000;
const MAX_NODES: u64 = 1_000_000_000;
/// A node's batch of games has about this many nodes for a move in all: a second or so of work.
const REMOTE_NODES: u64 = 100_000;
const MAX_REMOTE_GAMES: u64 = 256;

/// Play the engine against itself, and write positions with score, best move and result
#[derive(clap::Args)]
#[command(after_help = "Run it again to go on after a stop, or with more --positions.

Examples:
  damier selfplay --out data --variant international --positions 1000000
  damier selfplay --out data --nodes 5000 --positions 100000000 --ray 10.0.0.5:6379")]
pub(super) struct Args {
    /// The folder for the shards
    #[arg(long, value_name = "DIR")]
    out: PathBuf,

    #[arg(long, default_value_t, hide_default_value = true, help = variant_help())]
    variant: Variant,

    /// Positions in all, those that the folder has included
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = number("it", 1, MAX_POSITIONS), allow_negative_numbers = true)]
    positions: u64,

    /// Positions searched for each move, roughly
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = number("it", 1, MAX_NODES), allow_negative_numbers = true)]
    nodes: u64,

    /// Random seed; the same seed gives the same shards, on any number of cores
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = number("it", 0, u64::MAX), allow_negative_numbers = true)]
    seed: u64,

    /// Play by these weights, not the built-in ones
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,

    /// Games to play at the same time [default: all cores; with --ray, the cluster's CPUs]
    #[arg(long, value_name = "N", value_parser = number("it", 1, MAX_JOBS))]
    jobs: Option<usize>,

    /// Play on the Ray cluster at HOST:PORT, or on a new one on this machine; needs
    /// pip install 'damier[ray]'
    #[arg(long, value_name = "ADDRESS", num_args = 0..=1, default_missing_value = "local")]
    ray: Option<RayAddress>,

    /// Print {games, positions, seconds}
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args, python: &str) -> anyhow::Result<()> {
    let Args { out, variant, nodes, jobs, .. } = &args;
    let weights = match &args.weights {
        Some(path) => Weights::read(path, *variant)?,
        None => Arc::new(Weights::built_in(*variant).clone()),
    };
    let (settings, quota) =
        (Settings::new(&weights, *nodes, args.seed), Quota::Positions(args.positions));
    let (bar, began) = (progress_bar(args.positions, "positions"), Instant::now());
    let progress = |totals: Totals| bar.set_position(totals.positions);
    let totals = if let Some(address) = &args.ray {
        ensure_ray_can_start(python)?;
        let cluster =
            RaySelfPlay::connect(python, address, *jobs, settings, args.weights.as_deref())?;
        let batch = (REMOTE_NODES / nodes).clamp(1, MAX_REMOTE_GAMES);
        generate(out, settings, quota, &mut cluster.workers(), batch, progress)
    } else {
        let jobs = jobs.unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from));
        let mut players: Vec<_> = (0..jobs).map(|_| SelfPlayer::new(settings, &weights)).collect();
        generate(out, settings, quota, &mut players, 1, progress)
    };
    bar.finish_and_clear();
    let (Totals { games, positions }, seconds) = (totals?, began.elapsed().as_secs_f64());
    Ok(if args.json {
        print_json(&json!({ "games": games, "positions": positions, "seconds": seconds }))
    } else {
        say!(
            "{} has {positions} positions from {games} games of {variant} ({seconds:.1} s)",
            out.display()
        )
    }?)
}
