//! `damier selfplay`. NumPy reads its shards in `python/tests/test_selfplay.py`.

use std::{fs, path::Path};

use damier_core::Variant;

use crate::{json, run};

fn selfplay(dir: &Path, options: &str) -> String {
    format!("selfplay --out {} --nodes 1 {options}", dir.display())
}

fn shards(dir: &Path) -> Vec<Vec<u8>> {
    let paths = damier_selfplay::shard::list(dir).unwrap();
    paths.iter().map(|path| fs::read(path).unwrap()).collect()
}

#[test]
fn neither_jobs_nor_stops_change_the_shards() {
    let [whole, resumed] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let (whole, resumed) = (whole.path(), resumed.path());
    let report = json(&selfplay(whole, "--positions 67000 --jobs 1"));
    assert_eq!(report["positions"], 67_000);
    let lengths: Vec<_> = shards(whole).iter().map(Vec::len).collect();
    assert_eq!(lengths, [64 + 32 * 65_536, 64 + 32 * 1_464]);

    for options in ["--positions 500 --jobs 2", "--positions 66000 --jobs 3"] {
        json(&selfplay(resumed, options));
    }
    fs::write(resumed.join("checkers-000001.part"), "what a kill leaves").unwrap();
    assert_eq!(json(&selfplay(resumed, "--positions 67000"))["games"], report["games"]);
    assert!(shards(resumed) == shards(whole));

    // Asking for fewer takes nothing away.
    json(&selfplay(resumed, "--positions 10"));
    assert!(shards(resumed) == shards(whole));
}

#[test]
fn every_variant_gives_legal_best_moves() {
    for &variant in Variant::ALL {
        let dir = tempfile::tempdir().unwrap();
        json(&selfplay(dir.path(), &format!("--variant {variant} --positions 300")));
        let path = dir.path().join(format!("{variant}-000000.shard"));
        let (header, records) = damier_selfplay::shard::read(&path).unwrap();
        assert_eq!((header.settings.variant, records.len()), (variant, 300));
        for record in records {
            let moves = record.position.legal_moves();
            let is_best = |mv: &&_| damier_selfplay::Record::ends(**mv) == record.best;
            assert_eq!(moves.iter().filter(is_best).count(), 1, "{variant}: {record:?}");
        }
    }
}

#[test]
fn another_run_and_a_cut_shard_are_refused_by_name() {
    let dir = tempfile::tempdir().unwrap();
    json(&selfplay(dir.path(), "--positions 100"));
    let (path, before) = (dir.path().join("checkers-000000.shard"), shards(dir.path()));
    let refusal = |options| {
        let run = run(&selfplay(dir.path(), options));
        assert!(run.code != 0 && run.err.contains("checkers-000000.shard"), "{}", run.err);
        run.err
    };
    assert!(refusal("--seed 5").contains("played with --seed 0"));
    assert!(refusal("--variant thai").contains("played with --variant checkers"));
    assert_eq!(shards(dir.path()), before);
    for length in [0, 30, 1000] {
        fs::write(&path, &before[0][..length]).unwrap();
        assert!(refusal("").contains("cut short"));
    }
}
