//! The tables against published counts and a plain minimax, and their files against damage.

use std::{fs, path::Path};

use damier_core::{
    Position, Variant,
    rules::{self, Goal},
};
use damier_tables::{Prober, Summary, Tables, Value, build, verify};
use tempfile::tempdir;

fn longest_win(all: &[Summary], own: u8, other: u8) -> u16 {
    let sides =
        |table: &&Summary| [0, 1].map(|side| table.material.men[side] + table.material.kings[side]);
    all.iter()
        .filter(|table| sides(table) == [own, other])
        .map(|table| table.longest[0])
        .max()
        .unwrap()
}

fn positions(all: &[Summary], pieces: u32) -> u64 {
    all.iter()
        .filter(|table| table.material.pieces() == pieces)
        .flat_map(|table| table.results)
        .sum()
}

#[test]
#[ignore = "needs ../shared"]
fn shared_english_endings_have_the_published_counts() {
    let all = build(Variant::English, 4, tempdir().unwrap().path(), &()).unwrap();
    let path =
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/oracles/english-endgames.tsv");
    let text = fs::read_to_string(path).unwrap();
    let row = |line: &str| line.split('\t').map(|cell| cell.parse().unwrap()).collect();
    let mut expected: Vec<Vec<u64>> = text.lines().skip(1).map(row).collect();
    let ours = all.iter().map(|&Summary { material, results, longest }| {
        let counts = [material.kings[0], material.men[0], material.kings[1], material.men[1]];
        [&counts.map(u64::from)[..], &[results.iter().sum()], &results, &longest.map(u64::from)]
            .concat()
    });
    let mut ours: Vec<_> = ours.collect();
    ours.sort();
    expected.sort();
    assert_eq!(ours, expected);
    assert_eq!(positions(&all, 4), 6_209_316);
}

/// The lengths are Michel Grimminck's.
#[test]
fn international_endings_have_the_published_lengths() {
    let all = build(Variant::International, 3, tempdir().unwrap().path(), &()).unwrap();
    assert_eq!(
        [(1, 1), (2, 1), (1, 2)].map(|(own, other)| longest_win(&all, own, other)),
        [17, 23, 33]
    );
}

#[test]
#[ignore = "takes a minute"]
fn deep_international_endings_of_four_pieces() {
    let all = build(Variant::International, 4, tempdir().unwrap().path(), &()).unwrap();
    assert_eq!(
        [(2, 2), (3, 1), (1, 3)].map(|(own, other)| longest_win(&all, own, other)),
        [39, 31, 43]
    );
    assert_eq!(positions(&all, 4), 41_971_200);
}

/// 100 less the plies of a win within `depth`, the negative for a loss, else 0.
fn minimax(position: Position, depth: u32) -> i32 {
    let moves = position.legal_moves();
    if moves.is_empty() {
        return if rules::of(position.variant()).goal == Goal::BeBlocked { 100 } else { -100 };
    }
    let values = moves.iter().filter(|_| depth > 0).map(|&mv| {
        let mut after = position;
        after.play_unchecked(mv);
        let value = -minimax(after, depth - 1);
        value - value.signum()
    });
    values.max().unwrap_or(0)
}

#[test]
fn every_variant_agrees_with_minimax_and_passes_the_forward_check() {
    let mut rng = fastrand::Rng::with_seed(1);
    for &variant in Variant::ALL {
        let dir = tempdir().unwrap();
        let rules = rules::of(variant);
        if rules.king_move_limit || rules.men_step_sideways() {
            let refusal = build(variant, 3, dir.path(), &()).unwrap_err().to_string();
            assert!(refusal.starts_with(&format!("there are no tables for {variant}: ")));
            continue;
        }
        assert_eq!(
            build(variant, 3, dir.path(), &()).unwrap(),
            verify(variant, 3, dir.path(), &()).unwrap()
        );
        let (mut prober, mut decided) =
            (Prober::new(Tables::open(dir.path(), variant).unwrap()), 0);
        while decided < 30 {
            let mut piece = || {
                let king = if rules.goal != Goal::Crown && rng.bool() { "K" } else { "" };
                format!("{king}{}", rng.u8(1..=variant.square_count()))
            };
            let pieces = format!("W{},{}:B{}", piece(), piece(), piece());
            let turn = if rng.bool() { 'W' } else { 'B' };
            let Ok(position) = Position::from_fen(variant, &format!("{turn}:{pieces}")) else {
                continue;
            };
            let expected = match prober.probe(&position).unwrap() {
                Value::Win(plies @ ..=4) => 100 - i32::from(plies),
                Value::Loss(plies @ ..=4) => i32::from(plies) - 100,
                _ => 0,
            };
            assert_eq!(minimax(position, 4), expected, "{position:?}");
            decided += u32::from(expected != 0);
        }
    }
}

#[test]
fn a_damaged_file_is_refused_by_name_and_built_again() {
    let (dir, name) = (tempdir().unwrap(), "english-1m1k-0m1k.dtb");
    let (all, path) = (build(Variant::English, 3, dir.path(), &()).unwrap(), dir.path().join(name));
    let whole = fs::read(&path).unwrap();
    let flipped = |at: usize| [&whole[..at], &[!whole[at]], &whole[at + 1..]].concat();
    let other = fs::read(dir.path().join("english-0m1k-1m1k.dtb")).unwrap();
    let cuts = [0, 10, whole.len() - 1].map(|length| whole[..length].to_vec());
    for damaged in cuts.into_iter().chain([0, 4, 13, whole.len() / 2].map(flipped)).chain([other]) {
        fs::write(&path, damaged).unwrap();
        assert!(
            Tables::open(dir.path(), Variant::Checkers).err().unwrap().to_string().contains(name)
        );
        assert_eq!(build(Variant::English, 3, dir.path(), &()).unwrap(), all);
        assert_eq!(fs::read(&path).unwrap(), whole);
    }
}

#[test]
fn files_of_version_1_open() {
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/version-1");
    let fresh = build(Variant::English, 2, tempdir().unwrap().path(), &()).unwrap();
    assert_eq!(verify(Variant::English, 2, &dir, &()).unwrap(), fresh);
}
