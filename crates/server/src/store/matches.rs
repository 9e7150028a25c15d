//! Matches, and who asked for them.

use std::time::{Duration, SystemTime};

use damier_core::{Color, Game, Outcome, Position, Reason, Variant, notation::Style};
use damier_pdn::{GameResult, collection::ResultFilter};
use damier_referee::{Referee, clock::TimeControl};
use damier_wire::{http::Player, view::shade};
use rusqlite::{Connection, Row, named_params, params};

use super::{StoredClock, all, damaged, execute, millis, one, stamp, time, variant};
use crate::{
    error::{ApiError, Result},
    game::{self, Match, RatingChange},
};

/// What a list shows of a match.
pub(crate) struct Heading {
    pub(crate) number: i64,
    pub(crate) id: String,
    pub(crate) variant: Variant,
    pub(crate) first: Color,
    pub(crate) seats: [Option<Player>; 2],
    pub(crate) awaited: [bool; 2],
    pub(crate) creator: Option<Player>,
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
            awaited: game.awaited,
            creator: game.creator.clone(),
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
            awaited: [row.get("white_awaited")?, row.get("black_awaited")?],
            creator: seat("creator", "creator_name")?,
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

pub(super) fn position(row: &Row, variant: Variant, column: &str) -> rusqlite::Result<Position> {
    damier_core::raw::stored_position(variant, &row.get::<_, String>(column)?).map_err(damaged)
}

fn outcome(row: &Row, variant: Variant) -> rusqlite::Result<Option<Outcome>> {
    let Some(name) = row.get::<_, Option<String>>("reason")? else { return Ok(None) };
    let reason = Reason::ALL.iter().find(|reason| reason.name() == name);
    let &reason = reason.ok_or_else(|| damaged(name))?;
    let Some(winner) = row.get::<_, Option<String>>("winner")? else {
        return Ok(Some(Outcome::draw_in(variant, reason)));
    };
    let winner: Color = winner.parse().map_err(damaged)?;
    if !matches!(reason, Reason::NoMoves | Reason::Promotion) {
        return Ok(Some(Outcome::loss(!winner, reason)));
    }
    // The last position knows which side the reason is about.
    let on_the_board = Game::from(position(row, variant, "fen")?).outcome();
    let same = on_the_board.filter(|own| (own.winner(), own.reason()) == (Some(winner), reason));
    Ok(same.or(Some(Outcome::loss(!winner, reason))))
}

/// A match as its row has it, with the moves still as text.
pub(crate) struct Stored {
    pub(crate) heading: Heading,
    start: Position,
    moves: String,
    time: TimeControl,
    clocks: Option<[Duration; 2]>,
    invitee: Option<String>,
    pace: Duration,
    preset_plies: u32,
    is_heavy: bool,
    pub(crate) ratings: Option<[RatingChange; 2]>,
}

impl Stored {
    fn read(row: &Row) -> rusqlite::Result<Stored> {
        let heading = Heading::read(row)?;
        let left = |column| row.get::<_, Option<i64>>(column).map(|left| left.map(millis));
        let change = |before, after| -> rusqlite::Result<_> {
            let ratings = Option::zip(row.get(before)?, row.get(after)?);
            Ok(ratings.map(|(before, after)| RatingChange { before, after }))
        };
        let white = change("white_before", "white_after")?;
        Ok(Stored {
            start: position(row, heading.variant, "start")?,
            heading,
            moves: row.get("moves")?,
            time: StoredClock::read(row)?,
            clocks: left("white_left")?.zip(left("black_left")?).map(Into::into),
            invitee: row.get("invitee")?,
            pace: millis(row.get("pace")?),
            preset_plies: row.get("preset_plies")?,
            is_heavy: row.get("heavy")?,
            ratings: white.zip(change("black_before", "black_after")?).map(Into::into),
        })
    }

    pub(crate) fn is_heavy(&self) -> bool {
        self.is_heavy
    }

    /// Plays the moves through. This needs no connection, and so holds none up.
    pub(crate) fn replay(self) -> Result<Match> {
        let game = play_through(self.start, &self.moves)?;
        // Rows of version 1 are not marked.
        let is_heavy = self.is_heavy || game::has_heavy_position(&game);
        let mut referee = Referee::new(game, self.time, None);
        self.clocks.into_iter().for_each(|clocks| referee.set_clocks(clocks));
        let heading = self.heading;
        heading.outcome.into_iter().for_each(|outcome| referee.overrule(outcome));
        Ok(Match {
            number: heading.number,
            id: heading.id,
            invitee: self.invitee,
            awaited: heading.awaited,
            creator: heading.creator,
            preset_plies: self.preset_plies as usize,
            is_heavy,
            rated: heading.rated,
            ratings: self.ratings,
            tournament: heading.tournament,
            pace: self.pace,
            created: heading.created,
            ended: heading.ended,
            ..Match::new(referee, heading.seats)
        })
    }
}

pub(crate) fn get(db: &Connection, id: &str) -> Result<Stored> {
    one(db, "SELECT * FROM matches WHERE id = ?", [id], Stored::read)?
        .ok_or_else(ApiError::no_match)
}

pub(crate) fn last_number(db: &Connection) -> Result<i64> {
    Ok(one(db, "SELECT ifnull(max(number), 0) FROM matches", [], |row| row.get(0))?.unwrap_or(0))
}

/// The number of each match after one, and whether it has ended.
pub(crate) fn endings_after(db: &Connection, number: i64) -> Result<Vec<(i64, bool)>> {
    let sql = "SELECT number, ended IS NOT NULL FROM matches WHERE number > ? ORDER BY number";
    all(db, sql, [number], |row| row.try_into())
}

/// The match with a number, unless it is unlisted, void or heavy.
pub(crate) fn played_out(db: &Connection, number: i64) -> Result<Option<Stored>> {
    let sql = "SELECT * FROM matches WHERE number = ? AND listed AND reason != ? AND NOT heavy";
    one(db, sql, (number, Reason::Void.name()), Stored::read)
}

/// The matches of a tournament, in the order of its fixtures.
pub(crate) fn of_tournament(db: &Connection, id: &str) -> Result<Vec<Stored>> {
    let sql = "SELECT matches.* FROM fixtures JOIN matches ON matches.id = fixtures.match
               WHERE fixtures.tournament = ? ORDER BY fixtures.number";
    all(db, sql, [id], Stored::read)
}

/// A rated game's id and its end, and a player's rating after it.
pub(crate) struct RatedGame {
    pub(crate) id: String,
    pub(crate) ended: SystemTime,
    pub(crate) rating: i32,
}

/// A player's latest rated games in a variant, the newest first.
pub(crate) fn rated_games(
    db: &Connection,
    player: &str,
    variant: Variant,
    limit: u32,
) -> Result<Vec<RatedGame>> {
    let side = |color| {
        format!(
            "SELECT id, ended, {color}_after, number FROM matches INDEXED BY matches_by_{color}
             WHERE {color} = ?1 AND listed AND variant = ?2 AND {color}_after IS NOT NULL"
        )
    };
    let sql =
        format!("{} UNION ALL {} ORDER BY number DESC LIMIT ?3", side("white"), side("black"));
    all(db, &sql, (player, variant.name(), limit), |row| {
        Ok(RatedGame { id: row.get(0)?, ended: time(row.get(1)?), rating: row.get(2)? })
    })
}

pub(crate) fn unfinished(db: &Connection) -> Result<Vec<Stored>> {
    all(db, "SELECT * FROM matches WHERE ended IS NULL", [], Stored::read)
}

/// Adds a match without its seats and moves, and gives its number.
pub(crate) fn add(db: &Connection, game: &Match) -> Result<i64> {
    let clock = StoredClock::of(game.referee.time_control());
    execute(
        db,
        "INSERT INTO matches (id, variant, start, invitee, rated, tournament, pace, clock_base,
         clock_increment, clock_moves, created, creator, creator_name, preset_plies, moves, plies,
         fen, listed) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '', 0, '', 0)",
        params![
            game.id,
            game.variant().name(),
            game.referee.game().start().fen(),
            game.invitee,
            game.rated,
            game.tournament,
            game.pace.as_millis() as i64,
            clock.base,
            clock.increment,
            clock.moves,
            stamp(game.created),
            game.creator.as_ref().map(|creator| &creator.id),
            game.creator.as_ref().map(|creator| &creator.name),
            game.preset_plies as u32,
        ],
    )?;
    Ok(db.last_insert_rowid())
}

pub(crate) fn save_seats(db: &Connection, game: &Match) -> Result<()> {
    let [(white, white_name), (black, black_name)] =
        game.seats.each_ref().map(|seat| seat.as_ref().map(|p| (&p.id, &p.name)).unzip());
    let [white_awaited, black_awaited] = game.awaited;
    execute(
        db,
        "UPDATE matches SET white = ?, white_name = ?, white_awaited = ?,
         black = ?, black_name = ?, black_awaited = ?, listed = ? WHERE number = ?",
        params![
            white,
            white_name,
            white_awaited,
            black,
            black_name,
            black_awaited,
            game.is_accepted(),
            game.number
        ],
    )
    .map(drop)
}

/// A game's moves after the first `known`, as they are stored.
pub(crate) fn move_text(game: &Game, known: usize) -> String {
    let new = game.history().skip(known);
    new.map(|(before, mv)| Style::NUMERIC.in_full(before, mv) + " ").collect()
}

/// The game that stored moves lead to.
pub(super) fn play_through(start: Position, moves: &str) -> rusqlite::Result<Game> {
    let mut game = Game::from(start);
    for text in moves.split_whitespace() {
        game.play_unchecked(game.position().parse_move(text).map_err(damaged)?);
    }
    Ok(game)
}

/// Drops the moves, of which some have been taken back.
pub(crate) fn clear_moves(db: &Connection, game: &Match) -> Result<()> {
    let sql = "UPDATE matches SET moves = '', preset_plies = ? WHERE number = ?";
    execute(db, sql, (game.preset_plies as u32, game.number)).map(drop)
}

/// Stores the clocks, and the [text](move_text) of the new moves.
pub(crate) fn save_play(db: &Connection, game: &Match, new_moves: &str) -> Result<()> {
    let plies = game.referee.game().history().len() as u32;
    let left = |color| game.referee.clock(color).map(|left| left.as_millis() as i64);
    let fen = game.referee.position().fen();
    execute(
        db,
        "UPDATE matches SET moves = moves || ?, plies = ?, fen = ?, white_left = ?, black_left = ?,
         heavy = ? WHERE number = ?",
        (new_moves, plies, fen, left(Color::White), left(Color::Black), game.is_heavy, game.number),
    )
    .map(drop)
}

pub(crate) fn save_end(db: &Connection, game: &Match, outcome: Outcome) -> Result<()> {
    let [white, black] = [0, 1].map(|side| game.ratings.map(|ratings| ratings[side]));
    execute(
        db,
        "UPDATE matches SET winner = ?, reason = ?, ended = ?, rated = ?, white_before = ?,
         white_after = ?, black_before = ?, black_after = ? WHERE number = ?",
        params![
            outcome.winner().map(shade),
            outcome.reason().name(),
            game.ended.map(stamp),
            game.rated,
            white.map(|rating| rating.before),
            white.map(|rating| rating.after),
            black.map(|rating| rating.before),
            black.map(|rating| rating.after),
            game.number,
        ],
    )?;
    release(db, game)
}

/// Makes a finished match count for nobody.
pub(crate) fn void(db: &Connection, game: &Heading) -> Result<()> {
    let sql = "UPDATE matches SET winner = NULL, reason = ?, rated = 0, white_before = NULL,
               white_after = NULL, black_before = NULL, black_after = NULL WHERE number = ?";
    execute(db, sql, (Reason::Void.name(), game.number)).map(drop)
}

/// Deletes an invitation or a challenge.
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

/// Which matches a list shows. One that a player has not accepted is never listed.
pub(crate) struct Filter {
    pub(crate) finished: Option<bool>,
    pub(crate) variant: Option<Variant>,
    pub(crate) player: Option<String>,
    pub(crate) result: Option<ResultFilter>,
    pub(crate) before: i64,
    pub(crate) limit: u32,
}

/// The newest matches that fit. The index is named, so that no list ever reads the whole table.
pub(crate) fn list(db: &Connection, filter: &Filter) -> Result<Vec<Heading>> {
    let result = match filter.result {
        None => "true",
        Some(ResultFilter::Is(GameResult::Win(Color::White))) => "winner = 'light'",
        Some(ResultFilter::Is(GameResult::Win(Color::Black))) => "winner = 'dark'",
        Some(ResultFilter::Is(GameResult::Draw)) => "winner IS NULL AND reason != 'void'",
        Some(ResultFilter::Win) => "winner = iif(white = :player, 'light', 'dark')",
        Some(ResultFilter::Loss) => "winner = iif(white = :player, 'dark', 'light')",
    };
    let select = |index: &str, condition: &str| {
        format!(
            "SELECT * FROM matches {index} WHERE {condition} AND listed AND number < :before AND {result}
             AND (:finished IS NULL OR :finished = (ended IS NOT NULL))
             AND (:variant IS NULL OR variant = :variant)
             AND (:player IS NULL OR :player IN (white, black))"
        )
    };
    let rows = match filter {
        Filter { finished: Some(false), .. } => {
            select("INDEXED BY running_matches", "ended IS NULL")
        }
        Filter { player: Some(_), .. } => [
            select("INDEXED BY matches_by_white", "white = :player"),
            select("INDEXED BY matches_by_black", "black = :player AND white != :player"),
        ]
        .join(" UNION ALL "),
        Filter { variant: Some(_), .. } => {
            select("INDEXED BY matches_by_variant", "variant = :variant")
        }
        _ => select("INDEXED BY listed_matches", "true"),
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
