//! The rating scale of each variant: players of known strength, from `random` at 0 upwards.

mod measure;

use std::sync::OnceLock;

use damier_core::{Variant, rules};
use damier_engine::Level;
use rust_embed::Embed;
use serde::{Deserialize, Serialize};

pub use self::measure::{DEFAULT_GAMES, Measurement, OPENING_PLIES};

/// The version of a scale's file.
const VERSION: u32 = 1;

/// `VARIANT.json`, as `damier scale` wrote it.
#[derive(Embed)]
#[folder = "data/scales"]
struct Files;

/// A player with a fixed rating.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rung {
    /// The player, as it is named in a match.
    pub player: String,
    /// Its lead over `random` in Elo, a whole number.
    pub rating: f64,
    /// Half the 95% interval of that lead.
    pub rating_error: f64,
    /// The games that it played against the rung below.
    pub games: u64,
}

/// The scale of one variant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    /// The version of this format.
    pub version: u32,
    /// The variant's name.
    pub variant: String,
    /// With `seed`, the options of `damier scale` that measure it again.
    pub games: u64,
    /// See `games`.
    pub seed: u64,
    /// From `random` up to the engine at 200,000 nodes a move.
    pub rungs: Vec<Rung>,
    /// Level 8, which is no rung: its games take too long, so its rating is extrapolated.
    pub highest_level: Rung,
}

impl Scale {
    /// The scale that is built in. That of a variant which has not been measured has `random` alone.
    pub fn of(variant: Variant) -> &'static Scale {
        static PARSED: [OnceLock<Scale>; Variant::ALL.len()] =
            [const { OnceLock::new() }; Variant::ALL.len()];
        PARSED[variant as usize].get_or_init(|| {
            let own = rules::of(variant);
            let draws = |rules: &rules::Rules| (rules.repetition, rules.limits, rules.dead_ending);
            let alike = own.same_moves_as.filter(|&other| draws(rules::of(other)) == draws(own));
            let measured = Files::get(&format!("{}.json", alike.unwrap_or(variant))).map(|file| {
                serde_json::from_slice(&file.data).expect("the built-in scales are whole")
            });
            Scale { variant: own.name.into(), ..measured.unwrap_or_else(Scale::unmeasured) }
        })
    }

    fn unmeasured() -> Scale {
        let random = Rung { player: "random".into(), rating: 0.0, rating_error: 0.0, games: 0 };
        let (rungs, variant) = (vec![random.clone()], String::new());
        Scale { version: VERSION, variant, games: 0, seed: 0, rungs, highest_level: random }
    }

    /// The rung or level with this text, such as `random` or `engine:level=8`.
    pub fn rung(&self, player: &str) -> Option<&Rung> {
        self.rungs.iter().chain([&self.highest_level]).find(|rung| rung.player == player)
    }

    /// `random` as number 0, and levels 1 to 8.
    pub fn levels(&self) -> impl Iterator<Item = (u8, &Rung)> {
        (0..=Level::HIGHEST).filter_map(|number| match number {
            0 => Some((0, self.rungs.first()?)),
            _ => Some((number, self.rung(&format!("engine:level={number}"))?)),
        })
    }

    /// The level from 1 to 8 whose rating is nearest to this one; 0 on a scale that has none.
    pub fn nearest_level(&self, rating: f64) -> (u8, &Rung) {
        let distance = |rung: &Rung| (rung.rating - rating).abs();
        let levels = self.levels().skip(1);
        let nearest = levels.min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)));
        nearest.unwrap_or((0, &self.highest_level))
    }
}
