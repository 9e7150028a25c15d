//! Recognises a game that was cut off as it was written.
//!
//! It is the only text that is ever taken out of a file, so the test is strict: from its first byte
//! to the end of the file, it is the beginning of a game as this match writes it.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
};

use damier_core::Game;
use damier_pdn::{Options, Reader, write_game, write_tag};

use super::{
    Header, comments,
    game_text::{self, EVENT, SITE},
    header::time_control,
};

/// How much of the end of a file is searched: the longest game that the PDN reader takes.
const MAX_GAME: u64 = 4 << 20;
const DIGITS: &str = "0123456789";
const KEYS: &str = "0123456789abcdef- ";

/// The beginning of a game of this match, at the end of its file.
#[derive(Debug)]
pub(super) struct Torn {
    /// Its offset in the file.
    pub(super) start: u64,
    /// Its `Seed` tag, if it got that far.
    pub(super) seed: Option<u64>,
    /// Likewise its `MatchKey` tag, which may be another match's.
    pub(super) key: Option<String>,
}

/// What a tag of ours can hold.
enum Values<'a> {
    OneOf(Vec<&'a str>),
    MadeOf(&'a str),
}

impl Values<'_> {
    /// Whether the text is a whole line with this tag, or the beginning of one.
    fn begin_with(&self, name: &str, text: &str) -> bool {
        let fits = |value: &str| {
            let mut line = String::new();
            write_tag(&mut line, name, value);
            line.starts_with(text)
        };
        match self {
            Values::OneOf(values) => values.iter().copied().any(fits),
            Values::MadeOf(symbols) => {
                let value = text.split('"').nth(1).unwrap_or_default();
                value.chars().all(|c| symbols.contains(c)) && fits(value)
            }
        }
    }
}

/// Whether these are tags of the match, in their order; the last may be cut short.
fn are_our_tags(text: &str, header: &Header) -> bool {
    let names = header.entrants.iter().flat_map(|e| [e.shown.as_str(), e.name.as_str()]);
    let names = || Values::OneOf(names.clone().collect());
    let time_control = time_control(header.settings.clock);
    let reasons = damier_core::Reason::ALL.iter().map(|reason| reason.name()).collect();
    let mut tags = [
        ("Event", Values::OneOf(vec![EVENT])),
        ("Site", Values::OneOf(vec![SITE])),
        ("Date", Values::MadeOf("0123456789.")),
        ("Round", Values::MadeOf(DIGITS)),
        ("White", names()),
        ("Black", names()),
        ("TimeControl", Values::OneOf(vec![&time_control])),
        ("Seed", Values::MadeOf(DIGITS)),
        ("MatchKey", Values::MadeOf(KEYS)),
        ("Entrants", Values::MadeOf(DIGITS)),
        ("PlayerKeys", Values::MadeOf(KEYS)),
        ("Pair", Values::MadeOf("0123456789.")),
        ("OpeningPlies", Values::MadeOf(DIGITS)),
        ("Continues", Values::MadeOf("0123456789abcdef-, ")),
        ("Result", Values::MadeOf("012/-*")),
        ("GameType", Values::MadeOf(DIGITS)),
        ("Variant", Values::OneOf(vec![header.start.variant().name()])),
        ("FEN", Values::MadeOf("0123456789abcdefghWBK:,")),
        ("Termination", Values::OneOf(reasons)),
        ("PlyCount", Values::MadeOf(DIGITS)),
    ]
    .into_iter();
    text.split_inclusive('\n').all(|line| tags.any(|(name, values)| values.begin_with(name, line)))
}

/// The moves without their comments, if all of those are ours; the last may be cut short.
fn without_comments(moves: &str) -> Option<String> {
    let mut bare = String::new();
    let mut rest = moves;
    while let Some(open) = rest.find('{') {
        bare += rest[..open].strip_suffix([' ', '\n'])?;
        let end = rest[open..].find('}').map_or(rest.len(), |close| open + close + 1);
        comments::begins_ours(&rest[open..end]).then_some(())?;
        rest = &rest[end..];
    }
    Some(bare + rest)
}

/// Whether the text is the beginning of the moves of a game that has these tags, short of its end.
fn are_our_moves(tags: &str, moves: &str) -> Option<bool> {
    let moves = without_comments(moves)?;
    let whole_words = moves.trim_end_matches(|c: char| !c.is_whitespace());
    let record = read(&format!("{tags}\n\n{whole_words}"))?;
    let game = record.game(usize::MAX)?;
    // Captures are written with `x` or `:`, depending on the release.
    let moves = moves.replace(':', "x");
    let begins = |game: &Game| {
        let mut text = String::new();
        write_game(&mut text, &[], game, None);
        let written = text.split_once("\n\n").map_or("", |(_, moves)| moves);
        // Where a line breaks depends on the word that was cut off, so any blank will do for it.
        let written = written.replace(':', "x").replace('\n', " ");
        written.trim_end().trim_end_matches('*').starts_with(&moves.replace('\n', " "))
    };
    let goes_on_with = |mv| {
        let mut longer = game.clone();
        longer.play_unchecked(mv);
        begins(&longer)
    };
    let plies = game.history().len() as u64;
    Some(
        plies < game_text::number(&record, "PlyCount")?
            && game.position().legal_moves().iter().copied().any(goes_on_with),
    )
}

fn read(text: &str) -> Option<damier_pdn::Record> {
    Reader::new(text.as_bytes(), Options::default()).next()?.ok()
}

/// Looks at the end of a file.
pub(super) fn find(file: &mut File, header: &Header) -> io::Result<Option<Torn>> {
    let offset = file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(MAX_GAME)))?;
    let mut end = Vec::new();
    file.read_to_end(&mut end)?;
    // An editor may have changed the line ends, and added one.
    let end = end.trim_ascii_end();
    let mut first_line = String::new();
    write_tag(&mut first_line, "Event", EVENT);
    let first_line = first_line.trim_end().as_bytes();
    let starts_game = |&at: &usize| {
        matches!(end[..at], [] | [.., b'\n'] | [0xef, 0xbb, 0xbf])
            && (end[at..].starts_with(first_line) || first_line.starts_with(&end[at..]))
    };
    // A lone `[` is the start of a later tag, if it follows tags of ours.
    let candidates = memchr::memrchr_iter(b'[', end).filter(starts_game).take(2);
    let torn = candidates.filter_map(|at| {
        let text = match str::from_utf8(&end[at..]) {
            Ok(text) => text,
            // The cut may have split a character of a name.
            Err(error) if error.error_len().is_none() => end[at..].utf8_chunks().next()?.valid(),
            Err(_) => return None,
        };
        let text = text.replace("\r\n", "\n");
        let (tags, moves) = text.split_once("\n\n").unwrap_or((&text, ""));
        let is_ours =
            are_our_tags(tags, header) && (moves.is_empty() || are_our_moves(tags, moves)?);
        let value = |name| Some(tags.split_once(&format!("\n[{name} \""))?.1.split_once('"')?.0);
        let key = value("MatchKey").map(String::from);
        let seed = value("Seed").and_then(|digits| digits.parse().ok());
        let follows_tags = end[..at].trim_ascii_end().ends_with(b"]");
        let start = offset + at as u64;
        (is_ours && (key.is_some() || !follows_tags)).then_some(Torn { start, seed, key })
    });
    Ok(torn.last())
}
