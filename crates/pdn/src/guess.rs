//! Finds the variant of a game that names none, by its moves.

use std::cmp::Reverse;

use damier_core::{Variant, geometry::Numbering, rules};

use crate::{
    Note, Record,
    replay::Line,
    setup::{Attempt, attempt, uses_names},
    tags,
};

/// The variants that are tried first, the commonest at the front. A game that fits one is taken as
/// that, so a longer table of variants changes the reading of no game.
const BY_NUMBERS: [Variant; 6] = [
    Variant::International,
    Variant::English,
    Variant::Frisian,
    Variant::Russian,
    Variant::Brazilian,
    Variant::Frysk,
];
const BY_NAMES: [Variant; 3] = [Variant::Russian, Variant::Brazilian, Variant::English];

/// Whether a variant is tried where those fail. One without a `GameType` of its own or with another
/// goal never is: a faulty game of a common variant would pass as one of these.
fn is_rare(variant: Variant) -> bool {
    !BY_NUMBERS.contains(&variant)
        && !tags::needs_name(variant)
        && rules::of(variant).goal == rules::Goal::Block
}

/// The variants that earlier games of a file named, or alone fitted.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Habit {
    common: Option<Variant>,
    rare: Option<Variant>,
}

impl Habit {
    pub(crate) fn learn(&mut self, variant: Variant) {
        *if is_rare(variant) { &mut self.rare } else { &mut self.common } = Some(variant);
    }
}

/// A game in each of some variants, the likeliest first; or the first fault of its FEN.
fn ranked(
    record: &Record,
    line: &Line,
    variants: impl Iterator<Item = Variant>,
    habit: Option<Variant>,
) -> Result<Vec<Attempt>, Note> {
    let (mut attempts, mut flaw) = (Vec::new(), None);
    for variant in variants {
        match attempt(record, line, variant) {
            Ok(attempt) => attempts.push(attempt),
            Err(note) => _ = flaw.get_or_insert(note),
        }
    }
    // A set-up that stays within 32 squares is hardly one for 50.
    let has_fen = record.tag("FEN").is_some();
    attempts.sort_by_key(|attempt| {
        let variant = attempt.reading.variant;
        (
            Reverse(attempt.reach()),
            Some(variant) != habit,
            has_fen && variant.size() > 8,
            attempt.assumptions.len(),
        )
    });
    if attempts.is_empty() {
        return Err(flaw.unwrap_or(Note { line: record.line, message: String::new() }));
    }
    Ok(attempts)
}

/// Whether a rare variant explains a game better than a fault after `reach` plies of a common one.
fn outweighs(rare: &Attempt, reach: usize, habit: Option<Variant>) -> bool {
    let variant = rare.reading.variant;
    let is_habit = Some(variant) == habit;
    // On a mirrored board other squares are neighbours, so a few moves can fit it by chance.
    let is_mirrored = rules::of(variant).board.numbering != Numbering::Usual;
    match &rare.result {
        Ok(steps) if is_mirrored && !is_habit => steps.len() > 2 * reach,
        // A FEN without moves is more likely mistyped than meant for a larger board.
        Ok(steps) => !steps.is_empty(),
        Err(_) => rare.reach() > if is_habit { reach } else { 2 * reach + 4 },
    }
}

/// Takes the likeliest variant of those that fit, or else the one that gets furthest.
pub(crate) fn guess(record: &Record, line: &Line, habit: &mut Habit) -> Result<Attempt, Note> {
    let by_names = uses_names(record);
    let common = if by_names { &BY_NAMES[..] } else { &BY_NUMBERS[..] };
    let mut attempts = ranked(record, line, common.iter().copied(), habit.common);
    let reach = attempts.as_ref().map_or(0, |attempts| attempts[0].reach());
    let rare = Variant::ALL
        .iter()
        .copied()
        .filter(|&variant| is_rare(variant) && rules::of(variant).algebraic == by_names);
    if reach < usize::MAX
        && let Ok(others) = ranked(record, line, rare, habit.rare)
        && outweighs(&others[0], reach, habit.rare)
    {
        attempts = Ok(others);
    }
    let mut attempts = attempts?;
    let mut others: Vec<_> = attempts[1..]
        .iter()
        .filter(|attempt| attempt.result.is_ok())
        .map(|attempt| attempt.reading.variant.name())
        .collect();
    let mut best = attempts.swap_remove(0);
    let taken = best.reading.variant;
    if best.result.is_err() {
        return Ok(best);
    }
    let is_surprise = is_rare(taken) && habit.rare != Some(taken);
    if others.is_empty() {
        habit.learn(taken);
    }
    let also_fits = |&variant: &Variant| {
        !is_rare(taken) && attempt(record, line, variant).is_ok_and(|own| own.result.is_ok())
    };
    others.extend(habit.rare.filter(also_fits).map(Variant::name));
    let message = match others.as_slice() {
        [] if !is_surprise => return Ok(best),
        [] => format!("no GameType: taken as {taken}, which alone fits the moves"),
        _ => format!("no GameType: taken as {taken}, though it also fits {}", others.join(", ")),
    };
    best.assumptions.push(Note { line: record.line, message });
    Ok(best)
}
