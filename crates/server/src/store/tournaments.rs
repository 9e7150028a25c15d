//! Tournaments, their entrants and their fixtures.

use std::time::SystemTime;

use damier_arena::{clock::TimeControl, tournament::Schedule};
use damier_core::Variant;
use rusqlite::{Connection, Row, params};
use serde::Serialize;
use utoipa::ToSchema;

use super::{all, execute, one, stamp, time, variant};
use crate::{
    agents::Player,
    error::{ApiError, Result},
    game::{clock_from, clock_millis},
};

/// How far a match or a tournament has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Stage {
    /// It waits for players.
    Open,
    Running,
    Finished,
}

impl Stage {
    const NAMES: [(Stage, &str); 3] =
        [(Stage::Open, "open"), (Stage::Running, "running"), (Stage::Finished, "finished")];

    fn name(self) -> &'static str {
        Stage::NAMES[self as usize].1
    }
}

pub(crate) struct Tournament {
    pub(crate) number: i64,
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) variant: Variant,
    pub(crate) creator: String,
    pub(crate) clock: TimeControl,
    pub(crate) games_per_pair: u32,
    pub(crate) size: Option<u32>,
    pub(crate) created: SystemTime,
    pub(crate) stage: Stage,
}

/// A game of a tournament.
pub(crate) struct Fixture {
    pub(crate) number: u32,
    /// The places of the first mover and of the other among the entrants.
    pub(crate) players: [usize; 2],
    pub(crate) game: Option<String>,
    pub(crate) half_points: Option<u8>,
}

fn read(row: &Row) -> rusqlite::Result<Tournament> {
    let status: String = row.get("status")?;
    let stage = Stage::NAMES.iter().find(|(_, name)| *name == status);
    Ok(Tournament {
        number: row.get("number")?,
        id: row.get("id")?,
        name: row.get("name")?,
        variant: variant(row)?,
        creator: row.get("creator")?,
        clock: clock_from(row.get("clock_base")?, row.get("clock_increment")?),
        games_per_pair: row.get("games_per_pair")?,
        size: row.get("size")?,
        created: time(row.get("created")?),
        stage: stage.ok_or_else(|| super::damaged(status))?.0,
    })
}

pub(crate) fn add(db: &Connection, new: &Tournament) -> Result<()> {
    let (base, increment) = clock_millis(new.clock).unzip();
    let values = params![
        new.id,
        new.name,
        new.variant.name(),
        new.creator,
        base,
        increment,
        new.games_per_pair,
        new.size,
        stamp(new.created),
        new.stage.name(),
    ];
    execute(db, "INSERT INTO tournaments VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)
        .map(drop)
}

pub(crate) fn get(db: &Connection, id: &str) -> Result<Tournament> {
    one(db, "SELECT * FROM tournaments WHERE id = ?", [id], read)?.ok_or_else(|| {
        ApiError::missing("tournament_not_found", "there is no tournament with this id")
    })
}

pub(crate) fn list(db: &Connection, before: i64, limit: u32) -> Result<Vec<Tournament>> {
    let sql = "SELECT * FROM tournaments WHERE number < ? ORDER BY number DESC LIMIT ?";
    all(db, sql, (before, limit), read)
}

pub(crate) fn count_running(db: &Connection, creator: &str) -> Result<u32> {
    let sql = "SELECT count(*) FROM tournaments WHERE creator = ? AND status != 'finished'";
    Ok(one(db, sql, [creator], |row| row.get(0))?.unwrap_or(0))
}

pub(crate) fn set_stage(db: &Connection, id: &str, stage: Stage) -> Result<()> {
    execute(db, "UPDATE tournaments SET status = ? WHERE id = ?", (stage.name(), id)).map(drop)
}

pub(crate) fn entrants(db: &Connection, id: &str) -> Result<Vec<Player>> {
    let sql = "SELECT player, name FROM entrants WHERE tournament = ? ORDER BY place";
    all(db, sql, [id], |row| Ok(Player::new(row.get(0)?, row.get(1)?)))
}

pub(crate) fn add_entrant(db: &Connection, id: &str, place: usize, player: &Player) -> Result<()> {
    let values = (id, place as u32, &player.id, &player.name);
    execute(db, "INSERT INTO entrants VALUES (?, ?, ?, ?)", values).map(drop)
}

pub(crate) fn add_fixtures(db: &Connection, id: &str, schedule: &Schedule) -> Result<()> {
    (0..schedule.games()).try_for_each(|number| {
        let [first, second] = schedule.fixture(number).players.map(|place| place as u32);
        let sql = "INSERT INTO fixtures VALUES (?, ?, ?, ?, NULL, NULL)";
        execute(db, sql, (id, number as u32, first, second)).map(drop)
    })
}

/// The fixtures in the order scheduled: all, or those without a result.
pub(crate) fn fixtures(db: &Connection, id: &str, played_too: bool) -> Result<Vec<Fixture>> {
    let sql = "SELECT number, first, second, match, half_points FROM fixtures
               WHERE tournament = ? AND (? OR half_points IS NULL) ORDER BY number";
    all(db, sql, (id, played_too), |row| {
        let (number, first, second, game, half_points): (_, u8, u8, _, _) = row.try_into()?;
        Ok(Fixture { number, players: [first.into(), second.into()], game, half_points })
    })
}

pub(crate) fn set_match(db: &Connection, id: &str, fixture: u32, game: &str) -> Result<()> {
    let sql = "UPDATE fixtures SET match = ? WHERE tournament = ? AND number = ?";
    execute(db, sql, (game, id, fixture)).map(drop)
}

pub(crate) fn set_result(db: &Connection, game: &str, half_points: u8) -> Result<()> {
    execute(db, "UPDATE fixtures SET half_points = ? WHERE match = ?", (half_points, game))
        .map(drop)
}
