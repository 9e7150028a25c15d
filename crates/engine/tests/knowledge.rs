//! Endgame tables, weights, several lines and varied openings.

use std::{collections::HashSet, fs};

use damier_core::{Game, Position, Variant, draw::Counters, raw::RawGame};
use damier_engine::{
    Engine, Limits,
    eval::Weights,
    score::{WIN, plies_to_end},
};
use damier_tables::{Prober, Tables, Value};

#[test]
fn with_tables_a_won_ending_is_won_in_the_plies_announced() {
    let (dir, mut rng) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(2));
    damier_tables::build(Variant::English, 3, dir.path(), &()).unwrap();
    let tables = Tables::open(dir.path(), Variant::English).unwrap();
    let (mut engine, mut oracle) = (Engine::new(1), Prober::new(tables.clone()));
    engine.use_tables(Some(tables));
    let mut long_wins = 0;
    while long_wins < 20 {
        let [man, king, foe] = [(); 3].map(|()| rng.u8(1..=32));
        let Ok(start) = Position::from_fen(Variant::English, &format!("W:W{man},K{king}:BK{foe}"))
        else {
            continue;
        };
        let Some(Value::Win(plies @ 25..)) = oracle.probe(&start) else { continue };
        let mut game = Game::from(start);
        while game.outcome().is_none() {
            let found = engine.search(&game, Limits::depth(1), &mut ()).unwrap();
            assert_eq!(WIN - found.score.abs(), i32::from(plies) - game.history().len() as i32);
            game.play(found.best()).unwrap();
        }
        assert_eq!(game.outcome().unwrap().winner(), Some(start.turn()));
        long_wins += 1;
    }
}

#[test]
fn with_tables_three_pieces_catch_a_king_before_the_russian_counts_run_out() {
    let dir = tempfile::tempdir().unwrap();
    damier_tables::build(Variant::Russian, 4, dir.path(), &()).unwrap();
    let mut engine = Engine::new(1);
    engine.use_tables(Some(Tables::open(dir.path(), Variant::Russian).unwrap()));
    for (fen, plies) in
        [("W:W17,18,19:BK5", 53), ("W:W14,K21,32:B26", 51), ("W:WK7,K12,16:B27", 29)]
    {
        let mut game = Game::from(Position::from_fen(Variant::Russian, fen).unwrap());
        while game.outcome().is_none() {
            game.play(engine.search(&game, Limits::depth(3), &mut ()).unwrap().best()).unwrap();
        }
        assert_eq!(
            (game.outcome().unwrap().winner(), game.history().len()),
            (Some(game.start().turn()), plies)
        );
    }
}

#[test]
fn a_win_by_the_tables_that_a_count_would_cut_short_is_not_announced() {
    let dir = tempfile::tempdir().unwrap();
    damier_tables::build(Variant::English, 3, dir.path(), &()).unwrap();
    let mut engine = Engine::new(1);
    engine.use_tables(Some(Tables::open(dir.path(), Variant::English).unwrap()));
    let position = Position::from_fen(Variant::English, "W:WK29,K30:BK1").unwrap();
    for (king_moves, is_won) in [(0, true), (70, false)] {
        engine.new_game(0);
        let game = Game::resume(position, Counters::from_bits(king_moves));
        let found = engine.search(&game, Limits::depth(4), &mut ()).unwrap();
        assert_eq!(plies_to_end(found.score).is_some(), is_won);
    }
}

#[test]
fn several_lines_are_different_moves_in_order_of_score() {
    let limits = Limits { lines: 20, ..Limits::depth(6) };
    let found = Engine::new(1).search(&Game::new(Variant::English), limits, &mut ()).unwrap();
    let moves: HashSet<_> =
        found.others.iter().map(|(_, line)| line[0]).chain([found.best()]).collect();
    assert_eq!(moves.len(), 7);
    assert!(found.others.is_sorted_by_key(|(score, _)| -score) && found.score >= found.others[0].0);
}

#[test]
fn the_seed_varies_the_opening() {
    for variant in [Variant::Checkers, Variant::International] {
        let mut engine = Engine::new(1);
        let mut opening = |seed| {
            engine.new_game(seed);
            let mut game = Game::new(variant);
            for _ in 0..4 {
                game.play(
                    engine
                        .play(&game, Limits { hurry: true, ..Limits::depth(6) }, &mut ())
                        .unwrap()
                        .best(),
                )
                .unwrap();
            }
            *game.position()
        };
        assert_eq!(opening(1), opening(1));
        assert!((0..12).map(opening).collect::<HashSet<_>>().len() >= 6);
    }
}

#[test]
fn weights_that_cannot_be_used_are_refused_by_name() {
    let dir = tempfile::tempdir().unwrap();
    let (path, whole) =
        (dir.path().join("mine.bin"), Weights::built_in(Variant::English).to_bytes());
    let read = |bytes: &[u8], variant| {
        fs::write(&path, bytes).unwrap();
        Weights::read(&path, variant)
            .map(|weights| weights.to_bytes())
            .map_err(|why| why.to_string())
    };
    assert!(read(&whole, Variant::English).unwrap() == whole);
    assert!(read(&whole, Variant::Checkers).is_ok());
    assert!(read(&whole, Variant::Russian).unwrap_err().contains("are for english, not russian"));
    let version_1 = include_bytes!("../weights/frozen/english.bin");
    assert!(version_1[4..6] == [1, 0] && read(version_1, Variant::Russian).is_ok());
    assert!(read(version_1, Variant::International).unwrap_err().contains("not for the board"));
    let flipped = |at: usize| [&whole[..at], &[!whole[at]], &whole[at + 1..]].concat();
    for damaged in [vec![], whole[..5].into(), whole[..9000].into(), flipped(4), flipped(70_000)] {
        assert!(read(&damaged, Variant::English).unwrap_err().contains("mine.bin"));
    }
}

#[test]
fn weights_of_every_board_survive_their_file() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("mine.bin");
    for &variant in Variant::ALL {
        let weights = Weights::built_in(variant);
        fs::write(&path, weights.to_bytes()).unwrap();
        let mut engines = [(); 2].map(|()| Engine::new(1));
        engines[1].use_weights(Weights::read(&path, variant).unwrap());
        let [built_in, read] = engines.map(|mut engine| {
            let found = engine.search(&Game::new(variant), Limits::depth(5), &mut ()).unwrap();
            (found.score, found.line, found.nodes)
        });
        assert_eq!(built_in, read, "{variant}");
    }
}

#[test]
fn the_built_in_weights_stay_small() {
    let folders = ["weights", "weights/frozen"].map(|folder| fs::read_dir(folder).unwrap());
    let sizes = folders.into_iter().flatten().map(|file| file.unwrap().metadata().unwrap().len());
    assert!(sizes.sum::<u64>() < 12_000_000);
}
