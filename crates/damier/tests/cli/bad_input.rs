use super::*;

#[test]
fn a_bad_argument_gets_one_line_with_its_cause_and_what_is_allowed() {
    let table = [
        ("moves --variant chess", "'chess'", "checkers, english, international"),
        ("match engine stockfish", "unknown player 'stockfish'", "random, greedy"),
        ("match engine", "a match needs", "2 to"),
        ("match engine:deep=3 random", "no option 'deep'", "depth"),
        ("match engine:depth=999 random", "'999'", "1 to 64"),
        ("match random random --games 0", "--games", "from 1"),
        ("match random random --move-time 5", "--move-time", "100ms"),
        ("match random random --openings random:x", "'x'", "0 to 100"),
        ("moves --fen W:W33:B1", "'33'", "1 to 32"),
        ("moves --fen W:W20:B20", "20 is named twice", "one piece"),
        ("play --fen W:W2:B10", "man on 2", "K2"),
        ("moves --fen 'a\nb'", "a\\nb", "write it like"),
        ("play --side green", "'green'", "white"),
        ("perft 1000", "'1000'", "0 to 30"),
        ("perft -1", "'-1'", "0 to 30"),
        ("match engine:hash=lots random", "'lots'", "1MB or more"),
        ("match engine:hash=900TB random", "hash of 900.0 TiB", "machine's memory"),
        ("analyse --hash 0", "--hash", "1MB or more"),
        ("analyse --hash 900TB", "hash of 900.0 TiB", "machine's memory"),
        ("hub --hash 99999999999999999999", "--hash", "machine's memory"),
        ("bench --hash 900TB", "--hash", "machine's memory"),
        ("serve --hash 900TB", "--hash", "machine's memory"),
        ("hub --level 9", "'9'", "1 to 8"),
        ("match engine:book=yes random --variant thai", "thai has no built-in", "book build"),
        ("match dxp:27531 random", "not dxp:27531", "dxp:127.0.0.1:27531"),
        ("dxp --listen 127.0.0.1:0 --variant russian", "russian", "10x10"),
        ("dxp --listen 127.0.0.1:0 --hash 900TB", "--hash", "machine's memory"),
        ("dxp --listen 127.0.0.1:0 --book missing.book", "missing.book", "cannot read"),
        ("dxp --listen 27531", "--listen", "127.0.0.1:27531"),
        ("analyse --depth 0", "'0'", "1 to 64"),
    ];
    for (arguments, cause, allowed) in table {
        let run = run(arguments);
        assert_eq!(
            (run.code, run.out.as_str(), run.err.lines().count()),
            (2, "", 1),
            "{}",
            run.err
        );
        assert!(run.err.contains(cause) && run.err.contains(allowed), "{}", run.err);
    }
}

#[test]
fn other_failures_exit_with_1() {
    let unwritable = run("match random random --pdn /no/such/folder/games.pdn");
    assert_eq!(unwritable.code, 1);
    assert_in_order(&unwritable.err, &["cannot write /no/such/folder/games.pdn"]);
    let finished = run("analyse --fen B:W19:B");
    assert_eq!(finished.code, 1);
    assert_in_order(&finished.err, &["the game is over", "White wins"]);
}

#[test]
fn a_closed_pipe_is_no_panic() {
    for arguments in [
        "moves",
        "perft 3",
        "analyse --depth 60",
        "play",
        "play --free",
        "match random random --json",
        "--help",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = finish(command(arguments).stdout(writer), b"");
        assert_eq!((run.code, run.err.as_str()), (0, ""), "{arguments}");
    }
}

#[test]
fn every_command_has_help_with_an_example() {
    for name in [
        "play",
        "match",
        "moves",
        "perft",
        "analyse",
        "hub",
        "pdn check",
        "pdn convert",
        "book build",
        "dxp",
    ] {
        assert_in_order(
            &typed(&format!("{name} --help"), ""),
            &["Example", &format!("damier {name}")],
        );
    }
}
