//! Rule cases that other programs have got wrong, notation, FEN and the free board.

mod support;

use damier_core::{
    Color, FenError, FreeBoard, Game, Illegality, MoveError, Piece, Position, Variant, notation,
    perft::perft,
};
use support::{legal, plain, position};

#[test]
fn positions_have_the_perft_counts_of_their_sources() {
    let mut starts = Vec::new();
    for line in include_str!("perft.txt").lines().filter(|line| !line.starts_with('#')) {
        let [variant, fen, _, counts] = line.split(" | ").collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let start = Position::new(variant.parse().unwrap());
        let position = if fen == "start" { start } else { position(variant, fen) };
        starts.extend((position == start).then_some(start.variant()));
        for (depth, count) in (1..).zip(counts.split(' ')) {
            assert_eq!(perft(&position, depth).to_string(), count, "{line} at depth {depth}");
        }
    }
    for variant in Variant::ALL {
        assert!(starts.contains(variant), "perft.txt has no line for the start of {variant}");
    }
}

#[test]
fn positions_have_exactly_these_moves() {
    type Expected = &'static [(u8, u8, &'static [u8], bool)];
    let table: &[(&str, &str, Expected)] = &[
        ("russian", "W:W12:B8,14,26", &[(12, 31, &[8, 14, 26], true)]),
        ("russian", "W:W11:B7,9", &[(11, 13, &[7, 9], true)]),
        ("russian", "W:W11:B6,7", &[(11, 9, &[6, 7], true), (11, 13, &[6, 7], true)]),
        ("brazilian", "W:W11:B6,7", &[(11, 9, &[6, 7], false)]),
        ("english", "W:W11:B6,7", &[(11, 2, &[7], true)]),
        ("international", "W:WK2:B7,8,17,18", &[(2, 2, &[7, 8, 17, 18], true)]),
        ("frisian", "W:W17,45:BK15,23,27,29,K30,38,K40,42", &[(45, 5, &[15, 30, 40], true)]),
        ("frisian", "W:WK38,41:B42", &[(38, 47, &[42], true)]),
        ("breakthrough", "B:WK1,30:B10", &[]),
        ("international", "B:W19:B", &[]),
        // The examples of the rule books that docs/rules.md names.
        ("italian", "W:W32:BK28", &[]),
        ("italian", "W:WK30:B10,K12,K18,20,K26,K27", &[(30, 5, &[10, 18, 26], true)]),
        ("spanish", "W:W7:B11,K12", &[(7, 16, &[12], false)]),
        ("thai", "W:WK29:B18", &[(29, 15, &[18], true)]),
        ("thai", "W:WK18:B15,22", &[(18, 11, &[15, 22], true), (18, 25, &[15, 22], true)]),
        ("turkish", "W:WK36:B34,39", &[(36, 33, &[34], true), (36, 40, &[39], true)]),
        ("turkish", "W:W20:BK3,12", &[(20, 2, &[3, 12], true)]),
        ("turkish", "W:W20:BK2,12", &[(20, 4, &[12], true)]),
        ("casual", "W:W22:B18", &[(22, 15, &[18], false), (22, 17, &[], false)]),
    ];
    for &(variant, fen, moves) in table {
        let expected: Vec<_> = moves.iter().map(|&(f, t, c, k)| (f, t, c.to_vec(), k)).collect();
        assert_eq!(legal(&position(variant, fen)), expected, "{variant} {fen}");
    }
}

#[test]
fn a_taken_piece_blocks_until_the_move_ends() {
    let moves = legal(&position("international", "W:WK32:B19,41"));
    assert!(!moves.is_empty() && moves.iter().all(|mv| mv.2.len() == 1));
}

#[test]
fn a_list_longer_than_the_stack_holds_is_complete() {
    let position = position("international", "W:WK21-25,K46-50:B");
    let mut naive = support::naive::Naive::empty("international", 1);
    (21..=25).chain(46..=50).for_each(|number| naive.set(number, 2));
    assert!(naive.moves().len() > 64);
    assert_eq!(legal(&position), naive.moves());
}

#[test]
fn a_king_among_many_loose_pieces_has_routes_for_all_its_moves() {
    let position =
        position("frisian", "W:WK11:BK4,K8,K10,K13,K15,K17-21,K24,K27,K30,K33,K36-38,K40,K47,K50");
    let moves = position.legal_moves();
    assert!(moves[0].captures().len() > 10);
    for &mv in &moves {
        assert_eq!(position.parse_move(&position.notation(mv)), Ok(mv));
    }
}

#[test]
fn moves_are_read_in_every_spelling() {
    let table: &[(&str, &str, &str, &[u8])] = &[
        ("international", "W:WK2:B7,8,17,18", "2x13x22x11x2", &[7, 8, 17, 18]),
        ("international", "W:WK2:B7,8,17,18", "2x11x22x13x2", &[7, 8, 17, 18]),
        ("international", "W:WK2:B7,8,17,18", "02 X 2", &[7, 8, 17, 18]),
        ("international", "W:WK47:B14,19,29,31,42", "47x33x24x13x36", &[19, 29, 31, 42]),
        ("english", "B:W6,7,14,15:B2", "2x11x18", &[7, 15]),
        ("english", "B:W6,7,14,15:B2", "2-9-18", &[6, 14]),
        ("russian", "W:WKd6:Bb2,b4,d2,g3", "d6:h2", &[24]),
        ("russian", "W:W21-32:B1-12", " C3-D4 ", &[]),
        ("russian", "W:W21-32:B1-12", "a3b4", &[]),
    ];
    for &(variant, fen, text, captures) in table {
        let position = position(variant, fen);
        assert_eq!(plain(&position, position.parse_move(text).unwrap()).2, captures, "{text}");
    }
    assert_eq!(legal(&position("russian", "W:WKd6:Bb2,b4,d2,g3")).len(), 2);
}

#[test]
fn an_ambiguous_capture_is_refused_and_written_in_full() {
    let error = position("english", "B:W6,7,14,15:B2").parse_move("2x18").unwrap_err();
    assert_eq!(error.to_string(), "2x18 is ambiguous: write one of 2x9x18, 2x11x18");
    let written = |position: Position| -> Vec<String> {
        notation::sorted(&position.legal_moves()).iter().map(|&mv| position.notation(mv)).collect()
    };
    assert_eq!(written(position("english", "B:W14,15,22,23:B10")), ["10x17x26", "10x19x26"]);
    let kings = position("international", "W:WK47:B14,19,29,31,42");
    assert_eq!(written(kings), ["47x38x20x9x36", "47x38x24x13x36"]);
}

#[test]
fn an_illegal_move_names_the_rule() {
    let table = [
        ("english", "B:W18:B9,15", "9-14", Illegality::CaptureCompulsory),
        ("english", "B:W18:B9,15", "15-19", Illegality::CaptureCompulsory),
        ("english", "B:W18:B9,15", "18-14", Illegality::NotYourPiece),
        ("english", "B:W18:B9,15", "1-5", Illegality::NoPiece),
        ("english", "B:W18,26:B15", "15x22", Illegality::JumpMustGoOn),
        ("english", "B:W30:B9,14", "9-14", Illegality::Occupied),
        ("english", "B:W30:B9", "9-5", Illegality::Unreachable),
        ("russian", "W:WK29:B22,10", "a1:f6", Illegality::JumpMustGoOn),
        ("international", "W:W32,35:B19,28,30", "35x24", Illegality::JumpMustGoOn),
        ("international", "W:W32,36:B18,28,31", "36x27", Illegality::MustTakeMost),
        ("frisian", "W:WK38,41:B42", "41x43", Illegality::MustTakeHighestValue),
    ];
    for (variant, fen, text, expected) in table {
        match position(variant, fen).parse_move(text) {
            Err(MoveError::Illegal { why, .. }) => assert_eq!(why, expected, "{fen} {text}"),
            other => panic!("{fen} {text}: {other:?}"),
        }
    }
    let error = position("english", "B:W18:B9,15").parse_move("9-14").unwrap_err();
    assert_eq!(
        error.to_string(),
        "9-14 is not legal: a capture is compulsory\n  legal moves: 15x22"
    );
}

#[test]
fn text_that_is_no_move_is_unreadable() {
    for text in
        ["", "11", "11-", "-15", "11--15", "11-33", "0-4", "a2-b3", "hello", "11-9999999999", "é-è"]
    {
        let result = Position::new(Variant::English).parse_move(text);
        assert!(matches!(result, Err(MoveError::Unreadable { .. })), "{text}: {result:?}");
    }
}

#[test]
fn a_move_played_twice_is_refused() {
    let mut game = Game::new(Variant::International);
    let mv = game.parse_move("32-28").unwrap();
    game.play(mv).unwrap();
    let before = *game.position();
    assert!(game.play(mv).is_err());
    assert_eq!((*game.position(), game.history().len()), (before, 1));
}

#[test]
fn a_frisian_king_rests_after_three_moves_while_its_side_has_a_man() {
    let play = |fen: &str, moves: &str| {
        let mut position = position("frisian", fen);
        moves
            .split(' ')
            .for_each(|text| position.play(position.parse_move(text).unwrap()).unwrap());
        position
    };
    let tired = play("W:WK50,36:BK1,15", "50-44 1-7 44-39 7-2 39-33 2-8");
    assert_eq!(legal(&tired), [(36, 31, vec![], false)]);
    let refusal = tired.parse_move("33-39");
    assert!(matches!(refusal, Err(MoveError::Illegal { why: Illegality::KingMoveLimit, .. })));
    assert!(legal(&play("W:WK50:BK1,15", "50-44 1-7 44-39 7-2 39-33 2-8")).len() > 1);
}

#[test]
fn fens_are_read_as_people_write_them() {
    let spellings = [
        "W:WK31-33:B1-2",
        " w : wk31, k32 ,K33 : b2,01 . \r\n",
        "[FEN \"W:B1,2:WK31-K33\"]",
        "\u{feff}W:WK31-33,G20:B1,2,P21:H7:F9",
        "B:W:WK31-33:B1,2",
        "?:WK31-33:B1,2,",
    ];
    for text in spellings {
        assert_eq!(position("international", text).fen(), "W:WK31,K32,K33:B1,2", "{text}");
    }
    assert_eq!(position("russian", "b:wc3,kD4:bb8,g7").fen(), "B:WK18,22:B1,8");
}

#[test]
fn a_bad_fen_names_its_fault() {
    let read = |text: &str| Position::from_fen(Variant::International, text).unwrap_err();
    assert!(
        read("W:W51:B1").to_string().contains("'51' is not a square of this board: use 1 to 50")
    );
    assert!(matches!(read("W:W20:B20"), FenError::NamedTwice(_)));
    assert!(matches!(read("W:W20-25,K22:B1"), FenError::NamedTwice(_)));
    assert!(matches!(read("W:W3:B20"), FenError::ManOnCrowningRow(_)));
    assert!(matches!(read("W:W30:B46"), FenError::ManOnCrowningRow(_)));
    for text in
        ["", "W", "W::.", "X:W30:B1", "W:W30:W31", "W:W30-20:B1", "W:W30:B1:B2", &"W".repeat(5000)]
    {
        assert!(matches!(read(text), FenError::Malformed(_)), "{text}");
    }
}

#[test]
fn the_free_board_has_no_turns_and_no_duties() {
    let mut board = FreeBoard::from(position("english", "B:W6,18,26:B15"));
    let play = |board: &mut FreeBoard, text: &str| board.play(board.parse_move(text)?);
    play(&mut board, "6-1").unwrap();
    play(&mut board, "1-5").unwrap();
    play(&mut board, "15x22").unwrap();
    assert_eq!(board.position().fen(), "W:WK5,26:B22");
    assert!(play(&mut board, "22-18").is_err() && play(&mut board, "5-14").is_err());

    let square = |number| Variant::English.square(number).unwrap();
    board.put(square(30), Piece { color: Color::Black, king: false });
    assert_eq!(board.remove(square(5)), Some(Piece { color: Color::White, king: true }));
    assert_eq!(board.position().fen(), "W:W26:B22,K30");
}

#[test]
fn each_rule_of_the_newer_variants_is_named_in_its_refusal() {
    use Illegality::*;
    let table = [
        ("italian", "W:W22,32:BK18", "22x13", ManTakesKing),
        ("italian", "W:WK30:B10,K12,K18,20,K26,K27", "30x23x16x7", MustTakeKingFirst),
        ("spanish", "W:W7:B11,K12", "7x14", MustTakeMostKings),
        ("czech", "W:W24,K29:B19,20,22", "24x15", KingMustCapture),
        ("thai", "W:WK18:B15,22", "18x25x18", Unreachable),
        ("turkish", "W:W20:BK3,12", "d6xd8", JumpMustGoOn),
        ("turkish", "W:W36:B9", "d4-d3", Unreachable),
        ("casual", "W:W22:B18,10", "22x15", JumpMustGoOn),
    ];
    for (variant, fen, text, expected) in table {
        let refusal = position(variant, fen).parse_move(text);
        let Err(MoveError::Illegal { why, .. }) = refusal else { panic!("{variant} {text}") };
        assert_eq!(why, expected, "{variant} {text}");
    }
}

#[test]
fn an_italian_king_goes_round_a_ring_the_way_that_meets_a_king_first() {
    for (fen, second) in [("W:WK30:BK26,27,18,19", 21), ("W:WK30:B26,K27,18,19", 23)] {
        let position = position("italian", fen);
        let [mv] = position.legal_moves()[..] else { panic!("{fen}") };
        assert_eq!((mv.captures().len(), position.route(mv)[1].number()), (4, second));
    }
}

#[test]
fn positions_have_the_moves_of_their_sources() {
    for line in include_str!("moves.txt").lines().filter(|line| !line.starts_with('#')) {
        let [variant, fen, expected] = line.split('|').map(str::trim).collect::<Vec<_>>()[..]
        else {
            panic!("{line}")
        };
        let written = |(from, to, captures, king): support::Plain| {
            let squares: Vec<_> = [from, to].iter().chain(&captures).map(u8::to_string).collect();
            squares.join(" ") + if king { " K" } else { "" }
        };
        let moves: Vec<_> = legal(&position(variant, fen)).into_iter().map(written).collect();
        assert_eq!(moves.join("; "), expected, "{variant} {fen}");
    }
}
