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

#[test]
fn every_board_is_drawn_whole_and_played_by_its_columns_and_rows() {
    for &variant in damier::Variant::ALL {
        let position = damier::Position::new(variant);
        let mv = position.legal_moves()[0];
        let [(x, y), (to_x, to_y)] = [mv.from(), mv.to()].map(|end| variant.coordinates(end));
        let input = format!("{x} {y}\n{to_x} {to_y}\n");
        let played = format!("played {}.", position.notation(mv));
        assert_in_order(&typed(&format!("play human --variant {variant}"), &input), &[&played]);

        let screen = typed(&format!("play --free --variant {variant}"), &input);
        let last: Vec<_> = screen.rsplit("  x 0").next().unwrap().lines().skip(1).collect();
        let mark = |x: u8, y: u8| &last[usize::from(y)][3 + 3 * usize::from(x)..][..3];
        assert_eq!(mark(x, y), "(.)", "{screen}");
        assert!(matches!(mark(to_x, to_y), "(w)" | "(b)"), "{screen}");
        let is_row =
            |line: &&&str| line.trim_start_matches(['y', ' ']).starts_with(char::is_numeric);
        assert_eq!(last.iter().filter(is_row).count(), usize::from(variant.height()), "{screen}");
    }
}

#[test]
fn a_mirrored_board_says_which_squares_are_dark() {
    assert_in_order(&typed("play human --variant italian", "1 0\n"), &["x + y is even"]);
    assert_in_order(&typed("play human", "0 0\n"), &["x + y is odd"]);
}

#[test]
fn the_help_names_every_variant() {
    let help = typed("play --help", "");
    assert!(damier::Variant::ALL.iter().all(|variant| help.contains(variant.name())), "{help}");
}
