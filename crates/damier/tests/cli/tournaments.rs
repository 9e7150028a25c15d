use std::{collections::HashSet, fs};

use super::*;

pub(super) fn rounds(pdn: &str) -> Vec<u32> {
    pdn.lines()
        .filter_map(|line| line.strip_prefix("[Round \"")?.strip_suffix("\"]")?.parse().ok())
        .collect()
}

#[test]
fn a_round_robin_has_a_cross_table_and_ratings_in_order() {
    let arguments = "match random engine:depth=4 engine:depth=1 --games 20 --seed 1";
    let result = json(arguments);
    assert_eq!(result["games"].as_array().unwrap().len(), 60);
    let elo = |player: usize| result["players"][player]["elo"].as_f64().unwrap();
    assert!(elo(1) > elo(2) && elo(2) > elo(0) && (elo(0) + elo(1) + elo(2)).abs() < 0.1);
    assert_in_order(
        &typed(arguments, ""),
        &["Points against", " 1 engine:depth=4", " 2 engine:depth=1", " 3 random"],
    );
}

#[test]
fn a_sequential_test_stops_early_either_way() {
    for (players, accepted) in [("engine:depth=4 random", "H1"), ("random engine:depth=4", "H0")] {
        let result = json(&format!("match {players} --sprt -10,50 --seed 1"));
        assert_eq!(result["sprt"]["accepted"], accepted);
        assert!(result["games"].as_array().unwrap().len() < 100);
    }
}

#[test]
fn the_ballots_are_156_different_openings() {
    let pdn = tempfile::NamedTempFile::new().unwrap();
    json(&format!(
        "match random random --openings ballots --games 320 --max-plies 3 --pdn {}",
        pdn.path().display()
    ));
    let text = fs::read_to_string(&pdn).unwrap();
    let openings: HashSet<_> = text.lines().filter(|line| line.starts_with("1. ")).collect();
    assert_eq!(openings.len(), 156);
    assert!(
        openings.contains("1. 9-13 21-17 2. 5-9 *")
            && !openings.contains("1. 9-13 21-17 2. 10-14 *")
    );
}

#[test]
fn a_file_of_fens_is_read_however_it_was_saved() {
    let clean = "B:W18:B15\nW:W18:B15\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    let arguments = format!("match random greedy --games 4 --openings {}", file.path().display());
    for bytes in [
        clean.as_bytes(),
        b"Caf\xe9 shots: 1\r\n\r\n[FEN \"b:w18:b15.\"] # a\r\nW:W18:B15",
        b"B:W18:B15\rW:W18:B15",
        &utf16,
    ] {
        fs::write(&file, bytes).unwrap();
        let winners: Vec<_> = json(&arguments)["games"]
            .as_array()
            .unwrap()
            .iter()
            .map(|game| game["winner"].clone())
            .collect();
        assert_eq!(winners, [0, 1, 0, 1]);
    }
    fs::write(&file, "B:W18:B15\nB:W99:B15\n").unwrap();
    assert_in_order(&run(&arguments).err, &[":2: bad FEN", "'99'"]);
}

#[test]
fn a_person_loses_on_time_without_typing() {
    let mut child = command("play human --clock 200ms").spawn().unwrap();
    let _keyboard = child.stdin.take();
    let screen = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert_in_order(&screen, &["Clocks:", "White wins: Black ran out of time"]);
}

#[test]
fn the_hub_engine_answers_and_survives_bad_lines() {
    // White's one move takes 28 and 19, and Black's one reply is 6-11.
    let mut position = ['e'; 51];
    for (square, content) in [(0, 'W'), (6, 'b'), (19, 'b'), (28, 'b'), (32, 'w')] {
        position[square] = content;
    }
    let position = String::from_iter(position);
    let script = format!(
        "hub\ninit\nnonsense = \"\npos pos=W\ngo think\npos moves=\"32-21\"\nlevel depth=x\n\
         pos pos={position}\nlevel depth=2\ngo think\npos start moves=32-28\ngo analyze\nping\nstop\nnew-game\n"
    );
    let parts = [
        "id name=Damier",
        "wait\nready\n",
        "bad position",
        "done\n",
        "illegal move",
        "depth is a number",
        "info depth=2 score=",
        "done move=32x14x19x28 ponder=6-11\n",
        "pong",
        "done move=",
    ];
    assert_in_order(&typed("hub", &script), &parts);
}
