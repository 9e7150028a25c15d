//! PUCT for one game. A simulation is two calls, so that a network can value the leaf in between.

mod parallel;

use std::{hint::select_unpredictable, sync::Arc};

use damier_core::{
    Game, Move, MoveList, Outcome, Position, movegen, raw::RawGame, rules::Spec, with_spec,
};
use fastrand::Rng;
use multiversion::multiversion;
use rand::{SeedableRng, rngs::SmallRng};
use rand_distr::{Distribution, Gamma};
use smallvec::SmallVec;
use wide::{f32x8, i32x8};

use self::parallel::Waiting;
use crate::{
    DrawCounts, Encoding, Gumbel,
    gumbel::Halving,
    nodes::{Block, LANES, Nodes, highest},
    options::Options,
    value_for,
};

/// First play urgency: a move that has not been tried is taken to be this much worse than its position.
const FPU_REDUCTION: f32 = 0.2;
/// A playout of this many plies is a draw.
const MAX_PLAYOUT: u32 = 1000;
/// Without a network, priors differ by up to this share, so that chance orders the moves.
const JITTER: f32 = 0.01;

/// How a search explores.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// The weight of a move's prior against its value.
    pub exploration: f32,
    /// The share of Dirichlet noise in the root's priors.
    pub noise: f32,
    /// That noise's concentration; the smaller, the fewer moves get it.
    pub alpha: f32,
    /// The share of a position's value that is its best move's, and not the mean of all.
    pub minimax: f32,
    /// With these, the root has a Gumbel search.
    pub gumbel: Option<Gumbel>,
}

impl Default for Tuning {
    fn default() -> Tuning {
        Tuning { exploration: 1.5, noise: 0.0, alpha: 1.0, minimax: 0.0, gumbel: None }
    }
}

/// The simulations that have passed a node, and the sum of their values for the side that moved
/// there.
#[derive(Clone, Copy, Default)]
struct Tally {
    visits: i32,
    sum: f32,
}

impl Tally {
    #[inline(always)]
    fn of(block: &Block, lane: usize) -> Tally {
        Tally { visits: block.visits[lane], sum: block.sums[lane] }
    }

    /// The mean value for the side to move.
    #[inline(always)]
    fn value(self) -> f32 {
        -self.sum / self.visits.max(1) as f32
    }
}

/// A search tree that keeps what it can of itself from one position to the next.
pub struct Tree {
    encoding: Arc<Encoding>,
    tuning: Tuning,
    rng: Rng,
    game: Game,
    root: Tally,
    nodes: Nodes,
    /// The root's priors with their noise, if there is any.
    noisy: Vec<[f32; LANES]>,
    halving: Option<Box<Halving>>,
    /// Simulations that have been set aside, so that several leaves are valued at once.
    waiting: Vec<Waiting>,
    /// The simulations that are still to be made.
    left: u32,
    /// Whether the last search was cut short for want of memory.
    out_of_memory: bool,
    /// The simulation in hand: its edges, and the position and the node that they have reached.
    path: SmallVec<[u32; 12]>,
    leaf: Position,
    leaf_counts: DrawCounts,
    reached: usize,
    tally: Tally,
}

impl Tree {
    /// An empty tree for a game of the encoding's variant.
    pub fn new(encoding: Arc<Encoding>, game: &Game, tuning: Tuning, seed: u64) -> Tree {
        Tree {
            encoding,
            tuning,
            rng: Rng::with_seed(seed),
            game: game.clone(),
            root: Tally::default(),
            nodes: Nodes::default(),
            noisy: Vec::new(),
            halving: tuning.gumbel.map(|options| Halving::new(options).into()),
            waiting: Vec::new(),
            leaf_counts: DrawCounts::default(),
            left: 0,
            out_of_memory: false,
            path: SmallVec::new(),
            leaf: *game.position(),
            reached: 0,
            tally: Tally::default(),
        }
    }

    fn move_of(&self, edge: usize, position: &Position) -> Move {
        with_spec!(position.variant(), S => self.nodes.move_of::<S>(edge, &self.encoding, position))
    }

    /// The node of a game that lies up to so many plies below another.
    fn find(
        &self,
        node: (usize, Tally),
        at: &Game,
        wanted: &Game,
        plies: u32,
    ) -> Option<(usize, Tally)> {
        if at.position() == wanted.position() && at.counters() == wanted.counters() {
            return Some(node);
        }
        let further = plies.checked_sub(1)?;
        self.nodes.tried(node.0).find_map(|(edge, block, lane)| {
            let below = Some(block.below[lane] as usize).filter(|&below| below != 0)?;
            let mut after = Game::resume(*at.position(), at.counters());
            after.play_unchecked(self.move_of(edge, at.position()));
            self.find((below, Tally::of(block, lane)), &after, wanted, further)
        })
    }

    /// Begins a search of a game that has a legal move. If it is the game before, or one or two
    /// plies further, the part of the tree below it is kept.
    pub fn begin(&mut self, game: &Game, simulations: u32) {
        self.drop_waiting();
        let (node, root) = self.find((0, self.root), &self.game, game, 2).unwrap_or_default();
        match root.visits {
            0 => self.nodes.clear(),
            _ => self.nodes.keep(node),
        }
        (self.root, self.left) = (root, simulations + u32::from(root.visits == 0));
        self.out_of_memory = false;
        self.game.copy_from(game);
        self.game.forget();
        self.draw_noise();
    }

    fn draw_noise(&mut self) {
        if let Some(halving) = self.halving.as_mut().filter(|_| self.root.visits > 0) {
            halving.begin(&self.nodes, self.left, &mut self.rng);
        }
        self.noisy.clear();
        let Tuning { noise, alpha, .. } = self.tuning;
        if noise > 0.0
            && self.root.visits > 0
            && let Ok(gamma) = Gamma::new(alpha, 1.0)
        {
            let width = self.nodes.width(0);
            let draws = gamma.sample_iter(SmallRng::seed_from_u64(self.rng.u64(..)));
            let draws: Vec<f32> = draws.take(width).map(|draw: f32| draw.max(1e-30)).collect();
            let sum: f32 = draws.iter().sum();
            let blocks = &self.nodes.blocks[..width.div_ceil(LANES)];
            self.noisy.extend(blocks.iter().map(|block| block.priors));
            for (prior, draw) in self.noisy.as_flattened_mut().iter_mut().zip(draws) {
                *prior += noise * (draw / sum - *prior);
            }
        }
    }

    #[inline(always)]
    fn most_urgent(&self, node: usize, tally: Tally) -> usize {
        let untried = tally.value() - FPU_REDUCTION;
        let weight = self.tuning.exploration * (tally.visits as f32).sqrt();
        let (mut index, mut best) = (node, (f32::NEG_INFINITY, node * LANES));
        loop {
            let block = &self.nodes.blocks[index];
            let priors = f32x8::from_array(*self.noisy.get(index).unwrap_or(&block.priors));
            let visits = i32x8::from_array(block.visits).round_float();
            let values =
                visits.simd_eq(0.0).select(untried.into(), f32x8::from_array(block.sums) / visits);
            let urgencies = values + weight * priors / (visits + 1.0);
            let urgencies = block.used().select(urgencies, f32x8::NEG_INFINITY);
            let top = highest(urgencies);
            let edge =
                index * LANES + urgencies.simd_eq(top).to_bitmask().trailing_zeros() as usize;
            best = select_unpredictable(top > best.0, (top, edge), best);
            if !block.goes_on() {
                return best.1;
            }
            index += 1;
        }
    }

    /// Adds a value, for the side to move in the leaf, to all that led there.
    #[inline(always)]
    fn back_up(&mut self, mut value: f32) {
        for &edge in self.path.iter().rev() {
            let (block, lane) =
                (&mut self.nodes.blocks[edge as usize / LANES], edge as usize % LANES);
            value = -value;
            block.visits[lane] += 1;
            block.sums[lane] += value;
        }
        if self.tuning.minimax > 0.0 {
            self.back_up_minimax();
        }
        self.root = Tally { visits: self.root.visits + 1, sum: self.root.sum - value };
        self.left -= 1;
    }

    /// Values each edge of the path anew from the edges below it, partly by the best of them. A
    /// mean alone takes many simulations to show that a single reply refutes a move.
    #[inline(never)]
    fn back_up_minimax(&mut self) {
        for &edge in self.path.iter().rev() {
            let (block, lane) = (edge as usize / LANES, edge as usize % LANES);
            let node = self.nodes.blocks[block].below[lane] as usize;
            if node == 0 {
                continue;
            }
            let (mut tried, mut visits, mut sum, mut best) = (0, 0, 0.0, -1.0f32);
            for (_, below, lane) in self.nodes.tried(node) {
                tried += 1;
                visits += below.visits[lane];
                sum += below.sums[lane];
                best = best.max(below.value(lane));
            }
            let (own, all) =
                (self.nodes.blocks[node].own_value, self.nodes.blocks[block].visits[lane]);
            let mean = (sum + own * (all - visits) as f32) / all as f32;
            if tried < self.nodes.width(node) {
                best = best.max(mean);
            }
            let value = mean + self.tuning.minimax * (best - mean);
            self.nodes.blocks[block].sums[lane] = -value * all as f32;
        }
    }

    #[inline(always)]
    fn follow<S: Spec>(&self, edge: u32, game: &mut Game) {
        game.advance::<S>(self.nodes.move_of::<S>(edge as usize, &self.encoding, game.position()));
    }

    /// Hangs the node that waits below the last edge of the path.
    #[inline(always)]
    fn link(&mut self) {
        if let Some(&edge) = self.path.last() {
            self.nodes.blocks[edge as usize / LANES].below[edge as usize % LANES] =
                self.reached as u32;
        }
    }

    /// Begins a simulation at the root, if any is left to be made.
    #[inline(always)]
    pub(crate) fn start(&mut self) -> bool {
        self.path.clear();
        (self.reached, self.tally) = (0, self.root);
        if self.left > 0 && !self.nodes.make_room() {
            self.left = 0;
            self.out_of_memory = true;
        }
        self.nodes.prefetch(self.nodes.blocks.len());
        self.left > 0
    }

    pub(crate) fn is_out_of_memory(&self) -> bool {
        self.out_of_memory
    }

    /// Goes down one edge, and says whether the tree goes on from there.
    #[inline(always)]
    pub(crate) fn step(&mut self) -> bool {
        if self.root.visits == 0 {
            return false;
        }
        let edge = match &mut self.halving {
            Some(halving) if self.reached == 0 => halving.next(&self.nodes),
            _ => self.most_urgent(self.reached, self.tally),
        };
        self.path.push(edge as u32);
        let (block, lane) = (&self.nodes.blocks[edge / LANES], edge % LANES);
        (self.reached, self.tally) = (block.below[lane] as usize, Tally::of(block, lane));
        self.nodes.prefetch(self.reached);
        self.reached != 0
    }

    /// Gives a new leaf its node, or says how the game has ended. It goes on for as long as a
    /// capture is the only move: nothing needs to be weighed there, and the middle of an exchange
    /// is hard to value.
    #[inline(always)]
    fn add_leaf<S: Spec>(&mut self, game: &mut Game, options: &mut Options) -> Option<Outcome> {
        loop {
            let is_root = self.path.is_empty();
            if !is_root && let Some(outcome) = game.ending::<S>() {
                return Some(outcome);
            }
            options.find::<S>(&self.encoding, game.position(), &mut []);
            self.reached = self.nodes.add(options);
            if is_root | !options.is_forced_capture() {
                return None;
            }
            self.link();
            let edge = (self.reached * LANES) as u32;
            self.follow::<S>(edge, game);
            self.path.push(edge);
        }
    }

    /// The leaf in hand, which waits for its value: its position, its counts and its edges.
    #[inline(always)]
    pub(crate) fn leaf(&self) -> (&Position, DrawCounts, &[Block]) {
        (&self.leaf, self.leaf_counts, &self.nodes.blocks[self.reached..])
    }

    /// Starts to fetch its edges.
    #[inline(always)]
    pub(crate) fn prefetch_leaf(&self) {
        self.nodes.prefetch(self.reached);
    }

    /// Starts to fetch what [`Tree::expand`] and the next simulation will need.
    #[inline(always)]
    pub(crate) fn prefetch_path(&self) {
        // A fixed number, to save a mispredicted branch; most paths are no longer.
        for index in 0..4 {
            let edge = self.path.get(index.min(self.path.len().wrapping_sub(1)));
            self.nodes.prefetch(edge.map_or(0, |&edge| edge as usize / LANES));
        }
    }

    /// Its edges, whose priors must be set before [`Tree::expand`].
    #[inline(always)]
    pub(crate) fn leaf_edges(&mut self) -> &mut [Block] {
        &mut self.nodes.blocks[self.reached..]
    }

    /// Makes the waiting leaf part of the tree, with its value for the side to move.
    #[inline(always)]
    pub(crate) fn expand(&mut self, value: f32) {
        self.link();
        self.nodes.blocks[self.reached].own_value = value;
        self.back_up(value);
        if self.path.is_empty() {
            self.draw_noise();
        }
    }

    /// Makes up to so many of the simulations with random playouts, and says whether any are left.
    pub fn play_out(&mut self, simulations: u32) -> bool {
        with_spec!(self.game.position().variant(), S => play_out::<S>(self, simulations));
        self.left > 0
    }

    /// The root's actions that have been tried, with their visits and their mean values.
    pub(crate) fn tried(&self) -> impl Iterator<Item = (u16, i32, f32)> {
        let edges = self.nodes.tried(0);
        edges.map(|(_, block, lane)| (block.actions[lane], block.visits[lane], block.value(lane)))
    }

    /// Each action of the root with its share in what the search has found: the improved policy of
    /// a Gumbel search, or else the visits.
    pub(crate) fn policy(&self) -> SmallVec<[(u16, f32); 32]> {
        let Some(halving) = self.halving.as_ref().filter(|_| self.root.visits > 0) else {
            let all = self.tried().map(|(_, visits, _)| visits).sum::<i32>() as f32;
            return self.tried().map(|(action, visits, _)| (action, visits as f32 / all)).collect();
        };
        halving.options.policy(&self.nodes)
    }

    /// What sequential halving has left, or else the edge with the most visits, and among those
    /// the best value.
    fn best_edge(&self) -> Option<usize> {
        let rank = |&(_, block, lane): &(_, &Block, usize)| {
            (block.visits[lane], (block.value(lane) * 1e6) as i32)
        };
        let (most_visited, ..) = self.nodes.tried(0).max_by_key(rank)?;
        self.halving.as_ref().map_or(Some(most_visited), |halving| halving.best(&self.nodes))
    }

    /// The action to play.
    pub(crate) fn best_action(&self) -> Option<u16> {
        self.best_edge().map(|edge| self.nodes.blocks[edge / LANES].actions[edge % LANES])
    }

    /// The move to play.
    pub fn best(&self) -> Option<Move> {
        self.best_edge().map(|edge| self.move_of(edge, self.game.position()))
    }

    /// The mean value of the simulations for the side to move.
    pub fn value(&self) -> f32 {
        self.root.value()
    }
}

/// After the last step: whether a leaf waits for its value. An end of the game counts at once.
/// `game` becomes that of the leaf.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"), attrs(inline(never)))]
#[inline(never)]
pub(crate) fn arrive<S: Spec>(tree: &mut Tree, game: &mut Game, options: &mut Options) -> bool {
    game.copy_from(&tree.game);
    for &edge in &tree.path {
        tree.follow::<S>(edge, game);
    }
    let outcome = tree.add_leaf::<S>(game, options);
    tree.leaf = *game.position();
    tree.leaf_counts = tree.encoding.counts(game);
    let Some(outcome) = outcome else { return true };
    tree.back_up(value_for(tree.leaf.turn(), outcome.winner()));
    false
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn play_out<S: Spec>(tree: &mut Tree, simulations: u32) {
    let (mut options, mut moves) = (Options::default(), MoveList::default());
    let mut game = Game::from(tree.leaf);
    for _ in 0..simulations {
        if !tree.start() {
            return;
        }
        while tree.step() {}
        if !arrive::<S>(tree, &mut game, &mut options) {
            continue;
        }
        let (turn, mut value) = (game.position().turn(), 0.0);
        for _ in 0..MAX_PLAYOUT {
            movegen::generate_by_call::<S>(game.position(), &mut moves);
            game.advance::<S>(moves[tree.rng.usize(..moves.len())]);
            if let Some(outcome) = game.ending::<S>() {
                value = value_for(turn, outcome.winner());
                break;
            }
        }
        for block in &mut tree.nodes.blocks[tree.reached..] {
            for prior in &mut block.priors {
                *prior = (1.0 + JITTER * tree.rng.f32()) / options.len() as f32;
            }
        }
        tree.expand(value);
    }
}
