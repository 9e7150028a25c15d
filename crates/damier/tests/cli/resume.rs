//! `match --resume`, on files that were cut off and edited.

use std::{fs, path::PathBuf, thread, time::Duration};

use super::{tournaments::rounds, *};

/// Of cases that each start a process, every so many are tried: on Windows a start is slow.
const STRIDE: usize = if cfg!(windows) { 10 } else { 1 };

/// A match of short games, and its file.
struct Saved {
    _folder: tempfile::TempDir,
    path: PathBuf,
    arguments: String,
}

impl Saved {
    fn new(settings: &str) -> Saved {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("games.pdn");
        let arguments = format!("match {settings} --json --pdn {}", path.display());
        Saved { _folder: folder, path, arguments }
    }

    fn text(&self) -> String {
        fs::read_to_string(&self.path).unwrap_or_default()
    }

    /// The results, and what was said on stderr.
    fn run(&self, more: &str) -> (Value, String) {
        let run = run(&format!("{} {more}", self.arguments));
        assert_eq!(run.code, 0, "{}", run.err);
        (serde_json::from_str(&run.out).unwrap(), run.err)
    }
}

fn untimed(mut results: Value) -> Value {
    results["players"].as_array_mut().unwrap().iter_mut().for_each(|p| p["seconds"] = Value::Null);
    results
}

#[test]
fn a_killed_match_resumes_to_the_games_of_an_unbroken_one() {
    let settings = "engine:depth=5 engine:depth=4 greedy --games 30 --openings random:3 --jobs 2";
    let broken = Saved::new(settings);
    for at_least in [5, 20] {
        let mut child = command(&format!("{} --resume", broken.arguments)).spawn().unwrap();
        while rounds(&broken.text()).len() < at_least {
            thread::sleep(Duration::from_millis(1));
        }
        child.kill().unwrap();
        child.wait().unwrap();
    }
    let (resumed, _) = broken.run("--resume");
    assert_eq!(rounds(&broken.text()), (1..=90).collect::<Vec<_>>());
    let whole = Saved::new(settings);
    let (unbroken, _) = whole.run(&format!("--seed {}", resumed["seed"]));
    assert_eq!(untimed(resumed), untimed(unbroken));
    assert_eq!(undated(&broken.text()), undated(&whole.text()));

    let torn = &whole.text()[..whole.text().len() - 20];
    fs::write(&broken.path, torn).unwrap();
    let other = run(&format!("{} --resume", broken.arguments.replace("greedy", "random")));
    assert_eq!((other.code, broken.text().as_str()), (1, torn));
    assert_in_order(&other.err, &["cannot resume", "other players"]);
}

#[test]
fn a_game_that_is_torn_at_any_byte_is_dropped_and_that_is_said() {
    let saved = Saved::new(
        "random:name=Zoë engine:depth=1 --variant russian --fen W:W21,22,K30:B9,10,12 --max-plies 5",
    );
    let (results, _) = saved.run("--seed 4");
    let text = saved.text();
    let last = text.rfind("[Event").unwrap();
    let end_of_moves = text.trim_end_matches(['*', ' ', '\n']).len();
    for cut in (last + 1..=end_of_moves).step_by(STRIDE) {
        fs::write(&saved.path, &text.as_bytes()[..cut]).unwrap();
        let (resumed, said) = saved.run("--resume");
        let after = (&resumed["games"], undated(&saved.text()));
        assert_eq!(after, (&results["games"], undated(&text)), "cut at {cut}");
        assert!(said.contains(&format!("dropped the last {} bytes", cut - last)), "{said}");
    }
}

#[test]
fn a_resumed_file_keeps_every_byte_that_was_not_a_torn_game_of_ours() {
    const TEXTS: [&str; 9] = [
        "{Ann played well}",
        "% seen by Jan",
        "White won on time.",
        "[White \"Ann\"]\n[Black \"Jan\"]\n\n1. 32-28 19-23 2-0",
        "[Event \"Club\"]\n\n1. 11-15 23-19",
        "1. 11-15 23-19 *",
        "[Event \"Damier match\"]\n[Annotator \"Zoë\"]",
        "[Event \"Damier match\"]\n[Round \"3\"]\n[White \"somebody else",
        "{never closed",
    ];
    let matches = ["checkers", "international", "russian", "frysk"].map(|variant| {
        let saved = Saved::new(&format!("random greedy --variant {variant} --max-plies 30"));
        let (results, _) = saved.run("--games 6 --seed 2");
        (saved.text(), results, saved)
    });
    for seed in (0..200).step_by(STRIDE) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (text, results, saved) = &matches[rng.usize(..matches.len())];
        let games: Vec<_> = text.split_inclusive("*\n\n").collect();
        let whole = rng.usize(1..=4);
        let mut kept = String::new();
        for game in &games[..whole] {
            kept += &match rng.u8(..8) {
                0 => game.replace("*\n\n", "1-0\n\n"),
                1 => game.replace("*\n\n", "* {a fine game}\n\n"),
                2 => game.replace(" 2. ", " {why?} 2. "),
                3 => game.replace("[Round", "[Annotator \"Jan\"]\n[round"),
                4 => game.replace("Damier match", "Class of 2026"),
                _ => game.to_string(),
            };
            if rng.u8(..3) == 0 {
                kept += &format!("{}\n\n", TEXTS[rng.usize(..TEXTS.len())]);
            }
        }
        let next = games[whole];
        let cut = &next[..rng.usize(next.find("[Result").unwrap()..next.len() - 4)];
        let mut torn = String::new();
        match rng.u8(..4) {
            0 => torn += cut,
            1 => kept += &format!("{cut}\n\n{}", TEXTS[rng.usize(..TEXTS.len())]),
            2 => kept += &format!("{cut} {{it stops here}}"),
            _ => kept.truncate(kept.trim_end().len()),
        }
        if rng.bool() {
            [kept, torn] = [kept, torn].map(|text| text.replace('\n', "\r\n"));
        }
        if rng.bool() {
            kept.insert(0, '\u{feff}');
        }
        fs::write(&saved.path, format!("{kept}{torn}")).unwrap();

        let (resumed, said) = saved.run(&format!("--games 6 --resume --jobs {}", rng.u8(1..3)));
        let after = saved.text();
        let context = format!("seed {seed}: {said}\n{after}");
        let added = after.strip_prefix(&kept).unwrap_or_else(|| panic!("{context}"));
        // A game that lacks only part of its last move may count.
        let wanted = [whole, whole + 1].map(|from| undated(&games[from..].concat()));
        assert!(wanted.contains(&undated(added.trim_start())), "{context}");
        assert_eq!((&resumed, said.contains("dropped")), (results, !torn.is_empty()), "{context}");
        assert_eq!(
            (&saved.run("--games 6 --resume").0, &saved.text()),
            (results, &after),
            "{context}"
        );
    }
}

#[test]
fn a_result_that_was_changed_counts_and_one_that_was_taken_out_is_played_again() {
    let saved = Saved::new("random greedy --max-plies 4");
    saved.run("");
    let text = saved.text().replacen("1/2-1/2", "0:1", 1).replacen("max-plies", "arbiter", 1);
    let text = text.replace("1/2-1/2", "*");
    fs::write(&saved.path, &text).unwrap();
    let (results, said) = saved.run("--resume");
    assert_eq!(results["games"][0]["winner"], 1);
    assert_eq!(results["games"][0]["reason"], "resignation");
    assert!(saved.text().starts_with(&text) && said.contains("game 2 lacks"), "{said}");
    assert_eq!(rounds(&saved.text()), [1, 2, 2]);
}

#[test]
fn a_copy_of_a_game_is_no_new_run_but_a_second_start_is() {
    let saved = Saved::new("random greedy --max-plies 4 --games 4 --seed 1");
    saved.run("");
    let text = saved.text();
    let games: Vec<_> = text.split_inclusive("*\n\n").collect();
    for (added, played) in [(games[2], 0), (&games[..2].concat(), 2)] {
        fs::write(&saved.path, format!("{text}{added}")).unwrap();
        let before = rounds(&saved.text()).len();
        saved.run("--resume");
        assert_eq!(rounds(&saved.text()).len(), before + played);
    }
}

#[test]
fn a_file_in_utf_16_goes_on_in_it() {
    let saved = Saved::new("random greedy --max-plies 4");
    saved.run("");
    let text = format!("\u{feff}{}", saved.text());
    let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(&saved.path, bytes).unwrap();
    saved.run("--resume --games 4");
    let bytes = fs::read(&saved.path).unwrap();
    let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect();
    assert_eq!(rounds(&String::from_utf16(&units).unwrap()), [1, 2, 3, 4]);
}

#[test]
#[cfg_attr(windows, ignore = "an open file cannot be replaced")]
fn a_file_that_is_saved_by_an_editor_during_the_match_gets_the_later_games() {
    let saved = Saved::new("human random --games 2");
    let mut child = command(&saved.arguments).spawn().unwrap();
    let mut keyboard = child.stdin.take().unwrap();
    keyboard.write_all(b"resign\n").unwrap();
    while !saved.text().ends_with("*\n\n") {
        thread::sleep(Duration::from_millis(1));
    }
    let edited = format!("{{Our match}}\n{}{{so far}}", saved.text());
    let copy = saved.path.with_extension("new");
    fs::write(&copy, &edited).unwrap();
    fs::rename(copy, &saved.path).unwrap();
    keyboard.write_all(b"resign\n").unwrap();
    assert!(child.wait_with_output().unwrap().status.success());
    assert!(saved.text().starts_with(&edited));
    assert_eq!(rounds(&saved.text()), [1, 2]);
}

#[test]
fn resuming_a_file_without_the_match_says_so() {
    let saved = Saved::new("random greedy --max-plies 4");
    assert_in_order(&saved.run("--resume").1, &["games.pdn", "no finished game of this match"]);
    assert_eq!(saved.run("--resume").1, "");
}

#[test]
fn a_match_saved_in_format_1_resumes() {
    let saved = Saved::new("random greedy --games 2");
    let text = include_str!("match-1.pdn");
    for kept in [text, &text[..text.len() - 30]] {
        fs::write(&saved.path, kept).unwrap();
        let (results, _) = saved.run("--resume");
        assert_eq!((&results["seed"], rounds(&saved.text())), (&1.into(), vec![1, 2]));
    }
}

#[test]
fn a_saved_game_has_its_date_site_and_time_control() {
    let table = [("", "-"), ("--clock 5m", "300"), ("--clock 10s+100ms", "10+0.1")];
    for (flag, value) in
        table.into_iter().chain([("--move-time 2s", "1/2"), ("--clock 40/5m", "40/300")])
    {
        let saved = Saved::new(&format!("random random --games 1 --max-plies 2 {flag}"));
        saved.run("");
        let text = saved.text();
        assert_in_order(&text, &["[Site \"Local\"]\n[Date", &format!("[TimeControl \"{value}\"]")]);
        assert_eq!(text.contains("{[%emt "), !flag.is_empty(), "{text}");
        let date = text.split('"').nth(5).unwrap();
        assert_eq!(date.split('.').map(str::len).collect::<Vec<_>>(), [4, 2, 2]);
    }
}
