//! Tournaments, their entrants, their openings and their games.

use damier_core::{Game, Position};
use damier_referee::Fixture;
use damier_wire::http::{Player, Stage};
use rusqlite::{Connection, Row, params};

use super::{StoredClock, all, damaged, execute, matches, one, stamp, time, variant};
use crate::{
    error::{ApiError, Result},
    tournament::{Entrant, Entry, Stored, Tournament},
};

const STAGES: [Stage; 4] = [Stage::Open, Stage::Running, Stage::Finished, Stage::Cancelled];

fn stage_name(stage: Stage) -> &'static str {
    match stage {
        Stage::Open => "open",
        Stage::Running => "running",
        Stage::Finished => "finished",
        Stage::Cancelled => "cancelled",
    }
}

fn read(row: &Row) -> rusqlite::Result<Tournament> {
    let status: String = row.get("status")?;
    let stage = STAGES.into_iter().find(|&stage| stage_name(stage) == status);
    Ok(Tournament {
        number: row.get("number")?,
        id: row.get("id")?,
        name: row.get("name")?,
        variant: variant(row)?,
        creator: row.get("creator")?,
        format: row.get::<_, String>("format")?.parse().map_err(damaged)?,
        rounds: row.get("rounds")?,
        openings: row.get("openings")?,
        rated: row.get("rated")?,
        clock: StoredClock::read(row)?,
        games_per_pair: row.get("games_per_pair")?,
        size: row.get("size")?,
        seed: row.get("seed")?,
        created: time(row.get("created")?),
        stage: stage.ok_or_else(|| damaged(status))?,
        paired_rounds: row.get("paired_rounds")?,
    })
}

pub(crate) fn add(db: &Connection, new: &Tournament, built_in_games: u32) -> Result<()> {
    let clock = StoredClock::of(new.clock);
    execute(
        db,
        "INSERT INTO tournaments (id, name, variant, creator, format, rounds, openings, rated,
         clock_base, clock_increment, clock_moves, games_per_pair, size, seed, created, status,
         built_in_games) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            new.id,
            new.name,
            new.variant.name(),
            new.creator,
            new.format.name(),
            new.rounds,
            new.openings,
            new.rated,
            clock.base,
            clock.increment,
            clock.moves,
            new.games_per_pair,
            new.size,
            new.seed,
            stamp(new.created),
            stage_name(new.stage),
            built_in_games,
        ],
    )
    .map(drop)
}

pub(crate) fn get(db: &Connection, id: &str) -> Result<Tournament> {
    one(db, "SELECT * FROM tournaments WHERE id = ?", [id], read)?.ok_or_else(|| {
        ApiError::missing("tournament_not_found", "there is no tournament with this id")
    })
}

pub(crate) fn get_whole(db: &Connection, id: &str) -> Result<Stored> {
    Ok(Stored { tournament: get(db, id)?, entrants: entrants(db, id)?, entries: entries(db, id)? })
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

/// Deletes a tournament that has no games.
pub(crate) fn remove(db: &Connection, id: &str) -> Result<()> {
    set_entrants(db, id, &[])?;
    execute(db, "DELETE FROM openings WHERE tournament = ?", [id])?;
    execute(db, "DELETE FROM tournaments WHERE id = ?", [id]).map(drop)
}

/// Stores what changes as a tournament runs.
pub(crate) fn save(db: &Connection, tournament: &Tournament) -> Result<()> {
    let Tournament { id, stage, rounds, paired_rounds, .. } = tournament;
    let sql = "UPDATE tournaments SET status = ?, rounds = ?, paired_rounds = ? WHERE id = ?";
    execute(db, sql, (stage_name(*stage), rounds, paired_rounds, id)).map(drop)
}

pub(crate) fn entrants(db: &Connection, id: &str) -> Result<Vec<Entrant>> {
    let sql = "SELECT player, name, left_in FROM entrants WHERE tournament = ? ORDER BY place";
    all(db, sql, [id], |row| {
        Ok(Entrant { player: Player::new(row.get(0)?, row.get(1)?), left_in: row.get(2)? })
    })
}

pub(crate) fn set_entrants(db: &Connection, id: &str, entrants: &[Entrant]) -> Result<()> {
    execute(db, "DELETE FROM entrants WHERE tournament = ?", [id])?;
    entrants.iter().zip(0u32..).try_for_each(|(Entrant { player, left_in }, place)| {
        let values = (id, place, &player.id, &player.name, left_in);
        execute(db, "INSERT INTO entrants VALUES (?, ?, ?, ?, ?)", values).map(drop)
    })
}

/// An opening as text.
pub(crate) struct Opening {
    start: String,
    moves: String,
}

impl Opening {
    pub(crate) fn of(game: &Game) -> Opening {
        Opening { start: game.start().fen(), moves: matches::move_text(game, 0) }
    }
}

pub(crate) fn add_openings(db: &Connection, id: &str, openings: &[Opening]) -> Result<()> {
    openings.iter().zip(0u32..).try_for_each(|(Opening { start, moves }, number)| {
        execute(db, "INSERT INTO openings VALUES (?, ?, ?, ?)", (id, number, start, moves))
            .map(drop)
    })
}

pub(crate) fn openings(db: &Connection, tournament: &Tournament) -> Result<Vec<Game>> {
    let sql = "SELECT start, moves FROM openings WHERE tournament = ? ORDER BY number";
    all(db, sql, [&tournament.id], |row| {
        let start: Position = matches::position(row, tournament.variant, "start")?;
        matches::play_through(start, &row.get::<_, String>("moves")?)
    })
}

fn fixture(row: &Row) -> rusqlite::Result<Fixture> {
    let place = |column| row.get::<_, u8>(column).map(usize::from);
    let pair = row.get::<_, u32>("pair")?.into();
    Ok(Fixture { pair, players: [place("first")?, place("second")?] })
}

/// The games that have begun or were forfeited, in the order scheduled.
fn entries(db: &Connection, id: &str) -> Result<Vec<Entry>> {
    all(db, "SELECT * FROM fixtures WHERE tournament = ? ORDER BY number", [id], |row| {
        Ok(Entry {
            fixture: fixture(row)?,
            match_id: row.get("match")?,
            half_points: row.get("half_points")?,
            done: row.get("done")?,
            voided_in: row.get("voided_in")?,
        })
    })
}

/// Enters the game with this number in the schedule, unless it is there.
pub(crate) fn add_entry(db: &Connection, id: &str, number: u64, entry: &Entry) -> Result<()> {
    let Entry { fixture, match_id, half_points, done, .. } = entry;
    let [first, second] = fixture.players.map(|place| place as u32);
    execute(
        db,
        "INSERT OR IGNORE INTO fixtures (tournament, number, pair, first, second, match,
         half_points, done) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (id, number as u32, fixture.pair as u32, first, second, match_id, half_points, done),
    )
    .map(drop)
}

/// Enters the first mover's half points in a match, or that it is void.
pub(crate) fn set_result(
    db: &Connection,
    match_id: &str,
    half_points: Option<u8>,
) -> Result<Fixture> {
    let sql = "UPDATE fixtures SET half_points = ?, done = 1 WHERE match = ? RETURNING *";
    all(db, sql, (half_points, match_id), fixture)?.pop().ok_or_else(ApiError::internal)
}

/// Notes that a finished match counts no more, from the present round on.
pub(crate) fn void_result(db: &Connection, match_id: &str) -> Result<()> {
    let sql = "UPDATE fixtures SET voided_in = (
                   SELECT paired_rounds FROM tournaments WHERE id = fixtures.tournament
               ) WHERE match = ?";
    execute(db, sql, [match_id]).map(drop)
}

/// The ids of the unfinished tournaments that a player has entered.
pub(crate) fn entered_by(db: &Connection, player: &str) -> Result<Vec<String>> {
    let sql = "SELECT id FROM tournaments JOIN entrants ON tournament = id
               WHERE player = ? AND status IN ('open', 'running')";
    all(db, sql, [player], |row| row.get(0))
}
