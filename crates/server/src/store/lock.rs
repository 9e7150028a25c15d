//! Keeps a second server away from a database, or from a ladder's folder.
//!
//! The lock is on a file beside it: where `flock` and SQLite's `fcntl` locks share one table (macOS,
//! the BSDs, NFS), a lock on the database itself would shut out our own connections.

use std::{
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
};

use damier_process::files;

pub(crate) struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    /// Locks the file with this canonical path; `None` if another server has.
    pub(crate) fn take(locked: &Path) -> io::Result<Option<Lock>> {
        let path = locked.with_added_extension("lock");
        loop {
            let file = File::options().read(true).append(true).create(true).open(&path)?;
            match files::try_lock(&file) {
                Ok(()) => {}
                Err(TryLockError::WouldBlock) => return Ok(None),
                Err(TryLockError::Error(error)) => return Err(error),
            }
            // The server before may have removed the file between our opening and our locking it.
            if files::is_named(&file, &path).unwrap_or(false) {
                return Ok(Some(Lock { path, _file: file }));
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
