//! `damier explore`.

use std::{path::PathBuf, time::Instant};

use damier_core::{Position, Variant};
use damier_pdn::{
    Encoding, GameResult, Options,
    collection::{Collection, Continuation, Filter, Found, ResultFilter, Years},
    parse_encoding,
};
use indicatif::ProgressBar;
use serde_json::json;

use super::{
    args::number,
    output::{complain, move_json, print_json, print_table, say},
    pdn, usage,
};

const EXAMPLES: &str = "Examples:
  damier explore masters.pdn
  damier explore masters.pdn --moves '32-28 17-22' --player sijbrands --year 1970-1979";

/// Show what was played in a position, in the games of PDN files
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The files, or - for standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The variant to explore, and that of games which name none [default: the first game's]
    #[arg(long)]
    variant: Option<Variant>,

    /// The position [default: the variant's start]
    #[arg(long)]
    fen: Option<String>,

    /// Moves to play from there, like '32-28 17-22'
    #[arg(long, value_name = "MOVES", default_value = "", hide_default_value = true)]
    moves: String,

    /// Only games with this in a player's name
    #[arg(long, value_name = "TEXT")]
    player: Option<String>,

    /// Only games with this in the event's name
    #[arg(long, value_name = "TEXT")]
    event: Option<String>,

    /// Only games with this result: white, black or draw; or with --player, win or loss
    #[arg(long)]
    result: Option<ResultFilter>,

    /// Only games of this year, or of years like 1990-1999
    #[arg(long)]
    year: Option<Years>,

    /// List this many of the games
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = number("it", 0, usize::MAX))]
    list: usize,

    /// The files' encoding, like windows-1251 [default: detected]
    #[arg(long, value_parser = parse_encoding)]
    encoding: Option<&'static Encoding>,

    /// Print {games, moves: [{from, to, captures, games, white, draws, black}], seconds: {index, search}}
    #[arg(long)]
    json: bool,
}

impl Args {
    /// All games, and the variant of the first.
    fn read(&self) -> anyhow::Result<(Collection, Option<Variant>)> {
        let options =
            Options { variant: self.variant, encoding: self.encoding, force_variant: false };
        let (mut games, mut variant, mut failed) = (Collection::default(), self.variant, 0);
        let bar = ProgressBar::new_spinner();
        for path in &self.files {
            let known = games.len();
            for record in pdn::games(path, options)? {
                let record = record?;
                if let Some(note) = record.error.as_ref().filter(|_| failed == 0) {
                    bar.suspend(|| complain("warning", pdn::locate(path, record.number, note)));
                }
                failed += u64::from(record.error.is_some());
                variant = variant.or(record.start.map(|start| start.variant()));
                games.add(&record);
                bar.set_message(format!("{} games", games.len()));
            }
            anyhow::ensure!(games.len() > known, "{} holds no game", path.display());
        }
        games.sort();
        bar.finish_and_clear();
        if failed > 1 {
            complain(
                "warning",
                format!(
                    "{failed} games count only up to their errors: damier pdn check lists them"
                ),
            );
        }
        Ok((games, variant))
    }

    fn position(&self, variant: Variant) -> anyhow::Result<Position> {
        let start = self.fen.as_ref().map(|fen| Position::from_fen(variant, fen));
        let mut position = start.unwrap_or(Ok(Position::new(variant))).map_err(usage)?;
        let words = self.moves.split_whitespace().filter_map(|word| word.rsplit('.').next());
        for text in words.filter(|text| !text.is_empty()) {
            let mv = position.parse_move(text).map_err(|why| usage(format!("--moves: {why}")))?;
            position.play_unchecked(mv);
        }
        Ok(position)
    }
}

fn print_text(
    games: &Collection,
    position: &Position,
    found: &Found,
    listed: usize,
) -> std::io::Result<()> {
    say!(
        "{} of {} games reach this position of {}.",
        found.games.len(),
        games.len(),
        position.variant()
    )?;
    let row = |own: &Continuation| {
        let share = |part: u32| format!("{:.0}%", 100.0 * f64::from(part) / f64::from(own.games));
        vec![
            position.notation(own.mv),
            own.games.to_string(),
            share(own.white),
            share(own.draws),
            share(own.black),
        ]
    };
    if !found.moves.is_empty() {
        let heading = ["Move", "Games", "White", "Draws", "Black"].map(String::from).to_vec();
        say!("")?;
        print_table(&[heading].into_iter().chain(found.moves.iter().map(row)).collect::<Vec<_>>())?;
    }
    for (place, &index) in found.games.iter().take(listed).enumerate() {
        let game = games.heading(index);
        let [white, black, event, date, _] =
            game.tags.map(|tag| tag.replace(char::is_control, " "));
        let result = match game.result {
            Some(GameResult::Win(winner)) => format!("{winner} won"),
            Some(GameResult::Draw) => "draw".into(),
            None => "no result".into(),
        };
        let [white, black] =
            [white, black].map(|name| if name.is_empty() { "?".into() } else { name });
        let facts = [format!("{white} (White) v {black}"), result, event, date];
        let facts: Vec<_> = facts.into_iter().filter(|fact| !fact.is_empty()).collect();
        say!("{}Game {}: {}", if place == 0 { "\n" } else { "" }, index + 1, facts.join(", "))?;
    }
    Ok(())
}

pub(super) fn run(args: Args) -> anyhow::Result<()> {
    let filter = Filter {
        player: args.player.clone(),
        event: args.event.clone(),
        result: args.result,
        years: args.year,
    };
    let began = Instant::now();
    let (games, variant) = args.read()?;
    let (position, indexing) = (args.position(variant.unwrap_or_default())?, began.elapsed());
    let found = games.search(&filter, Some(&position)).map_err(usage)?;
    let searching = began.elapsed() - indexing;
    if !args.json {
        return Ok(print_text(&games, &position, &found, args.list)?);
    }
    let moves = found.moves.iter().map(|own| {
        let mut entry = move_json(own.mv);
        for (name, count) in
            [("games", own.games), ("white", own.white), ("draws", own.draws), ("black", own.black)]
        {
            entry[name] = count.into();
        }
        entry
    });
    let seconds = json!({"index": indexing.as_secs_f64(), "search": searching.as_secs_f64()});
    Ok(print_json(
        &json!({"games": found.games.len(), "moves": moves.collect::<Vec<_>>(), "seconds": seconds}),
    )?)
}
