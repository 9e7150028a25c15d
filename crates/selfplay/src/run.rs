//! Fills a folder with shards. Games are stored in the order of their numbers, so it does not matter
//! how many workers play them, nor how often the run is stopped.

use std::{
    collections::BTreeMap,
    fs,
    ops::Range,
    path::{Path, PathBuf},
    sync::{
        atomic::{AtomicU64, Ordering::Relaxed},
        mpsc,
    },
    thread,
};

use crate::{
    Record, SelfPlayer, Settings,
    shard::{self, EXTENSION, Header, POSITIONS},
};

/// How much a run makes.
#[derive(Clone, Copy, Debug)]
pub enum Quota {
    /// Exactly so many positions.
    Positions(u64),
    /// So many games.
    Games(u64),
}

/// What a folder holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    /// Games, of which the last in each shard may be there in part.
    pub games: u64,
    /// Positions.
    pub positions: u64,
}

impl Quota {
    fn is_met(self, totals: Totals) -> bool {
        match self {
            Quota::Positions(wanted) => totals.positions >= wanted,
            Quota::Games(wanted) => totals.games >= wanted,
        }
    }
}

/// Why a run has stopped. The shards that are there stay.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file.
    #[error(transparent)]
    Shard(#[from] shard::Error),
    /// The folder holds another run.
    #[error("{}: it was played with {what}: use the same, or another folder", path.display())]
    OtherRun {
        /// One of its shards.
        path: PathBuf,
        /// The setting that differs.
        what: String,
    },
    /// A worker gave up.
    #[error("{0}")]
    Worker(Box<dyn std::error::Error + Send + Sync>),
}

/// Plays games, here or elsewhere.
pub trait Worker: Send {
    /// The records of each of these games.
    fn play(&mut self, games: Range<u64>) -> Result<Vec<Vec<Record>>, Error>;
}

impl Worker for SelfPlayer {
    fn play(&mut self, games: Range<u64>) -> Result<Vec<Vec<Record>>, Error> {
        Ok(games.map(|number| SelfPlayer::play(self, number)).collect())
    }
}

fn difference(stored: Settings, wanted: Settings) -> Option<String> {
    match stored {
        Settings { variant, .. } if variant != wanted.variant => {
            Some(format!("--variant {variant}"))
        }
        Settings { nodes, .. } if nodes != wanted.nodes => Some(format!("--nodes {nodes}")),
        Settings { seed, .. } if seed != wanted.seed => Some(format!("--seed {seed}")),
        _ => (stored != wanted).then(|| "other weights".into()),
    }
}

/// The shards of a run, taken or written one after another.
struct Folder<'a> {
    dir: &'a Path,
    settings: Settings,
    quota: Quota,
    /// What the shards before the next one hold.
    totals: Totals,
}

impl Folder<'_> {
    fn next_path(&self) -> PathBuf {
        let index = self.totals.positions / POSITIONS as u64;
        self.dir.join(format!("{}-{index:06}.{EXTENSION}", self.settings.variant))
    }

    /// Passes the shards that are there. A short one stays only if nothing more is wanted.
    fn skip_finished(&mut self) -> Result<(), Error> {
        while !self.quota.is_met(self.totals) && self.next_path().exists() {
            let Header { games, positions, .. } = Header::read(&self.next_path())?;
            let totals =
                Totals { games: games.end, positions: self.totals.positions + positions as u64 };
            if positions < POSITIONS && !self.quota.is_met(totals) {
                break;
            }
            self.totals = totals;
        }
        Ok(())
    }

    /// Fills the next shard from the games that follow.
    fn fill(
        &mut self,
        mut next_game: impl FnMut() -> Result<Vec<Record>, Error>,
        progress: &mut impl FnMut(Totals),
    ) -> Result<(), Error> {
        let room = match self.quota {
            Quota::Positions(wanted) => {
                (wanted - self.totals.positions).min(POSITIONS as u64) as usize
            }
            Quota::Games(_) => POSITIONS,
        };
        let (mut records, mut totals) = (Vec::new(), self.totals);
        while records.len() < room && !self.quota.is_met(totals) {
            records.extend(next_game()?);
            records.truncate(room);
            totals = Totals {
                games: totals.games + 1,
                positions: self.totals.positions + records.len() as u64,
            };
            progress(totals);
        }
        let games = self.totals.games..totals.games;
        let header = Header { settings: self.settings, games, positions: records.len() };
        shard::write(&self.next_path(), &header, &records)?;
        self.totals = totals;
        Ok(())
    }
}

/// Plays what a folder lacks. Each of the workers, of which there is at least one, has a thread and
/// takes `batch` games at a time.
pub fn generate(
    dir: &Path,
    settings: Settings,
    quota: Quota,
    workers: &mut [impl Worker],
    batch: u64,
    mut progress: impl FnMut(Totals),
) -> Result<Totals, Error> {
    let writable = fs::create_dir_all(dir).and_then(|()| tempfile::tempfile_in(dir));
    writable.map_err(|error| shard::Error { path: dir.into(), problem: error.into() })?;
    for path in shard::list(dir)? {
        if let Some(what) = difference(Header::read(&path)?.settings, settings) {
            return Err(Error::OtherRun { path, what });
        }
    }
    let mut folder = Folder { dir, settings, quota, totals: Totals::default() };
    loop {
        folder.skip_finished()?;
        progress(folder.totals);
        if quota.is_met(folder.totals) {
            return Ok(folder.totals);
        }
        let first = folder.totals.games;
        let unassigned = AtomicU64::new(first);
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            for worker in workers.iter_mut() {
                let (sender, unassigned) = (sender.clone(), &unassigned);
                scope.spawn(move || {
                    loop {
                        let start = unassigned.fetch_add(batch, Relaxed);
                        let games = worker.play(start..start + batch);
                        let has_failed = games.is_err();
                        if sender.send((start, games)).is_err() || has_failed {
                            break;
                        }
                    }
                });
            }
            drop(sender);
            let (mut early, mut due) = (BTreeMap::new(), first..);
            let mut next_game = || {
                let number = due.next().unwrap_or_default();
                loop {
                    if let Some(game) = early.remove(&number) {
                        return Ok(game);
                    }
                    let (start, games) =
                        receiver.recv().map_err(|why| Error::Worker(why.into()))?;
                    early.extend((start..).zip(games?));
                }
            };
            folder.fill(&mut next_game, &mut progress)?;
            while !quota.is_met(folder.totals) && !folder.next_path().exists() {
                folder.fill(&mut next_game, &mut progress)?;
            }
            Ok::<(), Error>(())
        })?;
    }
}
