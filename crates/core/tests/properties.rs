//! The generator, routes and notation against a naive generator, on seeded random boards.

mod support;

use damier_core::{FreeBoard, Position, Variant, perft, raw, route, rules};
use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use support::{legal, naive::Naive, plain};

/// Boards from nearly empty to crowded, and from all men to all kings.
fn boards() -> impl Strategy<Value = Naive> {
    let shares = (select(&[8, 20, 35, 50, 70][..]), select(&[0, 0, 15, 60, 100][..]));
    let rolls = prop::collection::vec((0..100, 0..100, any::<bool>()), 72);
    (select(Variant::ALL), shares, rolls, any::<bool>()).prop_map(
        |(variant, shares, rolls, white)| {
            let side = |white| if white { 1 } else { -1 };
            let mut board = Naive::empty(variant.name(), side(white));
            let mut room =
                [rules::of(variant).max_pieces.filter(|&most| most <= 16).unwrap_or(99); 2];
            for (number, (filled, crowned, white)) in (1..=variant.square_count()).zip(rolls) {
                let king =
                    crowned < shares.1 || board.point(number).1 == board.crowning_row(side(white));
                if filled < shares.0 && !(king && shares.1 == 0) && room[usize::from(white)] > 0 {
                    room[usize::from(white)] -= 1;
                    board.set(number, side(white) * (1 + i8::from(king)));
                }
            }
            board
        },
    )
}

fn real(board: &Naive) -> Position {
    raw::stored_position(board.variant.parse().unwrap(), &board.fen()).unwrap()
}

proptest! {
    #![proptest_config(Config {
        cases: 10_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn moves_and_their_results_match_the_naive_generator(board in boards()) {
        let position = real(&board);
        prop_assert_eq!(position.fen(), board.fen());
        prop_assert_eq!(legal(&position), board.moves());
        for &mv in &position.legal_moves() {
            let mut next = position;
            next.play(mv).unwrap();
            prop_assert_eq!(next.fen(), board.after(&plain(&position, mv)).fen());
        }
    }

    #[test]
    fn counting_without_listing_matches_the_naive_generator(board in boards()) {
        let expected: usize = board.moves().iter().map(|mv| board.after(mv).moves().len()).sum();
        prop_assert_eq!(perft::perft(&real(&board), 2), expected as u64);
        prop_assert_eq!(perft::perft_making_every_move(&real(&board), 2), expected as u64);
    }

    #[test]
    fn every_move_reads_back_from_its_notation_and_its_route(board in boards()) {
        let position = real(&board);
        for &mv in &position.legal_moves() {
            prop_assert_eq!(position.parse_move(&position.notation(mv)), Ok(mv));
            if mv.is_capture() {
                prop_assert_eq!(route::follow(&position, &position.route(mv)), Some(mv));
            }
        }
    }

    #[test]
    fn the_free_board_offers_and_plays_every_legal_move(board in boards()) {
        let position = real(&board);
        for &mv in position.legal_moves().iter().filter(|mv| mv.captures().len() <= 3).take(4) {
            let mut free = FreeBoard::from(position);
            prop_assert!(free.moves_from(mv.from()).contains(&mv));
            free.play(mv).unwrap();
            prop_assert_eq!(free.position().fen(), board.after(&plain(&position, mv)).fen());
        }
    }

    #[test]
    fn a_move_from_another_position_is_played_only_if_legal(a in boards(), b in boards()) {
        for &mv in &real(&b).legal_moves() {
            let mut position = real(&a);
            let allowed = position.legal_moves().contains(&mv);
            prop_assert_eq!(position.play(mv).is_ok(), allowed);
            prop_assert_eq!(position == real(&a), !allowed);
        }
    }
}

#[test]
fn every_square_has_the_place_that_the_naive_board_gives_it() {
    for &variant in Variant::ALL {
        let naive = Naive::empty(variant.name(), 1);
        assert!(variant.squares().map(|square| square.number()).eq(naive.numbers()));
        for square in variant.squares() {
            let (x, y) = variant.coordinates(square);
            assert_eq!((x.into(), y.into()), naive.point(square.number()), "{variant}");
            assert_eq!(variant.square_at(x, y), Some(square));
        }
        let places = (0..13).flat_map(|x| (0..13).filter_map(move |y| variant.square_at(x, y)));
        assert_eq!(places.count(), usize::from(variant.square_count()));
    }
}
