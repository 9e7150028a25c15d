//! Files on Windows.

use std::{
    env,
    fs::{self, File, TryLockError},
    io,
    os::windows::io::AsRawHandle,
    path::{self, Path, PathBuf},
};

use same_file::Handle;
use windows_sys::Win32::{
    Foundation::ERROR_LOCK_VIOLATION,
    Storage::FileSystem::{LockFile, UnlockFile},
};

/// The upper half of the locked byte's offset.
const LOCKED_BYTE_HIGH: u32 = 1 << 30;

/// Whether a path is a file that can be run.
pub fn is_executable(path: &Path) -> bool {
    let is = |known| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(known));
    path.is_file() && ["exe", "com", "bat", "cmd"].into_iter().any(is)
}

/// The file that a command's first word stands for, when it is run in `folder`. As at a prompt,
/// that folder comes before the path, and the extension may be left out.
pub fn find_executable(word: &str, folder: &Path) -> Option<PathBuf> {
    let folder = path::absolute(folder).ok()?;
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = env::join_paths([folder.clone()].into_iter().chain(env::split_paths(&path)));
    which::which_in(word, folders.ok(), folder).ok()
}

/// Lets a file or a folder be written. Its name says whether it can be run.
pub fn set_plain_permissions(path: &Path, _is_executable: bool) -> io::Result<()> {
    let mut permissions = path.metadata()?.permissions();
    #[expect(clippy::permissions_set_readonly_false, reason = "it is only an attribute here")]
    permissions.set_readonly(false);
    fs::set_permissions(path, permissions)
}

/// Makes a folder, and its parents. One in the user's profile is private as that is.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

/// Does nothing, as NTFS keeps a journal of the names in a folder.
pub fn sync_folder(_: &Path) -> io::Result<()> {
    Ok(())
}

/// Whether a path still names an open file.
pub fn is_named(file: &File, path: &Path) -> io::Result<bool> {
    Ok(Handle::from_file(file.try_clone()?)? == Handle::from_path(path)?)
}

/// Locks a file that is open for reading until it is closed, against those who ask too. Nobody else
/// can read the bytes that Windows locks, so it is one far past the end.
pub fn try_lock(file: &File) -> Result<(), TryLockError> {
    // SAFETY: the handle is open.
    if unsafe { LockFile(file.as_raw_handle(), 0, LOCKED_BYTE_HIGH, 1, 0) } != 0 {
        return Ok(());
    }
    match io::Error::last_os_error() {
        error if error.raw_os_error() == Some(ERROR_LOCK_VIOLATION as i32) => {
            Err(TryLockError::WouldBlock)
        }
        error => Err(TryLockError::Error(error)),
    }
}

/// Gives that lock up.
pub fn unlock(file: &File) {
    // SAFETY: the handle is open.
    unsafe { UnlockFile(file.as_raw_handle(), 0, LOCKED_BYTE_HIGH, 1, 0) };
}
