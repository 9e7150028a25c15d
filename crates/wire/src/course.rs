//! The protocol of the checkers tournament in Carnegie Mellon's course 15-381.

use damier_core::{
    Color, Move, Piece, Square, Variant,
    geometry::{Grid, Numbering},
    notation::{self, Style},
    route, rules,
    text::excerpt,
};
use damier_referee::Referee;

const KEYWORD: &str = "SEND-MOVE-TO-SERVER";

/// A variant whose board the protocol cannot describe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the course protocol is for the usual 8x8 board, not that of {0}")]
pub struct OtherBoard(Variant);

/// Refuses any board but that of checkers, with its numbers: the state file has no room to name one.
pub fn check_board(variant: Variant) -> Result<(), OtherBoard> {
    let board = rules::of(variant).board;
    match (board.grid, board.numbering, board.width, board.height) {
        (Grid::Diagonal, Numbering::Usual, 8, 8) => Ok(()),
        _ => Err(OtherBoard(variant)),
    }
}

/// The points that the protocol's description leaves open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dialect {
    /// Whether White sees the board turned round, so that every program starts on 1 to 12.
    pub flip: bool,
    /// The symbols of the program's kings and of the opponent's.
    pub kings: [String; 2],
}

/// A line that sends no legal move. The squares are numbered as the program sees them.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("'{line}' is not legal: {why}; legal moves: {legal}")]
pub struct IllegalLine {
    line: String,
    why: String,
    legal: String,
    /// One refusal of its kind.
    pub refusal: damier_referee::Refusals,
}

impl Default for Dialect {
    fn default() -> Dialect {
        Dialect { flip: true, kings: ["pk".into(), "ok".into()] }
    }
}

impl Dialect {
    /// A square's number as the side to move knows it, and back.
    fn seen(&self, referee: &Referee, number: u8) -> u8 {
        if self.flip && referee.position().turn() == Color::White { 33 - number } else { number }
    }

    fn numbers(&self, referee: &Referee, squares: &[Square]) -> Vec<String> {
        squares.iter().map(|square| self.seen(referee, square.number()).to_string()).collect()
    }

    /// The state file for the side to move.
    pub fn state(&self, referee: &Referee) -> String {
        let (game, position) = (referee.game(), referee.position());
        let symbol = |number| {
            let square = position.variant().square(self.seen(referee, number));
            match square.and_then(|square| position.piece_at(square)) {
                None => "e",
                Some(Piece { color, king: true }) => {
                    &self.kings[usize::from(color != position.turn())]
                }
                Some(Piece { color, .. }) => ["p", "o"][usize::from(color != position.turn())],
            }
        };
        let previous = game
            .history()
            .next_back()
            .map(|(before, mv)| self.numbers(referee, &route::of(before, mv).squares));
        format!(
            "(setq whose-turn 'player)\n(setq move-count {})\n(setq time-left {})\n\
             (setq opponent-prev-move '({}))\n(setq the-board '({}))\n",
            game.history().len(),
            referee.clock(position.turn()).map_or(0, |left| left.as_secs()),
            previous.unwrap_or_default().join(" "),
            (1..=32).flat_map(|number| [symbol(number), " "]).collect::<String>(),
        )
    }

    /// The legal move that a line sends.
    pub fn read_move(&self, referee: &Referee, line: &str) -> Result<Move, IllegalLine> {
        let position = referee.position();
        let rest = after_keyword(line).unwrap_or_default();
        let words = rest.split_once(')').map_or("", |(inside, _)| inside).split(['(', ' ', '\t']);
        let square = |word: &str| {
            let number = word.parse().ok().filter(|number| (1..=32).contains(number))?;
            position.variant().square(self.seen(referee, number))
        };
        let squares: Option<Vec<_>> = words.filter(|word| !word.is_empty()).map(square).collect();
        let resolved = squares
            .filter(|squares| squares.len() >= 2)
            .map(|squares| notation::resolve(position, &squares, ""));
        let mut refusal = damier_referee::Refusals::default();
        match &resolved {
            Some(Err(error)) => refusal.count(error),
            _ => refusal.unreadable = 1,
        }
        let why = match resolved {
            Some(Ok(mv)) => return Ok(mv),
            Some(Err(damier_core::MoveError::Illegal { why, .. })) => why.to_string(),
            Some(Err(_)) => "several captures have these ends".into(),
            None => {
                format!("write ({KEYWORD} x y) or ({KEYWORD} x (y1 y2)) with squares from 1 to 32")
            }
        };
        let legal = notation::sorted(&position.legal_moves()).into_iter().map(|mv| {
            let sign = if mv.is_capture() { Style::NUMERIC.capture_sign } else { '-' };
            self.numbers(referee, &route::of(position, mv).squares).join(&sign.to_string())
        });
        let legal = notation::listed("", &legal.collect::<Vec<_>>());
        Err(IllegalLine { line: excerpt(line), why, legal, refusal })
    }
}

/// What follows `(SEND-MOVE-TO-SERVER` in a line that sends a move.
pub fn after_keyword(line: &str) -> Option<&str> {
    line.match_indices('(').find_map(|(at, _)| {
        let (word, rest) = line[at + 1..].trim_start().split_at_checked(KEYWORD.len())?;
        word.eq_ignore_ascii_case(KEYWORD).then_some(rest)
    })
}
