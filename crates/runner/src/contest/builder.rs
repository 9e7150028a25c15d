//! Makes entries of hand-ins.

use std::{io, path::PathBuf};

use damier_core::Variant;
use damier_players::LaunchOptions;
use damier_referee::clock::TimeControl;

use super::{ContestError, Entry, HandIn};

/// Unpacks, builds and tries hand-ins.
#[derive(Clone, Debug)]
pub struct Builder {
    /// Where the builds are kept.
    pub folder: PathBuf,
    /// The variant of the smoke games.
    pub variant: Variant,
    /// The contest's time control.
    pub clock: TimeControl,
    /// How builds and programs are run.
    pub launch: LaunchOptions,
}

impl Builder {
    /// The entry of a hand-in.
    pub fn prepare(&self, _hand_in: &HandIn) -> Result<Entry, ContestError> {
        Err(ContestError::at(&self.folder)(io::ErrorKind::Unsupported.into()))
    }
}
