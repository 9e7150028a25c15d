//! A whole match: its players, its tournament and its files.

use std::{
    io,
    path::PathBuf,
    sync::{Mutex, MutexGuard, PoisonError},
};

use damier_core::Position;
use damier_players::Player;
use damier_referee::{
    GameReport,
    tournament::{Pairing, Settings, SettingsError, Tournament},
};

use crate::{Cluster, Host, Lineup, LocalWorker, Openings, Worker, drive, journal::Journal, tags};

/// Where a match is written.
#[derive(Clone, Debug, Default)]
pub struct Files {
    /// Each game is added to this file as it ends.
    pub pdn: Option<PathBuf>,
    /// Whether the games that it has of this match are taken over.
    pub resume: bool,
    /// The standings, for a gradebook.
    pub csv: Option<PathBuf>,
    /// The folder of the report's pages.
    pub report: Option<PathBuf>,
}

/// Makes a pairing in place of that of the settings' format.
pub type MakePairing = Box<dyn Fn(&Settings) -> Box<dyn Pairing> + Sync>;

/// A match that is ready to be played.
pub struct Match {
    /// The players.
    pub lineup: Lineup,
    /// The position that openings start from.
    pub start: Position,
    /// The openings.
    pub openings: Openings,
    /// The tournament's settings.
    pub settings: Settings,
    /// Whether the seed was asked for. If not, a resumed file's takes its place.
    pub is_seed_given: bool,
    /// A pairing of the caller's own.
    pub pairing: Option<MakePairing>,
    /// The games that are played at the same time.
    pub jobs: usize,
    /// Where it is written.
    pub files: Files,
    /// Where it is played, if not here.
    pub cluster: Option<Box<dyn Cluster>>,
    /// Whether [`Finished::games`] is wanted.
    pub keeps_games: bool,
}

/// The caller's part in a match.
pub trait Observer: Sync {
    /// The player with this index, if the caller provides it. It must for a person.
    fn player(&self, _index: usize) -> Option<Box<dyn Player>> {
        None
    }

    /// Something that the user should know.
    fn note(&self, _text: &str) {}

    /// The games of an earlier run have been taken over, and play begins.
    fn started(&self, _tournament: &Tournament) {}

    /// Asked after each game; `true` drops that game and ends the match with an error.
    fn interrupts(&self) -> bool {
        false
    }

    /// A game has ended. Calls do not overlap.
    fn recorded(&self, _report: &GameReport, _tournament: &Tournament) {}
}

impl Observer for () {}

/// Why a match could not be played to its end.
#[derive(Debug, thiserror::Error)]
pub enum MatchError {
    /// The settings make no tournament.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// A file cannot be written.
    #[error("cannot write {0}: {1}")]
    Write(PathBuf, io::Error),
    /// A file is not that of this match.
    #[error("cannot resume from {0}: {1}")]
    Resume(PathBuf, io::Error),
    /// A game could not be played or stored.
    #[error(transparent)]
    Play(#[from] io::Error),
}

/// A match that is over.
pub struct Finished {
    /// Its results and standings.
    pub tournament: Tournament,
    /// Its games in the order scheduled, if they were to be kept.
    pub games: Vec<GameReport>,
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Running<'a> {
    plan: &'a Match,
    observer: &'a dyn Observer,
    /// With the match's key.
    journal: Option<(Mutex<Journal>, String)>,
    games: Mutex<Vec<GameReport>>,
}

impl Host for Running<'_> {
    fn worker(&self) -> io::Result<Box<dyn Worker + '_>> {
        let Match { lineup, start, cluster, .. } = self.plan;
        let make_player = Box::new(|index| self.observer.player(index));
        match cluster {
            Some(cluster) => cluster.worker(lineup, start.variant()),
            None => Ok(Box::new(LocalWorker::new(lineup, start.variant(), make_player)?)),
        }
    }

    fn save(&self, report: &GameReport) -> io::Result<()> {
        if self.observer.interrupts() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let Some(((journal, key), path)) = self.journal.as_ref().zip(self.plan.files.pdn.as_ref())
        else {
            return Ok(());
        };
        let text = tags::game_text(self.plan, key, report);
        let appended = lock(journal).append(report.id, &text);
        appended.map_err(|error| io::Error::other(MatchError::Write(path.clone(), error)))
    }

    fn recorded(&self, report: GameReport, tournament: &Tournament) {
        self.observer.recorded(&report, tournament);
        if self.plan.keeps_games {
            lock(&self.games).push(report);
        }
    }
}

impl Match {
    /// A match on one thread, without files.
    pub fn new(lineup: Lineup, start: Position, openings: Openings, settings: Settings) -> Match {
        Match {
            settings: Settings { players: lineup.players.len(), ..settings },
            lineup,
            start,
            openings,
            is_seed_given: true,
            pairing: None,
            jobs: 1,
            files: Files::default(),
            cluster: None,
            keeps_games: false,
        }
    }

    /// Its tournament, with nothing played.
    pub(crate) fn tournament(&self) -> Result<Tournament, SettingsError> {
        let Match { start, settings, .. } = *self;
        let openings = self.openings.clone();
        let openings = Box::new(move |pair| openings.pick(&start, settings.seed, pair));
        match &self.pairing {
            Some(make) => Ok(Tournament::with_pairing(settings, make(&settings), openings)),
            None => Tournament::new(settings, openings),
        }
    }

    /// Plays the games that are not played yet, and writes the files. All that can be refused is
    /// refused before the first game.
    pub fn run(&mut self, observer: &dyn Observer) -> Result<Finished, MatchError> {
        let mut tournament = self.tournament()?;
        let pdn = self.files.pdn.clone();
        let cannot_write = |error| MatchError::Write(pdn.clone().unwrap_or_default(), error);
        let mut journal = pdn.as_deref().map(Journal::open).transpose().map_err(cannot_write)?;
        if let Some((journal, path)) =
            journal.as_mut().zip(pdn.as_ref()).filter(|_| self.files.resume)
        {
            let resumed =
                journal.resume(self).map_err(|error| MatchError::Resume(path.clone(), error))?;
            for note in resumed.notes() {
                observer.note(&format!("{}: {note}", path.display()));
            }
            tournament.start();
            let schedule = tournament.results().schedule().clone();
            tournament = self.tournament()?;
            for game in journal.resumed().iter().filter(|game| game.index < schedule.games()) {
                tournament.restore(schedule.fixture(game.index), Some(game.record.into()));
            }
        }
        tournament.start();
        observer.started(&tournament);
        let journal = journal.map(|journal| (Mutex::new(journal), tags::key(self)));
        let running = Running { plan: self, observer, journal, games: Mutex::default() };
        drive(&mut tournament, &running, self.jobs)?;
        if let Some((journal, _)) = running.journal {
            let journal = journal.into_inner().unwrap_or_else(PoisonError::into_inner);
            journal.finish().map_err(cannot_write)?;
        }
        let mut games = running.games.into_inner().unwrap_or_else(PoisonError::into_inner);
        games.sort_by_key(|game| game.id);
        Ok(Finished { tournament, games })
    }
}
