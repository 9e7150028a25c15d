//! The ladder's uploads, and the games that they have played.

use std::time::SystemTime;

use damier_core::Variant;
use damier_runner::contest::Status;
use damier_wire::http::Player;
use rusqlite::{Connection, Row, params};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{all, damaged, execute, one, stamp, time, variant};
use crate::{config::LADDER_FAULTS_IN_A_ROW, error::Result};

/// The uploads of agents that are still there, without their logs.
const UPLOADS: &str = "SELECT number, uploads.id, agent, name, variant, filename, extension, bytes,
    uploads.created, status, is_current, faults_in_a_row, message
    FROM uploads JOIN agents ON agents.id = agent";

/// What has become of an upload.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum UploadStatus {
    Waiting,
    Ok,
    BuildFailed,
    SmokeFailed,
    Unreadable,
    HostError,
}

impl From<Status> for UploadStatus {
    fn from(status: Status) -> UploadStatus {
        match status {
            Status::Ok => UploadStatus::Ok,
            Status::BuildFailed => UploadStatus::BuildFailed,
            Status::SmokeFailed => UploadStatus::SmokeFailed,
            Status::Unreadable => UploadStatus::Unreadable,
        }
    }
}

impl UploadStatus {
    pub(crate) fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().into()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Upload {
    /// Its row; 0 until it has one.
    pub(crate) number: i64,
    pub(crate) id: String,
    pub(crate) owner: Player,
    pub(crate) variant: Variant,
    pub(crate) filename: String,
    pub(crate) extension: String,
    pub(crate) bytes: u32,
    pub(crate) created: SystemTime,
    pub(crate) status: UploadStatus,
    /// Whether it is its owner's entry: the newest upload that has passed.
    pub(crate) is_current: bool,
    pub(crate) is_resting: bool,
    pub(crate) message: Option<String>,
}

fn read(row: &Row) -> rusqlite::Result<Upload> {
    let status: String = row.get("status")?;
    Ok(Upload {
        number: row.get("number")?,
        id: row.get("id")?,
        owner: Player::new(row.get("agent")?, row.get("name")?),
        variant: variant(row)?,
        filename: row.get("filename")?,
        extension: row.get("extension")?,
        bytes: row.get("bytes")?,
        created: time(row.get("created")?),
        status: serde_json::from_value(status.into()).map_err(damaged)?,
        is_current: row.get("is_current")?,
        is_resting: row.get::<_, u32>("faults_in_a_row")? >= LADDER_FAULTS_IN_A_ROW,
        message: row.get("message")?,
    })
}

pub(crate) fn add(db: &Connection, upload: &Upload) -> Result<()> {
    let sql =
        "INSERT INTO uploads (id, agent, variant, filename, extension, bytes, created, status)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
    let values = params![
        upload.id,
        upload.owner.id,
        upload.variant.name(),
        upload.filename,
        upload.extension,
        upload.bytes,
        stamp(upload.created),
        upload.status.name(),
    ];
    execute(db, sql, values).map(drop)
}

pub(crate) fn get(db: &Connection, id: &str) -> Result<Option<Upload>> {
    one(db, &format!("{UPLOADS} WHERE uploads.id = ?"), [id], read)
}

/// The newest uploads of one agent, or of all.
pub(crate) fn list(
    db: &Connection,
    agent: Option<&str>,
    before: i64,
    limit: u32,
) -> Result<Vec<Upload>> {
    let owner = if agent.is_some() { "agent = ?1" } else { "?1 IS NULL" };
    let sql = format!("{UPLOADS} WHERE {owner} AND number < ?2 ORDER BY number DESC LIMIT ?3");
    all(db, &sql, (agent, before, limit), read)
}

pub(crate) fn log(db: &Connection, upload: &Upload) -> Result<String> {
    let sql = "SELECT log FROM uploads WHERE number = ?";
    Ok(one(db, sql, [upload.number], |row| row.get(0))?.unwrap_or_default())
}

/// Each agent's entry.
pub(crate) fn current(db: &Connection, variant: Variant) -> Result<Vec<Upload>> {
    all(db, &format!("{UPLOADS} WHERE variant = ? AND is_current"), [variant.name()], read)
}

pub(crate) fn has_entry(db: &Connection, variant: Variant, agent: &str) -> Result<bool> {
    let sql = "SELECT 1 FROM uploads WHERE variant = ? AND agent = ? AND is_current";
    Ok(one(db, sql, (variant.name(), agent), |_| Ok(()))?.is_some())
}

/// The oldest upload after this number that has yet to be built, or that is to play.
pub(crate) fn next_to_build(
    db: &Connection,
    variant: Variant,
    after: i64,
) -> Result<Option<Upload>> {
    let sql = format!(
        "{UPLOADS} WHERE variant = ? AND number > ? AND (is_current OR status IN (?, ?))
         ORDER BY number LIMIT 1"
    );
    let [waiting, failed] =
        [UploadStatus::Waiting, UploadStatus::HostError].map(UploadStatus::name);
    one(db, &sql, (variant.name(), after, waiting, failed), read)
}

/// What an agent's uploads count towards its limits.
#[derive(Default)]
pub(crate) struct Usage {
    pub(crate) bytes: i64,
    pub(crate) waiting: u32,
    pub(crate) recent: u32,
    pub(crate) oldest_recent: Option<SystemTime>,
}

/// That of an upload's owner; the recent ones are those after `since`.
pub(crate) fn usage(db: &Connection, upload: &Upload, since: SystemTime) -> Result<Usage> {
    let sql =
        "SELECT coalesce(sum(bytes), 0), count(*) FILTER (WHERE status = ?1 AND variant = ?2),
               count(*) FILTER (WHERE created > ?3), min(created) FILTER (WHERE created > ?3)
               FROM uploads WHERE agent = ?4";
    let waiting = UploadStatus::Waiting.name();
    let values = (waiting, upload.variant.name(), stamp(since), &upload.owner.id);
    let usage = one(db, sql, values, |row| {
        Ok(Usage {
            bytes: row.get(0)?,
            waiting: row.get(1)?,
            recent: row.get(2)?,
            oldest_recent: row.get::<_, Option<i64>>(3)?.map(time),
        })
    });
    Ok(usage?.unwrap_or_default())
}

/// Stores an upload's status and message.
pub(crate) fn save_build(db: &Connection, upload: &Upload, log: &str) -> Result<()> {
    let sql = "UPDATE uploads SET status = ?, message = ?, log = ? WHERE number = ?";
    execute(db, sql, (upload.status.name(), &upload.message, log, upload.number)).map(drop)
}

/// Makes an upload its owner's entry, unless it or a newer one is. Tells whether it did.
pub(crate) fn make_current(db: &Connection, upload: &Upload) -> Result<bool> {
    let sql = "UPDATE uploads SET is_current = 0
               WHERE variant = ? AND agent = ? AND is_current AND number < ?";
    execute(db, sql, (upload.variant.name(), &upload.owner.id, upload.number))?;
    if has_entry(db, upload.variant, &upload.owner.id)? {
        return Ok(false);
    }
    Ok(execute(db, "UPDATE uploads SET is_current = 1 WHERE number = ?", [upload.number])? > 0)
}

/// A game of the ladder, as one of its entries sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Slot {
    pub(crate) upload: i64,
    /// An upload, or none for the levels.
    pub(crate) opponent: Option<i64>,
    /// From 0. The upload moves first in the even ones.
    pub(crate) game: u32,
}

impl Slot {
    /// The same game as the opponent sees it, if that is an entry.
    pub(crate) fn reversed(self) -> Option<Slot> {
        Some(Slot { upload: self.opponent?, opponent: Some(self.upload), game: self.game ^ 1 })
    }
}

pub(crate) fn played(db: &Connection, upload: &Upload) -> Result<Vec<Slot>> {
    let sql = "SELECT nullif(opponent, 0), game FROM ladder_games WHERE upload = ?";
    all(db, sql, [upload.number], |row| {
        Ok(Slot { upload: upload.number, opponent: row.get(0)?, game: row.get(1)? })
    })
}

pub(crate) fn add_game(db: &Connection, slot: Slot, id: &str, fault: Option<&str>) -> Result<()> {
    let values = (slot.upload, slot.opponent.unwrap_or(0), slot.game, id, fault);
    execute(db, "INSERT INTO ladder_games VALUES (?, ?, ?, ?, ?)", values)?;
    let sql = "UPDATE uploads SET faults_in_a_row = iif(?, faults_in_a_row + 1, 0)
               WHERE number = ? AND faults_in_a_row < ?";
    execute(db, sql, (fault.is_some(), slot.upload, LADDER_FAULTS_IN_A_ROW)).map(drop)
}

/// A game that an entry has lost by its own failure.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct EntryFault {
    match_id: String,
    /// It may quote what the program printed.
    detail: String,
}

/// An upload's latest faults.
pub(crate) fn faults(db: &Connection, upload: &Upload) -> Result<Vec<EntryFault>> {
    let sql = "SELECT match, fault FROM ladder_games WHERE upload = ? AND fault IS NOT NULL
               ORDER BY rowid DESC LIMIT ?";
    all(db, sql, (upload.number, LADDER_FAULTS_IN_A_ROW), |row| {
        Ok(EntryFault { match_id: row.get(0)?, detail: row.get(1)? })
    })
}
