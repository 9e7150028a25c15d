//! The tags whose values depend on the variant.

use damier_core::{Color, Outcome, Variant, rules};

/// The value of the `Result` tag. The first number is the first mover's, so in English draughts
/// `1-0` is a win for Black.
pub fn result(variant: Variant, outcome: Option<Outcome>) -> &'static str {
    let two_points = variant.size() == 10 && variant != Variant::Frisian;
    let [win, draw, loss] =
        if two_points { ["2-0", "1-1", "0-2"] } else { ["1-0", "1/2-1/2", "0-1"] };
    match outcome.map(Outcome::winner) {
        None => "*",
        Some(None) => draw,
        Some(Some(winner)) if winner == variant.first_mover() => win,
        Some(Some(_)) => loss,
    }
}

/// The value of the `GameType` tag.
pub fn game_type(variant: Variant) -> u8 {
    rules::of(variant).game_type
}

/// The tag that names the player of a side.
pub fn player(color: Color) -> &'static str {
    match color {
        Color::White => "White",
        Color::Black => "Black",
    }
}
