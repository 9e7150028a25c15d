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

#[test]
fn a_command_refuses_to_write_to_a_file_that_it_reads() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("f.pdn");
    let game = "[GameType \"21\"]\n1. 11-15 *\n";
    std::fs::write(&file, game).unwrap();
    std::fs::write(folder.path().join("other.pdn"), game).unwrap();
    std::fs::hard_link(&file, folder.path().join("link.pdn")).unwrap();
    let open = || std::fs::File::options().read(true).append(true).open(&file).unwrap();
    let refused = |command: &mut Command| {
        let output = command.current_dir(&folder).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{command:?}");
        assert_in_order(&String::from_utf8_lossy(&output.stderr), &["write to another file"]);
        assert_eq!(std::fs::read_to_string(&file).unwrap(), game);
    };
    for arguments in [
        "pdn convert f.pdn",
        "pdn convert link.pdn --to jsonl",
        "pdn convert -",
        "pdn check other.pdn f.pdn --json",
        "analyse --pdn f.pdn --annotate --depth 1",
        "play random --pdn f.pdn",
        "match random random --openings f.pdn",
        "match random random --pdn f.pdn --resume",
    ] {
        refused(command(arguments).stdin(open()).stdout(open()));
    }
    refused(&mut command("match random random --openings f.pdn --pdn link.pdn"));
    let mut other = command("pdn convert other.pdn");
    assert!(other.current_dir(&folder).stdout(open()).status().unwrap().success());
}

#[test]
fn annotating_again_replaces_the_scores_and_keeps_a_persons_remarks() {
    let annotate =
        |text: &str, depth| typed(&format!("analyse --pdn - --annotate --depth {depth}"), text);
    let game = "[GameType \"20\"] 1. 32-28! {+0.50} (1. 33-28 {+0.25}) 19-23 {mine} 2. 28x19 14x23 3. 33-28 23x32 4. 37x28 18-23 5. 28x19 13x24 6. 35-30 24x35 *";
    let first = annotate(game, 6);
    assert_in_order(&first, &["32-28!", "{+0.50}", "{+0.25}", "{mine}", "35-30?", "was best"]);
    assert_eq!(annotate(&first, 6), first);
    assert_eq!(annotate(&first, 1), annotate(game, 1));
}

#[test]
fn a_blunder_gets_the_better_line_and_costs_accuracy() {
    let game = "[GameType \"21\"] [FEN \"B:W23:B14\"] 1. 14-18 23x14 *";
    let reviews: Value =
        serde_json::from_str(&typed("analyse --pdn - --annotate --json", game)).unwrap();
    let review = &reviews[0];
    assert_in_order(review["pdn"].as_str().unwrap(), &["14-18??", "[%eval", "14-17", ")"]);
    assert_eq!(review["moves"][0]["pv"][0]["to"], 17);
    assert!(review["accuracy"]["black"].as_f64().unwrap() < 30.0);
    assert!(review["accuracy"]["white"].is_null(), "White had no choice");
}

#[test]
fn check_takes_a_list_of_fens() {
    let run = finish(&mut command("pdn check - --variant english"), b"B:W18:B15\nW:W18:B33\n");
    assert_in_order(&run.out, &["error: -:2: game 2: bad FEN", "1 of 2 games legal"]);
}

#[test]
fn convert_names_white_as_the_winner_of_an_american_game() {
    let game =
        "[GameType \"23\"]\n[Variant \"American checkers\"]\n[FEN \"W:W26:B23\"]\n1. 26x19 1-0";
    for text in [game, &typed("pdn convert -", game)] {
        let game: Value = serde_json::from_str(&typed("pdn convert - --to jsonl", text)).unwrap();
        assert_eq!(game["result"], "white");
    }
}
