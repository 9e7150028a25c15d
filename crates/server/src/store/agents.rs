//! Agents and guests.

use std::time::SystemTime;

use damier_wire::http::{Player, Role};
use rusqlite::{Connection, Row};

use super::{execute, one, stamp};
use crate::{
    agents::KeyHash,
    error::{ApiError, Result},
};

fn read(row: &Row) -> rusqlite::Result<Player> {
    Ok(Player::new(row.get(0)?, row.get(1)?))
}

/// Refuses a name that is an agent's in any letter case, or looks like one.
pub(crate) fn check_name_is_free(db: &Connection, name: &str) -> Result<()> {
    let sql = "SELECT name FROM agents WHERE folded_name = ? OR skeleton = skeleton(?)";
    let details = match one(db, sql, (name.to_lowercase(), name), |row| row.get::<_, String>(0))? {
        None => return Ok(()),
        Some(taken) if taken == name => format!("the name '{name}' is taken"),
        Some(taken) => format!("the name '{name}' is taken: it looks like '{taken}'"),
    };
    Err(ApiError::conflict("name_taken", details))
}

pub(crate) fn add(
    db: &Connection,
    player: &Player,
    model: Option<&str>,
    key: &KeyHash,
) -> Result<()> {
    let is_named = player.kind == Role::Agent;
    if is_named {
        check_name_is_free(db, &player.name)?;
    }
    let folded = is_named.then(|| player.name.to_lowercase());
    let sql =
        "INSERT INTO agents VALUES (?1, ?2, ?3, ?4, ?5, ?6, iif(?3 IS NULL, NULL, skeleton(?2)))";
    let values = (&player.id, &player.name, folded, model, key, stamp(SystemTime::now()));
    execute(db, sql, values).map(drop)
}

pub(crate) fn with_key(db: &Connection, key: &KeyHash) -> Result<Option<Player>> {
    one(db, "SELECT id, name FROM agents WHERE key_hash = ?", [key], read)
}

pub(crate) fn get(db: &Connection, id: &str) -> Result<Player> {
    one(db, "SELECT id, name FROM agents WHERE id = ?", [id], read)?
        .ok_or_else(|| ApiError::missing("agent_not_found", "there is no agent with this id"))
}
