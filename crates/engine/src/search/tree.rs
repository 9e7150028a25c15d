//! The principal variation search, and the captures at the end of its lines.

use damier_core::{MoveList, movegen, out_of_line, raw::RawPosition, rules::Spec};

use super::{MAX_PLY, Node, Searcher, reduction::Reducer};
use crate::{
    order::{Picker, Situation},
    score::{self, MAX_EVALUATION, WIN},
    table::{Bound, Entry},
};

/// A move that futility pruning skips is taken to be at most this much better than the best so far.
const FUTILE_GAIN: i32 = 10;

impl<S: Spec> Searcher<'_, S> {
    /// The score of a move that leaves this depth.
    #[inline(always)]
    fn descend(&mut self, child: &Node, depth: i32, alpha: i32, beta: i32) -> i32 {
        if depth > 0 {
            -search(self, child, depth, -beta, -alpha, true)
        } else {
            -quiesce(self, child, -beta, -alpha, self.may_extend)
        }
    }

    /// The score of a move. One that is not expected to be best has to prove itself in a narrow
    /// window first, and perhaps at a reduced depth.
    #[inline(always)]
    pub(super) fn try_move(
        &mut self,
        child: &Node,
        depth: i32,
        reduction: i32,
        doubt: bool,
        alpha: i32,
        beta: i32,
    ) -> i32 {
        if doubt {
            let mut score = self.descend(child, depth - reduction, alpha, alpha + 1);
            if score > alpha && reduction > 0 {
                score = self.descend(child, depth, alpha, alpha + 1);
            }
            if score <= alpha || score >= beta {
                return score;
            }
        }
        self.descend(child, depth, alpha, beta)
    }
}

out_of_line! {
    /// The value of a node within a window.
    fn search(
        searcher: &mut Searcher<'_, S>,
        node: &Node,
        depth: i32,
        alpha: i32,
        beta: i32,
        may_prune: bool,
    ) -> i32 = search_node;
}

#[inline(always)]
fn search_node<S: Spec>(
    searcher: &mut Searcher<'_, S>,
    node: &Node,
    depth: i32,
    alpha: i32,
    beta: i32,
    may_prune: bool,
) -> i32 {
    let position = &node.position;
    let key = position.key();
    searcher.table.prefetch(key);
    if searcher.visit() {
        return 0;
    }
    let mut moves = MoveList::default();
    searcher.spend(movegen::generate::<S>(position, &mut moves));
    let Some(&first) = moves.first() else { return node.final_score::<S>() };
    if searcher.is_draw(node) {
        return 0;
    }
    if node.pieces::<S>() <= searcher.tables.pieces
        && let Some(score) = searcher.solved(node, depth, alpha, beta)
    {
        return score;
    }
    if WIN - node.ply - 1 <= alpha {
        return alpha;
    }
    if node.ply >= MAX_PLY {
        return searcher.evaluate(node);
    }
    if moves.len() == 1 {
        // A forced capture costs no depth. A forced step does: a blocked side has no end of them.
        searcher.path.push(key);
        let score = searcher.descend(
            &node.child::<S>(first),
            depth - i32::from(!first.is_capture()),
            alpha,
            beta,
        );
        searcher.path.pop();
        return score;
    }

    let is_principal = beta - alpha > 1;
    let may_prune = may_prune && !is_principal && beta.abs() < MAX_EVALUATION;
    let parameters = searcher.parameters;
    // This comes before the look into the table, whose entry is still on its way from memory.
    let is_threatened = movegen::is_threatened::<S>(position) && !first.is_capture();
    let is_shallow = depth <= parameters.reverse_futility_depth;
    let is_wanted = parameters.threat_margin.is_some() || is_shallow && !is_threatened;
    let evaluation = match may_prune && is_wanted && !first.is_capture() {
        true => Some(searcher.evaluate(node)),
        false => None,
    };
    let mut stored = searcher.table.get(key);
    if let Some(entry) = stored
        && i32::from(entry.depth) >= depth
        && !is_principal
        && searcher.is_in_time(node, entry.score.into())
    {
        let score = score::nearer(entry.score.into(), -node.ply);
        if entry.bound != if score >= beta { Bound::Upper } else { Bound::Lower } {
            return score;
        }
    }

    // Reverse futility pruning.
    if is_shallow && let Some(value) = evaluation {
        let threat = parameters.threat_margin.unwrap_or(0) * i32::from(is_threatened);
        let margin = parameters.reverse_futility_base + parameters.reverse_futility_margin * depth;
        if value - margin - threat >= beta {
            return value - margin - threat;
        }
    }
    // ProbCut.
    if may_prune
        && depth >= parameters.probcut_depth
        && evaluation.is_none_or(|value| value >= beta)
    {
        let margin = parameters.probcut_margin * depth;
        let shallow = depth * parameters.probcut_percent / 100;
        let score = search(searcher, node, shallow, beta + margin - 1, beta + margin, false);
        if score >= beta + margin {
            return if score > MAX_EVALUATION { score } else { score - margin };
        }
        if stored.is_none() {
            stored = searcher.table.get(key);
        }
    }

    // Razoring and futility pruning.
    let calm = evaluation.filter(|_| !is_threatened);
    let is_hopeless = calm
        .zip(parameters.razoring_margin)
        .is_some_and(|(value, margin)| value + margin * depth <= alpha);
    let depth = depth - i32::from(is_hopeless && depth >= 2);
    let futile_score = calm
        .map(|value| value + parameters.futility_margin * depth)
        .filter(|&score| depth <= parameters.futility_depth && score <= alpha);

    searcher.path.push(key);
    let at =
        Situation { position, before: node.before, has_context: parameters.has_context_history };
    let reducer = Reducer {
        depth,
        is_principal,
        is_threatened,
        has_table_move: stored.is_some(),
        shortfall: evaluation.map_or(0, |value| alpha - value),
    };
    let mut picker = Picker::new(moves.len(), stored.map(|entry| entry.best));
    let (mut best, mut best_index, mut tried) = (-WIN, 0, 0);
    while let Some(index) = picker.pick::<S>(&moves, at, searcher.history) {
        let mv = moves[index];
        let child = node.child::<S>(mv);
        let is_quiet = !mv.is_capture() && !mv.crowns();
        if let Some(score) = futile_score
            && is_quiet
            && best > -MAX_EVALUATION
            && !movegen::can_capture::<S>(&child.position)
        {
            best = best.max(score.min(best + FUTILE_GAIN));
            picker.skip(index);
            continue;
        }
        let reduction = match is_quiet && tried > 0 {
            true => reducer.plies(parameters, tried, picker.history()),
            false => 0,
        };
        let score =
            searcher.try_move(&child, depth - 1, reduction, tried > 0, alpha.max(best), beta);
        tried += 1;
        if score > best {
            best = score;
            if score > alpha || tried == 1 {
                best_index = index;
            }
        }
        if best >= beta || searcher.stopped {
            break;
        }
    }
    searcher.path.pop();
    if searcher.stopped {
        return best;
    }

    if best >= beta && !moves[best_index].is_capture() {
        let bonus = (16 * depth + parameters.history_bonus) * depth;
        searcher.history.reward::<S>(at, moves[best_index], bonus);
        let malus = bonus * parameters.history_malus / 256;
        for index in picker.earlier() {
            searcher.history.reward::<S>(at, moves[index], -malus);
        }
    }
    let bound = match best {
        _ if best >= beta => Bound::Lower,
        _ if best > alpha => Bound::Exact,
        _ => Bound::Upper,
    };
    let score = score::nearer(best, node.ply) as i16;
    searcher.table.put(key, Entry { score, depth: depth as u8, bound, best: best_index as u8 });
    best
}

out_of_line! {
    /// The value of a node past the nominal depth. Only captures are followed, and the side to
    /// move may stand pat only if it has a legal move that is none. If it `may_extend`, a side that
    /// is threatened gets one more move; a line has one such extension at most.
    fn quiesce(
        searcher: &mut Searcher<'_, S>,
        node: &Node,
        alpha: i32,
        beta: i32,
        may_extend: bool,
    ) -> i32 = quiesce_node;
}

#[inline(always)]
fn quiesce_node<S: Spec>(
    searcher: &mut Searcher<'_, S>,
    node: &Node,
    alpha: i32,
    beta: i32,
    may_extend: bool,
) -> i32 {
    let position = &node.position;
    let can_capture = movegen::can_capture::<S>(position);
    if may_extend && !can_capture && movegen::is_threatened::<S>(position) {
        searcher.may_extend = false;
        let score = search(searcher, node, 1, alpha, beta, true);
        searcher.may_extend = true;
        return score;
    }
    if searcher.visit() {
        return 0;
    }
    if !movegen::can_move::<S>(position) {
        return node.final_score::<S>();
    }
    if searcher.is_draw(node) {
        return 0;
    }
    if node.pieces::<S>() <= searcher.tables.pieces
        && let Some(score) = searcher.solved(node, 0, alpha, beta)
    {
        return score;
    }
    if !can_capture || node.ply >= MAX_PLY {
        return searcher.evaluate(node);
    }

    let mut moves = MoveList::default();
    searcher.spend(movegen::generate_by_call::<S>(position, &mut moves));
    let may_decline = !S::RULES.must_capture && moves.iter().any(|mv| !mv.is_capture());
    let mut best = if may_decline { searcher.evaluate(node) } else { -WIN };
    for &mv in &moves {
        if best >= beta {
            break;
        }
        if !may_decline || mv.is_capture() {
            let child = node.child::<S>(mv);
            best = best.max(-quiesce(searcher, &child, -beta, -alpha.max(best), false));
        }
    }
    best
}
