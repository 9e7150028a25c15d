//! The games of a `VecEnv`, and their built-in opponents.

use std::sync::{Arc, Mutex, PoisonError};

use damier_core::{Color, Game, Move, Position, Reason};
use damier_env::{Batch, BatchError, Outputs, Rival, Setting};
use damier_players::{Kind, LaunchOptions, Player, PlayerSpec, Seat};
use damier_referee::{Action, Fault, Referee, clock::TimeControl};
use numpy::{PyArrayMethods, PyReadonlyArray1};
use pyo3::{
    exceptions::{PyIndexError, PyRuntimeError},
    prelude::*,
    types::PyTuple,
};

use super::PyEncoding;
use crate::{
    array::{self, UninitArray},
    board::Board,
    convert::{Object, memory_error, value_error, variant_from},
    moves,
};

pub(super) fn exception(error: BatchError) -> PyErr {
    match error {
        BatchError::Illegal(_) => value_error(error),
        BatchError::Opponent { .. } | BatchError::NeedsReset => {
            PyRuntimeError::new_err(error.to_string())
        }
    }
}

struct Opponents {
    spec: PlayerSpec,
    /// Players that no thread is using, kept for their memory.
    idle: Mutex<Vec<Box<dyn Player>>>,
}

impl Opponents {
    /// Each move is that of a new game, so that it does not depend on which player makes it.
    fn choose(&self, game: &Game, seed: u64) -> Result<Move, Fault> {
        let no_move = || Fault::new(Reason::Crash, "it made no move");
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = idle().pop();
        let mut player =
            spare.or_else(|| self.spec.build(&LaunchOptions::default())).ok_or_else(no_move)?;
        let referee = Referee::new(game.clone(), TimeControl::Unlimited, None);
        let seat =
            Seat { color: game.position().turn(), seed, names: ["", ""], game: 1, match_id: None };
        player.begin(&seat, &referee)?;
        let Action::Move(mv) = player.act(&referee)? else { return Err(no_move()) };
        idle().push(player);
        Ok(mv)
    }
}

/// A built-in player.
#[pyclass(module = "draughts._native", name = "Opponent", frozen)]
pub(super) struct PyOpponent {
    players: Arc<Opponents>,
    text: String,
    variant: String,
}

#[pymethods]
impl PyOpponent {
    #[new]
    fn new(text: &str, variant: &str) -> PyResult<PyOpponent> {
        let is_built_in = |spec: &PlayerSpec| {
            matches!(spec.kind, Kind::Random | Kind::Greedy | Kind::Engine(_) | Kind::Mcts(_))
        };
        let spec: PlayerSpec = text.parse().map_err(value_error)?;
        if !is_built_in(&spec) {
            return Err(value_error(format!(
                "opponent is random, greedy, engine[:…] or mcts[:…], not '{text}'"
            )));
        }
        spec.check(variant_from(variant)?, &LaunchOptions::default()).map_err(value_error)?;
        let players = Arc::new(Opponents { spec, idle: Mutex::default() });
        Ok(PyOpponent { players, text: text.into(), variant: variant.into() })
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (py.get_type::<PyOpponent>(), (&self.text, &self.variant)).into_pyobject(py)
    }

    fn choose<'py>(&self, board: Board<'py>, seed: u64) -> PyResult<Object<'py>> {
        let game = board.game()?.clone();
        let mv = board.py().detach(|| self.players.choose(&game, seed)).map_err(|fault| {
            PyRuntimeError::new_err(format!("the opponent failed: {}", fault.detail))
        })?;
        moves::object(board.py(), game.position(), mv)
    }
}

/// Many games.
#[pyclass(module = "draughts._native", name = "Batch")]
pub(super) struct PyBatch(pub(super) Batch);

impl PyBatch {
    /// Runs a call without the GIL, and gives its observations, masks, rewards and dones.
    fn with_outputs<'py, T: Send>(
        &mut self,
        py: Python<'py>,
        call: impl FnOnce(&mut Batch, Outputs) -> Result<T, BatchError> + Send,
    ) -> PyResult<(T, [Object<'py>; 4])> {
        let games = self.0.games().len();
        let mut observations = UninitArray::rows(py, games, &self.0.encoding().shape())?;
        let mut masks = UninitArray::new(py, &[games, self.0.encoding().actions()])?;
        let mut rewards = UninitArray::new(py, &[games])?;
        let mut dones = UninitArray::new(py, &[games])?;
        let out = Outputs {
            observations: observations.cells(),
            masks: masks.flags(),
            rewards: rewards.cells(),
            dones: dones.flags(),
        };
        let result = py.detach(|| call(&mut self.0, out)).map_err(exception)?;
        Ok((result, [observations.finish(), masks.finish(), rewards.finish(), dones.finish()]))
    }
}

#[pymethods]
impl PyBatch {
    #[new]
    fn new(
        encoding: &PyEncoding,
        games: usize,
        threads: usize,
        fen: Option<&str>,
        plies: (u32, u32),
        opponent: Option<&PyOpponent>,
        opponent_starts: Option<bool>,
    ) -> PyResult<PyBatch> {
        let (variant, (random_plies, max_plies)) = (encoding.0.variant(), plies);
        let start = fen
            .map_or(Ok(Position::new(variant)), |fen| Position::from_fen(variant, fen))
            .map_err(value_error)?;
        let ends = |&mv: &Move| {
            let mut game = Game::from(start);
            game.play_unchecked(mv);
            game.outcome().is_some()
        };
        let may_start = opponent.is_some() && opponent_starts != Some(false);
        if Game::from(start).outcome().is_some()
            || may_start && start.legal_moves().iter().any(ends)
        {
            return Err(value_error(format!(
                "a game from {start} can be over before your first move"
            )));
        }
        let rival = opponent.map(|opponent| {
            let players = opponent.players.clone();
            let is_random = players.spec.kind == Kind::Random;
            let choose = move |game: &Game, seed| {
                players.choose(game, seed).map_err(|fault| fault.detail.into())
            };
            Rival { choose: (!is_random).then(|| Box::new(choose) as _), starts: opponent_starts }
        });
        let encoding = encoding.0.clone();
        let setting = Setting { encoding, start, random_plies, max_plies, rival };
        Batch::new(setting, games, threads).map(PyBatch).map_err(memory_error)
    }

    fn reset<'py>(
        &mut self,
        py: Python<'py>,
        seed: Option<u64>,
    ) -> PyResult<(Object<'py>, Object<'py>)> {
        let ((), [observations, masks, ..]) =
            self.with_outputs(py, |batch, out| batch.reset(seed, out))?;
        Ok((observations, masks))
    }

    fn observe<'py>(&mut self, py: Python<'py>) -> PyResult<(Object<'py>, Object<'py>)> {
        let ((), [observations, masks, ..]) = self.with_outputs(py, Batch::observe)?;
        Ok((observations, masks))
    }

    /// The four arrays of a step, then the games that ended, their last observations, and for
    /// every game whether it was cut off.
    fn step<'py>(&mut self, actions: PyReadonlyArray1<'py, i64>) -> PyResult<Vec<Object<'py>>> {
        // A copy, as another thread could change the array while this one has no GIL.
        let (py, actions) = (actions.py(), actions.to_vec()?);
        let (ended, arrays) = self.with_outputs(py, |batch, out| batch.step(&actions, out))?;
        let encoding = self.0.encoding();
        let games = array::collect(py, ended.iter().map(|end| end.game as i64))?;
        let mut last = UninitArray::rows(py, ended.len(), &encoding.shape())?;
        for (end, cells) in ended.iter().zip(last.cells().chunks_exact_mut(encoding.cells())) {
            encoding.observe(&end.position, cells);
        }
        let truncated = array::zeros(py, &[actions.len()], |cells: &mut [bool]| {
            ended.iter().for_each(|end| cells[end.game] = end.truncated);
        })?;
        Ok(arrays.into_iter().chain([games, last.finish(), truncated]).collect())
    }

    fn sample<'py>(&mut self, py: Python<'py>) -> PyResult<Object<'py>> {
        let mut actions = UninitArray::new(py, &[self.0.games().len()])?;
        let cells = actions.cells();
        py.detach(|| self.0.sample(cells)).map_err(exception)?;
        Ok(actions.finish())
    }

    fn turns<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let value = |game: &Game| if game.position().turn() == Color::White { -1_i8 } else { 1 };
        array::collect(py, self.0.games().map(value))
    }

    fn plies<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        array::collect(py, self.0.plies().map(i64::from))
    }

    /// A game on a new board of the same class as `pattern`.
    fn board<'py>(&self, index: usize, pattern: Board<'py>) -> PyResult<Object<'py>> {
        let game = self
            .0
            .game(index)
            .ok_or_else(|| PyIndexError::new_err(format!("there is no game {index}")))?;
        pattern.sibling(game.clone())
    }
}
