//! Tournaments, their entrants and their fixtures.

use std::time::SystemTime;

use damier_core::Variant;
use damier_referee::clock::TimeControl;
use damier_runner::Schedule;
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
    /// Its creator has ended a tournament early.
    Cancelled,
}

impl Stage {
    const NAMES: [(Stage, &str); 4] = [
        (Stage::Open, "open"),
        (Stage::Running, "running"),
        (Stage::Finished, "finished"),
        (Stage::Cancelled, "cancelled"),
    ];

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

pub(crate) struct Entrant {
    pub(crate) player: Player,
    pub(crate) withdrawn: bool,
}

/// A game of a tournament.
pub(crate) struct Fixture {
    pub(crate) number: u32,
    /// The places of the first mover and of the other among the entrants.
    pub(crate) players: [usize; 2],
    pub(crate) game: Option<String>,
    pub(crate) half_points: Option<u8>,
    pub(crate) done: bool,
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

pub(crate) fn add(db: &Connection, new: &Tournament, built_in_games: u32) -> Result<()> {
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
        built_in_games,
    ];
    execute(db, "INSERT INTO tournaments VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)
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

/// What the unfinished tournaments add up to.
pub(crate) struct Load {
    pub(crate) own_tournaments: u32,
    pub(crate) own_built_in_games: u32,
    pub(crate) built_in_games: u32,
}

/// The load, with the part of one creator.
pub(crate) fn load(db: &Connection, creator: &str) -> Result<Load> {
    let sql =
        "SELECT total(creator = ?1), total(built_in_games * (creator = ?1)), total(built_in_games)
               FROM tournaments WHERE status IN ('open', 'running')";
    let load = db.prepare_cached(sql)?.query_row([creator], |row| {
        let sum = |column| row.get::<_, f64>(column).map(|sum| sum as u32);
        Ok(Load { own_tournaments: sum(0)?, own_built_in_games: sum(1)?, built_in_games: sum(2)? })
    });
    Ok(load?)
}

/// Deletes a tournament that has no fixtures.
pub(crate) fn remove(db: &Connection, id: &str) -> Result<()> {
    set_entrants(db, id, &[])?;
    execute(db, "DELETE FROM tournaments WHERE id = ?", [id]).map(drop)
}

pub(crate) fn set_stage(db: &Connection, id: &str, stage: Stage) -> Result<()> {
    execute(db, "UPDATE tournaments SET status = ? WHERE id = ?", (stage.name(), id)).map(drop)
}

pub(crate) fn entrants(db: &Connection, id: &str) -> Result<Vec<Entrant>> {
    let sql = "SELECT player, name, withdrawn FROM entrants WHERE tournament = ? ORDER BY place";
    all(db, sql, [id], |row| {
        Ok(Entrant { player: Player::new(row.get(0)?, row.get(1)?), withdrawn: row.get(2)? })
    })
}

pub(crate) fn set_entrants(db: &Connection, id: &str, entrants: &[Entrant]) -> Result<()> {
    execute(db, "DELETE FROM entrants WHERE tournament = ?", [id])?;
    entrants.iter().zip(0u32..).try_for_each(|(Entrant { player, withdrawn }, place)| {
        let values = (id, place, &player.id, &player.name, withdrawn);
        execute(db, "INSERT INTO entrants VALUES (?, ?, ?, ?, ?)", values).map(drop)
    })
}

pub(crate) fn add_fixtures(db: &Connection, id: &str, schedule: &Schedule) -> Result<()> {
    (0..schedule.games()).try_for_each(|number| {
        let [first, second] = schedule.fixture(number).players.map(|place| place as u32);
        let sql = "INSERT INTO fixtures VALUES (?, ?, ?, ?, NULL, NULL, 0)";
        execute(db, sql, (id, number as u32, first, second)).map(drop)
    })
}

/// The fixtures in the order scheduled: all, or those that are not done.
pub(crate) fn fixtures(db: &Connection, id: &str, played_too: bool) -> Result<Vec<Fixture>> {
    let sql = "SELECT number, first, second, match, half_points, done FROM fixtures
               WHERE tournament = ? AND (? OR NOT done) ORDER BY number";
    all(db, sql, (id, played_too), |row| {
        let (number, first, second, game, half_points, done): (_, u8, u8, _, _, _) =
            row.try_into()?;
        Ok(Fixture { number, players: [first.into(), second.into()], game, half_points, done })
    })
}

pub(crate) fn set_match(db: &Connection, id: &str, fixture: u32, game: &str) -> Result<()> {
    let sql = "UPDATE fixtures SET match = ? WHERE tournament = ? AND number = ?";
    execute(db, sql, (game, id, fixture)).map(drop)
}

/// Enters the first mover's half points in a match, or that it is void.
pub(crate) fn set_result(db: &Connection, game: &str, half_points: Option<u8>) -> Result<()> {
    let sql = "UPDATE fixtures SET half_points = ?, done = 1 WHERE match = ?";
    execute(db, sql, (half_points, game)).map(drop)
}

/// The same for a fixture that is not played.
pub(crate) fn forfeit(
    db: &Connection,
    id: &str,
    fixture: u32,
    half_points: Option<u8>,
) -> Result<()> {
    let sql = "UPDATE fixtures SET half_points = ?, done = 1 WHERE tournament = ? AND number = ?";
    execute(db, sql, (half_points, id, fixture)).map(drop)
}
