//! Scores: hundredths of a man for the side to move, with wins at the top of the range.

/// The score of a won position; a win in n plies is `WIN - n`.
pub const WIN: i32 = 30_000;
/// No evaluation is larger than this.
pub const MAX_EVALUATION: i32 = WIN - 1_000;
/// A win in n plies by the endgame tables, not proven under the draw rules, is `TABLE_WIN - n`.
pub const TABLE_WIN: i32 = 20_000;

/// The plies until the game ends, if the score is a forced win or loss.
pub fn plies_to_end(score: i32) -> Option<u32> {
    (score.abs() > MAX_EVALUATION).then(|| (WIN - score.abs()).unsigned_abs())
}

/// The same in the winner's moves, which is how people count a "win in 4".
pub fn moves_to_end(score: i32) -> Option<u32> {
    plies_to_end(score).map(|plies| plies.div_ceil(2))
}

/// A score for people: `+0.35`, `win in 4` or `loss in 2`, counting moves.
pub fn describe(score: i32) -> String {
    match moves_to_end(score) {
        Some(moves) => format!("{} in {moves}", if score > 0 { "win" } else { "loss" }),
        None => format!("{:+.2}", f64::from(score) / 100.0),
    }
}

/// Moves a win or loss `plies` nearer; other scores stay. The table holds distances from a node,
/// the search from the root.
#[inline(always)]
pub(crate) fn nearer(score: i32, plies: i32) -> i32 {
    let has_distance = score.abs() > MAX_EVALUATION || score.abs().abs_diff(TABLE_WIN) < 1_000;
    if has_distance { score + score.signum() * plies } else { score }
}
