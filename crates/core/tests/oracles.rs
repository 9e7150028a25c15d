//! Published perft counts and reference move lists, from the `shared` folder beside the checkout.
//!
//! These tests are ignored by a plain `cargo test`; `scripts/test` runs them where the folder is.

mod support;

use std::{fs, io::Write, path::Path};

use damier_core::perft::{perft, perft_making_every_move};
use serde_json::Value;

/// Counts above this many leaves belong to the deep test.
const QUICK_LEAVES: u64 = 3_000_000;

fn oracle(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/oracles");
    fs::read_to_string(folder.join(name)).unwrap()
}

fn position(entry: &Value) -> damier_core::Position {
    support::position(entry["variant"].as_str().unwrap(), entry["fen"].as_str().unwrap())
}

/// Whether the table has an entry's variant. One that it lacks is skipped, with a line that says so.
fn is_known(entry: &Value) -> bool {
    let name = entry["variant"].as_str().unwrap();
    let is_known = name.parse::<damier_core::Variant>().is_ok();
    if !is_known {
        #[expect(clippy::explicit_write, reason = "the test harness would swallow `eprintln!`")]
        writeln!(std::io::stderr(), "skipped: no variant {name}, for {}", entry["fen"]).unwrap();
    }
    is_known
}

fn check_perft(deep: bool) {
    let mut checked = 0;
    let entries = |name| serde_json::from_str::<Vec<Value>>(&oracle(name)).unwrap();
    for entry in ["perft.json", "perft-more.json"].into_iter().flat_map(entries).filter(is_known) {
        let position = position(&entry);
        for (depth, count) in (1..).zip(entry["counts"].as_array().unwrap()) {
            let count = count.as_u64().unwrap();
            if deep == (count > QUICK_LEAVES) {
                assert_eq!(perft(&position, depth), count, "{position:?} at depth {depth}");
                assert!(deep || perft_making_every_move(&position, depth) == count);
                checked += 1;
            }
        }
    }
    assert!(checked > 0);
}

#[test]
#[ignore = "needs ../shared"]
fn shared_perft_counts() {
    check_perft(false);
}

#[test]
#[ignore = "needs ../shared and a few minutes: scripts/test deep"]
fn deep_perft_counts() {
    check_perft(true);
}

#[test]
#[ignore = "needs ../shared"]
fn shared_move_lists() {
    let text = oracle("moves.jsonl") + &oracle("moves-more.jsonl");
    assert!(!text.is_empty());
    for entry in text.lines().map(|line| serde_json::from_str(line).unwrap()).filter(is_known) {
        let fields = |mv: &Value| {
            Value::from_iter(["from", "to", "captures", "king"].map(|f| mv[f].clone()))
        };
        let moves = entry["moves"].as_array().unwrap().iter();
        let mut expected: Vec<support::Plain> =
            moves.map(|mv| serde_json::from_value(fields(mv)).unwrap()).collect();
        expected.sort();
        let position = position(&entry);
        assert_eq!(support::legal(&position), expected, "{position:?}");
        assert_eq!(position.fen(), entry["fen"]);
    }
}
