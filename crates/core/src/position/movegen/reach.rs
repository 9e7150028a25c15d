//! All that one piece can do, whether or not the rules let it: for the free board and for refusals.

use super::{graph::CaptureGraph, hop::lift, removal::CaptureTree};
use crate::{
    geometry::{Bitboard, Bits},
    position::{Move, Position, order},
    rules,
};

/// The most captures that are listed for one piece; the shortest go first.
const MAX_CAPTURES: usize = 2000;
/// Longer captures are not looked for once a piece has been seen to take so many different sets.
const MAX_SETS: usize = 20_000;

/// The steps of the piece at a bit index that end on one of `ends`.
pub(crate) fn steps(position: &Position, at: u8, ends: u128) -> impl Iterator<Item = Move> {
    let variant = position.variant();
    let rules = rules::of(variant);
    let (start, targets) = with_bits!(rules.board, B => {
        let (start, field) = lift::<B>(rules, position, at);
        (start, start.all_steps(rules, field.empty).widened())
    });
    Bits(targets & ends).map(move |to| {
        let crowns = !start.king && start.landed(rules, to).ends_as_king(rules);
        Move::new(variant, at, to, 0u64, crowns)
    })
}

fn captures<B: Bitboard>(position: &Position, at: u8, ends: B) -> Vec<Move> {
    let rules = rules::of(position.variant());
    let (start, field) = lift::<B>(rules, position, at);
    if !start.can_jump(rules, field) {
        return Vec::new();
    } else if rules.removes_at_once() {
        let tree = CaptureTree::new(position, at, MAX_SETS);
        return tree
            .captures()
            .filter(|mv| ends.has(mv.destination()))
            .take(MAX_CAPTURES)
            .collect();
    }
    let mut sets = 0;
    let mut captures = 0;
    let graph = CaptureGraph::until(position, at, field.prey, |layer| {
        sets += layer.len();
        captures += layer.values().map(|&squares| Bits(squares & ends).len()).sum::<usize>();
        sets >= MAX_SETS || captures >= MAX_CAPTURES
    });
    let shortest_first = graph.by_length(ends).flat_map(|mut captures| {
        captures.sort_by_cached_key(|&mv| order(mv));
        captures
    });
    shortest_first.take(MAX_CAPTURES).collect()
}

/// Those steps, and the captures that end there, finished or not; sorted.
pub(crate) fn reach(position: &Position, at: u8, ends: u128) -> Vec<Move> {
    let board = rules::of(position.variant()).board;
    let mut moves = with_bits!(board, B => captures(position, at, B::narrowed(ends)));
    moves.extend(steps(position, at, ends));
    moves.sort_by_cached_key(|&mv| order(mv));
    moves
}
