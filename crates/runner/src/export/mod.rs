//! Exports of a tournament: a gradebook as CSV, and a report as pages that open from disk.

pub(crate) mod files;
mod gradebook;
mod html;
mod overview;
mod roster;
mod selection;
mod served;
mod turning_point;

use std::{
    io,
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
};

use damier_referee::GameReport;

use self::{files::Folder, overview::Overview, selection::Selection};
pub use self::{roster::Listed, served::Export};
use crate::{Files, Finished, Match};

/// An export that cannot be written.
#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    /// The system refuses.
    #[error("cannot write {}: {reason}", path.display())]
    Write {
        /// The file or the folder.
        path: PathBuf,
        /// What the system said.
        reason: io::Error,
    },
    /// The report would replace a file that is no page of an earlier report.
    #[error("{} is no page of a Damier report: move it, or name another folder", .0.display())]
    Foreign(PathBuf),
    /// One file is named for two jobs.
    #[error("{} is named for two of the match's files: give each a name of its own", .0.display())]
    SameFile(PathBuf),
}

/// Names the file that an error is about.
fn writing(path: &Path) -> impl FnOnce(io::Error) -> ExportError {
    move |reason| ExportError::Write { path: path.to_owned(), reason }
}

/// The folder of a report, and the games for its pages.
struct Report {
    folder: Folder,
    selection: Mutex<Selection>,
}

/// The exports of a match under way.
pub(crate) struct Exports {
    csv: Option<PathBuf>,
    report: Option<Report>,
}

impl Exports {
    /// Makes sure that the exports can be written later. It makes the report's folder, and changes
    /// no file.
    pub(crate) fn open(plan: &Match) -> Result<Exports, ExportError> {
        let Files { pdn, csv, report: folder, .. } = &plan.files;
        let mut paths = Vec::from_iter(csv.clone());
        let mut report = None;
        if let Some(folder) = folder {
            let pages = html::file_names(&plan.lineup.names, &plan.roster);
            paths.extend(pages.iter().map(|page| folder.join(page)));
            let selection = Mutex::new(Selection::new(plan.lineup.names.len()));
            report = Some(Report { folder: Folder::open(folder, &pages)?, selection });
        }
        if let Some(path) = csv {
            files::check_writable(path).map_err(writing(path))?;
        }
        files::check_distinct(paths.into_iter().chain(pdn.clone()))?;
        Ok(Exports { csv: csv.clone(), report })
    }

    /// Takes in a game of this run or of an earlier one, in any order. Only the games that a page
    /// will show are kept.
    pub(crate) fn record(&self, game: &GameReport) {
        if let Some(Report { selection, .. }) = &self.report {
            selection.lock().unwrap_or_else(PoisonError::into_inner).add(game);
        }
    }

    /// Writes the exports of a match that is over.
    pub(crate) fn write(self, plan: &Match, finished: &Finished) -> Result<(), ExportError> {
        if self.csv.is_none() && self.report.is_none() {
            return Ok(());
        }
        let overview = Overview::new(plan, finished);
        // Either is worth having if the other fails.
        let csv = self.csv.map_or(Ok(()), |path| {
            let table = gradebook::table(&overview);
            table.and_then(|table| files::replace(&path, &table)).map_err(writing(&path))
        });
        let report = self.report.map_or(Ok(()), |Report { folder, selection }| {
            let selection = selection.into_inner().unwrap_or_else(PoisonError::into_inner);
            html::write(&folder, &overview, &selection, plan.jobs)
        });
        csv.and(report)
    }
}
