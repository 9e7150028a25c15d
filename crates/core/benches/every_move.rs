//! Times a perft that lists and makes every move. `benches/movegen.py` runs it beside a peer.

use std::time::Instant;

use damier_core::{Position, Variant, perft::perft_making_every_move};

fn main() {
    let depth = 11;
    let started = Instant::now();
    let nodes = perft_making_every_move(&Position::new(Variant::International), depth);
    let seconds = started.elapsed().as_secs_f64();
    println!(r#"{{"depth": {depth}, "nodes": {nodes}, "seconds": {seconds}}}"#);
}
