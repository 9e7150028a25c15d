//! Random openings are balanced, and the same in every release.

use damier_core::{Game, Move, Position, Variant, raw::RawPosition};
use damier_runner::Openings;

fn opening(variant: Variant, plies: u32, pair: u64) -> Game {
    Openings::Random(plies).pick(&Position::new(variant), 1, pair)
}

/// The mover's lead in pieces after so many steps and all captures among them, by plain minimax.
fn lead(position: Position, depth: i32) -> i32 {
    let moves = position.legal_moves();
    if depth <= 0 && !moves.iter().any(|mv| mv.is_capture()) {
        let count = |color| position.census(color).iter().sum::<u32>() as i32;
        return count(position.turn()) - count(!position.turn());
    }
    let after = |&mv: &Move| {
        let mut next = position;
        next.play_unchecked(mv);
        -lead(next, depth - i32::from(!mv.is_capture()))
    };
    moves.iter().map(after).max().unwrap_or(-100)
}

#[test]
fn no_opening_leaves_a_side_a_man_down() {
    for variant in [
        Variant::International,
        Variant::Checkers,
        Variant::Russian,
        Variant::Frisian,
        Variant::Italian,
        Variant::Turkish,
        Variant::Canadian,
    ] {
        for pair in 0..60 {
            let game = opening(variant, 3 + pair as u32 % 3, pair);
            // A man that is taken at once may be won back a move or two later.
            let is_level = [2, 4].iter().any(|&depth| lead(*game.position(), depth) == 0);
            assert!(is_level, "{variant} {}", game.position());
        }
    }
}

#[test]
fn a_seed_gives_the_openings_that_it_always_has() {
    let checksum = |&variant: &Variant| {
        let fens: String = (0..20).map(|pair| opening(variant, 4, pair).position().fen()).collect();
        crc32fast::hash(fens.as_bytes())
    };
    let checksums: Vec<_> = Variant::ALL[..9].iter().map(checksum).collect();
    assert_eq!(
        checksums,
        [
            2956393001, 2956393001, 2007051869, 2428171322, 2428171322, 923354540, 1872734778,
            1854991765, 2007051869
        ]
    );
}
