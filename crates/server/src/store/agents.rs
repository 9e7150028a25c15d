//! Agents and guests.

use std::time::SystemTime;

use rusqlite::{Connection, Row};

use super::{execute, one, stamp};
use crate::{
    agents::{KeyHash, Player, Role},
    error::Result,
};

fn read(row: &Row) -> rusqlite::Result<Player> {
    Ok(Player::new(row.get(0)?, row.get(1)?))
}

/// Adds a player; false if an agent has its name in any letter case.
pub(crate) fn add(
    db: &Connection,
    player: &Player,
    model: Option<&str>,
    key: &KeyHash,
) -> Result<bool> {
    let folded = (player.kind == Role::Agent).then(|| player.name.to_lowercase());
    let sql = "INSERT INTO agents VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (folded_name) DO NOTHING";
    let values = (&player.id, &player.name, folded, model, key, stamp(SystemTime::now()));
    Ok(execute(db, sql, values)? == 1)
}

pub(crate) fn with_key(db: &Connection, key: &KeyHash) -> Result<Option<Player>> {
    one(db, "SELECT id, name FROM agents WHERE key_hash = ?", [key], read)
}

pub(crate) fn with_id(db: &Connection, id: &str) -> Result<Option<Player>> {
    one(db, "SELECT id, name FROM agents WHERE id = ?", [id], read)
}
