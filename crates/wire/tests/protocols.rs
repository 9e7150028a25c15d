//! Each protocol's lines, for games whose time is handed in.

use std::time::Duration;

use damier_core::{Color, Game, Position, Variant};
use damier_referee::{Action, MoveReport, Referee, clock::parse_clock};
use damier_wire::{
    action::{ActionError, ActionMessage},
    course::Dialect,
    hub::{self, Info, Introduction, Level, Message, Unsupported},
    json::{self, Greeting, Readiness},
    view::View,
};
use serde_json::{Value, json};

fn referee(variant: Variant, clock: &str) -> Referee {
    Referee::new(Game::new(variant), parse_clock(clock).unwrap(), None)
}

fn play(referee: &mut Referee, text: &str, seconds: u64) {
    referee.charge(Duration::from_secs(seconds));
    let mv = referee.position().parse_move(text).unwrap();
    referee.act(referee.position().turn(), Action::Move(mv)).unwrap();
}

fn view(referee: &Referee, color: Color, refusal: Option<&ActionError>) -> Value {
    let line = json::write_view(&View::of(referee, color, ["ann", "bob"], "7"), refusal);
    assert_eq!(line.iter().position(|&byte| byte == b'\n'), Some(line.len() - 1));
    serde_json::from_slice(&line).unwrap()
}

/// Black takes 6 and 14, or the king on 7 and 15, from 2 to 18.
fn two_captures() -> Position {
    Position::from_fen(Variant::Checkers, "B:W6,K7,14,15,32:B2").unwrap()
}

#[test]
fn views_show_the_clocks_and_their_periods() {
    let mut game = referee(Variant::Checkers, "2/1m");
    assert_eq!(view(&game, Color::Black, None)["movesToGo"], 2);
    play(&mut game, "11-15", 10);
    play(&mut game, "23-19", 20);
    let shown = view(&game, Color::Black, None);
    assert_eq!(shown["clock"], json!({"you": 50_000, "opponent": 40_000}));
    assert_eq!(shown["movesToGo"], 1);
    assert_eq!(shown["lastMove"], json!({"from": 23, "to": 19, "captures": []}));
    play(&mut game, "8-11", 5);
    assert_eq!(view(&game, Color::White, None)["clock"]["opponent"], 105_000);
    game.charge(Duration::from_secs(40));
    let last = view(&game, Color::White, None);
    assert_eq!(last["result"], json!({"winner": "bob", "reason": "time"}));
    assert_eq!(last.get("legalMoves"), None);
    assert_eq!(view(&referee(Variant::Checkers, "1m"), Color::Black, None).get("movesToGo"), None);
}

#[test]
fn an_action_names_a_move_by_its_ends_and_captures() {
    let position = two_captures();
    let read = |rest: &str| {
        json::read_action(&position, &format!(r#"{{"type": "move", "from": 2, {rest}}}"#))
    };
    for (rest, route) in [
        (r#""to": 18"#, "2x11x18"),
        (r#""to": 18, "captures": []"#, "2x11x18"),
        (r#""to": 18, "captures": [14, 6], "score": "good""#, "2x9x18"),
    ] {
        assert_eq!(read(rest), Ok(Action::Move(position.parse_move(route).unwrap())), "{rest}");
    }
    for captures in ["[6]", "[6, 6]", "[6, 15]", "[6, 14, 99]"] {
        let refused = read(&format!(r#""to": 18, "captures": {captures}"#)).unwrap_err();
        assert!(refused.to_string().contains("does not take those squares"), "{refused}");
    }
    assert!(matches!(read(r#""to": 0"#), Err(ActionError::Illegal { .. })));
    let unreadable = read(r#""to": "18""#).unwrap_err();
    let shown = view(&referee(Variant::Checkers, "1m"), Color::Black, Some(&unreadable));
    assert_eq!(shown["error"], "invalid_action");
    assert!(shown["details"].as_str().unwrap().ends_with("legal moves: 2x9x18, 2x11x18"));
}

#[test]
fn every_legal_move_survives_json_and_hub() {
    for &variant in Variant::ALL.iter() {
        let mut position = Position::new(variant);
        for ply in 0..150 {
            let legal = position.legal_moves();
            for &mv in legal.iter() {
                let line = json!(ActionMessage::of(&position, mv)).to_string();
                assert_eq!(json::read_action(&position, &line), Ok(Action::Move(mv)));
                assert_eq!(hub::read_move(&position, &hub::write_move(mv)), Ok(mv));
            }
            let Some(&mv) = legal.get(ply * 7 % legal.len().max(1)) else { break };
            // Hub has no place for the Frisian count of king moves.
            let read = hub::read_position(variant, &hub::write_position(&position)).unwrap();
            assert_eq!(read.fen(), position.fen());
            position.play_unchecked(mv);
        }
    }
}

#[test]
fn an_action_may_report_its_search() {
    let all = json::read_report(r#"{"type": "resign", "score": -35.6, "depth": 4, "nodes": 900}"#);
    assert_eq!((all.score, all.depth, all.nodes), (Some(-36), Some(4), Some(900)));
    assert_eq!(json::read_report(r#"{"score": 1e300}"#).score, Some(30_000));
    let odd = r#"{"score": "good", "depth": -1, "nodes": [1]}"#;
    assert_eq!(json::read_report(odd), MoveReport::default());
}

#[test]
fn a_python_player_is_told_the_opening() {
    let mut game = referee(Variant::Russian, "1m");
    play(&mut game, "c3-d4", 0);
    let told: Value = serde_json::from_slice(&Greeting::new(game.game(), 9).write()).unwrap();
    let start = game.game().start().fen();
    assert_eq!(told, json!({"variant": "russian", "start": start, "moves": ["22-18"], "seed": 9}));
    assert_eq!(Readiness::read("template"), Readiness::Template);
    assert_eq!(Readiness::read("ready: why"), Readiness::Ready { obstacle: Some("why") });
}

#[test]
fn a_hub_search_has_the_moves_and_the_clock() {
    let mut game = referee(Variant::International, "40/5m+2s");
    play(&mut game, "32-28", 10);
    play(&mut game, "19-23", 0);
    let left = game.time_to_flag().unwrap();
    let clock = Level::Clock { left, increment: Duration::from_secs(2), moves: game.moves_to_go() };
    let start = format!("W{}{}{}", "b".repeat(20), "e".repeat(10), "w".repeat(20));
    assert_eq!(
        hub::write_search(game.game(), &[clock, Level::Depth(9)]),
        format!(
            "pos pos={start} moves=\"32-28 19-23\"\n\
             level moves=39 time=290.000 inc=2.000\nlevel depth=9\ngo think\n"
        )
    );
}

#[test]
fn hub_scores_become_hundredths_and_wins() {
    for (text, score) in [
        ("-0.35", Some(-35)),
        ("85.5", Some(8550)),
        ("99.93", Some(29_993)),
        ("-99.96", Some(-29_996)),
        ("1e9", Some(30_000)),
        ("nan", None),
        ("high", None),
    ] {
        let mut info = Info::default();
        info.update(&Message::parse(&format!("info depth=7 score = {text} pv=\"1-6 depth=2\"")));
        info.update(&Message::parse("info nodes=12"));
        let expected = MoveReport { score, depth: Some(7), nodes: Some(12), ..Default::default() };
        assert_eq!(info.report(), expected, "{text}");
    }
}

#[test]
fn a_hub_engine_is_set_to_what_it_offers() {
    let mut engine = Introduction::default();
    engine.update(&Message::parse(r#"param name=variant type=enum values="normal bt""#));
    engine.update(&Message::parse("param name=book type=string"));
    let book = [("book".into(), "a \"b\"\nquit".into())];
    assert_eq!(
        engine.settings(Variant::Breakthrough, &book).unwrap(),
        "set-param name=variant value=bt\nset-param name=book value=\"a 'b' quit\"\n"
    );
    assert!(matches!(engine.settings(Variant::Russian, &[]), Err(Unsupported::Variant { .. })));
    let unknown = engine.settings(Variant::International, &[("hash".into(), "1".into())]);
    assert!(matches!(unknown, Err(Unsupported::Param { .. })));
}

#[test]
fn the_course_protocol_turns_the_board_for_white() {
    let mut game = referee(Variant::Checkers, "5m");
    play(&mut game, "11-15", 0);
    game.charge(Duration::from_millis(1500));
    let dialect = Dialect::default();
    let state = dialect.state(&game);
    assert!(state.contains("(setq time-left 298)\n(setq opponent-prev-move '(22 18))"), "{state}");
    let mv = dialect.read_move(&game, "ok (send-move-to-server 9 13)").unwrap();
    assert_eq!(mv.to_string(), "24-20");
    let refused = dialect.read_move(&game, "(SEND-MOVE-TO-SERVER 24 20)").unwrap_err();
    assert!(refused.to_string().contains("legal moves: 12-16"), "{refused}");
}
