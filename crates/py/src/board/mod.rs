//! The state and the methods behind `draughts.BaseBoard`.
//!
//! The type is made with CPython's own API ([`object`], [`slots`]) and not as a PyO3 class, which
//! has no quick way to make an instance of a subclass. The methods that programs call in their
//! inner loops are on the type ([`play`], [`arrays`]); the others are module functions that
//! `BaseBoard` wraps ([`edit`], [`query`]).

mod arrays;
mod edit;
mod object;
mod play;
mod query;
mod slots;

use pyo3::prelude::*;

pub(crate) use self::object::Board;

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    object::register(module)?;
    edit::register(module)?;
    query::register(module)
}
