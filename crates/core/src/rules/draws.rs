//! The kinds of draw that a variant can have.

/// A count of plies that leads to a draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    /// Plies without a capture or a man's step forward.
    KingMoves,
    /// A lone king against three pieces with a king. It runs on when the three become fewer.
    LoneKingAgainstThree,
    /// A lone king against one or two pieces with a king.
    LoneKingAgainstTwo,
    /// A lone king against a side with three kings or more.
    LoneKingAgainstKings,
    /// A lone king that has the long diagonal to itself, against three pieces with a king.
    LoneKingOnLongDiagonal,
    /// Four or five pieces, a king on each side, and no capture or crowning.
    FourOrFivePieces,
    /// Six or seven pieces, a king on each side, and no capture or crowning.
    SixOrSevenPieces,
    /// Two kings against one, and no men.
    TwoKingsAgainstOne,
    /// Three kings against one, and no men.
    ThreeKingsAgainstOne,
    /// The same, from when one of the three first stands on the long diagonal.
    ThreeKingsOnLongDiagonal,
}

impl Count {
    /// Whether a move can set it back to 0 while its material stands.
    pub fn can_restart(self) -> bool {
        use Count::*;
        matches!(self, KingMoves | LoneKingOnLongDiagonal | FourOrFivePieces | SixOrSevenPieces)
    }
}

/// A count, and the number of plies at which it draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    /// What is counted.
    pub count: Count,
    /// The value at which the game is drawn.
    pub plies: u16,
}

/// What happens with one king against one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeadEnding {
    /// Nothing at once.
    PlayOn,
    /// A draw, unless the side to move can capture.
    UnlessCapture,
    /// A draw, unless the side to move can capture or is captured whatever it plays.
    UnlessCaptureOrTrap,
    /// A draw unless the side to move can capture, also if either piece is a man.
    AlsoWithMen,
}
