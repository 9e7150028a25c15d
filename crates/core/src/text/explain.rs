//! Finds the rule that an illegal move breaks.

use crate::{
    geometry::{Bitboard, Square},
    position::{
        Move, Position, Setup,
        movegen::{hop::lift, rank::Haul, reach::reach},
        route,
    },
    rules::{self, Criterion, Rules, Variant},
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
    /// A king can capture, and a man was moved.
    #[error("a king's capture goes before a man's")]
    KingMustCapture,
    /// Another capture takes as many pieces, and more kings.
    #[error("of the longest captures, that of the most kings is compulsory")]
    MustTakeMostKings,
    /// Another capture is equal in all else, and takes a king sooner.
    #[error("of equal captures, the one that takes a king first is compulsory")]
    MustTakeKingFirst,
    /// A man was to jump a king, in a variant where it may not.
    #[error("a man may not capture a king")]
    ManTakesKing,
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
    let Some(&example) = legal.first() else { return Illegality::GameOver };
    match position.piece_at(from) {
        None => return Illegality::NoPiece,
        Some(piece) if piece.color != position.turn() => return Illegality::NotYourPiece,
        Some(_) => {}
    }
    let rules = rules::of(position.variant());
    let tried = route::follow(position, squares).or_else(|| {
        let reach = || reach(position, rules.board.index(from), rules.board.bit(to));
        (squares.len() == 2).then(reach)?.first().copied()
    });
    let must_capture = rules.must_capture && example.is_capture();
    match tried {
        Some(mv) if legal.contains(&mv) => Illegality::Unreachable,
        Some(mv) if mv.is_capture() => {
            with_bits!(rules.board, B => unfit_capture::<B>(rules, position, mv, example))
        }
        None if jumps_a_safe_king(rules, position, from, *squares.get(1).unwrap_or(&to)) => {
            Illegality::ManTakesKing
        }
        _ if must_capture && legal.iter().all(|mv| mv.from() != from) => {
            Illegality::CaptureCompulsory
        }
        Some(_) if must_capture => Illegality::CaptureCompulsory,
        Some(_) => Illegality::KingMoveLimit,
        None if from != to && position.piece_at(to).is_some() => Illegality::Occupied,
        None => Illegality::Unreachable,
    }
}

/// Whether the jump would be possible if the other side had only men.
fn jumps_a_safe_king(rules: &Rules, position: &Position, from: Square, to: Square) -> bool {
    let mut setup = Setup::of(position);
    setup.kings &= rules.board.bit::<u128>(from);
    let is_open = |position: &Position| route::follow(position, &[from, to]).is_some();
    !rules.men_take_kings && is_open(&setup.position()) && !is_open(position)
}

fn unfit_capture<B: Bitboard>(
    rules: &Rules,
    position: &Position,
    mv: Move,
    legal: Move,
) -> Illegality {
    let (_, field) = lift::<B>(rules, position, mv.origin());
    let end = route::walk::<B>(rules, position, &route::of(position, mv).squares);
    let goes_on = end.is_some_and(|(_, end)| end.can_jump(rules, field.without(rules, mv.taken())));
    let [tried, best] =
        [mv, legal].map(|mv| Haul::of(position.sets::<B>().kings, mv.origin(), mv.taken()));
    // Sets do not tell the order of the jumps, which is the last test wherever it is one.
    let decides = |&&it: &&Criterion| tried.by(it) < best.by(it) || it == Criterion::KingsEarliest;
    match rules.priority.iter().find(decides).filter(|_| !goes_on) {
        Some(_) if rules.goes_by(Criterion::HighestValue) => Illegality::MustTakeHighestValue,
        Some(Criterion::MostPieces) => Illegality::MustTakeMost,
        Some(Criterion::ByKing) => Illegality::KingMustCapture,
        Some(Criterion::MostKings) => Illegality::MustTakeMostKings,
        Some(Criterion::KingsEarliest) => Illegality::MustTakeKingFirst,
        Some(Criterion::HighestValue) | None => Illegality::JumpMustGoOn,
    }
}
