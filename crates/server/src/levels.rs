//! The built-in players whose ratings are fixed, and so tie the arena to the scale.

use damier_core::Variant;
struct Scale(Vec<Rung>);
struct Rung {
    player: String,
    rating: f64,
}
impl Scale {
    fn of(_: Variant) -> &'static Scale {
        Box::leak(Box::new(Scale(
            (0..9)
                .map(|n| Rung {
                    player: if n == 0 { "random".into() } else { format!("engine:level={n}") },
                    rating: n as f64 * 280.,
                })
                .collect(),
        )))
    }
    fn levels(&self) -> impl Iterator<Item = (u8, &Rung)> {
        (0..).zip(&self.0)
    }
} // TEMP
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
