//! A level of release e2b6476 as a `json:` player: `old_level VARIANT LEVEL`. It is compiled inside
//! that release's source, whose own command offers no level to another referee.

use std::io::stdin;

use damier_core::{Game, Position, Variant};
use damier_engine::{Engine, Level};
use serde_json::{Value, json};

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let variant: Variant = arguments[1].parse().unwrap();
    let level = Level::new(arguments[2].parse().unwrap()).unwrap();
    // The tables that its `engine:level=N` has.
    let mut engine = match level.depth() {
        Some(..=6) => Engine::with_memory(1, 1 << 19),
        _ => Engine::new(1),
    };
    engine.new_game(fastrand::u64(..));
    let mut game = Game::new(variant);
    for line in stdin().lines() {
        let view: Value = serde_json::from_str(&line.unwrap()).unwrap();
        if view["isYourTurn"] != true {
            continue;
        }
        // The engine needs the history to see repetitions, so the opponent's move is played too.
        let fen = view["fen"].as_str().unwrap();
        let reply = game.legal_moves().iter().copied().find(|&mv| {
            let mut after = *game.position();
            after.play_unchecked(mv);
            after.fen() == fen
        });
        match reply {
            Some(mv) => game.play_unchecked(mv),
            None => game = Position::from_fen(variant, fen).unwrap().into(),
        }
        let mv = engine.play_at(level, &game, None).unwrap();
        game.play_unchecked(mv);
        let captures: Vec<_> = mv.captures().map(|square| square.number()).collect();
        let (from, to) = (mv.from().number(), mv.to().number());
        println!("{}", json!({"type": "move", "from": from, "to": to, "captures": captures}));
    }
}
