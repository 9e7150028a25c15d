//! How much a player's moves give away, by the engine's judgement.

use damier_core::{Game, Move};
use damier_engine::{Engine, Limits};
use damier_referee::GameReport;

/// The most moves that are judged; they are spread evenly over all games.
const SAMPLE: usize = 1000;
/// The search before a move, and the one after it.
const NODES: u64 = 10_000;
/// A lead counts as five men at most, so that a slow win or a quick loss costs nothing.
const MAX_LEAD: i32 = 500;

/// What a move loses against the best one, in hundredths of a man.
fn loss(engine: &mut Engine, mut game: Game, played: Move) -> i32 {
    let limits = Limits { nodes: Some(NODES), ..Limits::default() };
    let mover = game.position().turn();
    if game.legal_moves().len() == 1 {
        return 0;
    }
    engine.new_game(0);
    let Some(best) = engine.search(&game, limits, &mut ()).filter(|found| found.best() != played)
    else {
        return 0;
    };
    game.play_unchecked(played);
    let after = match game.outcome().map(|outcome| outcome.winner()) {
        Some(Some(winner)) if winner == mover => MAX_LEAD,
        Some(Some(_)) => -MAX_LEAD,
        Some(None) => 0,
        None => engine.search(&game, limits, &mut ()).map_or(0, |reply| -reply.score),
    };
    (best.score.clamp(-MAX_LEAD, MAX_LEAD) - after.clamp(-MAX_LEAD, MAX_LEAD)).max(0)
}

/// Each move that a player chose: its game, its index there, and the move.
fn moves_of(
    games: &[GameReport],
    player: usize,
) -> impl Iterator<Item = (&GameReport, usize, Move)> {
    games.iter().flat_map(move |report| {
        let players = report.players_by_color();
        let chosen = report.game.history().enumerate().skip(report.opening_plies);
        chosen
            .filter(move |(_, (before, _))| players[before.turn() as usize] == player)
            .map(move |(ply, (_, mv))| (report, ply, mv))
    })
}

/// The mean loss of a player's moves, to one decimal; `None` if it made none.
pub(crate) fn mean_loss(games: &[GameReport], player: usize) -> Option<f64> {
    let stride = moves_of(games, player).count().div_ceil(SAMPLE).max(1);
    let mut engine = Engine::new(1);
    let judge = |(report, ply, played): (&GameReport, usize, Move)| {
        let mut game = report.game.clone();
        while game.history().len() > ply {
            game.undo();
        }
        f64::from(loss(&mut engine, game, played))
    };
    let losses: Vec<_> = moves_of(games, player).step_by(stride).map(judge).collect();
    (!losses.is_empty())
        .then(|| (10.0 * losses.iter().sum::<f64>() / losses.len() as f64).round() / 10.0)
}

#[cfg(test)]
mod tests {
    use damier_core::{Position, Variant};

    use super::*;

    #[test]
    fn a_move_that_gives_the_game_away_loses_the_whole_lead() {
        // After 22-18, Black takes White's last man.
        let game = Game::from(Position::from_fen(Variant::English, "W:W22:B15").unwrap());
        let lost_by =
            |text| loss(&mut Engine::new(1), game.clone(), game.parse_move(text).unwrap());
        assert!(lost_by("22-18") >= MAX_LEAD - 100);
        assert_eq!(lost_by("22-17"), 0);
    }
}
