//! The database: its file, its versions, and a module of queries for each table.

pub(crate) mod agents;
pub(crate) mod ladder;
pub(crate) mod lock;
pub(crate) mod matches;
pub(crate) mod queue;
pub(crate) mod ratings;
pub(crate) mod tournaments;

use std::{
    error::Error,
    fs::File,
    io,
    num::NonZeroU32,
    path::Path,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use damier_core::Variant;
use damier_referee::clock::TimeControl;
use rusqlite::{Connection, Params, Row, functions::FunctionFlags, types::Type};

use self::lock::Lock;
use crate::{error::Result, names};

/// Marks the file as ours: "Dami".
const APPLICATION_ID: i32 = 0x4461_6d69;
/// The step to each version of the schema from the one before. A released step never changes.
const MIGRATIONS: &[&str] = &[include_str!("1.sql"), include_str!("2.sql")];

/// Why a file cannot be the arena's database.
#[derive(Debug, thiserror::Error)]
pub(crate) enum OpenError {
    #[error("another server is using it")]
    InUse,
    #[error("it belongs to another program")]
    Foreign,
    #[error("it has version {found}, and this Damier reads up to {known}: upgrade")]
    TooNew { found: usize, known: usize },
    #[error(transparent)]
    File(#[from] io::Error),
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
}

/// The one connection that writes, with the lock that keeps other servers away.
pub(crate) struct Database {
    pub(crate) db: Connection,
    _lock: Lock,
}

/// Opens or makes a database of the present version, and gives it with a connection for reading.
pub(crate) fn open(path: &Path) -> std::result::Result<(Database, Connection), OpenError> {
    if !path.exists() {
        File::options().append(true).create(true).open(path)?;
    }
    // SQLite gives no absolute path a meaning of its own, as it does `:memory:` and `file:`.
    let path = path.canonicalize()?;
    let lock = Lock::take(&path)?.ok_or(OpenError::InUse)?;
    let mut db = Connection::open(&path)?;
    db.create_scalar_function("skeleton", 1, FunctionFlags::SQLITE_UTF8, |call| {
        Ok(names::skeleton(&call.get::<String>(0)?))
    })?;
    migrate(&mut db, MIGRATIONS)?;
    db.execute_batch(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;
         PRAGMA temp_store = MEMORY",
    )?;
    let reader = open_reader(&path)?;
    [&db, &reader].iter().for_each(|db| db.set_prepared_statement_cache_capacity(64));
    Ok((Database { db, _lock: lock }, reader))
}

/// A connection that only reads, to a database that is open under this absolute path.
pub(crate) fn open_reader(path: &Path) -> rusqlite::Result<Connection> {
    let reader = Connection::open(path)?;
    reader.pragma_update(None, "query_only", true)?;
    Ok(reader)
}

fn migrate(db: &mut Connection, steps: &[&str]) -> std::result::Result<(), OpenError> {
    let pragma = |name| db.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    let version = pragma("user_version")? as usize;
    if pragma("application_id")? != APPLICATION_ID && (pragma("schema_version")?, version) != (0, 0)
    {
        return Err(OpenError::Foreign);
    }
    let too_new = OpenError::TooNew { found: version, known: steps.len() };
    let missing = steps.get(version..).ok_or(too_new)?;
    if !missing.is_empty() {
        let change = db.transaction()?;
        missing.iter().try_for_each(|step| change.execute_batch(step))?;
        change.pragma_update(None, "application_id", APPLICATION_ID)?;
        change.pragma_update(None, "user_version", steps.len() as i32)?;
        change.commit()?;
    }
    Ok(())
}

fn execute(db: &Connection, sql: &str, values: impl Params) -> Result<usize> {
    Ok(db.prepare_cached(sql)?.execute(values)?)
}

fn all<T>(
    db: &Connection,
    sql: &str,
    values: impl Params,
    read: impl FnMut(&Row) -> rusqlite::Result<T>,
) -> Result<Vec<T>> {
    Ok(db.prepare_cached(sql)?.query_map(values, read)?.collect::<rusqlite::Result<_>>()?)
}

fn one<T>(
    db: &Connection,
    sql: &str,
    values: impl Params,
    read: impl FnMut(&Row) -> rusqlite::Result<T>,
) -> Result<Option<T>> {
    Ok(db.prepare_cached(sql)?.query_map(values, read)?.next().transpose()?)
}

/// The error for stored text that cannot be read back.
fn damaged(cause: impl Into<Box<dyn Error + Send + Sync>>) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(0, Type::Text, cause.into())
}

fn variant(row: &Row) -> rusqlite::Result<Variant> {
    row.get::<_, String>("variant")?.parse().map_err(damaged)
}

fn stamp(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64
}

fn time(stamp: i64) -> SystemTime {
    UNIX_EPOCH + millis(stamp)
}

fn millis(count: i64) -> Duration {
    Duration::from_millis(count.unsigned_abs())
}

/// The columns of a time control; all null unless it is a clock.
#[derive(Default)]
struct StoredClock {
    base: Option<i64>,
    increment: Option<i64>,
    moves: Option<NonZeroU32>,
}

impl StoredClock {
    fn of(time: TimeControl) -> StoredClock {
        let TimeControl::Clock { base, increment, moves } = time else {
            return StoredClock::default();
        };
        let column = |time: Duration| Some(time.as_millis() as i64);
        StoredClock { base: column(base), increment: column(increment), moves }
    }

    fn read(row: &Row) -> rusqlite::Result<TimeControl> {
        let moves = row.get("clock_moves")?;
        let times = Option::zip(row.get("clock_base")?, row.get("clock_increment")?);
        Ok(times.map_or(TimeControl::Unlimited, |(base, increment)| TimeControl::Clock {
            base: millis(base),
            increment: millis(increment),
            moves,
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn migrations_apply_once_and_all_or_nothing() {
        let mut db = Connection::open_in_memory().unwrap();
        let first = "CREATE TABLE t (a); INSERT INTO t VALUES (7)";
        let second = "ALTER TABLE t ADD b DEFAULT 8";
        migrate(&mut db, &[first]).unwrap();
        assert!(migrate(&mut db, &[first, second, "nonsense"]).is_err());
        migrate(&mut db, &[first, second]).unwrap();
        migrate(&mut db, &[first, second]).unwrap();
        let rows = all(&db, "SELECT a, b FROM t", [], |row| <(i32, i32)>::try_from(row)).unwrap();
        assert_eq!(rows, [(7, 8)]);
        assert!(migrate(&mut db, &[first]).unwrap_err().to_string().contains("version 2"));
    }
}
