//! One refereed game, for a library's user.

use std::time::Duration;

use damier_players::{Duel, LaunchOptions, Seat};
use damier_referee::{Forfeit, clock::TimeControl, tournament::derive_seed};

use crate::{Color, Entrant, Game, Outcome, PlayError, Variant};

/// A game that is over.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PlayedGame {
    /// White's name.
    pub white: String,
    /// Black's name.
    pub black: String,
    /// Its moves.
    pub game: Game,
    /// Its result, by the rules or by the referee.
    pub outcome: Outcome,
    /// What the loser did, if it lost by a fault such as a crash or an illegal move.
    pub fault: Option<String>,
}

impl PlayedGame {
    pub(crate) fn new(
        [white, black]: [&str; 2],
        game: Game,
        outcome: Outcome,
        forfeits: &[Forfeit],
    ) -> PlayedGame {
        let fault = forfeits.first().map(|forfeit| forfeit.detail.clone());
        PlayedGame { white: white.into(), black: black.into(), game, outcome, fault }
    }
}

/// The terms of a game, which it holds two players to.
///
/// ```
/// use std::time::Duration;
///
/// use damier::{Color, Referee, Variant};
///
/// let referee = Referee::new(Variant::Russian).clock(Duration::from_secs(300), Duration::ZERO);
/// let played = referee.play(&"engine:depth=6".parse()?, &"random".parse()?)?;
/// assert_eq!(played.outcome.winner(), Some(Color::White));
/// # Ok::<(), damier::PlayError>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Referee {
    pub(crate) variant: Variant,
    pub(crate) clock: TimeControl,
    pub(crate) max_plies: Option<u32>,
    pub(crate) seed: u64,
}

impl Referee {
    /// For games without a clock, with the seed 0.
    pub fn new(variant: Variant) -> Referee {
        Referee { variant, clock: TimeControl::Unlimited, max_plies: None, seed: 0 }
    }

    /// Gives each side a time for the game, and more after each of its moves.
    pub fn clock(self, base: Duration, increment: Duration) -> Referee {
        Referee { clock: TimeControl::Clock { base, increment, moves: None }, ..self }
    }

    /// Gives each side a time for each move, in place of a clock.
    pub fn move_time(self, time: Duration) -> Referee {
        Referee { clock: TimeControl::MoveTime(time), ..self }
    }

    /// Calls a game a draw after this many plies.
    pub fn max_plies(self, plies: u32) -> Referee {
        Referee { max_plies: Some(plies), ..self }
    }

    /// Sets the random seed; the same seed gives the same games.
    pub fn seed(self, seed: u64) -> Referee {
        Referee { seed, ..self }
    }

    /// Plays a game from the start position to its end.
    pub fn play(&self, white: &Entrant, black: &Entrant) -> Result<PlayedGame, PlayError> {
        self.play_on(Game::new(self.variant), white, black)
    }

    /// Plays a game that has begun, or one from another position, to its end.
    pub fn play_on(
        &self,
        game: Game,
        white: &Entrant,
        black: &Entrant,
    ) -> Result<PlayedGame, PlayError> {
        let (own, given) = (self.variant, game.position().variant());
        if own != given {
            return Err(PlayError::Setting(format!("the game is of {given}, not of {own}")));
        }
        let launch = LaunchOptions::default();
        let prepare = |entrant: &Entrant| {
            entrant.check(own, &launch)?;
            let player = entrant.own_player().or_else(|| entrant.spec.build(&launch));
            player.ok_or_else(|| PlayError::Player(format!("{} cannot play here", entrant.name())))
        };
        let names = [white.name(), black.name()];
        let (mut white, mut black) = (prepare(white)?, prepare(black)?);
        let seat = |color| {
            let seed = derive_seed(self.seed, color as u64);
            Seat { color, seed, names, game: 1, match_id: None }
        };
        let mut duel = Duel {
            referee: damier_referee::Referee::new(game, self.clock, self.max_plies),
            sides: [(white.as_mut(), seat(Color::White)), (black.as_mut(), seat(Color::Black))],
        };
        let ending = duel.play(None);
        if let Some(stop) = ending.stop {
            let name = names[stop.color as usize];
            return Err(PlayError::Stopped(format!("{name} cannot go on: {}", stop.detail)));
        }
        Ok(PlayedGame::new(names, duel.referee.into_game(), ending.outcome, &ending.forfeits))
    }
}
