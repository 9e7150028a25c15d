//! A position as a picture for a page or a book.

use std::fmt::Write;

use damier_core::{Color, Position, geometry::Grid, notation::Style, rules};

/// The side of a square. The picture is shown at half of these units.
const CELL: u32 = 100;
const CROWN: &str = "M-19 13-22-11-10-1 0-18 10-1 22-11 19 13z";

/// A whole SVG file, with `bottom`'s side of the board below.
pub fn diagram(position: &Position, bottom: Color, has_numbers: bool) -> String {
    let variant = position.variant();
    let board = rules::of(variant).board;
    let [width, height] = [board.width, board.height].map(|cells| u32::from(cells) * CELL);
    let lines = if board.grid == Grid::Orthogonal { r##" stroke="#7a5634""## } else { "" };
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{}" height="{}" font-family="sans-serif" font-size="17">
<title>{position}</title>
<rect width="{width}" height="{height}" fill="#f0d9b5"/>
"##,
        width / 2,
        height / 2
    );
    for square in variant.squares() {
        let (column, row) = board.coordinates(square);
        let [x, y] = [column, row].map(|index| u32::from(index) * CELL + CELL / 2);
        let (x, y) = if bottom == Color::White { (x, y) } else { (width - x, height - y) };
        let _ = write!(
            svg,
            r##"<g transform="translate({x} {y})"><rect x="-50" y="-50" width="100" height="100" fill="#b58863"{lines}/>"##
        );
        if let Some(piece) = position.piece_at(square) {
            let [body, ring] = if piece.color == Color::White {
                ["#fbf6ea", "#cdbfa3"]
            } else {
                ["#2b2724", "#58514a"]
            };
            let _ = write!(
                svg,
                r##"<circle r="36" fill="{body}" stroke="#241505" stroke-width="2"/>"##
            );
            let _ = match piece.king {
                true => write!(svg, r##"<path d="{CROWN}" fill="#e0a820"/>"##),
                false => {
                    write!(svg, r#"<circle r="23" fill="none" stroke="{ring}" stroke-width="3"/>"#)
                }
            };
        }
        if has_numbers {
            let name = Style::usual(variant).path(variant, &[square], false);
            let _ = write!(svg, r##"<text x="-48" y="-34" fill="#241505">{name}</text>"##);
        }
        svg.push_str("</g>\n");
    }
    svg + "</svg>\n"
}
