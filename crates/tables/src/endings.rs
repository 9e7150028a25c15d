//! The built-in endings and a user's tables together, under the draw rules of one game.
//!
//! A table's win is *proven* if the winner, playing only moves that are best by the tables, ends the
//! game before any draw rule does, against every defence.

use damier_core::{
    Game, Move, Position,
    draw::{self, Counters},
    raw::{RawGame, RawPosition},
    rules::{self, DeadEnding, Rules},
    with_spec,
};
use rustc_hash::FxHashMap;

use crate::{BuiltIn, Material, Prober, Value, after, built_in::READ_EFFORT};

/// The positions that the proofs of one [`Endings`] may look up.
const PROOF_BUDGET: u32 = 300_000;

/// What the tables say of a position.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// The result if no count draws.
    pub value: Value,
    /// Whether the way there may lead through a drawn ending of one king against one.
    ignores_dead_endings: bool,
}

/// Is told the effort of each look-up in a proof, in nodes of a search; `true` ends the proof.
pub type Interrupt<'a> = dyn FnMut(u32) -> bool + 'a;

/// The tables, for the positions that can follow from a game.
pub struct Endings<'a> {
    rules: &'static Rules,
    built_in: Option<&'static BuiltIn>,
    files: Option<&'a mut Prober>,
    file_pieces: u32,
    /// The keys of the decided positions that draw the game if they stand once more.
    repeated: Vec<u64>,
    /// The fewest plies to the end among those.
    nearest_repeated: u16,
    /// The counters with which a position's win was last proven (`true`) or refuted.
    proofs: FxHashMap<(u64, bool), Counters>,
    budget: u32,
    effort: u32,
}

impl<'a> Endings<'a> {
    /// The built-in endings go before the files. Either may be left out.
    pub fn new(
        game: &Game,
        built_in: Option<&'static BuiltIn>,
        files: Option<&'a mut Prober>,
    ) -> Endings<'a> {
        let variant = game.position().variant();
        let mut endings = Endings {
            rules: rules::of(variant),
            built_in,
            file_pieces: files.as_ref().map_or(0, |files| files.pieces(variant)),
            files,
            repeated: Vec::new(),
            nearest_repeated: u16::MAX,
            proofs: FxHashMap::default(),
            budget: PROOF_BUDGET,
            effort: 0,
        };
        if let Some(times) = endings.rules.repetition
            && endings.holds(game.position())
        {
            let past = game.history().rev().take(game.counters().king_moves.into());
            let mut past: Vec<_> = past.map(|(past, _)| past).chain([game.position()]).collect();
            past.sort_by_key(|position| position.key());
            let groups = past.chunk_by(|one, next| one.key() == next.key());
            for group in groups.filter(|group| group.len() + 1 >= times.into()) {
                if let Some(plies) = endings.probe(group[0]).and_then(|entry| entry.value.plies()) {
                    endings.repeated.push(group[0].key());
                    endings.nearest_repeated = endings.nearest_repeated.min(plies);
                }
            }
        }
        endings
    }

    /// The pieces of the largest ending. Not every ending of that size need be here.
    pub fn pieces(&self) -> u32 {
        self.file_pieces.max(self.built_in.map_or(0, BuiltIn::pieces))
    }

    /// Whether the ending of a position is here.
    pub fn holds(&self, position: &Position) -> bool {
        let material = Material::of(position);
        material.pieces() <= self.file_pieces
            || self.built_in.is_some_and(|built_in| built_in.holds(material))
    }

    /// The work done since this was last asked, in nodes of a search.
    pub fn take_effort(&mut self) -> u32 {
        std::mem::take(&mut self.effort)
    }

    /// Looks a position up without reading a file.
    pub fn probe_built_in(&mut self, position: &Position) -> Option<Entry> {
        let value = self.built_in?.probe(position, &mut self.effort)?;
        Some(Entry { value, ignores_dead_endings: false })
    }

    /// Looks a position up; `None` if it is in no table.
    pub fn probe(&mut self, position: &Position) -> Option<Entry> {
        self.probe_built_in(position).or_else(|| {
            let ignores_dead_endings = self.rules.dead_ending != DeadEnding::PlayOn;
            let is_filed = self.files.is_some() && pieces(position) <= self.file_pieces;
            let value = match self.files.as_mut().filter(|_| is_filed) {
                None => Value::if_ended(position),
                Some(files) => {
                    let (reads, value) = (files.reads(), files.probe(position));
                    self.effort += 1 + if files.reads() == reads { 0 } else { 2 * READ_EFFORT };
                    value
                }
            };
            Some(Entry { value: value?, ignores_dead_endings })
        })
    }

    /// The moves with what they lead to, the best first; `None` if that is unknown, or interrupted.
    pub fn ranked_moves(
        &mut self,
        position: &Position,
        interrupt: &mut Interrupt,
    ) -> Option<Vec<(Move, Entry)>> {
        let mut moves = Vec::new();
        for &mv in &position.legal_moves() {
            moves.push((mv, self.probe(&after(position, mv))?));
            if interrupt(self.take_effort()) {
                return None;
            }
        }
        moves.sort_by_key(|(_, entry)| entry.value.merit());
        Some(moves)
    }

    /// Whether a count that no move restarts would run out within so many plies.
    pub fn outlasts_a_count(&self, counters: Counters, plies: u16) -> bool {
        counters
            .running(self.rules)
            .any(|(limit, run)| !limit.count.can_restart() && run + plies > limit.plies)
    }

    /// Whether a win or loss is proven or refuted, if that can be told without a search.
    pub fn known(&self, position: &Position, counters: Counters, entry: Entry) -> Option<bool> {
        let plies = entry.value.plies()?;
        // A count that does not run yet starts after the next ply at the earliest.
        let is_in_time = counters.nearest(self.rules).is_none_or(|(_, left)| plies <= left)
            && self.rules.limits.iter().all(|limit| plies <= limit.plies + 1);
        let may_repeat = counters.king_moves > 0 && plies > self.nearest_repeated;
        if is_in_time && !may_repeat && (!entry.ignores_dead_endings || plies <= 1) {
            return Some(true);
        }
        let stored = |proven| self.proofs.get(&(position.key(), proven));
        if stored(true).is_some_and(|&proven| is_no_later(counters, proven)) {
            return Some(true);
        }
        stored(false).is_some_and(|&refuted| is_no_later(refuted, counters)).then_some(false)
    }

    /// Whether proofs have used up their budget.
    pub fn is_exhausted(&self) -> bool {
        self.budget == 0
    }

    /// Whether a win or loss is proven; `None` if the search is interrupted or runs out of budget.
    pub fn prove(
        &mut self,
        position: &Position,
        counters: Counters,
        entry: Entry,
        interrupt: &mut Interrupt,
    ) -> Option<bool> {
        let plies = entry.value.plies()?;
        if plies > 0 && self.is_drawn(position, counters) {
            return Some(false);
        }
        if let Some(known) = self.known(position, counters, entry) {
            return Some(known);
        }
        if self.is_exhausted() {
            return None;
        }
        let moves = self.ranked_moves(position, interrupt)?;
        self.budget = self.budget.saturating_sub(moves.len() as u32);
        // The winner needs one move that keeps the win, and the loser one that escapes. The longest
        // defence goes first: it reaches positions at the highest counts, which settles the lower.
        let is_winner = matches!(entry.value, Value::Win(_));
        let mut proven = !is_winner;
        for (mv, next) in moves {
            let is_on_course = match next.value {
                Value::Loss(left) => is_winner && left < plies,
                Value::Win(left) => !is_winner && left < plies,
                Value::Draw => false,
            };
            let child = after(position, mv);
            let counters = counters.after(self.rules, position, mv, &child);
            let holds = is_on_course
                && !self.repeated.contains(&child.key())
                && self.prove(&child, counters, next, interrupt)?;
            if holds == is_winner {
                proven = holds;
                break;
            }
        }
        self.proofs.insert((position.key(), proven), counters);
        Some(proven)
    }

    fn is_drawn(&self, position: &Position, counters: Counters) -> bool {
        counters.exhausted(self.rules)
            || with_spec!(position.variant(), S => draw::is_dead_ending::<S>(position))
    }
}

fn pieces(position: &Position) -> u32 {
    Material::of(position).pieces()
}

/// Whether no count is further on in `one` than in `other`.
fn is_no_later(one: Counters, other: Counters) -> bool {
    let [ones, others] = [one, other].map(|counters| counters.to_bits().to_le_bytes());
    one.king_moves <= other.king_moves && ones[2..].iter().zip(&others[2..]).all(|(a, b)| a <= b)
}
