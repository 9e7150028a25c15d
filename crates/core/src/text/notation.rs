//! Moves as text.

use super::{
    explain::{self, Illegality},
    square::{self, SquareError},
};
use crate::{
    excerpt::excerpt,
    geometry::{Bitboard, Grid, Square},
    position::{
        Move, Position, Setup, movegen, order,
        route::{self, Path},
    },
    rules::{self, Variant},
};

/// The most squares that a written move may name; no capture has that many.
const MAX_SQUARES: usize = 64;
/// The most moves that a message lists.
const MAX_LISTED: usize = 100;

/// Why a move was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MoveError {
    /// The text is not a move.
    #[error("cannot read '{text}' as a move: {problem}")]
    #[non_exhaustive]
    Unreadable {
        /// The start of the text.
        text: String,
        /// What is wrong with it.
        problem: String,
    },
    /// The move breaks a rule.
    #[error("{text} is not legal: {why}{}", listed("\n  legal moves: ", .legal))]
    #[non_exhaustive]
    Illegal {
        /// The move as it was given.
        text: String,
        /// The rule that it breaks.
        why: Illegality,
        /// The moves that are legal.
        legal: Vec<String>,
    },
    /// Several captures have these ends.
    #[error("{text} is ambiguous{}", listed(": write one of ", .routes))]
    #[non_exhaustive]
    Ambiguous {
        /// The move as it was given.
        text: String,
        /// The route of each capture that fits.
        routes: Vec<String>,
    },
}

/// A title and the first hundred moves, for a message; nothing if there are no moves.
pub fn listed(title: &str, moves: &[String]) -> String {
    match moves.len() {
        0 => String::new(),
        count if count <= MAX_LISTED => format!("{title}{}", moves.join(", ")),
        count => {
            format!("{title}{} and {} more", moves[..MAX_LISTED].join(", "), count - MAX_LISTED)
        }
    }
}

/// How squares and captures are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    /// `c3`, not `22`.
    pub algebraic: bool,
    /// What stands between the squares of a capture.
    pub capture_sign: char,
}

impl Style {
    /// Numbers, and `x` for captures.
    pub const NUMERIC: Style = Style { algebraic: false, capture_sign: 'x' };

    /// What the players of a variant are used to.
    pub fn usual(variant: Variant) -> Style {
        let rules = rules::of(variant);
        Style { algebraic: rules.algebraic, capture_sign: rules.capture_sign }
    }

    /// Appends squares, joined as a capture or as a plain move.
    pub fn write_path(self, out: &mut String, variant: Variant, squares: &[Square], capture: bool) {
        for (index, &square) in squares.iter().enumerate() {
            if index > 0 {
                out.push(if capture { self.capture_sign } else { '-' });
            }
            if self.algebraic {
                square::write_name(out, variant, square);
            } else {
                square::write_number(out, square);
            }
        }
    }

    /// Squares joined as a capture or as a plain move; one square gives its name.
    pub fn path(self, variant: Variant, squares: &[Square], capture: bool) -> String {
        let mut text = String::new();
        self.write_path(&mut text, variant, squares, capture);
        text
    }

    /// A move with every landing square.
    pub fn in_full(self, position: &Position, mv: Move) -> String {
        self.path(position.variant(), &route::of(position, mv).squares, mv.is_capture())
    }
}

/// Appends a legal move: its two ends, or its route where another legal move has the same ends.
pub fn write(out: &mut String, position: &Position, mv: Move, style: Style) {
    let has_twin = || with_ends(&position.legal_moves(), mv.from(), mv.to()).any(|twin| twin != mv);
    if mv.taken::<u128>().without_first().any() && has_twin() {
        style.write_path(out, position.variant(), &route::of(position, mv).squares, true);
    } else {
        style.write_path(out, position.variant(), &[mv.from(), mv.to()], mv.is_capture());
    }
}

/// The moves in the order in which people look for them: by origin, then destination.
pub fn sorted(moves: &[Move]) -> Vec<Move> {
    let mut moves = moves.to_vec();
    moves.sort_by_cached_key(|&mv| order(mv));
    moves
}

/// Every legal move with its whole route, sorted.
pub fn list_legal(position: &Position, style: Style) -> Vec<String> {
    sorted(&position.legal_moves()).into_iter().map(|mv| style.in_full(position, mv)).collect()
}

/// Reads the squares of a move. The signs between them are not trusted: files mix them up.
pub fn read_squares(variant: Variant, text: &str) -> Result<Path, MoveError> {
    let unreadable = |problem: String| MoveError::Unreadable { text: excerpt(text), problem };
    let mut squares = Path::new();
    let words = text.split(['-', 'x', 'X', ':', '×', '–']);
    for word in words.map(|word| word.trim().as_bytes()) {
        // Names need no sign between them: `a3b4`.
        let named = word.len() > 2 && word[0].is_ascii_alphabetic() && word[1].is_ascii_digit();
        for token in word.chunks(if named { 2 } else { usize::MAX }) {
            match square::read(variant, token) {
                Some(square) if squares.len() < MAX_SQUARES => squares.push(square),
                Some(_) => return Err(unreadable(format!("more than {MAX_SQUARES} squares"))),
                None if token.iter().any(u8::is_ascii_digit) && !token.contains(&b' ') => {
                    return Err(unreadable(SquareError::new(variant, token).to_string()));
                }
                None => return Err(unreadable(expected_form(variant))),
            }
        }
        if word.is_empty() {
            return Err(unreadable(expected_form(variant)));
        }
    }
    if squares.len() < 2 { Err(unreadable(expected_form(variant))) } else { Ok(squares) }
}

fn expected_form(variant: Variant) -> String {
    let examples = match (rules::of(variant).algebraic, variant.size()) {
        _ if rules::of(variant).board.grid == Grid::Orthogonal => "e3-e4, e4xe6 or e4xe6xc6",
        (true, _) => "c3-d4, d4xf6 or d4xf6xh8",
        (false, 8) => "11-15, 15x22 or 15x24x31",
        (false, _) => "32-28, 28x19 or 28x19x10",
    };
    format!("write it like {examples}")
}

/// Reads a legal move.
pub fn parse(position: &Position, text: &str) -> Result<Move, MoveError> {
    resolve(position, &read_squares(position.variant(), text)?, text)
}

/// The legal move that runs along `squares`; `text` is how the user wrote them.
pub fn resolve(position: &Position, squares: &[Square], text: &str) -> Result<Move, MoveError> {
    choose(position, &position.legal_moves(), squares, text)?
        .ok_or_else(|| illegal(position, text, explain::why_not(position, squares)))
}

/// The one of `moves` that is written as `squares`. An exact route wins over a short form.
pub(crate) fn choose(
    position: &Position,
    moves: &[Move],
    squares: &[Square],
    text: &str,
) -> Result<Option<Move>, MoveError> {
    if let Some(exact) = route::follow(position, squares).filter(|mv| moves.contains(mv)) {
        return Ok(Some(exact));
    }
    let &[from, to] = squares else { return Ok(None) };
    let mut fitting = with_ends(moves, from, to);
    match (fitting.clone().count(), fitting.clone().next()) {
        (0 | 1, only) => Ok(only),
        _ => {
            let style = Style::usual(position.variant());
            let fitting = sorted(&fitting.by_ref().collect::<Vec<_>>());
            let routes = fitting.into_iter().map(|mv| style.in_full(position, mv)).collect();
            Err(MoveError::Ambiguous { text: excerpt(text.trim()), routes })
        }
    }
}

/// Refuses a move that is not legal in the position.
#[inline]
pub(crate) fn check(position: &Position, mv: Move) -> Result<(), MoveError> {
    if with_spec!(position.variant(), S => movegen::is_legal::<S>(position, mv)) {
        return Ok(());
    }
    let why = if mv.variant() == position.variant() {
        explain::why_not(position, &route::of(position, mv).squares)
    } else {
        Illegality::OtherVariant(mv.variant())
    };
    Err(illegal(position, &mv.to_string(), why))
}

/// The error for a move that breaks a rule, with the legal moves listed.
#[cold]
pub fn illegal(position: &Position, text: &str, why: Illegality) -> MoveError {
    let legal = match why {
        Illegality::GameOver => Vec::new(),
        _ => list_legal(position, Style::usual(position.variant())),
    };
    refusal(text, why, legal)
}

pub(crate) fn refusal(text: &str, why: Illegality, legal: Vec<String>) -> MoveError {
    MoveError::Illegal { text: excerpt(text.trim()), why, legal }
}

fn with_ends(moves: &[Move], from: Square, to: Square) -> impl Iterator<Item = Move> + Clone {
    moves.iter().copied().filter(move |mv| mv.from() == from && mv.to() == to)
}

/// The one of a position's `moves` with these ends and, if they are given, with exactly these
/// captures in any order. Of several, it is the one that takes most pieces, then most kings, then
/// has the sorted captures that come first.
#[inline]
pub fn by_ends(
    position: &Position,
    moves: &[Move],
    from: Square,
    to: Square,
    captures: Option<&[Square]>,
) -> Option<Move> {
    let takes = |mv: &Move, squares: &[Square]| {
        mv.captures().len() == squares.len() && mv.captures().all(|taken| squares.contains(&taken))
    };
    let fitting = with_ends(moves, from, to);
    let mut fitting = fitting.filter(|mv| captures.is_none_or(|squares| takes(mv, squares)));
    let merit = |mv: Move| {
        let taken = mv.taken::<u128>();
        let first = rules::of(position.variant()).board.pack(taken).reverse_bits();
        (taken.count(), (taken & Setup::of(position).kings).count(), first, mv.crowns())
    };
    let first = fitting.next()?;
    Some(fitting.fold(first, |best, mv| std::cmp::max_by_key(best, mv, |&mv| merit(mv))))
}
