//! The agents that wait for an opponent.

use damier_core::Variant;
use rusqlite::Connection;

use super::{all, execute, one};
use crate::error::Result;

/// An agent's place for one variant.
pub(crate) struct Ticket {
    pub(crate) lane: String,
    /// The running match that it led to.
    pub(crate) game: Option<String>,
}

pub(crate) fn ticket(db: &Connection, agent: &str, variant: Variant) -> Result<Option<Ticket>> {
    let sql = "SELECT lane, match FROM queue WHERE agent = ? AND variant = ?";
    one(db, sql, (agent, variant.name()), |row| Ok(Ticket { lane: row.get(0)?, game: row.get(1)? }))
}

pub(crate) fn put(db: &Connection, agent: &str, variant: Variant, ticket: &Ticket) -> Result<()> {
    let sql = "INSERT OR REPLACE INTO queue (agent, variant, lane, match) VALUES (?, ?, ?, ?)";
    execute(db, sql, (agent, variant.name(), &ticket.lane, &ticket.game)).map(drop)
}

/// Those who wait in a lane, first come first.
pub(crate) fn waiting(db: &Connection, variant: Variant, lane: &str) -> Result<Vec<String>> {
    let sql =
        "SELECT agent FROM queue WHERE variant = ? AND lane = ? AND match IS NULL ORDER BY number";
    all(db, sql, (variant.name(), lane), |row| row.get(0))
}

/// Ends an agent's waiting; false if it did not wait.
pub(crate) fn leave(db: &Connection, agent: &str, variant: Variant) -> Result<bool> {
    let sql = "DELETE FROM queue WHERE agent = ? AND variant = ? AND match IS NULL";
    Ok(execute(db, sql, (agent, variant.name()))? > 0)
}

pub(crate) fn forget_match(db: &Connection, id: &str) -> Result<()> {
    execute(db, "DELETE FROM queue WHERE match = ?", [id]).map(drop)
}
