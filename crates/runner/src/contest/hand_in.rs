//! Finds the hand-ins in a folder or a zip.

use std::{io, path::{Path, PathBuf}};

use super::ContestError;

/// What one student has sent.
#[derive(Clone, Debug)]
pub struct HandIn {
    /// The student's name, or that of the file or folder.
    pub name: String,
    /// The student's number in a download.
    pub number: Option<String>,
}

/// The hand-ins of a class.
#[derive(Clone, Debug)]
pub struct HandIns {
    /// Sorted by their names, of which no two are alike.
    pub all: Vec<HandIn>,
    /// The files that are nobody's program.
    pub ignored: Vec<String>,
}

impl HandIns {
    /// Those in a folder or a zip, apart from the paths in `skip`.
    pub fn find(path: &Path, _skip: &[PathBuf]) -> Result<HandIns, ContestError> {
        Err(ContestError::at(path)(io::ErrorKind::Unsupported.into()))
    }
}

impl HandIn {
    /// One folder, zip or source file.
    pub fn at(path: &Path) -> Result<HandIn, ContestError> {
        Err(ContestError::at(path)(io::ErrorKind::Unsupported.into()))
    }
}
