//! Several leaves of one tree at once. Until its value comes, each counts as a loss for all who
//! chose a move on its way (a virtual loss), so that the next simulation takes another.

use damier_core::{Game, Position, rules::Spec};
use smallvec::SmallVec;

use super::{Tree, arrive};
use crate::{
    DrawCounts,
    nodes::{Block, LANES, Nodes},
    options::Options,
};

/// A simulation that has been set aside.
pub(super) struct Waiting {
    path: SmallVec<[u32; 12]>,
    /// Its leaf's position, counts and node; none if it met another's leaf, and only steers.
    leaf: Option<(Position, DrawCounts, usize)>,
}

/// Adds so many virtual losses to a path.
fn add_losses(nodes: &mut Nodes, path: &[u32], count: i32) {
    for &edge in path {
        let (block, lane) = (&mut nodes.blocks[edge as usize / LANES], edge as usize % LANES);
        block.visits[lane] += count;
        block.sums[lane] -= count as f32;
    }
}

impl Tree {
    fn set_aside(&mut self, leaf: Option<(Position, DrawCounts, usize)>) {
        add_losses(&mut self.nodes, &self.path, 1);
        self.left -= u32::from(leaf.is_some());
        self.waiting.push(Waiting { path: std::mem::take(&mut self.path), leaf });
    }

    /// Forgets the tree if leaves still wait, as it holds their losses.
    pub(super) fn drop_waiting(&mut self) {
        if !std::mem::take(&mut self.waiting).is_empty() {
            self.nodes.clear();
            self.root = Default::default();
        }
    }

    /// Goes down until so many leaves wait, or as many simulations have met one that does.
    pub(crate) fn gather<S: Spec>(
        &mut self,
        leaves: usize,
        game: &mut Game,
        options: &mut Options,
    ) {
        let (mut found, mut collisions) = (0, 0);
        while found < leaves && collisions < leaves {
            let ends_phase = self.halving.as_ref().is_some_and(|own| own.is_between_phases());
            if found > 0 && (ends_phase || self.root.visits == 0) || !self.start() {
                break;
            }
            while self.step() {}
            if self.waiting.iter().any(|other| other.path.last() == self.path.last()) {
                collisions += 1;
                self.halving.iter_mut().for_each(|halving| halving.take_back());
                self.set_aside(None);
            } else if arrive::<S>(self, game, options) {
                found += 1;
                self.set_aside(Some((self.leaf, self.leaf_counts, self.reached)));
            }
        }
    }

    /// The leaves that wait: their positions, their counts and their edges.
    pub(crate) fn waiting_leaves(&self) -> impl Iterator<Item = (&Position, DrawCounts, &[Block])> {
        let leaves = self.waiting.iter().filter_map(|waiting| waiting.leaf.as_ref());
        leaves.map(|(position, counts, node)| {
            (position, *counts, &self.nodes.blocks[self.nodes.span(*node)])
        })
    }

    /// Has `weigh` set the priors of each leaf that waits and give its value, and makes them part of
    /// the tree: all of them, or none.
    pub(crate) fn expand_waiting<E>(
        &mut self,
        mut weigh: impl FnMut(&mut [Block]) -> Result<f32, E>,
    ) -> Result<(), E> {
        let nodes = self.waiting.iter().filter_map(|waiting| waiting.leaf).map(|(.., node)| {
            let span = self.nodes.span(node);
            weigh(&mut self.nodes.blocks[span])
        });
        let values = nodes.collect::<Result<SmallVec<[f32; 32]>, E>>()?;
        let mut waiting = std::mem::take(&mut self.waiting);
        waiting.iter().for_each(|own| add_losses(&mut self.nodes, &own.path, -1));
        let leaves = waiting.drain(..).filter_map(|own| Some((own.path, own.leaf?.2)));
        for (leaf, value) in leaves.zip(values) {
            (self.path, self.reached) = leaf;
            self.left += 1;
            self.expand(value);
        }
        self.waiting = waiting;
        Ok(())
    }
}
