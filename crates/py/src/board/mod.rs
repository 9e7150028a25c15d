//! The state and the methods behind `draughts.BaseBoard`.
//!
//! The type is made with CPython's own API ([`object`], [`slots`]) and not as a PyO3 class, which
//! has no quick way to make an instance of a subclass. The methods that programs call in their
//! inner loops are on the type ([`play`], [`arrays`], [`features`]); the others are module
//! functions that `BaseBoard` wraps ([`edit`], [`query`]).

mod arrays;
mod edit;
mod features;
mod object;
mod play;
mod query;
mod slots;

use pyo3::prelude::*;

pub(crate) use self::object::Board;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    object::register(module)?;
    edit::register(module)?;
    module.add_function(wrap_pyfunction!(features::set_features_class, module)?)?;
    query::register(module)
}

/// Whether a game's moves lead from its start to its position, as they do unless the board was
/// edited on the way.
pub(crate) fn is_connected(game: &damier_core::Game) -> bool {
    let mut position = *game.start();
    game.history().all(|(_, mv)| position.play(mv).is_ok()) && position == *game.position()
}
