//! A program's own folder, and its private copy.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::Command,
};

use walkdir::WalkDir;

use super::toolchains::{Toolchains, holds_other_things};
use crate::{Mode, Program, files::find_executable};

/// Where the folder itself is seen, read-only.
const ORIGINAL: &str = "/.original";
/// So much is copied for each start, the smallest items first. The rest is linked to.
const COPIED_BYTES: u64 = 4 << 20;
const COPIED_FILES: u64 = 256;
/// The most files and folders directly in a program's folder.
const MAX_ITEMS: usize = 2000;

/// What a program gets of its own. It has the same paths inside as outside.
pub(super) struct OwnFolder {
    /// The working directory.
    pub(super) cwd: PathBuf,
    /// Its folder, or its one file if that lies in a home folder or the like.
    own: Option<PathBuf>,
}

/// The bytes and the files of a tree, counted no further than can be copied.
fn size(path: &Path) -> (u64, u64) {
    let items = WalkDir::new(path).follow_root_links(false).into_iter().flatten();
    let sizes = items.take(COPIED_FILES as usize + 1).flat_map(|item| item.metadata());
    sizes.fold((0, 0), |(bytes, files), found| (bytes + found.len(), files + 1))
}

impl OwnFolder {
    /// That of `dir`, or else of the executable or of the script that it runs. Further arguments
    /// bring nothing in.
    pub(super) fn of(program: &Program, toolchains: &Toolchains) -> io::Result<OwnFolder> {
        let cwd = program.dir.as_ref().map_or_else(env::current_dir, fs::canonicalize)?;
        let executable = find_executable(&program.words[0], &cwd);
        let executable = executable.ok_or(rustix::io::Errno::NOENT)?;
        let script = program.words[1..].iter().find(|word| !word.starts_with('-'));
        let named = [executable].into_iter().chain(script.map(|word| cwd.join(word)));
        let mut named = named.filter_map(|path| {
            let folder = path.parent()?.canonicalize().ok()?;
            Some(folder.join(path.file_name()?)).filter(|path| path.exists())
        });
        let file = named.find(|path| !toolchains.shows(path)).filter(|_| program.dir.is_none());
        let folder = match &file {
            Some(file) if file.is_file() => file.parent(),
            other => other.as_deref().or(Some(&cwd)),
        };
        let own = match folder.filter(|folder| !holds_other_things(folder)) {
            Some(folder) => Some(folder.into()),
            None => file.filter(|file| file.is_file()),
        };
        Ok(OwnFolder { cwd, own })
    }

    /// Adds its mounts, and gives the shell's command that makes the copy.
    pub(super) fn mount(&self, command: &mut Command, mode: Mode) -> io::Result<String> {
        let mut copy = String::new();
        match &self.own {
            Some(own) if mode == Mode::Build => _ = command.arg("--bind").args([own, own]),
            Some(own) if own.is_file() => _ = command.arg("--ro-bind").args([own, own]),
            Some(own) => copy = mount_copy(command, own)?,
            None => {}
        }
        command.arg("--dir").arg(&self.cwd).arg("--chdir").arg(&self.cwd);
        if let Mode::ScratchFile(path) = mode {
            command.arg("--ro-bind").arg(path);
            command.arg(self.cwd.join(path.file_name().unwrap_or_default()));
        }
        Ok(copy)
    }
}

fn mount_copy(command: &mut Command, folder: &Path) -> io::Result<String> {
    let items: Vec<_> = fs::read_dir(folder)?.take(MAX_ITEMS + 1).collect::<Result<_, _>>()?;
    if items.len() > MAX_ITEMS {
        let why = format!("{} holds over {MAX_ITEMS} items", folder.display());
        return Err(io::Error::other(format!("{why}: give the program a folder of its own")));
    }
    let mut items: Vec<_> = items.iter().map(|it| (size(&it.path()), it.file_name())).collect();
    items.sort();
    command.arg("--ro-bind").arg(folder).arg(ORIGINAL).arg("--dir").arg(folder);
    let mut copied = Vec::new();
    let mut room = (COPIED_BYTES, COPIED_FILES);
    for ((bytes, files), name) in items {
        let original = Path::new(ORIGINAL).join(&name);
        let left = room.0.checked_sub(bytes).zip(room.1.checked_sub(files));
        if let Some((left, original)) = left.zip(original.to_str()) {
            room = left;
            copied.push(original.to_owned());
        } else {
            command.arg("--symlink").arg(original).arg(folder.join(name));
        }
    }
    if copied.is_empty() {
        return Ok(String::new());
    }
    copied.push(folder.to_string_lossy().into());
    let words = shlex::try_join(copied.iter().map(String::as_str)).map_err(io::Error::other)?;
    Ok(format!("command -p cp -RP {words};"))
}
