use super::*;

#[test]
fn two_people_play_to_the_end() {
    let screen = typed("play human --fen B:W22,26:B14", "14-18\n22x15\n");
    assert_in_order(
        &screen,
        &["Black>", "Black played 14-18", "White>", "White wins: Black has no moves"],
    );
    assert!(!screen.contains('\u{1b}'));
}

#[test]
fn a_piece_can_be_named_in_three_ways_and_then_its_target() {
    for input in ["11\n15\n", "F6\r\ne5\r\n", "5 2\n4 3\n", "9\n11\n15\n", "11 15\n"] {
        assert_in_order(
            &typed("play human", input),
            &["(.)", "(b)", "Black played 11-15", "Game left at W:"],
        );
    }
    let marked = typed("play human --fen B:W18,26:B15", "15\n");
    assert_in_order(
        &marked,
        &["<b>", "xwx", "xwx", "[*]", "take 15x22x31", "taking 18, 26, crowned"],
    );
}

#[test]
fn a_wrong_entry_says_why_and_asks_again() {
    let input = "18\n9\n9-14\n15x22\n0 0\n40\nfoo\n\u{0}1\n15\n22\n31\n";
    let reasons = [
        "not your piece",
        "a capture is compulsory",
        "a capture is compulsory",
        "the jump must go on",
        "light square",
        "use 1 to 32",
        "type help",
        "not a square",
        "the jump must go on",
        "Black wins",
    ];
    assert_in_order(&typed("play human --fen B:W18,26:B9,15", input), &reasons);
}

#[test]
fn the_commands_work_against_a_program() {
    let screen = typed("play random", "undo\nhelp\nmoves\nhint\n11-15\nundo\nfen\nresign\n");
    let start = damier::Position::new(damier::Variant::Checkers).fen();
    let parts = [
        "no move to take back",
        "hint ",
        "9-13, 9-14",
        "Hint: ",
        "White played",
        &start,
        "White wins: Black resigned",
    ];
    assert_in_order(&screen, &parts);
    assert_in_order(&typed("play --side white", ""), &["Black played", "White>", "Game left"]);
}

#[test]
fn colour_is_used_where_it_is_wanted() {
    let coloured = finish(command("play").env("CLICOLOR_FORCE", "1"), b"");
    assert!(coloured.out.contains("\u{1b}[") && coloured.out.contains('●'));
    let plain = finish(command("play").env("CLICOLOR_FORCE", "1").env("NO_COLOR", "1"), b"");
    assert!(!plain.out.contains('\u{1b}') && plain.out.contains(" b "));
}

#[test]
fn the_free_board_takes_any_piece_and_edits() {
    let input =
        "clear\nput white 6\nput B 15\nput w 3 4\n6\n1\n1-5\n15-11\n5-14\nremove 18\nundo\n";
    assert_in_order(
        &typed("play --free", input),
        &["crowned", "cannot move that way", "Board left at W:WK5,18:BK11"],
    );
}
