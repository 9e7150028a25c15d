//! Positions as text: `side:W<squares>:B<squares>`.

use crate::{
    Color, Setup, Square, SquareError, Variant,
    layout::Bits,
    setup::MAX_FRISIAN_PIECES,
    square::{self},
    text::excerpt,
};

/// The longest FEN that is read, in bytes. A full board takes 200.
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
    #[error(
        "bad FEN: {0} has too many pieces; frisian and frysk allow {MAX_FRISIAN_PIECES} a side"
    )]
    TooManyPieces(Color),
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
        let pieces = read_list(&mut setup, &list[1..])?;
        *if side == Color::White { &mut setup.white } else { &mut setup.black } = pieces;
    }
    Ok(setup)
}

/// Reads one side's squares, and marks its kings in `setup`.
#[inline]
fn read_list(setup: &mut Setup, list: &[u8]) -> Result<u64, FenError> {
    let (variant, board) = (setup.variant, setup.board());
    let mut pieces = 0;
    for item in list.split(|&byte| byte == b',') {
        let (bits, king) = match *item {
            [tens @ b'0'..=b'5', ones @ b'0'..=b'9'] => (plain(setup, tens, ones, item)?, false),
            [ones @ b'0'..=b'9'] => (plain(setup, b'0', ones, item)?, false),
            _ => read_item(variant, item.trim_ascii())?,
        };
        let twice = bits & (pieces | setup.white | setup.black);
        if let Some(index) = Bits(twice).next() {
            return Err(FenError::NamedTwice(board.square(index)));
        }
        pieces |= bits;
        setup.kings |= if king { bits } else { 0 };
    }
    Ok(pieces)
}

/// A bare number, which nearly every item is.
#[inline(always)]
fn plain(setup: &Setup, tens: u8, ones: u8, item: &[u8]) -> Result<u64, FenError> {
    match setup.board().bit(Square((tens - b'0') * 10 + ones - b'0')) {
        0 => Err(SquareError::new(setup.variant, item).into()),
        bit => Ok(bit),
    }
}

/// The squares of one item, and whether they hold kings.
fn read_item(variant: Variant, item: &[u8]) -> Result<(u64, bool), FenError> {
    let board = crate::rules::of(variant).board;
    let (king, item) = match item {
        [] => return Ok((0, false)),
        // lidraughts marks pieces that were taken in an unfinished capture.
        [b'G' | b'g' | b'P' | b'p', rest @ ..]
            if variant.size() > 8 && square::read(variant, rest).is_some() =>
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
    Ok(((first.0..=last.0).fold(0, |bits, number| bits | board.bit(Square(number))), king))
}

/// Appends the FEN, with every square by its number in ascending order.
#[inline]
pub fn write(out: &mut String, setup: &Setup) {
    out.push(if setup.turn == Color::White { 'W' } else { 'B' });
    for (title, pieces) in [(":W", setup.white), (":B", setup.black)] {
        out.push_str(title);
        for index in Bits(pieces) {
            if setup.kings >> index & 1 != 0 {
                out.push('K');
            }
            square::write_number(out, setup.board().square(index));
            out.push(',');
        }
        if pieces != 0 {
            out.pop();
        }
    }
}
