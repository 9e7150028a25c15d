//! Opening books: building them, playing from them, and refusing bad ones.

use std::{collections::HashSet, fs, path::PathBuf};

use damier::{Game, Variant};
use damier_engine::book::Book;
use tempfile::TempDir;

use super::*;

/// Three games with 9-13, which no engine would choose, one with 11-15, and one of another variant.
const GAMES: &str = r#"[GameType "21"] [Result "1/2-1/2"] 1. 9-13 22-18 2. 10-15 1/2-1/2
[GameType "21"] [Result "1/2-1/2"] 1. 9-13 22-18 2. 12-16 1/2-1/2
[GameType "21"] 1. 9-13 24-20 *
[GameType "21"] 1. 11-15 23-19 *
[GameType "20"] 1. 32-28 19-23 *
"#;

struct Folder(TempDir);

impl Folder {
    fn new() -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        fs::write(folder.path("games.pdn"), GAMES).unwrap();
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, arguments: &str) -> Run {
        finish(command(arguments).current_dir(&self.0), b"")
    }

    fn json(&self, arguments: &str) -> Value {
        let run = self.run(&format!("{arguments} --json"));
        assert_eq!(run.code, 0, "{}", run.err);
        serde_json::from_str(&run.out).unwrap()
    }

    fn build(&self, arguments: &str) -> Book {
        let made = self.json(&format!("book build --out a.book {arguments}"));
        Book::read(&self.path("a.book"), made["variant"].as_str().unwrap().parse().unwrap())
            .unwrap()
    }
}

/// The moves that a book has after some moves of English draughts, with their percentages.
fn offers(book: &Book, line: &str) -> Vec<String> {
    let mut game = Game::new(Variant::English);
    line.split_whitespace().for_each(|text| game.play(game.parse_move(text).unwrap()).unwrap());
    let moves = book.moves(game.position());
    moves.iter().map(|known| format!("{} {:.0}", known.mv, 100.0 * known.share)).collect()
}

#[test]
fn a_book_from_games_has_their_moves_by_frequency_and_result() {
    let folder = Folder::new();
    let run = folder.run("book build --pdn games.pdn --out a.book");
    assert_in_order(&run.err, &["games.pdn:5", "international", "1 of 5 games are left out"]);
    let book = folder.build("--pdn games.pdn");
    assert_eq!(offers(&book, ""), ["9-13 75", "11-15 25"]);
    assert_eq!(offers(&book, "9-13"), ["22-18 67", "24-20 33"]);
    let book = folder.build("--pdn games.pdn --min-games 2");
    assert_eq!((offers(&book, ""), book.move_count()), (vec!["9-13 100".into()], 2));
    assert_eq!(folder.build("--pdn games.pdn --plies 1").position_count(), 1);

    let won = "[GameType \"20\"] [Result \"2-0\"] 1. 32-28 2-0\n[GameType \"20\"] [Result \"0-2\"] 1. 31-26 0-2";
    fs::write(folder.path("won.pdn"), won).unwrap();
    let moves = folder.build("--pdn won.pdn").moves(Game::new(Variant::International).position());
    assert_eq!((moves[0].mv.to_string(), moves[0].share), ("32-28".into(), 0.75));
}

#[test]
fn a_search_drops_the_blunders_of_games_and_goes_on_past_them() {
    let folder = Folder::new();
    // 21-17 gives a man away: 14x21 ends on the edge.
    fs::write(folder.path("games.pdn"), "1. 9-14 21-17 *").unwrap();
    let (line, blunder) = ("9-14", "21-17");
    let unchecked = folder.build("--pdn games.pdn --variant english");
    assert_eq!(offers(&unchecked, line), [format!("{blunder} 100")]);
    let checked = folder.build("--pdn games.pdn --variant english --positions 40 --depth 6");
    let moves = offers(&checked, line);
    assert!(!moves.is_empty() && !moves.concat().contains(blunder), "{moves:?}");
    assert!(checked.position_count() >= 40 && unchecked.position_count() < 20);
}

#[test]
fn a_searched_book_is_the_same_on_any_number_of_cores() {
    let folder = Folder::new();
    for variant in ["russian", "canadian", "turkish"] {
        let build = |jobs| {
            folder.build(&format!("--variant {variant} --positions 30 --nodes 2000 --jobs {jobs}"))
        };
        let book = build(1);
        assert!(book.position_count() >= 30 && book == build(3), "{variant}");
    }
}

#[test]
fn a_bad_book_is_refused_by_name_wherever_it_is_given() {
    let folder = Folder::new();
    let whole = folder.build("--pdn games.pdn").to_bytes();
    let changed = |at: usize| {
        let mut bytes = whole.clone();
        bytes[at] ^= 2;
        bytes
    };
    let cuts = (0..whole.len()).map(|length| whole[..length].to_vec());
    for bytes in cuts.chain((0..whole.len()).map(changed)) {
        fs::write(folder.path("bad.book"), bytes).unwrap();
        assert!(Book::read(&folder.path("bad.book"), Variant::English).is_err());
    }
    let table = [
        (whole[..whole.len() - 9].to_vec(), "english", "cut short"),
        (changed(4), "english", "version 3"),
        (GAMES.into(), "english", "no opening book"),
        (whole.clone(), "russian", "for english, not for russian"),
    ];
    for (bytes, variant, cause) in table {
        fs::write(folder.path("bad.book"), bytes).unwrap();
        for arguments in ["match engine:book=bad.book random", "analyse --book bad.book"] {
            let run = folder.run(&format!("{arguments} --variant {variant}"));
            assert_ne!(run.code, 0);
            assert_in_order(&run.err, &["bad.book: ", cause]);
        }
    }
}

#[test]
fn a_build_that_cannot_succeed_leaves_the_files_alone() {
    let folder = Folder::new();
    let book = folder.build("--pdn games.pdn").to_bytes();
    let table = [
        ("--pdn games.pdn --out games.pdn", "the --out file too"),
        ("--pdn games.pdn --out a.book --variant thai", "no game that can be used"),
        ("--pdn games.pdn --out a.book --min-games 9", "9 or more"),
        ("--pdn missing.pdn --out a.book", "cannot read missing.pdn"),
        ("--out missing/a.book", "cannot write missing/a.book"),
    ];
    for (arguments, cause) in table {
        let run = folder.run(&format!("book build {arguments}"));
        assert!(run.code != 0 && run.err.contains(cause), "{}", run.err);
    }
    assert_eq!(fs::read(folder.path("a.book")).unwrap(), book);
    assert_eq!(fs::read_to_string(folder.path("games.pdn")).unwrap(), GAMES);
}

#[test]
fn a_match_has_a_book_only_when_asked() {
    let folder = Folder::new();
    folder.build("--pdn games.pdn --min-games 2");
    let first_moves = |player: &str, file: &str| {
        folder.json(&format!(
            "match {player} {player} --games 8 --seed 1 --max-plies 4 --pdn {file}"
        ));
        let pdn = fs::read_to_string(folder.path(file)).unwrap();
        let firsts = pdn.lines().filter_map(|line| line.strip_prefix("1. ")?.split(' ').next());
        firsts.map(String::from).collect::<HashSet<_>>()
    };
    assert_eq!(first_moves("engine:depth=4,book=a.book", "1.pdn"), HashSet::from(["9-13".into()]));
    let searches = |player: &str| {
        let report =
            folder.json(&format!("match {player} random --max-plies 2 --pdn {}.pdn", player.len()));
        assert_eq!(report["games"][0]["plies"], 2);
        fs::read_to_string(folder.path(&format!("{}.pdn", player.len()))).unwrap().contains("%eval")
    };
    assert!(searches("engine") && !searches("engine:book=yes"));
}

#[test]
fn the_built_in_books_offer_many_lines_and_an_answer_to_every_first_move() {
    for variant in [Variant::Checkers, Variant::English, Variant::International] {
        let book = Book::built_in(variant).unwrap();
        let mut lines = vec![Game::new(variant)];
        for &mv in lines[0].legal_moves().iter() {
            let mut game = lines[0].clone();
            game.play(mv).unwrap();
            assert!(!book.moves(game.position()).is_empty(), "{variant} {mv}");
        }
        for _ in 0..4 {
            let onward = |game: &Game| {
                let play = |known: &damier_engine::book::BookMove| {
                    let mut game = game.clone();
                    game.play(known.mv).unwrap();
                    game
                };
                book.moves(game.position()).iter().map(play).collect::<Vec<_>>()
            };
            lines = lines.iter().flat_map(onward).collect();
        }
        assert!(lines.len() >= 8, "{variant}: {}", lines.len());
    }
}

#[test]
fn against_a_person_the_engine_varies_among_the_moves_of_its_book() {
    let book = Book::built_in(Variant::English).unwrap();
    let known = book.moves(Game::new(Variant::English).position());
    // With a millisecond, a search would choose other moves too.
    let first_move = |seed| {
        let shown = typed(&format!("play engine:move-time=1ms --side second --seed {seed}"), "");
        known.iter().position(|known| shown.contains(&known.mv.to_string())).expect(&shown)
    };
    assert!((0..20).map(first_move).collect::<HashSet<_>>().len() > 1);
}

#[test]
fn analysis_marks_book_moves() {
    let folder = Folder::new();
    folder.build("--pdn games.pdn");
    let arguments = "analyse --book a.book --depth 3 --lines 7";
    let text = folder.run(arguments).out;
    assert!(text.contains("Book moves: 9-13 (75%), 11-15 (25%)\n"), "{text}");
    assert_eq!(text.matches("(book)").count(), 2);
    let found = folder.json(arguments);
    assert_eq!(
        (&found["book"][0]["move"]["to"], &found["book"][0]["share"]),
        (&13.into(), &0.75.into())
    );
    assert!(folder.run("analyse --depth 3").out.contains("Book moves"));
    assert!(!folder.run("analyse --depth 3 --book no").out.contains("Book moves"));

    fs::write(folder.path("one.pdn"), "[GameType \"21\"] 1. 9-13 22-18 2. 11-16 *").unwrap();
    let annotate = "analyse --book a.book --depth 3 --annotate --pdn one.pdn";
    let once = folder.run(annotate).out;
    assert_eq!(once.matches("(book)").count(), 2, "{once}");
    fs::write(folder.path("one.pdn"), &once).unwrap();
    assert_eq!(folder.run(annotate).out, once);
}
