//! One game of the engine against itself.

use std::sync::Arc;

use damier_core::{
    Color, Game, Move, Position, Variant,
    raw::{RawGame, RawPosition},
};
use damier_engine::{Engine, Limits, eval::Weights};
use fastrand::Rng;

use crate::Record;

/// How far a position's target follows what came after it, rather than its own search.
const TD_LAMBDA: f32 = 0.85;
/// The share of moves that are made at random, so that positions off the best line are seen too.
const EXPLORATION: f32 = 0.04;
/// The share of games whose random moves may be blunders. If all may, most positions have one side
/// a piece ahead, and teach little about level play.
const RECKLESS: f32 = 0.4;
/// In the others, a search of this depth must find that a random move costs at most this share of a
/// point. So many are tried.
const CHECK_DEPTH: u32 = 2;
const MAX_LOSS: f32 = 0.08;
const TRIES: usize = 4;
/// The share of games that go on to the end by the rules, so that winning is learned too.
const PLAYED_OUT: f32 = 0.06;
/// The others end after this many searches in a row that expect a win to within the first margin,
/// or, with kings about, a draw to within the second.
const DECIDED_PLIES: u32 = 4;
const WIN_MARGIN: f32 = 0.05;
const DRAW_MARGIN: f32 = 0.015;
/// They also end after this many king moves in a row.
const SHUFFLING: usize = 12;
/// A sideline ends after this many searches, or one that expects a result to within this margin.
const SIDELINE_STEPS: usize = 3;
const SIDELINE_MARGIN: f32 = 0.08;
/// Longer games teach nothing more, and their last position is taken for a draw.
const MAX_PLIES: usize = 400;

/// All that decides the games of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// The variant.
    pub variant: Variant,
    /// The positions searched for a move, roughly: each search finishes its last depth.
    pub nodes: u64,
    /// The random seed.
    pub seed: u64,
    /// The checksum of the weights.
    pub weights: u32,
}

impl Settings {
    /// Settings for games by these weights, in their variant.
    pub fn new(weights: &Weights, nodes: u64, seed: u64) -> Settings {
        let file = weights.to_bytes();
        let sum = file.last_chunk().map_or(0, |&sum| u32::from_le_bytes(sum));
        Settings { variant: weights.variant(), nodes, seed, weights: sum }
    }

    /// The random numbers of a game.
    pub fn rng(self, game: u64) -> Rng {
        Rng::with_seed(Rng::with_seed(self.seed).u64(..) ^ game).fork()
    }

    /// The limits of each search. A depth about doubles the nodes.
    pub fn limits(self) -> Limits {
        let (enough, most) = (self.nodes - self.nodes / 3, self.nodes.saturating_mul(8));
        Limits { enough_nodes: Some(enough), nodes: Some(most), ..Limits::default() }
    }

    /// An engine for them. Short searches gain most from a table that stays in the cache.
    pub fn engine(self, weights: &Arc<Weights>) -> Engine {
        let bytes = self.nodes.saturating_mul(64).clamp(1 << 17, 1 << 24).next_power_of_two();
        let mut engine = Engine::with_memory(1, bytes as usize);
        engine.use_weights(weights.clone());
        engine
    }
}

/// Plays the games of a run on one thread.
pub struct SelfPlayer {
    settings: Settings,
    weights: Arc<Weights>,
    engine: Engine,
}

/// A searched position, before the game's end is known.
struct Step {
    record: Record,
    /// White's expected share of the point, by the search.
    expectation: f32,
    /// Whether a random move came next.
    explores: bool,
    /// Whether another legal move has the same ends as the best.
    is_ambiguous: bool,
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

impl SelfPlayer {
    /// A player with the weights that the settings were made for.
    pub fn new(settings: Settings, weights: &Arc<Weights>) -> SelfPlayer {
        SelfPlayer { settings, weights: weights.clone(), engine: settings.engine(weights) }
    }

    /// The mover's expected share of the point, by a short search.
    fn glance(&mut self, game: &Game) -> f32 {
        let found = self.engine.search(game, Limits::depth(CHECK_DEPTH), &mut ());
        found.map_or(0.0, |found| self.weights.expectation(found.score))
    }

    /// Plays a random move that keeps `least` for the mover, if it finds one.
    fn explore(&mut self, game: &mut Game, least: Option<f32>, rng: &mut Rng) -> bool {
        let mut moves = game.legal_moves();
        rng.shuffle(&mut moves);
        moves.iter().take(TRIES).any(|&mv| {
            game.play_unchecked(mv);
            least.is_none_or(|least| 1.0 - self.glance(game) >= least) || game.undo().is_none()
        })
    }

    /// Searches a game that is not over, unless a capture is forced: that is played.
    fn think(&mut self, game: &mut Game) -> Option<(Step, Move)> {
        let (position, moves) = (*game.position(), game.position().legal_moves());
        if moves.len() == 1 && moves[0].is_capture() {
            game.play_unchecked(moves[0]);
            return None;
        }
        let found = self.engine.search(game, self.settings.limits(), &mut ());
        let found = found.expect("the game is not over");
        let sign = if position.turn() == Color::White { 1 } else { -1 };
        let best = Record::ends(found.best());
        let step = Step {
            record: Record { position, score: found.score as i16, target: 0, result: 0, best },
            expectation: self.weights.expectation(sign * found.score),
            explores: false,
            is_ambiguous: found.best().is_capture()
                && moves.iter().filter(|&&mv| Record::ends(mv) == best).count() > 1,
        };
        Some((step, found.best()))
    }

    /// The records of a few moves from each of these positions. Their results are all 0, and their
    /// targets come from the searches alone.
    pub fn sidelines(&mut self, starts: &[Position], seed: u64) -> Vec<Record> {
        self.engine.new_game(seed);
        let line = |&start: &Position| {
            let (mut game, mut steps, mut target) = (Game::from(start), Vec::new(), 0.5f32);
            while steps.len() < SIDELINE_STEPS
                && (target - 0.5).abs() < 0.5 - SIDELINE_MARGIN
                && game.outcome().is_none()
            {
                if let Some((step, best)) = self.think(&mut game) {
                    target = step.expectation;
                    steps.push(step);
                    game.play_unchecked(best);
                }
            }
            label(steps, 0.5, target)
        };
        starts.iter().flat_map(line).collect()
    }

    /// The records of the game with this number. They depend on nothing else but the settings.
    pub fn play(&mut self, number: u64) -> Vec<Record> {
        let mut rng = self.settings.rng(number);
        self.engine.new_game(rng.u64(..));
        let (mut game, is_careful) = (Game::new(self.settings.variant), rng.f32() >= RECKLESS);
        for _ in 0..rng.u32(2..=12) {
            if !self.explore(&mut game, is_careful.then_some(0.5 - 1.5 * MAX_LOSS), &mut rng) {
                break;
            }
        }
        let plays_out = rng.f32() < PLAYED_OUT;
        let (mut steps, mut decided) = (Vec::new(), 0);
        let (result, target) = loop {
            if let Some(result) = result(&game) {
                break (result, result);
            }
            let Some((step, best)) = self.think(&mut game) else { continue };
            let (position, expectation) = (step.record.position, step.expectation);
            let own = self.weights.expectation(step.record.score.into());
            steps.push(step);
            let has_kings = position.census(position.turn())[1] > 0;
            let lead = (expectation - 0.5).abs();
            let is_clear = lead > 0.5 - WIN_MARGIN || has_kings && lead < DRAW_MARGIN;
            decided = if is_clear { decided + 1 } else { 0 };
            if !plays_out && decided >= DECIDED_PLIES {
                let result = (2.0 * expectation).round() / 2.0;
                break (result, result);
            } else if !plays_out && usize::from(game.counters().king_moves) >= SHUFFLING {
                break (0.5, (3.0 * expectation + 0.5) / 4.0);
            }
            let least = is_careful.then_some(own - MAX_LOSS);
            let explores = rng.f32() < EXPLORATION && self.explore(&mut game, least, &mut rng);
            match steps.last_mut().filter(|_| explores) {
                Some(step) => step.explores = true,
                None => game.play_unchecked(best),
            }
        };
        label(steps, result, target)
    }
}

/// Gives each step the game's result and its TD(λ) target, from White's shares at the end.
fn label(mut steps: Vec<Step>, result: f32, mut target: f32) -> Vec<Record> {
    for Step { record, expectation, explores, .. } in steps.iter_mut().rev() {
        let weight = if *explores { 0.0 } else { TD_LAMBDA };
        target = *expectation + weight * (target - *expectation);
        let own = |share| if record.position.turn() == Color::White { share } else { 1.0 - share };
        record.target = (own(target) * f32::from(u16::MAX)).round() as u16;
        record.result = (2.0 * own(result) - 1.0) as i8;
    }
    steps.iter().filter(|step| !step.is_ambiguous).map(|step| step.record).collect()
}
