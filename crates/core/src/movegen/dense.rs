//! The legal captures, and their routes, where a piece has too many routes to follow one by one.
//!
//! Listing, naming, parsing and searching all ask about one position again and again, so each
//! thread caches its latest results. No answer depends on what is in the cache.

use std::{cell::RefCell, collections::VecDeque, rc::Rc};

use super::{capture, graph::CaptureGraph};
use crate::{
    Move, MoveList, Position,
    layout::Bits,
    notation,
    route::{self, Route},
    rules,
};

/// The positions whose moves are cached. Graphs are large, and kept for the latest only.
const CACHED_POSITIONS: usize = 64;

thread_local! {
    static GRAPHS: RefCell<Option<(Position, Rc<[CaptureGraph]>)>> = const { RefCell::new(None) };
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

/// Shows each route of a capture, legal or not, to `suffices`, until it says so.
pub(crate) fn routes(
    position: &Position,
    mv: Move,
    suffices: &mut dyn FnMut(&Route) -> bool,
) -> bool {
    if position.legal_moves().contains(&mv) {
        return graphs(position).iter().any(|graph| graph.routes(mv, suffices));
    }
    CaptureGraph::new(position, mv.origin(), mv.captured).routes(mv, suffices)
}

fn rank(position: &Position, graph: &CaptureGraph, captured: u64) -> u32 {
    let rules = rules::of(position.variant());
    capture::rank(rules, position, graph.origin(), captured, captured.count_ones())
}

fn best_rank(position: &Position, graph: &CaptureGraph) -> u32 {
    graph.sets().map(|set| rank(position, graph, set)).max().unwrap_or(0)
}

fn legal_captures(position: &Position) -> Vec<Move> {
    let mut moves = Vec::new();
    for graph in graphs(position).iter() {
        let best = best_rank(position, graph);
        graph.add_finished(|set| rank(position, graph, set) == best, &mut moves);
    }
    moves.sort_unstable_by_key(|&mv| notation::order(mv));
    moves.dedup();
    moves
}

/// The graphs of the pieces that have a capture of the highest rank.
fn graphs(position: &Position) -> Rc<[CaptureGraph]> {
    GRAPHS.with_borrow_mut(|cache| {
        cache.take_if(|(cached, _)| cached != position);
        Rc::clone(&cache.get_or_insert_with(|| (*position, build_graphs(position).into())).1)
    })
}

fn build_graphs(position: &Position) -> Vec<CaptureGraph> {
    let mut graphs = Vec::new();
    let mut best = 0;
    for origin in Bits(position.own) {
        let (piece, empty) = route::lift(position, origin);
        if !piece.can_jump(rules::of(position.variant()), position.other, empty) {
            continue;
        }
        let graph = CaptureGraph::new(position, origin, position.other);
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
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Piece, Setup, Variant};

    /// Few of these positions are dense, so the other search is an independent check.
    #[test]
    fn graphs_give_the_moves_and_routes_of_the_depth_first_search() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut with_several_routes = 0;
        for &variant in Variant::ALL.iter().cycle().take(9000) {
            let mut setup = Setup::empty(variant);
            for square in variant.squares() {
                let color = if rng.u8(..6) == 0 { setup.turn } else { !setup.turn };
                setup.set(square, (rng.u8(..10) < 4).then_some(Piece { color, king: rng.bool() }));
            }
            setup.crown();
            let position = setup.position();
            let moves = notation::sorted(&position.legal_moves());
            if !moves.first().is_some_and(|mv| mv.is_capture()) {
                continue;
            }
            assert_eq!(legal_captures(&position), moves, "{position:?}");
            for mv in moves.into_iter().filter(|mv| mv.captures().len() <= 5) {
                let mut found = Vec::new();
                routes(&position, mv, &mut |route| {
                    found.push(route.squares.clone());
                    false
                });
                let mut expected = route::several(&position, mv, usize::MAX);
                found.sort();
                expected.sort();
                assert_eq!(found, expected, "{position:?} {mv:?}");
                with_several_routes += usize::from(found.len() > 1);
            }
        }
        assert!(with_several_routes > 100);
    }
}
