use serde_json::json;

use super::*;

#[test]
fn moves_lists_routes_and_json() {
    assert_eq!(typed("moves --variant english --fen B:W6,7,14,15:B2", ""), "2x9x18\n2x11x18\n");
    assert_eq!(
        json("moves --variant russian --fen W:W12:B8,14,26"),
        json!([{"from": 12, "to": 31, "captures": [8, 14, 26], "king": true}])
    );
    assert_eq!(json("moves --fen B:W19:B"), json!([]));
}

#[test]
fn perft_gives_the_same_count_on_any_number_of_threads() {
    for threads in [1, 3] {
        let found = json(&format!("perft 8 --variant international --threads {threads}"));
        assert_eq!((&found["depth"], &found["nodes"]), (&json!(8), &json!(6_483_961)));
    }
    assert_eq!(json("perft 0")["nodes"], 1);
}

#[test]
fn analyse_finds_a_win() {
    let found = json("analyse --variant english --fen W:WK27:B28 --depth 4");
    assert_eq!(found["best"], json!({"from": 27, "to": 32, "captures": []}));
    assert_eq!((&found["pv"][0], &found["depth"]), (&found["best"], &json!(4)));
    let text = typed("analyse --variant english --fen W:WK27:B28 --move-time 50ms", "");
    assert_in_order(&text, &["depth", "Best move: 27-32 (win in 1 for White)"]);
}

#[test]
fn the_benchmark_searches_the_same_nodes_every_time() {
    let nodes = |variant| json(&format!("bench --variant {variant}"))["nodes"].as_u64().unwrap();
    assert!(nodes("english") > 10_000);
    assert_eq!(nodes("english"), nodes("english"));
    assert_ne!(nodes("english"), nodes("russian"));
}
