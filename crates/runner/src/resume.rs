//! Finds the games that an interrupted match has left in its PDN file, which people may have edited.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, Read},
};

use damier_core::{Outcome, Reason, Variant};
use damier_pdn::{Item, Options, Reader, tags};
use damier_referee::GameResult as Record;

/// A finished game in the file.
#[derive(Clone, Copy, Debug)]
pub(super) struct SavedGame {
    /// Its place in the schedule.
    pub(super) index: u64,
    pub(super) record: Record,
    /// The line on which it starts.
    pub(super) line: u64,
}

/// What a file holds of one match.
#[derive(Debug, Default)]
pub(super) struct Saved {
    /// The match's seed, if any of its games is there.
    pub(super) seed: Option<u64>,
    /// Its finished games, in the order of the file.
    pub(super) games: Vec<SavedGame>,
    /// The indices of games that are there only without their result or their last moves.
    pub(super) incomplete: Vec<u64>,
    /// Whether there are games of a match with other settings.
    pub(super) has_others: bool,
}

/// All games that have one seed.
#[derive(Default)]
struct Seeded {
    finished: Vec<SavedGame>,
    incomplete: BTreeSet<u64>,
}

pub(super) fn number(game: &damier_pdn::Record, tag: &str) -> Option<u64> {
    game.tag(tag)?.trim().parse().ok()
}

/// The result of a game as its tags give it, if it has one and all its moves.
fn result(game: &damier_pdn::Record) -> Option<Record> {
    let start = game.start?;
    let points = tags::first_movers_points(game.tag("Result")?)?;
    let half_points =
        if start.turn() == start.variant().first_mover() { points } else { 2 - points };
    let written = game.main_items().filter(|item| matches!(item, Item::Move(_))).count() as u64;
    let on_board = || game.game(usize::MAX)?.outcome();
    let plies = number(game, "PlyCount").or_else(|| on_board().map(|_| written))?;
    let termination = game.tag("Termination").unwrap_or_default().trim();
    let reason = (Reason::ALL.iter().copied())
        .find(|reason| reason.name().eq_ignore_ascii_case(termination))
        .or_else(|| on_board().map(Outcome::reason))
        .unwrap_or(if half_points == 1 { Reason::MaxPlies } else { Reason::Resignation });
    (written >= plies).then_some(Record::new(half_points, reason, plies as u32, game.line))
}

/// The games of the last time that the match was played from its start. A round that comes again
/// begins such a run only if the first round follows; otherwise it is a copy, and the later counts.
fn last_run(games: Vec<SavedGame>) -> Vec<SavedGame> {
    let mut run = BTreeMap::new();
    let mut since_repeat = BTreeMap::new();
    for game in games {
        if since_repeat.contains_key(&game.index) {
            since_repeat.clear();
        }
        since_repeat.insert(game.index, game);
        if game.index == 0 && run.contains_key(&0) {
            run = since_repeat.clone();
        }
        run.insert(game.index, game);
    }
    let mut games: Vec<_> = run.into_values().collect();
    games.sort_by_key(|game| game.line);
    games
}

/// Reads the match with this key and this seed or, if none is given, the seed of its last game.
pub(super) fn scan(
    file: impl Read,
    variant: Variant,
    key: &str,
    seed: Option<u64>,
) -> io::Result<Saved> {
    let mut saved = Saved::default();
    let mut by_seed: BTreeMap<u64, Seeded> = BTreeMap::new();
    for game in Reader::new(file, Options { variant: Some(variant), ..Options::default() }) {
        let game = game?;
        let Some(own_key) = game.tag("MatchKey") else { continue };
        let own_seed = number(&game, "Seed").filter(|&own| seed.is_none_or(|seed| own == seed));
        let index = number(&game, "Round").and_then(|round| round.checked_sub(1));
        let Some((own_seed, index)) = own_seed.zip(index).filter(|_| own_key.trim() == key) else {
            saved.has_others = true;
            continue;
        };
        saved.seed = Some(own_seed);
        let seeded = by_seed.entry(own_seed).or_default();
        match result(&game) {
            Some(record) => seeded.finished.push(SavedGame { index, record, line: game.line }),
            None => _ = seeded.incomplete.insert(index),
        }
    }
    if let Some(mut seeded) = saved.seed.and_then(|seed| by_seed.remove(&seed)) {
        saved.games = last_run(seeded.finished);
        for game in &saved.games {
            seeded.incomplete.remove(&game.index);
        }
        saved.incomplete = seeded.incomplete.into_iter().collect();
    }
    Ok(saved)
}
