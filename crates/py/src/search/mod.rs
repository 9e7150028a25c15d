//! The engine, for `draughts.engines`.

use std::{
    cell::Cell,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use damier_core::{Game, Position, raw::RawPosition};
use damier_engine::{Engine, Limits, Observer};
use pyo3::prelude::*;

use crate::{
    board::Board,
    convert::{Object, value_error, variant_from},
    moves, threads,
};

/// How often a search takes the GIL to look for Ctrl-C, or for the end of its `move_time`.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(20);

thread_local! {
    /// Kept between searches for its memory alone: each search starts afresh, so that its result
    /// depends on its arguments only.
    static SPARE: Cell<Option<Engine>> = const { Cell::new(None) };
}

/// Python's say in a search.
struct Caller {
    /// A board of the class to evaluate on, and the function to call with it.
    evaluation: Option<(Py<PyAny>, Py<PyAny>)>,
    last_look: Instant,
    error: Option<PyErr>,
}

impl Observer for Caller {
    fn interrupts(&mut self) -> bool {
        if self.error.is_none() && self.last_look.elapsed() >= SIGNAL_INTERVAL {
            self.error = threads::attach(threads::raise_pending).err();
            self.last_look = Instant::now();
        }
        self.error.is_some()
    }

    fn evaluates(&self) -> bool {
        self.evaluation.is_some()
    }

    fn evaluate(&mut self, position: &Position) -> i32 {
        let Some((pattern, function)) = &self.evaluation else { return 0 };
        if self.error.is_some() {
            return 0;
        }
        let men = threads::attach(|py| {
            let board = pattern.extract::<Board>(py)?.sibling(Game::from(*position))?;
            let men: f64 = function.call1(py, (board,))?.extract(py)?;
            if men.is_nan() {
                Err(value_error(format!("evaluate gave NaN for {position}")))
            } else {
                Ok(men)
            }
        });
        men.map(|men| (men * 100.0).round() as i32).unwrap_or_else(|error| {
            self.error.get_or_insert(error);
            0
        })
    }
}

/// The endgame tables of a variant in a folder.
#[pyclass(module = "draughts._native", frozen)]
struct Tables(Arc<damier_tables::Tables>);

#[pymethods]
impl Tables {
    #[new]
    fn new(folder: PathBuf, variant: &str) -> PyResult<Tables> {
        damier_tables::Tables::open(&folder, variant_from(variant)?)
            .map(Tables)
            .map_err(value_error)
    }
}

/// Searches a board: the best move, its score in hundredths of a man, the nodes and the depth.
/// A seed varies the opening.
#[pyfunction]
fn search<'py>(
    board: Board<'py>,
    depth: Option<u32>,
    seconds: Option<f64>,
    evaluate: Option<Object<'py>>,
    tables: Option<&Tables>,
    seed: Option<u64>,
) -> PyResult<(Object<'py>, i32, u64, u32)> {
    let (py, game) = (board.py(), board.game()?.clone());
    let time = seconds.map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
    let limits =
        Limits { depth, time, hurry: time.is_some() || seed.is_some(), ..Limits::default() };
    let evaluation = evaluate.map(|function| (board.as_any().clone().unbind(), function.unbind()));
    let mut caller = Caller { evaluation, last_look: Instant::now(), error: None };
    let mut engine = SPARE.take().unwrap_or_else(|| Engine::new(1));
    engine.new_game(seed.map_or(0, |seed| seed ^ game.position().key()));
    let search = if seed.is_some() { Engine::play } else { Engine::search };
    engine.use_tables(tables.map(|tables| tables.0.clone()));
    let analysis = match caller.evaluates() {
        true => search(&mut engine, &game, limits, &mut caller),
        false => py.detach(|| search(&mut engine, &game, limits, &mut caller)),
    };
    let tables_read = engine.check_tables();
    engine.use_tables(None);
    SPARE.set(Some(engine));
    tables_read.map_err(value_error)?;
    caller.error.map_or(Ok(()), Err)?;
    let found = analysis
        .ok_or_else(|| value_error(format!("there is no legal move in {}", game.position())))?;
    Ok((moves::object(py, game.position(), found.best())?, found.score, found.nodes, found.depth))
}

/// The engine's static value of a board, in hundredths of a man for the side to move.
#[pyfunction]
fn evaluate(board: Board<'_>) -> PyResult<i32> {
    Ok(damier_engine::evaluate(board.game()?.position()))
}

/// The number of move sequences of a length.
#[pyfunction]
fn perft(board: Board<'_>, depth: u8) -> PyResult<u64> {
    /// So deep a count takes some milliseconds.
    const UNINTERRUPTED_DEPTH: u8 = 7;
    fn count(py: Python<'_>, position: &Position, depth: u8) -> PyResult<u64> {
        if depth <= UNINTERRUPTED_DEPTH {
            threads::raise_pending(py)?;
            return Ok(py.detach(|| damier_core::perft::perft(position, depth.into())));
        }
        let below = |&mv| {
            let mut after = *position;
            after.play_unchecked(mv);
            count(py, &after, depth - 1)
        };
        position.legal_moves().iter().map(below).sum()
    }
    count(board.py(), &board.position()?, depth)
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("WIN", damier_engine::score::WIN)?;
    module.add("MAX_EVALUATION", damier_engine::score::MAX_EVALUATION)?;
    module.add("MAX_DEPTH", damier_engine::MAX_DEPTH)?;
    module.add_class::<Tables>()?;
    module.add_function(wrap_pyfunction!(perft, module)?)?;
    module.add_function(wrap_pyfunction!(search, module)?)?;
    module.add_function(wrap_pyfunction!(evaluate, module)?)
}
