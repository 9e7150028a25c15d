//! The principal variation search, and the captures at the end of its lines.

use damier_core::{MoveList, movegen, raw::RawPosition, rules::Spec};
use multiversion::multiversion;

use super::{MAX_PLY, Node, Searcher};
use crate::{
    generation::Parameters,
    order::Picker,
    score::{self, MAX_EVALUATION, WIN},
    table::{Bound, Entry},
};

impl<S: Spec> Searcher<'_, S> {
    #[inline(always)]
    fn descend(&mut self, child: &Node, depth: i32, alpha: i32, beta: i32) -> i32 {
        if depth > 0 {
            -search(self, child, depth, -beta, -alpha, true)
        } else {
            -quiesce(self, child, -beta, -alpha)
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

/// How much shallower a quiet move is tried, after `tried` others.
#[inline(always)]
fn reduction(parameters: &Parameters, depth: i32, tried: usize, is_principal: bool) -> i32 {
    if is_principal && depth <= parameters.unreduced_depth {
        return 0;
    }
    let plies =
        (depth.ilog2() as i32 + 1) * (tried + 1).ilog2() as i32 * parameters.reduction_factor / 256;
    (plies - i32::from(is_principal)).clamp(0, depth - 1)
}

/// The value of a node within a window.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn search<S: Spec>(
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
        return searcher.evaluate(position);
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
    // This comes before the look into the table, whose entry is still on its way from memory.
    let may_stand =
        may_prune && depth <= searcher.parameters.reverse_futility_depth && !first.is_capture();
    let standing = if may_stand && !movegen::is_threatened::<S>(position) {
        searcher.evaluate(position) - searcher.parameters.reverse_futility_margin * depth
    } else {
        i32::MIN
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

    if standing >= beta {
        return standing;
    }
    if may_prune && depth >= searcher.parameters.probcut_depth {
        let margin = searcher.parameters.probcut_margin * depth;
        let score = search(searcher, node, depth * 2 / 5, beta + margin - 1, beta + margin, false);
        if score >= beta + margin {
            return if score > MAX_EVALUATION { score } else { score - margin };
        }
        if stored.is_none() {
            stored = searcher.table.get(key);
        }
    }

    searcher.path.push(key);
    let turn = position.turn();
    let mut picker =
        Picker::new::<S::Bits>(&moves, turn, stored.map(|entry| entry.best), searcher.history);
    let (mut best, mut best_index, mut tried) = (-WIN, 0, 0);
    while let Some(index) = picker.pick() {
        let mv = moves[index];
        let child = node.child::<S>(mv);
        let is_quiet = !mv.is_capture() && !mv.crowns();
        let reduction =
            if is_quiet { reduction(&searcher.parameters, depth, tried, is_principal) } else { 0 };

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
        searcher.history.reward::<S::Bits>(turn, moves[best_index], 16 * depth * depth);
        for index in picker.earlier() {
            searcher.history.reward::<S::Bits>(turn, moves[index], -16 * depth * depth);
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

/// The value of a node past the nominal depth. Only captures are followed, and the side to
/// move may stand pat only if it has a legal move that is none.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn quiesce<S: Spec>(searcher: &mut Searcher<'_, S>, node: &Node, alpha: i32, beta: i32) -> i32 {
    if searcher.visit() {
        return 0;
    }
    let position = &node.position;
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
    if !movegen::can_capture::<S>(position) || node.ply >= MAX_PLY {
        return searcher.evaluate(position);
    }

    let mut moves = MoveList::default();
    searcher.spend(movegen::generate_by_call::<S>(position, &mut moves));
    let may_decline = !S::RULES.must_capture && moves.iter().any(|mv| !mv.is_capture());
    let mut best = if may_decline { searcher.evaluate(position) } else { -WIN };
    for &mv in &moves {
        if best >= beta {
            break;
        }
        if !may_decline || mv.is_capture() {
            best = best.max(-quiesce(searcher, &node.child::<S>(mv), -beta, -alpha.max(best)));
        }
    }
    best
}
