//! The engine's remarks in a game's text: how they are written, and found again.

use std::collections::HashSet;

use damier_core::{Color, Game, Position};
use damier_engine::{
    book::Book,
    review::{Lapse, Verdict, accuracy},
    score,
};
use damier_pdn::{Item, Record, Written};
use damier_runner::eval_command;

/// Follows the score of a move that is in the book.
const BOOK_MARK: &str = " (book)";

/// The plies of a better line that are written.
const LINE_PLIES: usize = 8;
const ACCURACY_TAGS: [&str; 2] = ["WhiteAccuracy", "BlackAccuracy"];

pub(super) fn mark(lapse: Lapse) -> &'static str {
    if lapse == Lapse::Blunder { "??" } else { "?" }
}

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
    let word = if lapse == Lapse::Blunder { "Blunder" } else { "Mistake" };
    let comment =
        format!("{after}. {word}: {} was best ({before})", position.notation(verdict.line[0]));
    (Some(Item::Strength(mark(lapse).into())), Item::Comment(comment))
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

/// Whether an item is a comment that holds an `[%eval]` alone.
fn is_eval(item: &Item) -> bool {
    let Item::Comment(text) = item else { return false };
    text.strip_prefix("[%eval ")
        .is_some_and(|rest| rest.find(']') == Some(rest.len().saturating_sub(1)))
}

/// The length of the variation that these items start with, if it is as [`better_line`] writes it.
fn own_variation(items: &[Item]) -> Option<usize> {
    let [Item::Open, inside @ ..] = items else { return None };
    let moves = inside.iter().take_while(|item| matches!(item, Item::Move(_))).count();
    matches!(&inside[moves..], [score, Item::Close, ..] if is_eval(score)).then_some(moves + 3)
}

/// Removes the remarks of an earlier run. Those stand after every move, so a game that has such a
/// comment after no more than half of its moves keeps them as a person's own.
pub(super) fn remove_earlier(record: &mut Record) {
    let mut own = HashSet::new();
    let mut scored_moves = 0;
    let mut depth = 0;
    // The latest move of the main line, until its score is found.
    let mut unscored = None;
    let mut is_lapse = false;
    for (index, item) in record.body.iter().enumerate() {
        depth += i32::from(*item == Item::Open) - i32::from(*item == Item::Close);
        match item {
            Item::Move(written) if depth == 0 && written.played.is_some() => {
                (unscored, is_lapse) = (Some(index), false);
            }
            Item::Open if depth == 1 && std::mem::take(&mut is_lapse) => {
                own.extend(index..index + own_variation(&record.body[index..]).unwrap_or(0));
            }
            Item::Comment(text) if depth == 0 => {
                let Some((mv, mark)) = unscored.zip(own_mark(text)) else { continue };
                if matches!(&record.body[mv + 1], Item::Strength(marks) if marks == mark) {
                    own.insert(mv + 1);
                }
                own.insert(index);
                own.extend(
                    record.body.get(index + 1).filter(|next| is_eval(next)).map(|_| index + 1),
                );
                scored_moves += 1;
                (unscored, is_lapse) = (None, !mark.is_empty());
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

/// The engine's line as a variation that ends in its score.
fn better_line(mut position: Position, verdict: &Verdict) -> Vec<Item> {
    let score = Item::Comment(eval_command(verdict.scores[0], position.turn()));
    let moves = verdict.line.iter().take(LINE_PLIES).map(|&mv| {
        let written = Written::of(position, mv);
        position.play_unchecked(mv);
        Item::Move(written)
    });
    [Item::Open].into_iter().chain(moves).chain([score, Item::Close]).collect()
}

/// Adds the verdicts to the main line and the accuracies to the tags, and keeps every annotation
/// that was there.
pub(super) fn insert(record: &mut Record, game: &Game, verdicts: &[Verdict], book: Option<&Book>) {
    let mut plies = game.history().zip(verdicts);
    let (mut items, mut depth) = (std::mem::take(&mut record.body).into_iter().peekable(), 0);
    let is_annotation = |item: &Item| match item {
        Item::Move(written) => written.is_further_hop(),
        _ => matches!(item, Item::Strength(_) | Item::Nag(_) | Item::Comment(_)),
    };
    while let Some(item) = items.next() {
        depth += i32::from(item == Item::Open) - i32::from(item == Item::Close);
        let is_main =
            depth == 0 && matches!(&item, Item::Move(written) if written.played.is_some());
        record.body.push(item);
        let Some(((position, mv), verdict)) = is_main.then(|| plies.next()).flatten() else {
            continue;
        };
        let (mark, comment) =
            remarks(position, verdict, book.is_some_and(|book| book.has(position, mv)));
        record.body.extend(items.next_if(|next| matches!(next, Item::Strength(_))).or(mark));
        record
            .body
            .extend([comment, Item::Comment(eval_command(verdict.scores[1], position.turn()))]);
        record.body.extend(std::iter::from_fn(|| items.next_if(is_annotation)));
        record
            .body
            .extend(verdict.lapse().into_iter().flat_map(|_| better_line(*position, verdict)));
    }
    for (name, side) in ACCURACY_TAGS.into_iter().zip([Color::White, Color::Black]) {
        let Some(value) = accuracy(game, verdicts, side).map(|share| format!("{share:.0}")) else {
            continue;
        };
        match record.tags.iter_mut().find(|(own, _)| own == name) {
            Some((_, known)) => *known = value,
            None => record.tags.push((name.into(), value)),
        }
    }
}
