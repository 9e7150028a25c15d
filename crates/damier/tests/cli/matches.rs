use std::fs;

use damier::Variant;

use super::*;

fn games(result: &Value) -> &[Value] {
    result["games"].as_array().unwrap()
}

fn points(result: &Value, player: usize) -> f64 {
    let total = |field: &str| result["players"][player][field].as_f64().unwrap();
    total("wins") + total("draws") / 2.0
}

#[test]
fn the_engine_at_depth_6_beats_random_in_every_variant() {
    for variant in Variant::ALL {
        let result = json(&format!(
            "match engine:depth=6 random --variant {variant} --games 100 --seed 1 --jobs 2"
        ));
        assert!(points(&result, 0) >= 97.0, "{variant}: {}", result["players"]);
    }
}

#[test]
fn greedy_beats_random_where_captures_are_free() {
    assert!(points(&json("match greedy random --games 2000 --seed 1"), 0) > 1050.0);
}

#[test]
fn the_table_agrees_with_the_games() {
    let arguments = "match random,name=ann greedy:name=bob --games 21 --seed 5";
    let result = json(arguments);
    for (index, game) in games(&result).iter().enumerate() {
        assert_eq!(
            (game["first"].as_u64(), game["second"].as_u64()),
            (Some(index as u64 % 2), Some(1 - index as u64 % 2))
        );
    }
    let won = |winner: Value| games(&result).iter().filter(|game| game["winner"] == winner).count();
    let totals = [won(0.into()), won(Value::Null), won(1.into())];
    assert_eq!(
        ["wins", "draws", "losses"]
            .map(|field| result["players"][0][field].as_u64().unwrap() as usize),
        totals
    );
    let table = typed(arguments, "");
    let row = table.lines().find(|line| line.starts_with("ann")).unwrap();
    assert_eq!(
        row.split_whitespace().skip(1).take(3).map(|n| n.parse().unwrap()).collect::<Vec<usize>>(),
        totals
    );
}

#[test]
fn a_seed_gives_the_same_games_at_any_number_of_jobs() {
    let folder = tempfile::tempdir().unwrap();
    let play = |jobs: u32, seed: u32| {
        let pdn = folder.path().join(format!("{jobs}-{seed}.pdn"));
        let players = "match engine:depth=3 engine:depth=2 random --games 20 --openings random:4";
        let mut result =
            json(&format!("{players} --jobs {jobs} --seed {seed} --pdn {}", pdn.display()));
        (0..3).for_each(|player| result["players"][player]["seconds"] = 0.into());
        (result, undated(&fs::read_to_string(pdn).unwrap()))
    };
    assert_eq!(play(1, 7), play(4, 7));
    assert_ne!(play(2, 7).0["games"], play(2, 8).0["games"]);
}

#[test]
fn each_opening_is_played_with_both_colours_and_the_file_is_added_to() {
    let pdn = tempfile::NamedTempFile::new().unwrap();
    fs::write(&pdn, "1. 11-15 *").unwrap();
    let players = r#"match 'random:name=a"\]' random:name=b"#;
    json(&format!(
        "{players} --games 4 --seed 3 --openings random:4 --pdn {}",
        pdn.path().display()
    ));
    let text = fs::read_to_string(&pdn).unwrap();
    let openings: Vec<_> = text
        .lines()
        .filter_map(|line| Some(line.strip_prefix("1. ")?.split_once(" 3. ")?.0))
        .collect();
    assert!(openings[0] == openings[1] && openings[2] == openings[3] && openings[0] != openings[2]);
    let tags = [
        "1. 11-15 *\n\n[Event",
        r#"[Black "a\"\]"]"#,
        "[GameType \"21\"]\n[Variant \"checkers\"]",
        "[Black \"b\"]",
    ];
    assert_in_order(&text, &tags);
}

#[test]
fn a_saved_game_has_its_result_from_the_first_movers_side() {
    let table = [
        ("international", "W:W28:B23", "[Result \"2-0\"]", "1. 28x19 *"),
        ("english", "B:W18:B15", "[Result \"1-0\"]", "1. 15x22 *"),
        ("english", "W:W18:B15", "[Result \"0-1\"]", "1. 18x11 *"),
        ("russian", "W:Wd4:Be5", "[Result \"1-0\"]", "1. d4xf6 *"),
    ];
    for (variant, fen, result, moves) in table {
        let pdn = tempfile::NamedTempFile::new().unwrap();
        json(&format!(
            "match random random --games 1 --variant {variant} --fen {fen} --pdn {}",
            pdn.path().display()
        ));
        assert_in_order(
            &fs::read_to_string(&pdn).unwrap(),
            &[result, &format!("[FEN \"{fen}\"]"), moves],
        );
    }
}

#[test]
fn max_plies_draws_a_game() {
    let short = json("match random random --max-plies 10");
    assert!(games(&short).iter().all(|game| game["reason"] == "max-plies" && game["plies"] == 10));
}

#[test]
fn a_person_in_a_match_leaves_stdout_to_the_results() {
    let result: Value =
        serde_json::from_str(&typed("match human random --games 1 --json", "11-15\nresign\n"))
            .unwrap();
    assert_eq!(
        (&games(&result)[0]["reason"], &games(&result)[0]["plies"]),
        (&"resignation".into(), &2.into())
    );
}
