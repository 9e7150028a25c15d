//! One thread's search: [`root`] deepens, [`tree`] searches, and this is what they work with.

mod doubt;
mod endings;
mod reduction;
pub(crate) mod root;
mod tree;

use std::{
    sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    time::Instant,
};

use damier_core::{
    Game, Move, Position, decided,
    draw::{self, Counters},
    geometry::Bitboard,
    raw::{RawPosition, Sets},
    rules::Spec,
};
use damier_tables::Prober;

use crate::{
    Generation, Limits, Observer,
    eval::{Evaluator, Weights, cache::EvaluationCache},
    generation::Parameters,
    order::{History, step_number},
    score::{MAX_EVALUATION, WIN},
    table::TranspositionTable,
};

/// No line is followed further, whatever is forced in it.
const MAX_PLY: i32 = 120;
/// Nodes between two looks at the clock.
const POLL_INTERVAL: u64 = 1024;

/// What the threads of one search have in common.
pub(crate) struct Shared<'a> {
    pub(crate) table: &'a TranspositionTable,
    pub(crate) weights: &'a Weights,
    pub(crate) generation: Generation,
    pub(crate) game: &'a Game,
    pub(crate) moves: &'a [Move],
    pub(crate) limits: Limits,
    pub(crate) started: Instant,
    pub(crate) stop: AtomicBool,
    pub(crate) nodes: AtomicU64,
}

/// What a thread keeps from one search to the next.
pub(crate) struct Memory {
    pub(crate) history: Box<History>,
    pub(crate) evaluations: EvaluationCache,
    pub(crate) endings: Option<Prober>,
}

#[derive(Clone, Copy)]
struct Node {
    position: Position,
    counters: Counters,
    ply: i32,
    /// The [`step_number`] of the move that led here.
    before: u8,
}

impl Node {
    #[cfg_attr(optimised, inline(always))]
    fn child<S: Spec>(&self, mv: Move) -> Node {
        let position = self.position.child::<S>(mv);
        let counters = match can_be_drawn::<S>(&position) {
            false => Counters::default(),
            true => self.counters.after(S::RULES, &self.position, mv, &position),
        };
        Node { position, counters, ply: self.ply + 1, before: step_number(mv) }
    }

    /// The score where there is no legal move.
    #[cfg_attr(optimised, inline(always))]
    fn final_score<S: Spec>(&self) -> i32 {
        let won = decided::<S>(&self.position).winner() == Some(self.position.turn());
        if won { WIN - self.ply } else { self.ply - WIN }
    }

    #[inline(always)]
    fn is_drawn<S: Spec>(&self) -> bool {
        can_be_drawn::<S>(&self.position)
            && (self.counters.exhausted(S::RULES) || draw::is_dead_ending::<S>(&self.position))
    }

    #[inline(always)]
    fn pieces<S: Spec>(&self) -> u32 {
        let Sets { own, other, .. } = self.position.bitboards::<S::Bits>();
        (own | other).count()
    }
}

/// Whether any move can be undone. No draw rule applies where none can.
#[inline(always)]
fn can_be_drawn<S: Spec>(position: &Position) -> bool {
    S::RULES.men_step_sideways() || position.bitboards::<S::Bits>().kings.any()
}

struct Searcher<'a, S: Spec> {
    shared: &'a Shared<'a>,
    table: &'a TranspositionTable,
    parameters: &'static Parameters,
    observer: &'a mut dyn Observer,
    custom_evaluation: bool,
    evaluator: Evaluator<'a, S::Bits>,
    evaluations: &'a mut EvaluationCache,
    history: &'a mut History,
    tables: endings::Tables<'a>,
    /// The keys of the positions that led here, since the last move that cannot be undone.
    path: Vec<u64>,
    unreported_nodes: u64,
    poll_interval: u64,
    /// What the first depth may take under any limit of nodes. Else it would end at the first poll,
    /// which comes sooner where the process has yet to unpack an ending.
    min_nodes: u64,
    /// Whether the line may still be extended for a threat.
    may_extend: bool,
    stopped: bool,
}

impl<S: Spec> Searcher<'_, S> {
    /// Counts a node, and says whether the search must stop.
    #[inline(always)]
    fn visit(&mut self) -> bool {
        self.unreported_nodes += 1;
        if self.unreported_nodes >= self.poll_interval {
            self.poll();
        }
        self.stopped
    }

    /// The more effort a list of moves has taken, the sooner the clock is looked at.
    #[inline(always)]
    fn spend(&mut self, effort: u32) {
        self.poll_interval = self.poll_interval.saturating_sub(effort.into());
    }

    #[cold]
    fn poll(&mut self) {
        let Shared { limits, started, stop, nodes, .. } = self.shared;
        let new = std::mem::take(&mut self.unreported_nodes);
        let nodes = nodes.fetch_add(new, Relaxed) + new;
        let node_limit = limits.nodes.map(|limit| limit.max(self.min_nodes));
        self.stopped |= stop.load(Relaxed)
            || node_limit.is_some_and(|limit| nodes >= limit)
            || limits.time.is_some_and(|limit| started.elapsed() >= limit)
            || self.observer.interrupts();
        let left = node_limit.map_or(POLL_INTERVAL, |limit| limit.saturating_sub(nodes));
        self.poll_interval = if self.custom_evaluation { 1 } else { left.min(POLL_INTERVAL) };
    }

    #[cfg_attr(optimised, inline(always))]
    fn evaluate(&mut self, node: &Node) -> i32 {
        let position = &node.position;
        if self.custom_evaluation {
            return self.observer.evaluate(position).clamp(-MAX_EVALUATION, MAX_EVALUATION);
        }
        let key = position.key() ^ self.shared.weights.salt;
        if let Some(value) = self.evaluations.get(key) {
            return value;
        }
        let value = self.evaluator.evaluate(position);
        self.evaluations.put(key, value);
        value
    }

    /// Whether the rules draw here, or the position has stood before. That is scored as a draw in
    /// every variant: where no rule says so, going round in circles still gains nothing.
    #[cfg_attr(optimised, inline(always))]
    fn is_draw(&self, node: &Node) -> bool {
        let plies = node.counters.king_moves.into();
        node.is_drawn::<S>() || plies >= 4 && repeats(&self.path, plies, node.position.key())
    }
}

/// Whether a key is among so many last ones of a path, with the same side to move.
#[inline(never)]
fn repeats(path: &[u64], plies: usize, key: u64) -> bool {
    let reversible = &path[path.len().saturating_sub(plies)..];
    reversible.rchunks_exact(2).skip(1).any(|pair| pair[0] == key)
}
