//! The reader on small texts: untidy ones, bad ones, and seeded noise.

use damier_core::{Color, Game, Position, Variant};
use damier_pdn::{GameResult, Item, Options, Reader, Record, write_game, write_record};

fn read(bytes: impl AsRef<[u8]>) -> Vec<Record> {
    Reader::new(bytes.as_ref(), Options::default()).map(Result::unwrap).collect()
}

fn moves(game: &Record) -> String {
    game.main_line().map(|(position, mv)| position.notation(mv)).collect::<Vec<_>>().join(" ")
}

fn clean(game: &Record) -> String {
    let mut text = String::new();
    write_record(&mut text, game);
    text
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let text = "[White \"Сергей Фадеев из Москвы\"]\n[GameType \"20\"]\n\n1. 32-28 19-23 {два\nхода} 2. 28x19 14x23 1-1\n\n".repeat(2);
    let utf16 = |bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    };
    let spellings: [Vec<u8>; 11] = [
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        format!("\u{feff}{text}\u{1a}").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        encoding_rs::WINDOWS_1251.encode(&text).0.into(),
        text.replace("\n\n", "\n").into(),
        text.replace(". ", ".")
            .replace("32-28", "32 - 28")
            .replace("28x19", "28 X 19")
            .replace("14x23", "14:23")
            .into(),
        text.replace("White", "WHITE").replace("GameType ", "gametype\t").into(),
        text.replace("1-1", "1 : 1").replace("19-23", "19–23\u{a0}").into(),
        text.replace("1. ", "").replace("2. ", "02. ").into(),
    ];
    let expected: Vec<_> = read(&text).iter().map(clean).collect();
    assert_eq!((expected.len(), moves(&read(&text)[1])), (2, "32-28 19-23 28x19 14x23".into()));
    for bytes in spellings {
        assert_eq!(
            read(&bytes).iter().map(clean).collect::<Vec<_>>(),
            expected,
            "{}",
            bytes.escape_ascii()
        );
    }
}

#[test]
fn the_encoding_is_found_however_late_it_shows() {
    let mut bytes = "[Event \"a\"]\n1. 32-28 *\n".repeat(20_000).into_bytes();
    bytes.extend(b"[White \"Ren\xe9 d'H\xe9rouville\"]\n1. 32-28 *");
    let games = read(bytes);
    assert_eq!(
        (games[20_000].tag("White"), games[20_000].line),
        (Some("René d'Hérouville"), 40_001)
    );
}

#[test]
fn quirks_are_taken_with_a_warning() {
    let table = [
        ("Club games, 1996-97\n[GameType \"20\"]\n32-28 *", "32-28", "above the game"),
        ("10-12 May 1996\n[GameType \"20\"]\n32-28 *", "32-28", "above the game"),
        ("[GameType \"25\"] 1. ed4 dc5 *", "e3-d4 d6-c5", "file alone"),
        (
            "[GameType \"21\"] [FEN \"B:W18,26,32:B15\"] 1. 15x22 22x31 2. 32-27 *",
            "15x31 32-27",
            "hop by hop",
        ),
        (
            "[GameType \"21\"] [FEN \"B:W6,7,14,15:B2\"] 1. 2x18 6-1 *",
            "2x11x18 6-1",
            "later moves fit",
        ),
        ("[GameType \"21\"] [FEN \"W:W2:B20.\"] 2-6 *", "2-6", "crowning row"),
        ("[Variant \"American/English\"] 1. c3-d4 b6-c5 *", "11-15 24-19", "Black at the bottom"),
        ("[GameType \"21\"] 11-15 (better than 9-13, 1-0) 22-18 *", "11-15 22-18", "hold words"),
        ("[GameType \"21\"] 11-15Resigned. 0-1", "11-15", "no move"),
        ("[GameType \"20\"]\n[Round \"1]\n32-28 *", "32-28", "closing quote"),
        ("[GameType \"20\"] [Result \"2-0\"] 32-28 0-2", "32-28", "Result tag says"),
        ("[GameType \"20\"] 1 32-28 { a { b } c } 19-23 *", "32-28 19-23", "do not nest"),
        ("[GameType \"20\"] 32-28 (32-21) *", "32-28", "kept as written"),
        ("1. c3-d4 *", "c3-d4", "taken as russian, though it also fits brazilian"),
    ];
    for (text, line, words) in table {
        let [game] = &read(text)[..] else { panic!("{text}") };
        assert_eq!((moves(game).as_str(), &game.error), (line, &None), "{text}");
        assert!(
            game.warnings.iter().any(|note| note.message.contains(words)),
            "{text}: {:?}",
            game.warnings
        );
    }
}

#[test]
fn games_are_told_apart_without_results() {
    for text in [
        "[Event \"a\"]\n32-28\n[Event \"b\"]\n31-27",
        "1. 32-28 19-23 2. 28x19\n1. 31-27",
        "[FEN \"W:W31:B1\"]\n[FEN \"W:W32:B1\"]",
    ] {
        let games = read(text);
        assert!(games.len() == 2 && games.iter().all(|game| game.error.is_none()), "{text}");
    }
}

#[test]
fn a_bad_game_is_reported_at_its_line_and_the_next_is_read() {
    let table = [
        (
            "32-28\n32-28 *",
            3,
            "ply 2, Black to move: 32-28 is not legal: there is no piece on that square; legal moves: 16-21",
        ),
        ("[FEN \"W:WK4:B13,20,32,37\"]\n4x15 *", 3, "4x15 is ambiguous"),
        ("[FEN \"W:W51:B1\"] *", 2, "'51'"),
        ("32-28 {never closed\n19-23 *", 2, "'{' is never closed"),
        ("32-28 (31-27\n19-23 *", 2, "'(' is never closed"),
        ("32-28 (some words\n19-23 *", 2, "'(' is never closed"),
        ("32-28\n19-233 *", 3, "cannot read '19-233'"),
        (&format!("32-28 {}", "(".repeat(1_000_000)), 2, "more than 100 deep"),
        (&format!("32-28 {{{}}} *", "a".repeat(3 << 20)), 2, "1 MiB"),
        (&format!("[Site \"{}\"]\n[Date \"\"]\n32-28 *", "a".repeat(3 << 20)), 2, "1 MiB"),
        (&"$1 ".repeat(200_000), 2, "more than 100000"),
        (&" ".repeat(5 << 20), 1, "4 MiB"),
    ];
    for (body, line, words) in table {
        let [bad, good] =
            &read(format!("[GameType \"20\"]\n{body}\n[GameType \"21\"]\n11-15 *"))[..]
        else {
            panic!("{words}")
        };
        let error = bad.error.as_ref().unwrap();
        assert!(error.line == line && error.message.contains(words), "{error:?}");
        assert_eq!(
            (good.number, good.line, moves(good)),
            (2, 3 + body.matches('\n').count() as u64, "11-15".into())
        );
    }
}

/// Each game's moves and comments, as they are written back on one line.
fn bodies(text: &str) -> Vec<String> {
    let body = |game: &Record| {
        assert_eq!(game.error, None, "{text}");
        clean(game).split("\n\n").nth(1).unwrap().replace('\n', " ")
    };
    read(text).iter().map(body).collect()
}

fn warns(text: &str, words: &str) -> bool {
    read(text).iter().flat_map(|game| &game.warnings).any(|note| note.message.contains(words))
}

#[test]
fn text_around_games_costs_no_game_and_is_kept() {
    let table: &[(&str, &[&str], &str)] = &[
        (
            "[GameType \"20\"]\n1. 32-28 19-23 2-0\nAnna - Jan 1. 31-27 19-23 0-2\nTom - Sue 1. 33-28 18-23 1-1",
            &["1. 32-28 19-23 *", "{Anna - Jan} 1. 31-27 19-23 *", "{Tom - Sue} 1. 33-28 18-23 *"],
            "above the game",
        ),
        (
            "Anna - Jan 1. 31-27 19-23\n2. 33-28 17-21",
            &["{Anna - Jan} 1. 31-27 19-23 2. 33-28 17-21 *"],
            "above the game",
        ),
        ("Anna - Jan, 1996 31-27 19-23", &["{Anna - Jan, 1996} 1. 31-27 19-23 *"], "above"),
        ("[GameType \"20\"]\nAnna, 1996 1.31-27 *", &["{Anna, 1996} 1. 31-27 *"], "above"),
        ("Club games [GameType \"20\"] 31-27 *", &["{Club games} 1. 31-27 *"], "above"),
        ("1-0 Anna\n1. 31-27 *", &["{1-0 Anna} 1. 31-27 *"], "above"),
        (
            "1. 31-27 19-23\nTom - Sue 1. 33-28 18-23",
            &["1. 31-27 19-23 *", "{Tom - Sue} 1. 33-28 18-23 *"],
            "without a result",
        ),
        ("1. 31-27 19-23\n1. 33-28", &["1. 31-27 19-23 *", "1. 33-28 *"], "without a result"),
        (
            "1. 32-28 19-23 White resigns\n[Event \"b\"] 31-27 *",
            &["1. 32-28 19-23 {White resigns} *", "1. 31-27 *"],
            "no move",
        ),
        (
            "1. 32-28 19-23\n\nRound 2, 1996\n[Event \"b\"] 31-27 *",
            &["1. 32-28 19-23 {Round 2, 1996} *", "1. 31-27 *"],
            "follows the moves",
        ),
        ("32-28 2-0\n\nWhite won on time.\n", &["1. 32-28 {White won on time.} *"], "last game"),
        (
            "32-28 2-0 (on time)\n[Event \"b\"] 31-27 *",
            &["1. 32-28 {(on time)} *", "1. 31-27 *"],
            "follows the result",
        ),
        (
            "1. 32-28\n[White thinks]\n19-23 [%clk 1:00] *",
            &["1. 32-28 {[White thinks]} 19-23 {[%clk 1:00]} *"],
            "square brackets",
        ),
        ("1. 32-28 19-23 2-0 2. 31-27", &["1. 32-28 19-23 *", "2. 31-27 *"], "starts at move 2"),
        ("1. 33-29 17-22 0.98-1.02", &["1. 33-29 17-22 *"], "0.98-1.02 is no standard result"),
        ("1. 33-29 17-22 0,52-1,48", &["1. 33-29 17-22 *"], "0,52-1,48 is no standard result"),
        ("[Result \"4-6\"] 33-29 0-0", &["1. 33-29 {0-0} *"], "Result tag says"),
    ];
    for &(text, expected, words) in table {
        assert_eq!(bodies(text), expected);
        assert!(warns(text, words), "{text}");
    }
}

#[test]
fn a_star_marks_an_only_move_where_the_game_goes_on() {
    let table: &[(&str, &[&str])] = &[
        ("1. 9-14 22-18* 2. 5-9 24-20 1/2-1/2", &["1. 9-14 22-18 $7 2. 5-9 24-20 *"]),
        ("1. 9-14 22-18 * 2. 11-16 *", &["1. 9-14 22-18 $7 2. 11-16 *"]),
        ("9-14!*\n22-18* {a} (23-19*) 1-0", &["1. 9-14! $7 22-18 $7 {a} (1... 23-19 $7) *"]),
        ("1. 9-14 22-18*\n1. 11-15*", &["1. 9-14 22-18 *", "1. 11-15 *"]),
        ("9-14*[Event \"b\"] 11-15 * 9-13 *", &["1. 9-14 *", "1. 11-15 *", "1. 9-13 *"]),
    ];
    for &(text, expected) in table {
        assert_eq!(bodies(&format!("[GameType \"21\"]\n{text}")), expected);
    }
}

#[test]
fn a_broken_tag_costs_at_most_that_tag() {
    let table = [
        ("[&#x00c9;lo \"1900\"]", Some(("X00c9Lo", "1900"))),
        ("[Type de jeu \"20\"]", Some(("TypeDeJeu", "20"))),
        ("[Date: \"1996.01.02\"]", Some(("Date", "1996.01.02"))),
        ("[2nd \"a\"]", Some(("Tag2nd", "a"))),
        ("[\nEvent \"Open\"]", Some(("Event", "Open"))),
        ("[Event\r\n\"Open\"\r\n]", Some(("Event", "Open"))),
        ("[Event \"Open \n  1996\"]", Some(("Event", "Open 1996"))),
        ("[Event \"Open\" [Round \"2\"]", Some(("Round", "2"))),
        ("[Event \"Open", Some(("Event", "Open"))),
        ("Date \"1996.01.02\"]", None),
        ("[1900]", None),
        ("[]", None),
        ("[", None),
    ];
    for (broken, tag) in table {
        for first in ["", "[White \"A\"]\n"] {
            let text = format!("31-27 *\n{first}{broken}\n[Black \"B\"]\n1. 32-28 *");
            let [_, game] = &read(&text)[..] else { panic!("{text}") };
            assert_eq!((moves(game).as_str(), game.tag("Black")), ("32-28", Some("B")), "{text}");
            match tag {
                Some((name, value)) => assert_eq!(game.tag(name), Some(value), "{text}"),
                None => assert_eq!(game.body[0], Item::Comment(broken.into()), "{text}"),
            }
        }
    }
    assert_eq!(bodies("[Round \"1] 1. 32-28 *\n[Round \"2\" 1. 31-27 *").len(), 2);
}

#[test]
fn the_winner_is_named_and_written_as_the_game_type_has_it() {
    let american = "[GameType \"23\"] [Variant \"American checkers\"]";
    let table = [
        (
            format!("{american} [Result \"1-0\"] [FEN \"W:W26:B23\"] 1. 26x19 1-0"),
            Color::White,
            "0-1",
        ),
        (format!("{american} 1. 22-18 0-1"), Color::Black, "1-0"),
        ("[GameType \"21\"] 1. 11-15 2-0".into(), Color::Black, "1-0"),
        ("[GameType \"20\"] 1. 32-28 1-0".into(), Color::White, "2-0"),
        ("[GameType \"25\"] 1. c3-d4 0-2".into(), Color::Black, "0-1"),
    ];
    for (text, winner, written) in table {
        let game = &read(&text)[0];
        let back = &read(clean(game))[0];
        assert_eq!([game.result(), back.result()], [Some(GameResult::Win(winner)); 2], "{text}");
        assert_eq!((back.tag("Result"), game.warnings.len()), (Some(written), 0), "{text}");
    }
}

#[test]
fn a_result_that_contradicts_the_board_is_noted() {
    let table = [
        (20, "0-2", true),
        (20, "1-1", true),
        (20, "2-0", false),
        (20, "*", false),
        (98, "2-0", true),
        (98, "0-2", false),
    ];
    for (game_type, result, contradicts) in table {
        let text =
            format!("[GameType \"{game_type}\"] [Result \"{result}\"] [FEN \"W:W33:B29\"] 33x24 *");
        assert_eq!(warns(&text, "contradicts the board"), contradicts, "{text}");
    }
}

#[test]
fn a_list_of_fens_is_a_list_of_positions() {
    let text = "Shots\nW:W33:B29 # easy\n\n# next\nb:b1:w50.\n\"?:W46:B5\"\nW:W99:B1\nW31:B2\n[FEN \"W:W32:B1\"]\nW:W28:B23\n1. 28x19 2-0";
    let options = Options { variant: Some(Variant::International), ..Options::default() };
    let found: Vec<_> = Reader::new(text.as_bytes(), options)
        .map(Result::unwrap)
        .map(|game| match &game.error {
            Some(error) => format!("{}: {}", error.line, &error.message[..7]),
            None => format!("{} {}", game.start.unwrap().fen(), moves(&game)).trim().into(),
        })
        .collect();
    let expected = [
        "W:W33:B29",
        "B:W50:B1",
        "W:W46:B5",
        "7: bad FEN",
        "8: bad FEN",
        "W:W32:B1",
        "W:W28:B23 28x19",
    ];
    assert_eq!(found, expected);
    assert_eq!(read("W:Wc3:Bd6")[0].variant, Some(Variant::Russian));
    assert_eq!(bodies("W: Wim\nB: Bob\n1. 32-28 *"), ["{W: Wim} {B: Bob} 1. 32-28 *"]);
}

#[test]
fn move_numbers_are_kept() {
    let table = [
        ("20\"] [FEN \"W:W32:B1\"] 45. 32-28 1-6 28-22", "45. 32-28 1-6 46. 28-22 *"),
        ("20\"] [FEN \"B:W32:B1\"] 45. ... 1-6 (1-7) 32-28", "45... 1-6 (45... 1-7) 46. 32-28 *"),
        ("20\"] [FEN \"B:W32:B1\"] 1-6 46. 32-28", "45... 1-6 46. 32-28 *"),
        ("21\"] [FEN \"W:W32:B1\"] 45... 32-28 1-6", "45... 32-28 46. 1-6 *"),
        ("50\"] 45... 12-15 21-17", "45... 12-15 46. 21-17 *"),
        ("20\"] 7. 32-28 /FEN \"W:W32:B1\"/\n1. 32-27", "7. 32-28 /FEN \"W:W32:B1\"/ 1. 32-27 *"),
    ];
    for (text, expected) in table {
        let [game] = &read(format!("[GameType \"{text} *"))[..] else { panic!("{text}") };
        assert!(clean(game).ends_with(&format!("\n{expected}\n\n")), "{}", clean(game));
    }
}

#[test]
fn a_variant_that_damier_lacks_is_parsed_and_named() {
    let [game] = &read("[GameType \"50,W,8,8,N2,1\"]\n1.21-17 {x} 12-15 1-0")[..] else { panic!() };
    assert!(game.unsupported && game.error.as_ref().unwrap().message.contains("'50'"));
    assert_eq!(
        clean(game),
        "[GameType \"50,W,8,8,N2,1\"]\n[Result \"1-0\"]\n\n1. 21-17 {x} 12-15 *\n\n"
    );
}

#[test]
fn annotations_are_written_back() {
    let text = "% top\n[GameType \"20\"]\n32-28!? $3 {[%clk 1:55:21]} 19-23(?) (18-23 38-32 (37-32)) /FEN \"W:W28:B23\"/ 28-19 2-0 {end}";
    let expected = "[GameType \"20\"]\n[Result \"2-0\"]\n\n{top} 1. 32-28!? $3 {[%clk 1:55:21]} 19-23(?) (1... 18-23 2. 38-32 (2. 37-32))\n/FEN \"W:W28:B23\"/ 2. 28x19 {end} *\n\n";
    assert_eq!(clean(&read(text)[0]), expected);
    assert_eq!(read(text)[0].game(usize::MAX).unwrap().position().fen(), "B:W19:B");
}

#[test]
fn a_recorded_game_goes_on_past_a_draw() {
    let text =
        format!("[GameType \"20\"] [FEN \"W:WK47:BK1\"] {} *", "47-41 1-6 41-47 6-1 ".repeat(5));
    assert_eq!(read(text)[0].main_line().count(), 20);
}

#[test]
fn random_games_with_awkward_names_read_back() {
    let mut rng = fastrand::Rng::with_seed(1);
    for &variant in Variant::ALL.iter().cycle().take(1000) {
        let mut game = Game::new(variant);
        while let Some(&mv) =
            rng.choice(game.legal_moves().iter()).filter(|_| game.history().len() < 300)
        {
            game.play_unchecked(mv);
        }
        let name: String = (0..rng.usize(..8))
            .filter_map(|_| rng.choice("\"\\]{}[ né\n".chars().collect::<Vec<_>>()))
            .collect();
        let mut text = String::new();
        write_game(&mut text, &[("White", &name)], &game, game.outcome());
        let [back] = &read(&text)[..] else { panic!("{text}") };
        assert!(
            back.main_line().eq(game.history().map(|(position, mv)| (*position, mv))),
            "{text}"
        );
        assert_eq!(
            (back.tag("White"), back.variant, back.warnings.len()),
            (Some(name.replace('\n', " ").as_str()), Some(variant), 0)
        );
    }
}

#[test]
fn noise_never_panics_and_what_passes_is_written_back() {
    let pieces: Vec<_> = "32-28|19-23|28x19|14x23|11-15|22-18|15x22|c3-d4|ed4|f6:e5|a3b4|1.|2...|1-0|1/2|*|(|)|{|}|[|]|\"|\\|%|$1|!?|-|x|:|.|,|0|99|K|W|B|é|½|\0|\n|\r| | | |\
        [Event \"|\"]\n|[GameType \"21\"]|[FEN \"|W:W31-50:B1-20|?:WK4:B13,20,32,37|4x15|/FEN \"|\"/|[Result \"4-6\"]|4-6"
        .split('|')
        .collect();
    let mut rng = fastrand::Rng::with_seed(2);
    let mut passed = 0;
    for _ in 0..100_000 {
        let text: String =
            (0..rng.usize(1..14)).filter_map(|_| rng.choice(&pieces).copied()).collect();
        let variant = *rng.choice(Variant::ALL).unwrap();
        if let Ok(position) = Position::from_fen(variant, &text) {
            assert_eq!(Position::from_fen(variant, &position.fen()), Ok(position));
        }
        if let Ok(mv) = Position::new(variant).parse_move(&text) {
            assert!(Position::new(variant).legal_moves().contains(&mv));
        }
        let mut bytes = text.into_bytes();
        if rng.u8(..8) == 0 {
            let at = rng.usize(..bytes.len());
            bytes[at] = rng.u8(..);
        }
        for game in read(&bytes).iter().filter(|game| game.error.is_none()) {
            let back = read(clean(game));
            let count = |game: &Record| {
                game.body.iter().filter(|item| matches!(item, Item::Comment(_))).count()
            };
            assert!(
                back.len() == 1 && moves(&back[0]) == moves(game) && count(&back[0]) == count(game),
                "{}\n{}",
                bytes.escape_ascii(),
                clean(game)
            );
            passed += 1;
        }
    }
    assert!(passed > 5_000);
}
