//! What stands before a game's moves: tags, or a FEN on a line of its own.

use damier_core::text::excerpt;

use super::{End, MAX_TOKEN, Parser, count_lines};
use crate::{
    lex::{self, Flaw, text},
    tags,
};

/// The longest tag that starts a game on the line of another game's moves, in bytes.
const MAX_TAG_AMONG_MOVES: usize = 256;

impl Parser<'_> {
    pub(super) fn tag(&mut self) -> Option<End> {
        let is_among_moves = self.moves > 0 || !self.opened.is_empty();
        // What is not taken must not be searched again for each bracket of a long line.
        let reach =
            if is_among_moves && !self.starts_line() { MAX_TAG_AMONG_MOVES } else { usize::MAX };
        let rest = &self.rest()[..self.rest().len().min(reach)];
        let Some(tag) = lex::tag(rest) else { return self.bracket() };
        if is_among_moves && !self.starts_game(&tag) {
            return self.bracket();
        } else if is_among_moves || self.record.is_bare_fen {
            return self.unterminated();
        } else if tag.length > MAX_TOKEN {
            return self.too_long("tag");
        }
        let name = tags::usual_name(tag.name);
        // The first tags are enough to tell a repeat, and keep a flood of tags linear.
        if self.record.tags.iter().take(64).any(|(own, _)| *own == name) {
            if self.line > self.previous_line + 1
                || self.record.fen_line > 0
                || self.first_play.is_some()
            {
                return self.unterminated();
            }
            self.warn(format!("the tag {} is repeated; the first counts", excerpt(&name)));
        }
        if let Some(flaw) = tag.flaw {
            self.warn(format!("the tag {} {}", excerpt(&name), flaw.describe()));
        }
        if name == "FEN" {
            self.record.fen_line = self.line;
        }
        self.check_decoding(&tag.value);
        self.record.tags.push((name, tag.value));
        self.take(tag.length);
        None
    }

    /// Whether a tag after some moves is the next game's, and no remark in square brackets.
    fn starts_game(&self, tag: &lex::Tag) -> bool {
        let after = &self.rest()[tag.length..];
        let (gap, next) = after.split_at(lex::spacing(after));
        match tag.flaw {
            None => true,
            Some(_) if !self.starts_line() => false,
            Some(Flaw::NoQuotes) => {
                next.starts_with(b"[") && count_lines(gap, None) < 2 || lex::is_move_one(next)
            }
            Some(_) => true,
        }
    }

    /// Whether the game so far is a position without moves.
    pub(super) fn is_position(&self) -> bool {
        self.record.fen_line > 0 && self.moves == 0
    }

    /// Whether the line ahead belongs to a list of FENs, where any text is meant as one.
    pub(super) fn is_in_list(&self) -> bool {
        let has_one = self.record.is_bare_fen && self.moves == 0;
        self.starts_line() && (has_one || self.follows_position && !self.has_game())
    }

    pub(super) fn is_at_fen(&self) -> bool {
        self.opened.is_empty() && self.starts_line() && lex::starts_fen(self.rest())
    }

    /// A FEN without a tag around it, good or bad.
    pub(super) fn bare_fen(&mut self) -> Option<End> {
        if self.is_position() {
            return Some(End::Game);
        } else if self.moves > 0 {
            return self.unterminated();
        }
        let line = &self.rest()[..lex::line(self.rest())];
        if line.len() > MAX_TOKEN {
            return self.too_long("line");
        }
        let end = 1 + lex::run(&line[1..], |byte| !b"#{;%*".contains(&byte));
        let end = lex::find_word(&line[..end], lex::is_numbered_move).unwrap_or(end);
        self.record.tags.push(("FEN".into(), text(line[..end].trim_ascii())));
        self.record.fen_line = self.line;
        self.record.is_bare_fen = true;
        self.at += end;
        None
    }
}
