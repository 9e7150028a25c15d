//! `draughts.rate`.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use damier_core::{Position, Reason, notation::Style};
use damier_engine::Level;
use damier_players::{Kind, LaunchOptions, Player, PlayerSpec, Seat};
use damier_referee::{
    Action, Fault, GameReport, MoveReport, Referee,
    tournament::{RatingLimits, Settings, Tournament},
};
use damier_runner::{
    Lineup, MAX_JOBS, Match, Observer, Openings,
    rate::{ERRORS, MAX_GAMES, Rater},
    scale::Scale,
};
use damier_wire::action::ActionMessage;
use indicatif::ProgressBar;
use pyo3::prelude::*;

use crate::{
    convert::{value_error, variant_from},
    threads,
};

/// The first exception of a run, which ends it.
#[derive(Clone, Default)]
struct Raised(Arc<Mutex<Option<PyErr>>>);

impl Raised {
    fn lock(&self) -> MutexGuard<'_, Option<PyErr>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn call<T>(&self, body: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T, Fault> {
        threads::attach(body).map_err(|error| {
            self.lock().get_or_insert(error);
            Fault::new(Reason::Crash, "raised an exception")
        })
    }
}

/// An agent of the caller's, behind a `draughts._rate._Seated`.
#[derive(Clone)]
struct Agent {
    seated: Arc<Py<PyAny>>,
    raised: Raised,
    report: MoveReport,
}

impl Player for Agent {
    fn begin(&mut self, seat: &Seat, _: &Referee) -> Result<(), Fault> {
        self.raised.call(|py| self.seated.call_method1(py, "begin", (seat.game,)).map(drop))
    }

    fn act(&mut self, referee: &Referee) -> Result<Action, Fault> {
        let game = referee.game();
        let moves: Vec<_> =
            game.history().map(|(before, mv)| Style::NUMERIC.in_full(before, mv)).collect();
        let arguments = (game.start().variant().name(), game.start().fen(), moves);
        let message: ActionMessage = self.raised.call(|py| {
            let json: String = self.seated.call_method1(py, "choose", arguments)?.extract(py)?;
            serde_json::from_str(&json).map_err(value_error)
        })?;
        let action = message.resolve(game.position());
        self.report = MoveReport::default();
        if let Err(why) = &action {
            self.report.refuse(why.refusal());
        }
        action.map_err(|why| Fault::new(Reason::IllegalMove, why))
    }

    fn turn_report(&mut self) -> MoveReport {
        self.report
    }
}

struct Caller {
    agent: Option<Agent>,
    raised: Raised,
    bar: ProgressBar,
    first_fault: Mutex<Option<String>>,
}

impl Observer for Caller {
    fn player(&self, index: usize) -> Option<Box<dyn Player>> {
        self.agent.clone().filter(|_| index == 0).map(|agent| Box::new(agent) as _)
    }

    fn interrupts(&self) -> bool {
        self.raised.call(threads::raise_pending).is_err() || self.raised.lock().is_some()
    }

    fn recorded(&self, report: &GameReport, tournament: &Tournament) {
        self.bar.set_length(tournament.expected_games());
        self.bar.inc(1);
        if let (Some(forfeit), Ok(mut first)) = (report.forfeits.first(), self.first_fault.lock()) {
            first.get_or_insert_with(|| forfeit.detail.clone());
        }
    }
}

/// The arguments of `draughts.rate`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Request {
    variant: String,
    games: Option<i64>,
    error: Option<f64>,
    seed: u64,
    jobs: i64,
    python: String,
}

impl Request {
    fn limits(&self) -> PyResult<RatingLimits> {
        let Request { games, error, .. } = *self;
        if let Some(games) = games.filter(|games| !(1..=MAX_GAMES as i64).contains(games)) {
            return Err(value_error(format!("games is from 1 to {MAX_GAMES}, not {games}")));
        } else if let Some(error) = error.filter(|error| !ERRORS.contains(error)) {
            let (low, high) = ERRORS.into_inner();
            return Err(value_error(format!("error is from {low} to {high}, not {error}")));
        }
        Ok(RatingLimits { games: games.map(i64::unsigned_abs), error })
    }
}

/// Rates the player with this text or, if one is `seated`, the agent with this name. It gives the
/// JSON of `damier rate`, and the first fault.
#[pyfunction]
fn rate(
    py: Python<'_>,
    player: &str,
    seated: Option<Py<PyAny>>,
    request: Request,
) -> PyResult<(String, Option<String>)> {
    let variant = variant_from(&request.variant)?;
    let rater = Rater::new(variant, request.limits()?);
    let Request { seed, jobs, python, .. } = request;
    if !(1..=MAX_JOBS as i64).contains(&jobs) {
        return Err(value_error(format!("jobs is from 1 to {MAX_JOBS}, not {jobs}")));
    }
    let spec = match seated {
        // Like a person, it is a player that the caller provides.
        Some(_) => PlayerSpec { name: player.into(), .."human".parse().map_err(value_error)? },
        None => player.parse().map_err(value_error)?,
    };
    if seated.is_none() && spec.kind == Kind::Human {
        return Err(value_error("a person is rated in the terminal: damier rate human"));
    }
    let launch = LaunchOptions { python, ..LaunchOptions::default() };
    let checked = py.detach(|| spec.check(variant, &launch));
    checked.map_err(|why| value_error(format!("{} cannot play: {why}", spec.name)))?;
    let settings = Settings { seed, ..Settings::default() };
    let lineup = Lineup::new(rater.players(spec, settings.clock), launch);
    let raised = Raised::default();
    let agent = seated.map(|seated| Agent {
        seated: seated.into(),
        raised: raised.clone(),
        report: MoveReport::default(),
    });
    let caller = Caller { agent, raised, bar: ProgressBar::new(0), first_fault: Mutex::default() };
    let found = py.detach(|| {
        let mut plan = Match::new(lineup, Position::new(variant), Openings::None, settings);
        // One job runs on the calling thread, which is the only one that an agent meets.
        plan.jobs = if caller.agent.is_some() { 1 } else { jobs as usize };
        rater.prepare(&mut plan);
        plan.run(&caller).map(|finished| rater.assess(&plan, &finished))
    });
    caller.bar.finish_and_clear();
    caller.raised.lock().take().map_or(Ok(()), Err)?;
    let found = found.map_err(value_error)?;
    if let Some(cause) = found.stopped {
        return Err(pyo3::exceptions::PyConnectionError::new_err(cause));
    }
    let json = serde_json::to_string(&found).map_err(value_error)?;
    Ok((json, caller.first_fault.into_inner().unwrap_or_default()))
}

/// The ratings of the frozen levels, from the first on.
#[pyfunction]
fn level_ratings(variant: &str) -> PyResult<Vec<f64>> {
    let scale = Scale::of(variant_from(variant)?);
    let rungs =
        (1..Level::HIGHEST).filter_map(|level| scale.rung(&format!("engine:level={level}")));
    Ok(rungs.map(|rung| rung.rating).collect())
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(level_ratings, module)?)?;
    module.add_function(wrap_pyfunction!(rate, module)?)
}
