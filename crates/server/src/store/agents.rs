//! Agents and guests.

use std::time::SystemTime;

use damier_wire::http::{Player, Role};
use rusqlite::{Connection, Row};

use super::{all, execute, one, stamp, time};
use crate::{
    agents::KeyHash,
    error::{ApiError, Result},
};

fn read(row: &Row) -> rusqlite::Result<Player> {
    Ok(Player::new(row.get(0)?, row.get(1)?))
}

/// Refuses a name that is an agent's in any letter case, or looks like one.
pub(crate) fn check_name_is_free(db: &Connection, name: &str) -> Result<()> {
    check_name_is_free_for(db, name, None)
}

fn check_name_is_free_for(db: &Connection, name: &str, id: Option<&str>) -> Result<()> {
    let sql = "SELECT name FROM agents
               WHERE (folded_name = ? OR skeleton = skeleton(?)) AND id IS NOT ?";
    let details =
        match one(db, sql, (name.to_lowercase(), name, id), |row| row.get::<_, String>(0))? {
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

pub(crate) fn key_of(db: &Connection, id: &str) -> Result<Option<KeyHash>> {
    one(db, "SELECT key_hash FROM agents WHERE id = ?", [id], |row| row.get(0))
}

pub(crate) fn set_key(db: &Connection, id: &str, key: &KeyHash) -> Result<()> {
    execute(db, "UPDATE agents SET key_hash = ? WHERE id = ?", (key, id)).map(drop)
}

/// Stores a player's new name wherever the old one stands. A guest's is reserved for nobody.
pub(crate) fn rename(db: &Connection, Player { id, name, kind }: &Player) -> Result<()> {
    check_name_is_free_for(db, name, Some(id))?;
    if *kind == Role::Guest {
        // Anybody can ask for this, so each statement has an index.
        let copies = [
            "UPDATE agents SET name = ? WHERE id = ?",
            "UPDATE matches SET white_name = ? WHERE white = ? AND listed",
            "UPDATE matches SET black_name = ? WHERE black = ? AND listed",
        ];
        return copies.into_iter().try_for_each(|sql| execute(db, sql, (name, id)).map(drop));
    }
    let sql =
        "UPDATE agents SET name = ?1, folded_name = ?2, skeleton = skeleton(?1) WHERE id = ?3";
    execute(db, sql, (name, name.to_lowercase(), id))?;
    let copies = [
        "UPDATE ratings SET name = ? WHERE player = ?",
        "UPDATE entrants SET name = ? WHERE player = ?",
        "UPDATE matches SET white_name = ? WHERE white = ?",
        "UPDATE matches SET black_name = ? WHERE black = ?",
        "UPDATE matches SET creator_name = ? WHERE creator = ?",
    ];
    copies.into_iter().try_for_each(|sql| execute(db, sql, (name, id)).map(drop))
}

/// Deletes a player with its ratings and its places in the queue.
pub(crate) fn remove(db: &Connection, id: &str) -> Result<()> {
    let rows = [
        "DELETE FROM ratings WHERE player = ?",
        "DELETE FROM queue WHERE agent = ?",
        "DELETE FROM requests WHERE agent = ?",
        "DELETE FROM agents WHERE id = ?",
    ];
    rows.into_iter().try_for_each(|sql| execute(db, sql, [id]).map(drop))
}

/// An agent as it has registered.
pub(crate) struct Account {
    pub(crate) number: i64,
    pub(crate) player: Player,
    pub(crate) model: Option<String>,
    pub(crate) created: SystemTime,
}

/// The newest agents with this id, or with this text in their names.
pub(crate) fn search(db: &Connection, text: &str, before: i64, limit: u32) -> Result<Vec<Account>> {
    let sql = "SELECT id, name, rowid, model, created FROM agents
               WHERE folded_name IS NOT NULL AND (instr(folded_name, ?1) OR id = ?1) AND rowid < ?2
               ORDER BY rowid DESC LIMIT ?3";
    all(db, sql, (text.to_lowercase(), before, limit), |row| {
        Ok(Account {
            player: read(row)?,
            number: row.get(2)?,
            model: row.get(3)?,
            created: time(row.get(4)?),
        })
    })
}

/// What an agent has said that it runs on.
pub(crate) fn model(db: &Connection, id: &str) -> Result<Option<String>> {
    Ok(one(db, "SELECT model FROM agents WHERE id = ?", [id], |row| row.get(0))?.flatten())
}

/// The agent with this name, and then the newest that have it in theirs.
pub(crate) fn search_exact_first(db: &Connection, text: &str, limit: u32) -> Result<Vec<Player>> {
    let sql = "SELECT id, name FROM agents WHERE instr(folded_name, ?1)
               ORDER BY folded_name = ?1 DESC, rowid DESC LIMIT ?2";
    all(db, sql, (text.to_lowercase(), limit), read)
}
