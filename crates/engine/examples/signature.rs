//! Prints the nodes of `damier bench`, on a system for which only the engine has been built.

use damier_core::Variant;
use damier_engine::{Engine, signature};

fn main() {
    let mut engine = Engine::new(1);
    println!(
        "{}",
        Variant::ALL.iter().map(|&variant| signature(&mut engine, variant)).sum::<u64>()
    );
}
