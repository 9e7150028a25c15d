//! Writes exports so that no file is left half written, and none of the user's is lost.

use std::{
    collections::HashSet,
    fs::{self, File, OpenOptions},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use super::{ExportError, writing};

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The path without links, also of a file that is yet to be made.
fn resolved(path: &Path) -> PathBuf {
    let planned = || Some(folder_of(path).canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(planned).unwrap_or_else(|| path.to_owned())
}

/// Whether it is a pipe or a device, such as `/dev/stdout`.
fn is_stream(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Fails if [`replace`] would.
pub(super) fn check_writable(path: &Path) -> io::Result<()> {
    if is_stream(path) {
        return Ok(());
    }
    let path = &if path.is_symlink() { resolved(path) } else { path.to_owned() };
    if path.exists() {
        OpenOptions::new().write(true).open(path)?;
        check_folder(folder_of(path))
    } else {
        File::create_new(path)?;
        fs::remove_file(path)
    }
}

fn check_folder(folder: &Path) -> io::Result<()> {
    // The error would name the temporary file.
    tempfile::tempfile_in(folder).map(drop).map_err(|error| error.kind().into())
}

/// Fails if two of the paths lead to one file.
pub(super) fn check_distinct(mut paths: impl Iterator<Item = PathBuf>) -> Result<(), ExportError> {
    let mut taken = HashSet::new();
    let clash = paths.find(|path| !is_stream(path) && !taken.insert(resolved(path)));
    clash.map_or(Ok(()), |path| Err(ExportError::SameFile(path)))
}

/// Gives a file new contents in one step. It keeps its permissions, and a link to it stays a link.
pub(crate) fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    if is_stream(path) {
        return fs::write(path, contents);
    }
    let path = resolved(path);
    let mut file = tempfile::Builder::new().make_in(folder_of(&path), |at| File::create_new(at))?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(contents)?;
    file.persist(path)?;
    Ok(())
}

/// How each page begins. It holds the file's own name, so that a copy under another name is the
/// user's.
fn signature(name: &str) -> String {
    format!("<!DOCTYPE html><!-- Damier report {name}, format ")
}

/// The folder of a report, which may hold other files too.
pub(super) struct Folder(PathBuf);

impl Folder {
    /// Makes the folder, and fails unless these pages can be written there.
    pub(super) fn open(path: &Path, pages: &[String]) -> Result<Folder, ExportError> {
        if path.exists() && !path.is_dir() {
            return Err(writing(path)(io::ErrorKind::NotADirectory.into()));
        }
        fs::create_dir_all(path).and_then(|()| check_folder(path)).map_err(writing(path))?;
        let folder = Folder(path.to_owned());
        pages.iter().try_for_each(|name| folder.check_free(name))?;
        Ok(folder)
    }

    fn holds_page(&self, name: &str) -> bool {
        let path = self.0.join(name);
        let signature = signature(name);
        let mut start = vec![0; signature.len()];
        path.symlink_metadata().is_ok_and(|found| found.is_file())
            && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && start == signature.as_bytes()
    }

    fn check_free(&self, name: &str) -> Result<(), ExportError> {
        let path = self.0.join(name);
        if path.symlink_metadata().is_ok() && !self.holds_page(name) {
            return Err(ExportError::Foreign(path));
        }
        Ok(())
    }

    /// Writes a page, given its `html` element.
    pub(super) fn write(&self, name: &str, html: &str) -> Result<(), ExportError> {
        self.check_free(name)?;
        let path = self.0.join(name);
        let page = format!("{}1 -->\n{html}\n", signature(name));
        replace(&path, page.as_bytes()).map_err(writing(&path))
    }

    /// Removes the pages of earlier reports, but for these.
    pub(super) fn remove_stale(&self, current: &HashSet<&str>) -> Result<(), ExportError> {
        for entry in fs::read_dir(&self.0).map_err(writing(&self.0))? {
            let entry = entry.map_err(writing(&self.0))?;
            let is_stale = |name| !current.contains(name) && self.holds_page(name);
            if entry.file_name().to_str().is_some_and(is_stale) {
                fs::remove_file(entry.path()).map_err(writing(&entry.path()))?;
            }
        }
        Ok(())
    }
}
