//! The legal captures, and their routes, where a piece has too many routes to follow one by one.
//!
//! Listing, naming, parsing and searching all ask about one position again and again, so each
//! thread caches its latest results. No answer depends on what is in the cache.

use std::{any::Any, cell::RefCell, collections::VecDeque, rc::Rc};

use rustc_hash::FxHashMap;

use super::{graph::CaptureGraph, hop::lift, rank::Haul, removal::CaptureTree};
use crate::{
    geometry::{Bitboard, Bits},
    position::{Move, MoveList, Position, Sets, order, route::Route},
    rules,
};

/// The positions whose moves are cached. Graphs are large, and kept for the latest only.
const CACHED_POSITIONS: usize = 64;

thread_local! {
    static GRAPHS: RefCell<Option<(Position, Rc<dyn Any>)>> = const { RefCell::new(None) };
    /// The latest first.
    static MOVES: RefCell<VecDeque<(Position, Vec<Move>)>> = const { RefCell::new(VecDeque::new()) };
}

/// Replaces the content of `moves` with the legal captures, sorted.
#[cold]
#[inline(never)]
pub(super) fn generate(position: &Position, moves: &mut MoveList) {
    MOVES.with_borrow_mut(|cache| {
        let index = cache.iter().position(|(cached, _)| cached == position);
        let entry = index.and_then(|index| cache.remove(index));
        let entry = entry.unwrap_or_else(|| (*position, legal_captures(position)));
        moves.clear();
        entry.1.iter().for_each(|&mv| moves.push(mv));
        cache.truncate(CACHED_POSITIONS - 1);
        cache.push_front(entry);
    });
}

/// Shows routes of a capture, legal or not, to `suffices`, until it says so: all of them where
/// captured pieces stay, and one of a legal capture where they leave.
pub(crate) fn routes<B: Bitboard>(
    position: &Position,
    mv: Move,
    suffices: &mut dyn FnMut(&Route) -> bool,
) -> bool {
    if rules::of(position.variant()).removes_at_once() {
        return best_routes::<B>(position).get(&mv).is_some_and(suffices);
    } else if position.legal_moves().contains(&mv) {
        return graphs::<B>(position).iter().any(|graph| graph.routes(mv, suffices));
    }
    CaptureGraph::<B>::new(position, mv.origin(), mv.taken()).routes(mv, suffices)
}

fn rank<B: Bitboard>(position: &Position, origin: u8, captured: B) -> u64 {
    Haul::of(position.sets().kings, origin, captured).rank(rules::of(position.variant()))
}

fn best_rank<B: Bitboard>(position: &Position, graph: &CaptureGraph<B>) -> u64 {
    graph.sets().map(|set| rank(position, graph.origin(), set)).max().unwrap_or(0)
}

fn legal_captures(position: &Position) -> Vec<Move> {
    let rules = rules::of(position.variant());
    let mut moves = Vec::new();
    with_bits!(rules.board, B => if rules.removes_at_once() {
        moves.extend(best_routes::<B>(position).keys());
    } else {
        for graph in graphs::<B>(position).iter() {
            let best = best_rank(position, graph);
            graph.add_finished(|set| rank(position, graph.origin(), set) == best, &mut moves);
        }
    });
    moves.sort_by_cached_key(|&mv| order(mv));
    moves.dedup();
    moves
}

/// What has been worked out for a position, if it was the latest.
fn cached<T: 'static>(position: &Position, work_out: impl FnOnce() -> T) -> Rc<T> {
    let known = GRAPHS.take().filter(|(cached, _)| cached == position);
    let known = known.and_then(|(_, value)| value.downcast().ok());
    let value = known.unwrap_or_else(|| Rc::new(work_out()));
    GRAPHS.set(Some((*position, value.clone())));
    value
}

/// The pieces that can jump.
fn jumpers<B: Bitboard>(position: &Position) -> impl Iterator<Item = u8> {
    let rules = rules::of(position.variant());
    Bits(position.sets::<B>().own).filter(move |&origin| {
        let (piece, field) = lift::<B>(rules, position, origin);
        piece.can_jump(rules, field)
    })
}

/// The graphs of the pieces that have a capture of the highest rank.
fn graphs<B: Bitboard>(position: &Position) -> Rc<Vec<CaptureGraph<B>>> {
    cached(position, || {
        let Sets { other, .. } = position.sets::<B>();
        let mut graphs = Vec::new();
        let mut best = 0;
        for origin in jumpers::<B>(position) {
            let graph = CaptureGraph::new(position, origin, other);
            let rank = best_rank(position, &graph);
            if rank > best {
                best = rank;
                graphs.clear();
            }
            if rank == best {
                graphs.push(graph);
            }
        }
        graphs
    })
}

/// The legal captures where pieces leave at once, each with a route. A king that lands anywhere must
/// go on where it can, which the most pieces imply in every variant with both.
fn best_routes<B: Bitboard>(position: &Position) -> Rc<FxHashMap<Move, Route>> {
    cached(position, || {
        let mut routes = FxHashMap::default();
        let mut best = 0;
        for origin in jumpers::<B>(position) {
            let tree = CaptureTree::new(position, origin, usize::MAX);
            let rank_of = |mv: Move| rank(position, origin, mv.taken::<B>());
            let own = tree.finished().map(|(_, mv)| rank_of(mv)).max().unwrap_or(0);
            if own > best {
                best = own;
                routes.clear();
            }
            for (index, mv) in tree.finished().filter(|&(_, mv)| rank_of(mv) == best) {
                routes.entry(mv).or_insert_with(|| tree.route(index));
            }
        }
        routes
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Piece, Setup, Variant, notation, route, rules::Criterion};

    /// Few of these positions are dense, so the other search is an independent check.
    #[test]
    fn graphs_give_the_moves_and_routes_of_the_depth_first_search() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut with_several_routes = 0;
        let is_dense = |&&it: &&Variant| !rules::of(it).goes_by(Criterion::KingsEarliest);
        for &variant in Variant::ALL.iter().filter(is_dense).cycle().take(14_000) {
            let mut setup = Setup::empty(variant);
            for square in variant.squares() {
                let color = if rng.u8(..6) == 0 { setup.turn } else { !setup.turn };
                setup.set(square, (rng.u8(..10) < 4).then_some(Piece { color, king: rng.bool() }));
            }
            setup.crown();
            let position = setup.position();
            let mut moves = notation::sorted(&position.legal_moves());
            moves.retain(|mv| mv.is_capture());
            if moves.is_empty() {
                continue;
            }
            assert_eq!(legal_captures(&position), moves, "{position:?}");
            for mv in moves.into_iter().filter(|mv| mv.captures().len() <= 5) {
                let mut found = Vec::new();
                let rules = rules::of(variant);
                with_bits!(rules.board, B => routes::<B>(&position, mv, &mut |route| {
                    found.push(route.squares.clone());
                    false
                }));
                let mut expected = route::several(&position, mv, usize::MAX);
                if rules.removes_at_once() {
                    assert!(found.len() == 1 && expected.contains(&found[0]), "{position:?}");
                    continue;
                }
                found.sort();
                expected.sort();
                assert_eq!(found, expected, "{position:?} {mv:?}");
                with_several_routes += usize::from(found.len() > 1);
            }
        }
        assert!(with_several_routes > 100);
    }
}
