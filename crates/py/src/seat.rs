//! Any player that a text names, as Python's engines and environments use it.

use std::sync::{Arc, Mutex, PoisonError};

use damier_core::{Game, Move, Reason};
use damier_players::{Kind, LaunchOptions, Player, PlayerSpec, Seat};
use damier_referee::{Action, Fault, Referee, clock::TimeControl};
use pyo3::{exceptions::PyRuntimeError, prelude::*, types::PyTuple};

use crate::{
    board::Board,
    convert::{Object, value_error, variant_from},
    moves,
};

/// A player, and the game that it is in, if any, up to its latest move.
struct Seated {
    player: Box<dyn Player>,
    referee: Option<Referee>,
}

impl Seated {
    /// Brings its game up to date, if this one has gone on from it by the other side's move.
    fn follow(&mut self, game: &Game) -> Option<()> {
        let (referee, mut plies) = (self.referee.as_mut()?, game.history());
        let (&before, reply) = plies.next_back()?;
        (before == *referee.position() && referee.game().history().eq(plies)).then_some(())?;
        referee.act(before.turn(), Action::Move(reply)).ok()
    }

    fn leave(&mut self) {
        if let Some(mut referee) = self.referee.take() {
            referee.forfeit(referee.position().turn(), Reason::Abandoned);
            let _ = self.player.end(&referee, None);
        }
    }

    fn choose(&mut self, game: &Game, seed: u64, may_follow: bool) -> Result<Move, Fault> {
        let color = game.position().turn();
        if !may_follow || self.follow(game).is_none() {
            self.leave();
        }
        let referee = match &mut self.referee {
            Some(referee) => referee,
            none => {
                let referee =
                    none.insert(Referee::new(game.clone(), TimeControl::Unlimited, Some(u32::MAX)));
                let seat = Seat { color, seed, names: ["White", "Black"], game: 1, match_id: None };
                self.player.begin(&seat, referee)?;
                referee
            }
        };
        let Action::Move(mv) = self.player.act(referee)? else {
            return Err(Fault::new(Reason::Resignation, "it resigned"));
        };
        self.player.settle()?;
        let _ = referee.act(color, Action::Move(mv));
        Ok(mv)
    }
}

/// As many of a player as threads ask at once.
pub(crate) struct Players {
    pub(crate) spec: PlayerSpec,
    launch: LaunchOptions,
    /// Those that no thread is using, kept for their memory and their processes.
    idle: Mutex<Vec<Seated>>,
}

impl Players {
    /// Unless it `may_follow` the game of its last move, each move is that of a new game, and so does
    /// not depend on which of the players makes it.
    pub(crate) fn choose(&self, game: &Game, seed: u64, may_follow: bool) -> Result<Move, Fault> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = idle().pop();
        let new = || Some(Seated { player: self.spec.build(&self.launch)?, referee: None });
        let mut seated =
            spare.or_else(new).ok_or_else(|| Fault::new(Reason::Crash, "it is a person"))?;
        let mv = seated.choose(game, seed, may_follow)?;
        idle().push(seated);
        Ok(mv)
    }
}

fn parse(text: &str) -> PyResult<PlayerSpec> {
    let spec: PlayerSpec = text.parse().map_err(value_error)?;
    let refusal = || value_error("'human' is a player in the terminal alone: damier play");
    if spec.kind == Kind::Human { Err(refusal()) } else { Ok(spec) }
}

/// The name of the player that a text names, and one that may be made public.
#[pyfunction]
fn player_names(text: &str) -> PyResult<(String, String)> {
    let spec = parse(text)?;
    Ok((spec.name.clone(), spec.public_name().into()))
}

/// A player's text, checked for a variant.
#[pyclass(module = "draughts._native", name = "Opponent", frozen)]
pub(crate) struct PyOpponent {
    pub(crate) players: Arc<Players>,
    variant: String,
}

#[pymethods]
impl PyOpponent {
    #[new]
    fn new(py: Python<'_>, text: &str, variant: &str) -> PyResult<PyOpponent> {
        let (spec, known) = (parse(text)?, variant_from(variant)?);
        let python = py.import("sys")?.getattr("executable")?.extract()?;
        let launch = LaunchOptions { python, keep_alive: true, ..LaunchOptions::default() };
        let checked = py.detach(|| spec.check(known, &launch));
        checked.map_err(|why| value_error(format!("{} cannot play: {why}", spec.name)))?;
        let players = Arc::new(Players { spec, launch, idle: Mutex::default() });
        Ok(PyOpponent { players, variant: variant.into() })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (py.get_type::<PyOpponent>(), (&self.players.spec.text, &self.variant)).into_pyobject(py)
    }

    fn choose<'py>(&self, board: Board<'py>, seed: u64, may_follow: bool) -> PyResult<Object<'py>> {
        let game = board.game()?.clone();
        if let Some(outcome) = game.outcome() {
            return Err(value_error(format!("the game is over ({outcome})")));
        }
        let chosen = board.py().detach(|| self.players.choose(&game, seed, may_follow));
        let mv = chosen.map_err(|fault| {
            let name = &self.players.spec.name;
            PyRuntimeError::new_err(format!("the opponent failed: {name}: {}", fault.detail))
        })?;
        moves::object(board.py(), game.position(), mv)
    }
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(player_names, module)?)?;
    module.add_class::<PyOpponent>()
}
