//! `draughts.analyse`: a search of each of many boards, on several threads.

use std::{
    sync::{
        Mutex,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use damier_core::Game;
use damier_engine::{Engine, Observer, eval::Weights, score::WIN};
use damier_env::Encoding;
use indicatif::ProgressBar;
use pyo3::prelude::*;

use super::{Arguments, SIGNAL_INTERVAL, Settings};
use crate::{
    array,
    convert::{Object, value_error},
    learning::{PyEncoding, games_of},
    threads,
};

/// A batch that is done sooner shows no progress.
const QUIET_TIME: Duration = Duration::from_millis(500);

/// What the search of one board has found.
#[derive(Clone, Default)]
struct Label {
    score: i32,
    depth: u32,
    nodes: u64,
    /// The actions of the lines with their scores, the best first; none if the game is over.
    lines: Vec<(u16, i32)>,
}

struct Job<'a> {
    settings: Settings,
    encoding: &'a Encoding,
    lines: usize,
    done: AtomicU64,
    is_stopped: AtomicBool,
}

impl Observer for &Job<'_> {
    fn interrupts(&mut self) -> bool {
        self.is_stopped.load(Relaxed)
    }
}

impl Job<'_> {
    fn label(mut self: &Self, engine: &mut Engine, game: &Game) -> Label {
        if let Some(outcome) = game.outcome() {
            let worth = |winner| if winner == game.position().turn() { WIN } else { -WIN };
            return Label { score: outcome.winner().map_or(0, worth), ..Label::default() };
        }
        engine.new_game(0);
        let Some(found) = self.settings.analyse(engine, game, self.lines, &mut self) else {
            return Label::default();
        };
        let labelled: Vec<_> = self.encoding.labelled(game.position()).collect();
        let others = found.others.iter().map(|(score, line)| (line[0], *score));
        let lines =
            [(found.best(), found.score)].into_iter().chain(others).filter_map(|(mv, score)| {
                let same_ends = || {
                    labelled.iter().find(|(_, own)| (own.from(), own.to()) == (mv.from(), mv.to()))
                };
                let (action, _) = labelled.iter().find(|(_, own)| *own == mv).or_else(same_ends)?;
                Some((*action, score))
            });
        Label { score: found.score, depth: found.depth, nodes: found.nodes, lines: lines.collect() }
    }

    /// Labels the games on so many threads, while this one looks for Ctrl-C and moves the bar.
    fn run(&self, games: &[Game], threads: usize, shows_progress: bool) -> PyResult<Vec<Label>> {
        let mut labels = vec![Label::default(); games.len()];
        let tasks = Mutex::new(games.iter().zip(&mut labels));
        let next = || tasks.lock().ok()?.next().filter(|_| !self.is_stopped.load(Relaxed));
        let work = |engine: &mut Engine| {
            for (game, label) in std::iter::from_fn(next) {
                *label = self.label(engine, game);
                self.done.fetch_add(1, Relaxed);
            }
        };
        let (began, mut bar) = (Instant::now(), None);
        let ended = thread::scope(|scope| {
            let (sender, results) = mpsc::channel::<Result<(), damier_tables::Error>>();
            let mut wait = |sender: mpsc::Sender<_>| {
                for _ in 0..threads.min(games.len()) {
                    let sender = sender.clone();
                    let worker = move || sender.send(self.settings.with_engine(work));
                    thread::Builder::new().spawn_scoped(scope, worker)?;
                }
                drop(sender);
                loop {
                    match results.recv_timeout(SIGNAL_INTERVAL) {
                        Ok(result) => result.map_err(value_error)?,
                        Err(RecvTimeoutError::Timeout) => threads::attach(threads::raise_pending)?,
                        Err(RecvTimeoutError::Disconnected) => return Ok(()),
                    }
                    if shows_progress && began.elapsed() > QUIET_TIME {
                        let bar = bar.get_or_insert_with(|| ProgressBar::new(games.len() as u64));
                        bar.set_position(self.done.load(Relaxed));
                    }
                }
            };
            let ended: PyResult<()> = wait(sender);
            self.is_stopped.store(true, Relaxed);
            ended
        });
        bar.iter().for_each(ProgressBar::finish_and_clear);
        ended.map(|()| labels)
    }
}

/// For each board its score, expected result, best action, depth and nodes, and with more than one
/// line the scores by action. The settings' threads each take one board at a time.
#[pyfunction]
pub(super) fn analyse<'py>(
    boards: &Object<'py>,
    encoding: &PyEncoding,
    settings: Arguments<'py>,
    lines: usize,
    progress: bool,
) -> PyResult<Vec<Object<'py>>> {
    let (py, encoding, mut settings) = (boards.py(), &*encoding.0, Settings::from(settings));
    let games = games_of(boards, encoding.variant())?;
    let threads = std::mem::replace(&mut settings.threads, 1);
    let job = Job { settings, encoding, lines, done: 0.into(), is_stopped: false.into() };
    let labels = py.detach(|| job.run(&games, threads, progress))?;

    let weights = job.settings.weights.as_deref();
    let weights = weights.unwrap_or_else(|| Weights::built_in(encoding.variant()));
    let best = |label: &Label| label.lines.first().map_or(-1, |&(action, _)| i64::from(action));
    let mut arrays = vec![
        array::collect(py, labels.iter().map(|label| label.score as f32))?,
        array::collect(
            py,
            labels.iter().map(|label| 2.0 * weights.expectation(label.score) - 1.0),
        )?,
        array::collect(py, labels.iter().map(best))?,
        array::collect(py, labels.iter().map(|label| i64::from(label.depth)))?,
        array::collect(py, labels.iter().map(|label| label.nodes as i64))?,
    ];
    if lines > 1 {
        arrays.push(array::zeros(
            py,
            &[labels.len(), encoding.actions()],
            |cells: &mut [f32]| {
                cells.fill(f32::NAN);
                for (label, row) in labels.iter().zip(cells.chunks_mut(encoding.actions())) {
                    label
                        .lines
                        .iter()
                        .rev()
                        .for_each(|&(at, score)| row[usize::from(at)] = score as f32);
                }
            },
        )?);
    }
    Ok(arrays)
}
