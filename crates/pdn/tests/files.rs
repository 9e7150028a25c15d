//! Real files, from the `shared` folder beside the checkout; `scripts/test` runs these where it is.

use std::{
    fs,
    path::{Path, PathBuf},
};

use damier_pdn::{Item, Options, Reader, Record, write_record};
use serde_json::Value;

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/pdn")
}

fn read(bytes: &[u8], variant: Option<&str>) -> Vec<Record> {
    let options =
        Options { variant: variant.map(|name| name.parse().unwrap()), ..Options::default() };
    Reader::new(bytes, options).map(Result::unwrap).collect()
}

fn read_file(name: &str, variant: Option<&str>) -> Vec<Record> {
    read(&fs::read(folder().join(name)).unwrap(), variant)
}

fn expected() -> serde_json::Map<String, Value> {
    serde_json::from_slice(&fs::read(folder().join("expected.json")).unwrap()).unwrap()
}

#[test]
#[ignore = "needs ../shared"]
fn shared_files_give_their_counts_with_and_without_a_variant() {
    let mut wrong = Vec::new();
    for (name, entry) in expected() {
        for variant in [entry["variant"].as_str(), None] {
            let games = read_file(&name, variant);
            let legal = games.iter().filter(|game| game.error.is_none());
            let found = [
                games.len(),
                legal.clone().count(),
                legal.map(|game| game.main_line().count()).sum(),
            ];
            if found.map(Value::from)
                != ["games", "legal_games", "plies"].map(|field| entry[field].clone())
            {
                let errors: Vec<_> =
                    games.iter().filter_map(|game| game.error.as_ref()).take(3).collect();
                wrong.push(format!("{name} as {variant:?}: {found:?}, not {entry}; {errors:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
#[ignore = "needs ../shared"]
fn shared_files_are_written_back_without_loss() {
    let annotations = |game: &Record| -> Vec<String> {
        let kept = game.body.iter().filter(|item| !matches!(item, Item::Move(_)));
        kept.map(|item| format!("{item:?}")).collect()
    };
    for (name, entry) in expected() {
        for game in
            read_file(&name, entry["variant"].as_str()).iter().filter(|game| game.error.is_none())
        {
            let (mut text, mut again) = (String::new(), String::new());
            write_record(&mut text, game);
            let [back] = &read(text.as_bytes(), None)[..] else { panic!("{name}: {text}") };
            assert!(
                back.main_line().eq(game.main_line()) && back.start == game.start,
                "{name}: {text}"
            );
            assert_eq!(annotations(back), annotations(game), "{name}");
            let is_rewritten = |name: &str| ["FEN", "GameType", "Result"].contains(&name);
            assert!(
                game.tags.iter().all(|tag| is_rewritten(&tag.0) || back.tags.contains(tag)),
                "{name}: {text}"
            );
            let carried_over = |message: &str| {
                ["kept as written", "is repeated", "contradicts the board"]
                    .iter()
                    .any(|words| message.contains(words))
            };
            assert!(
                back.warnings.iter().all(|note| carried_over(&note.message)),
                "{name}: {:?}",
                back.warnings
            );
            write_record(&mut again, back);
            assert_eq!(again, text);
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn shared_files_that_the_standard_accepts_are_parsed() {
    for file in
        fs::read_dir(folder().join("standard/succeed")).unwrap().map(|file| file.unwrap().path())
    {
        let games = read(&fs::read(&file).unwrap(), None);
        assert!(!games.is_empty(), "{file:?}");
        for error in games.iter().filter_map(|game| game.error.as_ref()) {
            assert!(
                error.message.contains("fit no variant") || error.message.starts_with("bad FEN"),
                "{file:?}: {error:?}"
            );
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn shared_files_that_the_standard_rejects_are_noted_at_their_line() {
    let table: &[(&str, u64, &str)] = &[
        ("nested_comment", 1, "do not nest"),
        ("Cat.A1", 405, "stray '.'"),
        ("abatsiev", 595, "stray '-'"),
        ("delfts", 26, "4-6 is no standard result"),
        ("40Camp.DamaInternazionaleAssoluto", 226, "without a result"),
        ("Cat.C1", 579, "has no move"),
        ("mrdrcd07", 198, "has no move"),
        ("mrdrcd08", 499, "has no move"),
    ];
    for &(name, line, words) in table {
        let games = read_file(&format!("standard/fail/{name}.pdn"), None);
        let mut notes = games.iter().flat_map(|game| &game.warnings);
        assert!(notes.any(|note| note.line == line && note.message.contains(words)), "{name}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn shared_files_with_stars_and_broken_tags_lose_no_game() {
    let [game] = &read_file("odd/star-move.pdn", None)[..] else { panic!() };
    assert_eq!(game.main_line().count(), 20);
    let african = read_file("odd/african-blitz-2024.pdn", None);
    assert_eq!((african.len(), &african[36].error), (48, &None));
    assert_eq!(african[36].tag("Noir"), Some("Diallo, Moussa"));
    let regional = read_file("odd/tournoi-regionaux.pdn", None);
    assert_eq!(regional[8].tag("Event"), Some("TOURNOI DES CHAMPIONS REGIONAUX"));
}

#[test]
#[ignore = "needs ../shared"]
fn shared_files_in_russian_code_pages_are_decoded() {
    let names = |name: &str| -> Vec<_> {
        read_file(name, None)
            .iter()
            .take(20)
            .map(|game| game.tag("White").map(String::from))
            .collect()
    };
    assert_eq!(names("russian/abatsiev-cp1251.pdn"), names("standard/fail/abatsiev.pdn"));
    assert_eq!(names("russian/ussr1947-cp866.pdn"), names("standard/succeed/ussr1947.pdn"));
}

#[test]
#[ignore = "needs ../shared"]
fn shared_italian_and_czech_archives_are_recognised() {
    // The games that are legal, and those of them that fit none of the common variants.
    let table = [
        ("odd/italian-ci98-fero.pdn", "italian", 17, 17),
        ("standard/succeed/Campionato Assoluto 2005.pdn", "italian", 52, 52),
        ("standard/succeed/mrcd2000kval.pdn", "czech", 40, 24),
        ("standard/succeed/mrcd2006.pdn", "czech", 44, 28),
        ("standard/succeed/mrcd2007.pdn", "czech", 102, 58),
    ];
    for (name, variant, legal, alone) in table {
        let count = |given, only: bool| {
            let games = read_file(name, given).into_iter().filter(|game| game.error.is_none());
            games.filter(|game| !only || game.variant.unwrap().name() == variant).count()
        };
        let found = [count(Some(variant), true), count(None, false), count(None, true)];
        assert_eq!(found, [legal, legal, alone], "{name}");
    }
}
