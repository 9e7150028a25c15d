//! `match --resume` with other players, or other versions of them.

use std::{collections::BTreeSet, fs, path::PathBuf, thread, time::Duration};

use super::*;

/// A folder with the file of a match.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Folder {
        Folder(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    fn pdn(&self) -> String {
        self.text("games.pdn")
    }

    fn write(&self, text: impl AsRef<[u8]>) {
        fs::write(self.path("games.pdn"), text).unwrap();
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = command(&format!("match {arguments} --json --pdn games.pdn --resume"));
        command.current_dir(&self.0);
        command
    }

    /// The results, and what was said on stderr.
    fn resume(&self, arguments: &str) -> (Value, String) {
        let run = finish(&mut self.command(arguments), b"");
        assert_eq!(run.code, 0, "{arguments}: {}", run.err);
        (serde_json::from_str(&run.out).unwrap(), run.err)
    }

    fn names(&self) -> Vec<String> {
        let name = |entry: std::io::Result<fs::DirEntry>| entry.unwrap().file_name();
        let names = fs::read_dir(&self.0).unwrap().map(|e| name(e).into_string().unwrap());
        names.collect::<BTreeSet<_>>().into_iter().collect()
    }
}

fn games(pdn: &str) -> Vec<&str> {
    pdn.split_inclusive("*\n\n").collect()
}

fn count(results: &Value) -> usize {
    results["games"].as_array().unwrap().len()
}

/// The first four plies of a game.
fn opening(game: &str) -> Vec<&str> {
    game.split_once("\n\n").unwrap().1.split_whitespace().take(6).collect()
}

const FORMATS: [&str; 3] = ["", "--format gauntlet", "--format swiss --rounds 3"];
const FIVE: &str = "random greedy random:name=ann random:name=bob random:name=cem";

#[test]
fn a_late_entrant_plays_only_its_own_games_wherever_it_stands() {
    for format in FORMATS {
        for (games_each, place) in [(1, 1), (2, 3), (3, 5), (4, 2)] {
            let settings =
                format!("{format} --games {games_each} --openings random:4 --max-plies 12");
            let folder = Folder::new();
            let (first, _) = folder.resume(&format!("{FIVE} {settings} --seed 3"));
            let before = folder.pdn();
            let mut players: Vec<_> = FIVE.split(' ').collect();
            players.insert(place, "greedy:name=late");
            let arguments = format!("{} {settings} --jobs 2", players.join(" "));
            let (results, said) = folder.resume(&arguments);
            let after = folder.pdn();
            let added = games(after.strip_prefix(&before).unwrap());
            assert!(!added.is_empty() && added.iter().all(|game| game.contains("\"late\"")));
            assert_eq!(count(&results), count(&first) + added.len(), "{arguments}");
            assert!(said.contains("joining late: late"), "{said}");
            assert_eq!((folder.resume(&arguments).0, folder.pdn()), (results, after));
        }
    }
}

#[test]
fn a_player_can_be_left_out_and_the_games_can_grow_in_every_format() {
    for format in FORMATS {
        let settings = format!("{format} --openings random:4 --max-plies 12");
        let folder = Folder::new();
        let (first, _) = folder.resume(&format!("{FIVE} {settings} --games 1 --seed 5"));
        let before = folder.pdn();
        let (more, _) = folder.resume(&format!("{FIVE} {settings} --games 4"));
        let grown = folder.pdn();
        assert_eq!((count(&more), games(&grown).len()), (4 * count(&first), 4 * count(&first)));
        assert!(games(&before).iter().all(|game| grown.contains(game)));

        let four = FIVE.replace(" random:name=ann", "");
        let (fewer, said) = folder.resume(&format!("{four} {settings} --games 4"));
        assert!(said.contains("left out: ann"), "{said}");
        assert!(games(&grown).iter().all(|game| folder.pdn().contains(game)));
        assert_eq!(fewer["players"].as_array().unwrap().len(), 4);
        assert!(format.contains("swiss") || folder.pdn() == grown);
    }
}

#[test]
fn a_changed_player_replays_its_games_alone_in_every_format() {
    for (format, games_each) in FORMATS.into_iter().flat_map(|format| [(format, 1), (format, 2)]) {
        let arguments =
            format!("{FIVE} {format} --games {games_each} --openings random:4 --seed 8");
        let folder = Folder::new();
        let (first, _) = folder.resume(&arguments);
        let before = folder.pdn();
        let changed = arguments.replace("random:name=bob", "greedy:name=bob");
        let (results, said) = folder.resume(&changed);
        assert_in_order(&said, &["bob has changed", "games.replaced-1.pdn"]);
        let (old, kept): (Vec<_>, Vec<_>) =
            games(&before).into_iter().partition(|game| game.contains("\"bob\""));
        assert_eq!(folder.text("games.replaced-1.pdn"), old.concat());
        let after = folder.pdn();
        let (new, others): (Vec<_>, Vec<_>) =
            games(&after).into_iter().partition(|game| game.contains("\"bob\""));
        assert_eq!((others, new.len(), count(&results)), (kept, old.len(), count(&first)));
        assert!(old.iter().zip(new).all(|(old, new)| opening(old) == opening(new)));
        assert_eq!(folder.resume(&changed), (results, String::new()));
    }
}

const BOT: &str = "while read line; do echo nonsense; done\n";

#[test]
#[cfg_attr(windows, ignore = "needs sh")]
fn a_changed_program_is_noticed_and_the_journal_gives_back_its_faults() {
    let folder = Folder::new();
    fs::write(folder.path("bot.sh"), BOT).unwrap();
    let arguments = "'json:sh bot.sh' engine:depth=2 random --seed 1";
    let (results, _) = folder.resume(arguments);
    assert!(results["games"][0]["message"].as_str().unwrap().contains("nonsense"));
    assert_in_order(&folder.pdn(), &["{[%eval ", "] [%depth 2] [%emt 0:00:0"]);
    assert_eq!(folder.resume(arguments), (results.clone(), String::new()));

    let journal = folder.text("games.pdn.journal");
    assert!(journal.lines().all(|line| line.starts_with("{\"version\":1,")));
    let before = folder.pdn();
    fs::write(folder.path("games.pdn.journal"), &journal[..40]).unwrap();
    let (bare, _) = folder.resume(arguments);
    for (field, with) in ["winner", "reason", "plies"].iter().zip([&results; 3]) {
        assert!((0..6).all(|game| bare["games"][game][field] == with["games"][game][field]));
    }
    assert_eq!(folder.pdn(), before);

    fs::write(folder.path("bot.sh"), BOT.replace("nonsense", "rubbish")).unwrap();
    let (_, said) = folder.resume(arguments);
    assert!(said.contains("sh bot.sh has changed") && said.contains("4 games"), "{said}");
    assert_eq!(games(&folder.text("games.replaced-1.pdn")).len(), 4);
    let (again, _) = folder.resume(arguments);
    assert!(again["games"][0]["message"].as_str().unwrap().contains("rubbish"));
}

#[test]
#[cfg_attr(windows, ignore = "needs sh")]
fn a_void_game_has_no_result_and_is_not_played_again() {
    let folder = Folder::new();
    let arguments = "'json,name=a:sh -c :' 'json,name=b:sh -c :'";
    let (results, _) = folder.resume(arguments);
    let before = folder.pdn();
    assert_in_order(&before, &["[Result \"*\"]", "[Termination \"void\"]"]);
    assert_eq!(
        (folder.resume(arguments), folder.pdn()),
        ((results, String::new()), before.clone())
    );
    folder.write(before.replacen("[Result \"*\"]", "[Result \"1-0\"]", 1));
    assert_eq!(folder.resume(arguments).0["games"][0]["winner"], 0);
}

#[test]
fn the_two_files_keep_every_byte() {
    let arguments = "random greedy random:name=bob --games 2 --max-plies 9 --seed 6";
    let folder = Folder::new();
    folder.resume(arguments);
    let text = folder.pdn();
    for seed in 0..100 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut kept = String::from(["", "Our match\n", "% Zoë's\n\n"][rng.usize(..3)]);
        let mut whole = kept.clone();
        let mut moved = String::new();
        for game in games(&text) {
            let edited = match rng.u8(..8) {
                0 => game.replace("*\n\n", "1/2-1/2 {agreed}\n\n\n"),
                1 => game.replace("*\n\n", "*\n{a fine game,\n\nZoë says}\n\n"),
                2 => game.replace(" 2. ", " {why?\n\n} 2. "),
                3 => game.replace("[Round", "[Annotator \"Jan\"]\n[round"),
                4 if whole.ends_with("*\n\n") => format!("{{look at this one}}\n{game}"),
                5 if game.contains("\"bob\"") => game.replace("1/2-1/2", "*"),
                _ => game.into(),
            };
            *(if game.contains("\"bob\"") { &mut moved } else { &mut kept }) += &edited;
            whole += &edited;
            if let Some(apart) =
                ["{an aside}\n\n", "[Event \"Club\"]\n\n1. 11-15 *\n\n"].get(rng.usize(..6))
            {
                kept += apart;
                whole += apart;
            }
        }
        let line_end = ["\n", "\r\n", "\r"][rng.usize(..3)];
        let encoding = rng.u8(..4);
        let encode = |text: &str, mark: &str| -> Vec<u8> {
            let text = text.replace('\n', line_end);
            match encoding {
                0 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
                1 => text.chars().map(|c| c as u8).collect(),
                2 => format!("{mark}{text}").into(),
                _ => text.into(),
            }
        };
        let folder = Folder::new();
        folder.write(encode(&whole, "\u{feff}"));
        let (results, said) = folder.resume(&arguments.replace("random:name", "greedy:name"));
        let context = format!("seed {seed}: {said}\n{whole}");
        let read = |name| fs::read(folder.path(name)).unwrap();
        assert!(read("games.replaced-1.pdn") == encode(&moved, ""), "{context}");
        let after = read("games.pdn");
        // The games that stand at the end may be put in order with the new ones.
        let pieces = kept.split_inclusive("*\n\n").map(|piece| encode(piece, ""));
        let mut rest = &after[..];
        for piece in pieces {
            let piece = &piece[if encoding == 0 { 2 } else { 0 }..];
            let at = rest.windows(piece.len()).position(|window| window == piece);
            rest = &rest[at.unwrap_or_else(|| panic!("{context}")) + piece.len()..];
        }
        assert_eq!(count(&results), 6, "{context}");
    }
}

#[test]
fn a_move_that_is_killed_at_any_moment_loses_nothing_and_copies_nothing() {
    let arguments = "random greedy random:name=bob --games 40 --max-plies 9 --seed 6";
    let changed = arguments.replace("random:name", "greedy:name");
    let whole = Folder::new();
    whole.resume(arguments);
    let before = whole.pdn().replace(" 2. ", " {why?} 2. ");
    whole.write(&before);
    let started = std::time::Instant::now();
    let (results, _) = whole.resume(&changed);
    let time: Duration = started.elapsed();
    let moved = whole.text("games.replaced-1.pdn");
    for step in 0..=30 {
        let folder = Folder::new();
        folder.write(&before);
        if step == 30 {
            // The moment between the two steps.
            fs::write(folder.path("games.replaced-1.pdn"), &moved).unwrap();
        } else {
            let mut child = folder.command(&changed).spawn().unwrap();
            thread::sleep(time * step / 30);
            child.kill().unwrap();
            child.wait().unwrap();
        }
        let both = folder.pdn() + &folder.text("games.replaced-1.pdn");
        assert!(games(&before).iter().all(|game| both.contains(game)));
        assert_eq!(folder.resume(&changed).0, results);
        assert_eq!(undated(&folder.pdn()), undated(&whole.pdn()));
        assert_eq!(folder.text("games.replaced-1.pdn"), moved);
        assert_eq!(folder.names(), ["games.pdn", "games.pdn.journal", "games.replaced-1.pdn"]);
    }
}

#[test]
fn games_that_share_a_line_are_not_moved() {
    let folder = Folder::new();
    folder.resume("random greedy random:name=bob --max-plies 4");
    let text = folder.pdn().replace("*\n\n[", "* [");
    folder.write(&text);
    let run = finish(&mut folder.command("random greedy greedy:name=bob --max-plies 4"), b"");
    assert!(run.code == 1 && run.err.contains("shares a line"), "{}", run.err);
    assert_eq!(folder.pdn(), text);
}

/// Written in format 1, with `--games 3 --openings random:4 --max-plies 8 --seed 1`.
const FORMAT_1: &str = include_str!("match-1-three.pdn");

#[test]
fn format_1_counts_as_unchanged_and_keeps_its_openings() {
    let settings = "--openings random:4 --max-plies 8";
    let table = [
        ("random greedy random:name=bob --games 3", 9),
        ("random greedy random:name=bob --games 4", 12),
        ("random:name=late random greedy random:name=bob --games 3", 18),
        ("random random greedy random:name=bob greedy:name=x --games 4", 40),
        ("random:name=bob greedy random --games 3", 9),
        ("random random:name=bob --games 3", 3),
    ];
    for (players, total) in table {
        for played in [5, 7, 9] {
            let before = games(FORMAT_1)[..played].concat();
            let folder = Folder::new();
            folder.write(&before);
            let arguments = format!("{players} {settings}");
            let (results, said) = folder.resume(&arguments);
            let after = folder.pdn();
            assert!(after.starts_with(&before) && !said.contains("changed"), "{arguments}: {said}");
            assert_eq!((count(&results), &results["seed"]), (total, &1.into()));
            assert!(total < 9 || games(&after).len() == total, "{arguments}\n{after}");
            for (pair, first) in [("1", 0), ("2", 6)].into_iter().filter(|(_, at)| *at < played) {
                let tag = format!("[Pair \"{pair}\"]");
                let mut new = games(&after).into_iter().filter(|game| game.contains(&tag));
                assert!(new.all(|game| opening(game) == opening(games(FORMAT_1)[first])));
            }
            assert_eq!((folder.resume(&arguments).0, folder.pdn()), (results, after));
        }
    }
}

#[test]
fn games_of_format_1_go_with_the_version_that_followed_them() {
    let folder = Folder::new();
    folder.write(FORMAT_1);
    let arguments = "random greedy random:name=bob --games 4 --openings random:4 --max-plies 8";
    folder.resume(arguments);
    let changed = arguments.replace("random:name", "greedy:name");
    let (results, _) = folder.resume(&changed);
    assert_eq!((games(&folder.text("games.replaced-1.pdn")).len(), count(&results)), (8, 12));
    assert_eq!(folder.resume(&changed), (results, String::new()));
}
