//! PUCT for one game. A simulation is two calls, so that a network can value the leaf in between.

use std::ops::Range;

use damier_core::{
    Game, Move, MoveList, Outcome, Position, movegen, raw::RawGame, rules::Spec, with_spec,
};
use fastrand::Rng;
use multiversion::multiversion;
use rand::{SeedableRng, rngs::SmallRng};
use rand_distr::{Distribution, Gamma};

use crate::value_for;

/// A move that has not been tried is taken to be this much worse than its position.
const FIRST_PLAY_DOUBT: f32 = 0.2;
/// A playout of this many plies is a draw.
const MAX_PLAYOUT: u32 = 1000;

/// How a search explores.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// The weight of a move's prior against its value.
    pub exploration: f32,
    /// The share of Dirichlet noise in the root's priors.
    pub noise: f32,
    /// That noise's concentration; the smaller, the fewer moves get it.
    pub alpha: f32,
}

impl Default for Tuning {
    fn default() -> Tuning {
        Tuning { exploration: 1.5, noise: 0.0, alpha: 1.0 }
    }
}

#[derive(Clone)]
struct Edge {
    mv: Move,
    prior: f32,
    stats: Stats,
}

/// What is known of the position after a move.
#[derive(Clone, Default)]
struct Stats {
    visits: u32,
    /// The sum of its values for the side that made the move.
    sum: f32,
    /// Its own edges; none until it has been expanded.
    edges: Range<u32>,
}

impl Stats {
    #[inline(always)]
    fn edges(&self) -> Range<usize> {
        self.edges.start as usize..self.edges.end as usize
    }

    #[inline(always)]
    fn value(&self) -> f32 {
        self.sum / self.visits.max(1) as f32
    }
}

/// A search tree that keeps what it can of itself from one position to the next.
pub struct Tree {
    tuning: Tuning,
    dice: Rng,
    game: Game,
    root: Stats,
    edges: Vec<Edge>,
    noise: Vec<f32>,
    /// The simulations that are still to be made.
    left: u32,
    /// The edges down to the leaf that waits for its value, and its game.
    path: Vec<usize>,
    leaf: Game,
}

impl Tree {
    /// An empty tree for a game.
    pub fn new(game: &Game, tuning: Tuning, seed: u64) -> Tree {
        let (game, leaf, dice) = (game.clone(), game.clone(), Rng::with_seed(seed));
        Tree {
            tuning,
            dice,
            game,
            leaf,
            root: Stats::default(),
            edges: Vec::new(),
            noise: Vec::new(),
            left: 0,
            path: Vec::new(),
        }
    }

    /// What is known of a game that lies up to so many plies below a node.
    fn find(&self, node: &Stats, at: &Game, wanted: &Game, plies: u32) -> Option<Stats> {
        if at.position() == wanted.position() && at.counters() == wanted.counters() {
            return Some(node.clone());
        }
        self.edges[node.edges()].iter().filter(|edge| plies > 0 && edge.stats.visits > 0).find_map(
            |edge| {
                let mut after = Game::resume(*at.position(), at.counters());
                after.play_unchecked(edge.mv);
                self.find(&edge.stats, &after, wanted, plies - 1)
            },
        )
    }

    /// Begins a search of a game that has a legal move. If it is the game before, or one or two
    /// plies further, the part of the tree below it is kept.
    pub fn begin(&mut self, game: &Game, simulations: u32) {
        let mut root = self.find(&self.root, &self.game, game, 2).unwrap_or_default();
        let mut kept = Vec::with_capacity(self.edges.len());
        let copy = |below: Range<usize>, kept: &mut Vec<Edge>| {
            kept.extend_from_slice(&self.edges[below.clone()]);
            (kept.len() - below.len()) as u32..kept.len() as u32
        };
        root.edges = copy(root.edges(), &mut kept);
        let mut next = 0;
        while next < kept.len() {
            kept[next].stats.edges = copy(kept[next].stats.edges(), &mut kept);
            next += 1;
        }
        self.left = simulations + u32::from(root.edges.is_empty());
        (self.root, self.edges, self.game) = (root, kept, game.clone());
        self.game.forget();
        self.draw_noise();
    }

    fn draw_noise(&mut self) {
        self.noise.clear();
        if let Ok(gamma) = Gamma::new(self.tuning.alpha, 1.0)
            && self.tuning.noise > 0.0
        {
            let draws = gamma.sample_iter(SmallRng::seed_from_u64(self.dice.u64(..)));
            self.noise.extend(draws.take(self.root.edges.len()).map(|draw: f32| draw.max(1e-30)));
            let sum: f32 = self.noise.iter().sum();
            self.noise.iter_mut().for_each(|share| *share /= sum);
        }
    }

    #[inline(always)]
    fn most_urgent(&self, node: &Stats, noise: &[f32]) -> usize {
        let (untried, weight) = (
            -node.value() - FIRST_PLAY_DOUBT,
            self.tuning.exploration * (node.visits as f32).sqrt(),
        );
        let mut best = (f32::NEG_INFINITY, 0);
        for (index, Edge { prior, stats, .. }) in self.edges[node.edges()].iter().enumerate() {
            let prior = noise
                .get(index)
                .map_or(*prior, |noise| prior + self.tuning.noise * (noise - prior));
            let value = std::hint::select_unpredictable(stats.visits == 0, untried, stats.value());
            let urgency = value + weight * prior / (1 + stats.visits) as f32;
            best = std::hint::select_unpredictable(urgency > best.0, (urgency, index), best);
        }
        node.edges().start + best.1
    }

    /// Adds a value, for the side to move in the leaf, to all that led there.
    #[inline(always)]
    fn back_up(&mut self, mut value: f32) {
        for &edge in self.path.iter().rev() {
            value = -value;
            let stats = &mut self.edges[edge].stats;
            (stats.visits, stats.sum) = (stats.visits + 1, stats.sum + value);
        }
        (self.root.visits, self.root.sum, self.left) =
            (self.root.visits + 1, self.root.sum - value, self.left - 1);
    }

    /// Goes down to a leaf that needs a value, and lists its moves; `None` once all simulations have
    /// been made. Ends of the game that it meets on the way count at once.
    #[inline(always)]
    pub(crate) fn descend<S: Spec>(&mut self, moves: &mut MoveList) -> Option<&Position> {
        while self.left > 0 {
            self.leaf.copy_from(&self.game);
            self.path.clear();
            let (mut node, mut noise) = (&self.root, &self.noise[..]);
            while !node.edges.is_empty() {
                let edge = self.most_urgent(node, noise);
                self.leaf.advance::<S>(self.edges[edge].mv);
                self.path.push(edge);
                (node, noise) = (&self.edges[edge].stats, &[]);
            }
            match self.skip_forced_moves::<S>(moves) {
                Some(outcome) => self.back_up(value_for(self.leaf.position().turn(), outcome.winner())),
                None => return Some(self.leaf.position()),
            }
        }
        None
    }

    /// Goes on from a new leaf for as long as a capture is the only move: nothing needs to be
    /// weighed there, and the middle of an exchange is hard to value. It gives the game's end, or
    /// leaves the legal moves in `moves`.
    #[inline(always)]
    fn skip_forced_moves<S: Spec>(&mut self, moves: &mut MoveList) -> Option<Outcome> {
        loop {
            let last = self.path.last().copied();
            if let Some(outcome) = last.and_then(|_| self.leaf.ending::<S>()) {
                return Some(outcome);
            }
            movegen::generate::<S>(self.leaf.position(), moves);
            let (Some(last), &[mv]) = (last, &moves[..]) else { return None };
            if !mv.is_capture() {
                return None;
            }
            let next = self.edges.len();
            self.edges[last].stats.edges = next as u32..next as u32 + 1;
            self.edges.push(Edge { mv, prior: 1.0, stats: Stats::default() });
            self.path.push(next);
            self.leaf.advance::<S>(mv);
        }
    }

    /// Gives the waiting leaf its moves with their priors, and its value for the side to move.
    #[inline(always)]
    pub(crate) fn expand(&mut self, moves: impl Iterator<Item = (Move, f32)>, value: f32) {
        let first = self.edges.len() as u32;
        self.edges.extend(moves.map(|(mv, prior)| Edge { mv, prior, stats: Stats::default() }));
        let edges = first..self.edges.len() as u32;
        match self.path.last() {
            Some(&edge) => self.edges[edge].stats.edges = edges,
            None => {
                self.root.edges = edges;
                self.draw_noise();
            }
        }
        self.back_up(value);
    }

    /// Makes up to so many of the simulations with random playouts, and says whether any are left.
    pub fn play_out(&mut self, simulations: u32) -> bool {
        with_spec!(self.game.position().variant(), S => play_out::<S>(self, simulations));
        self.left > 0
    }

    /// The root's moves that have been tried, with their visits and their mean values.
    pub fn tried(&self) -> impl Iterator<Item = (Move, u32, f32)> {
        let tried = self.edges[self.root.edges()].iter().filter(|edge| edge.stats.visits > 0);
        tried.map(|edge| (edge.mv, edge.stats.visits, edge.stats.value()))
    }

    /// The move with the most visits, and among those the best value.
    pub fn best(&self) -> Option<Move> {
        let rank = |edge: &&Edge| (edge.stats.visits, (edge.stats.value() * 1e6) as i32);
        self.edges[self.root.edges()].iter().max_by_key(rank).map(|edge| edge.mv)
    }

    /// The mean value of the simulations for the side to move.
    pub fn value(&self) -> f32 {
        -self.root.value()
    }

    pub(crate) fn position(&self) -> &Position {
        self.game.position()
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn play_out<S: Spec>(tree: &mut Tree, simulations: u32) {
    let (mut options, mut moves) = (MoveList::default(), MoveList::default());
    for _ in 0..simulations {
        let Some(&position) = tree.descend::<S>(&mut options) else { return };
        let mut value = 0.0;
        for _ in 0..MAX_PLAYOUT {
            movegen::generate::<S>(tree.leaf.position(), &mut moves);
            tree.leaf.advance::<S>(moves[tree.dice.usize(..moves.len())]);
            if let Some(outcome) = tree.leaf.ending::<S>() {
                value = value_for(position.turn(), outcome.winner());
                break;
            }
        }

        tree.dice.shuffle(&mut options);
        tree.expand(options.iter().map(|&mv| (mv, 1.0 / options.len() as f32)), value);
    }
}
