//! The turns of games under way: a file of JSON lines for each game, in a folder beside the PDN file.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, BufRead, BufReader, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

use damier_referee::{Exchange, MoveReport};
use serde::{Deserialize, Serialize};

use super::Header;

const VERSION: u32 = 1;
const EXTENSION: &str = ".jsonl";

/// A turn, or as much of it as there is. It replaces earlier lines with its ply.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct SavedTurn {
    pub(crate) ply: usize,
    #[serde(rename = "move")]
    pub(crate) played: Option<String>,
    pub(crate) report: MoveReport,
    pub(crate) transcript: Vec<Exchange>,
}

#[derive(Serialize, Deserialize)]
struct Line<Turn> {
    version: u32,
    turn: Turn,
}

/// The folder. It exists only while it has files.
#[derive(Debug)]
pub(super) struct TurnFolder(PathBuf);

impl TurnFolder {
    pub(super) fn beside(pdn: &Path) -> io::Result<TurnFolder> {
        let mut path = pdn.canonicalize()?.into_os_string();
        path.push(".turns");
        Ok(TurnFolder(path.into()))
    }

    pub(super) fn create(&self) -> io::Result<()> {
        fs::create_dir_all(&self.0).and_then(|()| tempfile::tempfile_in(&self.0)).map(drop)
    }

    pub(super) fn remove_if_empty(&self) {
        let _ = fs::remove_dir(&self.0);
    }

    pub(super) fn file(&self, game_key: &str) -> TurnFile {
        TurnFile(self.0.join(game_key.replace(' ', "_") + EXTENSION))
    }

    /// The seed of the match's game that was last written to, and when that was.
    pub(super) fn latest(&self, header: &Header, wanted: Option<u64>) -> Option<(SystemTime, u64)> {
        let of_match = |entry: fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            let parts: Vec<_> = name.strip_suffix(EXTENSION)?.split('_').collect();
            let [key, seed, _pair, first, second] = parts[..] else { return None };
            let takes_part = |player| header.player_keys.iter().any(|own| own == player);
            let seed = seed.parse().ok().filter(|&seed| wanted.is_none_or(|own| own == seed))?;
            let written = entry.metadata().ok()?.modified().ok()?;
            (key == header.key && takes_part(first) && takes_part(second))
                .then_some((written, seed))
        };
        fs::read_dir(&self.0).ok()?.flatten().filter_map(of_match).max()
    }
}

/// The file of one game.
#[derive(Clone, Debug)]
pub(crate) struct TurnFile(PathBuf);

impl TurnFile {
    /// Its turns. Lines that are damaged, or of another version, are passed over.
    pub(crate) fn read(&self) -> Vec<SavedTurn> {
        let mut turns: Vec<SavedTurn> = Vec::new();
        let Ok(file) = File::open(&self.0) else { return turns };
        for line in BufReader::new(file).split(b'\n').map_while(Result::ok) {
            if let Ok(Line::<SavedTurn> { version: VERSION, turn }) = serde_json::from_slice(&line)
            {
                turns.truncate(turns.partition_point(|earlier| earlier.ply < turn.ply));
                turns.push(turn);
            }
        }
        turns
    }

    /// Appends a turn in one write. The line end comes first, as a kill may have cut the last line.
    pub(crate) fn append(&self, turn: &SavedTurn) -> io::Result<()> {
        let mut line = vec![b'\n'];
        serde_json::to_writer(&mut line, &Line { version: VERSION, turn })?;
        let file = OpenOptions::new().create(true).append(true).open(&self.0);
        file.and_then(|mut file| file.write_all(&line))
            .map_err(|why| io::Error::other(format!("cannot write {}: {why}", self.0.display())))
    }

    pub(crate) fn remove(&self) {
        let _ = fs::remove_file(&self.0);
    }
}
