//! The games of a `VecEnv`, and their built-in opponents.

use std::sync::{Arc, Mutex};

use damier_arena::{
    Action, Referee,
    clock::TimeControl,
    players::{Kind, Player, PlayerSpec, Seat, Venue},
};
use damier_core::{Color, Game, Move, Position};
use damier_env::{Batch, Outputs, Rival, Setting};
use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::{exceptions::PyIndexError, prelude::*};

use super::{Fresh, PyEncoding, observe};
use crate::{
    board::Board,
    convert::{Object, value_error, variant_from},
    moves,
};

struct Opponents {
    spec: PlayerSpec,
    /// Players that no thread is using, kept for their memory.
    idle: Mutex<Vec<Box<dyn Player>>>,
}

impl Opponents {
    /// Each move is that of a new game, so that it does not depend on which player makes it.
    fn choose(&self, game: &Game, seed: u64) -> Option<Move> {
        let idle = self.idle.lock().ok()?.pop();
        let mut player = idle.or_else(|| self.spec.build(&Venue::default()))?;
        let referee = Referee::new(game.clone(), TimeControl::Unlimited, None);
        let seat =
            Seat { color: game.position().turn(), seed, names: ["", ""], game: 1, match_id: None };
        let action = player.begin(&seat, &referee).and_then(|()| player.act(&referee));
        self.idle.lock().ok()?.push(player);
        if let Ok(Action::Move(mv)) = action { Some(mv) } else { None }
    }
}

/// A built-in player.
#[pyclass(module = "draughts._native", name = "Opponent", frozen)]
pub(super) struct PyOpponent(Arc<Opponents>);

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
        spec.check(variant_from(variant)?, &Venue::default()).map_err(value_error)?;
        Ok(PyOpponent(Arc::new(Opponents { spec, idle: Mutex::default() })))
    }

    fn choose<'py>(&self, board: Board<'py>, seed: u64) -> PyResult<Object<'py>> {
        let game = board.game()?.clone();
        let mv = board.py().detach(|| self.0.choose(&game, seed));
        moves::object(
            board.py(),
            game.position(),
            mv.ok_or_else(|| value_error("the opponent has no move"))?,
        )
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
        call: impl FnOnce(&mut Batch, Outputs) -> T + Send,
    ) -> (T, [Object<'py>; 4]) {
        let (games, encoding) = (self.0.games().len(), self.0.encoding());
        let (mut observations, mut masks) = (
            Fresh::new(py, games, &encoding.shape()),
            Fresh::new(py, games, &[encoding.actions()]),
        );
        let (mut rewards, mut dones) = (Fresh::new(py, games, &[]), Fresh::new(py, games, &[]));
        let out = Outputs {
            observations: observations.cells(),
            masks: masks.flags(),
            rewards: rewards.cells(),
            dones: dones.flags(),
        };
        let result = py.detach(|| call(&mut self.0, out));
        (result, [observations.finish(), masks.finish(), rewards.finish(), dones.finish()])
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
        let rival = opponent.map(|PyOpponent(opponents)| {
            let (is_random, opponents) = (opponents.spec.kind == Kind::Random, opponents.clone());
            let choose = move |game: &Game, seed| {
                opponents.choose(game, seed).unwrap_or_else(|| game.legal_moves()[0])
            };
            Rival { choose: (!is_random).then(|| Box::new(choose) as _), starts: opponent_starts }
        });
        Ok(PyBatch(Batch::new(
            Setting { encoding: encoding.0.clone(), start, random_plies, max_plies, rival },
            games,
            threads,
        )))
    }

    fn reset<'py>(&mut self, py: Python<'py>, seed: Option<u64>) -> (Object<'py>, Object<'py>) {
        let ((), [observations, masks, ..]) =
            self.with_outputs(py, |batch, out| batch.reset(seed, out));
        (observations, masks)
    }

    fn observe<'py>(&mut self, py: Python<'py>) -> (Object<'py>, Object<'py>) {
        let ((), [observations, masks, ..]) = self.with_outputs(py, Batch::observe);
        (observations, masks)
    }

    /// The four arrays of a step, then the games that ended, their last observations, and for
    /// every game whether it was cut off.
    fn step<'py>(&mut self, actions: PyReadonlyArray1<'py, i64>) -> PyResult<Vec<Object<'py>>> {
        // A copy, as another thread could change the array while this one has no GIL.
        let (py, actions) = (actions.py(), actions.to_vec()?);
        let (ended, arrays) = self.with_outputs(py, |batch, out| batch.step(&actions, out));
        let (ended, encoding) = (ended.map_err(value_error)?, self.0.encoding());
        let (mut last, mut truncated) =
            (Fresh::new(py, ended.len(), &encoding.shape()), vec![false; actions.len()]);
        for (end, cells) in ended.iter().zip(last.cells().chunks_exact_mut(encoding.cells())) {
            observe(encoding, &end.position, cells);
            truncated[end.game] = end.truncated;
        }
        let games = PyArray1::from_iter(py, ended.iter().map(|end| end.game as i64));
        Ok(arrays
            .into_iter()
            .chain([games.into_any(), last.finish(), PyArray1::from_vec(py, truncated).into_any()])
            .collect())
    }

    fn sample<'py>(&mut self, py: Python<'py>) -> Object<'py> {
        let mut actions = Fresh::new(py, self.0.games().len(), &[]);
        let cells = actions.cells();
        py.detach(|| self.0.sample(cells));
        actions.finish()
    }

    fn turns<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i8>> {
        PyArray1::from_iter(
            py,
            self.0.games().map(|game| if game.position().turn() == Color::White { -1 } else { 1 }),
        )
    }

    fn plies<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i64>> {
        PyArray1::from_iter(py, self.0.plies().map(i64::from))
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
