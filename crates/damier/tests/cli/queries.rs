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

#[test]
fn perft_divides_its_count_among_the_moves_of_every_variant() {
    for variant in damier_core::Variant::ALL {
        let found = json(&format!("perft 3 --variant {variant} --divide"));
        let branches = found["moves"].as_array().unwrap();
        let of = |field: &'static str| branches.iter().map(move |branch| &branch[field]);
        let listed = typed(&format!("moves --variant {variant}"), "");
        assert!(of("text").map(|text| text.as_str().unwrap()).eq(listed.lines()), "{variant}");
        let sum: u64 = of("nodes").map(|nodes| nodes.as_u64().unwrap()).sum();
        let whole = json(&format!("perft 3 --variant {variant}"));
        assert_eq!([&found["nodes"], &whole["nodes"]], [sum; 2], "{variant}");
        let below = json(&format!("perft 2 --variant {variant} --fen {}", branches[0]["fen"]));
        assert_eq!(below["nodes"], branches[0]["nodes"], "{variant}");
    }
    let text = typed("perft 2 --variant english --fen B:W6,7,14,15:B2 --divide", "");
    assert_in_order(&text, &["2x9x18", " 4  W:W7,15:B18\n2x11x18", " 4  W:", "perft(2) = 8 "]);
    let root = json("perft 0 --divide");
    assert_eq!((&root["nodes"], &root["moves"]), (&json!(1), &json!([])));
}

#[test]
fn moves_are_written_as_each_variants_players_write_them() {
    for (variant, fen, expected) in [
        ("spanish", "W:W7:B11,K12", "7x16\n"),
        ("thai", "W:WK29:B18", "29-15\n"),
        ("turkish", "W:W20:BK3,12", "d6xd8xb8\n"),
        ("spantsiretti", "W:Wj2:Bi3", "j2:h4\n"),
        ("canadian", "W:W72:B66", "72-65\n"),
        ("italian", "W:W32:BK28", "No legal moves. Black wins: White has no moves.\n"),
    ] {
        assert_eq!(typed(&format!("moves --variant {variant} --fen {fen}"), ""), expected);
    }
}
