//! `damier moves`.

use damier_core::{
    Game,
    notation::{self, Style},
};

use super::{
    args::Start,
    output::{move_json, print_json, say},
};

/// List the legal moves of a position
#[derive(clap::Args)]
#[command(after_help = "Example:\n  damier moves --variant english --fen B:W6,7,14,15:B2")]
pub(super) struct Args {
    #[command(flatten)]
    start: Start,

    /// Print [{from, to, captures, king}]
    #[arg(long)]
    json: bool,
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let position = args.start.position()?;
    let moves = notation::sorted(&position.legal_moves());
    if args.json {
        let entries = moves.iter().map(|&mv| {
            let mut entry = move_json(mv);
            entry["king"] = (mv.crowns()
                || position.piece_at(mv.from()).is_some_and(|piece| piece.king))
            .into();
            entry
        });
        return Ok(print_json(&entries.collect::<Vec<_>>())?);
    }
    if let Some(outcome) = Game::from(position).outcome().filter(|_| moves.is_empty()) {
        say!("No legal moves. {outcome}.")?;
    }
    for mv in moves {
        say!("{}", Style::usual(position.variant()).in_full(&position, mv))?;
    }
    Ok(())
}
