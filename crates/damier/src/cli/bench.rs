//! `damier bench`: a fixed amount of search, whose node count is the engine's signature.

use std::time::Instant;

use damier_core::Variant;
use damier_engine::signature;
use serde_json::json;

use super::{
    engine_args::Hash,
    output::{print_json, progress_bar, say},
};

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

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let variants = args.variant.as_ref().map_or(Variant::ALL, std::slice::from_ref);
    let bar = progress_bar(variants.len() as u64, "variants");
    let (mut engine, began) = (args.hash.options().engine(variants[0])?, Instant::now());
    let counts = bar.wrap_iter(variants.iter()).map(|&variant| signature(&mut engine, variant));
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
