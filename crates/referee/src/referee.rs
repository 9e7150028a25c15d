//! The referee: a state machine without I/O, to which actions and the time are handed.

use std::time::Duration;

use damier_core::{
    Color, Game, Move, MoveError, Outcome, Position, Reason, Variant, raw::RawGame, rules,
};

use crate::clock::{MOVE_TIME_GRACE, TimeControl};

/// Far above the length of any game that is going somewhere.
const MAX_PLIES: u32 = 1000;

/// The limit on a game's length that applies unless another is given. There is one only where the
/// rules let a game go on for ever.
pub fn default_max_plies(variant: Variant) -> Option<u32> {
    rules::of(variant).can_last_for_ever().then_some(MAX_PLIES)
}

/// What a player does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Makes a move.
    Move(Move),
    /// Gives up; allowed on the opponent's turn too.
    Resign,
    /// Takes back this many plies, in a friendly game.
    TakeBack(usize),
}

/// A failure that loses the game; with [`Reason::Void`], one that is not the player's, such as an
/// outage, and stops the run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// The reason that goes into the result.
    pub reason: Reason,
    /// What happened, for the player's author.
    pub detail: String,
}

impl Fault {
    /// A fault with its explanation.
    pub fn new(reason: Reason, detail: impl ToString) -> Fault {
        Fault { reason, detail: detail.to_string() }
    }
}

/// Why an action was not applied. The game is as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// The game has ended.
    #[error("the game is over")]
    GameOver,
    /// The other side is to move.
    #[error("it is not your turn")]
    NotYourTurn,
    /// The move is not legal.
    #[error(transparent)]
    Move(#[from] MoveError),
    /// The game is not a friendly one, or has fewer plies.
    #[error("there is no move that may be taken back")]
    NoTakeBack,
}

/// One game, with its clocks and its result.
#[derive(Clone, Debug)]
pub struct Referee {
    game: Game,
    time: TimeControl,
    max_plies: Option<u32>,
    friendly: bool,
    /// By colour: the clock, or what is left of this move's time and its grace.
    left: [Duration; 2],
    outcome: Option<Outcome>,
}

impl Referee {
    /// Takes over a game, which may have moves already. `max_plies` replaces the variant's default.
    pub fn new(game: Game, time: TimeControl, max_plies: Option<u32>) -> Referee {
        let max_plies = max_plies.or(default_max_plies(game.position().variant()));
        let left = match time {
            TimeControl::Unlimited => Duration::MAX,
            TimeControl::MoveTime(time) => time + MOVE_TIME_GRACE,
            TimeControl::Clock { base, .. } => base,
        };
        let mut referee =
            Referee { game, time, max_plies, friendly: false, left: [left; 2], outcome: None };
        referee.judge();
        referee
    }

    /// Allows moves to be taken back.
    pub fn friendly(self) -> Referee {
        Referee { friendly: true, ..self }
    }

    /// Whether moves may be taken back.
    pub fn is_friendly(&self) -> bool {
        self.friendly
    }

    /// The moves so far.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The moves, once the referee is needed no more.
    pub fn into_game(self) -> Game {
        self.game
    }

    /// The present position.
    pub fn position(&self) -> &Position {
        self.game.position()
    }

    /// The result, once there is one.
    pub fn outcome(&self) -> Option<Outcome> {
        self.outcome
    }

    /// The time control.
    pub fn time_control(&self) -> TimeControl {
        self.time
    }

    /// What a side's clock shows, if there are clocks.
    pub fn clock(&self, color: Color) -> Option<Duration> {
        matches!(self.time, TimeControl::Clock { .. }).then(|| self.left[color as usize])
    }

    /// Sets White's clock and Black's, in a game that is taken up again.
    pub fn set_clocks(&mut self, left: [Duration; 2]) {
        self.left = left;
    }

    /// How much more time the side to move can take without losing, if there is a limit.
    pub fn time_to_flag(&self) -> Option<Duration> {
        (self.time != TimeControl::Unlimited).then(|| self.left[self.position().turn() as usize])
    }

    /// The moves that the side to move has left in its period, this one included, if the clock has
    /// periods. Those of a given opening count.
    pub fn moves_to_go(&self) -> Option<u32> {
        let TimeControl::Clock { moves, .. } = self.time else { return None };
        moves.map(|moves| moves.get() - (self.game.history().len() / 2) as u32 % moves)
    }

    /// Charges the side to move for time that it has taken, and ends the game if that is too much.
    pub fn charge(&mut self, elapsed: Duration) {
        let turn = self.position().turn();
        if let Some(left) = self.time_to_flag().filter(|_| self.outcome.is_none()) {
            self.left[turn as usize] = left.saturating_sub(elapsed);
            if elapsed >= left {
                self.forfeit(turn, Reason::Time);
            }
        }
    }

    /// Applies one side's action.
    pub fn act(&mut self, color: Color, action: Action) -> Result<(), Refusal> {
        match action {
            _ if self.outcome.is_some() => return Err(Refusal::GameOver),
            Action::Resign => self.forfeit(color, Reason::Resignation),
            _ if color != self.position().turn() => return Err(Refusal::NotYourTurn),
            Action::Move(mv) => {
                let ends_period = self.moves_to_go() == Some(1);
                self.game.play_past_draw(mv)?;
                let left = &mut self.left[color as usize];
                match self.time {
                    TimeControl::Unlimited => {}
                    TimeControl::MoveTime(time) => *left = time + MOVE_TIME_GRACE,
                    TimeControl::Clock { base, increment, .. } => {
                        let earned = if ends_period { increment + base } else { increment };
                        *left = left.saturating_add(earned);
                    }
                }
                self.judge();
            }
            Action::TakeBack(plies) if self.friendly && plies <= self.game.history().len() => {
                (0..plies).for_each(|_| _ = self.game.undo());
            }
            Action::TakeBack(_) => return Err(Refusal::NoTakeBack),
        }
        Ok(())
    }

    /// Ends a running game against one side.
    pub fn forfeit(&mut self, loser: Color, reason: Reason) {
        self.outcome.get_or_insert(Outcome::loss(loser, reason));
    }

    /// Sets the result, whatever it was.
    pub fn overrule(&mut self, outcome: Outcome) {
        self.outcome = Some(outcome);
    }

    fn judge(&mut self) {
        let too_long = self.max_plies.is_some_and(|max| self.game.history().len() >= max as usize);
        self.outcome = self.game.outcome().or(too_long.then(|| Outcome::draw(Reason::MaxPlies)));
    }
}
