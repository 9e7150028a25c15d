//! Recognises the tokens of PDN at the start of a slice. Each function gives what it found and its
//! length.

use smallvec::SmallVec;

use crate::record::Spot;

/// The most squares of one move.
const MAX_SPOTS: usize = 64;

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

/// Whether the text starts like a tag: `[Name "`.
pub(crate) fn starts_tag(bytes: &[u8]) -> bool {
    let Some(rest) = bytes.strip_prefix(b"[") else { return false };
    let name = run(rest, |byte| byte.is_ascii_alphanumeric() || byte == b'_');
    name > 0 && rest[name + blanks(&rest[name..])..].starts_with(b"\"")
}

/// Where the first line after the first starts that starts like a tag.
pub(crate) fn next_tag_line(bytes: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b'[', bytes)
        .find(|&at| at > 0 && b"\r\n".contains(&bytes[at - 1]) && starts_tag(&bytes[at..]))
}

/// A tag as it was found.
pub(crate) struct Tag {
    pub(crate) name: String,
    pub(crate) value: String,
    /// What a strict reader would say of it.
    pub(crate) flaw: Option<&'static str>,
    pub(crate) length: usize,
}

/// A tag, well formed or not; it never runs past the end of its line.
pub(crate) fn tag(bytes: &[u8]) -> Option<Tag> {
    let start = 1 + blanks(&bytes[1..]);
    let name = &bytes[start
        ..start
            + run(&bytes[start..], |byte| {
                byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80
            })];
    name.first().filter(|byte| !byte.is_ascii_digit())?;
    let at = start + name.len() + blanks(&bytes[start + name.len()..]);
    let tag = |value: &[u8], flaw, length| {
        Some(Tag { name: text(name), value: text(value), flaw, length })
    };
    let to_bracket = |from: usize| from + run(&bytes[from..], |byte| !b"]\r\n".contains(&byte));
    let past_bracket = |end: usize| end + usize::from(bytes.get(end) == Some(&b']'));
    if bytes.get(at) != Some(&b'"') {
        let end = to_bracket(at);
        return tag(bytes[at..end].trim_ascii(), Some("has no quotes"), past_bracket(end));
    }

    let (mut value, mut flaw, mut index) = (Vec::new(), None, at + 1);
    let ends_line =
        |from: usize| matches!(bytes[from + blanks(&bytes[from..])..], [] | [b'\r' | b'\n', ..]);
    loop {
        match bytes[index..] {
            [] | [b'\r' | b'\n', ..] => break,
            // A Windows folder: "C:\games\"]
            [b'\\', b'"', b']', ..] if ends_line(index + 3) => value.push(b'\\'),
            [b'\\', escaped @ (b'"' | b'\\'), ..] => {
                value.push(escaped);
                index += 1;
            }
            [b'"', ..] => {
                let end = index + 1 + blanks(&bytes[index + 1..]);
                if bytes.get(end) == Some(&b']') {
                    return tag(&value, flaw, end + 1);
                } else if ends_line(end) {
                    return tag(&value, Some("lacks its closing bracket"), end);
                }
                flaw = Some("holds a quote that is not escaped");
                value.push(b'"');
            }
            [byte, ..] => value.push(byte),
        }
        index += 1;
    }
    let value = value.trim_ascii_end();
    tag(value.strip_suffix(b"]").unwrap_or(value), Some("lacks its closing quote"), index)
}
