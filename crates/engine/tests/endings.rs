//! The built-in endings and table files in play, under the draw rules.

use std::{collections::HashMap, path::Path};

use damier_core::{
    Game, Move, Position, Variant,
    raw::{RawGame, RawPosition},
};
use damier_engine::{
    Analysis, Engine, Generation, Limits,
    score::{TABLE_WIN, plies_to_end},
};
use damier_tables::{BuiltIn, Prober, Tables, Value};

fn game(variant: Variant, fen: &str) -> Game {
    Game::from(Position::from_fen(variant, fen).unwrap())
}

fn search(game: &Game, depth: u32) -> Analysis {
    Engine::with_memory(1, 1 << 16).search(game, Limits::depth(depth), &mut ()).unwrap()
}

fn built(variant: Variant, pieces: u32, dir: &Path) -> std::sync::Arc<Tables> {
    damier_tables::build(variant, pieces, dir, &()).unwrap();
    Tables::open(dir, variant).unwrap()
}

/// The game without its history, after a move.
fn after(game: &Game, mv: Move) -> Game {
    let mut next = Game::resume(*game.position(), game.counters());
    next.play_unchecked(mv);
    next
}

fn value(position: &Position) -> Option<Value> {
    BuiltIn::of(position.variant())?.probe(position, &mut 0)
}

/// White's kings against Black's, with White to move, won by the tables in at least so many plies.
fn won_ending(variant: Variant, kings: [usize; 2], least: u16, rng: &mut fastrand::Rng) -> Game {
    loop {
        let mut king = || format!("K{}", rng.u8(1..=variant.square_count()));
        let [white, black] =
            kings.map(|count| Vec::from_iter((0..count).map(|_| king())).join(","));
        if let Ok(position) = Position::from_fen(variant, &format!("W:W{white}:B{black}"))
            && matches!(value(&position), Some(Value::Win(plies)) if plies >= least)
        {
            return Game::from(position);
        }
    }
}

/// Whether White wins within so many plies, by a minimax over all moves in which `Game` judges.
fn white_wins(game: &Game, plies: u32, known: &mut HashMap<(u64, u64, u32), bool>) -> bool {
    if let Some(outcome) = game.outcome() {
        return outcome.winner() == Some(damier_core::Color::White);
    }
    let is_white = game.position().turn() == damier_core::Color::White;
    let is_in_reach = match value(game.position()) {
        Some(Value::Win(least)) => is_white && u32::from(least) <= plies,
        Some(Value::Loss(least)) => !is_white && u32::from(least) <= plies,
        _ => false,
    };
    let key = (game.position().key(), game.counters().to_bits(), plies);
    if !is_in_reach || known.contains_key(&key) {
        return is_in_reach && known[&key];
    }
    let moves = game.legal_moves();
    let mut results = moves.iter().map(|&mv| white_wins(&after(game, mv), plies - 1, known));
    let wins = if is_white { results.any(|wins| wins) } else { results.all(|wins| wins) };
    known.insert(key, wins);
    wins
}

/// Plays White at depth 6 against the longest defence, and gives the plies of a win.
fn convert(mut game: Game) -> Option<usize> {
    let mut engine = Engine::with_memory(1, 1 << 16);
    while game.outcome().is_none() {
        let length = |mv: &&Move| match value(after(&game, **mv).position()) {
            Some(Value::Win(plies)) => plies,
            _ => u16::MAX,
        };
        let mv = match game.history().len() % 2 {
            0 => engine.search(&game, Limits::depth(6), &mut ()).unwrap().best(),
            _ => *game.legal_moves().iter().max_by_key(length).unwrap(),
        };
        game.play(mv).unwrap();
    }
    (game.outcome()?.winner() == Some(game.start().turn())).then(|| game.history().len())
}

#[test]
fn the_endings_that_players_know_are_won_against_the_longest_defence() {
    use Variant::*;
    let mut rng = fastrand::Rng::with_seed(1);
    for (variant, kings, least, count) in [
        (Russian, [3, 1], 9, 30),
        (English, [3, 2], 31, 12),
        (Checkers, [3, 2], 31, 4),
        (Italian, [3, 2], 31, 4),
        (Casual, [2, 1], 21, 2),
        (Brazilian, [3, 1], 9, 3),
        (Pool, [3, 1], 9, 3),
        (Portuguese, [3, 1], 9, 3),
        (Czech, [3, 1], 9, 3),
        (Thai, [3, 1], 9, 3),
        (International, [4, 1], 9, 3),
        (Frisian, [3, 1], 7, 3),
    ] {
        for _ in 0..count {
            let game = won_ending(variant, kings, least, &mut rng);
            let plies = value(game.position()).and_then(Value::plies).map(usize::from);
            assert_eq!(convert(game.clone()), plies, "{:?}", game.position());
        }
    }
    assert!(convert(game(Russian, "W:WK2,K1,K25:BK14")).is_some());
}

#[test]
fn an_announced_win_holds_against_every_defence_whatever_the_count() {
    let mut rng = fastrand::Rng::with_seed(2);
    let (mut announced, mut withheld) = (0, 0);
    for variant in [Variant::Russian, Variant::Spanish, Variant::International] {
        for _ in 0..20 {
            let start = won_ending(variant, [3, 1], 7, &mut rng);
            let rules = damier_core::rules::of(variant);
            let mut counters = start.counters();
            let run = rules.limits[0].plies - rng.u16(3..25);
            counters.king_moves = run;
            let game = Game::resume(*start.position(), counters);
            let plies = value(game.position()).and_then(Value::plies).unwrap();
            match plies_to_end(search(&game, 3).score) {
                Some(plies) => {
                    assert!(white_wins(&game, plies, &mut HashMap::new()), "{game:?}");
                    announced += 1;
                }
                None => {
                    assert!(!white_wins(&game, plies.into(), &mut HashMap::new()), "{game:?}");
                    withheld += 1;
                }
            }
        }
    }
    assert!(announced >= 10 && withheld >= 5, "{announced} and {withheld}");
}

#[test]
fn first_position_is_seen_to_be_won() {
    let found = search(&game(Variant::English, "B:WK9,20:BK27,12"), 6);
    assert!(found.score < 0 && plies_to_end(found.score).is_some(), "{}", found.score);
}

#[test]
fn a_win_through_one_king_against_one_is_a_draw_in_checkers() {
    let fen = "W:WK1,K10:BK6,K13";
    assert_eq!(plies_to_end(search(&game(Variant::English, fen), 4).score), Some(35));
    assert_eq!(search(&game(Variant::Checkers, fen), 4).score, 0);
}

#[test]
fn files_serve_where_nothing_is_built_in() {
    let dir = tempfile::tempdir().unwrap();
    let tables = built(Variant::Spantsiretti, 3, dir.path());
    let (mut oracle, mut rng) = (Prober::new(tables.clone()), fastrand::Rng::with_seed(3));
    let mut engine = Engine::with_memory(1, 1 << 16);
    engine.use_tables(Some(tables));
    let (position, plies) = loop {
        let [man, other, foe] = [(); 3].map(|()| rng.u8(1..=40));
        let fen = format!("W:W{man},{other}:B{foe}");
        if let Ok(position) = Position::from_fen(Variant::Spantsiretti, &fen)
            && let Some(Value::Win(plies @ 15..)) = oracle.probe(&position)
        {
            break (position, plies);
        }
    };
    assert_eq!(value(&position), None);
    let kings = won_ending(Variant::Spantsiretti, [3, 1], 7, &mut rng);
    let kings_plies = value(kings.position()).and_then(Value::plies).unwrap();
    for (game, plies) in [(Game::from(position), plies), (kings, kings_plies)] {
        let found = engine.search(&game, Limits::depth(2), &mut ()).unwrap();
        assert_eq!(plies_to_end(found.score), Some(plies.into()));
    }
}

#[test]
fn a_win_that_is_not_proven_yet_has_a_high_score() {
    let game = won_ending(Variant::Russian, [3, 1], 19, &mut fastrand::Rng::with_seed(4));
    let plies = value(game.position()).and_then(Value::plies).unwrap();
    assert_eq!(search(&game, 1).score, TABLE_WIN - i32::from(plies));
    assert_eq!(plies_to_end(search(&game, 2).score), Some(plies.into()));
}

#[test]
fn a_defence_that_repeats_a_position_for_the_third_time_spoils_the_win() {
    // White nears the win by one move, takes that back, and does both again.
    let mut rng = fastrand::Rng::with_seed(5);
    let back = |game: &Game, earlier: &Position| {
        let side = game.position().turn();
        let is_back = |mv: &&Move| {
            after(game, **mv).position().pieces::<u64>(side) == earlier.pieces::<u64>(side)
        };
        game.legal_moves().iter().find(is_back).copied()
    };
    let mut spoiled = 0;
    for _ in 0..40 {
        let mut game = won_ending(Variant::English, [2, 1], 15, &mut rng);
        let (start, line) = (*game.position(), search(&game, 4).line);
        for ply in 0..7 {
            let mv = if ply % 4 < 2 { Some(line[ply % 4]) } else { back(&game, &start) };
            if mv.is_none_or(|mv| game.play(mv).is_err()) {
                break;
            }
        }
        // Black can now bring the start about for the third time.
        if game.history().len() == 7 {
            assert_eq!(search(&game, 4).score, 0);
            let (position, counters) = (*game.position(), game.counters());
            assert!(plies_to_end(search(&Game::resume(position, counters), 4).score).is_some());
            spoiled += 1;
        }
    }
    assert!(spoiled > 10);
}

#[test]
fn the_frozen_levels_do_not_know_the_built_in_endings() {
    let game = game(Variant::English, "W:WK29,K30:BK1");
    let score = |generation| {
        Engine::new(1).search_as(generation, &game, Limits::depth(4), &mut ()).unwrap().score
    };
    assert!(score(Generation::Frozen) < 1000 && plies_to_end(score(Generation::Current)).is_some());
}

#[test]
fn a_proof_keeps_to_the_limit_of_nodes_and_is_the_same_on_every_run() {
    let game = game(Variant::Russian, "W:W17,18,19:BK5");
    let limits = Limits { nodes: Some(2000), ..Limits::default() };
    let [first, second] = [(); 2].map(|()| {
        let found = Engine::with_memory(1, 1 << 16).search(&game, limits, &mut ()).unwrap();
        (found.nodes, found.score, found.line)
    });
    assert!((2000..2010).contains(&first.0) && first.1 == TABLE_WIN - 53, "{first:?}");
    assert_eq!(first, second);
}
