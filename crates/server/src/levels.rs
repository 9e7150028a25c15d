//! The built-in players whose ratings are fixed, and so tie the arena to the scale.

use damier_core::Variant;
use damier_runner::scale::Scale;
use damier_wire::http::Level;

/// The rating of a level or of `random`.
pub(crate) fn fixed_rating(variant: Variant, id: &str) -> Option<f64> {
    let (_, rung) = Scale::of(variant).levels().find(|(_, rung)| rung.player == id)?;
    Some(rung.rating)
}

/// The engine's levels, the weakest first.
pub(crate) fn of(variant: Variant) -> impl Iterator<Item = Level> {
    let levels = Scale::of(variant).levels().filter(|&(number, _)| number > 0);
    levels.map(move |(level, rung)| Level {
        game_id: variant.name().into(),
        agent_id: rung.player.clone(),
        name: rung.player.clone(),
        level,
        rating: rung.rating,
    })
}
