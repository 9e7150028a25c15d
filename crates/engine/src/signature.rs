//! A fixed amount of search. Its node count changes only when the search or the weights do.

use damier_core::{Game, Variant};

use crate::{Engine, Limits};

/// The depth of each search, and the plies of the game that the engine plays.
const DEPTH: u32 = 13;
const PLIES: usize = 12;

/// The nodes that an engine visits over the start of a game against itself.
pub fn signature(engine: &mut Engine, variant: Variant) -> u64 {
    let (mut game, mut nodes) = (Game::new(variant), 0);
    engine.new_game(0);
    for _ in 0..PLIES {
        let Some(found) = engine.search(&game, Limits::depth(DEPTH), &mut ()) else { break };
        nodes += found.nodes;
        game.play_unchecked(found.best());
    }
    nodes
}
