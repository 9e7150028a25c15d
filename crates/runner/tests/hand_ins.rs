//! Hand-ins as students send them, built by real compilers in the real sandbox.
#![cfg(target_os = "linux")]

use std::{
    fs,
    io::{Cursor, Write},
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
    sync::LazyLock,
    time::Duration,
};

use damier_players::{DEFAULT_MEMORY, LaunchOptions, PlayerSpec, Sandbox};
use damier_referee::clock::TimeControl;
use damier_runner::contest::{Builder, ContestError, Entry, HandIn, HandIns, Status};
use tempfile::TempDir;
use zip::{ZipWriter, write::SimpleFileOptions};

const PYTHON: &str = include_str!("../../../examples/json/random_player.py");
const JAVA: &str = include_str!("../../../examples/json/RandomPlayer.java");
const CPP: &str = include_str!("../../../examples/json/random_player.cpp");
const RUST: &str = include_str!("../../../examples/json/random_player.rs");
const NODE: &str = include_str!("../../../examples/json/random_player.mjs");
const COURSE: &str = include_str!("../../../examples/course/random_player.py");
const COURSE_STATE: &str = include_str!("../../../examples/course/state.py");
const C: &str = r#"#include <stdio.h>
#include <string.h>
int main(void) {
    static char line[1 << 16];
    while (fgets(line, sizeof line, stdin)) {
        char *moves = strstr(line, "\"legalMoves\":[{");
        if (moves) printf("{\"type\":\"move\",%.*s}\n", (int)strcspn(moves + 15, "}"), moves + 15);
        fflush(stdout);
    }
}
"#;

fn zip<B: AsRef<[u8]>>(files: &[(&str, B)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

struct Class(TempDir);

impl Class {
    fn new() -> Class {
        Class(tempfile::tempdir().unwrap())
    }

    fn put(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join("in").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    fn builder(&self) -> Builder {
        static SANDBOX: LazyLock<Sandbox> =
            LazyLock::new(|| Sandbox::new(DEFAULT_MEMORY, "python3").unwrap());
        Builder {
            folder: self.0.path().join("builds"),
            variant: "checkers".parse().unwrap(),
            clock: TimeControl::Clock {
                base: Duration::from_secs(300),
                increment: Duration::ZERO,
                moves: None,
            },
            launch: LaunchOptions { sandbox: Some(SANDBOX.clone()), ..Default::default() },
        }
    }

    fn prepare(&self, path: &Path) -> Entry {
        self.builder().prepare(&HandIn::at(path).unwrap()).unwrap()
    }

    fn send<B: AsRef<[u8]>>(&self, files: &[(&str, B)]) -> Entry {
        self.prepare(&self.put("ann.zip", zip(files)))
    }

    fn find(&self) -> HandIns {
        HandIns::find(&self.0.path().join("in"), &[]).unwrap()
    }
}

#[track_caller]
fn plays(entry: &Entry, ending: &str) {
    assert_eq!(entry.status, Status::Ok, "{:?}\n{}", entry.message, entry.log);
    let player = entry.player.as_ref().unwrap();
    assert!(player.text.ends_with(ending), "{}", player.text);
    assert_eq!(player.text.parse::<PlayerSpec>().unwrap().kind, player.kind);
}

#[track_caller]
fn fails(entry: &Entry, status: Status, words: &str) {
    let message = entry.message.clone().unwrap_or_default();
    assert!(entry.status == status && message.contains(words), "{:?}: {message}", entry.status);
    assert!(entry.player.is_none());
}

fn names(found: &HandIns) -> Vec<String> {
    let name = |it: &HandIn| format!("{}#{}", it.name, it.number.as_deref().unwrap_or(""));
    found.all.iter().map(name).collect()
}

#[test]
fn java_in_a_package_with_a_wrong_file_name_and_an_old_encoding() {
    let source = format!("package ai.ann;\n{JAVA}").replace('\n', "\r\n");
    let source = [b"// r\xe9alis\xe9 \xe0 l'\xe9cole\r\n", source.as_bytes()].concat();
    let entry = Class::new().send(&[
        ("My Bot\\src\\RandomPlayer (1).java", &source[..]),
        ("__MACOSX/My Bot/._RandomPlayer.java", b"\0\x05"),
        ("report.pdf", b"%PDF"),
    ]);
    plays(&entry, ":java -cp . ai.ann.RandomPlayer");
}

#[test]
fn cpp_with_c_a_test_and_a_stale_binary() {
    let main = format!("extern \"C\" int seven();\nint number = seven();\n{CPP}");
    plays(
        &Class::new().send(&[
            ("a/b/my ai.cpp", main.as_bytes()),
            ("a/b/seven.c", b"int seven() { int new = 7; return new; } // int main() {}"),
            ("a/b/test_ai.cpp", b"int main() {}"),
            ("a/b/bot", b"\xcf\xfa\xed\xfe"),
        ]),
        ":./bot",
    );
}

#[test]
fn rust_and_javascript() {
    let class = Class::new();
    plays(&class.prepare(&class.put("Ann Smith.rs", RUST)), ":./bot");
    plays(&class.prepare(&class.put("Bob.JS", NODE)), ":node bot.js");
}

#[test]
fn a_makefile_rebuilds_a_stale_binary_and_leaves_no_setuid_bit() {
    let class = Class::new();
    let outside = class.put("outside", "");
    fs::set_permissions(&outside, fs::Permissions::from_mode(0o600)).unwrap();
    let rule = "ai: ai.c\r\n\tcc -o ai ai.c\r\n\t-chmod u+s ai\r\n\tln -s";
    let makefile = format!("{rule} {} link\r\n", outside.display());
    let entry = class.send(&[("Makefile", &*makefile), ("ai.c", C), ("ai", "\x7fELF old")]);
    plays(&entry, ":./ai");
    let home = class.builder().folder.join(entry.player.unwrap().digest.unwrap());
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o7777;
    assert_eq!([mode(&home.join("program/ai")), mode(&outside)], [0o755, 0o600]);
}

#[test]
fn the_protocol_is_found_even_if_the_guess_is_wrong() {
    let class = Class::new();
    let entry = class.send(&[("ai.py", COURSE), ("state.py", COURSE_STATE)]);
    plays(&entry, ":python3 ai.py");
    assert!(entry.player.unwrap().text.starts_with("course,"));
    let misleading = format!("# SEND-MOVE-TO-SERVER\n{}", PYTHON.replace('"', "'"));
    let entry = class.send(&[("ai.py", misleading)]);
    assert!(entry.player.unwrap().text.starts_with("json,"));
}

#[test]
fn the_lines_that_an_ambiguous_entry_is_shown_work() {
    let class = Class::new();
    let mut files = vec![("one.c", C.to_owned()), ("two.py", PYTHON.into())];
    let entry = class.send(&files);
    fails(&entry, Status::BuildFailed, "several entry points");
    let message = entry.message.unwrap();
    let choices: Vec<_> = message.split("with\n").skip(1).collect();
    assert_eq!(choices.len(), 2);
    for (lines, ending) in choices.iter().zip([":./bot", ":python3 two.py"]) {
        files.truncate(2);
        files.push(("damier.toml", lines.trim_end_matches("or ").into()));
        plays(&class.send(&files), ending);
    }
    plays(&class.send(&[("main.py", PYTHON), ("train.py", "print(1)")]), "main.py");
}

#[test]
fn a_manifest_as_windows_saves_it() {
    let class = Class::new();
    let with = |manifest| class.send(&[("Damier.TOML", manifest), ("a.py", PYTHON), ("b.c", C)]);
    let entry =
        with("\u{feff}run = 'python a.py'\r\nname = 'Deep, Purple'\r\nprotocol = 'JSON'\r\n");
    plays(&entry, ":python3 a.py");
    assert_eq!(entry.name, "Deep, Purple");
    plays(&with("run = './b'"), ":./b");
    fails(&with("\nrnu = 'x'"), Status::BuildFailed, "line 2: unknown field `rnu`");
    fails(&with("protocol = 'hub'"), Status::BuildFailed, "not 'hub'");
    fails(&with("build = 'frobnicate'"), Status::BuildFailed, "frobnicate");
    fails(&with("run = 'frobnicate'"), Status::SmokeFailed, "frobnicate");
}

#[test]
fn failures_have_their_logs_and_no_students_name() {
    let class = Class::new();
    let entry = class.prepare(&class.put("Zelda.c", "int main() { return missing; }"));
    fails(&entry, Status::BuildFailed, "undeclared");
    let crashed = class.prepare(&class.put("Zelda.py", "input()\n1 / 0"));
    fails(&crashed, Status::SmokeFailed, "as a json player");
    assert!(entry.log.contains("bot.c:1") && crashed.log.contains("ZeroDivisionError"));
    assert!(!(entry.log + &crashed.log).contains("Zelda"));
    fails(&class.send(&[("report.pdf", "")]), Status::BuildFailed, "found no program");
}

#[test]
fn an_agent_needs_a_python_with_the_package() {
    let class = Class::new();
    let python = class.put("python", "#!/bin/sh\nexec python3 -I -S \"$@\"\n");
    fs::set_permissions(&python, fs::Permissions::from_mode(0o755)).unwrap();
    let launch = LaunchOptions { python: python.display().to_string(), ..Default::default() };
    let agent = class.put("ann.py", include_str!("../../../examples/first_agent.py"));
    let result = Builder { launch, ..class.builder() }.prepare(&HandIn::at(&agent).unwrap());
    assert!(matches!(result, Err(ContestError::MissingTool { .. })), "{result:?}");
}

#[test]
fn a_build_is_kept_by_its_content_and_an_unfinished_one_is_made_again() {
    let class = Class::new();
    let ann = class.prepare(&class.put("ann.py", PYTHON));
    let home = class.builder().folder.join(ann.player.clone().unwrap().digest.unwrap());
    let mark = home.join("program/mark");
    fs::write(&mark, "").unwrap();
    let copy = class.put("bob/x/ai.py", PYTHON.replace('\n', "\r\n"));
    let bob = class.prepare(&copy);
    assert!(mark.exists());
    fs::remove_file(home.join("entry.json")).unwrap();
    plays(&class.prepare(&copy), "bot.py");
    assert!(!mark.exists());

    let spaced = class.prepare(&class.put("cy.py", PYTHON.replace("    ", "\t")));
    let other = class.prepare(&class.put("di.py", PYTHON.replace("moves", "all")));
    let Builder { variant, launch, .. } = class.builder();
    let print = |entry: &Entry| entry.player.as_ref().unwrap().fingerprint(variant, &launch);
    assert!(print(&ann) == print(&bob) && print(&ann) != print(&spaced));
    assert!(ann.source_digest == spaced.source_digest && ann.source_digest != other.source_digest);
}

#[test]
fn downloads_are_grouped_by_student() {
    let class = Class::new();
    let moodle = zip(&[
        ("hw/Zoe\u{308} Li_11_assignsubmission_file_/bot.zip", &zip(&[("x/ai.py", PYTHON)])[..]),
        ("hw/Zoe\u{308} Li_11_assignsubmission_onlinetext_/onlinetext.html", b""),
        ("hw/Al Wu_12_assignsubmission_file/bot.rar", b""),
        ("hw/Al Wu_13_assignsubmission_file_notes.pdf", b""),
    ]);
    let download = class.put("moodle.zip", moodle);
    class.put("canvas/kimjo_LATE_4401_9001_ai-1.py", format!("import helper\n{PYTHON}"));
    class.put("canvas/kimjo_LATE_4401_9002_helper-2.py", "");
    class.put("ann/bot.py", "");
    class.put("ann/net_100_200_a.bin", "");
    class.put("ann.zip", zip(&[("run_100_a.py", ""), ("run_200_b.py", "")]));
    class.put("grades.xlsx", "");
    class.put(".DS_Store", "");
    let found = class.find();
    let expected =
        ["Al Wu (12)#12", "Al Wu (13)#13", "ann#", "ann.zip#", "kimjo#4401", "Zoë Li#11"];
    assert_eq!(names(&found), expected);
    assert_eq!(found.ignored, ["grades.xlsx"]);
    let prepare = |index: usize| class.builder().prepare(&found.all[index]).unwrap();
    fails(&prepare(0), Status::Unreadable, "send a zip");
    plays(&prepare(4), "ai.py");
    plays(&prepare(5), "bot.py");

    let in_zip = |path: &Path| names(&HandIns::find(path, &[]).unwrap());
    assert_eq!(in_zip(&download), [expected[0], expected[1], expected[5]]);
    assert_eq!(in_zip(&class.put("a.zip", zip(&[("Jo Ng_123_ai.c", "")]))), ["Jo Ng#123"]);
    let plain = zip(&[("class/al.py", ""), ("class/bo/ai.c", "")]);
    assert_eq!(in_zip(&class.put("b.zip", plain)), ["al#", "bo#"]);
}

#[test]
fn paths_and_links_that_lead_outside_are_refused() {
    let class = Class::new();
    let outside = class.put("outside.py", PYTHON);
    let absolute = class.0.path().join("escaped.py").display().to_string();
    for path in ["../escaped.py", "a/../../escaped.py", "..\\escaped.py", &absolute] {
        fails(&class.send(&[("bot.py", PYTHON), (path, "")]), Status::Unreadable, "leads outside");
    }
    let linking_to = |target: &str| {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        zip.add_symlink("bot.py", target, SimpleFileOptions::default()).unwrap();
        zip.start_file("real.txt", SimpleFileOptions::default()).unwrap();
        zip.write_all(PYTHON.as_bytes()).unwrap();
        class.prepare(&class.put("link.zip", zip.finish().unwrap().into_inner()))
    };
    fails(&linking_to("../outside.py"), Status::Unreadable, "leads outside");
    fails(&linking_to(outside.to_str().unwrap()), Status::Unreadable, "leads outside");
    plays(&linking_to("real.txt"), "bot.py");

    let folder = class.put("bob/.venv/pyvenv.cfg", "").ancestors().nth(2).unwrap().to_owned();
    symlink(&outside, folder.join(".venv/python")).unwrap();
    symlink(&outside, folder.join("bot.py")).unwrap();
    fails(&class.prepare(&folder), Status::Unreadable, "'bot.py' leads outside");
}

#[test]
fn broken_and_oversized_hand_ins_are_refused() {
    let class = Class::new();
    let refused = |bytes: Vec<u8>, words| {
        fails(&class.prepare(&class.put("ann.zip", bytes)), Status::Unreadable, words);
    };
    let good = zip(&[("bot.py", PYTHON)]);
    refused(good[..good.len() / 2].into(), "cannot be read");
    refused((0..3).fold(good.clone(), |inner, _| zip(&[("a.zip", inner)])), "3 deep");
    refused(zip(&[("a", ""), ("a/b.py", "")]), "cannot be one");
    let mut encrypted = good;
    let directory = memchr::memmem::find(&encrypted, b"PK\x01\x02").unwrap();
    encrypted[directory + 8] |= 1;
    refused(encrypted, "encrypted");

    let copies = |bytes: Vec<u8>, count: usize| {
        let mut one = zip::ZipArchive::new(Cursor::new(zip(&[("a", bytes)]))).unwrap();
        let mut many = ZipWriter::new(Cursor::new(Vec::new()));
        for name in 0..count {
            many.raw_copy_file_rename(one.by_index_raw(0).unwrap(), name.to_string()).unwrap();
        }
        many.finish().unwrap().into_inner()
    };
    refused(copies(vec![0; 1 << 20], 257), "256 MiB");
    refused(copies(Vec::new(), 10_001), "10000 files");
    assert!(!class.builder().folder.exists());
}

#[test]
fn cargo_a_java_makefile_a_python_package_and_imports_in_js() {
    let class = Class::new();
    let cargo = "[package]\nname = 'ai'\nedition = '2021'";
    plays(&class.send(&[("x/Cargo.toml", cargo), ("x/src/main.rs", RUST)]), "target/release/ai");
    let makefile = "all:\n\tjavac -d out src/*.java";
    let java = [("makefile", makefile), ("src/RandomPlayer.java", JAVA)];
    plays(&class.send(&java), "./out RandomPlayer");
    let main = format!("from . import helper\n{PYTHON}");
    let package = [("x/ai/__init__.py", ""), ("x/ai/helper.py", ""), ("x/ai/play.py", &main)];
    plays(&class.send(&package), "-m ai.play");
    let main = format!("import './helper.js';\n{NODE}");
    plays(&class.send(&[("play.js", &*main), ("helper.js", "")]), "node play.js");
}
