//! All captures of one piece where captured pieces leave at once, by a breadth-first search.
//!
//! Each jump changes which others are open, so there is no table of them as in [`graph`](super::graph).
//! But routes that have taken the same pieces and arrive alike go on alike, and are followed once.

use rustc_hash::FxHashSet;

use super::hop::{Field, Mover, lift};
use crate::{
    geometry::Bitboard,
    position::{Move, Position, route::Route},
    rules::{self, Rules},
};

/// A capture, finished or not, with the first route that was found for it.
#[derive(Clone, Copy)]
struct Arrival {
    mover: Mover,
    mv: Move,
    /// The index of the one a jump earlier.
    before: u32,
    can_go_on: bool,
}

/// The captures that one piece can make, the shortest first.
pub(crate) struct CaptureTree {
    rules: &'static Rules,
    /// The first is the piece before it jumps.
    arrivals: Vec<Arrival>,
}

impl CaptureTree {
    /// The tree of the piece at a bit index. Once it has `limit` captures it grows no longer ones.
    pub(crate) fn new(position: &Position, origin: u8, limit: usize) -> CaptureTree {
        let rules = rules::of(position.variant());
        let arrivals = with_bits!(rules.board, B => grow::<B>(rules, position, origin, limit));
        CaptureTree { rules, arrivals }
    }

    /// Each capture once, finished or not.
    pub(crate) fn captures(&self) -> impl Iterator<Item = Move> {
        let mut seen = FxHashSet::default();
        self.arrivals[1..].iter().map(|arrival| arrival.mv).filter(move |&mv| seen.insert(mv))
    }

    /// Each capture after which the piece cannot jump, with its index; one may come more than once.
    pub(super) fn finished(&self) -> impl Iterator<Item = (usize, Move)> {
        let ends = self.arrivals.iter().enumerate().skip(1).filter(|(_, it)| !it.can_go_on);
        ends.map(|(index, arrival)| (index, arrival.mv))
    }

    /// The route of the capture with an index.
    pub(super) fn route(&self, mut index: usize) -> Route {
        let board = self.rules.board;
        let mut route = Route::default();
        while index > 0 {
            let Arrival { mv, before, .. } = self.arrivals[index];
            index = before as usize;
            route.squares.push(mv.to());
            route.captures.extend(
                board.squares_of(mv.taken::<u128>() ^ self.arrivals[index].mv.taken::<u128>()),
            );
        }
        route.squares.push(self.arrivals[0].mv.from());
        route.squares.reverse();
        route.captures.reverse();
        route
    }
}

fn grow<B: Bitboard>(rules: &Rules, position: &Position, origin: u8, limit: usize) -> Vec<Arrival> {
    let variant = position.variant();
    let (start, first): (_, Field<B>) = lift(rules, position, origin);
    let mv = Move::new(variant, origin, origin, B::EMPTY, false);
    let mut arrivals = vec![Arrival { mover: start, mv, before: 0, can_go_on: false }];
    let mut layer = 0..1;
    let mut seen = FxHashSet::default();
    while !layer.is_empty() && arrivals.len() <= limit {
        seen.clear();
        for index in layer.clone() {
            let Arrival { mover, mv, .. } = arrivals[index];
            let taken = mv.taken::<B>();
            mover.any_hop(rules, first.without(rules, taken), |victim, mover| {
                arrivals[index].can_go_on = true;
                if seen.insert((mover, taken | victim)) {
                    let crowns = !start.king && mover.ends_as_king(rules);
                    let mv = Move::new(variant, origin, mover.at, taken | victim, crowns);
                    arrivals.push(Arrival { mover, mv, before: index as u32, can_go_on: false });
                }
                false
            });
        }
        layer = layer.end..arrivals.len();
    }
    arrivals
}
