//! Endgame tables: for every position of few pieces, the plies to the end under best play.
//!
//! This crate is internal to Damier and may change in any release.

mod build;
mod built_in;
mod endings;
mod file;
mod index;
mod loaded;
mod probe;
mod solve;
mod verify;

use std::path::PathBuf;

use damier_core::{
    Move, Position, Variant, decided, movegen,
    rules::{self, Goal, Spec, family},
    with_spec,
};

pub use self::{
    build::{Progress, Summary, build, verify},
    built_in::{BuiltIn, pack},
    endings::{Endings, Entry, Interrupt},
    index::Material,
    probe::{Prober, Tables},
};

/// The result for the side to move, with the plies until the game ends. Draw rules are ignored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    /// It wins, as quickly as it can.
    Win(u16),
    /// Neither side can force a win.
    Draw,
    /// It loses, as slowly as it can.
    Loss(u16),
}

impl Value {
    /// The plies until the game ends, unless it is a draw.
    pub fn plies(self) -> Option<u16> {
        match self {
            Value::Win(plies) | Value::Loss(plies) => Some(plies),
            Value::Draw => None,
        }
    }

    /// A stored byte is 0 for a draw, else the plies plus 1. Their parity tells who wins.
    #[inline(always)]
    fn of(goal: Goal, byte: u8) -> Value {
        match u16::from(byte).checked_sub(1) {
            None => Value::Draw,
            Some(plies) if (plies % 2 == 0) == (goal == Goal::BeBlocked) => Value::Win(plies),
            Some(plies) => Value::Loss(plies),
        }
    }

    /// The value of a position without a legal move.
    #[inline(always)]
    fn at_end<S: Spec>(position: &Position) -> Value {
        let won = decided::<S>(position).winner() == Some(position.turn());
        if won { Value::Win(0) } else { Value::Loss(0) }
    }

    /// The value of a position that has no legal move; `None` if it has one.
    pub fn if_ended(position: &Position) -> Option<Value> {
        with_spec!(position.variant(), S => {
            (!movegen::can_move::<S>(position)).then(|| Value::at_end::<S>(position))
        })
    }

    /// The value of the move that leads to a position of this value.
    #[inline(always)]
    pub fn before(self) -> Value {
        match self {
            Value::Win(plies) => Value::Loss(plies + 1),
            Value::Draw => Value::Draw,
            Value::Loss(plies) => Value::Win(plies + 1),
        }
    }

    /// Higher for what a player prefers.
    #[inline(always)]
    pub fn merit(self) -> i32 {
        match self {
            Value::Win(plies) => 1000 - i32::from(plies),
            Value::Draw => 0,
            Value::Loss(plies) => i32::from(plies) - 1000,
        }
    }
}

/// Why tables cannot be made or read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The system refused a file or a folder.
    #[error("{}: {}", .0.display(), .1)]
    Io(PathBuf, std::io::Error),
    /// A file is not what it should be.
    #[error("{}: {}; damier tables build makes it again", .0.display(), .1)]
    Damaged(PathBuf, String),
    /// What was asked for does not exist, or cannot.
    #[error("{0}")]
    Unavailable(String),
}

/// The most pieces that tables of a variant can be built for, within 4 GB of memory.
pub fn max_pieces(variant: Variant) -> Result<u32, Error> {
    let rules = rules::of(variant);
    let lack = |why| Err(Error::Unavailable(format!("there are no tables for {variant}: {why}")));
    match rules.board.squares {
        _ if rules.king_move_limit => {
            lack("its legal moves depend on earlier ones, by the limit on a king's moves")
        }
        _ if rules.men_step_sideways() => lack("the solver needs men that only advance"),
        ..=32 => Ok(6),
        33..=50 => Ok(5),
        _ => Ok(4),
    }
}

fn after(position: &Position, mv: Move) -> Position {
    let mut after = *position;
    after.play_unchecked(mv);
    after
}
