//! Positions that a search evaluates and no game reaches.
//!
//! Weights that learn from games alone misjudge these, and the search then heads for its own
//! errors. So some leaves of searches are played on for a few moves, and learned from too.

use std::sync::Arc;

use damier_core::{Game, Position};
use damier_engine::{Engine, Limits, Observer, eval::Weights};
use damier_selfplay::{Record, SelfPlayer, Settings};
use fastrand::Rng;
use indicatif::ProgressBar;
use rayon::prelude::*;

/// One position of the games in so many is searched for leaves, with so many nodes.
const ROOT_INTERVAL: usize = 100;
const NODES: u64 = 3000;
/// The most leaves that are taken from one search.
const LEAVES: usize = 30;
/// A root is left out if it is decided to within this share of a point.
const DECIDED: f32 = 0.1;
/// A leaf whose value is further than this from the root's seldom decides a move, so only one in
/// so many is considered.
const NEAR: f32 = 0.15;
const FAR_INTERVAL: u8 = 3;

/// Evaluates as the engine would, and notes the leaves.
struct Collector<'a> {
    weights: &'a Weights,
    root: Record,
    leaves: Vec<Position>,
    rng: Rng,
}

impl Observer for Collector<'_> {
    fn evaluates(&self) -> bool {
        true
    }

    fn evaluate(&mut self, position: &Position) -> i32 {
        let Collector { weights, root, leaves, rng } = self;
        let value = (weights.log_odds(position) * f32::from(weights.scale())) as i32;
        let for_root = if position.turn() == root.position.turn() { value } else { -value };
        let gap = weights.expectation(for_root) - weights.expectation(root.score.into());
        if gap.abs() < NEAR || rng.u8(..FAR_INTERVAL) == 0 {
            leaves.push(*position);
        }
        value
    }
}

fn leaves(engine: &mut Engine, weights: &Weights, root: Record, mut rng: Rng) -> Vec<Position> {
    engine.new_game(rng.u64(..));
    let mut collector = Collector { weights, root, leaves: Vec::new(), rng };
    let limits = Limits { nodes: Some(NODES), ..Limits::default() };
    engine.search(&Game::from(root.position), limits, &mut collector);
    collector.rng.choose_multiple(collector.leaves, LEAVES)
}

/// The sidelines of these games' positions: about half as many again.
pub fn play(
    settings: Settings,
    weights: &Arc<Weights>,
    games: &[Record],
    bar: &ProgressBar,
) -> Vec<Record> {
    let is_open =
        |root: &&Record| (weights.expectation(root.score.into()) - 0.5).abs() < 0.5 - DECIDED;
    let roots: Vec<_> = games.iter().step_by(ROOT_INTERVAL).filter(is_open).zip(0..).collect();
    bar.set_length(roots.len() as u64);
    let start = || (settings.engine(weights), SelfPlayer::new(settings, weights));
    let lines = roots.into_par_iter().map_init(start, |(engine, player), (&root, number)| {
        bar.inc(1);
        player.sidelines(&leaves(engine, weights, root, settings.rng(number)), number)
    });
    lines.flatten_iter().collect()
}
