//! Openings, statistics and a progress bar, for `draughts.Benchmark`.

use damier_core::notation::Style;
use damier_referee::stats::{self, Tally};
use damier_runner::Openings;
use indicatif::ProgressBar;
use pyo3::prelude::*;

use crate::{board::Board, convert::value_error, threads};

/// The moves of a random opening that leaves neither side clearly ahead.
#[pyfunction]
fn balanced_opening(board: Board<'_>, plies: u32, seed: u64) -> PyResult<Vec<String>> {
    let game = Openings::Random(plies).pick(board.game()?.position(), seed, 0);
    Ok(game.history().map(|(position, mv)| Style::NUMERIC.in_full(position, mv)).collect())
}

/// A lead in Elo and the half-width of its 95% interval, from the half points of each game,
/// grouped in ones or twos by opening.
#[pyfunction]
fn elo_lead(groups: Vec<Vec<u32>>) -> PyResult<(f64, f64)> {
    let mut tally = Tally::default();
    for group in groups {
        if group.len() > 2 || group.iter().any(|&half_points| half_points > 2) {
            return Err(value_error("a group is one or two games, each of 0, 1 or 2 half points"));
        }
        let game = |index: usize| group.get(index).map(|&half_points| half_points as u8);
        tally.add(game(0), game(1));
    }
    let lead = stats::lead(&tally);
    Ok((lead.elo, lead.error))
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
    module.add_function(wrap_pyfunction!(balanced_opening, module)?)?;
    module.add_function(wrap_pyfunction!(elo_lead, module)?)
}
