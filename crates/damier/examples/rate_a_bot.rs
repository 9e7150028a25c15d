//! A bot that looks one reply ahead, and its rating: `cargo run --release --example rate_a_bot`.

use std::time::Duration;

use damier::{Entrant, Game, Move, PlayError, Player, RatingLimit, Referee, Variant, rate};

struct Careful;

impl Player for Careful {
    fn choose(&mut self, game: &Game, _time_left: Option<Duration>) -> Move {
        let gain = |&mv: &Move| {
            let mut after = game.clone();
            after.play(mv).expect("the move is legal");
            let lost = after.legal_moves().iter().map(|reply| reply.captures().len()).max();
            mv.captures().len() as i32 - lost.unwrap_or(0) as i32
        };
        game.legal_moves().iter().copied().max_by_key(gain).expect("there is a legal move")
    }
}

fn main() -> Result<(), PlayError> {
    let bot = Entrant::new("careful", || Careful);
    let rating = rate(&bot, Referee::new(Variant::English), RatingLimit::Error(50.0))?;
    println!("{}: {rating}", bot.name());
    Ok(())
}
