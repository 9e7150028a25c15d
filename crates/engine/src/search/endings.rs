//! What the search makes of the endgame tables, which know no draw counts.

use damier_core::rules::Spec;
use damier_tables::Value;

use super::{Node, Searcher};
use crate::score::WIN;

impl<S: Spec> Searcher<'_, S> {
    /// The score by the tables. A win that a count would cut short is left to the search.
    #[inline(never)]
    pub(super) fn solved(&mut self, node: &Node) -> Option<i32> {
        let prober = self.endings.as_mut()?;
        let reads = prober.reads();
        let value = prober.probe(&node.position);
        if prober.reads() != reads {
            self.poll();
        }
        let (sign, plies) = match value? {
            Value::Draw => return Some(0),
            Value::Win(plies) => (1, plies),
            Value::Loss(plies) => (-1, plies),
        };
        let holds =
            !outlasts_a_count::<S>(node, plies) && (!self.rehearses || self.rehearse(*node));
        holds.then(|| sign * (WIN - node.ply - i32::from(plies)))
    }

    /// Whether the tables' best line reaches its end before the rules draw it.
    fn rehearse(&mut self, mut node: Node) -> bool {
        while let Some(mv) =
            self.endings.as_mut().and_then(|prober| prober.best_move(&node.position))
        {
            self.poll();
            if node.is_drawn::<S>() || self.stopped {
                return false;
            }
            node = node.child::<S>(mv);
        }
        true
    }
}

/// Whether a count that no move restarts would run out within so many plies.
fn outlasts_a_count<S: Spec>(node: &Node, plies: u16) -> bool {
    node.counters
        .running(S::RULES)
        .any(|(limit, run)| !limit.count.can_restart() && run + plies > limit.plies)
}
