//! `draughts._native`, the module behind the Python package.
//!
//! This crate is internal to Damier. `python/draughts/_native.pyi` describes what it exports.

mod arena;
mod array;
mod board;
mod convert;
mod data;
mod free;
mod hub;
mod learning;
mod matches;
mod moves;
mod pdn;
mod player;
mod rate;
mod search;
mod seat;
mod snapshot;
mod tables;
mod threads;
mod variants;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the `damier` command and gives its exit status.
#[pyfunction]
fn run_command(py: Python<'_>, arguments: Vec<OsString>, python: &str) -> u8 {
    py.detach(|| damier::cli::run(arguments, python))
}

#[pymodule(gil_used = true)]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(run_command, module)?)?;
    module.add_class::<moves::PyMove>()?;
    module.add_class::<free::PyFreeBoard>()?;
    arena::register(module)?;
    board::register(module)?;
    data::register(module)?;
    hub::register(module)?;
    learning::register(module)?;
    matches::register(module)?;
    pdn::register(module)?;
    player::register(module)?;
    rate::register(module)?;
    search::register(module)?;
    seat::register(module)?;
    tables::register(module)?;
    variants::register(module)?;
    // Nothing here is for `import *`.
    module.delattr("__all__")
}
