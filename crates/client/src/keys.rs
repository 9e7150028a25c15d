//! The keys of named players, kept in the user's own folder.

use std::{
    env,
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};

use crate::remote::base_url;

const VERSION: u32 = 1;

/// Why keys cannot be read or kept.
#[derive(Debug, thiserror::Error)]
pub enum KeyFileError {
    /// The user has no folder.
    #[error("neither XDG_CONFIG_HOME nor HOME names a folder")]
    NoFolder,
    /// The file cannot be read or written.
    #[error("{0}: {1}")]
    Io(PathBuf, io::Error),
    /// It is of another format.
    #[error("{0} has version {1}, and this release knows version {VERSION}")]
    Version(PathBuf, u32),
}

#[derive(Serialize, Deserialize)]
struct Contents {
    version: u32,
    #[serde(default)]
    keys: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    url: String,
    name: String,
    key: String,
}

/// `damier/keys.json` in the user's configuration folder.
pub struct KeyFile {
    folder: PathBuf,
}

impl KeyFile {
    /// The user's file, which need not exist.
    pub fn of_user() -> Result<KeyFile, KeyFileError> {
        let named = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from);
        let config = named.filter(|folder| folder.is_absolute());
        let config = config.or_else(|| Some(env::home_dir()?.join(".config")));
        Ok(KeyFile { folder: config.ok_or(KeyFileError::NoFolder)?.join("damier") })
    }

    /// Where it is.
    pub fn path(&self) -> PathBuf {
        self.folder.join("keys.json")
    }

    fn failure(&self, error: impl Into<io::Error>) -> KeyFileError {
        KeyFileError::Io(self.path(), error.into())
    }

    fn read(&self) -> Result<Contents, KeyFileError> {
        let text = match fs::read_to_string(self.path()) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(Contents { version: VERSION, keys: Vec::new() });
            }
            text => text.map_err(|error| self.failure(error))?,
        };
        let contents: Contents = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| self.failure(error))?;
        match contents.version {
            VERSION => Ok(contents),
            other => Err(KeyFileError::Version(self.path(), other)),
        }
    }

    /// The keys of a name, the newest first. There are several if one URL has served several arenas.
    pub fn keys(&self, url: &str, name: &str) -> Result<Vec<String>, KeyFileError> {
        let url = base_url(url);
        let name = name.trim().to_lowercase();
        let is_wanted = |entry: &Entry| {
            entry.url.eq_ignore_ascii_case(&url) && entry.name.to_lowercase() == name
        };
        Ok(self.read()?.keys.into_iter().rev().filter(is_wanted).map(|entry| entry.key).collect())
    }

    /// Adds a key. None is ever taken out, as an arena shows each only once.
    pub fn add(&self, url: &str, name: &str, key: &str) -> Result<(), KeyFileError> {
        let _lock = lock(&self.folder).map_err(|error| self.failure(error))?;
        let mut contents = self.read()?;
        contents.keys.push(Entry { url: base_url(url), name: name.trim().into(), key: key.into() });
        self.write(&contents).map_err(|error| self.failure(error))
    }

    /// Replaces the file in one step, with one that only its owner can read.
    fn write(&self, contents: &Contents) -> io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        writeln!(file, "{}", serde_json::to_string_pretty(contents)?)?;
        file.as_file().sync_all()?;
        file.persist(self.path())?;
        Ok(())
    }
}

/// Makes the folder, and keeps other bridges from writing in it.
fn lock(folder: &Path) -> io::Result<File> {
    damier_process::files::create_private_folder(folder)?;
    let file = File::create(folder.join("keys.lock"))?;
    file.lock()?;
    Ok(file)
}
