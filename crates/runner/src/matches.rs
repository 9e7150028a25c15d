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
    stats::Rating,
    tournament::{Pairing, Results, Settings, SettingsError, Tournament},
};

use crate::{
    Cluster, Host, Lineup, Listed, LocalWorker, Openings, Stop, Worker, drive,
    export::{ExportError, Exports},
    journal::Journal,
    rate::mean_loss,
    recording::Recording,
};

/// Where a match is written.
#[derive(Clone, Debug, Default)]
pub struct Files {
    /// Each game is added to this file as it ends.
    pub pdn: Option<PathBuf>,
    /// Whether the games that it has of this match are taken over.
    pub resume: bool,
    /// Whether it is resumed even with one player in the place of another, and a match with other
    /// settings is added to it.
    pub takes_any_change: bool,
    /// The standings, for a gradebook.
    pub csv: Option<PathBuf>,
    /// The folder of the report's pages.
    pub report: Option<PathBuf>,
}

/// Makes a pairing in place of that of the settings' format.
pub type MakePairing = Box<dyn Fn(&Settings) -> Box<dyn Pairing> + Sync>;

/// Gives each player's rating on the fixed scale, in a match that rates its first player.
pub type ScaleRatings = Box<dyn Fn(&Results) -> Vec<Rating> + Sync>;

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
    /// The ratings to export, in place of those that rank the players among themselves.
    pub scale_ratings: Option<ScaleRatings>,
    /// In a contest, every hand-in.
    pub roster: Vec<Listed>,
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
    /// The gradebook or the report cannot be written.
    #[error(transparent)]
    Export(#[from] ExportError),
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
    /// For each player that is a language model, what a move gives away, in hundredths of a man.
    pub mean_losses: Vec<Option<f64>>,
    /// Why it ended early, if it did. The games that were under way are void, and are not saved.
    pub stop: Option<Stop>,
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

fn without_transcript(report: GameReport) -> GameReport {
    GameReport { transcript: Vec::new(), ..report }
}

struct Running<'a> {
    plan: &'a Match,
    observer: &'a dyn Observer,
    journal: Option<&'a Mutex<Journal>>,
    recording: Option<&'a Recording<'a>>,
    games: Mutex<Vec<GameReport>>,
    exports: &'a Exports,
}

impl Host for Running<'_> {
    fn worker(&self) -> io::Result<Box<dyn Worker + '_>> {
        let Match { lineup, start, cluster, .. } = self.plan;
        let make_player = Box::new(|index| self.observer.player(index));
        match cluster {
            Some(cluster) => cluster.worker(lineup, start.variant()),
            None => {
                let mut worker = LocalWorker::new(lineup, start.variant(), make_player)?;
                worker.recording = self.recording;
                Ok(Box::new(worker))
            }
        }
    }

    fn save(&self, report: &GameReport) -> io::Result<()> {
        if self.observer.interrupts() {
            return Err(io::ErrorKind::Interrupted.into());
        }
        let Some((journal, path)) = self.journal.zip(self.plan.files.pdn.as_ref()) else {
            return Ok(());
        };
        let appended = lock(journal).append(report);
        appended.map_err(|error| io::Error::other(MatchError::Write(path.clone(), error)))
    }

    fn recorded(&self, report: GameReport, tournament: &Tournament) {
        self.observer.recorded(&report, tournament);
        self.exports.record(&report);
        if self.plan.keeps_games {
            lock(&self.games).push(without_transcript(report));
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
            scale_ratings: None,
            roster: Vec::new(),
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
        let has_models = self.lineup.has_models();
        self.keeps_games |= has_models;
        let exports = Exports::open(self)?;
        let pdn = self.files.pdn.clone();
        let cannot_write = |error| MatchError::Write(pdn.clone().unwrap_or_default(), error);
        let open = |path| Journal::open(path, self);
        let mut journal = pdn.as_deref().map(open).transpose().map_err(cannot_write)?;
        let mut games = Vec::new();
        if let Some((journal, path)) =
            journal.as_mut().zip(pdn.as_ref()).filter(|_| self.files.resume)
        {
            let cannot_resume = |error| MatchError::Resume(path.clone(), error);
            let seed = self.is_seed_given.then_some(self.settings.seed);
            let earlier =
                journal.find_earlier(seed, self.files.takes_any_change).map_err(cannot_resume)?;
            self.settings.seed = earlier.seed;
            tournament = self.tournament()?;
            let keep = |report| {
                exports.record(&report);
                games.extend(self.keeps_games.then(|| without_transcript(report)));
            };
            for note in journal.resume(earlier, &mut tournament, keep).map_err(cannot_resume)? {
                observer.note(&format!("{}: {note}", path.display()));
            }
        }
        tournament.start();
        observer.started(&tournament);
        let journal = journal.map(Mutex::new);
        let recording = Recording {
            file_of: &|fixture| lock(journal.as_ref()?).turn_file(fixture),
            resumes: self.files.resume,
            stop: Default::default(),
            void: Default::default(),
        };
        let running = Running {
            plan: self,
            observer,
            journal: journal.as_ref(),
            recording: has_models.then_some(&recording),
            exports: &exports,
            games: Mutex::new(games),
        };
        let is_stop = |error: &io::Error| error.get_ref().is_some_and(|own| own.is::<Stop>());
        match drive(&mut tournament, &running, self.jobs) {
            Err(error) if has_models && is_stop(&error) => {}
            driven => driven?,
        }
        let mut games = running.games.into_inner().unwrap_or_else(PoisonError::into_inner);
        for report in lock(&recording.void).drain(..) {
            tournament.record(&report);
            exports.record(&report);
            games.push(report);
        }
        let stop = recording.stop.into_inner();
        if let Some(journal) = journal {
            let journal = journal.into_inner().unwrap_or_else(PoisonError::into_inner);
            journal.finish().map_err(cannot_write)?;
        }
        // A resumed game may have got its place only now, or none at all.
        let schedule = tournament.results().schedule();
        games.retain_mut(|game| schedule.id(&game.fixture).map(|id| game.id = id).is_some());
        games.sort_by_key(|game| game.id);
        let players = self.lineup.players.iter().enumerate();
        let mean_losses = players.map(|(at, own)| own.is_model().then(|| mean_loss(&games, at))?);
        let finished = Finished { mean_losses: mean_losses.collect(), tournament, games, stop };
        exports.write(self, &finished)?;
        Ok(finished)
    }
}
