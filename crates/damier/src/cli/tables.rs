//! `damier tables`.

use std::path::{Path, PathBuf};

use damier_core::{Position, Variant};
use damier_tables::{Error, Material, Prober, Progress, Summary, Tables, Value, max_pieces};
use indicatif::{HumanCount, ProgressBar};
use serde_json::json;

use super::{
    args::number,
    output::{complain, print_json, print_table, progress_bar, say},
    usage,
};

const EXAMPLES: &str = "Examples:
  damier tables build --pieces 4 --variant english
  damier tables probe --variant english --fen 'B:WK32:BK1,K2'";

/// Build, check and look up endgame tables
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(subcommand)]
    job: Job,

    /// The variant; checkers and english share their tables
    #[arg(long, global = true, default_value_t)]
    variant: Variant,

    /// The folder of the tables
    #[arg(long, global = true, default_value = "tables")]
    dir: PathBuf,

    /// Print JSON: {result, plies} for probe, else the counts of each table
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Job {
    /// Solve all endings of up to N pieces. Tables that are there are kept, so it can be resumed
    #[command(after_help = EXAMPLES)]
    Build {
        /// Up to 6 on 8x8 boards, and 5 on 10x10
        #[arg(long, value_name = "N", value_parser = number("it", 2u32, 6))]
        pieces: u32,
    },
    /// Look a position up: the result for the side to move, draw rules ignored
    #[command(after_help = EXAMPLES)]
    Probe {
        /// The position, like B:WK32:BK1,K2
        #[arg(long)]
        fen: String,
    },
    /// Check the files, and that every position has the value of its best move
    #[command(after_help = "Example:\n  damier tables verify --variant english")]
    Verify,
}

struct Bar(ProgressBar);

impl Progress for Bar {
    fn begin(&self, positions: u64) {
        self.0.set_length(positions);
    }

    fn advance(&self, positions: u64) {
        self.0.inc(positions);
    }

    fn replace(&self, why: &Error) {
        self.0.suspend(|| complain("warning", why));
    }
}

fn probe(dir: &Path, position: &Position, json: bool) -> anyhow::Result<()> {
    let tables = Tables::open(dir, position.variant())?;
    let (result, plies) = match tables.value(position)? {
        Value::Win(plies) => ("win", Some(plies)),
        Value::Draw => ("draw", None),
        Value::Loss(plies) => ("loss", Some(plies)),
    };
    if json {
        return Ok(print_json(&json!({"result": result, "plies": plies}))?);
    }
    let length = plies.map(|plies| format!(" in {plies}")).unwrap_or_default();
    let best = Prober::new(tables).best_move(position);
    let advice = best.map(|mv| format!(", with {}", position.notation(mv))).unwrap_or_default();
    Ok(say!("{} to move: {result}{length}{advice}", position.turn())?)
}

fn report(summaries: &[Summary], json: bool) -> anyhow::Result<()> {
    if json {
        let entry = |&Summary { material: Material { men, kings }, results, longest }: &Summary| {
            json!({
                "men": men, "kings": kings, "positions": results.iter().sum::<u64>(),
                "wins": results[0], "draws": results[1], "losses": results[2],
                "longest_win": longest[0], "longest_loss": longest[1],
            })
        };
        return Ok(print_json(&summaries.iter().map(entry).collect::<Vec<_>>())?);
    }
    let mut rows =
        vec![["Pieces", "Wins", "Draws", "Losses", "Longest win"].map(String::from).to_vec()];
    for size in summaries.chunk_by(|one, next| one.material.pieces() == next.material.pieces()) {
        let total = |result: usize| {
            HumanCount(size.iter().map(|table| table.results[result]).sum()).to_string()
        };
        let longest = size.iter().map(|table| table.longest[0]).max().unwrap_or(0);
        rows.push(vec![
            size[0].material.pieces().to_string(),
            total(0),
            total(1),
            total(2),
            format!("{longest} plies"),
        ]);
    }
    Ok(print_table(&rows)?)
}

pub(super) fn run(Args { job, variant, dir, json }: Args) -> anyhow::Result<()> {
    let (most, bar) = (max_pieces(variant).map_err(usage)?, Bar(progress_bar(0, "positions")));
    let summaries = match job {
        Job::Probe { fen } => {
            return probe(&dir, &Position::from_fen(variant, &fen).map_err(usage)?, json);
        }
        Job::Build { pieces } if pieces > most => {
            return Err(usage(format!("--pieces is from 2 to {most} in {variant}, not {pieces}")));
        }
        Job::Build { pieces } => damier_tables::build(variant, pieces, &dir, &bar),
        Job::Verify => {
            damier_tables::verify(variant, Tables::open(&dir, variant)?.pieces(), &dir, &bar)
        }
    };
    bar.0.finish_and_clear();
    report(&summaries?, json)
}
