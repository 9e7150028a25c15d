//! Files on Linux and macOS.

use std::{
    env,
    fs::{self, DirBuilder, File, Permissions, TryLockError},
    io,
    os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
};

/// Whether a path is a file that can be run.
pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
}

/// The file that a command's first word stands for, when it is run in `folder`.
pub fn find_executable(word: &str, folder: &Path) -> Option<PathBuf> {
    let folders = match word.contains('/') {
        true => vec![PathBuf::new()],
        false => env::split_paths(&env::var_os("PATH")?).collect(),
    };
    folders.iter().map(|entry| folder.join(entry).join(word)).find(|path| is_executable(path))
}

/// Lets the owner write a file or a folder, and everybody read it, and perhaps run it.
pub fn set_plain_permissions(path: &Path, is_executable: bool) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(if is_executable { 0o755 } else { 0o644 }))
}

/// Makes a folder, and its parents, for the user's eyes only.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

/// Makes the names in a folder survive a power cut.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    File::open(folder)?.sync_all()
}

/// Whether a path still names an open file.
pub fn is_named(file: &File, path: &Path) -> io::Result<bool> {
    let (open, named) = (file.metadata()?, path.metadata()?);
    Ok((open.dev(), open.ino()) == (named.dev(), named.ino()))
}

/// Locks a file until it is closed, against those who ask too. Anybody may still read and write it.
pub fn try_lock(file: &File) -> Result<(), TryLockError> {
    file.try_lock()
}

/// Gives that lock up.
pub fn unlock(file: &File) {
    let _ = file.unlock();
}
