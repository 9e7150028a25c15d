//! The built-in players that a stranger may ask for.

use std::{str::FromStr, time::Duration};

use damier_core::text::excerpt;
use damier_engine::Level;

use crate::{EngineOptions, Kind, PlayerSpec};

const MAX_DEPTH: u32 = 16;
const MAX_SIMULATIONS: u32 = 20_000;

/// A player that runs no program, opens no file, and searches within bounds.
pub struct BuiltIn {
    /// Its text, rebuilt from the options that are allowed, so that nothing else is acted on.
    pub id: String,
    /// Its `name` option.
    pub name: Option<String>,
}

/// Text that names no [`BuiltIn`].
#[derive(Debug, thiserror::Error)]
#[error(
    "'{text}' cannot play here{why}: use random, greedy, engine, engine:level=1 to 8, engine:depth=1 to {MAX_DEPTH} or mcts:simulations=1 to {MAX_SIMULATIONS}"
)]
pub struct NotBuiltIn {
    text: String,
    why: &'static str,
}

impl BuiltIn {
    /// The most time for a move.
    pub const MAX_TIME: Duration = Duration::from_millis(500);
}

impl FromStr for BuiltIn {
    type Err = NotBuiltIn;

    fn from_str(text: &str) -> Result<BuiltIn, NotBuiltIn> {
        let refuse = |why| NotBuiltIn { text: excerpt(text), why };
        let outside = || refuse(", as it is no built-in player (damier bridge runs programs)");
        // The options of other kinds are not even parsed, as they may name files.
        let kind = text.split([':', ',']).next().unwrap_or_default().trim().to_ascii_lowercase();
        if !matches!(kind.as_str(), "random" | "greedy" | "engine" | "mcts") {
            return Err(outside());
        }
        let spec: PlayerSpec = text.parse().map_err(|_| refuse(""))?;
        let id = match &spec.kind {
            Kind::Random => "random".into(),
            Kind::Greedy => "greedy".into(),
            Kind::Mcts(count @ ..=MAX_SIMULATIONS) => format!("mcts:simulations={count}"),
            Kind::Mcts(_) => return Err(refuse(", as it would search too long")),
            Kind::Engine(options)
                if *options
                    != (EngineOptions {
                        depth: options.depth,
                        level: options.level,
                        ..EngineOptions::default()
                    }) =>
            {
                return Err(refuse(", as it has an option other than a level or a depth"));
            }
            Kind::Engine(options) => match (options.level, options.depth) {
                (Some(level), _) if Level::new(level.number()) != Some(level) => {
                    return Err(refuse(", as its level has a fraction"));
                }
                (Some(level), _) => format!("engine:level={level}"),
                (_, Some(depth @ ..=MAX_DEPTH)) => format!("engine:depth={depth}"),
                (_, Some(_)) => return Err(refuse(", as it would search too deep")),
                (None, None) => "engine".into(),
            },
            _ => return Err(outside()),
        };
        Ok(BuiltIn { id, name: (spec.name != spec.text).then_some(spec.name) })
    }
}
