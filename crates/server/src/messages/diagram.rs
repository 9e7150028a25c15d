//! An empty board as data, so that a client draws it without knowing how squares are numbered.

use damier_core::{Variant, geometry::Grid, notation::Style, rules};
use serde::Serialize;
use utoipa::ToSchema;

/// A board with White at the bottom.
#[derive(Serialize, ToSchema)]
pub(crate) struct Diagram {
    /// Columns.
    width: u8,
    /// Rows.
    height: u8,
    /// Whether every cell is played on, and not only the dark ones.
    full: bool,
    /// The squares that are played on, by their numbers.
    squares: Vec<DiagramSquare>,
}

#[derive(Serialize, ToSchema)]
struct DiagramSquare {
    /// As in a FEN and in moves.
    number: u8,
    /// As the variant's players write it: `22` or `c3`.
    name: String,
    /// From 0 at the left.
    column: u8,
    /// From 0 at the top.
    row: u8,
}

impl Diagram {
    pub(crate) fn of(variant: Variant) -> Diagram {
        let board = rules::of(variant).board;
        let squares = variant.squares().map(|square| {
            let (column, row) = board.coordinates(square);
            let name = Style::usual(variant).path(variant, &[square], false);
            DiagramSquare { number: square.number(), name, column, row }
        });
        Diagram {
            width: board.width,
            height: board.height,
            full: board.grid == Grid::Orthogonal,
            squares: squares.collect(),
        }
    }
}
