//! `damier scale`.

use std::{fs, io, path::PathBuf, thread};

use anyhow::Context;
use damier_core::Variant;
use damier_engine::Level;
use damier_runner::scale::{DEFAULT_GAMES, Measurement, Rung, Scale};

use super::{
    args::number,
    output::{print_json, print_table, progress_bar, say},
};

const EXAMPLES: &str = "Examples:
  damier scale --variant international
  damier scale --variant russian --measure --out crates/runner/data/scales/russian.json";

/// Show the rungs of a variant's rating scale, or measure them again
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Any variant of `damier match`
    #[arg(long, default_value_t)]
    variant: Variant,

    /// Play the rungs against each other, which takes a few minutes
    #[arg(long)]
    measure: bool,

    /// Measure only the rungs above level 7, which a change of the engine moves
    #[arg(long, requires = "measure", conflicts_with_all = ["games", "seed"])]
    top: bool,

    /// Games between the quickest rungs; slower ones play fewer
    #[arg(long, value_name = "N", requires = "measure", default_value_t = DEFAULT_GAMES, value_parser = number("it", 2, 100_000u64))]
    games: u64,

    /// Random seed; the same seed gives the same scale
    #[arg(long, value_name = "N", requires = "measure", default_value_t = 1, value_parser = number("it", 0, u64::MAX))]
    seed: u64,

    /// Games to play at the same time [default: one for each core]
    #[arg(long, value_name = "N", requires = "measure", value_parser = number("it", 1, 1024usize))]
    jobs: Option<usize>,

    /// Write the scale to this file, as it is built in
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Print {variant, rungs, highest_level, ...}
    #[arg(long)]
    json: bool,
}

fn measure(args: &Args) -> anyhow::Result<Scale> {
    let Args { variant, jobs, .. } = *args;
    let known = Some(Scale::of(variant)).filter(|scale| args.top && scale.games > 0);
    let (games, seed) = known.map_or((args.games, args.seed), |scale| (scale.games, scale.seed));
    let jobs = jobs.unwrap_or_else(|| thread::available_parallelism().map_or(1, usize::from));
    let bar = progress_bar(Scale::of(variant).rungs.len() as u64, "rungs");
    let scale = Measurement { variant, games, seed }.run(known, jobs, &mut |rung| {
        bar.set_message(format!("({} is at {})", rung.player, rung.rating));
        bar.inc(1);
    });
    bar.finish_and_clear();
    Ok(scale?)
}

fn print_text(scale: &Scale) -> io::Result<()> {
    let row = |Rung { player, rating, rating_error, games }: &Rung| {
        vec![
            player.clone(),
            format!("{rating:.0}"),
            format!("{rating_error:.0}"),
            games.to_string(),
        ]
    };
    let head = ["Player", "Rating", "±", "Games"].map(String::from).to_vec();
    let rows = scale.rungs.iter().chain([&scale.highest_level]).map(row);
    print_table(&std::iter::once(head).chain(rows).collect::<Vec<_>>())?;
    say!("\nGames are against the rung before. Level {} is extrapolated.", Level::HIGHEST)
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let cannot_write = |path: &PathBuf| format!("cannot write {}", path.display());
    if let Some(path) = &args.out {
        // Refused now, and not after minutes of games; what the file holds stays until then.
        fs::File::options()
            .append(true)
            .create(true)
            .open(path)
            .with_context(|| cannot_write(path))?;
    }
    let scale = if args.measure { measure(&args)? } else { Scale::of(args.variant).clone() };
    if let Some(path) = &args.out {
        let text = serde_json::to_string_pretty(&scale)? + "\n";
        fs::write(path, text).with_context(|| cannot_write(path))?;
    }
    Ok(if args.json { print_json(&scale) } else { print_text(&scale) }?)
}
