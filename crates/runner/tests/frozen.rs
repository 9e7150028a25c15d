//! The rating scale holds only as long as its rungs play the games that they were measured by.

use damier_core::{Position, Variant};
use damier_players::LaunchOptions;
use damier_referee::tournament::Settings;
use damier_runner::{Lineup, Match, Openings, scale::Scale};

/// A checksum of the moves of four games of a player against itself.
fn signature(variant: Variant, player: &str) -> String {
    let lineup = Lineup::new(vec![player.parse().unwrap(); 2], LaunchOptions::default());
    let settings = Settings { games: 4, max_plies: Some(70), seed: 1, ..Settings::default() };
    let mut plan = Match::new(lineup, Position::new(variant), Openings::None, settings);
    plan.keeps_games = true;
    let games = plan.run(&()).unwrap().games;
    let fens =
        games.iter().flat_map(|report| report.game.history().map(|(before, _)| before.fen()));
    format!("{:08x}", crc32fast::hash(fens.collect::<String>().as_bytes()))
}

/// Compares with a table that has a line for each measured variant, and a signature for each player.
fn check(table: &str, players: &[String], advice: &str) {
    let line = |&variant: &Variant| {
        let signatures: Vec<_> = players.iter().map(|player| signature(variant, player)).collect();
        format!("{variant} {}\n", signatures.join(" "))
    };
    let measured = Variant::ALL.iter().filter(|&&variant| Scale::of(variant).games > 0);
    let found: String = measured.map(line).collect();
    let expected = table.lines().filter(|line| !line.starts_with('#'));
    assert!(found.lines().eq(expected), "{advice}. The signatures are now:\n{found}");
}

#[test]
fn the_frozen_levels_play_the_games_that_they_always_have() {
    let levels = ["1", "2", "3", "4", "5", "6", "7", "6.5"].map(|n| format!("engine:level={n}"));
    let advice = "a frozen level has changed: see crates/engine/src/generation.rs";
    check(include_str!("frozen-levels.txt"), &levels, advice);
}

#[test]
fn the_top_of_the_scale_was_measured_with_this_engine() {
    let advice =
        "the engine has changed: run `damier scale --measure --top`, and update top-rungs.txt";
    check(include_str!("top-rungs.txt"), &["engine:nodes=5000".into()], advice);
}
