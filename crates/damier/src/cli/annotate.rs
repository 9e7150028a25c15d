//! `damier analyse --annotate`.

use std::{
    io::{self, Write},
    path::Path,
};

use damier_arena::players::EngineOptions;
use damier_core::{Color, Game, Position};
use damier_engine::{
    Limits,
    review::{Lapse, Verdict, review},
    score,
};
use damier_pdn::{Item, Options, Record};

use super::{
    output::{complain, progress_bar},
    pdn, usage,
};

/// What goes after a move: its mark, if it is a lapse, and its comment.
fn remarks(position: &Position, verdict: &Verdict) -> (Option<Item>, Item) {
    let sign = if position.turn() == Color::White { 1 } else { -1 };
    let [before, after] = verdict.scores.map(|own| match score::plies_to_end(own) {
        Some(plies) => {
            format!("{} wins in {plies}", if own * sign > 0 { "White" } else { "Black" })
        }
        None => score::describe(own * sign),
    });
    let Some(lapse) = verdict.lapse else { return (None, Item::Comment(after)) };
    let (mark, word) = if lapse == Lapse::Blunder { ("??", "Blunder") } else { ("?", "Mistake") };
    let comment =
        format!("{after}. {word}: {} was best ({before})", position.notation(verdict.best));
    (Some(Item::Strength(mark.into())), Item::Comment(comment))
}

/// Adds the verdicts to the main line, and keeps every annotation that was there.
fn insert(record: &mut Record, game: &Game, verdicts: &[Verdict]) {
    let mut remarks =
        game.history().zip(verdicts).map(|((position, _), verdict)| remarks(position, verdict));
    let (mut items, mut depth) = (std::mem::take(&mut record.body).into_iter().peekable(), 0);
    while let Some(item) = items.next() {
        depth += i32::from(item == Item::Open) - i32::from(item == Item::Close);
        let is_main =
            depth == 0 && matches!(&item, Item::Move(written) if written.played.is_some());
        record.body.push(item);
        if let Some((mark, comment)) = is_main.then(|| remarks.next()).flatten() {
            record.body.extend(items.next_if(|next| matches!(next, Item::Strength(_))).or(mark));
            record.body.push(comment);
        }
    }
}

pub(super) fn annotate(
    path: &Path,
    reading: Options,
    only: Option<u32>,
    options: &EngineOptions,
    limits: Limits,
) -> anyhow::Result<()> {
    let (mut read, mut failed) = (0, 0);
    for record in pdn::games(path, reading)? {
        let mut record = record?;
        if only.is_some_and(|number| u64::from(number) != record.number) {
            continue;
        }
        read += 1;
        if let Some(note) = &record.error {
            complain("error", pdn::locate(path, record.number, note));
            failed += 1;
        }
        if let Some(game) = record.game(usize::MAX) {
            let mut engine =
                options.engine(game.position().variant()).map_err(anyhow::Error::msg)?;
            let bar = progress_bar(
                game.history().len() as u64,
                &format!("plies of game {}", record.number),
            );
            let verdicts = review(&mut engine, &game, limits, || bar.inc(1));
            bar.finish_and_clear();
            engine.check_tables()?;
            insert(&mut record, &game, &verdicts);
        }
        let mut text = String::new();
        damier_pdn::write_record(&mut text, &record);
        io::stdout().write_all(text.as_bytes())?;
    }
    anyhow::ensure!(
        read > 0,
        usage(format!("{} has no game {}", path.display(), only.unwrap_or(1)))
    );
    anyhow::ensure!(failed == 0, "{failed} of {read} games are annotated only up to their errors");
    Ok(())
}
