//! The command, as a process. The tests named `learning_*` need PyTorch: `scripts/test learning`.

use std::{
    fs,
    path::Path,
    process::{Command, Output},
};

use damier_core::Variant;
use damier_engine::eval::Weights;
use serde_json::Value;

/// What `docs/training.md` promises, in shares of a point.
const MAX_ROUNDING_ERROR: f64 = 0.004;

fn run(dir: &Path, arguments: &str, threads: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_damier-train"));
    command.args(arguments.split(' ')).args(["--nodes", "40", "--json"]).current_dir(dir);
    command.env("RAYON_NUM_THREADS", threads).output().unwrap()
}

fn rounds(dir: &Path, arguments: &str, threads: &str) -> Vec<Value> {
    let done = run(dir, arguments, threads);
    assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
    serde_json::from_slice::<Value>(&done.stdout).unwrap()["rounds"].as_array().unwrap().clone()
}

#[test]
#[ignore = "needs PyTorch"]
fn learning_from_nothing_gains_and_a_resumed_run_gives_the_same_weights() {
    let [whole, resumed] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let first = &rounds(whole.path(), "english --games 1000 --rounds 2", "2")[0];
    assert!(first["error"].as_f64() < first["error_before"].as_f64(), "{first}");
    assert!(first["score"].as_f64().unwrap() > 0.55, "{first}");
    rounds(resumed.path(), "english --games 1000 --rounds 1", "1");
    assert_eq!(rounds(resumed.path(), "english --games 1000 --rounds 2", "1").len(), 2);
    let file = |dir: &Path, name| fs::read(dir.join("training").join(name)).unwrap();
    assert!(file(whole.path(), "english.bin") == file(resumed.path(), "english.bin"));
    assert!(file(whole.path(), "english.png").starts_with(b"\x89PNG"));
}

#[test]
#[ignore = "needs PyTorch"]
fn learning_gives_integers_that_agree_with_the_floats() {
    for choice in [
        "international",
        "russian --shape 64,0,8",
        "turkish --shape 256,32,2",
        "canadian --shape 128,16,16",
    ] {
        let dir = tempfile::tempdir().unwrap();
        let arguments = format!("{choice} --from built-in --games 200 --rounds 1");
        let error = rounds(dir.path(), &arguments, "2")[0]["rounding_error"].as_f64().unwrap();
        assert!(0.0 < error && error < MAX_ROUNDING_ERROR, "{choice}: {error}");
    }
}

#[test]
fn the_rounds_of_an_earlier_release_are_taken_as_they_are() {
    let dir = tempfile::tempdir().unwrap();
    let stored = include_bytes!("../../engine/weights/frozen/russian.bin");
    fs::write(dir.path().join("russian-1.bin"), stored).unwrap();
    rounds(dir.path(), "russian --rounds 1 --dir .", "1");
    let result = Weights::read(&dir.path().join("russian.bin"), Variant::Russian).unwrap();
    assert!(result.values() == Weights::frozen(Variant::Russian).values());
}

#[test]
fn what_cannot_be_used_is_refused_by_name() {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("mine.bin"), Weights::built_in(Variant::Pool).to_bytes()).unwrap();
    for (arguments, message) in [
        ("russian --from mine.bin", "mine.bin: these weights are for pool, not russian"),
        ("russian --shape 100,0,8", "64, 128 or 256"),
        ("russian --python no-such-python", "no-such-python: this is no Python with torch"),
    ] {
        let done = run(dir.path(), arguments, "1");
        let said = String::from_utf8_lossy(&done.stderr);
        assert!(!done.status.success() && said.contains(message), "{arguments}: {said}");
    }
}
