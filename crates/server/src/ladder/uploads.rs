//! Taking an upload: its name, its owner's limits, and its file.

use std::time::{Duration, SystemTime};

use axum::http::StatusCode;
use damier_core::text::excerpt;
use damier_wire::http::Player;
use rusqlite::Connection;
use unicode_normalization::UnicodeNormalization;

use super::Ladder;
use crate::{
    agents::token,
    config::{ENTRIES_PER_HOUR, MAX_KEPT_BYTES, MAX_WAITING_ENTRIES},
    error::{ApiError, Result},
    names,
    store::ladder::{self, Upload, UploadStatus},
};

pub(crate) const EXTENSIONS: [&str; 10] =
    ["zip", "py", "java", "c", "cpp", "cc", "cxx", "js", "mjs", "rs"];
const HOUR: Duration = Duration::from_secs(3600);

fn extension(filename: &str) -> Result<&'static str> {
    let own = filename.rsplit_once('.').map_or("", |(_, extension)| extension);
    EXTENSIONS.into_iter().find(|known| known.eq_ignore_ascii_case(own)).ok_or_else(|| {
        let details = format!(
            "'{}' is neither a zip nor a source file: its name must end in .{}",
            excerpt(filename),
            EXTENSIONS.join(", .")
        );
        ApiError::bad("invalid_filename", details)
    })
}

fn check_limits(db: &Connection, upload: &Upload) -> Result<()> {
    let since = upload.created - HOUR;
    let usage = ladder::usage(db, upload, since)?;
    if usage.bytes + i64::from(upload.bytes) > MAX_KEPT_BYTES {
        let details = format!(
            "your uploads may take {} MB together, and {} bytes are left",
            MAX_KEPT_BYTES >> 20,
            MAX_KEPT_BYTES - usage.bytes
        );
        return Err(ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "quota_exceeded", details));
    }
    if let Some(oldest) = usage.oldest_recent.filter(|_| usage.recent >= ENTRIES_PER_HOUR) {
        let wait = oldest.duration_since(since).unwrap_or_default();
        let details = format!(
            "the limit is {ENTRIES_PER_HOUR} uploads an hour: try again in {} min",
            wait.as_secs() / 60 + 1
        );
        let refusal = ApiError::too_many("rate_limited", details);
        return Err(refusal.retry_after(Some(wait.as_millis() as u64 + 1)));
    }
    if usage.waiting >= MAX_WAITING_ENTRIES {
        let details = format!("{MAX_WAITING_ENTRIES} of your uploads have yet to be built: wait");
        return Err(ApiError::too_many("builds_waiting", details));
    }
    Ok(())
}

impl Ladder {
    /// Keeps an upload, and returns once it is on disk. The build follows.
    pub(crate) fn receive(&self, owner: Player, filename: &str, bytes: &[u8]) -> Result<Upload> {
        let filename = names::checked("the file's name", &filename.nfc().collect::<String>())?;
        let upload = Upload {
            number: 0,
            id: token::<8>()?,
            owner,
            variant: self.variant,
            extension: extension(&filename)?.into(),
            filename,
            bytes: bytes.len() as u32,
            created: SystemTime::now(),
            status: UploadStatus::Waiting,
            is_current: false,
            is_resting: false,
            message: None,
        };
        if bytes.is_empty() {
            return Err(ApiError::invalid("the file is empty: send it as the request's body"));
        }
        self.read(|db| check_limits(db, &upload))?;
        self.keep(&upload, bytes).inspect_err(|_| self.folder.discard(&upload))?;
        tracing::info!(id = upload.id, agent = upload.owner.id, bytes = upload.bytes, "uploaded");
        let _ = self.wake_builder.try_send(());
        Ok(upload)
    }

    fn keep(&self, upload: &Upload, bytes: &[u8]) -> Result<()> {
        self.folder.keep(upload, bytes).map_err(|error| {
            tracing::error!(%error, "an upload was not stored");
            let details = format!("the server cannot store the file ({error}); try again");
            ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "storage_failed", details)
        })?;
        let upload = upload.clone();
        self.writer.run_blocking(move |writer| {
            // Again, since several uploads can have passed the first check side by side.
            check_limits(writer.db(), &upload)?;
            ladder::add(writer.db(), &upload)
        })
    }
}
