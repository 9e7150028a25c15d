//! Every word of a file ends up in a game, a comment, a warning or an error.

use damier_core::{Game, Variant};
use damier_pdn::{Item, Note, Options, Reader, Record, write_record};
use fastrand::Rng;

fn read(text: &str) -> Vec<Record> {
    Reader::new(text.as_bytes(), Options::default()).map(Result::unwrap).collect()
}

/// Hands out words that stand nowhere else in a file.
#[derive(Default)]
struct Words(Vec<String>);

impl Words {
    /// Puts a new word for each `@`, and a new move for each `^`.
    fn fill(&mut self, pattern: &str) -> String {
        let mut text = String::new();
        for c in pattern.chars() {
            let count = self.0.len();
            let letter = |value: usize| char::from(b'k' + (value % 10) as u8);
            let word = match c {
                '@' => format!("q{}{}{}z", letter(count / 100), letter(count / 10), letter(count)),
                '^' => format!("{}-{}", 60 + count / 30, 60 + count % 30),
                _ => {
                    text.push(c);
                    continue;
                }
            };
            text.push_str(&word);
            self.0.push(word);
        }
        text
    }
}

/// All that a game holds and says, in lower case.
fn contents(game: &Record) -> String {
    let mut text = String::new();
    write_record(&mut text, game);
    text.extend(game.warnings.iter().chain(&game.error).map(|note| note.message.as_str()));
    text.to_lowercase()
}

/// The lines that a warning or an error names as skipped.
fn skipped_lines(note: &Note) -> Option<std::ops::RangeInclusive<u64>> {
    Some(note.line..=note.message.split_once("skipped to line ")?.1.parse().ok()?)
}

#[test]
fn every_word_of_noise_is_accounted_for() {
    let pieces: Vec<_> = "@|@|@ - @|@7|^|^|1. 32-28|1. 32-28 19-23|2.|1...|1-0|2-0|1/2|0.98-1.02|*|32-28*|(|)|{|}|[|]|\"|\
        {@}|(@)|[@]|% @|; @|# @|$1|!|.|-|[Event \"@\"]|[@ \"@\"]|[@ @ \"@\"]|[@ \"@|[\n@ \"@\"]|[Result \"@\"]|\
        [GameType \"20\"]|W:W31:B1|/FEN \"@\"/|\n|\n|\n|\n\n"
        .split('|')
        .collect();
    let mut rng = Rng::with_seed(3);
    let mut checked = 0;
    for _ in 0..40_000 {
        let mut words = Words::default();
        let parts: Vec<_> =
            (0..rng.usize(1..16)).map(|_| words.fill(rng.choice(&pieces).unwrap())).collect();
        let text = parts.join(" ").replace("\n ", "\n");
        let games = read(&text);
        // A file without any game is an error as a whole, so it must hold no plain game.
        if games.is_empty() {
            assert!(!text.starts_with("1. 32-28") && !text.starts_with("[Event"), "{text}");
            continue;
        }
        let kept: String = games.iter().map(contents).collect();
        for word in &words.0 {
            let line = 1 + text[..text.find(word).unwrap()].matches('\n').count() as u64;
            let notes = games.iter().flat_map(|game| game.warnings.iter().chain(&game.error));
            let is_skipped = notes.filter_map(skipped_lines).any(|own| own.contains(&line));
            assert!(kept.contains(word) || is_skipped, "{word} is lost from:\n{text}\n\n{kept}");
            checked += 1;
        }
    }
    assert!(checked > 100_000);
}

/// A game as a person might type it, with words in every place that can take them.
fn untidy(game: &Game, rng: &mut Rng) -> String {
    let headers = [
        "",
        "@ - @ ",
        "@ - @, 1996\n",
        "{@} ",
        "[Event \"@\"]\n",
        "@ @\n[Event \"@\"]\n[&#x00c9;@ \"@\"]\n\n",
        "[\nEvent \"@\n@\"]\n@ \"@ 7\"]\n[Site @]\n",
    ];
    let remarks = [" {@ @}", " (@ @)", " @", " [@ 7]", " % @\n", "!", "*", "\n"];
    let endings = [" *", " 2-0", " 1-1 @ @", " 0-2 {@}", " 1-0 (@)", " 0.98-1.02", " 2-0\n@ @."];
    let mut text = rng.choice(headers).unwrap().to_owned();
    for (ply, (position, mv)) in game.history().enumerate() {
        if ply % 2 == 0 {
            text += &format!(" {}.", ply / 2 + 1);
        }
        text += &format!(" {}", position.notation(mv));
        text += remarks.get(rng.usize(..3 * remarks.len())).unwrap_or(&"");
    }
    text + rng.choice(endings).unwrap() + "\n"
}

#[test]
fn untidy_games_keep_every_move_and_word() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..5_000 {
        let mut games = vec![Game::new(Variant::International); rng.usize(1..5)];
        for game in &mut games {
            for _ in 0..rng.usize(1..9) {
                game.play_unchecked(*rng.choice(game.legal_moves().iter()).unwrap());
            }
        }
        let mut words = Words::default();
        let text: String = games.iter().map(|game| words.fill(&untidy(game, &mut rng))).collect();
        let records = read(&text);
        assert_eq!(records.len(), games.len(), "{text}");
        let mut written = String::new();
        for (record, game) in records.iter().zip(&games) {
            let moves = game.history().map(|(position, mv)| (*position, mv));
            assert!(record.error.is_none() && record.main_line().eq(moves), "{text}");
            assert!(!record.body.contains(&Item::Open), "{text}");
            write_record(&mut written, record);
        }
        let written = written.to_lowercase();
        assert!(words.0.iter().all(|word| written.contains(word)), "{text}\n{written}");
    }
}
