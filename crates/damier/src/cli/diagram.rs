//! `damier diagram`.

use std::{fs, path::PathBuf};

use anyhow::Context;
use damier_core::Color;
use damier_wire::svg;
use serde_json::json;

use super::{
    args::StartOrGame,
    output::{print_json, say},
    usage,
};

/// Draw a position as an SVG picture
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  damier diagram --variant international --fen W:W28,32:B18,9 --out shot.svg\n  damier diagram --pdn games.pdn --game 3 --ply 40 --flip --out turn.svg"
)]
pub(super) struct Args {
    #[command(flatten)]
    start: StartOrGame,

    /// The file to write; its name ends in .svg
    #[arg(long, value_name = "FILE")]
    out: PathBuf,

    /// Have Black's side at the bottom
    #[arg(long)]
    flip: bool,

    /// Leave out the numbers of the squares
    #[arg(long)]
    no_numbers: bool,

    /// Print {file, variant, fen}
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let file = args.out.display();
    if !args.out.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("svg")) {
        return Err(usage(format!("--out: a diagram is SVG, so end its name in .svg, not {file}")));
    }
    let position = *args.start.game()?.position();
    let bottom = if args.flip { Color::Black } else { Color::White };
    let picture = svg::diagram(&position, bottom, !args.no_numbers);
    fs::write(&args.out, picture).with_context(|| format!("cannot write {file}"))?;
    let facts = json!({"file": file.to_string(), "variant": position.variant().name(), "fen": position.fen()});
    Ok(if args.json {
        print_json(&facts)
    } else {
        say!("Wrote {file}, with {} to move.", position.turn())
    }?)
}
