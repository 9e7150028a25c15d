//! `damier bench`: a fixed amount of search, whose node count is the engine's signature.

use std::time::Instant;

use damier_core::{Game, Variant};
use damier_engine::{Engine, Limits};
use serde_json::json;

use super::{
    engine_args::Hash,
    output::{print_json, progress_bar, say},
};

/// The depth of each search, and the plies of the game that the engine plays in each variant.
const DEPTH: u32 = 13;
const PLIES: usize = 12;

/// Time the engine on fixed searches. The nodes change only when the search or the weights do
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  damier bench\n  damier bench --variant international --json")]
pub(super) struct Args {
    /// Only this variant [default: all]
    #[arg(long)]
    variant: Option<Variant>,

    #[command(flatten)]
    hash: Hash,

    /// Print {nodes, seconds}
    #[arg(long)]
    json: bool,
}

fn nodes_of_a_game(engine: &mut Engine, variant: Variant) -> u64 {
    let (mut game, mut nodes) = (Game::new(variant), 0);
    let limits = Limits { depth: Some(DEPTH), ..Limits::default() };
    engine.new_game(0);
    for _ in 0..PLIES {
        let Some(found) = engine.search(&game, limits, &mut ()) else { break };
        nodes += found.nodes;
        game.play_unchecked(found.best());
    }
    nodes
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let variants = args.variant.as_ref().map_or(Variant::ALL, std::slice::from_ref);
    let bar = progress_bar(variants.len() as u64, "variants");
    let (mut engine, began) = (args.hash.options().engine(variants[0])?, Instant::now());
    let counts =
        bar.wrap_iter(variants.iter()).map(|&variant| nodes_of_a_game(&mut engine, variant));
    let (nodes, seconds) = (counts.sum::<u64>(), began.elapsed().as_secs_f64());
    bar.finish_and_clear();
    Ok(if args.json {
        print_json(&json!({ "nodes": nodes, "seconds": seconds }))
    } else {
        say!(
            "{nodes} nodes in {seconds:.2} s: {:.1} million a second",
            nodes as f64 / seconds / 1e6
        )
    }?)
}
