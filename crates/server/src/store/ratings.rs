//! Elo ratings, one for each player and variant.

use damier_core::Variant;
use damier_referee::stats::expected_score;
use rusqlite::{Connection, Row};
use serde::Serialize;
use utoipa::ToSchema;

use super::{all, execute, one};
use crate::{
    agents::{Player, Role},
    error::Result,
    game::RatingChange,
};

const FIRST_RATING: f64 = 1500.0;
/// A newcomer's rating moves twice as fast for this many games.
const NEWCOMER_GAMES: u32 = 30;
const K_FACTOR: f64 = 16.0;

/// A player's rated games in one variant.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Rating {
    game_id: String,
    agent_id: String,
    name: String,
    rating: f64,
    games: u32,
    wins: u32,
    draws: u32,
    losses: u32,
}

fn read(row: &Row) -> rusqlite::Result<Rating> {
    let (game_id, agent_id, name, rating, wins, draws, losses) = row.try_into()?;
    let rating = f64::round(rating);
    Ok(Rating {
        game_id,
        agent_id,
        name,
        rating,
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
    let sql = "SELECT * FROM ratings WHERE variant = ? ORDER BY rating DESC LIMIT ? OFFSET ?";
    all(db, sql, (variant.name(), limit, offset), read)
}

/// Enters a game in which the first of two players scored `half_points`.
pub(crate) fn enter(
    db: &Connection,
    variant: Variant,
    players: [&Player; 2],
    half_points: u8,
) -> Result<[RatingChange; 2]> {
    let standing = |player: &Player| -> Result<(f64, u32)> {
        let sql =
            "SELECT rating, wins + draws + losses FROM ratings WHERE variant = ? AND player = ?";
        Ok(one(db, sql, (variant.name(), &player.id), |row| row.try_into())?
            .unwrap_or((FIRST_RATING, 0)))
    };
    let before = [standing(players[0])?, standing(players[1])?];
    let update = |own: usize, half_points: u8| -> Result<RatingChange> {
        let (player, (rating, games)) = (players[own], before[own]);
        let factor = if games < NEWCOMER_GAMES { 2.0 * K_FACTOR } else { K_FACTOR };
        let surprise = f64::from(half_points) / 2.0 - expected_score(rating - before[1 - own].0);
        let name = if player.kind == Role::BuiltIn { &player.id } else { &player.name };
        let after = rating + factor * surprise;
        execute(
            db,
            "INSERT INTO ratings VALUES (?1, ?2, ?3, ?4, ?5 = 2, ?5 = 1, ?5 = 0) ON CONFLICT DO UPDATE
             SET rating = ?4, wins = wins + (?5 = 2), draws = draws + (?5 = 1), losses = losses + (?5 = 0)",
            (variant.name(), &player.id, name, after, half_points),
        )?;
        Ok(RatingChange { before: rating.round() as i32, after: after.round() as i32 })
    };
    Ok([update(0, half_points)?, update(1, 2 - half_points)?])
}
