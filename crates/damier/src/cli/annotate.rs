//! `damier analyse --annotate`.

use std::{
    collections::HashSet,
    io::{self, Write},
    path::Path,
};

use damier_core::{Color, Game, Position};
use damier_engine::{
    Limits,
    book::Book,
    review::{Lapse, Verdict, review},
    score,
};
use damier_pdn::{Item, Options, Record};
use damier_players::EngineOptions;

use super::{
    output::{complain, progress_bar},
    pdn, usage,
};

/// Follows the score of a move that is in the book.
const BOOK_MARK: &str = " (book)";

/// What goes after a move: its mark, if it is a lapse, and its comment.
fn remarks(position: &Position, verdict: &Verdict, in_book: bool) -> (Option<Item>, Item) {
    let sign = if position.turn() == Color::White { 1 } else { -1 };
    let [before, after] = verdict.scores.map(|own| match score::moves_to_end(own) {
        Some(moves) => {
            format!("{} wins in {moves}", if own * sign > 0 { "White" } else { "Black" })
        }
        None => score::describe(own * sign),
    });
    let after = if in_book { after + BOOK_MARK } else { after };
    let Some(lapse) = verdict.lapse() else { return (None, Item::Comment(after)) };
    let (mark, word) = if lapse == Lapse::Blunder { ("??", "Blunder") } else { ("?", "Mistake") };
    let comment =
        format!("{after}. {word}: {} was best ({before})", position.notation(verdict.line[0]));
    (Some(Item::Strength(mark.into())), Item::Comment(comment))
}

/// Whether text is a score as [`remarks`] writes it.
fn is_score(text: &str) -> bool {
    let text = text.strip_suffix(BOOK_MARK).unwrap_or(text);
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let moves = text.strip_prefix("White wins in ").or(text.strip_prefix("Black wins in "));
    let men = text.strip_prefix(['+', '-']).and_then(|men| men.split_once('.'));
    moves.is_some_and(is_number)
        || men.is_some_and(|(whole, part)| is_number(whole) && is_number(part) && part.len() == 2)
}

/// For a comment as [`remarks`] writes it, the mark that goes with it, which may be empty.
fn own_mark(comment: &str) -> Option<&'static str> {
    let Some((after, lapse)) = comment.split_once(". ") else {
        return is_score(comment).then_some("");
    };
    let (word, advice) = lapse.split_once(": ")?;
    let (best, before) = advice.strip_suffix(')')?.split_once(" was best (")?;
    let mark = match word {
        "Blunder" => "??",
        "Mistake" => "?",
        _ => return None,
    };
    (is_score(after) && is_score(before) && !best.contains(' ')).then_some(mark)
}

/// Removes the remarks of an earlier run. Those stand after every move, so a game that has such a
/// comment after no more than half of its moves keeps them as a person's own.
fn remove_earlier_remarks(record: &mut Record) {
    let mut own = HashSet::new();
    let mut scored_moves = 0;
    let mut depth = 0;
    // The latest move of the main line, until its score is found.
    let mut unscored = None;
    for (index, item) in record.body.iter().enumerate() {
        depth += i32::from(*item == Item::Open) - i32::from(*item == Item::Close);
        match item {
            Item::Move(written) if depth == 0 && written.played.is_some() => unscored = Some(index),
            Item::Comment(text) if depth == 0 => {
                let Some((mv, mark)) = unscored.zip(own_mark(text)) else { continue };
                if matches!(&record.body[mv + 1], Item::Strength(marks) if marks == mark) {
                    own.insert(mv + 1);
                }
                own.insert(index);
                scored_moves += 1;
                unscored = None;
            }
            _ => {}
        }
    }
    if 2 * scored_moves > record.main_line().count() {
        let items = std::mem::take(&mut record.body).into_iter().enumerate();
        record.body =
            items.filter(|(index, _)| !own.contains(index)).map(|(_, item)| item).collect();
    }
}

/// Adds the verdicts to the main line, and keeps every annotation that was there.
fn insert(record: &mut Record, game: &Game, verdicts: &[Verdict], book: Option<&Book>) {
    let mut remarks = game.history().zip(verdicts).map(|((position, mv), verdict)| {
        remarks(position, verdict, book.is_some_and(|book| book.has(position, mv)))
    });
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
            remove_earlier_remarks(&mut record);
            insert(&mut record, &game, &verdicts, engine.book());
        }
        let mut text = String::new();
        damier_pdn::write_record(&mut text, &record);
        io::stdout().write_all(text.as_bytes())?;
    }
    totals.warn_of_the_rest();
    anyhow::ensure!(
        read > 0,
        usage(format!("{} has no game {}", path.display(), only.unwrap_or(1)))
    );
    anyhow::ensure!(failed == 0, "{failed} of {read} games are annotated only up to their errors");
    Ok(())
}
