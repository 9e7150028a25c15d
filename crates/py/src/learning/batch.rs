//! The games of a `VecEnv`.

use damier_core::{Color, Game, Move, Position};
use damier_env::{Batch, BatchError, Chooser, Outputs, Rival, Setting, Snapshot};
use damier_players::Kind;
use numpy::{PyArrayMethods, PyReadonlyArray1};
use pyo3::{
    exceptions::{PyIndexError, PyRuntimeError},
    prelude::*,
};

use super::PyEncoding;
use crate::{
    array::{self, UninitArray},
    board::Board,
    convert::{Object, memory_error, value_error},
    seat::PyOpponent,
    snapshot,
};

/// A game of a pickled batch, its plies, and its generator.
type SavedGame = (Vec<snapshot::Ply>, u32, u64);

pub(super) fn exception(error: BatchError) -> PyErr {
    match error {
        BatchError::Illegal(_) => value_error(error),
        BatchError::Opponent { .. } | BatchError::NeedsReset => {
            PyRuntimeError::new_err(error.to_string())
        }
    }
}

/// Reads the FENs that games start from, and refuses one from which the learner may never move.
fn starts(setting: &Setting, fens: Vec<String>) -> PyResult<Vec<Position>> {
    let variant = setting.encoding.variant();
    let rival_may_start = setting.rival.as_ref().is_some_and(|rival| rival.starts != Some(false));
    let read = |fen: &str| {
        let start = Position::from_fen(variant, fen).map_err(|error| error.to_string())?;
        let ends = |&mv: &Move| {
            let mut game = Game::from(start);
            game.play_unchecked(mv);
            game.outcome().is_some()
        };
        let may_end = rival_may_start && start.legal_moves().iter().any(ends);
        if may_end || Game::from(start).outcome().is_some() {
            return Err(format!("a game from {start} can be over before your first move"));
        }
        Ok(start)
    };
    match &fens[..] {
        [] => Ok(vec![Position::new(variant)]),
        [only] => Ok(vec![read(only).map_err(value_error)?]),
        all => {
            let named = |game, why| value_error(format!("game {game}: {why}"));
            all.iter()
                .enumerate()
                .map(|(game, fen)| read(fen).map_err(|why| named(game, why)))
                .collect()
        }
    }
}

/// The other side: a player's text, or `True` if Python moves for it.
#[derive(FromPyObject)]
enum OpponentArgument<'py> {
    Text(Bound<'py, PyOpponent>),
    IsInPython(bool),
}

impl OpponentArgument<'_> {
    fn chooser(self) -> Option<Chooser> {
        let players = match self {
            OpponentArgument::Text(opponent) => opponent.get().players.clone(),
            OpponentArgument::IsInPython(yes) => return yes.then_some(Chooser::Caller),
        };
        Some(match players.spec.kind {
            Kind::Random => Chooser::Random,
            _ => Chooser::Player(Box::new(move |game, seed| {
                players.choose(game, seed, false).map_err(|fault| fault.detail.into())
            })),
        })
    }
}

/// Many games.
#[pyclass(module = "draughts._native", name = "Batch")]
pub(crate) struct PyBatch(pub(crate) Batch);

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
        fens: Vec<String>,
        plies: (u32, u32),
        opponent: OpponentArgument<'_>,
        opponent_starts: Option<bool>,
    ) -> PyResult<PyBatch> {
        let (encoding, (random_plies, max_plies)) = (encoding.0.clone(), plies);
        let rival = opponent.chooser().map(|chooser| Rival { chooser, starts: opponent_starts });
        let mut setting = Setting { encoding, starts: Vec::new(), random_plies, max_plies, rival };
        setting.starts = starts(&setting, fens)?;
        Batch::new(setting, games, threads).map(PyBatch).map_err(memory_error)
    }

    fn set_starts(&mut self, fens: Vec<String>) -> PyResult<()> {
        self.0.set_starts(starts(self.0.setting(), fens)?);
        Ok(())
    }

    fn save(&self) -> PyResult<Vec<SavedGame>> {
        self.0.check_ready().map_err(exception)?;
        Ok(self.0.snapshots().map(|own| (snapshot::save(own.game), own.plies, own.seed)).collect())
    }

    fn restore(&mut self, py: Python<'_>, games: Vec<SavedGame>) -> PyResult<()> {
        let variant = self.0.encoding().variant();
        let read = |(saved, plies, seed)| {
            let game = snapshot::restore(variant, saved)?;
            let finished = || value_error("the pickle holds a game that is over");
            game.outcome().is_none().then_some(Snapshot { game, plies, seed }).ok_or_else(finished)
        };
        let games = games.into_iter().map(read).collect::<PyResult<_>>()?;
        self.with_outputs(py, |batch, out| batch.restore(games, out)).map(drop)
    }

    fn awaiting_opponent<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let games: Vec<_> = self.0.awaiting_rival().map(|game| game as i64).collect();
        array::collect(py, games.into_iter())
    }

    fn check_ready(&self) -> PyResult<()> {
        self.0.check_ready().map_err(exception)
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
    /// every game whether it was cut off. With `some`, an action may be `WAIT` or `RESIGN`.
    fn step<'py>(
        &mut self,
        actions: PyReadonlyArray1<'py, i64>,
        some: bool,
    ) -> PyResult<Vec<Object<'py>>> {
        // A copy, as another thread could change the array while this one has no GIL.
        let (py, actions) = (actions.py(), actions.to_vec()?);
        let step = if some { Batch::step_some } else { Batch::step };
        let (ended, arrays) = self.with_outputs(py, |batch, out| step(batch, &actions, out))?;
        let encoding = self.0.encoding();
        let games = array::collect(py, ended.iter().map(|end| end.game as i64))?;
        let mut last = UninitArray::rows(py, ended.len(), &encoding.shape())?;
        for (end, cells) in ended.iter().zip(last.cells().chunks_exact_mut(encoding.cells())) {
            encoding.observe(&end.position, || end.counts, cells);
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
        pattern.sibling(|| game.clone())
    }
}
