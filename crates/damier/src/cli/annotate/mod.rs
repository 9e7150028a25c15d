//! `damier analyse --annotate`.

mod remarks;

use std::{
    io::{self, Write},
    path::Path,
};

use damier_core::{Color, Game};
use damier_engine::{
    Limits,
    review::{Verdict, accuracy, review},
};
use damier_pdn::Options;
use damier_players::EngineOptions;
use serde_json::{Value, json};

use super::{
    output::{complain, move_json, print_json, progress_bar},
    pdn, usage,
};

/// A game's review. Scores are for White, in hundredths of a man.
fn review_json(game: &Game, verdicts: &[Verdict]) -> Value {
    let moves = game.history().zip(verdicts).map(|((position, mv), verdict)| {
        let sign = if position.turn() == Color::White { 1 } else { -1 };
        json!({
            "move": move_json(mv),
            "before": sign * verdict.scores[0],
            "after": sign * verdict.scores[1],
            "mark": verdict.lapse().map(remarks::mark),
            "pv": verdict.line.iter().map(|&mv| move_json(mv)).collect::<Vec<_>>(),
        })
    });
    let [white, black] =
        [Color::White, Color::Black].map(|side| accuracy(game, verdicts, side).map(f32::round));
    json!({"accuracy": {"white": white, "black": black}, "moves": moves.collect::<Vec<_>>()})
}

pub(super) fn annotate(
    path: &Path,
    reading: Options,
    only: Option<u32>,
    options: &EngineOptions,
    limits: Limits,
    as_json: bool,
) -> anyhow::Result<()> {
    let (mut read, mut failed, mut reviews) = (0, 0, Vec::new());
    let mut totals = pdn::Totals::default();
    for record in pdn::games(path, reading)? {
        let mut record = record?;
        if only.is_some_and(|number| u64::from(number) != record.number) {
            continue;
        }
        read += 1;
        totals.add(&record);
        totals.warn(path, &record);
        if let Some(note) = &record.error {
            complain("error", pdn::locate(path, record.number, note));
            failed += 1;
        }
        let mut facts = json!({"accuracy": {"white": null, "black": null}, "moves": []});
        if let Some(game) = record.game(usize::MAX) {
            let (variant, mut options) = (game.position().variant(), options.clone());
            options.default_to_book(variant);
            let mut engine = options.engine(variant)?;
            let bar = progress_bar(
                game.history().len() as u64,
                &format!("plies of game {}", record.number),
            );
            let verdicts = review(&mut engine, &game, limits, || {
                bar.inc(1);
                true
            });
            bar.finish_and_clear();
            engine.check_tables()?;
            remarks::remove_earlier(&mut record);
            remarks::insert(&mut record, &game, &verdicts, engine.book());
            facts = review_json(&game, &verdicts);
        }
        let mut text = String::new();
        damier_pdn::write_record(&mut text, &record);
        if as_json {
            (facts["game"], facts["pdn"]) = (record.number.into(), text.into());
            reviews.push(facts);
        } else {
            io::stdout().write_all(text.as_bytes())?;
        }
    }
    totals.warn_of_the_rest();
    anyhow::ensure!(
        read > 0,
        usage(format!("{} has no game {}", path.display(), only.unwrap_or(1)))
    );
    if as_json {
        print_json(&reviews)?;
    }
    anyhow::ensure!(failed == 0, "{failed} of {read} games are annotated only up to their errors");
    Ok(())
}
