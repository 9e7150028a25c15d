//! Which variant a game is read as, and how each is written.

use damier_core::{Color, Game, Outcome, Reason, Variant, rules};
use damier_pdn::{GameResult, Options, Reader, Record, write_game, write_record};

fn read_as(text: &str, variant: Option<Variant>) -> Vec<Record> {
    let options = Options { variant, ..Options::default() };
    Reader::new(text.as_bytes(), options).map(Result::unwrap).collect()
}

fn read(text: &str) -> Record {
    read_as(text, None).remove(0)
}

/// The variant's name, if the game can be played.
fn name(game: &Record) -> Option<&'static str> {
    game.variant.filter(|_| game.error.is_none()).map(Variant::name)
}

fn clean(game: &Record) -> String {
    let mut text = String::new();
    write_record(&mut text, game);
    text
}

fn random_game(variant: Variant, seed: u64) -> Game {
    let (mut game, mut rng) = (Game::new(variant), fastrand::Rng::with_seed(seed));
    while let Some(&mv) = rng.choice(game.legal_moves().iter())
        && game.history().len() < 200
    {
        game.play_unchecked(mv);
    }
    game
}

fn untagged(game: &Game) -> String {
    let mut text = String::new();
    damier_pdn::write_moves(&mut text, game, "*\n\n");
    text
}

#[test]
fn each_game_type_has_its_numbering_notation_and_results() {
    let table = [
        ("22,W,8,8,N2,1", "italian", "1. 21-17 12-15 2. 23-19 11-14 3. 19x12", "1-0"),
        ("24,W,8,8,N1,1", "spanish", "1. 10-14 23-19 2. 14x23 28x19", "1-0"),
        ("28,W,8,8,N1,1", "portuguese", "1. 10-14 23-19 2. 14x23 28x19", "1-0"),
        ("29,W,8,8,A0,0", "czech", "1. c3-d4 f6-e5 2. d4xf6", "1-0"),
        ("31", "thai", "1. 25-22 7-11 2. 22-18 11-15 3. 18x11", "1-0"),
        ("30,W,8,8,A0,0", "turkish", "1. a3-a4 a6-a5 2. a4xa6xa8", "1-0"),
        ("27,W,12,12,N2,0", "canadian", "1. 43-37 30-36 2. 49-43", "2-0"),
        ("41,W,10,8,A0,0", "spantsiretti", "1. i3-j4 j6-i5", "1-0"),
    ];
    for (game_type, variant, moves, result) in table {
        let spelled = moves.replace('x', "-");
        let game = read(&format!("[GameType \"{game_type}\"] {spelled} 2-0"));
        assert_eq!((name(&game), &game.warnings), (Some(variant), &vec![]), "{:?}", game.error);
        let (number, moves) = (&game_type[..2], moves.replace("xa6", ""));
        let expected = format!("[GameType \"{number}\"]\n[Result \"{result}\"]\n\n{moves} *\n\n");
        assert_eq!(clean(&game), expected);
    }
}

#[test]
fn a_game_from_a_position_keeps_its_variant_start_and_winner() {
    for &variant in Variant::ALL {
        let whole = random_game(variant, 1);
        let mut game = Game::from(*whole.history().nth(7).unwrap().0);
        whole.history().skip(7).take(3).for_each(|(_, mv)| game.play(mv).unwrap());
        let mut text = String::new();
        write_game(&mut text, &[], &game, Some(Outcome::loss(Color::White, Reason::Time)));
        let once = read(&text);
        for back in [&once, &read(&clean(&once))] {
            assert_eq!(back.game(usize::MAX).unwrap().position(), game.position(), "{text}");
            assert_eq!(back.result(), Some(GameResult::Win(Color::Black)), "{text}");
        }
    }
}

#[test]
fn a_variant_tag_never_overrules_the_variant_that_a_game_is_written_in() {
    for (&variant, &other) in
        Variant::ALL.iter().flat_map(|a| Variant::ALL.iter().map(move |b| (a, b)))
    {
        let game = &read_as(&format!("[Variant \"{other}\"] *"), Some(variant))[0];
        assert_eq!(read(&clean(game)).variant, Some(variant), "{}", clean(game));
    }
}

#[test]
fn variants_are_recognised_by_their_moves_unless_they_bend_another() {
    for &variant in Variant::ALL {
        let games = (0..20).map(|seed| read(&untagged(&random_game(variant, seed))));
        let names: Vec<_> = games.filter_map(|game| name(&game)).collect();
        assert!(!names.contains(&"casual") && !names.contains(&"poddavki"), "{variant}");
        if ["italian", "czech", "spanish", "turkish", "thai"].contains(&variant.name()) {
            assert!(names.len() == 20 && names.contains(&variant.name()), "{variant}: {names:?}");
        }
    }
    let declined = "1. 11-15 22-18 2. 9-13 *";
    assert_eq!(name(&read(declined)), None);
    assert_eq!(name(&read(&format!("[Variant \"casual\"] {declined}"))), Some("casual"));
    assert_eq!(name(&read("W:W51:B1")), None);
}

#[test]
fn a_game_that_fits_a_common_variant_is_taken_as_that_after_any_other() {
    let games = read_as(&(untagged(&random_game(Variant::Czech, 1)) + "1. c3-d4 *"), None);
    assert_eq!([name(&games[0]), name(&games[1])], [Some("czech"), Some("russian")]);
    assert!(games[0].warnings[0].message.contains("taken as czech"));
    assert!(games[1].warnings[0].message.ends_with("czech"));
}

#[test]
fn a_variant_tag_with_other_words_gives_way_to_the_moves() {
    let game = |tag| name(&read(&format!("[Variant \"{tag}\"] 1. 32-28 19-23 2. 28x19 *")));
    assert_eq!([game("Turkish stroke"), game("Turkish draughts")], [Some("international"), None]);
}

#[test]
fn game_type_23_is_english_only_as_py_draughts_writes_it() {
    let american = read("[GameType \"23\"] [Variant \"American checkers\"] 1. 22-18 11-15 1-0");
    assert_eq!(name(&american), Some("english"));
    assert_eq!(american.result(), Some(GameResult::Win(Color::White)));
    let owner = Variant::ALL.iter().copied().find(|&variant| rules::of(variant).game_type == 23);
    for (text, winner) in [
        ("23\"] 1. 11-15", Color::Black),
        ("23,B,8,8,N1,0\"] [Variant \"Pool checkers\"] 1. 11-15", Color::Black),
        ("23,W,8,8,A0,0\"] 1. c3-d4", Color::White),
    ] {
        let game = read(&format!("[GameType \"{text} 1-0"));
        assert_eq!((game.variant, game.unsupported), (owner, owner.is_none()), "{text}");
        for game in [&game, &read(&clean(&game))] {
            assert_eq!(game.result(), owner.map(|_| GameResult::Win(winner)), "{text}");
        }
    }
}

#[test]
fn a_thai_game_whose_first_mover_is_called_black_has_its_colours_swapped() {
    let tags = "[GameType \"31,B,8,8,N2,0\"] [Black \"First\"] [White \"Second\"]";
    for fen in ["", "[FEN \"B:W1-8:B25-32\"]"] {
        let game = read(&clean(&read(&format!("{tags} {fen} 1. 25-22 7-11 1-0"))));
        assert_eq!(game.start.unwrap(), *Game::new(Variant::Thai).start());
        assert_eq!(game.result(), Some(GameResult::Win(Color::White)));
        assert_eq!((game.tag("White"), game.main_line().count()), (Some("First"), 2));
    }
}
