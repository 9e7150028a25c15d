//! The tournament, the referee, openings and a progress bar, for `draughts.Benchmark`.

use std::{
    iter,
    sync::{Mutex, MutexGuard, PoisonError},
};

use damier_core::{Color, Outcome, Reason, notation::Style};
use damier_referee::{
    Action, GameJob, GameReport, GameResult, Referee, stats,
    tournament::{Settings, Tournament},
};
use damier_runner::Openings;
use indicatif::ProgressBar;
use pyo3::prelude::*;

use crate::{
    board::Board,
    convert::{Object, color_from, color_object, integer, value_error},
    threads,
};

/// More pairs of games than can be played, so that a larger number need not be told from it.
const MAX_PAIRS: u64 = 1 << 36;

/// The moves of a random opening that leaves neither side clearly ahead.
#[pyfunction]
fn balanced_opening(board: Board<'_>, plies: u32, seed: u64) -> PyResult<Vec<String>> {
    let game = Openings::Random(plies).pick(board.game()?.position(), seed, 0);
    Ok(game.history().map(|(position, mv)| Style::NUMERIC.in_full(position, mv)).collect())
}

/// The match of two engines, of which the first is player 0.
#[pyclass(module = "draughts._native", name = "Tournament", frozen)]
struct PyTournament(Mutex<Tournament>);

impl PyTournament {
    fn lock(&self) -> MutexGuard<'_, Tournament> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl PyTournament {
    #[new]
    #[pyo3(signature = (pairs, max_plies=None))]
    fn new(pairs: &Object, max_plies: Option<&Object>) -> PyResult<PyTournament> {
        let games = 2 * integer(pairs)?.unsigned_abs().min(MAX_PAIRS);
        let max_plies = max_plies.map(integer).transpose()?;
        let max_plies = max_plies.map(|plies| u32::try_from(plies).unwrap_or(u32::MAX));
        let settings = Settings { players: 2, games, max_plies, ..Settings::default() };
        let openings = |_| unreachable!("`jobs` gives each pair its opening");
        let mut tournament = Tournament::new(settings, Box::new(openings)).map_err(value_error)?;
        tournament.start();
        Ok(PyTournament(Mutex::new(tournament)))
    }

    /// The jobs of the next pair, as JSON: the one in which the first engine is White, then the
    /// other. There are none after the last pair.
    fn jobs(&self, pair: u64, opening: Board<'_>) -> PyResult<Vec<String>> {
        let opening = opening.game()?.clone();
        let first = opening.start().turn();
        let mut tournament = self.lock();
        tournament.keep_opening(pair, opening);
        let mut jobs: Vec<_> = iter::from_fn(|| tournament.next()).take(2).collect();
        jobs.sort_by_key(|job| job.fixture.by_color(first));
        jobs.iter().map(|job| serde_json::to_string(job).map_err(value_error)).collect()
    }

    /// Enters the first engine's half points in its game of a pair with a colour. Games with equal
    /// colours, results and fingerprints are repeats.
    fn record(&self, pair: u64, color: &Object, half_points: u8, fingerprint: u64) -> PyResult<()> {
        // Only who played whom matters here, so White stands for the first mover.
        let color = color_from(color)?;
        let of_white = if color == Color::White { half_points } else { 2 - half_points.min(2) };
        let result = GameResult::new(of_white, Reason::Adjudication, 0, fingerprint);
        self.lock().record_summary(2 * pair.min(MAX_PAIRS) + color as u64, result.into());
        Ok(())
    }

    /// The first engine's lead in Elo, and the half-width of its 95% interval.
    fn lead(&self) -> (f64, f64) {
        let evidence = self.lock().results().evidence();
        let lead = stats::lead(&evidence.get(&[0, 1]).copied().unwrap_or_default());
        (lead.elo, lead.error)
    }

    fn distinct_games(&self) -> usize {
        self.lock().results().distinct_games().count()
    }
}

/// The referee of one job.
#[pyclass(module = "draughts._native", name = "Referee")]
struct PyReferee {
    job: GameJob,
    referee: Referee,
}

#[pymethods]
impl PyReferee {
    #[new]
    fn new(job: &str) -> PyResult<PyReferee> {
        let job: GameJob = serde_json::from_str(job).map_err(value_error)?;
        let referee = Referee::new(job.opening.clone(), job.clock, job.max_plies);
        Ok(PyReferee { job, referee })
    }

    /// Takes in the move that was last pushed on a board.
    fn follow(&mut self, board: Board<'_>) -> PyResult<()> {
        let last = board.game()?.history().next_back().map(|(before, mv)| (before.turn(), mv));
        let (mover, mv) = last.ok_or_else(|| value_error("no move was made"))?;
        self.referee.act(mover, Action::Move(mv)).map_err(value_error)
    }

    /// Ends the game against the side to move.
    fn forfeit(&mut self, reason: &str) -> PyResult<()> {
        let known = Reason::ALL.iter().find(|known| known.name() == reason);
        let &reason = known.ok_or_else(|| value_error(format!("'{reason}' is no reason")))?;
        self.referee.forfeit(self.referee.position().turn(), reason);
        Ok(())
    }

    /// The winner and the reason, once the game is over.
    fn outcome<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<Option<(Option<Object<'py>>, &'static str)>> {
        let Some(outcome) = self.referee.outcome() else { return Ok(None) };
        let winner = outcome.winner().map(|color| color_object(py, color)).transpose()?;
        Ok(Some((winner, outcome.reason().name())))
    }

    /// Equal for games that are repeats of each other.
    fn fingerprint(&self) -> u64 {
        let GameJob { id, fixture, .. } = self.job;
        let report = GameReport {
            transcript: Vec::new(),
            id,
            fixture,
            game: self.referee.game().clone(),
            opening_plies: self.job.opening.history().len(),
            turns: Vec::new(),
            outcome: self.referee.outcome().unwrap_or(Outcome::draw(Reason::Adjudication)),
            forfeits: Vec::new(),
        };
        report.summary().result.identity(&fixture)
    }
}

/// A bar on stderr that shows only on a terminal.
#[pyclass(module = "draughts._native", frozen)]
struct Progress(ProgressBar);

#[pymethods]
impl Progress {
    #[new]
    fn new(total: u64) -> Progress {
        let bar = ProgressBar::new(total);
        bar.tick();
        Progress(bar)
    }

    /// Calls `report`, which may print, with the bar out of the way, and counts one step.
    fn advance(&self, report: &Bound<'_, PyAny>) -> PyResult<()> {
        threads::park_at_exit();
        self.0.suspend(|| report.call0())?;
        self.0.inc(1);
        Ok(())
    }

    fn close(&self) {
        self.0.finish_and_clear();
    }
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Progress>()?;
    module.add_class::<PyReferee>()?;
    module.add_class::<PyTournament>()?;
    module.add_function(wrap_pyfunction!(balanced_opening, module)?)
}
