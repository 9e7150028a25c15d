//! Ratings, one for each player and variant.

use damier_core::{Color, Variant};
use damier_referee::stats::Glicko;
use damier_wire::http::{Player, Rating, Role};
use rusqlite::{Connection, Row};

use super::{all, execute, matches::Stored, one, stamp};
use crate::{
    error::Result,
    game::{Match, RatingChange},
    levels,
};

fn belief(row: &Row) -> rusqlite::Result<Glicko> {
    let elo = row.get("rating")?;
    let variances = Option::zip(row.get("own_variance")?, row.get("shared_variance")?);
    Ok(variances.map_or(Glicko::untested(elo), |(own_variance, shared_variance)| Glicko {
        elo,
        own_variance,
        shared_variance,
    }))
}

fn read(row: &Row) -> rusqlite::Result<Rating> {
    let rating = belief(row)?.rating();
    let wins = row.get("wins")?;
    let draws = row.get("draws")?;
    let losses = row.get("losses")?;
    Ok(Rating {
        game_id: row.get("variant")?,
        agent_id: row.get("player")?,
        name: row.get("name")?,
        model: row.get("model")?,
        // By way of an integer, as -0.3 would round to -0.
        rating: f64::from(rating.elo.round() as i32),
        rating_error: rating.error.round(),
        games: wins + draws + losses,
        wins,
        draws,
        losses,
    })
}

pub(crate) fn best(
    db: &Connection,
    variant: Variant,
    limit: u32,
    offset: u32,
) -> Result<Vec<Rating>> {
    let sql = "SELECT *, (SELECT model FROM agents WHERE id = player) AS model FROM ratings
               WHERE variant = ? ORDER BY rating DESC LIMIT ? OFFSET ?";
    all(db, sql, (variant.name(), limit, offset), read)
}

pub(crate) fn of(db: &Connection, variant: Variant, player: &str) -> Result<Option<Rating>> {
    let sql = "SELECT *, NULL AS model FROM ratings WHERE variant = ? AND player = ?";
    one(db, sql, (variant.name(), player), read)
}

/// Makes a player a newcomer again.
pub(crate) fn reset(db: &Connection, variant: Variant, player: &str) -> Result<()> {
    let sql = "DELETE FROM ratings WHERE variant = ? AND player = ?";
    execute(db, sql, (variant.name(), player)).map(drop)
}

/// Enters a game between these players, White first, in which White scored `half_points`.
pub(crate) fn enter(
    db: &Connection,
    game: &Match,
    players: [&Player; 2],
    half_points: u8,
) -> Result<[RatingChange; 2]> {
    let variant = game.variant();
    let present = |player: &Player| -> Result<Glicko> {
        if let Some(elo) = levels::fixed_rating(variant, &player.id) {
            return Ok(Glicko::fixed(elo));
        }
        let sql = "SELECT * FROM ratings WHERE variant = ? AND player = ?";
        Ok(one(db, sql, (variant.name(), &player.id), belief)?.unwrap_or_default())
    };
    let before = [present(players[0])?, present(players[1])?];
    let after = Glicko::after_game(before, half_points);
    let update = |side: usize, half_points: u8| -> Result<RatingChange> {
        let player = players[side];
        let Glicko { elo, own_variance, shared_variance } = after[side];
        let name = if player.kind == Role::BuiltIn { &player.id } else { &player.name };
        // A level is among the rated players only once it has played in a tournament.
        if player.kind != Role::BuiltIn || game.tournament.is_some() {
            let sql = "INSERT OR IGNORE INTO ratings VALUES (?, ?, ?, 0, 0, 0, 0, NULL, NULL, ?)";
            execute(db, sql, (variant.name(), &player.id, name, game.ended.map_or(0, stamp)))?;
        }
        execute(
            db,
            "UPDATE ratings SET wins = wins + (?1 = 2), draws = draws + (?1 = 1),
             losses = losses + (?1 = 0), rating = ?2, own_variance = ?3, shared_variance = ?4
             WHERE variant = ?5 AND player = ?6",
            (half_points, elo, own_variance, shared_variance, variant.name(), &player.id),
        )?;
        Ok(RatingChange { before: before[side].elo.round() as i32, after: elo.round() as i32 })
    };
    Ok([update(0, half_points)?, update(1, 2 - half_points)?])
}

/// Takes a finished rated game out of both players' ratings and counts. Version 1 did not store
/// what a game had changed, so one of that time leaves only the counts. A rating that began after
/// the game stays as it is.
pub(crate) fn take_back(db: &Connection, game: &Stored) -> Result<()> {
    let Stored { heading, ratings, .. } = game;
    let variant = heading.variant.name();
    let ended = heading.ended.map(stamp);
    let winner = heading.outcome.and_then(|outcome| outcome.winner());
    for color in [Color::White, Color::Black] {
        let Some(player) = &heading.seats[color as usize] else { continue };
        let change = ratings.map(|changes| changes[color as usize]);
        let gain = change.map_or(0, |change| change.after - change.before);
        execute(
            db,
            "UPDATE ratings SET wins = max(0, wins - (?1 IS 1)), draws = max(0, draws - (?1 IS NULL)),
             losses = max(0, losses - (?1 IS 0)), rating = rating - ?2
             WHERE variant = ?3 AND player = ?4 AND since <= ?5",
            (winner.map(|winner| winner == color), gain, variant, &player.id, ended),
        )?;
        let sql =
            "DELETE FROM ratings WHERE variant = ? AND player = ? AND wins + draws + losses = 0";
        execute(db, sql, (variant, &player.id))?;
    }
    Ok(())
}
