//! A game with its counts and history as plain values, for pickles.

use damier_core::{
    Game, Variant,
    draw::Counters,
    notation::Style,
    raw::{self, RawGame, RawPosition},
};
use pyo3::prelude::*;

use crate::convert::value_error;

/// One position: its FEN, Frisian king runs and draw counters, and the move played in it.
pub(crate) type Ply = (String, u16, u64, Option<String>);

pub(crate) fn save(mut game: Game) -> Vec<Ply> {
    let (mut plies, mut played) = (Vec::new(), None);
    loop {
        let position = game.position();
        let text = played.map(|mv| Style::NUMERIC.in_full(position, mv));
        plies.push((position.fen(), position.king_run_bits(), game.counters().to_bits(), text));
        played = game.undo();
        if played.is_none() {
            plies.reverse();
            return plies;
        }
    }
}

pub(crate) fn restore(variant: Variant, plies: Vec<Ply>) -> PyResult<Game> {
    let mut game = Game::new(variant);
    for (fen, king_runs, counters, played) in plies {
        let position = raw::stored_position(variant, &fen).map_err(value_error)?;
        let position = position.with_king_run_bits(king_runs);
        game.set_state(position, Counters::from_bits(counters));
        if let Some(text) = played {
            game.play_unchecked(position.parse_move(&text).map_err(value_error)?);
        }
    }
    Ok(game)
}
