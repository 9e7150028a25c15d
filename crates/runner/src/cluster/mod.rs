//! Plays a match's jobs on a Ray cluster.
//!
//! Ray is a Python library, so a child process, `draughts._ray`, stands between. It has each job
//! played by a `damier worker` process on some node, which has a [`LocalWorker`](crate::LocalWorker).

mod address;
mod messages;
mod node;
mod selfplay;

use std::{
    collections::HashMap,
    env,
    io::{self, BufReader},
    process::{Child, ChildStdout, Stdio},
    sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc},
    thread,
    time::Duration,
};

use damier_core::Variant;
use damier_process::system;
use damier_referee::{GameJob, GameReport};

use self::messages::{Answer, Request, Setup};
pub use self::{address::RayAddress, node::serve_jobs, selfplay::RaySelfPlay};
use crate::{Cluster, Lineup, Match, Worker};

/// The most games at a time by default, as each has a thread here.
const MAX_DEFAULT_JOBS: usize = 1024;

/// The longest wait between two calls of the interrupt check.
const WAIT_SLICE: Duration = Duration::from_millis(100);

/// Asked while a thread waits for the cluster; `true` gives up the match.
type Interrupts = Box<dyn Fn() -> bool + Sync>;

/// The requests that are not answered yet.
#[derive(Default)]
struct Pending {
    /// By the id of the job; `None` for the one other request.
    waiting: HashMap<Option<u64>, mpsc::Sender<Answer>>,
    /// Why no further answer will come.
    failure: Option<String>,
}

/// A connection to Ray, for one match. Ray is left, and a local one ended, when this is dropped or
/// the process dies.
struct Ray {
    child: Mutex<Child>,
    pending: Arc<Mutex<Pending>>,
    is_set_up: Mutex<bool>,
    interrupts: Interrupts,
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

fn unexpected() -> io::Error {
    io::Error::other("the cluster's answer does not fit the request")
}

/// Hands each answer to the thread that waits for it. An error ends all waiting.
fn deliver(answers: ChildStdout, pending: &Mutex<Pending>) {
    let mut answers = messages::read(BufReader::new(answers));
    let failure = loop {
        let answer = match answers.next() {
            None => break "the connection to Ray was lost".into(),
            Some(Err(error)) => break format!("the cluster's answer cannot be read: {error}"),
            Some(Ok(Answer::Error(message))) => break message.replace('\n', "\n       "),
            Some(Ok(answer)) => answer,
        };
        let id = match &answer {
            Answer::Report(report) => Some(report.id),
            Answer::Records(first, _) => Some(*first),
            _ => None,
        };
        if let Some(waiter) = lock(pending).waiting.remove(&id) {
            let _ = waiter.send(answer);
        }
    };
    *lock(pending) = Pending { waiting: HashMap::new(), failure: Some(failure) };
}

impl Ray {
    fn start(python: &str, interrupts: Interrupts) -> io::Result<Ray> {
        // So that it can take Ray down in order.
        let mut child = system::shield_from_interrupts(&mut damier_process::command(python))
            .args(["-m", "draughts._ray"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(|error| io::Error::other(format!("cannot run {python}: {error}")))?;
        let answers = child.stdout.take().expect("it is piped");
        let pending = Arc::<Mutex<Pending>>::default();
        let ray = Ray {
            child: child.into(),
            pending: pending.clone(),
            is_set_up: Mutex::default(),
            interrupts,
        };
        thread::Builder::new().spawn(move || deliver(answers, &pending))?;
        Ok(ray)
    }

    /// Connects, and gives the number of jobs at a time: that asked for, else the cluster's CPUs.
    fn connect(&self, address: &RayAddress, jobs: Option<usize>) -> io::Result<usize> {
        let Answer::Cpus(cpus) = self.ask(&Request::Connect(address.to_string()))? else {
            return Err(unexpected());
        };
        let no_cpus = "the cluster has no CPUs: add a node, or give --jobs if it grows on demand";
        let default = (cpus > 0).then_some(cpus.min(MAX_DEFAULT_JOBS));
        jobs.or(default).ok_or_else(|| io::Error::other(no_cpus))
    }

    fn ask(&self, request: &Request) -> io::Result<Answer> {
        let id = match request {
            Request::Play(job) => Some(job.id),
            Request::Games(numbers) => Some(numbers.start),
            _ => None,
        };
        let (sender, answer) = mpsc::channel();
        let mut pending = lock(&self.pending);
        if let Some(failure) = &pending.failure {
            return Err(io::Error::other(failure.clone()));
        }
        pending.waiting.insert(id, sender);
        drop(pending);
        let sent = messages::write(lock(&self.child).stdin.as_mut().expect("it is piped"), request);
        // If the child has gone, its last answer says why.
        sent.or_else(|e| if e.kind() == io::ErrorKind::BrokenPipe { Ok(()) } else { Err(e) })?;
        while !(self.interrupts)() {
            match answer.recv_timeout(WAIT_SLICE) {
                Ok(answer) => return Ok(answer),
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(mpsc::RecvTimeoutError::Disconnected) => {
                    let failure = lock(&self.pending).failure.clone();
                    return Err(io::Error::other(failure.unwrap_or_default()));
                }
            }
        }
        Err(io::ErrorKind::Interrupted.into())
    }
}

impl Drop for Ray {
    fn drop(&mut self) {
        // This closes its input first.
        let _ = lock(&self.child).wait();
    }
}

impl Cluster for Ray {
    fn worker(&self, lineup: &Lineup, variant: Variant) -> io::Result<Box<dyn Worker + '_>> {
        let mut is_set_up = lock(&self.is_set_up);
        if !*is_set_up {
            self.ask(&Request::Setup(Setup {
                variant: variant.to_string(),
                dir: env::current_dir()?,
                players: lineup.players.iter().map(|player| player.text.clone()).collect(),
                names: lineup.names.clone(),
                launch: lineup.launch.clone(),
                adjudication: lineup.adjudication.clone(),
            }))?;
            *is_set_up = true;
        }
        Ok(Box::new(self))
    }
}

impl Worker for &Ray {
    fn play(&mut self, job: GameJob) -> io::Result<GameReport> {
        let Answer::Report(report) = self.ask(&Request::Play(job))? else {
            return Err(unexpected());
        };
        Ok(report)
    }
}

impl Match {
    /// Has the games played on Ray, `jobs` at a time, or else one for each of its CPUs. The
    /// interpreter of the launch options must have Damier's package.
    pub fn use_ray(
        &mut self,
        address: &RayAddress,
        jobs: Option<usize>,
        interrupts: Interrupts,
    ) -> io::Result<()> {
        let ray = Ray::start(&self.lineup.launch.python, interrupts)?;
        self.jobs = ray.connect(address, jobs)?;
        self.cluster = Some(Box::new(ray));
        Ok(())
    }
}
