//! The engine, for `draughts.engines`.

mod batch;

use std::{
    cell::Cell,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use damier_core::{Game, Position, raw::RawPosition};
use damier_engine::{Analysis, Engine, Level, Limits, Observer, TABLE_BYTES, eval::Weights};
use damier_players::HashSize;
use pyo3::prelude::*;

use crate::{
    board::Board,
    convert::{Object, value_error, variant_from},
    moves,
    tables::PyTables,
    threads,
};

/// How often a search takes the GIL to look for Ctrl-C, or for the end of its `move_time`.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(20);

thread_local! {
    /// An engine with its threads and the bytes of its table. It is kept between searches for its
    /// memory alone: each search starts afresh, so that its result depends on its arguments only.
    static SPARE: Cell<Option<((usize, usize), Engine)>> = const { Cell::new(None) };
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
            let board = pattern.extract::<Board>(py)?.sibling(|| Game::from(*position))?;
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

/// A file of weights, read for a variant.
#[pyclass(module = "draughts._native", name = "Weights", frozen)]
struct PyWeights(Arc<Weights>);

#[pymethods]
impl PyWeights {
    #[new]
    fn new(path: PathBuf, variant: &str) -> PyResult<PyWeights> {
        Weights::read(&path, variant_from(variant)?).map(PyWeights).map_err(value_error)
    }
}

/// The bytes of the transposition table for a size such as `64MB`.
#[pyfunction]
fn table_bytes(hash: &str) -> PyResult<usize> {
    hash.parse().and_then(HashSize::table_bytes).map_err(value_error)
}

/// What an engine searches with: the depth, seconds, nodes and level; the threads and the bytes of
/// its table; its weights and its endgame tables.
#[derive(FromPyObject)]
struct Arguments<'py>(
    Option<u32>,
    Option<f64>,
    Option<u64>,
    Option<f64>,
    usize,
    Option<usize>,
    Option<Bound<'py, PyWeights>>,
    Option<Bound<'py, PyTables>>,
);

#[derive(Clone)]
struct Settings {
    limits: Limits,
    level: Option<Level>,
    threads: usize,
    table_bytes: usize,
    weights: Option<Arc<Weights>>,
    tables: Option<Arc<damier_tables::Tables>>,
}

impl From<Arguments<'_>> for Settings {
    fn from(arguments: Arguments) -> Settings {
        let Arguments(depth, seconds, nodes, level, threads, bytes, weights, tables) = arguments;
        let time =
            seconds.map(|seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
        Settings {
            limits: Limits { depth, time, nodes, ..Limits::default() },
            level: level.and_then(Level::with_fraction),
            threads,
            table_bytes: bytes.unwrap_or(TABLE_BYTES),
            weights: weights.map(|weights| weights.get().0.clone()),
            tables: tables.map(|tables| tables.get().0.clone()),
        }
    }
}

impl Settings {
    /// Lends this thread's engine, set up like this.
    fn with_engine<T>(
        &self,
        work: impl FnOnce(&mut Engine) -> T,
    ) -> Result<T, damier_tables::Error> {
        let size = (self.threads, self.table_bytes);
        let spare = SPARE.take().filter(|(own, _)| *own == size);
        let mut engine = spare.map_or_else(|| Engine::with_memory(size.0, size.1), |(_, own)| own);
        engine.use_weights(self.weights.clone());
        engine.use_tables(self.tables.clone());
        let result = work(&mut engine);
        let tables_read = engine.check_tables();
        engine.use_tables(None);
        SPARE.set(Some((size, engine)));
        tables_read.map(|()| result)
    }

    /// So many lines, as its level judges them if it has one.
    fn analyse(
        &self,
        engine: &mut Engine,
        game: &Game,
        lines: usize,
        observer: &mut dyn Observer,
    ) -> Option<Analysis> {
        let limits = Limits { lines, ..self.limits };
        match self.level {
            Some(level) => engine.search_at(level, game, limits, observer),
            None => engine.search(game, limits, observer),
        }
    }
}

/// A line's score in hundredths of a man, and its moves.
type Line<'py> = (i32, Vec<Object<'py>>);

/// Searches a board: the lines, the nodes and the depth. Without `lines` it is a search for the
/// move to play, whose opening a seed varies.
#[pyfunction]
fn search<'py>(
    board: Board<'py>,
    settings: Arguments<'py>,
    evaluate: Option<Object<'py>>,
    seed: Option<u64>,
    lines: Option<usize>,
) -> PyResult<(Vec<Line<'py>>, u64, u32)> {
    let (py, game, settings) = (board.py(), board.game()?.clone(), Settings::from(settings));
    let limits =
        Limits { hurry: settings.limits.time.is_some() || seed.is_some(), ..settings.limits };
    let evaluation = evaluate.map(|function| (board.as_any().clone().unbind(), function.unbind()));
    let holds_gil = evaluation.is_some();
    let mut caller = Caller { evaluation, last_look: Instant::now(), error: None };
    let mut run = || {
        settings.with_engine(|engine| {
            engine.new_game(seed.map_or(0, |seed| seed ^ game.position().key()));
            match (lines, settings.level, seed) {
                (Some(lines), ..) => settings.analyse(engine, &game, lines, &mut caller),
                (_, Some(level), _) => engine.play_at(level, &game, limits.time, &mut caller),
                (.., Some(_)) => engine.play(&game, limits, &mut caller),
                (.., None) => engine.search(&game, limits, &mut caller),
            }
        })
    };
    let found = if holds_gil { run() } else { py.detach(run) }.map_err(value_error)?;
    caller.error.map_or(Ok(()), Err)?;
    let Analysis { mut line, score, others, depth, nodes, .. } = found
        .ok_or_else(|| value_error(format!("there is no legal move in {}", game.position())))?;
    line.truncate(if lines.is_some() { usize::MAX } else { 1 });
    let objects = |(score, line): (i32, Vec<_>)| {
        let mut position = *game.position();
        let moves = line.into_iter().map(|mv| {
            let object = moves::object(py, &position, mv);
            position.play_unchecked(mv);
            object
        });
        Ok((score, moves.collect::<PyResult<_>>()?))
    };
    let lines = [(score, line)].into_iter().chain(others).map(objects);
    Ok((lines.collect::<PyResult<_>>()?, nodes, depth))
}

/// The engine's static value of a board, in hundredths of a man for the side to move.
#[pyfunction]
fn evaluate(board: Board<'_>, weights: Option<&PyWeights>) -> PyResult<i32> {
    let position = board.position()?;
    let weights = weights.map_or_else(|| Weights::built_in(position.variant()), |own| &own.0);
    Ok(weights.evaluate(&position))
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
    module.add("MAX_THREADS", damier_engine::MAX_THREADS)?;
    module.add_class::<PyWeights>()?;
    module.add_function(wrap_pyfunction!(table_bytes, module)?)?;
    module.add_function(wrap_pyfunction!(batch::analyse, module)?)?;
    module.add_function(wrap_pyfunction!(perft, module)?)?;
    module.add_function(wrap_pyfunction!(search, module)?)?;
    module.add_function(wrap_pyfunction!(evaluate, module)?)
}
