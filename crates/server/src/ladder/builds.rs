//! Builds the uploads, the oldest first. After a start, that includes the current entries, whose
//! builds are cached, and those that failed through no fault of their owners.

use damier_runner::contest::{Builder, ContestError, Entry, HandIn};

use super::Ladder;
use crate::{
    error::Result,
    store::ladder::{self, Upload, UploadStatus},
};

impl Ladder {
    /// Builds the first upload after this number that needs it, and gives its number.
    pub(super) fn build_next(&self, after: i64) -> Result<Option<i64>> {
        let Some(mut upload) = self.read(|db| ladder::next_to_build(db, self.variant, after))?
        else {
            return Ok(None);
        };
        let (player, log) = match self.prepare(&upload) {
            Ok(Entry { status, message, log, player, .. }) => {
                upload.status = status.into();
                upload.message = message;
                tracing::info!(id = upload.id, status = upload.status.name(), "built");
                (player, log)
            }
            Err(error) => {
                upload.status = UploadStatus::HostError;
                upload.message = Some(host_error(&error));
                tracing::error!(id = upload.id, %error, "cannot build an upload");
                (None, String::new())
            }
        };
        let number = upload.number;
        self.write(move |writer| writer.note_build(&upload, &log))?;
        let current = self.read(|db| ladder::current(db, self.variant))?;
        self.schedule.lock().update(player.map(|player| (number, player)), &current);
        self.schedule_changed.notify_all();
        self.folder.keep_only_builds_of(&current);
        Ok(Some(number))
    }

    fn prepare(&self, upload: &Upload) -> std::result::Result<Entry, ContestError> {
        let builder = Builder {
            folder: self.folder.build_folder(upload),
            variant: self.variant,
            clock: self.clock,
            launch: self.launch.clone(),
        };
        builder.prepare(&HandIn::at(&self.folder.file(upload))?)
    }
}

/// What a student is told. The error itself may name the server's files.
fn host_error(error: &ContestError) -> String {
    let cause = match error {
        ContestError::MissingTool { tool, .. } => format!("the server lacks {tool}"),
        _ => "the server could not build it, for a reason that is in its log".into(),
    };
    format!("{cause}. Tell the host: it is tried again at the server's next start")
}
