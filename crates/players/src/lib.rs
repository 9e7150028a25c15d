//! The `Player` trait, and the built-in and outside players.
//!
//! This crate is internal to Damier and may change in any release.

mod budget;
mod built_in;
mod check;
mod course;
mod duel;
mod dxp;
mod engine;
mod fingerprint;
mod hash_size;
mod hub;
pub mod hub_client;
mod json;
mod llm;
mod mcts;
mod options;
mod outside;
mod pool;
mod python;
mod simple;
mod spec;

use std::time::Duration;

use damier_core::{Color, Reason};
use damier_engine::Limits;
pub use damier_process::{DEFAULT_MEMORY, NoSandbox, Sandbox, system::PYTHON};
use damier_referee::{Action, Exchange, Fault, Forfeit, MoveReport, Referee, clock::TimeControl};

pub use self::{
    budget::TokenBudget,
    built_in::{BuiltIn, NotBuiltIn},
    check::CannotPlay,
    duel::{Adjudicator, Duel, Ending, Recorder},
    dxp::{DxpEvent, DxpGame, DxpHost, DxpOptions, IdlePeers},
    engine::{BookChoice, EngineError, EngineOptions},
    hash_size::{HashError, HashSize, parse_size},
    hub::HubOptions,
    llm::{LlmError, LlmOptions},
    mcts::{MAX_LEAVES, MAX_SIMULATIONS},
    options::OptionError,
    outside::{DEFAULT_TIMEOUT, LaunchOptions},
    pool::ProcessPool,
    python::PythonAgent,
    spec::{Kind, PlayerSpec, SpecError},
};

/// The time that a built-in player takes for a move, if the game has a time control.
pub fn time_for_move(referee: &Referee) -> Option<Duration> {
    match referee.time_control() {
        TimeControl::Unlimited => None,
        TimeControl::MoveTime(time) => Some(time),
        TimeControl::Clock { increment, .. } => referee
            .time_to_flag()
            .map(|left| Limits::share_of_clock(left, increment, referee.moves_to_go())),
    }
}

/// A player's place in one game.
#[derive(Clone, Copy, Debug)]
pub struct Seat<'a> {
    /// Its side.
    pub color: Color,
    /// Its random seed for this game.
    pub seed: u64,
    /// The names of White and Black.
    pub names: [&'a str; 2],
    /// The game's number in its match, from 1.
    pub game: u64,
    /// The game's id, where an arena has given it one.
    pub match_id: Option<&'a str>,
}

fn no_move() -> Fault {
    Fault::new(Reason::IllegalMove, "asked to move in a finished game")
}

/// Learns the transcript and the report of a turn so far, after each refused try.
pub type TryListener = Box<dyn FnMut(&[Exchange], MoveReport) + Send>;

/// Whatever picks moves. One value plays one game at a time, and many in a row.
pub trait Player: Send {
    /// Gets ready for a game, off the clock.
    fn begin(&mut self, seat: &Seat, referee: &Referee) -> Result<(), Fault>;

    /// Acts on its turn. It must return by [`Referee::time_to_flag`], with a fault if need be.
    fn act(&mut self, referee: &Referee) -> Result<Action, Fault>;

    /// The score, depth, nodes and refused answers of the last [`Player::act`], failed or not.
    fn turn_report(&mut self) -> MoveReport {
        MoveReport::default()
    }

    /// The requests and replies of the last [`Player::act`], failed or not. Those handed to
    /// [`Player::resume_turn`] are neither here nor in the turn's report.
    fn transcript(&mut self) -> Vec<Exchange> {
        Vec::new()
    }

    /// Learns the exchanges of one of its turns in an earlier run. Those given last before
    /// [`Player::act`] are the refused tries of the turn that goes on.
    fn resume_turn(&mut self, _earlier: &[Exchange]) {}

    /// Takes a listener for the refused tries of the next [`Player::act`].
    fn listen_to_tries(&mut self, _listener: TryListener) {}

    /// Whether it acts without thinking, so that reading a clock would take longer than its move.
    fn is_instant(&self) -> bool {
        false
    }

    /// Whether the time that it takes is charged to its clock.
    fn is_timed(&self) -> bool {
        true
    }

    /// Whether it is somebody's program, which may be unable to play at all.
    fn is_program(&self) -> bool {
        false
    }

    /// Finishes a turn, off the clock, before its action is applied.
    fn settle(&mut self) -> Result<(), Fault> {
        Ok(())
    }

    /// Learns the result. It is called even if `begin` was not, or failed. A fault here loses a
    /// game that no other fault has decided.
    fn end(&mut self, _referee: &Referee, _forfeit: Option<&Forfeit>) -> Result<(), Fault> {
        Ok(())
    }
}
