//! The Hub client, for `draughts.HubEngine`.

use std::{
    cell::Cell,
    path::PathBuf,
    time::{Duration, Instant},
};

use damier_core::Reason;
use damier_players::hub_client::HubClient;
use damier_process::{Mode, Process, Program};
use damier_referee::{Fault, clock::MAX_DURATION};
use damier_wire::hub::{self, Arguments, Introduction, Level};
use pyo3::{
    exceptions::{PyRuntimeError, PyTimeoutError},
    prelude::*,
};

use crate::{
    board::Board,
    convert::{Object, value_error, variant_from},
    moves, threads,
};

thread_local! {
    /// What interrupted a wait.
    static RAISED: Cell<Option<PyErr>> = const { Cell::new(None) };
}

fn interrupts() -> bool {
    threads::attach(threads::raise_pending).map_err(|error| RAISED.set(Some(error))).is_err()
}

fn exception(fault: Fault) -> PyErr {
    let message = format!("the engine {}", fault.detail);
    RAISED.take().unwrap_or_else(|| match fault.reason {
        Reason::Time => PyTimeoutError::new_err(message),
        _ => PyRuntimeError::new_err(message),
    })
}

fn duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(MAX_DURATION).min(MAX_DURATION)
}

fn after(seconds: f64) -> Instant {
    Instant::now() + duration(seconds)
}

/// A running engine that is ready for one variant.
#[pyclass(module = "draughts._native")]
struct Hub {
    process: Process,
    introduction: Introduction,
}

impl Hub {
    fn client(&mut self) -> HubClient<'_> {
        HubClient(&mut self.process)
    }
}

#[pymethods]
impl Hub {
    #[new]
    fn new(
        py: Python<'_>,
        words: Vec<String>,
        dir: Option<PathBuf>,
        variant: &str,
        timeout: f64,
    ) -> PyResult<Hub> {
        let variant = hub::read_variant(variant)
            .ok_or_else(|| value_error(format!("unknown variant '{variant}'")))?;
        if words.is_empty() {
            return Err(value_error("the command is empty"));
        }
        let mut process = Process::spawn(&Program { words, dir }, Mode::Plain, None)?;
        process.interrupts = Some(interrupts);
        let mut client = HubClient(&mut process);
        let deadline = after(timeout);
        let introduction = py.detach(|| client.greet(deadline)).map_err(exception)?;
        let settings = introduction.settings(variant, &[]).map_err(value_error)?;
        py.detach(|| client.init(&settings, deadline)).map_err(exception)?;
        Ok(Hub { process, introduction })
    }

    /// The arguments of its `id` line.
    fn id(&self) -> Arguments {
        self.introduction.id.clone()
    }

    /// The arguments of each `param` line.
    fn params(&self) -> Vec<Arguments> {
        self.introduction.params.clone()
    }

    fn new_game(&mut self, py: Python<'_>, timeout: f64) -> PyResult<()> {
        py.detach(|| self.client().new_game(after(timeout))).map_err(exception)
    }

    fn ping(&mut self, py: Python<'_>, timeout: f64) -> PyResult<()> {
        py.detach(|| self.client().ping(after(timeout))).map_err(exception)
    }

    /// Searches to a depth or else for a time: the move, its score in men, and the nodes.
    fn think<'py>(
        &mut self,
        board: Board<'py>,
        depth: Option<u32>,
        seconds: f64,
        timeout: f64,
    ) -> PyResult<(Object<'py>, f64, u64)> {
        let mut game = board.game()?.clone();
        if !crate::board::is_connected(&game) {
            game = (*game.position()).into();
        }
        let level = depth.map_or(Level::MoveTime(duration(seconds)), Level::Depth);
        let answer = board
            .py()
            .detach(|| self.client().think(&game, &[level], after(timeout)))
            .map_err(exception)?;
        Ok((
            moves::object(board.py(), game.position(), answer.best.map_err(exception)?)?,
            answer.info.score.unwrap_or(0.0),
            answer.info.nodes.unwrap_or(0),
        ))
    }

    fn quit(&mut self, py: Python<'_>) -> PyResult<()> {
        let _ = py.detach(|| self.client().quit());
        RAISED.take().map_or(Ok(()), Err)
    }
}

/// A line's command, and its names with their values.
#[pyfunction]
fn read_hub_line(line: &str) -> (&str, Vec<(&str, &str)>) {
    let message = hub::Message::parse(line);
    (message.command, message.arguments)
}

#[pyfunction]
fn write_hub_position(board: Board<'_>) -> PyResult<String> {
    Ok(hub::write_position(&board.position()?))
}

/// The FEN of a position in Hub's notation, if it is one.
#[pyfunction]
fn read_hub_position(variant: &str, text: &str) -> PyResult<Option<String>> {
    Ok(hub::read_position(variant_from(variant)?, text).map(|position| position.fen()))
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Hub>()?;
    module.add_function(wrap_pyfunction!(read_hub_line, module)?)?;
    module.add_function(wrap_pyfunction!(write_hub_position, module)?)?;
    module.add_function(wrap_pyfunction!(read_hub_position, module)?)
}
