//! Recognises tags, well formed or not.

use super::{blanks, line, run, spacing, text};

/// How far a value may run on past the end of a line, in bytes.
const MAX_CONTINUATION: usize = 1024;

/// What a strict reader would say of a tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flaw {
    BadName,
    NoQuotes,
    NoClosingQuote,
    NoClosingBracket,
    BareQuote,
    LineBreak,
}

impl Flaw {
    /// The words that follow the tag's name in a warning.
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Flaw::BadName => "had signs or blanks in its name, which are left out",
            Flaw::NoQuotes => "has no quotes",
            Flaw::NoClosingQuote => "lacks its closing quote",
            Flaw::NoClosingBracket => "lacks its closing bracket",
            Flaw::BareQuote => "holds a quote that is not escaped",
            Flaw::LineBreak => "holds a line break, which is taken as a blank",
        }
    }
}

/// A tag as it was found.
pub(crate) struct Tag {
    pub(crate) name: String,
    pub(crate) value: String,
    pub(crate) flaw: Option<Flaw>,
    pub(crate) length: usize,
}

/// Whether the text starts like a tag: `[Name "`.
pub(crate) fn starts_tag(bytes: &[u8]) -> bool {
    let Some(rest) = bytes.strip_prefix(b"[") else { return false };
    let rest = &rest[spacing(rest)..];
    let name = run(rest, |byte| byte.is_ascii_alphanumeric() || byte == b'_');
    name > 0 && rest[name + spacing(&rest[name..])..].starts_with(b"\"")
}

/// Where the first line after the first starts that starts like a tag.
pub(crate) fn next_tag_line(bytes: &[u8]) -> Option<usize> {
    memchr::memchr_iter(b'[', bytes)
        .find(|&at| at > 0 && b"\r\n".contains(&bytes[at - 1]) && starts_tag(&bytes[at..]))
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80
}

/// The words of a name that PDN does not allow, joined into one that it does.
fn mended_name(written: &[u8]) -> String {
    let mut name = String::new();
    for word in written.split(|&byte| !is_in_name(byte)).filter(|word| !word.is_empty()) {
        let mut word = word.to_vec();
        word[0].make_ascii_uppercase();
        name.push_str(&text(&word));
    }
    if !name.starts_with(char::is_alphabetic) {
        name.insert_str(0, "Tag");
    }
    name
}

/// The tag that starts at a `[`.
pub(crate) fn tag(bytes: &[u8]) -> Option<Tag> {
    let start = 1 + spacing(&bytes[1..]);
    let name = &bytes[start..start + run(&bytes[start..], is_in_name)];
    let has_name = name.first().is_some_and(|byte| !byte.is_ascii_digit());
    let after_name = start + name.len();
    let quote = after_name + spacing(&bytes[after_name..]);
    if has_name && bytes.get(quote) == Some(&b'"') {
        return Some(quoted(bytes, text(name), quote));
    }

    let end = start + run(&bytes[start..], |byte| !b"[]\r\n".contains(&byte));
    let inside = bytes[start..end].trim_ascii_end();
    let first_quote = memchr::memchr(b'"', inside);
    if let Some(quote) = first_quote.filter(|&at| inside[at + 1..].ends_with(b"\"")) {
        let tag = quoted(bytes, mended_name(&inside[..quote]), start + quote);
        return Some(Tag { flaw: Some(Flaw::BadName), ..tag });
    }
    has_name.then(|| Tag {
        name: text(name),
        value: text(bytes[after_name..end].trim_ascii()),
        flaw: Some(Flaw::NoQuotes),
        length: end + usize::from(bytes.get(end) == Some(&b']')),
    })
}

/// Whether a value that is open at the end of a line is closed before another tag starts.
fn goes_on(bytes: &[u8]) -> bool {
    let near = &bytes[..bytes.len().min(MAX_CONTINUATION)];
    memchr::memchr3(b'"', b'[', b'{', near).is_some_and(|at| near[at..].starts_with(b"\"]"))
}

/// The tag whose value opens at the index `quote`.
fn quoted(bytes: &[u8], name: String, quote: usize) -> Tag {
    let tag = |value: &[u8], flaw, length| Tag { name, value: text(value), flaw, length };
    let ends_line =
        |from: usize| matches!(bytes[from + blanks(&bytes[from..])..], [] | [b'\r' | b'\n', ..]);
    let mut value = Vec::new();
    let mut flaw = None;
    let mut index = quote + 1;
    loop {
        match bytes[index..] {
            [] => break,
            [b'\r' | b'\n', ..] if value.ends_with(b"]") || !goes_on(&bytes[index..]) => break,
            [b'\r' | b'\n', ..] => {
                flaw = Some(Flaw::LineBreak);
                value.truncate(value.trim_ascii_end().len());
                value.push(b' ');
                index += spacing(&bytes[index..]) - 1;
            }
            // A Windows folder: "C:\games\"]
            [b'\\', b'"', b']', ..] if ends_line(index + 3) => value.push(b'\\'),
            [b'\\', escaped @ (b'"' | b'\\'), ..] => {
                value.push(escaped);
                index += 1;
            }
            [b'"', ..] => {
                let next = index + 1 + spacing(&bytes[index + 1..]);
                if bytes.get(next) == Some(&b']') {
                    return tag(&value, flaw, next + 1);
                }
                let after = &bytes[index + 1..];
                let stop = run(after, |byte| !b"\"]\r\n".contains(&byte));
                if line(&after[stop..after.len().min(stop + 1)]) == 0 || starts_tag(&bytes[next..])
                {
                    return tag(&value, Some(Flaw::NoClosingBracket), index + 1);
                }
                flaw = Some(Flaw::BareQuote);
                value.push(b'"');
            }
            [byte, ..] => value.push(byte),
        }
        index += 1;
    }
    // What follows the bracket is no part of the value.
    let brackets = (memchr::memrchr(b']', &value), memchr::memrchr(b']', &bytes[..index]));
    match brackets {
        (Some(end), Some(at)) => tag(&value[..end], Some(Flaw::NoClosingQuote), at + 1),
        _ => tag(value.trim_ascii_end(), Some(Flaw::NoClosingQuote), index),
    }
}
