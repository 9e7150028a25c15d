//! Hub, version 2: the protocol of Scan and of the GUIs that run it.

use std::{collections::BTreeMap, fmt::Write, time::Duration};

use damier_core::{Color, Game, Move, Piece, Position, Setup, Variant, text::excerpt};
use damier_referee::{MoveReport, Refusals};

use crate::{
    action::{ActionError, numbered_move},
    score,
};

/// The most parameters of an engine that are remembered.
const MAX_PARAMS: usize = 1000;

/// One line: `command name=value flag ...`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message<'a> {
    /// The first word.
    pub command: &'a str,
    /// Names with their values; a flag has an empty one.
    pub arguments: Vec<(&'a str, &'a str)>,
}

impl<'a> Message<'a> {
    /// Reads any line; a quote that is not closed runs to its end.
    pub fn parse(line: &'a str) -> Message<'a> {
        let word = |text: &'a str| {
            text.split_at(text.find(|c: char| c.is_whitespace() || c == '=').unwrap_or(text.len()))
        };
        let (command, mut rest) = word(line.trim());
        let mut arguments = Vec::new();
        while !rest.trim_start().is_empty() {
            let (name, after) = word(rest.trim_start());
            let value;
            (value, rest) = match after.trim_start().strip_prefix('=').map(str::trim_start) {
                None => ("", after),
                Some(text) => match text.strip_prefix('"') {
                    Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
                    None => text.split_once(char::is_whitespace).unwrap_or((text, "")),
                },
            };
            arguments.push((name, value));
        }
        Message { command, arguments }
    }

    /// The value of an argument.
    pub fn get(&self, name: &str) -> Option<&'a str> {
        self.arguments.iter().find(|(given, _)| *given == name).map(|&(_, value)| value)
    }
}

/// A value in quotes where it needs them. Hub has no escapes, so quotes and line ends are replaced.
pub fn value(text: &str) -> String {
    let text = text.replace('"', "'").replace(char::is_control, " ");
    if text.is_empty() || text.contains([' ', '=']) { format!("\"{text}\"") } else { text }
}

const SCAN_NAMES: [(Variant, &str); 4] = [
    (Variant::International, "normal"),
    (Variant::Breakthrough, "bt"),
    (Variant::Antidraughts, "losing"),
    (Variant::Frysk, "frisian"),
];

/// Scan's name for a variant, or else ours.
pub fn variant_name(variant: Variant) -> &'static str {
    SCAN_NAMES.iter().find(|(named, _)| *named == variant).map_or(variant.name(), |entry| entry.1)
}

/// Scan's names and then ours, with blanks between them.
pub fn variant_names() -> String {
    let scans = SCAN_NAMES.map(|(_, name)| name);
    let ours = Variant::ALL.iter().map(|variant| variant.name());
    scans.into_iter().chain(ours.filter(|name| !scans.contains(name))).collect::<Vec<_>>().join(" ")
}

/// The variant with one of Scan's names or ours.
pub fn read_variant(name: &str) -> Option<Variant> {
    name.parse()
        .ok()
        .or_else(|| Variant::ALL.iter().copied().find(|&variant| variant_name(variant) == name))
}

const LETTERS: [(char, Option<Piece>); 5] = [
    ('e', None),
    ('w', Some(Piece { color: Color::White, king: false })),
    ('W', Some(Piece { color: Color::White, king: true })),
    ('b', Some(Piece { color: Color::Black, king: false })),
    ('B', Some(Piece { color: Color::Black, king: true })),
];

/// The side to move, then a letter for each square.
pub fn write_position(position: &Position) -> String {
    let letter = |square| {
        LETTERS.iter().find(|(_, piece)| *piece == position.piece_at(square)).map(|entry| entry.0)
    };
    let turn = if position.turn() == Color::White { 'W' } else { 'B' };
    [turn].into_iter().chain(position.variant().squares().filter_map(letter)).collect()
}

/// The inverse of [`write_position`].
pub fn read_position(variant: Variant, text: &str) -> Option<Position> {
    let (turn, letters) = text
        .split_at_checked(1)
        .filter(|(_, letters)| letters.len() == usize::from(variant.square_count()))?;
    let mut setup = Setup::empty(variant);
    setup.turn = turn.parse().ok()?;
    for (square, letter) in variant.squares().zip(letters.chars()) {
        setup.set(square, LETTERS.iter().find(|entry| entry.0 == letter)?.1);
    }
    setup.check().ok()
}

/// `32-28`, or the two ends and then the captured squares: `32x12x18x28`.
pub fn write_move(mv: Move) -> String {
    mv.captures().fold(mv.to_string(), |mut text, square| {
        let _ = write!(text, "x{square}");
        text
    })
}

/// Moves with blanks between them.
pub fn write_moves(moves: impl Iterator<Item = Move>) -> String {
    moves.map(write_move).collect::<Vec<_>>().join(" ")
}

/// Why a move was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MoveError {
    /// The text is no move.
    #[error("'{0}' is no move: write it like 32-28 or 28x19x23")]
    Unreadable(String),
    /// It is not legal.
    #[error(transparent)]
    Illegal(#[from] ActionError),
}

impl MoveError {
    /// One refusal of its kind.
    pub fn refusal(&self) -> Refusals {
        match self {
            MoveError::Unreadable(_) => Refusals { unreadable: 1, ..Refusals::default() },
            MoveError::Illegal(error) => error.refusal(),
        }
    }
}

/// Reads a legal move; the captured squares may come in any order, or be left out.
pub fn read_move(position: &Position, text: &str) -> Result<Move, MoveError> {
    let numbers: Result<Vec<u8>, _> = text.split(['-', 'x']).map(str::parse).collect();
    let Ok([from, to, captures @ ..]) = numbers.as_deref() else {
        return Err(MoveError::Unreadable(excerpt(text)));
    };
    Ok(numbered_move(position, *from, *to, (!captures.is_empty()).then_some(captures))?)
}

/// How long an engine is to search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// To this depth.
    Depth(u32),
    /// For this long.
    MoveTime(Duration),
    /// As it sees fit, with this much on its clock.
    Clock {
        /// What the clock shows.
        left: Duration,
        /// What a move earns.
        increment: Duration,
        /// The moves that it must last for, if it has periods.
        moves: Option<u32>,
    },
}

impl Level {
    fn line(self) -> String {
        match self {
            Level::Depth(depth) => format!("level depth={depth}\n"),
            Level::MoveTime(time) => format!("level move-time={}\n", time.as_secs_f64()),
            Level::Clock { left, increment, moves } => {
                // Hub adds the increment before the move, and the referee after it.
                let increment = increment.min(left / 2);
                format!(
                    "level {}time={:.3} inc={:.3}\n",
                    moves.map(|moves| format!("moves={moves} ")).unwrap_or_default(),
                    (left - increment).as_secs_f64(),
                    increment.as_secs_f64()
                )
            }
        }
    }
}

/// The lines that have an engine search a game's position under all of `levels`.
pub fn write_search(game: &Game, levels: &[Level]) -> String {
    let mut text = format!("pos pos={}", write_position(game.start()));
    if game.history().len() > 0 {
        text += &format!(" moves=\"{}\"", write_moves(game.history().map(|(_, mv)| mv)));
    }
    text.push('\n');
    text.extend(levels.iter().map(|level| level.line()));
    text + "go think\n"
}

/// The last values that the `info` lines of a search have given.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Info {
    /// In men for the side to move.
    pub score: Option<f64>,
    /// In plies.
    pub depth: Option<u32>,
    /// Positions visited.
    pub nodes: Option<u64>,
}

impl Info {
    /// Takes in a line.
    pub fn update(&mut self, message: &Message) {
        self.score = message.get("score").and_then(|text| text.parse().ok()).or(self.score);
        self.depth = message.get("depth").and_then(|text| text.parse().ok()).or(self.depth);
        self.nodes = message.get("nodes").and_then(|text| text.parse().ok()).or(self.nodes);
    }

    /// The same in the referee's units.
    pub fn report(&self) -> MoveReport {
        let score = self.score.and_then(score::of_hub);
        MoveReport { score, depth: self.depth, nodes: self.nodes, ..MoveReport::default() }
    }
}

/// The values in a line, by name.
pub type Arguments = BTreeMap<String, String>;

/// Those of some names that a line has.
fn arguments(message: &Message, names: &[&str]) -> Arguments {
    names.iter().filter_map(|&name| Some((name.into(), message.get(name)?.into()))).collect()
}

/// What an engine lacks.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unsupported {
    /// A variant.
    #[error("the engine does not play {variant}: it offers {offered}; see --variant")]
    Variant {
        /// The one that is wanted.
        variant: Variant,
        /// Those that it has.
        offered: String,
    },
    /// A parameter.
    #[error("the engine has no parameter '{name}': it has {offered}")]
    Param {
        /// The one that is wanted.
        name: String,
        /// Those that it has.
        offered: String,
    },
}

/// What an engine says of itself in answer to `hub`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Introduction {
    /// Its `name`, `version`, `author` and `country`.
    pub id: Arguments,
    /// Its parameters. Each has a `name`, and may have `value`, `type`, `min`, `max` and `values`.
    pub params: Vec<Arguments>,
}

impl Introduction {
    /// Takes in a line.
    pub fn update(&mut self, message: &Message) {
        match message.command {
            "id" => self.id.extend(arguments(message, &["name", "version", "author", "country"])),
            "param" if message.get("name").is_some() && self.params.len() < MAX_PARAMS => {
                let names = ["name", "value", "type", "min", "max", "values"];
                self.params.push(arguments(message, &names));
            }
            _ => {}
        }
    }

    /// The values that a parameter allows, if the engine has it.
    fn values(&self, name: &str) -> Option<&str> {
        let param = self.params.iter().find(|param| param["name"] == name)?;
        Some(param.get("values").map_or("", String::as_str))
    }

    /// The `set-param` lines for a variant and other parameters.
    pub fn settings(
        &self,
        variant: Variant,
        params: &[(String, String)],
    ) -> Result<String, Unsupported> {
        let variants = self.values("variant");
        let is_offered =
            |name: &&str| variants.is_some_and(|all| all.split(' ').any(|one| one == *name));
        let mut lines = match [variant.name(), variant_name(variant)].into_iter().find(is_offered) {
            Some(name) => format!("set-param name=variant value={name}\n"),
            None if variant == Variant::International => String::new(),
            None => {
                let offered = excerpt(variants.unwrap_or("international alone"));
                return Err(Unsupported::Variant { variant, offered });
            }
        };
        for (name, setting) in params {
            if self.values(name).is_none() {
                let names: Vec<_> = self.params.iter().map(|param| &*param["name"]).collect();
                let offered = excerpt(&names.join(", "));
                return Err(Unsupported::Param { name: excerpt(name), offered });
            }
            lines += &format!("set-param name={} value={}\n", value(name), value(setting));
        }
        Ok(lines)
    }
}
