use serde_json::json;

use super::*;

const GAMES: &str = "[White \"A\"]\n1. 32-28! {hm} 19-23 2. 28x19 2-0\n\n[GameType \"20\"]\n32-28\n32-28 *\n\n1. 11-15 22-18 1-0\n";

fn on_games(arguments: &str) -> Run {
    finish(&mut command(arguments), GAMES.as_bytes())
}

#[test]
fn check_counts_games_and_locates_errors() {
    let run = on_games("pdn check - /no/such.pdn --json");
    let report: Value = serde_json::from_str(&run.out).unwrap();
    assert_eq!(
        (run.code, json!(["games", "legal_games", "plies"].map(|field| &report[0][field]))),
        (1, json!([3, 2, 5]))
    );
    assert_eq!(
        (&report[0]["errors"][0]["game"], &report[0]["errors"][0]["line"]),
        (&json!(2), &json!(6))
    );
    assert_in_order(&report[1]["errors"][0].to_string(), &["cannot read /no/such.pdn"]);
    assert_in_order(
        &on_games("pdn check -").out,
        &["error: -:6: game 2:", "32-28 is not legal", "16-21", "2 of 3 games legal"],
    );
    assert_in_order(
        &typed("pdn check - --variant frisian", "32-28 *"),
        &["1 of 1 games legal, 1 plies, 0 warnings"],
    );
    assert_eq!(finish(&mut command("pdn check -"), b"hello").code, 1);
}

#[test]
fn convert_writes_the_good_games_and_says_what_it_left_out() {
    let run = on_games("pdn convert - --to jsonl");
    let games: Vec<Value> =
        run.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        games[0]["moves"][0],
        json!({"from": 32, "to": 28, "captures": [], "text": "32-28", "marks": "!", "comment": "hm"})
    );
    assert_eq!(
        (run.code, &games[0]["result"], &games[1]["result"]),
        (1, &json!("white"), &json!("black"))
    );
    assert_in_order(&run.err, &["-:6: game 2", "1 of 3 games were left out"]);
    assert_in_order(
        &on_games("pdn convert -").out,
        &["[GameType \"20\"]", "1. 32-28! {hm} 19-23", "[GameType \"21\"]"],
    );
}

#[test]
fn play_analyse_and_match_start_from_a_game() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, GAMES).unwrap();
    let path = file.path().display();
    assert_eq!(
        json(&format!("analyse --pdn {path} --ply 2 --depth 2"))["best"]["captures"],
        json!([23])
    );
    assert_in_order(
        &typed(&format!("play human --pdn {path} --game 3"), "undo\n"),
        &["White played 22-18", "Black played 11-15"],
    );
    assert_in_order(
        &run(&format!("analyse --pdn {path} --game 9")).err,
        &["no game 9: it holds 3"],
    );
    assert_in_order(
        &run(&format!("match random random --openings {path}")).err,
        &[":2: game 1:", "32-28 is not legal"],
    );

    std::fs::write(&file, "[GameType \"21\"] [FEN \"B:W22:B14\"] 14-18 *\n").unwrap();
    let game = &json(&format!("match random random --openings {path}"))["games"][0];
    assert_eq!((&game["winner"], &game["plies"]), (&json!(1), &json!(2)));
}
