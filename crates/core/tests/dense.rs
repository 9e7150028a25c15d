//! Composed positions with billions of routes. Following them one by one would outlast the tests.

mod support;

use damier_core::{
    Color, FenError, FreeBoard, Illegality, MoveError, Position, Square, Variant, notation, raw,
    route, rules,
};
use support::position;

/// Each with the number of its legal moves and of the pieces that they take, as a search of every
/// route gives them.
const DENSE: [(&str, usize, usize); 3] = [
    ("W:WK17,K46:B3,7,9,14,15,16,18,21,22,23,24,27,29,34,35,36,37,38,40,43,44,K47,K49", 20, 20),
    ("W:WK21,K46,K50:B2,7,10,11,12,13,14,15,18,22,23,26,29,31,32,33,34,37,42,44", 24, 19),
    (MANY_MOVES, 1320, 13),
];
const MANY_MOVES: &str = "W:WK1,K25,K27,K35,K41,K45,K46:\
    BK7,K12,K13,K16,K18,K19,K21,K22,K24,K31,K32,K34,K36,K40,K42,K44,K47,K49";

/// Whether a king that goes straight on always lands right behind its victim, as PDN prescribes.
fn lands_right_behind(route: &route::Route) -> bool {
    let offset = |from: Square, to: Square| {
        let [(a, b), (c, d)] = [from, to].map(|square| Variant::Frisian.coordinates(square));
        [i16::from(c) - i16::from(a), i16::from(d) - i16::from(b)]
    };
    route.squares.windows(3).zip(&route.captures).all(|(squares, &victim)| {
        let heading = offset(squares[0], squares[1]).map(i16::signum);
        let [x, y] = offset(victim, squares[1]).map(i16::abs);
        heading != offset(squares[1], squares[2]).map(i16::signum) || x + y == 2
    })
}

#[test]
fn every_move_has_routes_and_a_text_that_reads_back() {
    for variant in ["frisian", "frysk"] {
        for (fen, count, taken) in DENSE {
            let position = position(variant, fen);
            let moves = position.legal_moves();
            assert_eq!(moves.len(), count, "{fen}");
            for &mv in &moves {
                assert_eq!(mv.captures().len(), taken, "{fen}");
                assert_eq!(position.parse_move(&position.notation(mv)), Ok(mv));
                let route = route::of(&position, mv);
                assert!(lands_right_behind(&route), "{fen} {route:?}");
                let routes = route::several(&position, mv, 8);
                assert_eq!(routes[0], route.squares);
                assert!(routes.iter().all(|route| route::follow(&position, route) == Some(mv)));
            }
        }
    }
}

#[test]
fn a_route_does_not_depend_on_what_was_asked_before() {
    let [first, second] = [0, 1].map(|index| position("frisian", DENSE[index].0));
    let mv = first.legal_moves()[7];
    let route = first.route(mv);
    assert_eq!(second.legal_moves().len(), DENSE[1].1);
    assert_eq!(first.route(mv), route);
    assert_eq!(std::thread::spawn(move || first.route(mv)).join().unwrap(), route);
    assert!({ second }.play(mv).is_err());
}

#[test]
fn an_unfinished_capture_is_refused_in_a_message_of_bounded_length() {
    for (fen, count, _) in DENSE {
        let position = position("frisian", fen);
        let route = position.route(position.legal_moves()[0]);
        let text = notation::Style::NUMERIC.path(Variant::Frisian, &route[..route.len() - 1], true);
        let unfinished = route::follow(&position, &route[..route.len() - 1]).unwrap();
        let errors =
            [position.parse_move(&text).unwrap_err(), { position }.play(unfinished).unwrap_err()];
        for error in errors {
            assert!(error.to_string().len() < 8000);
            let MoveError::Illegal { why, legal, .. } = error else { panic!("{error}") };
            assert_eq!((why, legal.len()), (Illegality::JumpMustGoOn, count));
        }
    }
}

#[test]
fn the_free_board_lists_the_shortest_captures_and_plays_any() {
    let position = position("frisian", DENSE[0].0);
    let longest = position.legal_moves()[0];
    let mut board = FreeBoard::from(position);
    let listed = board.moves_from(longest.from());
    assert_eq!(listed.iter().filter(|mv| mv.is_capture()).count(), 2000);
    assert!(listed.iter().any(|mv| mv.captures().len() == 1) && !listed.contains(&longest));
    let text = notation::Style::NUMERIC.in_full(&position, longest);
    assert_eq!(board.parse_move(&text), Ok(longest));
    board.play(longest).unwrap();
    assert!(longest.captures().all(|square| board.position().piece_at(square).is_none()));
}

#[test]
fn a_frisian_side_has_at_most_24_pieces() {
    for variant in [Variant::Frisian, Variant::Frysk] {
        let read = |fen| Position::from_fen(variant, fen).err();
        assert_eq!(read("W:W27-50:B1-24"), None);
        assert_eq!(read("W:W26-50:B1"), Some(FenError::TooManyPieces(Color::White, variant)));
        assert_eq!(read("W:W50:B1-25"), Some(FenError::TooManyPieces(Color::Black, variant)));
        assert!(raw::stored_position(variant, "W:W26-50:B1-25").is_ok());
    }
    assert!(Position::from_fen(Variant::International, "W:W26-50:B1-25").is_ok());
}

/// The slowest that `benches/heavy.rs` found, each with its number of moves and the most pieces that
/// one takes, by a search written apart from this one.
#[test]
fn the_heaviest_positions_of_other_boards_have_all_their_moves() {
    let table = [
        (
            "turkish",
            "W:WK1,K6,K8,K34,K50:BK4,K10,K12,K19,K21,K24,K28,K40,K43,K45,K47,K49,K52,K54,K58,K63",
            264,
            16,
        ),
        ("thai", "W:WK4,K8,K29,K30:BK1,K5,K9,K10,K11,K14,K16,K17,K18,K19,K20,K25,K26,K27", 16, 8),
        (
            "canadian",
            "W:WK1,K4,K11,K20,K24,K30,K43,K49,K57,K68:BK2,K9,K13,K16,K18,K26,K28,K31,K33,K40,K41,K50,K51,K52,K62,K63,K64,K65",
            71,
            13,
        ),
    ];
    for (variant, fen, count, most) in table {
        let position = position(variant, fen);
        let moves = position.legal_moves();
        let longest = moves.iter().map(|mv| mv.captures().len()).max();
        assert_eq!((moves.len(), longest), (count, Some(most)), "{variant}");
        for &mv in &moves {
            assert_eq!(position.parse_move(&position.notation(mv)), Ok(mv));
            assert_eq!(route::follow(&position, &position.route(mv)), Some(mv));
        }
    }
}

#[test]
fn every_limit_on_pieces_admits_the_start_and_is_kept() {
    for &variant in Variant::ALL {
        let Some(most) = rules::of(variant).max_pieces else { continue };
        let read = |count| Position::from_fen(variant, &format!("W:W:BK1-{count}")).err();
        assert!(2 * most >= rules::of(variant).pieces_at_start().into());
        assert_eq!(read(most), None);
        assert_eq!(read(most + 1), Some(FenError::TooManyPieces(Color::Black, variant)));
    }
}
