//! Where the games of a round start.

use damier_core::{Game, Position};
use damier_engine::{Engine, Limits};

/// The most plies of a random opening.
pub const MAX_RANDOM_PLIES: u32 = 100;
/// A random opening is balanced if a search of this depth values it within the margin.
const BALANCE_DEPTH: u32 = 6;
const BALANCE_MARGIN: i32 = 50;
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

impl Openings {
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

fn balanced(start: &Position, plies: u32, seed: u64) -> Game {
    thread_local! {
        static JUDGE: std::cell::RefCell<Engine> = Engine::new(1).into();
    }
    let mut dice = fastrand::Rng::with_seed(seed);
    let mut best = (i32::MAX, Game::from(*start));
    for _ in 0..TRIES {
        let mut game = Game::from(*start);
        for _ in 0..plies {
            let Some(&mv) = dice.choice(game.legal_moves().iter()) else { break };
            game.play_unchecked(mv);
        }
        if game.outcome().is_some() {
            game.undo();
        }
        let analysis = JUDGE.with_borrow_mut(|engine| {
            engine.new_game(0);
            engine.search(&game, Limits::depth(BALANCE_DEPTH), &mut ())
        });
        let cut_short = game.history().len() < plies as usize;
        let tilt = analysis
            .map_or(i32::MAX, |analysis| analysis.score.abs() + i32::from(cut_short) * 1_000);
        if tilt < best.0 {
            best = (tilt, game);
        }
        if best.0 <= BALANCE_MARGIN {
            break;
        }
    }
    best.1
}
