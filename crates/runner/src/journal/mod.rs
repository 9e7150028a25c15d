//! The files of a match: the PDN file, which is people's to edit, and the journal of reports beside
//! it. `docs/resuming.md` describes both.

mod comments;
mod format1;
mod game_text;
mod header;
mod lines;
mod pdn_file;
mod reports;
mod resume;
mod scan;
mod torn;
mod turns;

pub use self::comments::eval_command;

use std::{io, path::Path};

use damier_referee::{Fixture, GameReport};

pub(crate) use self::turns::{SavedTurn, TurnFile};
use self::{
    header::{Entrant, Header, Pairings},
    pdn_file::PdnFile,
    reports::Reports,
    turns::TurnFolder,
};
use crate::Match;

/// The open files of a match.
#[derive(Debug)]
pub(crate) struct Journal {
    header: Header,
    pdn: PdnFile,
    /// There is none beside a pipe, or in a folder that takes no new file.
    reports: Option<Reports>,
    /// There is none beside a pipe, or without a language model.
    turns: Option<TurnFolder>,
    text: String,
}

impl Journal {
    /// Opens the files for appending; what they hold already is kept.
    pub(crate) fn open(path: &Path, plan: &Match) -> io::Result<Journal> {
        let pdn = PdnFile::open(path)?;
        let reports = pdn.is_plain().then(|| Reports::open_beside(path).ok()).flatten();
        let keeps_turns = pdn.is_plain() && plan.lineup.has_models();
        let turns = keeps_turns.then(|| TurnFolder::beside(path)).transpose()?;
        turns.as_ref().map_or(Ok(()), TurnFolder::create)?;
        Ok(Journal { header: Header::of(plan), pdn, reports, turns, text: String::new() })
    }

    /// Where a game is kept while it is under way.
    pub(crate) fn turn_file(&self, fixture: &Fixture) -> Option<TurnFile> {
        Some(self.turns.as_ref()?.file(&self.header.game_key(fixture)))
    }

    /// Adds a game. The PDN file comes last, as it alone says which games have been played.
    pub(crate) fn append(&mut self, report: &GameReport) -> io::Result<()> {
        if let Some(reports) = &mut self.reports {
            reports.append(&self.header.game_key(&report.fixture), report)?;
        }
        self.text.clear();
        game_text::write(&mut self.text, &self.header, report);
        self.pdn.append(report.id + 1, &self.text)?;
        self.turn_file(&report.fixture).inspect(TurnFile::remove);
        Ok(())
    }

    /// Puts the games in the order scheduled, and closes the files.
    pub(crate) fn finish(self) -> io::Result<()> {
        self.turns.inspect(TurnFolder::remove_if_empty);
        self.pdn.sort()
    }
}
