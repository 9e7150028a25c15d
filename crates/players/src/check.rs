//! Finds out before any game whether a player can play at all.

use damier_core::{Game, Variant};
use damier_process::Mode;
use damier_referee::{Fault, Referee, clock::TimeControl};
use damier_wire::{course, dxp, hub::Unsupported};

use crate::{
    EngineError, Kind, LaunchOptions, LlmError, PlayerSpec, course::CoursePlayer, dxp::DxpPlayer,
    hub::HubPlayer, llm::LlmPlayer,
};

/// Why a player could play no game of a variant.
#[derive(Debug, thiserror::Error)]
pub enum CannotPlay {
    /// Its program does not start.
    #[error("{}", .0.detail)]
    Start(Fault),
    /// Its protocol has no such board.
    #[error(transparent)]
    Board(#[from] course::OtherBoard),
    /// DamExchange has no such board.
    #[error(transparent)]
    DxpBoard(#[from] dxp::OtherBoard),
    /// Its Hub engine lacks the variant or a parameter.
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
    /// This interpreter cannot run agents.
    #[error("{0} lacks Damier's Python package: pip install it there")]
    NoPythonPackage(String),
    /// The engine's files or its hash cannot be used.
    #[error(transparent)]
    Engine(#[from] EngineError),
    /// Its language model cannot be asked.
    #[error(transparent)]
    Llm(#[from] LlmError),
}

impl From<Fault> for CannotPlay {
    fn from(fault: Fault) -> CannotPlay {
        CannotPlay::Start(fault)
    }
}

impl PlayerSpec {
    /// Whether its protocol has the variant's board. It starts nothing.
    pub fn check_board(&self, variant: Variant) -> Result<(), CannotPlay> {
        match self.kind {
            Kind::Course(..) => course::check_board(variant)?,
            Kind::Dxp(_) => dxp::check_board(variant)?,
            _ => {}
        }
        Ok(())
    }

    /// Tries to start the player.
    pub fn check(&self, variant: Variant, launch: &LaunchOptions) -> Result<(), CannotPlay> {
        self.check_board(variant)?;
        match self.kind.clone() {
            Kind::Json(program) => _ = launch.start(&program, Mode::Plain)?,
            Kind::Course(program, dialect) => {
                let referee = Referee::new(Game::new(variant), TimeControl::Unlimited, None);
                let state = dialect.state(&referee);
                CoursePlayer::new(program, dialect, launch.clone()).run(&state)?;
            }
            Kind::Hub(program, options) => {
                HubPlayer::new(program, options, launch.clone()).check(variant)?;
            }
            Kind::Dxp(options) => DxpPlayer::new(options, launch.clone()).check()?,
            Kind::Python(agent) => agent.check(variant, launch)?,
            Kind::Llm(options) => LlmPlayer::new(*options, launch).check()?,
            Kind::Engine(options) => _ = options.engine(variant)?,
            Kind::Random | Kind::Greedy | Kind::Human | Kind::Mcts(_) => {}
        }
        Ok(())
    }
}
