//! Finds the move that a language model has decided on.
//!
//! Legality never picks among a reply's candidates: that would play better than the model does.

mod plain;

use std::{ops::Range, sync::LazyLock};

use damier_core::{Move, MoveError, Position, notation};
use regex_lite::Regex;

use self::plain::{plain, regex};
pub use self::plain::{tail, without_thinking};
use crate::chat::{Completion, Finish};

/// How far before a move the words that introduce it are looked for, in bytes.
const LEAD: usize = 120;

/// Why a reply gives no move. No message tells which other moves are legal.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReplyError {
    /// Its move breaks a rule.
    #[error("{0} is not legal: {1}")]
    Illegal(String, String),
    /// It names no move.
    #[error("no move was found in the reply")]
    Unreadable,
    /// It fits several moves.
    #[error("the reply is ambiguous: {0}")]
    Ambiguous(String),
    /// It reached the limit of tokens.
    #[error("the reply was cut off at its length limit")]
    CutOff,
    /// It has nothing but thinking, if that.
    #[error("the reply was empty")]
    Empty,
    /// A content filter stopped it, or the model declined.
    #[error("the reply was filtered or declined")]
    Filtered,
}

struct Patterns {
    mv: Regex,
    /// The words before a decision, the firmest first.
    decisions: [Regex; 3],
    supposing: Regex,
    rejecting: Regex,
    rejected: Regex,
    alternative: Regex,
    retraction: Regex,
}

static PATTERNS: LazyLock<Patterns> = LazyLock::new(|| {
    let name = r"[a-l]\d\d?";
    let filler = r"(?:\W|\d+\.|\b(?:is|be|will|would|to|the|my|move|play|with|man|king|piece)\b)*$";
    let verb = r"play|choose|pick|select|go with|go for|move|capture|decide on|settle on";
    Patterns {
        mv: regex(&format!(
            r"\b(?:\d+(?:(?:-| - | ?x ?| to )\d+)+|{name}(?:(?: ?[-x:] ?| to )?{name})+)\b"
        )),
        decisions: [
            r"\bfinal (?:answer|move|choice|decision)\b".into(),
            r"(?:^|[\n.!,]) *(?:my |best |chosen )?(?:move|answer|choice|decision) *[:=]".into(),
            format!(
                r"\b(?:(?:i|i'll|i will|let's) (?:{verb})|(?:my|best) (?:move|choice)|answer is)\b"
            ),
        ]
        .map(|words: String| regex(&(words + filler))),
        supposing: regex(
            r"\b(?:if|suppose|when|after i|should i|could|might|maybe|opponent's|their)\b[^,]*$",
        ),
        rejecting: regex(r"(?:\bnot|cannot|n't|\bavoid|\binstead of|\brather than)(?: play)? $"),
        rejected: regex(r"^ (?:is|was|would be) (?:not|illegal|bad|a blunder|a mistake)\b|^ loses"),
        alternative: regex(r"^[ ,/(]*(?:(?:or|and)(?: maybe| perhaps| else)? )?$"),
        retraction: regex(r"\b(?:wait|actually|second thought|correction|instead)\b"),
    }
});

/// A move as a reply names it.
struct Mention<'a> {
    text: String,
    span: Range<usize>,
    before: &'a str,
    after: &'a str,
}

impl Mention<'_> {
    fn read(&self, position: &Position) -> Result<Move, MoveError> {
        position.parse_move(&self.text)
    }

    fn agrees_with(&self, other: &Mention, position: &Position) -> bool {
        self.text == other.text
            || self.read(position).is_ok_and(|mv| other.read(position) == Ok(mv))
    }

    /// Whether it names squares, of which the first has no piece of the opponent.
    fn may_be_own(&self, position: &Position) -> bool {
        notation::read_squares(position.variant(), &self.text).is_ok_and(|squares| {
            position.piece_at(squares[0]).is_none_or(|piece| piece.color == position.turn())
        })
    }

    fn is_rejected(&self) -> bool {
        PATTERNS.rejecting.is_match(self.before) || PATTERNS.rejected.is_match(self.after)
    }

    fn follows(&self, words: &Regex) -> bool {
        let sentence = self.before.rsplit(['.', '\n', '!', '?']).next().unwrap_or_default();
        words.is_match(self.before) && !PATTERNS.supposing.is_match(sentence)
    }

    fn is_alone_on_its_line(&self) -> bool {
        let before = self.before.rsplit('\n').next().unwrap_or_default();
        before.trim().is_empty() && !self.after.contains(char::is_alphanumeric)
    }
}

fn mentions(text: &str) -> Vec<Mention<'_>> {
    let mention = |found: regex_lite::Match| {
        let rest = &text[found.end()..];
        Mention {
            text: found.as_str().replace(" to ", "-").replace(' ', ""),
            span: found.range(),
            before: tail(&text[..found.start()], LEAD),
            after: rest[..rest.floor_char_boundary(LEAD)].lines().next().unwrap_or_default(),
        }
    };
    PATTERNS.mv.find_iter(text).map(mention).filter(|mention| !mention.is_rejected()).collect()
}

/// The mentions that must agree for the reply to have one move.
fn candidates<'a>(position: &Position, text: &str, all: &'a [Mention]) -> Vec<&'a Mention<'a>> {
    let own = || all.iter().filter(|mention| mention.may_be_own(position));
    let between = |first: &Mention, second: &Mention| &text[first.span.end..second.span.start];
    let decided = PATTERNS.decisions.iter().enumerate().find_map(|(firmness, words)| {
        let marked: Vec<_> = all.iter().filter(|mention| mention.follows(words)).collect();
        let (&last, earlier) = marked.split_last()?;
        // A later decision replaces an earlier one only if the reply has thought again in between.
        let stands = |earlier: &&Mention| {
            let between = between(earlier, last);
            let has_thought = firmness < 2 && between.split_whitespace().count() > 6;
            !has_thought && !PATTERNS.retraction.is_match(between)
        };
        Some(earlier.last().copied().filter(stands).into_iter().chain([last]).collect())
    });
    let mut chosen: Vec<&Mention> = decided.unwrap_or_else(|| {
        let is_at_an_end = |mention: &&Mention| {
            let sides = [&text[..mention.span.start], &text[mention.span.end..]];
            sides.iter().any(|side| !side.contains(char::is_alphanumeric))
        };
        let alone: Vec<_> = own().filter(|mention| mention.is_alone_on_its_line()).collect();
        if alone.iter().any(is_at_an_end) { alone } else { own().collect() }
    });
    let Some(&last) = chosen.last() else { return all.iter().collect() };
    let later = own().filter(|mention| mention.span.start > last.span.start);
    chosen.extend(later.filter(|later| {
        let between = between(last, later);
        PATTERNS.alternative.is_match(between) || PATTERNS.retraction.is_match(between)
    }));
    chosen
}

fn move_in(position: &Position, answer: &str) -> Result<Move, ReplyError> {
    let text = plain(answer);
    let all = mentions(&text);
    let candidates = candidates(position, &text, &all);
    let first = candidates.first().ok_or(ReplyError::Unreadable)?;
    let name = |mention: &Mention| damier_core::text::excerpt(&mention.text);
    if let Some(other) = candidates.iter().find(|other| !other.agrees_with(first, position)) {
        let both = format!("it names both {} and {}", name(first), name(other));
        return Err(ReplyError::Ambiguous(both));
    }
    first.read(position).map_err(|error| match error {
        MoveError::Illegal { why, .. } => ReplyError::Illegal(name(first), why.to_string()),
        MoveError::Unreadable { problem, .. } => ReplyError::Illegal(name(first), problem),
        _ => ReplyError::Ambiguous(format!(
            "several captures fit {}, so give every square that the piece lands on",
            name(first)
        )),
    })
}

/// The move of a reply: that of its tool calls if it has any, or else that of its text.
pub fn find_move(position: &Position, reply: &Completion) -> Result<Move, ReplyError> {
    let answer = without_thinking(&reply.content);
    match reply.finish {
        Some(Finish::Length) => Err(ReplyError::CutOff),
        Some(Finish::Filtered) => Err(ReplyError::Filtered),
        _ if !reply.calls.is_empty() => {
            let moves = reply.calls.iter().map(|arguments| move_in(position, arguments));
            let moves: Vec<_> = moves.collect();
            if moves.iter().any(|other| *other != moves[0]) {
                return Err(ReplyError::Ambiguous("it has several tool calls".into()));
            }
            moves[0].clone()
        }
        _ if answer.is_empty() => Err(ReplyError::Empty),
        _ => move_in(position, answer),
    }
}
