//! Games of the engine against itself.

use std::sync::Arc;

use damier_core::{Color, Game, Variant, movegen, with_spec};
use damier_engine::{Engine, Limits, eval::Weights};
use fastrand::Rng;
use indicatif::ProgressBar;
use rayon::prelude::*;

use crate::samples::Sample;

/// How far a position's target follows what came after it, rather than its own search.
const TD_LAMBDA: f32 = 0.8;
/// The share of moves that are made at random, so that bad positions are seen too.
const EXPLORATION: f32 = 0.03;
/// An expectation this near to a win, this many plies in a row, ends most games.
const DECIDED: f32 = 0.03;
const DECIDED_PLIES: u32 = 4;
/// The share of games that go on to the end by the rules, so that winning is learned too.
const PLAYED_OUT: f32 = 0.15;
/// The other games also end after this many king moves in a row.
const SHUFFLING: usize = 16;
/// Longer games teach nothing more, and their last position is taken for a draw.
const MAX_PLIES: usize = 400;
/// Searches this short gain more from a table that stays in the cache than from a large one.
const TABLE_BYTES: usize = 1 << 18;

/// How games are played.
#[derive(Clone, Copy)]
pub struct Conditions {
    pub variant: Variant,
    pub nodes: u64,
    pub seed: u64,
}

pub fn engine(weights: &Arc<Weights>) -> Engine {
    let mut engine = Engine::with_memory(1, TABLE_BYTES);
    engine.use_weights(weights.clone());
    engine
}

/// White's share of the point, if the game is over.
fn result(game: &Game) -> Option<f32> {
    match game.outcome() {
        Some(outcome) => {
            Some(outcome.winner().map_or(0.5, |winner| f32::from(winner == Color::White)))
        }
        None => (game.history().len() >= MAX_PLIES).then_some(0.5),
    }
}

impl Conditions {
    pub fn rng(self, game: u64) -> Rng {
        Rng::with_seed(self.seed << 32 | game).fork()
    }

    pub fn opening(self, rng: &mut Rng, plies: u32) -> Game {
        let mut game = Game::new(self.variant);
        for _ in 0..plies {
            rng.choice(game.legal_moves().iter()).inspect(|&&mv| game.play_unchecked(mv));
        }
        game
    }

    pub fn limits(self) -> Limits {
        Limits { nodes: Some(self.nodes), hurry: true, ..Limits::default() }
    }

    fn game(self, engine: &mut Engine, weights: &Weights, mut rng: Rng) -> Vec<Sample> {
        engine.new_game(rng.u64(..));
        let plies = rng.u32(2..=10);
        let (mut game, plays_out) = (self.opening(&mut rng, plies), rng.f32() < PLAYED_OUT);
        // Each quiet position, White's expectation, and whether a random move came after it.
        let mut seen = Vec::new();
        let mut decided = 0;
        let mut target = loop {
            if let Some(result) = result(&game) {
                break result;
            }
            let (position, moves) = (*game.position(), game.position().legal_moves());
            if moves.len() == 1 && moves[0].is_capture() {
                game.play_unchecked(moves[0]);
                continue;
            }
            let limits = Limits { hurry: false, ..self.limits() };
            let found = engine.search(&game, limits, &mut ()).expect("the game is not over");
            let white = weights.expectation(if position.turn() == Color::White {
                found.score
            } else {
                -found.score
            });
            let explores = rng.f32() < EXPLORATION;
            seen.push((position, white, explores));
            decided = if white.min(1.0 - white) < DECIDED { decided + 1 } else { 0 };
            let shuffles =
                usize::from(damier_core::raw::RawGame::counters(&game).king_moves) >= SHUFFLING;
            if !plays_out && decided >= DECIDED_PLIES {
                break white.round();
            } else if !plays_out && shuffles {
                break (white + 0.5) / 2.0;
            }
            game.play_unchecked(if explores {
                moves[rng.usize(..moves.len())]
            } else {
                found.best()
            });
        };
        let samples = seen.iter().rev().filter_map(|&(position, white, explores)| {
            target = if explores { white } else { white + TD_LAMBDA * (target - white) };
            let own = if position.turn() == Color::White { target } else { 1.0 - target };
            let captures = with_spec!(self.variant, S => movegen::can_capture::<S>(&position));
            (!captures).then(|| Sample::new(&position, own))
        });
        samples.collect()
    }

    /// The quiet positions of so many games. They are the same on any number of threads.
    pub fn self_play(self, weights: &Arc<Weights>, games: u64, bar: &ProgressBar) -> Vec<Sample> {
        let play = |engine: &mut Engine, index| {
            bar.inc(1);
            self.game(engine, weights, self.rng(index))
        };
        (0..games).into_par_iter().map_init(|| engine(weights), play).flatten_iter().collect()
    }
}
