//! What changes a player's fingerprint, and what does not.

use std::{fs, path::Path};

use damier_core::Variant;
use damier_players::{LaunchOptions, PlayerSpec};

fn fingerprint(text: &str) -> String {
    text.parse::<PlayerSpec>().unwrap().fingerprint(Variant::Checkers, &LaunchOptions::default())
}

fn write(path: &Path, content: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
    if path.extension().is_none() {
        damier_process::files::set_plain_permissions(path, true).unwrap();
    }
}

/// A player, with `@` for its folder; the files that are part of it; and files that are not.
const CASES: &[(&str, &[&str], &[&str])] = &[
    ("json,dir=@:./bot games.txt", &["bot"], &["games.txt"]),
    ("json:@/python3.11 -u @/bot.py @/calls.log", &["bot.py"], &["python3.11", "calls.log"]),
    ("json,dir=@:sh bot.script --save q.pkl net.pt", &["bot.script", "net.pt"], &["q.pkl"]),
    ("json,dir=@:./bot --model=m.json --log m.bin", &["m.json"], &["m.bin"]),
    ("json,dir=@:sh -c 'exec node bot.mjs 2> err.bin'", &["bot.mjs"], &["err.bin"]),
    ("json,dir=@:python3 -m ai.bot", &["ai/bot.py"], &["other.py"]),
    ("course,dir=@:java -Xmx1g -jar bot.jar", &["bot.jar"], &[]),
    ("course,dir=@:java Ann", &["Ann.class", "Ann$Node.class"], &["Anna.class"]),
    ("course,dir=@:java -cp out:lib.jar ai.Ann", &["out/ai/Ann.class", "lib.jar"], &[]),
    ("hub,dir=@,book=open.txt:./scan hub", &["scan", "open.txt"], &[]),
    ("python,dir=@,weights=w.txt,log=l.txt:bot:Bot", &["bot.py", "w.txt"], &["l.txt"]),
    ("python,dir=@:ai:Bot", &["ai/__init__.py", "ai/search.py"], &["ai/games.csv"]),
    ("python:@/sub/bot.py:Bot", &["sub/bot.py"], &[]),
    ("engine:weights=@/mine.dat", &["mine.dat"], &[]),
];

#[test]
#[cfg_attr(windows, ignore = "its programs are Unix's")]
fn fingerprints_follow_code_and_weights_alone() {
    for &(player, parts, others) in CASES {
        let folder = tempfile::tempdir().unwrap();
        let player = player.replace('@', folder.path().to_str().unwrap());
        parts.iter().for_each(|part| write(&folder.path().join(part), "old"));
        let original = fingerprint(&player);
        for other in others {
            write(&folder.path().join(other), "written in a game");
            assert_eq!(fingerprint(&player), original, "{player}: {other}");
        }
        for part in parts {
            write(&folder.path().join(part), "new");
            assert_ne!(fingerprint(&player), original, "{player}: {part}");
            write(&folder.path().join(part), "old");
            assert_eq!(fingerprint(&player), original, "{player}: {part} as it was");
        }
    }
}

#[test]
fn fingerprints_follow_options_but_not_names() {
    assert_eq!(fingerprint("engine:name=a,level=3"), fingerprint("engine,NAME=b:level=3"));
    assert_eq!(fingerprint("json,name=a:./bot"), fingerprint("json:./bot"));
    assert_ne!(fingerprint("engine:name=a,depth=3"), fingerprint("engine:name=a,depth=4"));
    assert_ne!(fingerprint("json:./bot 1,name=a"), fingerprint("json:./bot 1,name=b"));
}
