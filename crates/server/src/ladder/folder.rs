//! The ladder's files: `uploads/ID/entry.EXTENSION`, kept for good, and `builds/ID`.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use crate::store::{ladder::Upload, lock::Lock};

const UPLOADS: &str = "uploads";
const BUILDS: &str = "builds";
/// It tells the version of the layout, and carries the lock.
const MARK: &str = "damier-ladder-1";

pub(crate) struct Folder {
    path: PathBuf,
    _lock: Lock,
}

impl Folder {
    pub(crate) fn open(path: &Path) -> io::Result<Folder> {
        fs::create_dir_all(path)?;
        let path = path.canonicalize()?;
        let mark = path.join(MARK);
        if !mark.exists() {
            if [UPLOADS, BUILDS].iter().any(|name| path.join(name).exists()) {
                let cause = format!("it holds {UPLOADS} or {BUILDS} of something else");
                return Err(io::Error::other(cause));
            }
            File::create(&mark)?;
        }
        let in_use = || io::Error::other("another server is using it");
        let lock = Lock::take(&mark)?.ok_or_else(in_use)?;
        [UPLOADS, BUILDS].iter().try_for_each(|name| fs::create_dir_all(path.join(name)))?;
        path.ancestors().take(2).for_each(|folder| _ = damier_process::files::sync_folder(folder));
        Ok(Folder { path, _lock: lock })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    fn upload_folder(&self, upload: &Upload) -> PathBuf {
        self.path.join(UPLOADS).join(&upload.id)
    }

    pub(crate) fn file(&self, upload: &Upload) -> PathBuf {
        self.upload_folder(upload).join("entry").with_extension(&upload.extension)
    }

    pub(super) fn build_folder(&self, upload: &Upload) -> PathBuf {
        self.path.join(BUILDS).join(&upload.id)
    }

    /// Writes an upload's file so that it outlasts a power cut.
    pub(super) fn keep(&self, upload: &Upload, bytes: &[u8]) -> io::Result<()> {
        let folder = self.upload_folder(upload);
        fs::create_dir(&folder)?;
        let mut file = File::create_new(self.file(upload))?;
        file.write_all(bytes)?;
        file.sync_all()?;
        folder.ancestors().take(2).try_for_each(damier_process::files::sync_folder)
    }

    /// Removes the file of an upload that was refused after all.
    pub(super) fn discard(&self, upload: &Upload) {
        let _ = fs::remove_dir_all(self.upload_folder(upload));
    }

    /// Removes all builds but those of these uploads.
    pub(super) fn keep_only_builds_of(&self, uploads: &[Upload]) {
        for build in fs::read_dir(self.path.join(BUILDS)).into_iter().flatten().flatten() {
            let path = build.path();
            if uploads.iter().all(|upload| build.file_name() != *upload.id)
                && let Err(error) = fs::remove_dir_all(&path)
            {
                tracing::warn!(%error, path = %path.display(), "cannot remove an old build");
            }
        }
    }
}
