//! What the search makes of the endgame tables, which know no draw counts.

use std::cmp::Reverse;

use damier_core::{Move, rules::Spec};
use damier_tables::{BuiltIn, Endings, Prober, Value};

use super::{Node, Searcher, Shared};
use crate::{
    Generation,
    score::{self, TABLE_WIN, WIN},
};

/// Files of this many pieces are small enough to read at the ends of lines too.
const SMALL_ENDING: u32 = 4;
/// The score of the shortest win that the draw rules take away: still better than a plain draw.
const SPOILED_WIN: i32 = 32;

/// One search's use of the tables.
pub(super) struct Tables<'a> {
    /// Absent while a job that looks at the clock has them.
    endings: Option<Box<Endings<'a>>>,
    /// The pieces of the largest ending; 0 without tables.
    pub(super) pieces: u32,
    /// Whether there is time to prove wins: once a first move is in hand.
    pub(super) may_prove: bool,
    hold_root: bool,
    is_frozen: bool,
}

impl<'a> Tables<'a> {
    /// The built-in endings are for the current engine with its own evaluation.
    pub(super) fn new(
        shared: &Shared,
        files: Option<&'a mut Prober>,
        custom_evaluation: bool,
    ) -> Tables<'a> {
        let (root, is_frozen) = (shared.game.position(), shared.generation == Generation::Frozen);
        let built_in =
            if is_frozen || custom_evaluation { None } else { BuiltIn::of(root.variant()) };
        let endings = Box::new(Endings::new(shared.game, built_in, files));
        let (pieces, hold_root) = (endings.pieces(), endings.holds(root));
        Tables { endings: Some(endings), pieces, may_prove: false, hold_root, is_frozen }
    }
}

/// Puts the greatest share first. As a function of its own, it is compiled once for all variants.
fn order_by_share(moves: &mut [Move], mut shares: Vec<(Option<usize>, Move)>) {
    shares.sort_by_key(|&(share, _)| Reverse(share));
    moves.iter_mut().zip(shares).for_each(|(slot, (_, mv))| *slot = mv);
}

impl<S: Spec> Searcher<'_, S> {
    /// Runs a job on the tables, with a call that counts a node and says when to stop.
    fn with_endings<T>(
        &mut self,
        job: impl FnOnce(&mut Endings, &mut dyn FnMut(u32) -> bool) -> Option<T>,
    ) -> Option<T> {
        let mut endings = self.tables.endings.take()?;
        let result = job(&mut endings, &mut |effort| {
            self.spend(effort);
            self.visit()
        });
        self.spend(endings.take_effort());
        self.tables.endings = Some(endings);
        result
    }

    /// The score by the tables, or `None` to leave the node to the search.
    #[inline(never)]
    pub(super) fn solved(&mut self, node: &Node, depth: i32, alpha: i32, beta: i32) -> Option<i32> {
        let reads_files = depth > 0 || node.ply == 1 || node.pieces::<S>() <= SMALL_ENDING;
        let Tables { may_prove, hold_root, is_frozen, .. } = self.tables;
        let Node { position, counters, ply, .. } = node;
        self.with_endings(|endings, interrupt| {
            let entry = if reads_files {
                endings.probe(position)
            } else {
                endings.probe_built_in(position)
            }?;
            let (sign, plies, floor, ceiling) = match entry.value {
                Value::Draw => return Some(0),
                Value::Win(plies) => (1, plies, alpha, beta),
                Value::Loss(plies) => (-1, plies, -beta, -alpha),
            };
            let distance = ply + i32::from(plies);
            let outlasts = endings.outlasts_a_count(*counters, plies);
            if is_frozen {
                let holds = !outlasts
                    && (!(may_prove && hold_root)
                        || best_line_ends::<S>(endings, *node, interrupt));
                return holds.then_some(sign * (WIN - distance));
            }
            // The draw rules can only make a win worth less, so this is a bound without a proof.
            if WIN - distance <= floor {
                return Some(sign * (WIN - distance));
            }
            let is_worth_a_proof = may_prove && (hold_root || ceiling > TABLE_WIN - distance);
            let proven = if is_worth_a_proof {
                endings.prove(position, *counters, entry, interrupt)
            } else {
                endings.known(position, *counters, entry)
            };
            // Where not every defence can be refuted, all are scored alike, so the longest is played.
            let root_defends = hold_root && (sign > 0) == (ply % 2 == 1);
            match proven {
                Some(true) if root_defends && endings.is_exhausted() => {
                    Some(sign * (TABLE_WIN - distance))
                }
                Some(true) => Some(sign * (WIN - distance)),
                None if !outlasts => Some(sign * (TABLE_WIN - distance)),
                _ if depth > 0 => None,
                _ => Some(sign * (SPOILED_WIN - i32::from(plies) / 8).max(1)),
            }
        })
    }

    /// The best move by the tables, if they hold the node.
    pub(super) fn table_move(&mut self, node: &Node) -> Option<Move> {
        if node.pieces::<S>() > self.tables.pieces {
            return None;
        }
        self.with_endings(|endings, interrupt| {
            Some(endings.ranked_moves(&node.position, interrupt)?.first()?.0)
        })
    }

    /// In a drawn ending all moves that hold score alike, and the first is played. So those go first
    /// after which the greatest share of the replies lose.
    pub(super) fn order_drawing_moves(&mut self, root: &Node, moves: &mut [Move]) {
        if !self.tables.hold_root || self.tables.is_frozen {
            return;
        }
        let shares = self.with_endings(|endings, interrupt| {
            (endings.probe(&root.position)?.value == Value::Draw).then_some(())?;
            let share = |&mv: &Move| {
                let replies = endings.ranked_moves(&root.child::<S>(mv).position, interrupt)?;
                let losing = replies.iter().filter(|(_, next)| matches!(next.value, Value::Win(_)));
                let holds = replies.first().is_some_and(|(_, best)| best.value == Value::Draw);
                Some((holds.then(|| 1000 * losing.count() / replies.len()), mv))
            };
            moves.iter().map(share).collect::<Option<Vec<_>>>()
        });
        order_by_share(moves, shares.unwrap_or_default());
    }

    /// Whether a score of the transposition table, whose keys know no counts, holds at this node.
    #[inline(always)]
    pub(super) fn is_in_time(&self, node: &Node, stored: i32) -> bool {
        score::plies_to_end(stored).is_none_or(|plies| {
            let mut counts = node.counters.running(S::RULES);
            self.tables.is_frozen
                || counts
                    .all(|(limit, run)| run == 0 || u32::from(run) + plies <= limit.plies.into())
        })
    }
}

/// Whether the tables' best line ends before the rules draw it: the frozen levels' test of a win.
fn best_line_ends<S: Spec>(
    endings: &mut Endings,
    mut node: Node,
    interrupt: &mut dyn FnMut(u32) -> bool,
) -> bool {
    while let Some(moves) = endings.ranked_moves(&node.position, interrupt) {
        let Some(&(best, _)) = moves.first() else { return true };
        if node.is_drawn::<S>() {
            break;
        }
        node = node.child::<S>(best);
    }
    false
}
