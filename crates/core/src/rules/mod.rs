//! Each variant as data, and the switch from a run-time variant to code compiled for it.

mod draws;
#[macro_use]
mod table;
mod variant;

pub use self::{draws::*, table::*, variant::VariantError};
use crate::geometry::{Bitboard, Board, Color, Grid};

/// One test by which a capture goes before another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Criterion {
    /// It takes more pieces.
    MostPieces,
    /// It takes more by the Frisian values, at which n kings lie between 2n - 1 men and 2n.
    HighestValue,
    /// It is made by a king, and the other by a man.
    ByKing,
    /// It takes more kings.
    MostKings,
    /// At the first jump where one takes a king and the other a man, it takes the king.
    KingsEarliest,
}

/// How far a king goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum King {
    /// One square, and it jumps as a man does.
    Short,
    /// Any distance, and it lands anywhere behind the piece that it takes.
    Flying,
    /// Any distance, but it lands just behind that piece.
    StopsBehind,
}

/// When captured pieces leave the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Removal {
    /// When the move is over. Until then they block the way.
    AtTheEnd,
    /// As they are jumped.
    AtOnce,
    /// As they are jumped, and the next jump may not lead straight back.
    AtOnceWithoutTurningBack,
}

/// How a game is won.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Leave the opponent without a move.
    Block,
    /// Be left without a move.
    BeBlocked,
    /// Crown a man, or leave the opponent without a move.
    Crown,
}

/// Where a variant stands in a list for choosing one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    /// The four that most people are looking for.
    Common,
    /// The other games of a country or a region.
    Regional,
    /// House rules, and games with another goal or start.
    Other,
}

/// All that tells one variant from another. `docs/rules.md` gives the sources.
#[derive(Debug)]
pub struct Rules {
    /// The variant's name.
    pub name: &'static str,
    /// Other names that are accepted for it.
    pub aliases: &'static [&'static str],
    /// Its place in lists.
    pub group: Group,
    /// Its number in PDN's `GameType` tag. Alone, it names the first that has it but `checkers`.
    pub game_type: u8,
    /// Another variant with the same board, moves and goal, whose weights and tables serve.
    pub same_moves_as: Option<Variant>,
    /// The board.
    pub board: &'static Board,
    /// The rows that Black fills at the start, counted from 0 at its edge. White's mirror them.
    pub start_rows: std::ops::Range<u8>,
    /// The side that starts.
    pub first_mover: Color,
    /// Whether a side that can capture must.
    pub must_capture: bool,
    /// Whether men capture backwards too.
    pub men_capture_back: bool,
    /// Whether men may capture kings.
    pub men_take_kings: bool,
    /// How far kings go.
    pub king: King,
    /// Whether captures on a diagonal board also run along rows and columns.
    pub straight_captures: bool,
    /// When captured pieces leave.
    pub removal: Removal,
    /// Whether a man that reaches the far row in mid-capture goes on as a king.
    pub crowns_in_passing: bool,
    /// Whether a side that has a man may move one king only three times in a row.
    pub king_move_limit: bool,
    /// The tests that decide among captures, in order. After them the choice is free.
    pub priority: &'static [Criterion],
    /// How a game is won.
    pub goal: Goal,
    /// The occurrence of a position that is a draw, if any.
    pub repetition: Option<u8>,
    /// The draws by a count of plies.
    pub limits: &'static [Limit],
    /// The draw of one king against one.
    pub dead_ending: DeadEnding,
    /// The most pieces of one side in a composed position, where more would make too many routes.
    pub max_pieces: Option<u32>,
    /// Whether squares are usually written `c3`, not `22`.
    pub algebraic: bool,
    /// What is usually written between the squares of a capture.
    pub capture_sign: char,
}

impl Rules {
    /// Whether no rule ends a game in which kings just move about.
    pub fn can_last_for_ever(&self) -> bool {
        self.goal != Goal::Crown
            && self.repetition.is_none()
            && self.limits.iter().all(|limit| limit.count != Count::KingMoves)
    }

    /// The pieces of both sides at the start.
    #[inline(always)]
    pub const fn pieces_at_start(&self) -> u8 {
        2 * (self.start_rows.end - self.start_rows.start) * self.board.per_row
    }

    /// Whether kings move and capture from any distance.
    #[inline(always)]
    pub const fn flying_kings(&self) -> bool {
        !matches!(self.king, King::Short)
    }

    /// Whether men also step sideways, which can be undone.
    #[inline(always)]
    pub const fn men_step_sideways(&self) -> bool {
        matches!(self.board.grid, Grid::Orthogonal)
    }

    /// Whether a captured piece frees its square within the move.
    #[inline(always)]
    pub const fn removes_at_once(&self) -> bool {
        !matches!(self.removal, Removal::AtTheEnd)
    }

    /// Whether a test is among those that decide.
    pub const fn goes_by(&self, criterion: Criterion) -> bool {
        let mut index = 0;
        while index < self.priority.len() && self.priority[index] as u8 != criterion as u8 {
            index += 1;
        }
        index < self.priority.len()
    }
}

/// The variant whose weights, books and tables this one shares, as they have the same moves.
pub fn family(variant: Variant) -> Variant {
    of(variant).same_moves_as.unwrap_or(variant)
}

/// A variant known at compile time. Code that is generic over it has its rules folded in.
pub trait Spec: 'static {
    /// A set of its squares.
    type Bits: Bitboard;
    /// The variant.
    const VARIANT: Variant;
    /// Its rules.
    const RULES: &'static Rules;
}
