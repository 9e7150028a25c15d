//! Which file a command runs.

use std::{
    env,
    os::unix::fs::PermissionsExt,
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
