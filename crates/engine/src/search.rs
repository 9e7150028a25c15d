//! Iterative deepening over a principal variation search.

use std::{
    marker::PhantomData,
    sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    time::Instant,
};

use damier_core::{
    Game, Move, MoveList, Position, decided,
    draw::{self, Counters},
    movegen,
    raw::{RawGame, RawPosition},
    rules::Spec,
};
use multiversion::multiversion;

use crate::{
    Analysis, Limits, MAX_DEPTH, Observer, eval,
    order::{History, Picker},
    score::{self, MAX_EVALUATION, WIN},
    table::{Bound, Entry, Table},
};

/// No line is followed further, whatever is forced in it.
const MAX_PLY: i32 = 120;
/// Nodes between two looks at the clock.
const POLL_INTERVAL: u64 = 1024;
/// Quiet moves after this many are first searched one ply shallower.
const FULL_DEPTH_MOVES: usize = 3;
const MIN_REDUCED_DEPTH: i32 = 4;

/// What the threads of one search have in common.
pub(crate) struct Shared<'a> {
    pub(crate) table: &'a Table,
    pub(crate) game: &'a Game,
    pub(crate) moves: &'a [Move],
    pub(crate) limits: Limits,
    pub(crate) started: Instant,
    pub(crate) stop: AtomicBool,
    pub(crate) nodes: AtomicU64,
}

#[derive(Clone, Copy)]
struct Node {
    position: Position,
    counters: Counters,
    ply: i32,
}

impl Node {
    #[inline(always)]
    fn child<S: Spec>(&self, mv: Move) -> Node {
        let position = self.position.child::<S>(mv);
        let counters = self.counters.after(S::RULES, &self.position, mv, &position);
        Node { position, counters, ply: self.ply + 1 }
    }

    /// The score where there is no legal move.
    #[inline(always)]
    fn final_score<S: Spec>(&self) -> i32 {
        let won = decided::<S>(&self.position).winner() == Some(self.position.turn());
        if won { WIN - self.ply } else { self.ply - WIN }
    }

    #[inline(always)]
    fn is_drawn<S: Spec>(&self) -> bool {
        self.position.kings() != 0
            && (self.counters.exhausted(S::RULES) || draw::is_dead_ending::<S>(&self.position))
    }
}

/// One thread's state.
struct Searcher<'a, S> {
    shared: &'a Shared<'a>,
    observer: &'a mut dyn Observer,
    custom_evaluation: bool,
    history: Box<History>,
    /// The keys of the positions that led here, since the last move that cannot be undone.
    path: Vec<u64>,
    unreported_nodes: u64,
    stopped: bool,
    spec: PhantomData<S>,
}

/// Searches deeper and deeper until a limit is met. Helpers start at different depths and serve
/// only to fill the table.
pub(crate) fn deepen<S: Spec>(
    shared: &Shared,
    helper: u32,
    observer: &mut dyn Observer,
) -> Analysis {
    let (game, limits) = (shared.game, shared.limits);
    let root = Node { position: *game.position(), counters: game.counters(), ply: 0 };
    let past = game.history().rev().take(root.counters.king_moves.into()).rev();
    let mut searcher = Searcher::<S> {
        shared,
        custom_evaluation: observer.evaluates(),
        observer,
        history: History::new(),
        path: past.map(|(position, _)| position.key()).chain([root.position.key()]).collect(),
        unreported_nodes: 0,
        stopped: false,
        spec: PhantomData,
    };
    let mut moves = shared.moves.to_vec();
    let mut analysis = Analysis {
        line: vec![moves[0]],
        score: 0,
        depth: 0,
        nodes: 0,
        elapsed: Default::default(),
    };
    for depth in 1 + helper % 2..=limits.depth.unwrap_or(MAX_DEPTH).clamp(1, MAX_DEPTH) {
        if let Some(score) = searcher.search_root(&root, &mut moves, depth as i32) {
            (analysis.score, analysis.line) = (score, searcher.line(&root, moves[0], depth));
        }
        if searcher.stopped {
            break;
        }
        searcher.poll();
        (analysis.depth, analysis.nodes) = (depth, shared.nodes.load(Relaxed));
        analysis.elapsed = shared.started.elapsed();
        searcher.observer.deepened(&analysis);
        let settled = score::plies_to_end(analysis.score).is_some_and(|plies| plies < depth);
        if searcher.stopped || settled && limits.depth.is_none() || limits.hurry && moves.len() == 1
        {
            break;
        }
    }
    shared.nodes.fetch_add(searcher.unreported_nodes, Relaxed);
    analysis
}

impl<S: Spec> Searcher<'_, S> {
    /// Puts the best move first and gives its score, unless the search stopped within the first.
    fn search_root(&mut self, root: &Node, moves: &mut [Move], depth: i32) -> Option<i32> {
        let mut best = None;
        for index in 0..moves.len() {
            let alpha = best.unwrap_or(-WIN);
            let score =
                self.try_move(&root.child::<S>(moves[index]), depth - 1, 0, index > 0, alpha, WIN);
            if self.stopped {
                break;
            }
            if score > alpha {
                best = Some(score);
                moves[..=index].rotate_right(1);
            }
        }
        best
    }

    /// The score of a move. One that is not expected to be best has to prove itself in a narrow
    /// window first, and perhaps at a reduced depth.
    #[inline(always)]
    fn try_move(
        &mut self,
        child: &Node,
        depth: i32,
        reduction: i32,
        doubt: bool,
        alpha: i32,
        beta: i32,
    ) -> i32 {
        if doubt {
            let score = -search(self, child, depth - reduction, -alpha - 1, -alpha);
            if score <= alpha || score >= beta && reduction == 0 {
                return score;
            }
        }
        -search(self, child, depth, -beta, -alpha)
    }

    /// Counts a node, and says whether the search must stop.
    #[inline(always)]
    fn visit(&mut self) -> bool {
        self.unreported_nodes += 1;
        if self.unreported_nodes >= POLL_INTERVAL || self.custom_evaluation {
            self.poll();
        }
        self.stopped
    }

    #[cold]
    fn poll(&mut self) {
        let Shared { limits, started, stop, nodes, .. } = self.shared;
        let new = std::mem::take(&mut self.unreported_nodes);
        let nodes = nodes.fetch_add(new, Relaxed) + new;
        self.stopped |= stop.load(Relaxed)
            || limits.nodes.is_some_and(|limit| nodes >= limit)
            || limits.time.is_some_and(|limit| started.elapsed() >= limit)
            || self.observer.interrupts();
    }

    #[inline(always)]
    fn evaluate(&mut self, position: &Position) -> i32 {
        if self.custom_evaluation {
            self.observer.evaluate(position).clamp(-MAX_EVALUATION, MAX_EVALUATION)
        } else {
            eval::evaluate::<S>(position)
        }
    }

    /// Whether the position has stood before. That is scored as a draw in every variant: where
    /// no rule says so, going round in circles still gains nothing.
    #[inline(always)]
    fn repeats(&self, node: &Node, key: u64) -> bool {
        let reversible = self.path.iter().rev().take(node.counters.king_moves.into());
        node.counters.king_moves >= 4 && reversible.skip(3).step_by(2).any(|&seen| seen == key)
    }

    /// The expected line, as far as the table and forced moves tell.
    fn line(&self, root: &Node, best: Move, depth: u32) -> Vec<Move> {
        let (mut line, mut node) = (vec![best], root.child::<S>(best));
        let mut choices = 1;
        while !node.is_drawn::<S>() && node.ply < MAX_PLY {
            let moves = node.position.legal_moves();
            let stored = self.shared.table.get(node.position.key()).filter(|_| choices < depth);
            let index =
                if moves.len() == 1 { Some(0) } else { stored.map(|entry| entry.best.into()) };
            let Some(&mv) = index.and_then(|index| moves.get(index)) else { break };
            choices += u32::from(!mv.is_capture() || moves.len() > 1);
            line.push(mv);
            node = node.child::<S>(mv);
        }
        line
    }
}

/// The value of a node within a window. Past the nominal depth only captures are followed, and
/// as they are compulsory the side to move cannot stand still instead.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn search<S: Spec>(
    searcher: &mut Searcher<'_, S>,
    node: &Node,
    depth: i32,
    alpha: i32,
    beta: i32,
) -> i32 {
    if searcher.visit() {
        return 0;
    }
    let position = &node.position;
    if !movegen::can_move::<S>(position) {
        return node.final_score::<S>();
    }
    let key = position.key();
    if node.is_drawn::<S>() || searcher.repeats(node, key) {
        return 0;
    }
    if depth <= 0 && !movegen::can_capture::<S>(position) || node.ply >= MAX_PLY {
        return searcher.evaluate(position);
    }
    if WIN - node.ply - 1 <= alpha {
        return alpha;
    }

    let mut moves = MoveList::default();
    movegen::generate::<S>(position, &mut moves);
    if moves.len() == 1 {
        // A forced capture costs no depth. A forced step does: a blocked side has no end of them.
        let depth = depth - i32::from(!moves[0].is_capture());
        searcher.path.push(key);
        let score = -search(searcher, &node.child::<S>(moves[0]), depth, -beta, -alpha);
        searcher.path.pop();
        return score;
    }

    let stored = if depth > 0 { searcher.shared.table.get(key) } else { None };
    if let Some(entry) = stored.filter(|entry| i32::from(entry.depth) >= depth && beta - alpha == 1)
    {
        let score = score::nearer(entry.score.into(), -node.ply);
        if entry.bound != if score >= beta { Bound::Upper } else { Bound::Lower } {
            return score;
        }
    }

    let turn = position.turn();
    let mut picker =
        Picker::new(&moves, turn, stored.map(|entry| entry.best), &mut searcher.history);
    let (mut best, mut best_index, mut tried) = (-WIN, 0, 0);
    searcher.path.push(key);
    while let Some(index) = picker.pick() {
        let mv = moves[index];
        let late = tried >= FULL_DEPTH_MOVES
            && depth >= MIN_REDUCED_DEPTH
            && !mv.is_capture()
            && !mv.crowns();
        let child = node.child::<S>(mv);
        let score =
            searcher.try_move(&child, depth - 1, late.into(), tried > 0, alpha.max(best), beta);
        tried += 1;
        if score > best {
            (best, best_index) = (score, index);
        }
        if best >= beta || searcher.stopped {
            break;
        }
    }
    searcher.path.pop();
    if searcher.stopped || depth <= 0 {
        return best;
    }

    if best >= beta {
        searcher.history.reward(turn, moves[best_index], 8 * depth * depth);
        for index in picker.earlier() {
            searcher.history.reward(turn, moves[index], -8 * depth * depth);
        }
    }
    let bound = match best {
        _ if best >= beta => Bound::Lower,
        _ if best > alpha => Bound::Exact,
        _ => Bound::Upper,
    };
    let score = score::nearer(best, node.ply) as i16;
    searcher
        .shared
        .table
        .put(key, Entry { score, depth: depth as u8, bound, best: best_index as u8 });
    best
}
