//! The free board in the terminal.

use std::io;

use damier_core::{
    Color, FreeBoard, Illegality, Move, MoveError, Piece, Position, Square, Variant,
    notation::Style,
};

use super::{
    Screen,
    board::{self, Marks},
    entry::{Entry, Table, object, read_square, square_name},
    keyboard::{self, Typed},
};

const SCREEN: Screen = Screen::Stdout;

const HELP: &str = "\
  11-15, 15x22, c3-d4   move or take with any piece of either side
  11, c3, 5 2           a piece (by number, name, or x y): shows its moves, then name the target
  put white king 14     put a piece on a square; a man unless you say king (short: put W 14)
  remove 14             take a piece off
  clear, reset          empty the board, or set it up as it was at first
  moves                 list what every piece can do
  undo                  take back the last change
  board, fen            show the position again, as a board or as text
  quit                  leave";

const PUT_USAGE: &str = "write it like: put white 14, put black king c3, or put W 5 2";

impl Table for FreeBoard {
    fn pick_up(&self, square: Square) -> Result<(Position, Vec<Move>), String> {
        let name = square_name(self.position().variant(), square);
        match (self.position_for(square), self.moves_from(square)) {
            (None, _) => Err(format!("{name} cannot be played: {}", Illegality::NoPiece)),
            (_, moves) if moves.is_empty() => {
                Err(format!("{name} cannot be played: that piece is blocked"))
            }
            (Some(position), moves) => Ok((position, moves)),
        }
    }

    fn parse(&self, text: &str) -> Result<Move, MoveError> {
        self.parse_move(text)
    }
}

/// Reads the words after `put`, which may come in any order.
fn read_placement(variant: Variant, words: &str) -> Result<(Square, Piece), String> {
    let (mut color, mut king, mut rest) = (None, false, Vec::new());
    for word in words.split_whitespace() {
        match (word.to_ascii_lowercase().as_str(), word.parse::<Color>()) {
            ("king" | "k", _) => king = true,
            ("man" | "on", _) => {}
            (_, Ok(named)) => (color, king) = (Some(named), king || matches!(word, "W" | "B")),
            _ => rest.push(word),
        }
    }
    match (color, read_square(variant, &rest.join(" "))) {
        (Some(color), Some(square)) => Ok((square?, Piece { color, king })),
        _ => Err(PUT_USAGE.into()),
    }
}

fn put(mut board: FreeBoard, words: &str) -> Result<FreeBoard, String> {
    let (square, piece) = read_placement(board.position().variant(), words)?;
    board.put(square, piece);
    Ok(board)
}

fn remove(mut board: FreeBoard, words: &str) -> Result<FreeBoard, String> {
    let square =
        read_square(board.position().variant(), words).ok_or("write it like: remove 14")??;
    board.remove(square).map(|_| board).ok_or_else(|| Illegality::NoPiece.to_string())
}

fn all_moves(board: &FreeBoard) -> String {
    let variant = board.position().variant();
    let pieces = variant.squares().filter_map(|square| board.pick_up(square).ok());
    let texts = pieces.flat_map(|(position, moves)| {
        moves.into_iter().map(move |mv| Style::usual(variant).in_full(&position, mv))
    });
    format!("Possible moves: {}", texts.collect::<Vec<_>>().join(", "))
}

fn show(&(board, last): &(FreeBoard, Option<Move>)) -> io::Result<()> {
    SCREEN.line(board::draw(&board.position(), &Marks { last, options: &[] }, SCREEN.has_colour()))
}

/// Lets a person move pieces about until the input ends.
pub(in crate::cli) fn study(start: Position) -> io::Result<()> {
    let mut now = (FreeBoard::from(start), None);
    let mut earlier = Vec::new();
    let mut entry = Entry::new(SCREEN, start.variant());
    SCREEN.line(format_args!(
        "A free board of {}: move any piece at any time. Type help for more.",
        start.variant()
    ))?;
    show(&now)?;
    while let Typed::Line(line) = keyboard::ask(SCREEN, &entry.prompt("Free"), None)? {
        let (board, (command, words)) =
            (now.0, line.split_once(char::is_whitespace).unwrap_or((&line, "")));
        let edited = |board: Result<FreeBoard, String>| Some(board.map(|board| (board, None)));
        let change = match command.to_ascii_lowercase().as_str() {
            "quit" | "exit" | "resign" => break,
            "help" | "?" => SCREEN.line(format_args!("  {HELP}")).map(|()| None)?,
            "moves" => SCREEN.line(all_moves(&board)).map(|()| None)?,
            "fen" => SCREEN.line(board.position()).map(|()| None)?,
            "board" => show(&now).map(|()| None)?,
            "put" => edited(put(board, words)),
            "remove" => edited(remove(board, words)),
            "clear" => edited(Ok(FreeBoard::empty(start.variant()))),
            "reset" => edited(Ok(start.into())),
            "undo" if earlier.is_empty() => Some(Err("there is nothing to take back".into())),
            "undo" => {
                now = earlier.pop().unwrap_or(now);
                entry.put_down();
                show(&now).map(|()| None)?
            }
            _ => entry.take(&board, &line)?.map(|mv| {
                let mut next = board;
                next.play(mv).map(|()| (next, Some(mv))).map_err(|error| error.to_string())
            }),
        };
        match change {
            Some(Ok(next)) => {
                earlier.push(std::mem::replace(&mut now, next));
                entry.put_down();
                show(&now)?;
            }
            Some(Err(message)) => object(SCREEN, message)?,
            None => {}
        }
    }
    SCREEN.line(format_args!("Board left at {}", now.0.position()))
}
