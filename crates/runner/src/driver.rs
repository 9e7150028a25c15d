//! Drives a tournament on threads, each with a worker of its own.

use std::{
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
    thread,
};

use damier_referee::{GameJob, GameReport, tournament::Tournament};

use crate::Worker;

/// The most games that can be played at a time on one machine.
pub const MAX_JOBS: usize = 1024;

/// What a running tournament needs from its caller.
pub trait Host: Sync {
    /// Makes the worker of the calling thread.
    fn worker(&self) -> io::Result<Box<dyn Worker + '_>>;

    /// Stores a game before it counts. Calls may overlap.
    fn save(&self, _report: &GameReport) -> io::Result<()> {
        Ok(())
    }

    /// Learns of a game that counts. Calls do not overlap.
    fn recorded(&self, _report: GameReport, _tournament: &Tournament) {}
}

struct State<'a> {
    tournament: &'a mut Tournament,
    /// Threads that have a job.
    playing: usize,
    /// Threads that wait for the next stage.
    waiting: usize,
    failure: Option<io::Error>,
}

struct Driver<'a> {
    host: &'a dyn Host,
    state: Mutex<State<'a>>,
    changed: Condvar,
}

/// Plays a tournament to its end, `jobs` games at a time. After an error no game is begun, and
/// those under way are finished and count.
pub fn drive(tournament: &mut Tournament, host: &dyn Host, jobs: usize) -> io::Result<()> {
    let threads = tournament.expected_games().min(jobs as u64);
    let state = Mutex::new(State { tournament, playing: 0, waiting: 0, failure: None });
    let driver = Driver { host, state, changed: Condvar::new() };
    thread::scope(|scope| {
        for _ in 1..threads {
            // With fewer threads than asked for, the same games are played.
            let _ = thread::Builder::new().spawn_scoped(scope, || driver.run_thread());
        }
        driver.run_thread();
    });
    driver.lock().failure.take().map_or(Ok(()), Err)
}

impl<'a> Driver<'a> {
    fn lock(&self) -> MutexGuard<'_, State<'a>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run_thread(&self) {
        let done = catch_unwind(AssertUnwindSafe(|| self.play_jobs()));
        if let Err(error) = done.unwrap_or_else(|_| Err(io::Error::other("a game failed"))) {
            self.lock().failure.get_or_insert(error);
        }
        self.changed.notify_all();
    }

    fn play_jobs(&self) -> io::Result<()> {
        let mut next = self.take_job(self.lock());
        if next.is_none() {
            return Ok(());
        }
        let mut worker = self.host.worker()?;
        while let Some(job) = next {
            let report = worker.play(job)?;
            self.host.save(&report)?;
            let mut state = self.lock();
            state.playing -= 1;
            state.tournament.record(&report);
            self.host.recorded(report, state.tournament);
            if state.waiting > 0 {
                self.changed.notify_all();
            }
            next = self.take_job(state);
        }
        Ok(())
    }

    /// The next job, once there is one; `None` if there will be none.
    fn take_job(&self, mut state: MutexGuard<'_, State<'a>>) -> Option<GameJob> {
        while state.failure.is_none() {
            if let Some(job) = state.tournament.next() {
                state.playing += 1;
                return Some(job);
            } else if state.playing == 0 || state.tournament.is_over() {
                break;
            }
            state.waiting += 1;
            state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.waiting -= 1;
        }
        None
    }
}
