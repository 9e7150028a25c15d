//! Where the games of a round start.

use std::cell::RefCell;

use damier_core::{
    Game, Position, Variant,
    raw::RawPosition,
    rules::{self, Goal},
};
use damier_engine::{Engine, Generation, Limits, Observer};

/// The most plies of a random opening.
pub const MAX_RANDOM_PLIES: u32 = 100;
/// A random opening is balanced if the frozen engine values it within the margin at this depth, and
/// neither side can force a gain of material.
const BALANCE_DEPTH: u32 = 6;
const BALANCE_MARGIN: i32 = 30;
const BALANCE_TABLE_BYTES: usize = 1 << 18;
/// After this many tries the most balanced one is taken.
const TRIES: usize = 100;

/// The source of openings.
#[derive(Clone, Debug, Default)]
pub enum Openings {
    /// The start position itself.
    #[default]
    None,
    /// This many random plies from the start position, leaving neither side clearly ahead.
    Random(u32),
    /// The three-move ballots of English draughts, in an order that the seed decides.
    Ballots,
    /// These, in turn; there is at least one.
    Listed(Vec<Game>),
}

/// A variant for which there are no ballots.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the ballots are for checkers and english, not {0}: use random:N")]
pub struct NoBallots(Variant);

impl Openings {
    /// The ballots, if the variant has the moves that they were chosen for.
    pub fn ballots(variant: Variant) -> Result<Openings, NoBallots> {
        let is_english = rules::family(variant) == Variant::English;
        if is_english { Ok(Openings::Ballots) } else { Err(NoBallots(variant)) }
    }

    /// The opening of a round.
    pub fn pick(&self, start: &Position, seed: u64, round: u64) -> Game {
        match self {
            Openings::None => Game::from(*start),
            Openings::Random(plies) => {
                balanced(start, *plies, damier_referee::tournament::derive_seed(seed, round))
            }
            Openings::Ballots => ballot(start, seed, round),
            Openings::Listed(games) => games[(round % games.len() as u64) as usize].clone(),
        }
    }

    /// Text that differs for different openings.
    pub(super) fn identity(&self) -> String {
        match self {
            Openings::None => String::new(),
            Openings::Random(plies) => format!("random:{plies}"),
            Openings::Ballots => "ballots".into(),
            Openings::Listed(games) => {
                games.iter().map(|game| game.position().fen() + " ").collect()
            }
        }
    }
}

fn ballot(start: &Position, seed: u64, round: u64) -> Game {
    let mut deck: Vec<_> =
        include_str!("../data/ballots.txt").lines().filter(|line| !line.starts_with('#')).collect();
    fastrand::Rng::with_seed(seed).shuffle(&mut deck);
    let mut game = Game::from(*start);
    for text in deck[(round % deck.len() as u64) as usize].split_whitespace() {
        let Ok(mv) = game.parse_move(text) else { break };
        game.play_unchecked(mv);
    }
    game
}

/// An evaluation that counts pieces. The learned one can take a lost man for half of one.
struct PieceCount;

impl Observer for PieceCount {
    fn evaluates(&self) -> bool {
        true
    }

    fn evaluate(&mut self, position: &Position) -> i32 {
        let count = |color| position.census(color).iter().sum::<u32>() as i32;
        100 * (count(position.turn()) - count(!position.turn()))
    }
}

/// How far either side is ahead, in hundredths of a man. From `enough` on, it may be more.
fn imbalance(game: &Game, enough: i32) -> i32 {
    thread_local! {
        static JUDGE: RefCell<Engine> = Engine::with_memory(1, BALANCE_TABLE_BYTES).into();
    }
    let lead = |observer: &mut dyn Observer| {
        let found = JUDGE.with_borrow_mut(|engine| {
            engine.new_game(0);
            engine.search_as(Generation::Frozen, game, Limits::depth(BALANCE_DEPTH), observer)
        });
        found.map_or(i32::MAX, |found| found.score.abs())
    };
    let pieces_count = rules::of(game.start().variant()).goal != Goal::BeBlocked;
    match lead(&mut ()) {
        value if value < enough && pieces_count => value.max(lead(&mut PieceCount)),
        value => value,
    }
}

fn balanced(start: &Position, plies: u32, seed: u64) -> Game {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut best = Game::from(*start);
    let mut least = i32::MAX;
    for _ in 0..if plies == 0 { 0 } else { TRIES } {
        let mut game = Game::from(*start);
        for _ in 0..plies {
            let Some(&mv) = rng.choice(game.legal_moves().iter()) else { break };
            game.play_unchecked(mv);
        }
        if game.outcome().is_some() {
            game.undo();
        }
        let cut_short = game.history().len() < plies as usize;
        let lead = imbalance(&game, least).saturating_add(i32::from(cut_short) * 1_000);
        if lead < least {
            least = lead;
            best = game;
        }
        if least <= BALANCE_MARGIN {
            break;
        }
    }
    best
}
