//! A game as the assistant is shown it.

use std::fmt;

use damier_core::{Color, Move, MoveError, Position};
use damier_wire::{board_text, http::Ending};
use serde_json::{Value, json};

use crate::Error;

/// The most legal moves that a text lists.
const MAX_LISTED: usize = 100;

/// A game as one of its players sees it.
pub struct State {
    pub(crate) position: Position,
    pub(crate) side: Color,
    /// A name; none while the seat is empty.
    pub(crate) opponent: Option<String>,
    pub(crate) moves: Vec<String>,
    /// Those of the side to move.
    pub(crate) legal_moves: Vec<String>,
    pub(crate) plies_until_draw: Option<u32>,
    pub(crate) ending: Option<Ending>,
    pub(crate) on_arena: Option<OnArena>,
}

/// What only a game on an arena has.
pub(crate) struct OnArena {
    pub(crate) id: String,
    pub(crate) url: String,
    pub(crate) sequence: usize,
    pub(crate) is_against_built_in: bool,
    /// On the player's own clock.
    pub(crate) seconds_left: Option<u64>,
}

impl State {
    pub(crate) fn is_your_turn(&self) -> bool {
        self.ending.is_none() && self.opponent.is_some() && self.position.turn() == self.side
    }

    pub(crate) fn check_running(&self) -> Result<(), Error> {
        self.ending.as_ref().map_or(Ok(()), |ending| Err(Error::Over(ending.text.clone())))
    }

    /// The move that a text names, if the player may make it now.
    pub(crate) fn parse_move(&self, text: &str) -> Result<Move, Error> {
        self.check_running()?;
        if !self.is_your_turn() {
            return Err(Error::NotYourTurn);
        }
        self.position.parse_move(text).map_err(|error| Error::Move {
            problem: match error {
                MoveError::Illegal { text, why, .. } => format!("{text} is not legal: {why}"),
                other => other.to_string(),
            },
            legal: self.listed_moves(),
        })
    }

    fn listed_moves(&self) -> String {
        match self.legal_moves.split_at_checked(MAX_LISTED) {
            Some((shown, rest @ [_, ..])) => {
                format!("{} and {} more", shown.join(", "), rest.len())
            }
            _ => self.legal_moves.join(", "),
        }
    }

    fn verdict(&self, ending: &Ending) -> &'static str {
        match ending.winner_color {
            Some(winner) if winner == self.side.into() => "win",
            Some(_) => "loss",
            None if ending.reason == "void" => "void",
            None => "draw",
        }
    }

    pub(crate) fn json(&self) -> Value {
        let status = match (&self.ending, &self.opponent) {
            (Some(_), _) => "over",
            (_, None) => "no_opponent",
            _ if self.is_your_turn() => "your_turn",
            _ => "opponents_turn",
        };
        let result = |ending: &Ending| json!({"you": self.verdict(ending), "reason": ending.reason, "text": ending.text});
        let mut value = json!({
            "status": status,
            "variant": self.position.variant().name(),
            "you": self.side.to_string(),
            "opponent": self.opponent,
            "fen": self.position.fen(),
            "board": board_text(&self.position),
            "plies": self.moves.len(),
            "last_move": self.moves.last(),
            "legal_moves": if self.is_your_turn() { &self.legal_moves[..] } else { &[] },
            "plies_until_draw": self.plies_until_draw,
            "result": self.ending.as_ref().map(result),
        });
        if let Some(game) = &self.on_arena {
            value["game"] = json!(game.id);
            value["url"] = json!(game.url);
            value["seconds_left"] = json!(game.seconds_left);
        }
        value
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (variant, side) = (self.position.variant().name(), self.side);
        match &self.opponent {
            Some(name) => writeln!(f, "You play {side} in {variant} against {}.", json!(name))?,
            None => writeln!(f, "You play {side} in {variant}. The other seat is empty.")?,
        }
        if let Some(OnArena { id, url, .. }) = &self.on_arena {
            writeln!(f, "Game {id}, in the browser at {url}")?;
        }
        if let Some(last) = self.moves.last() {
            writeln!(f, "Last move: {} played {last}.", !self.position.turn())?;
        }
        write!(f, "\n{}\n", board_text(&self.position))?;
        if let Some(ending) = &self.ending {
            return write!(f, "Game over. {}. Your result: {}.", ending.text, self.verdict(ending));
        }
        if let Some(plies) = self.plies_until_draw {
            writeln!(f, "Plies left on the draw count: {plies}.")?;
        }
        if let Some(seconds) = self.on_arena.as_ref().and_then(|game| game.seconds_left) {
            writeln!(f, "Your clock: {seconds} s.")?;
        }
        match &self.opponent {
            None => write!(f, "Give that link to your opponent, then call wait with this game."),
            _ if self.is_your_turn() => {
                write!(f, "Your turn. Legal moves: {}", self.listed_moves())
            }
            _ => write!(f, "It is your opponent's turn: call wait with this game."),
        }
    }
}
