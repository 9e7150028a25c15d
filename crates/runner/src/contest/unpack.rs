//! Reads folders and zips into memory, within limits. No link is ever made.

use std::{
    fs::{self, File},
    io::{self, BufReader, Cursor, Read, Seek},
    path::{Path, PathBuf},
};

use damier_core::text::excerpt;
use unicode_normalization::UnicodeNormalization;
use walkdir::{DirEntry, WalkDir};
use zip::{ZipArchive, result::ZipError};

use super::files::{self, Files, OTHER_ARCHIVES, folder, has_extension, is_litter, is_source};

const MAX_BYTES: u64 = 256 << 20;
const MAX_FILES: usize = 10_000;
/// Of zips in zips.
const MAX_DEPTH: usize = 3;
const MAX_NAME: usize = 255;
const MAX_PATH: usize = 1024;

/// Why a hand-in cannot be unpacked.
#[derive(Debug, thiserror::Error)]
pub(super) enum Unreadable {
    #[error("the path '{}' leads outside the hand-in", excerpt(.0))]
    PathOutside(String),
    #[error("the link '{}' leads outside the hand-in: send the file itself", excerpt(.0))]
    LinkOutside(String),
    #[error("'{}' is too long for a path, or cannot be one", excerpt(.0))]
    BadPath(String),
    #[error("the zip is encrypted: send one without a password")]
    Encrypted,
    #[error("it unpacks to more than the limit of {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("it has more than the limit of {MAX_FILES} files")]
    TooManyFiles,
    #[error("it has zips in zips more than {MAX_DEPTH} deep")]
    TooDeep,
    #[error("'.{0}' archives are not unpacked: send a zip")]
    OtherArchive(String),
    #[error("the zip cannot be read ({0}): make it again")]
    Zip(#[from] ZipError),
    #[error("a file cannot be read: {0}")]
    Io(#[from] io::Error),
}

/// Where something is.
#[derive(Clone, Debug)]
pub(super) enum Place {
    /// A file or a folder.
    Disk(PathBuf),
    /// The file with an index in a zip.
    Zipped(PathBuf, usize),
}

/// Something with its path in a hand-in or a listing.
#[derive(Clone, Debug)]
pub(super) struct Item {
    pub(super) path: String,
    pub(super) place: Place,
}

fn open_zip(path: &Path) -> Result<ZipArchive<BufReader<File>>, Unreadable> {
    Ok(ZipArchive::new(BufReader::new(File::open(path)?))?)
}

fn normalized(name: &str) -> String {
    name.replace('\\', "/").nfc().collect()
}

/// The paths and indices of a zip's files.
fn zipped_files(
    zip: &mut ZipArchive<impl Read + Seek>,
) -> Result<Vec<(String, usize)>, Unreadable> {
    let mut found = Vec::new();
    for index in 0..zip.len() {
        let file = zip.by_index_raw(index)?;
        // macOS writes UTF-8 without saying so.
        let mut path = match str::from_utf8(file.name_raw()) {
            Ok(name) => normalized(name),
            Err(_) => normalized(&file.name()?),
        };
        if !path.ends_with('/') || leads_outside(&path) {
            path = path.trim_start_matches("./").into();
            found.push((path, index));
        }
    }
    Ok(found)
}

pub(super) fn leads_outside(path: &str) -> bool {
    files::regex!(r"^/|^[A-Za-z]:/|(^|/)\.\.(/|$)").is_match(path)
}

/// What is directly in a folder, or all files of a zip.
pub(super) fn list(path: &Path) -> Result<Vec<Item>, Unreadable> {
    let mut items = Vec::new();
    if path.is_dir() {
        for child in fs::read_dir(path)? {
            let child = child?;
            let path = normalized(&child.file_name().to_string_lossy());
            items.push(Item { path, place: Place::Disk(child.path()) });
        }
    } else {
        for (name, index) in zipped_files(&mut open_zip(path)?)? {
            items.push(Item { path: name, place: Place::Zipped(path.into(), index) });
        }
    }
    items.retain(|item| !item.path.split('/').next().is_some_and(is_litter));
    items.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(items)
}

/// The path that a link stands for, unless that is outside.
fn link_target(link: &str, target: &str) -> Option<String> {
    let mut parts: Vec<_> = folder(link).split_terminator('/').collect();
    for part in target.split('/') {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    (!target.starts_with('/')).then(|| parts.join("/"))
}

#[derive(Default)]
struct Unpacker {
    files: Files,
    bytes_read: u64,
    files_read: usize,
}

impl Unpacker {
    fn add(&mut self, path: &str, source: impl Read) -> Result<(), Unreadable> {
        let parts: Vec<_> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        let is_bad = |part: &&str| part.len() > MAX_NAME || part.contains('\0');
        if leads_outside(path) {
            return Err(Unreadable::PathOutside(path.into()));
        } else if parts.is_empty() || path.len() > MAX_PATH || parts.iter().any(is_bad) {
            return Err(Unreadable::BadPath(path.into()));
        }
        let mut bytes = Vec::new();
        let room = MAX_BYTES - self.bytes_read;
        self.bytes_read += source.take(room + 1).read_to_end(&mut bytes)? as u64;
        self.files_read += 1;
        self.files.insert(parts.join("/"), bytes);
        if self.bytes_read > MAX_BYTES {
            return Err(Unreadable::TooLarge);
        }
        if self.files_read > MAX_FILES { Err(Unreadable::TooManyFiles) } else { Ok(()) }
    }

    fn add_from_disk(&mut self, path: &str, root: &Path) -> Result<(), Unreadable> {
        if root.is_symlink() {
            return Err(Unreadable::LinkOutside(path.into()));
        }
        let real_root = root.canonicalize()?;
        let is_wanted = |found: &DirEntry| {
            let name = found.file_name().to_string_lossy();
            let is_made = || name == "target" || found.path().join("pyvenv.cfg").exists();
            found.depth() == 0 || !(is_litter(&name) || found.file_type().is_dir() && is_made())
        };
        let inner = |at: &Path| {
            let inner = at.strip_prefix(root).unwrap_or(at).to_string_lossy();
            format!("{path}/{}", normalized(&inner)).trim_matches('/').to_owned()
        };
        let walk = WalkDir::new(root).follow_links(true).into_iter().filter_entry(is_wanted);
        for (count, found) in walk.enumerate() {
            let found = match found {
                Ok(found) => found,
                Err(error) => match error.path().filter(|at| at.is_symlink()).map(inner) {
                    Some(link) if is_litter(files::file_name(&link)) => continue,
                    Some(link) => return Err(Unreadable::LinkOutside(link)),
                    None => return Err(io::Error::from(error).into()),
                },
            };
            if found.path_is_symlink() && !found.path().canonicalize()?.starts_with(&real_root) {
                return Err(Unreadable::LinkOutside(inner(found.path())));
            } else if count > 2 * MAX_FILES {
                return Err(Unreadable::TooManyFiles);
            } else if found.file_type().is_file() {
                self.add(&inner(found.path()), File::open(found.path())?)?;
            }
        }
        Ok(())
    }

    /// Adds some files of a zip, each under `prefix` and the path that it is listed with.
    fn add_from_zip(
        &mut self,
        zip: &mut ZipArchive<impl Read + Seek>,
        prefix: &str,
        listed: &[(String, usize)],
    ) -> Result<(), Unreadable> {
        let environments = listed.iter().filter_map(|(path, _)| path.strip_suffix("pyvenv.cfg"));
        let environments: Vec<_> =
            environments.filter(|at| at.ends_with('/')).take(MAX_DEPTH * MAX_DEPTH).collect();
        let mut links = Vec::new();
        for (path, index) in listed {
            if leads_outside(path) {
                return Err(Unreadable::PathOutside(path.clone()));
            } else if path.split('/').any(is_litter)
                || folder(path).split('/').any(|part| part == "target")
                || environments.iter().any(|at| path.starts_with(at))
            {
                continue;
            } else if zip.by_index_raw(*index)?.encrypted() {
                return Err(Unreadable::Encrypted);
            }
            let file = zip.by_index(*index)?;
            links.extend(file.is_symlink().then_some(path));
            self.add(&format!("{prefix}{path}"), file)?;
        }
        for link in links {
            let path = format!("{prefix}{link}");
            let target = self.files.remove(&path).and_then(|it| String::from_utf8(it).ok());
            let target = target.and_then(|target| link_target(link, &target));
            let target = target.ok_or_else(|| Unreadable::LinkOutside(link.clone()))?;
            if let Some(bytes) = self.files.get(&format!("{prefix}{target}")).cloned() {
                self.add(&path, &bytes[..])?;
            }
        }
        Ok(())
    }

    /// The archives that are not some program's data or backup.
    fn archives(&self, extensions: &str) -> Vec<String> {
        let programs: Vec<_> = self.files.keys().filter(|path| is_source(path)).collect();
        let is_alone = |archive: &&String| {
            let is_near = |at: &str| at.starts_with(folder(archive)) || archive.starts_with(at);
            !programs.iter().any(|path| is_near(folder(path)))
        };
        let archives = self.files.keys().filter(|path| has_extension(path, extensions));
        archives.filter(is_alone).cloned().collect()
    }

    fn open_zips(&mut self) -> Result<(), Unreadable> {
        for _ in 0..MAX_DEPTH {
            let paths = self.archives("zip");
            for path in &paths {
                let bytes = self.files.remove(path).unwrap_or_default();
                let mut zip = ZipArchive::new(Cursor::new(bytes))?;
                let listed = zipped_files(&mut zip)?;
                let has_manifest = self.files.keys().any(|it| files::is_manifest(it));
                let prefix = match paths.len() == 1 && has_manifest {
                    true => folder(path).to_owned(),
                    false => format!("{}{}/", folder(path), files::stem(path)),
                };
                self.add_from_zip(&mut zip, prefix.trim_start_matches('/'), &listed)?;
            }
        }
        if self.archives("zip").is_empty() { Ok(()) } else { Err(Unreadable::TooDeep) }
    }
}

/// The files of a hand-in. Of two with one path, the later counts.
pub(super) fn unpack(items: &[Item]) -> Result<Files, Unreadable> {
    let mut unpacker = Unpacker::default();
    let zip_of = |item: &Item| match &item.place {
        Place::Disk(_) => None,
        Place::Zipped(zip, _) => Some(zip.clone()),
    };
    for group in items.chunk_by(|a, b| zip_of(a) == zip_of(b)) {
        let mut listed = Vec::new();
        for item in group {
            match &item.place {
                Place::Disk(root) => unpacker.add_from_disk(&item.path, root)?,
                Place::Zipped(_, index) => listed.push((item.path.clone(), *index)),
            }
        }
        if let Some(zip) = zip_of(&group[0]) {
            unpacker.add_from_zip(&mut open_zip(&zip)?, "", &listed)?;
        }
    }
    unpacker.open_zips()?;
    if let Some(path) = unpacker.archives(OTHER_ARCHIVES).first() {
        return Err(Unreadable::OtherArchive(files::extension(path)));
    }
    let files = unpacker.files;
    let mut folders = files.keys().flat_map(|it| it.match_indices('/').map(|(end, _)| &it[..end]));
    match folders.find(|folder| files.contains_key(*folder)).map(String::from) {
        Some(both) => Err(Unreadable::BadPath(both)),
        None => Ok(files),
    }
}
