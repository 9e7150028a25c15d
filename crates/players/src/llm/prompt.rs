//! What a model is told: the default prompt, or the user's template.

use damier_core::{
    Game,
    notation::{self, Style},
    raw::RawGame,
    rules,
};
use damier_wire::{board_text, chat::Message, rulebook};

use super::{LlmError, LlmOptions, options::read_file};

/// The plies that are shown.
const RECENT: usize = 12;
/// It is the same for a whole run, so that servers can cache it.
const SYSTEM: &str = "You are playing draughts.\n\n{rules}\n\n{format}";
const POSITION: &str = "{board}\n\nYou play {side}, and it is your move.\nRecent moves: {history}\nDraw count: {draw_count}";
const LEGAL_MOVES: &str = "\nLegal moves: {legal_moves}";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Placeholder {
    Rules,
    Format,
    Variant,
    Board,
    Fen,
    Side,
    History,
    DrawCount,
    LegalMoves,
}

const PLACEHOLDERS: [(&str, Placeholder); 9] = [
    ("{rules}", Placeholder::Rules),
    ("{format}", Placeholder::Format),
    ("{variant}", Placeholder::Variant),
    ("{board}", Placeholder::Board),
    ("{fen}", Placeholder::Fen),
    ("{side}", Placeholder::Side),
    ("{history}", Placeholder::History),
    ("{draw_count}", Placeholder::DrawCount),
    ("{legal_moves}", Placeholder::LegalMoves),
];

/// Pieces of text, each with the placeholder that follows it.
struct Template(Vec<(String, Option<Placeholder>)>);

impl Template {
    /// Only a word in braces is a placeholder, so that JSON needs no escapes.
    fn parse(text: &str) -> Result<Template, LlmError> {
        let is_word = |word: &str| {
            word.starts_with(char::is_alphabetic)
                && word.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
        };
        let piece = |piece: &str| {
            let word = piece.strip_suffix('}').and_then(|piece| piece.rsplit_once('{'));
            let Some((before, _)) = word.filter(|(_, word)| is_word(word.trim())) else {
                return Ok((piece.to_owned(), None));
            };
            let given = piece[before.len()..].replace(' ', "");
            match PLACEHOLDERS.iter().find(|(name, _)| name.eq_ignore_ascii_case(&given)) {
                Some(&(_, placeholder)) => Ok((before.to_owned(), Some(placeholder))),
                None => Err(LlmError::Placeholder {
                    given: damier_core::text::excerpt(&given),
                    known: PLACEHOLDERS.map(|(name, _)| name).join(", "),
                }),
            }
        };
        text.trim().split_inclusive('}').map(piece).collect::<Result<_, _>>().map(Template)
    }

    fn has(&self, placeholder: Placeholder) -> bool {
        self.0.iter().any(|piece| piece.1 == Some(placeholder))
    }
}

pub(super) struct Prompt {
    system: Option<Template>,
    user: Template,
    uses_tools: bool,
}

impl Prompt {
    pub(super) fn new(options: &LlmOptions) -> Result<Prompt, LlmError> {
        let legal_moves = if options.shows_legal_moves { LEGAL_MOVES } else { "" };
        let (system, user) = match &options.template {
            Some(path) => (None, Template::parse(&read_file(path)?)?),
            None => (
                Some(Template::parse(SYSTEM)?),
                Template::parse(&format!("{POSITION}{legal_moves}"))?,
            ),
        };
        if !options.shows_legal_moves && user.has(Placeholder::LegalMoves) {
            return Err(LlmError::HiddenMovesInTemplate);
        }
        let of_position = [Placeholder::Board, Placeholder::Fen, Placeholder::LegalMoves];
        if !of_position.into_iter().any(|placeholder| user.has(placeholder)) {
            return Err(LlmError::NoPositionInTemplate);
        }
        Ok(Prompt { system, user, uses_tools: options.uses_tools })
    }

    pub(super) fn system(&self, game: &Game) -> Option<String> {
        self.system.as_ref().map(|template| self.fill(template, game))
    }

    pub(super) fn question(&self, game: &Game) -> String {
        self.fill(&self.user, game)
    }

    /// What follows a refused reply.
    pub(super) fn correction(&self, game: &Game, refusal: &str) -> String {
        let is_shown = self.user.has(Placeholder::LegalMoves);
        let legal = is_shown.then(|| format!("\nLegal moves: {}", legal_moves(game)));
        format!("Refused: {refusal}.{}\nTry again. {}", legal.unwrap_or_default(), self.form())
    }

    /// The messages with which a turn starts.
    pub(super) fn opening(&self, game: &Game) -> Vec<Message> {
        let question = Message::User(self.question(game));
        self.system(game).map(Message::System).into_iter().chain([question]).collect()
    }

    /// It has no example, as weak models copy one.
    fn form(&self) -> &'static str {
        if self.uses_tools {
            "Play one move by calling the tool `move`."
        } else {
            "End your reply with one line: `Final move: ` and your move."
        }
    }

    fn fill(&self, template: &Template, game: &Game) -> String {
        let position = game.position();
        let variant = position.variant();
        let value = |placeholder| match placeholder {
            Placeholder::Rules => rulebook::text(variant).trim_end().to_owned(),
            Placeholder::Format => format!(
                "Write a move with square numbers as FROM-TO, and a capture as FROMxTO, with each \
                 square that it lands on. {}",
                self.form()
            ),
            Placeholder::Variant => variant.name().into(),
            Placeholder::Board => board_text(position).trim_end().into(),
            Placeholder::Fen => position.fen(),
            Placeholder::Side => position.turn().to_string(),
            Placeholder::History => history(game),
            Placeholder::DrawCount => match game.counters().nearest(rules::of(variant)) {
                Some((reached, left)) => format!("{reached} plies, with {left} left until a draw"),
                None => "not running".into(),
            },
            Placeholder::LegalMoves => legal_moves(game),
        };
        let piece = |(text, placeholder): &(String, Option<Placeholder>)| {
            text.clone() + &placeholder.map(value).unwrap_or_default()
        };
        template.0.iter().map(piece).collect()
    }
}

fn legal_moves(game: &Game) -> String {
    notation::list_legal(game.position(), Style::NUMERIC).join(", ")
}

fn history(game: &Game) -> String {
    let recent = game.history().skip(game.history().len().saturating_sub(RECENT));
    let moves: Vec<_> = recent
        .map(|(before, mv)| format!("{} {}", before.turn(), Style::NUMERIC.in_full(before, mv)))
        .collect();
    if moves.is_empty() { "none".into() } else { moves.join(", ") }
}
