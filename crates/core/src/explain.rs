//! Finds the rule that an illegal move breaks.

use crate::{
    Move, Position, Square, Variant, free, route,
    rules::{self, Priority},
};

/// The rule that a move breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Illegality {
    /// The game has ended.
    #[error("the game is over")]
    GameOver,
    /// The origin is empty.
    #[error("there is no piece on that square")]
    NoPiece,
    /// The origin holds a piece of the side that is not to move.
    #[error("that is not your piece")]
    NotYourPiece,
    /// The destination holds a piece.
    #[error("the target square is occupied")]
    Occupied,
    /// A plain move was tried where a capture is possible.
    #[error("a capture is compulsory")]
    CaptureCompulsory,
    /// The capture stops while the piece can jump again.
    #[error("the jump must go on")]
    JumpMustGoOn,
    /// Another capture takes more pieces.
    #[error("the capture of the most pieces is compulsory")]
    MustTakeMost,
    /// Another capture is worth more, or as much and made by a king.
    #[error("the capture of the highest value is compulsory, and a king's goes before a man's")]
    MustTakeHighestValue,
    /// The king has made its three plain moves in a row.
    #[error("a king may not move a fourth time in a row while its side has a man")]
    KingMoveLimit,
    /// The piece has no such move.
    #[error("the piece cannot move that way")]
    Unreachable,
    /// The move was generated for another variant.
    #[error("it is a move of the variant {0}")]
    OtherVariant(Variant),
}

/// Why no legal move runs along `squares`.
pub(crate) fn why_not(position: &Position, squares: &[Square]) -> Illegality {
    let (Some(&from), Some(&to)) = (squares.first(), squares.last()) else {
        return Illegality::Unreachable;
    };
    let legal = position.legal_moves();
    let Some(example) = legal.first() else { return Illegality::GameOver };
    match position.piece_at(from) {
        None => return Illegality::NoPiece,
        Some(piece) if piece.color != position.turn() => return Illegality::NotYourPiece,
        Some(_) => {}
    }
    let rules = rules::of(position.variant());
    let tried = route::follow(position, squares).or_else(|| {
        let reach = || free::reach(position, rules.board.index(from), rules.board.bit(to));
        (squares.len() == 2).then(reach)?.first().copied()
    });
    match tried {
        Some(mv) if legal.contains(&mv) => Illegality::Unreachable,
        Some(mv) if mv.is_capture() => unfit_capture(position, mv),
        _ if example.is_capture() && legal.iter().all(|mv| mv.from() != from) => {
            Illegality::CaptureCompulsory
        }
        Some(_) if example.is_capture() => Illegality::CaptureCompulsory,
        Some(_) => Illegality::KingMoveLimit,
        None if from != to && position.piece_at(to).is_some() => Illegality::Occupied,
        None => Illegality::Unreachable,
    }
}

fn unfit_capture(position: &Position, mv: Move) -> Illegality {
    let rules = rules::of(position.variant());
    let (start, empty) = route::lift(position, mv.origin());
    let end = start.landed(rules, mv.destination());
    let goes_on = end.can_jump(rules, position.other ^ mv.captured, empty);
    match rules.priority {
        Priority::MostPieces if !goes_on => Illegality::MustTakeMost,
        Priority::HighestValue if !goes_on => Illegality::MustTakeHighestValue,
        _ => Illegality::JumpMustGoOn,
    }
}
