//! Matches, and who asked for them.

use std::time::SystemTime;

use damier_arena::{Referee, protocol::view::shade};
use damier_core::{Color, Game, Outcome, Position, Reason, Variant, notation::Style};
use rusqlite::{Connection, Row, named_params, params};

use super::{all, damaged, execute, one, stamp, time, variant};
use crate::{
    agents::Player,
    error::{ApiError, Result},
    game::{Match, clock_from, clock_millis, millis},
};

/// What a list shows of a match.
pub(crate) struct Heading {
    pub(crate) number: i64,
    pub(crate) id: String,
    pub(crate) variant: Variant,
    pub(crate) first: Color,
    pub(crate) seats: [Option<Player>; 2],
    pub(crate) rated: bool,
    pub(crate) tournament: Option<String>,
    pub(crate) plies: usize,
    pub(crate) fen: String,
    pub(crate) outcome: Option<Outcome>,
    pub(crate) created: SystemTime,
    pub(crate) ended: Option<SystemTime>,
}

impl Heading {
    pub(crate) fn of(game: &Match) -> Heading {
        Heading {
            number: game.number,
            id: game.id.clone(),
            variant: game.variant(),
            first: game.order()[0],
            seats: game.seats.clone(),
            rated: game.rated,
            tournament: game.tournament.clone(),
            plies: game.referee.game().history().len(),
            fen: game.referee.position().fen(),
            outcome: game.referee.outcome(),
            created: game.created,
            ended: game.ended,
        }
    }

    fn read(row: &Row) -> rusqlite::Result<Heading> {
        let seat = |id, name| -> rusqlite::Result<_> {
            let (id, name): (Option<String>, Option<String>) = (row.get(id)?, row.get(name)?);
            Ok(id.zip(name).map(|(id, name)| Player::new(id, name)))
        };
        let variant = variant(row)?;
        Ok(Heading {
            number: row.get("number")?,
            id: row.get("id")?,
            variant,
            first: position(row, variant, "start")?.turn(),
            seats: [seat("white", "white_name")?, seat("black", "black_name")?],
            rated: row.get("rated")?,
            tournament: row.get("tournament")?,
            plies: row.get::<_, u32>("plies")? as usize,
            fen: row.get("fen")?,
            outcome: outcome(row, variant)?,
            created: time(row.get("created")?),
            ended: row.get::<_, Option<i64>>("ended")?.map(time),
        })
    }
}

fn position(row: &Row, variant: Variant, column: &str) -> rusqlite::Result<Position> {
    damier_core::raw::stored_position(variant, &row.get::<_, String>(column)?).map_err(damaged)
}

fn outcome(row: &Row, variant: Variant) -> rusqlite::Result<Option<Outcome>> {
    let Some(name) = row.get::<_, Option<String>>("reason")? else { return Ok(None) };
    let reason = Reason::ALL.iter().find(|reason| reason.name() == name);
    let &reason = reason.ok_or_else(|| damaged(name))?;
    let Some(winner) = row.get::<_, Option<String>>("winner")? else {
        return Ok(Some(Outcome::draw(reason)));
    };
    let winner: Color = winner.parse().map_err(damaged)?;
    // The last position knows which side the reason is about.
    let on_the_board = Game::from(position(row, variant, "fen")?).outcome();
    let same = on_the_board.filter(|own| (own.winner(), own.reason()) == (Some(winner), reason));
    Ok(same.or(Some(Outcome::loss(!winner, reason))))
}

fn read(row: &Row) -> rusqlite::Result<Match> {
    let heading = Heading::read(row)?;
    let mut game = Game::from(position(row, heading.variant, "start")?);
    for text in row.get::<_, String>("moves")?.split_whitespace() {
        game.play_unchecked(game.position().parse_move(text).map_err(damaged)?);
    }
    let time = clock_from(row.get("clock_base")?, row.get("clock_increment")?);
    let mut referee = Referee::new(game, time, None);
    if let (Some(white), Some(black)) = (row.get("white_left")?, row.get("black_left")?) {
        referee.set_clocks([millis(white), millis(black)]);
    }
    heading.outcome.into_iter().for_each(|outcome| referee.overrule(outcome));
    Ok(Match {
        number: heading.number,
        id: heading.id,
        invitee: row.get("invitee")?,
        rated: heading.rated,
        tournament: heading.tournament,
        pace: millis(row.get("pace")?),
        created: heading.created,
        ended: heading.ended,
        ..Match::new(referee, heading.seats)
    })
}

pub(crate) fn get(db: &Connection, id: &str) -> Result<Match> {
    one(db, "SELECT * FROM matches WHERE id = ?", [id], read)?.ok_or_else(ApiError::no_match)
}

pub(crate) fn unfinished(db: &Connection) -> Result<Vec<Match>> {
    all(db, "SELECT * FROM matches WHERE ended IS NULL", [], read)
}

/// Adds a match without its seats and moves, and gives its number.
pub(crate) fn add(db: &Connection, game: &Match) -> Result<i64> {
    let (base, increment) = clock_millis(game.referee.time_control()).unzip();
    execute(
        db,
        "INSERT INTO matches (id, variant, start, invitee, rated, tournament, pace, clock_base,
         clock_increment, created, moves, plies, fen) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '', 0, '')",
        params![
            game.id,
            game.variant().name(),
            game.referee.game().start().fen(),
            game.invitee,
            game.rated,
            game.tournament,
            game.pace.as_millis() as i64,
            base,
            increment,
            stamp(game.created),
        ],
    )?;
    Ok(db.last_insert_rowid())
}

pub(crate) fn save_seats(db: &Connection, game: &Match) -> Result<()> {
    let [(white, white_name), (black, black_name)] =
        game.seats.each_ref().map(|seat| seat.as_ref().map(|p| (&p.id, &p.name)).unzip());
    let sql =
        "UPDATE matches SET white = ?, white_name = ?, black = ?, black_name = ? WHERE number = ?";
    execute(db, sql, (white, white_name, black, black_name, game.number)).map(drop)
}

/// Stores the clocks, and the moves after the `stored` ones.
pub(crate) fn save_play(db: &Connection, game: &Match, stored: usize) -> Result<()> {
    let history = game.referee.game().history();
    let plies = history.len() as u32;
    let new: String =
        history.skip(stored).map(|(before, mv)| Style::NUMERIC.in_full(before, mv) + " ").collect();
    let left = |color| game.referee.clock(color).map(|left| left.as_millis() as i64);
    let fen = game.referee.position().fen();
    execute(
        db,
        "UPDATE matches SET moves = moves || ?, plies = ?, fen = ?, white_left = ?, black_left = ?
         WHERE number = ?",
        (new, plies, fen, left(Color::White), left(Color::Black), game.number),
    )
    .map(drop)
}

pub(crate) fn save_end(db: &Connection, game: &Match, outcome: Outcome) -> Result<()> {
    let values =
        (outcome.winner().map(shade), outcome.reason().name(), game.ended.map(stamp), game.number);
    execute(db, "UPDATE matches SET winner = ?, reason = ?, ended = ? WHERE number = ?", values)?;
    release(db, game)
}

/// Deletes an invitation.
pub(crate) fn remove(db: &Connection, game: &Match) -> Result<()> {
    execute(db, "DELETE FROM matches WHERE number = ?", [game.number])?;
    release(db, game)
}

fn release(db: &Connection, game: &Match) -> Result<()> {
    execute(db, "DELETE FROM requests WHERE match = ?", [game.number]).map(drop)
}

/// Notes that an agent has asked for a match.
pub(crate) fn charge(db: &Connection, game: &Match, agent: &str) -> Result<()> {
    execute(db, "INSERT OR IGNORE INTO requests VALUES (?, ?)", (game.number, agent)).map(drop)
}

pub(crate) fn is_asked_for_by(db: &Connection, game: &Match, agent: &str) -> Result<bool> {
    let sql = "SELECT 1 FROM requests WHERE match = ? AND agent = ?";
    Ok(one(db, sql, (game.number, agent), |_| Ok(()))?.is_some())
}

pub(crate) fn count_asked_for(db: &Connection, agent: &str) -> Result<u32> {
    let sql = "SELECT count(*) FROM requests WHERE agent = ?";
    Ok(one(db, sql, [agent], |row| row.get(0))?.unwrap_or(0))
}

/// Which matches a list shows. Invitations are never listed.
pub(crate) struct Filter {
    pub(crate) finished: Option<bool>,
    pub(crate) variant: Option<Variant>,
    pub(crate) player: Option<String>,
    pub(crate) before: i64,
    pub(crate) limit: u32,
}

/// The newest matches that fit. The index is named, so that no list ever reads the whole table.
pub(crate) fn list(db: &Connection, filter: &Filter) -> Result<Vec<Heading>> {
    let select = |index: &str, condition: &str| {
        format!(
            "SELECT * FROM matches {index} WHERE {condition} AND number < :before
             AND white IS NOT NULL AND black IS NOT NULL
             AND (:finished IS NULL OR :finished = (ended IS NOT NULL))
             AND (:variant IS NULL OR variant = :variant)
             AND (:player IS NULL OR :player IN (white, black))"
        )
    };
    let rows = match filter {
        Filter { finished: Some(false), .. } => {
            select("INDEXED BY unfinished_matches", "ended IS NULL")
        }
        Filter { player: Some(_), .. } => [
            select("INDEXED BY matches_by_white", "white = :player"),
            select("INDEXED BY matches_by_black", "black = :player AND white != :player"),
        ]
        .join(" UNION ALL "),
        Filter { variant: Some(_), .. } => {
            select("INDEXED BY matches_by_variant", "variant = :variant")
        }
        _ => select("NOT INDEXED", "true"),
    };
    let values = named_params! {
        ":before": filter.before,
        ":finished": filter.finished,
        ":variant": filter.variant.map(Variant::name),
        ":player": filter.player,
        ":limit": filter.limit,
    };
    all(db, &format!("{rows} ORDER BY number DESC LIMIT :limit"), values, Heading::read)
}
