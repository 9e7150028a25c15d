//! What Python is told of the variants and their boards.

use damier_core::{Outcome, Reason, Variant, geometry::Grid, notation::Style, rules};
use damier_pdn::tags;
use pyo3::prelude::*;

use crate::convert::variant_from;

/// A square's column and row from the top left, its name, and whether it is dark.
type Cell = (u8, u8, String, bool);

/// The name of every variant.
#[pyfunction]
fn variants() -> Vec<&'static str> {
    Variant::ALL.iter().map(|variant| variant.name()).collect()
}

/// A board's width and height, whether moves may name its squares, and the cell of each.
#[pyfunction]
fn diagram(variant: &str) -> PyResult<(u8, u8, bool, Vec<Cell>)> {
    let variant = variant_from(variant)?;
    let (board, by_name) = (rules::of(variant).board, Style { algebraic: true, ..Style::NUMERIC });
    let cells = variant.squares().map(|square| {
        let (x, y) = board.coordinates(square);
        let is_dark = board.grid == Grid::Diagonal || (x + y) % 2 == 1;
        (x, y, by_name.path(variant, &[square], false), is_dark)
    });
    Ok((board.width, board.height, board.has_names(), cells.collect()))
}

/// A variant's `GameType`, and whether a win counts two points in its results.
#[pyfunction]
fn game_type(variant: &str) -> PyResult<(u8, bool)> {
    let variant = variant_from(variant)?;
    let draw = tags::result(variant, Some(Outcome::draw(Reason::Repetition)));
    Ok((tags::game_type(variant), draw == "1-1"))
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(variants, module)?)?;
    module.add_function(wrap_pyfunction!(diagram, module)?)?;
    module.add_function(wrap_pyfunction!(game_type, module)?)
}
