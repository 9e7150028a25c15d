//! The nodes of a search tree. Their edges lie in blocks of eight, field by field, so that a block
//! is weighed with a few vector instructions and no branch.

use std::ops::Range;

use damier_core::{Move, Position, raw, rules::Spec};
use wide::{f32x8, u16x8};

use crate::{Encoding, options::Options};

pub(crate) const LANES: usize = 8;

/// The highest lane. That of the library holds SSE instructions, which are slow amid AVX.
#[inline(always)]
pub(crate) fn highest(lanes: f32x8) -> f32 {
    let higher = |a: f32, b: f32| if a > b { a } else { b };
    let [a, b, c, d, e, f, g, h] = lanes.to_array();
    higher(higher(higher(a, e), higher(c, g)), higher(higher(b, f), higher(d, h)))
}

/// Up to eight edges of a node. A node with more goes on in the next block.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(crate) struct Block {
    pub(crate) priors: [f32; LANES],
    pub(crate) visits: [i32; LANES],
    /// The sums of the values for the side that makes the move.
    pub(crate) sums: [f32; LANES],
    /// The first block of the node that each edge leads to, which is always a later one; or 0.
    pub(crate) below: [u32; LANES],
    /// A lane without an edge repeats the first action.
    pub(crate) actions: [u16; LANES],
    /// In the first block of a node, the value that it got as a leaf.
    pub(crate) own_value: f32,
    /// The node's edges from this block on.
    left: u32,
    moves: Moves,
}

/// How the actions of a block become moves.
#[derive(Clone, Copy)]
enum Moves {
    Short {
        jumps: bool,
    },
    /// They are in the tree's list, from this index on.
    Listed(u32),
}

impl Block {
    /// Which lanes hold an edge.
    #[inline(always)]
    pub(crate) fn used(&self) -> f32x8 {
        f32x8::from_array([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]).simd_lt(self.left as f32)
    }

    /// Whether the node goes on in the next block.
    #[inline(always)]
    pub(crate) fn goes_on(&self) -> bool {
        self.left as usize > LANES
    }

    /// The mean value of an edge; 0 if it has not been tried.
    #[inline(always)]
    pub(crate) fn value(&self, lane: usize) -> f32 {
        self.sums[lane] / self.visits[lane].max(1) as f32
    }
}

/// The root is at block 0. An edge is named by its block times [`LANES`] plus its lane.
#[derive(Default)]
pub(crate) struct Nodes {
    pub(crate) blocks: Vec<Block>,
    listed: Vec<Move>,
}

impl Nodes {
    pub(crate) fn clear(&mut self) {
        self.blocks.clear();
        self.listed.clear();
    }

    /// Makes room for the nodes of a usual simulation, and says whether there was memory for it.
    #[inline(always)]
    pub(crate) fn make_room(&mut self) -> bool {
        const BLOCKS: usize = 8;
        self.blocks.capacity() - self.blocks.len() >= BLOCKS
            || self.blocks.try_reserve(BLOCKS).is_ok()
                && self.listed.try_reserve(self.listed.len()).is_ok()
    }

    /// Starts to fetch a block, or the room for the next.
    #[inline(always)]
    pub(crate) fn prefetch(&self, block: usize) {
        raw::prefetch(self.blocks.as_ptr().wrapping_add(block));
    }

    /// The number of edges of the node that begins at a block.
    #[inline(always)]
    pub(crate) fn width(&self, node: usize) -> usize {
        self.blocks[node].left as usize
    }

    /// The blocks of a node.
    pub(crate) fn span(&self, node: usize) -> Range<usize> {
        node..node + self.width(node).div_ceil(LANES)
    }

    /// Each edge of a node that has been tried, with its block and its lane.
    pub(crate) fn tried(&self, node: usize) -> impl Iterator<Item = (usize, &Block, usize)> {
        let width = self.blocks.get(node).map_or(0, |block| block.left as usize);
        let edges = node * LANES..node * LANES + width;
        let edges = edges.map(|edge| (edge, &self.blocks[edge / LANES], edge % LANES));
        edges.filter(|&(_, block, lane)| block.visits[lane] > 0)
    }

    /// Adds a node that no edge leads to yet, and gives its first block.
    #[inline(always)]
    pub(crate) fn add(&mut self, options: &Options) -> usize {
        let (node, width) = (self.blocks.len(), options.len());
        let mut first = 0;
        while first < width {
            let (left, mut moves) = (width - first, Moves::Short { jumps: options.jumps() });
            let actions = u16x8::from_array(options.eight_from(first));
            let used = u16x8::from_array([0, 1, 2, 3, 4, 5, 6, 7]).simd_lt(left as u16);
            let actions = used.select(actions, options.get(first).into()).into();
            if let Some(listed @ [_, ..]) = options.listed().get(first..) {
                moves = Moves::Listed(self.listed.len() as u32);
                self.listed.extend(listed.iter().take(LANES).map(|&(_, mv)| mv));
            }
            self.blocks.push(Block {
                priors: [1.0; LANES],
                visits: [0; LANES],
                sums: [0.0; LANES],
                below: [0; LANES],
                actions,
                own_value: 0.0,
                left: left as u32,
                moves,
            });
            first += LANES;
        }
        node
    }

    /// The move of an edge that leaves a position.
    #[inline(always)]
    pub(crate) fn move_of<S: Spec>(
        &self,
        edge: usize,
        encoding: &Encoding,
        position: &Position,
    ) -> Move {
        let (block, lane) = (&self.blocks[edge / LANES], edge % LANES);
        match block.moves {
            Moves::Short { jumps } => {
                encoding.short_move::<S>(position, block.actions[lane], jumps)
            }
            Moves::Listed(first) => self.listed[first as usize + lane],
        }
    }

    /// Makes a node the root, and drops all that is not below it, in one sweep and in place.
    pub(crate) fn keep(&mut self, root: usize) {
        /// A block that is dropped, and one that is kept though no edge leads to it.
        const DROPPED: usize = usize::MAX;
        const UNLINKED: usize = usize::MAX - 1;
        let mut links = vec![DROPPED; self.blocks.len()];
        links[root] = UNLINKED;
        let (mut kept, mut kept_moves) = (0, 0);
        for index in root..self.blocks.len() {
            match links[index] {
                DROPPED => continue,
                UNLINKED => {}
                edge => self.blocks[edge / LANES].below[edge % LANES] = kept as u32,
            }
            let mut block = self.blocks[index];
            for (lane, below) in block.below.into_iter().enumerate() {
                links[below as usize] = kept * LANES + lane;
            }
            if block.goes_on() {
                links[index + 1] = UNLINKED;
            }
            if let Moves::Listed(first) = block.moves {
                let (first, count) = (first as usize, LANES.min(block.left as usize));
                self.listed.copy_within(first..first + count, kept_moves);
                block.moves = Moves::Listed(kept_moves as u32);
                kept_moves += count;
            }
            self.blocks[kept] = block;
            kept += 1;
        }
        self.blocks.truncate(kept);
        self.listed.truncate(kept_moves);
    }
}
