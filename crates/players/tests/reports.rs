//! What each kind of player says of its turn.

use damier_core::{Color, Position, Variant};
use damier_players::{LaunchOptions, PlayerSpec, Seat};
use damier_referee::{MoveReport, Referee, Refusals, clock::TimeControl};

/// White is four men up, and has several moves.
const AHEAD: &str = "W:W31-36:B1,2";

fn report(player: &str, variant: Variant, fen: &str) -> MoveReport {
    let game = Position::from_fen(variant, fen).unwrap().into();
    let referee = Referee::new(game, TimeControl::Unlimited, None);
    let spec: PlayerSpec = player.parse().unwrap();
    let mut player = spec.build(&LaunchOptions::default()).unwrap();
    let seat = Seat { color: Color::White, seed: 1, names: ["a", "b"], game: 1, match_id: None };
    player.begin(&seat, &referee).unwrap();
    let _ = player.act(&referee);
    player.turn_report()
}

fn of_script(kind: &str, script: &str, variant: Variant, fen: &str) -> MoveReport {
    report(&format!("{kind}:sh -c {}", shlex::try_quote(script).unwrap()), variant, fen)
}

#[test]
fn built_in_players_report_their_search() {
    for (player, depth) in
        [("engine:depth=5", Some(5)), ("engine:level=6", Some(4)), ("mcts", None)]
    {
        let report = report(player, Variant::International, AHEAD);
        assert!(report.score > Some(100) && report.nodes > Some(10), "{player}: {report:?}");
        assert_eq!(report.depth, depth, "{player}");
    }
    assert_eq!(report("mcts:simulations=77", Variant::International, AHEAD).nodes, Some(77));
}

#[test]
#[cfg_attr(windows, ignore = "needs sh")]
fn programs_report_their_search_and_their_refused_answers() {
    let international = |kind, script: &str| of_script(kind, script, Variant::International, AHEAD);
    let found = MoveReport { score: Some(125), depth: Some(3), ..MoveReport::default() };
    let json = r#"read v; echo no; read v; echo '{"type":"resign","score":125,"depth":3}'; cat"#;
    let refusals = Refusals { unreadable: 1, ..Refusals::default() };
    assert_eq!(international("json", json), MoveReport { refused: 1, refusals, ..found });
    assert_eq!(international("json", "while read v; do echo no; done").refused, 3);
    for (mv, refused) in [("31-26", 0), ("31-1", 1)] {
        let hub = format!(
            "read a; echo wait; read a; echo ready; read a; read a; \
             echo info score=1.25 depth=3; echo done move={mv}; cat"
        );
        let refusals = Refusals { illegal: refused, ..Refusals::default() };
        assert_eq!(international("hub", &hub), MoveReport { refused, refusals, ..found });
    }
    let folder = tempfile::tempdir().unwrap();
    let course = format!("course,dir={}", folder.path().display());
    let illegal = "echo '(SEND-MOVE-TO-SERVER 1 32)'";
    assert_eq!(of_script(&course, illegal, Variant::Checkers, "W:W21-24:B1").refusals.illegal, 1);
}
