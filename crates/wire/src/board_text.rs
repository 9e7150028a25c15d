//! A board as plain text, for readers that see no picture.

use damier_core::{Color, Position, Square, Variant};

/// The board from the top row down, with each square's number and piece, and a legend.
pub fn board_text(position: &Position) -> String {
    let board = grid(position.variant(), |square| {
        let letter =
            position.piece_at(square).map_or('.', |piece| match (piece.color, piece.king) {
                (Color::Black, false) => 'b',
                (Color::Black, true) => 'B',
                (Color::White, false) => 'w',
                (Color::White, true) => 'W',
            });
        format!("{square}{letter}")
    });
    board
        + "After a square's number: b Black man, B Black king, w White man, W White king, . empty\n"
}

/// A line for each row, with the label of each playing square in its column.
fn grid(variant: Variant, label: impl Fn(Square) -> String) -> String {
    let width = variant.squares().map(|square| label(square).len()).max().unwrap_or(0) + 1;
    let row = |y| {
        let cell = |x| variant.square_at(x, y).map(&label).unwrap_or_default();
        let line: String = (0..variant.size()).map(|x| format!("{:>width$}", cell(x))).collect();
        format!("{}\n", line.trim_end())
    };
    (0..variant.height()).map(row).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_stand_on_their_numbers() {
        let variant = "checkers".parse().unwrap();
        let text = board_text(&Position::from_fen(variant, "B:WK1,29:B5,K32").unwrap());
        let rows: Vec<_> = text.lines().collect();
        assert_eq!(rows[0], "      1W      2.      3.      4.");
        assert_eq!(rows[1], "  5b      6.      7.      8.");
        assert_eq!(rows[7], " 29w     30.     31.     32B");
    }
}
