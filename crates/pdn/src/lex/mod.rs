//! Recognises the tokens of PDN at the start of a slice. Each function gives what it found and its
//! length.

mod tag;

use smallvec::SmallVec;

pub(crate) use self::tag::{Flaw, Tag, next_tag_line, starts_tag, tag};
use crate::record::Spot;

/// The most squares of one move.
const MAX_SPOTS: usize = 64;
/// The most white space that is looked past, in bytes.
const MAX_SPACING: usize = 256;

pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

/// The length of the run of bytes that pass a test.
#[inline]
pub(crate) fn run(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&byte| !test(byte)).unwrap_or(bytes.len())
}

/// The length of the rest of the line, without its end.
pub(crate) fn line(bytes: &[u8]) -> usize {
    memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len())
}

/// The length of the blanks that are no line end: also no-break spaces, a byte order mark where
/// files were joined, and the end-of-file mark of DOS.
#[inline]
pub(crate) fn blanks(bytes: &[u8]) -> usize {
    let mut length = 0;
    loop {
        length += match bytes[length..] {
            [b' ' | b'\t' | 0x0b | 0x0c | 0x1a, ..] => 1,
            [0xc2, 0xa0, ..] => 2,
            [0xef, 0xbb, 0xbf, ..] => 3,
            _ => return length,
        };
    }
}

/// The length of the blanks and line ends, up to a limit.
pub(crate) fn spacing(bytes: &[u8]) -> usize {
    let bytes = &bytes[..bytes.len().min(MAX_SPACING)];
    let mut length = blanks(bytes);
    while matches!(bytes.get(length), Some(b'\r' | b'\n')) {
        length += 1 + blanks(&bytes[length + 1..]);
    }
    length
}

/// The length of a word that means nothing to PDN; at least one character.
pub(crate) fn word(bytes: &[u8]) -> usize {
    1 + run(&bytes[1..], |byte| !byte.is_ascii_whitespace() && !b"{}()[*".contains(&byte))
}

#[inline]
fn spot(bytes: &[u8]) -> Option<(Spot, usize)> {
    let digits = |bytes: &[u8]| match *bytes {
        [b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', ..] => None,
        [tens @ b'0'..=b'9', ones @ b'0'..=b'9', ..] => Some(((tens - b'0') * 10 + ones - b'0', 2)),
        [ones @ b'0'..=b'9', ..] => Some((ones - b'0', 1)),
        _ => None,
    };
    match bytes.first()?.to_ascii_lowercase() {
        file @ b'a'..=b'j' => {
            digits(&bytes[1..]).map(|(rank, length)| (Spot::Name(file - b'a', rank), 1 + length))
        }
        _ => digits(bytes).map(|(number, length)| (Spot::Number(number), length)),
    }
}

/// A sign between squares, and whether it is one for a capture.
#[inline]
fn sign(bytes: &[u8]) -> Option<(bool, usize)> {
    match bytes {
        [b'-', ..] => Some((false, 1)),
        [b'x' | b'X' | b':', ..] => Some((true, 1)),
        // The multiplication sign, and Cyrillic х.
        [0xc3, 0x97, ..] | [0xd1, 0x85, ..] => Some((true, 2)),
        // The dashes of word processors.
        [0xe2, 0x80, 0x90..=0x94, ..] => Some((false, 3)),
        _ => None,
    }
}

/// Two or more squares, and whether a capture's sign stands between any.
#[inline]
pub(crate) fn squares(bytes: &[u8]) -> Option<(SmallVec<[Spot; 5]>, bool, usize)> {
    let (first, mut length) =
        spot(bytes).or_else(|| match bytes.first()?.to_ascii_lowercase() {
            file @ b'a'..=b'j' => Some((Spot::File(file - b'a'), 1)),
            _ => None,
        })?;
    let (mut spots, mut takes) = (SmallVec::new(), false);
    spots.push(first);
    while spots.len() < MAX_SPOTS {
        let gap = usize::from(bytes.get(length) == Some(&b' ')) * blanks(&bytes[length..]);
        let (capture, start) = match sign(&bytes[length + gap..]) {
            Some((capture, width)) => {
                (capture, length + gap + width + blanks(&bytes[length + gap + width..]))
            }
            None if matches!(first, Spot::Number(_)) => break,
            None => (false, length),
        };
        let Some((next, width)) = spot(&bytes[start..]) else { break };
        // In `11-15 - 2. 22-18` the 2 is a move number.
        let numbers_a_move = gap > 0 && spots.len() > 1 && bytes.get(start + width) == Some(&b'.');
        if numbers_a_move || matches!(first, Spot::Number(_)) != matches!(next, Spot::Number(_)) {
            break;
        }
        spots.push(next);
        (takes, length) = (takes | capture, start + width);
    }
    (spots.len() > 1).then_some((spots, takes, length))
}

/// A result, in its standard spelling.
#[inline]
pub(crate) fn result(bytes: &[u8]) -> Option<(&'static str, usize)> {
    let points = |bytes: &[u8]| match bytes {
        [b'1', b'/', b'2', ..] | [b'0', b'.' | b',', b'5', ..] => Some((b'h', 3)),
        [0xc2, 0xbd, ..] => Some((b'h', 2)),
        [b'0'..=b'2', b'0'..=b'9', ..] => None,
        [digit @ b'0'..=b'2', ..] => Some((*digit, 1)),
        _ => None,
    };
    let (first, mut length) = points(bytes)?;
    let after = length + blanks(&bytes[length..]);
    let second = sign(&bytes[after..])
        .filter(|_| !bytes[after].eq_ignore_ascii_case(&b'x'))
        .and_then(|(_, width)| {
            let start = after + width + blanks(&bytes[after + width..]);
            let (second, width) = points(&bytes[start..])?;
            length = start + width;
            Some(second)
        });
    let spelling = match (first, second) {
        (b'h', Some(b'h') | None) => "1/2-1/2",
        (b'1', Some(b'0')) => "1-0",
        (b'0', Some(b'1')) => "0-1",
        (b'2', Some(b'0')) => "2-0",
        (b'0', Some(b'2')) => "0-2",
        (b'1', Some(b'1')) => "1-1",
        (b'0', Some(b'0')) => "0-0",
        _ => return None,
    };
    Some((spelling, length))
}

/// The length of a result with fractions of points, such as `0.98-1.02`, that is no plain draw.
#[inline]
pub(crate) fn decimal_result(bytes: &[u8]) -> Option<usize> {
    let &[b'0'..=b'9', point @ (b'.' | b','), b'0'..=b'9', ..] = bytes else { return None };
    let decimal = |from: usize| match bytes[from..] {
        [b'0'..=b'9', own, b'0'..=b'9', ..] if own == point => {
            Some(from + 2 + run(&bytes[from + 2..], |byte| byte.is_ascii_digit()))
        }
        _ => None,
    };
    let middle = decimal(0)?;
    let (_, width) = sign(&bytes[middle..])?;
    let length = decimal(middle + width)?;
    // `1.32-28.19-23` goes on with a sign.
    let is_whole = sign(&bytes[length..]).is_none() && length < 16;
    (is_whole && result(bytes).is_none_or(|(_, own)| own != length)).then_some(length)
}

/// A move number as it was found.
#[derive(Clone, Copy)]
pub(crate) struct Number {
    pub(crate) value: u32,
    pub(crate) length: usize,
}

/// A move number with its full stop, but without any further dots.
#[inline]
pub(crate) fn number(bytes: &[u8]) -> Option<Number> {
    let digits = run(&bytes[..bytes.len().min(7)], |byte| byte.is_ascii_digit());
    (digits > 0 && bytes.get(digits) == Some(&b'.')).then(|| Number {
        value: bytes[..digits].iter().fold(0, |sum, digit| 10 * sum + u32::from(digit - b'0')),
        length: digits + 1,
    })
}

/// Whether a move stands here as a word of its own, as no date or score with words around it does.
pub(crate) fn is_move(bytes: &[u8]) -> bool {
    squares(bytes).is_some_and(|(_, _, length)| {
        let ends_word = |byte: &u8| !byte.is_ascii_alphanumeric() && !b".-/".contains(byte);
        result(bytes).is_none() && bytes.get(length).is_none_or(ends_word)
    })
}

/// Whether the text starts with a move number and its move.
pub(crate) fn is_numbered_move(bytes: &[u8]) -> bool {
    number(bytes).is_some_and(|number| {
        let after = &bytes[number.length..];
        is_move(&after[run(after, |byte| b". \t".contains(&byte))..])
    })
}

/// Whether the text starts with `1.` and a move of the side that moves first.
pub(crate) fn is_move_one(bytes: &[u8]) -> bool {
    number(bytes).is_some_and(|number| {
        let after = &bytes[number.length..];
        number.value == 1 && is_move(&after[spacing(after)..])
    })
}

/// Whether the text starts with a tag, a numbered move or two moves.
pub(crate) fn starts_game(bytes: &[u8]) -> bool {
    let two_moves = || {
        squares(bytes).is_some_and(|(_, _, length)| {
            is_move(bytes) && is_move(&bytes[length + blanks(&bytes[length..])..])
        })
    };
    starts_tag(bytes) || is_numbered_move(bytes) || two_moves()
}

/// Where in a line the first word starts that passes a test, but for the line's own first word and
/// those in braces or parentheses.
pub(crate) fn find_word(line: &[u8], test: impl Fn(&[u8]) -> bool) -> Option<usize> {
    let mut depth = 0usize;
    (1..line.len()).find(|&at| {
        match line[at - 1] {
            b'{' | b'(' => depth += 1,
            b'}' | b')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        let starts_word = b" \t:)}".contains(&line[at - 1]) || line[..at].ends_with(b"\xc2\xa0");
        depth == 0 && starts_word && test(&line[at..])
    })
}

/// Whether the text starts like a FEN, good or bad: `W:W21…:B…`.
pub(crate) fn starts_fen(bytes: &[u8]) -> bool {
    let near = &bytes[..bytes.len().min(1024)];
    let near = near.strip_prefix(b"\"").unwrap_or(near);
    let mut fields = near[..line(near)].split(|&byte| byte == b':').map(<[u8]>::trim_ascii);
    let is_side = |field: &[u8]| matches!(field, [b'?' | b'A'..=b'Z' | b'a'..=b'z']);
    let color = |field: &[u8]| {
        let (letter, list) = field.split_first()?;
        let list = list.trim_ascii_start();
        let list = list.strip_prefix(b"K").or(list.strip_prefix(b"k")).unwrap_or(list);
        let is_list = matches!(list, [] | [b'.' | b'"' | b'0'..=b'9', ..]) || spot(list).is_some();
        Some(letter.to_ascii_uppercase()).filter(|letter| is_list && b"WB".contains(letter))
    };
    // A capture such as `b:b4:d6` has no list for White.
    fields.next().is_some_and(is_side)
        && match fields.next().and_then(color) {
            Some(b'W') => true,
            Some(_) => fields.any(|field| color(field) == Some(b'W')),
            None => false,
        }
}
