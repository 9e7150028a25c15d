//! Makes entries of hand-ins, and keeps those that play.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use damier_core::Variant;
use damier_players::{Kind, LaunchOptions, PlayerSpec, PythonAgent};
use damier_process::Program;
use damier_referee::clock::TimeControl;
use serde::{Deserialize, Serialize};

use super::{
    ContestError, Entry, HandIn, Status,
    clean::clean,
    files::{self, Files},
    manifest::{Manifest, Protocol},
    recipe::{self, NoRecipe, Recipe, Start},
    smoke::{self, Verdict},
    tools,
    unpack::unpack,
};

/// Of `entry.json`. A build with another is made again.
const VERSION: u32 = 1;
const RECORD: &str = "entry.json";
const PROGRAM: &str = "program";

/// Unpacks, builds and tries hand-ins.
#[derive(Clone, Debug)]
pub struct Builder {
    /// Where the builds are kept, each in a folder that is named by the digest of its files.
    pub folder: PathBuf,
    /// The variant of the smoke games.
    pub variant: Variant,
    /// The contest's time control.
    pub clock: TimeControl,
    /// How builds and programs are run.
    pub launch: LaunchOptions,
}

/// A build that plays. It is written last, so a folder without one is unfinished.
#[derive(Serialize, Deserialize)]
struct Record {
    version: u32,
    /// What its smoke games were played under.
    conditions: String,
    start: Start,
    build_log: String,
    game_time: Duration,
}

/// Why a hand-in does not become a player.
enum Stop {
    Student(Status, String),
    MissingTool(String),
    Io(io::Error),
}

impl From<NoRecipe> for Stop {
    fn from(why: NoRecipe) -> Stop {
        Stop::Student(Status::BuildFailed, why.to_string())
    }
}

impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Stop {
        Stop::Io(error)
    }
}

impl Builder {
    /// The entry of a hand-in. One that has played before is not built again, and one that has
    /// failed is. Threads and processes may call this at the same time.
    pub fn prepare(&self, hand_in: &HandIn) -> Result<Entry, ContestError> {
        let mut entry = Entry {
            name: hand_in.name.clone(),
            status: Status::Ok,
            message: None,
            log: String::new(),
            player: None,
            source_digest: None,
            game_time: Duration::ZERO,
        };
        match self.fill_in(&mut entry, hand_in) {
            Ok(()) => Ok(entry),
            Err(Stop::Student(status, why)) => Ok(Entry { status, message: Some(why), ..entry }),
            Err(Stop::MissingTool(tool)) => {
                Err(ContestError::MissingTool { entry: hand_in.name.clone(), tool })
            }
            Err(Stop::Io(error)) => Err(ContestError::at(&self.folder)(error)),
        }
    }

    fn fill_in(&self, entry: &mut Entry, hand_in: &HandIn) -> Result<(), Stop> {
        let unpacked = unpack(&hand_in.items);
        let files =
            clean(unpacked.map_err(|why| Stop::Student(Status::Unreadable, why.to_string()))?);
        entry.source_digest = files::source_digest(&files);
        let manifest = Manifest::of(&files)?;
        entry.name = manifest.name.clone().unwrap_or(hand_in.name.clone());
        let digest = files::digest(&files);
        fs::create_dir_all(self.folder.join(&digest))?;
        let home = self.folder.join(&digest).canonicalize()?;

        // Two students may have sent the same files.
        let lock = File::create(home.join("lock"))?;
        lock.lock()?;
        let record = match self.kept(&home) {
            Some(record) => Ok(record),
            None => {
                self.make(&Recipe { files: &files, manifest: &manifest }, &home, &mut entry.log)
            }
        };
        // Closing it is not enough while a forked process has it open.
        lock.unlock()?;

        let record = record?;
        let player = self.player(&record.start, &home.join(PROGRAM), &entry.name)?;
        entry.player = Some(PlayerSpec { digest: Some(digest), ..player });
        entry.log = record.build_log;
        entry.game_time = record.game_time;
        Ok(())
    }

    fn conditions(&self) -> String {
        let memory = self.launch.sandbox.as_ref().map(|sandbox| sandbox.memory);
        format!("{}, {}, memory {}", self.variant, self.clock, memory.unwrap_or_default())
    }

    fn kept(&self, home: &Path) -> Option<Record> {
        let record: Record = serde_json::from_slice(&fs::read(home.join(RECORD)).ok()?).ok()?;
        let least_words = if record.start.protocol == Protocol::Python { 2 } else { 1 };
        let is_whole = record.start.words.len() >= least_words && home.join(PROGRAM).is_dir();
        let is_current = record.version == VERSION && record.conditions == self.conditions();
        (is_whole && is_current).then_some(record)
    }

    fn failure(&self, status: Status, message: String, log: &str) -> Stop {
        match tools::missing_in(log, &self.launch) {
            Some(tool) => Stop::MissingTool(tool),
            None => Stop::Student(status, message),
        }
    }

    fn make(&self, recipe: &Recipe, home: &Path, log: &mut String) -> Result<Record, Stop> {
        let command = recipe.build()?;
        let folder = home.join(PROGRAM);
        write_anew(recipe.files, home)?;
        let mut made = Vec::new();
        if let Some(command) = command {
            let build = tools::build(&command, &folder, &self.launch)?;
            *log = build.log;
            made = tools::reset_permissions(&folder).map_err(|error| {
                Stop::Student(
                    Status::BuildFailed,
                    format!("the build's files are unusable: {error}"),
                )
            })?;
            made.retain(|file| !recipe.files.contains_key(&file.path));
            if let Some(message) = build.failure {
                return Err(self.failure(Status::BuildFailed, message, log));
            }
        }
        let mut first_failure = None;
        for start in recipe.starts(&made)? {
            let player = self.player(&start, &folder, "entry")?;
            match smoke::play(&player, self.variant, self.clock, &self.launch)? {
                Verdict::Passed(game_time) => {
                    let conditions = self.conditions();
                    let build_log = log.clone();
                    let record =
                        Record { version: VERSION, conditions, start, build_log, game_time };
                    let mut file = tempfile::NamedTempFile::new_in(home)?;
                    file.write_all(&serde_json::to_vec(&record).map_err(io::Error::from)?)?;
                    file.persist(home.join(RECORD)).map_err(io::Error::from)?;
                    return Ok(record);
                }
                Verdict::Failed { message, log, is_late } => {
                    first_failure.get_or_insert((message, log));
                    if is_late {
                        break;
                    }
                }
            }
        }
        let (message, exchange) = first_failure.unwrap_or_default();
        *log += &exchange;
        Err(self.failure(Status::SmokeFailed, message, &exchange))
    }

    fn player(&self, start: &Start, folder: &Path, name: &str) -> Result<PlayerSpec, Stop> {
        let mut words = start.words.clone();
        if words[0] == "python3" {
            words[0].clone_from(&self.launch.python);
        }
        if tools::is_missing(&words[0]) {
            return Err(Stop::MissingTool(words.remove(0)));
        }
        let dir = Some(folder.to_owned());
        let command = recipe::join(&words);
        let (word, tail, kind) = match start.protocol {
            Protocol::Json => ("json", command, Kind::Json(Program { words, dir })),
            Protocol::Course => {
                ("course", command, Kind::Course(Program { words, dir }, Default::default()))
            }
            Protocol::Python => {
                let module = words[0].clone();
                let class = words[1].clone();
                let agent = PythonAgent { module, class, keywords: Vec::new(), dir };
                ("python", words.join(":"), Kind::Python(agent))
            }
        };
        // The name stays out of the text, as it may have commas and colons.
        let text = format!("{word},dir={}:{tail}", folder.display());
        Ok(PlayerSpec { text, name: name.into(), kind, digest: None })
    }
}

/// Replaces whatever an earlier attempt has left with the hand-in's files.
fn write_anew(files: &Files, home: &Path) -> io::Result<()> {
    let folder = home.join(PROGRAM);
    if home.join(RECORD).exists() {
        fs::remove_file(home.join(RECORD))?;
    }
    if folder.exists() {
        // If this fails the removal may still succeed, and says more if it does not.
        let _ = tools::reset_permissions(&folder);
        fs::remove_dir_all(&folder)?;
    }
    tools::write(files, &folder)
}
