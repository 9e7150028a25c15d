//! Iterative deepening, and the lines that it reports.

use std::sync::atomic::Ordering::Relaxed;

use damier_core::{
    Move, MoveList, movegen,
    raw::{RawGame, RawPosition},
    rules::Spec,
};

use super::{MAX_PLY, Memory, Node, Searcher, Shared, doubt::Doubt, endings::Tables};
use crate::{
    Analysis, MAX_DEPTH, Observer,
    eval::Evaluator,
    generation::Parameters,
    score::{self, WIN},
};

/// Searches deeper and deeper until a limit is met. Helpers start at different depths and serve
/// only to fill the table.
pub(crate) fn deepen<S: Spec>(
    shared: &Shared,
    helper: u32,
    memory: &mut Memory,
    observer: &mut dyn Observer,
) -> Analysis {
    let (game, limits) = (shared.game, shared.limits);
    let root = Node { position: *game.position(), counters: game.counters(), ply: 0, before: 0 };
    let past = game.history().rev().take(root.counters.king_moves.into()).rev();
    let parameters = shared.generation.parameters();
    let mut searcher = Searcher::<S> {
        shared,
        table: shared.table,
        parameters,
        custom_evaluation: observer.evaluates(),
        tables: Tables::new(shared, memory.endings.as_mut(), observer.evaluates()),
        observer,
        evaluator: Evaluator::new(shared.weights),
        evaluations: &mut memory.evaluations,
        history: &mut memory.history,
        path: past.map(|(position, _)| position.key()).chain([root.position.key()]).collect(),
        unreported_nodes: 0,
        poll_interval: super::POLL_INTERVAL,
        min_nodes: super::POLL_INTERVAL,
        may_extend: parameters.extends_threats,
        stopped: false,
    };
    if searcher.custom_evaluation {
        searcher.poll_interval = 1;
    }
    let mut moves = shared.moves.to_vec();
    let mut scores = vec![0; limits.lines.clamp(1, moves.len())];
    let mut analysis = Analysis { line: vec![moves[0]], ..Analysis::default() };
    let mut doubt = Doubt::default();
    for depth in 1 + helper % 2..=limits.depth.unwrap_or(MAX_DEPTH).clamp(1, MAX_DEPTH) {
        for (rank, score) in scores.iter_mut().enumerate() {
            searcher.aspire(&root, &mut moves[rank..], depth, score);
        }
        if searcher.stopped && scores.len() > 1 {
            break;
        }
        rank_lines(&mut analysis, &scores, &moves, &mut |mv| searcher.line(&root, mv, depth));
        if searcher.stopped {
            break;
        }
        searcher.tables.may_prove = true;
        searcher.min_nodes = 0;
        searcher.poll();
        (analysis.depth, analysis.nodes) = (depth, shared.nodes.load(Relaxed));
        analysis.elapsed = shared.started.elapsed();
        searcher.observer.deepened(&analysis);
        let is_settled =
            |&score: &i32| score::plies_to_end(score).is_some_and(|plies| plies < depth);
        let settled = limits.depth.is_none() && scores.iter().all(is_settled);
        let is_enough = limits.enough_nodes.is_some_and(|enough| analysis.nodes >= enough)
            || limits
                .usual_time
                .is_some_and(|usual| helper == 0 && doubt.is_enough(&analysis, usual));
        if searcher.stopped || settled || is_enough || limits.hurry && moves.len() == 1 {
            break;
        }
        if depth == 1 {
            searcher.order_drawing_moves(&root, &mut moves);
        }
    }
    shared.nodes.fetch_add(searcher.unreported_nodes, Relaxed);
    analysis
}

/// Enters the lines of the first moves, best first. It is not generic, so that the sort is compiled
/// once and not for each variant.
fn rank_lines(
    analysis: &mut Analysis,
    scores: &[i32],
    moves: &[Move],
    line: &mut dyn FnMut(Move) -> Vec<Move>,
) {
    let mut lines: Vec<_> =
        scores.iter().zip(moves).map(|(&score, &mv)| (score, line(mv))).collect();
    lines.sort_by_key(|&(score, _)| -score);
    (analysis.score, analysis.line) = lines.remove(0);
    analysis.others = lines;
}

impl<S: Spec> Searcher<'_, S> {
    /// Puts the best move first and updates its score, in windows that widen until it fits.
    fn aspire(&mut self, root: &Node, moves: &mut [Move], depth: u32, score: &mut i32) {
        let Parameters { aspiration_depth, aspiration_window, .. } = *self.parameters;
        let is_steady = depth >= aspiration_depth && score::plies_to_end(*score).is_none();
        let width = if is_steady { aspiration_window } else { 2 * WIN };
        let (centre, mut below, mut above) = (*score, width, width);
        while !self.stopped {
            let (alpha, beta) = ((centre - below).max(-WIN), (centre + above).min(WIN));
            let Some(found) = self.search_root(root, moves, depth as i32, alpha, beta) else {
                below *= 4;
                continue;
            };
            *score = found;
            if found < beta {
                break;
            }
            above *= 4;
        }
    }

    /// The best score above `alpha`, with its move put first.
    fn search_root(
        &mut self,
        root: &Node,
        moves: &mut [Move],
        depth: i32,
        alpha: i32,
        beta: i32,
    ) -> Option<i32> {
        let mut best = None;
        for index in 0..moves.len() {
            let (alpha, child) = (best.unwrap_or(alpha), root.child::<S>(moves[index]));
            let score = self.try_move(&child, depth - 1, 0, index > 0, alpha, beta);
            if self.stopped {
                break;
            }
            if score > alpha {
                best = Some(score);
                moves[..=index].rotate_right(1);
            }
            if score >= beta {
                break;
            }
        }
        best
    }

    /// The expected line, as far as forced moves, the endgame tables and the table tell.
    fn line(&mut self, root: &Node, best: Move, depth: u32) -> Vec<Move> {
        let (mut line, mut node) = (vec![best], root.child::<S>(best));
        let mut choices = 1;
        let mut moves = MoveList::default();
        while !node.is_drawn::<S>() && node.ply < MAX_PLY && choices <= depth {
            if movegen::generate_by_call::<S>(&node.position, &mut moves) == movegen::GREAT_EFFORT {
                self.poll();
                if self.stopped {
                    break;
                }
            }
            let next = match *moves {
                [only] => Some(only),
                _ => self.table_move(&node).or_else(|| {
                    let stored = self.table.get(node.position.key()).filter(|_| choices < depth)?;
                    moves.get(usize::from(stored.best)).copied()
                }),
            };
            let Some(mv) = next else { break };
            choices += u32::from(!mv.is_capture() || moves.len() > 1);
            line.push(mv);
            node = node.child::<S>(mv);
        }
        line
    }
}
