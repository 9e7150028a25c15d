//! Positions as text: `side:W<squares>:B<squares>`.

use super::square::{self, SquareError};
use crate::{
    excerpt::excerpt,
    geometry::{Bitboard, Color, Square},
    position::{Position, Setup},
    rules::{self, Variant},
};

/// The longest FEN that is read, in bytes. A full board takes 300.
pub const MAX_LENGTH: usize = 4096;

/// Why text is not a position.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FenError {
    /// The text does not have the form of a FEN.
    #[error("bad FEN: {0}; write it like W:W21-31,K32:B1-12 (side to move, White, Black)")]
    Malformed(String),
    /// A square is not on the board.
    #[error("bad FEN: {0}")]
    Square(#[from] SquareError),
    /// A square is named twice.
    #[error("bad FEN: square {0} is named twice; each square holds one piece")]
    NamedTwice(Square),
    /// A man stands where it would have been crowned.
    #[error("bad FEN: the man on {0} stands on its crowning row; write K{0} for a king")]
    ManOnCrowningRow(Square),
    /// A side has so many pieces that the captures could not be listed in good time.
    #[error("bad FEN: {0} has too many pieces; {1} allows {most} a side", most = max_pieces(*.1))]
    TooManyPieces(Color, Variant),
}

fn max_pieces(variant: Variant) -> u32 {
    rules::of(variant).max_pieces.unwrap_or(u32::MAX)
}

impl Setup {
    /// The position, unless a man stands on its crowning row or a side has too many pieces.
    #[inline]
    pub fn check(&self) -> Result<Position, FenError> {
        let position = self.check_men()?;
        if let Some(most) = rules::of(self.variant).max_pieces {
            for (color, pieces) in [(Color::White, self.white), (Color::Black, self.black)] {
                if pieces.count() > most {
                    return Err(FenError::TooManyPieces(color, self.variant));
                }
            }
        }
        Ok(position)
    }

    /// The position, unless a man stands on its crowning row.
    #[inline]
    pub(crate) fn check_men(&self) -> Result<Position, FenError> {
        match self.men_on_crowning_row() {
            0 => Ok(self.position()),
            men => Err(FenError::ManOnCrowningRow(self.board().square(men.first()))),
        }
    }
}

#[cold]
fn malformed(problem: &str, text: &[u8]) -> FenError {
    FenError::Malformed(format!("{problem} '{}'", excerpt(&String::from_utf8_lossy(text))))
}

fn color(letter: u8) -> Option<Color> {
    match letter.to_ascii_uppercase() {
        b'W' => Some(Color::White),
        b'B' => Some(Color::Black),
        _ => None,
    }
}

/// The FEN without a tag, quotes or a final full stop around it.
fn unwrapped(text: &str) -> &[u8] {
    let text = text.trim_start_matches('\u{feff}').trim();
    let tagged = text.strip_prefix('[').and_then(|tag| tag.strip_suffix(']')).map(str::trim_start);
    let inner = tagged.and_then(|tag| tag.split_at_checked(3));
    let inner =
        inner.filter(|(name, _)| name.eq_ignore_ascii_case("FEN")).map_or(text, |tag| tag.1);
    inner.trim().trim_matches('"').trim_end().trim_end_matches('.').as_bytes()
}

/// Reads a FEN in any letter case and spacing, with ranges, either colour first, `?` for the
/// variant's first mover, and the trailing fields of lidraughts, which are skipped.
pub fn read(variant: Variant, text: &str) -> Result<Setup, FenError> {
    if text.len() > MAX_LENGTH {
        return Err(FenError::Malformed(format!("longer than {MAX_LENGTH} bytes")));
    }
    let text = unwrapped(text);
    let mut setup = Setup::empty(variant);
    let mut fields = [&text[..0]; 4];
    let mut count = 0;
    for field in text.split(|&byte| byte == b':').map(<[u8]>::trim_ascii) {
        let extra = matches!(field.first(), Some(b'H' | b'h' | b'F' | b'f' | b'+'));
        match fields.get_mut(count) {
            _ if extra && count >= 3 => {}
            Some(slot) => (*slot, count) = (field, count + 1),
            None => return Err(malformed("too many fields in", text)),
        }
    }
    let (turn, lists) = match fields[..count] {
        [turn, first, second] => (turn, [first, second]),
        // Old py-draughts wrote a letter of no meaning before the side to move.
        [&[prefix], turn @ &[_], first, second] if color(prefix).is_some() => {
            (turn, [first, second])
        }
        _ => return Err(malformed("expected three fields joined by ':' in", text)),
    };
    setup.turn = match *turn {
        [b'?'] => Some(variant.first_mover()),
        [letter] => color(letter),
        _ => None,
    }
    .ok_or_else(|| malformed("the side to move is W or B, not", turn))?;

    let mut previous = None;
    for list in lists {
        let side = list.first().copied().and_then(color).filter(|&side| previous != Some(side));
        let side =
            side.ok_or_else(|| malformed("expected one W list and one B list, found", list))?;
        previous = Some(side);
        let pieces =
            with_bits!(setup.board(), B => read_list::<B>(&mut setup, &list[1..])?.widened());
        *if side == Color::White { &mut setup.white } else { &mut setup.black } = pieces;
    }
    Ok(setup)
}

/// Reads one side's squares, and marks its kings in `setup`.
#[inline]
fn read_list<B: Bitboard>(setup: &mut Setup, mut list: &[u8]) -> Result<B, FenError> {
    let (variant, board) = (setup.variant, setup.board());
    let (mut pieces, taken) = (B::EMPTY, B::narrowed(setup.white | setup.black));
    while !list.is_empty() {
        let (bits, length) = match *list {
            [tens @ b'0'..=b'9', ones @ b'0'..=b'9', b',', ..]
            | [tens @ b'0'..=b'9', ones @ b'0'..=b'9'] => {
                (plain(setup, tens, ones, &list[..2])?, 2)
            }
            [ones @ b'0'..=b'9', b',', ..] | [ones @ b'0'..=b'9'] => {
                (plain(setup, b'0', ones, &list[..1])?, 1)
            }
            _ => {
                let length = list.iter().position(|&byte| byte == b',').unwrap_or(list.len());
                let (bits, king) = read_item(variant, list[..length].trim_ascii())?;
                setup.kings |= bits.only_if(king);
                (B::narrowed(bits), length)
            }
        };
        list = list.get(length + 1..).unwrap_or_default();
        let twice = bits & (pieces | taken);
        if twice.any() {
            return Err(FenError::NamedTwice(board.square(twice.first())));
        }
        pieces |= bits;
    }
    Ok(pieces)
}

/// A bare number, which nearly every item is.
#[inline(always)]
fn plain<B: Bitboard>(setup: &Setup, tens: u8, ones: u8, item: &[u8]) -> Result<B, FenError> {
    let bit = setup.board().bit::<B>(Square((tens - b'0') * 10 + ones - b'0'));
    if bit.any() { Ok(bit) } else { Err(SquareError::new(setup.variant, item).into()) }
}

/// The squares of one item, and whether they hold kings.
fn read_item(variant: Variant, item: &[u8]) -> Result<(u128, bool), FenError> {
    let board = rules::of(variant).board;
    let (king, item) = match item {
        [] => return Ok((0, false)),
        // lidraughts marks pieces that were taken in an unfinished capture.
        [b'G' | b'g' | b'P' | b'p', rest @ ..]
            if !board.has_names() && square::read(variant, rest).is_some() =>
        {
            return Ok((0, false));
        }
        [b'K' | b'k', rest @ ..] => (true, rest),
        _ => (false, item),
    };
    let square = |token: &[u8]| {
        let token = token.trim_ascii();
        square::read(variant, token).ok_or_else(|| SquareError::new(variant, token))
    };
    let Some(dash) = item.iter().position(|&byte| byte == b'-') else {
        return Ok((board.bit(square(item)?), king));
    };
    let last = item[dash + 1..].trim_ascii();
    let last = if king && matches!(last, [b'K' | b'k', ..]) { &last[1..] } else { last };
    let (first, last) = (square(&item[..dash])?, square(last)?);
    if first > last {
        return Err(malformed("a range runs upwards, unlike", item));
    }
    Ok(((first.0..=last.0).fold(0, |bits, number| bits | board.bit::<u128>(Square(number))), king))
}

/// Appends the FEN, with every square by its number in ascending order.
#[inline]
pub fn write(out: &mut String, setup: &Setup) {
    with_bits!(setup.board(), B => write_lists::<B>(out, setup));
}

#[inline]
fn write_lists<B: Bitboard>(out: &mut String, setup: &Setup) {
    let (board, kings) = (setup.board(), B::narrowed(setup.kings));
    out.push(if setup.turn == Color::White { 'W' } else { 'B' });
    for (title, pieces) in [(":W", setup.white), (":B", setup.black)] {
        out.push_str(title);
        for square in board.squares_of(B::narrowed(pieces)) {
            if kings.any() && kings.has(board.index(square)) {
                out.push('K');
            }
            square::write_number(out, square);
            out.push(',');
        }
        if pieces != 0 {
            out.pop();
        }
    }
}
