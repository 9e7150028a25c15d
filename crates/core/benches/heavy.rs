//! Looks for the positions whose moves take longest to list, name and refuse, by simulated annealing.
//!
//! `cargo bench -p damier-core --bench heavy -- VARIANT...`. A FEN among the arguments is where the
//! search starts.

use std::time::{Duration, Instant};

use damier_core::{Color, Piece, Position, Setup, Variant};

const SEARCH: Duration = Duration::from_secs(10);

fn seconds(position: &Position) -> f64 {
    let began = Instant::now();
    let moves = position.legal_moves();
    moves.iter().for_each(|&mv| drop((position.notation(mv), position.route(mv))));
    if let Some(mv) = moves.first() {
        let _ = position.parse_move(&format!("{}x{}", mv.from(), 1));
    }
    began.elapsed().as_secs_f64()
}

fn main() {
    for variant in std::env::args().filter_map(|name| name.parse::<Variant>().ok()) {
        let mut rng = fastrand::Rng::with_seed(1);
        let squares: Vec<_> = variant.squares().collect();
        let given = std::env::args().find_map(|fen| Position::from_fen(variant, &fen).ok());
        let mut setup = given.as_ref().map_or(Setup::empty(variant), Setup::of);
        setup.turn = Color::White;
        let mut present = given.as_ref().map_or(0.0, seconds);
        let mut worst = (present, given.unwrap_or(Position::new(variant)));
        let began = Instant::now();
        while began.elapsed() < SEARCH {
            let mut next = setup;
            for _ in 0..rng.u8(1..4) {
                let color = if rng.u8(..5) == 0 { Color::White } else { Color::Black };
                let piece = rng.bool().then_some(Piece { color, king: true });
                next.set(squares[rng.usize(..squares.len())], piece);
            }
            let Ok(position) = next.check() else { continue };
            // A second look would come from the cache, so one timing has to do.
            let time = seconds(&position);
            if time > present * (0.8 + 0.2 * rng.f64()) {
                (setup, present) = (next, time);
            } else {
                present *= 0.999;
            }
            if time > worst.0 {
                worst = (time, position);
            }
        }
        println!("{:.3} s, {} moves: {:?}", worst.0, worst.1.legal_moves().len(), worst.1);
    }
}
