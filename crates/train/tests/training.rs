//! The command, as a process.

use std::{fs, path::Path, process::Command};

fn train(dir: &Path, rounds: &str, threads: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_damier-train"));
    command
        .args(["english", "--games", "300", "--nodes", "40", "--rounds", rounds, "--dir"])
        .arg(dir);
    let done = command.env("RAYON_NUM_THREADS", threads).output().unwrap();
    assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
    String::from_utf8(done.stdout).unwrap()
}

#[test]
fn it_learns_and_a_resumed_run_gives_the_same_weights() {
    let [whole, resumed] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let report = train(whole.path(), "2", "2");
    let errors: Vec<f32> =
        report.split(' ').filter(|word| word.starts_with("0.")).flat_map(str::parse).collect();
    assert!(errors[1] < errors[0], "{report}");
    train(resumed.path(), "1", "1");
    assert!(train(resumed.path(), "2", "1").starts_with("round 2"));
    let weights = |dir: &Path| fs::read(dir.join("english.bin")).unwrap();
    assert!(weights(whole.path()) == weights(resumed.path()));
}
