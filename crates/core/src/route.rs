//! The way that a piece takes through a capture.

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use crate::{
    Move, Position, Square,
    layout::{Bits, DIRECTIONS},
    movegen::{dense, hop::Mover},
    rules::{self, Rules},
};

/// A few squares in order.
pub type Path = SmallVec<[Square; 16]>;

/// One way to make a move.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Route {
    /// The origin and each landing square.
    pub squares: Path,
    /// The captured squares, in the order jumped.
    pub captures: Path,
}

/// The piece on a square, and the squares that are empty once it is lifted.
pub(crate) fn lift(position: &Position, at: u8) -> (Mover, u64) {
    let mover = Mover { color: position.turn(), king: position.kings >> at & 1 != 0, at };
    (mover, position.empty(rules::of(position.variant())) | 1 << at)
}

/// Each single jump that a piece can make: its victim, and the piece after landing. Of the
/// landings behind one victim the nearest comes first.
fn hops(
    rules: &'static Rules,
    mover: Mover,
    prey: u64,
    empty: u64,
) -> impl Iterator<Item = (u64, Mover)> {
    (0..DIRECTIONS.len()).filter_map(move |d| mover.jump(rules, d, prey, empty)).flat_map(
        move |(victim, landings)| {
            let mut squares: SmallVec<[u8; 8]> = Bits(landings).collect();
            if landings < victim {
                squares.reverse();
            }
            squares.into_iter().map(move |to| (victim, mover.landed(rules, to)))
        },
    )
}

/// The route that PDN prescribes for a move: where the piece goes straight on, it lands right
/// behind its victim. A move that does not fit the position gets its two ends.
pub fn of(position: &Position, mv: Move) -> Route {
    let mut found = None;
    if mv.captured.count_ones() > 1 {
        search(position, mv, &mut |route| {
            found = Some(route.clone());
            true
        });
    }
    found.unwrap_or_else(|| Route {
        squares: smallvec![mv.from(), mv.to()],
        captures: mv.captures().collect(),
    })
}

/// The landing squares of a move's routes, that of [`of`] first: at most `limit`, and of a very
/// long capture not all.
pub fn several(position: &Position, mv: Move, limit: usize) -> Vec<Path> {
    let mut found = Vec::new();
    search(position, mv, &mut |route| {
        found.push(route.squares.clone());
        found.len() >= limit
    });
    if found.is_empty() { vec![smallvec![mv.from(), mv.to()]] } else { found }
}

/// Whether the piece on its origin can make a capture, be it legal or not.
pub(crate) fn exists(position: &Position, mv: Move) -> bool {
    mv.is_capture() && mv.captured & !position.other == 0 && search(position, mv, &mut |_| true)
}

/// Shows each route of a capture to `suffices`, until it says so.
fn search(position: &Position, mv: Move, suffices: &mut dyn FnMut(&Route) -> bool) -> bool {
    if mv.captures().len() > LONG_CAPTURE {
        return mv.captured & !position.other == 0 && dense::routes(position, mv, suffices);
    }
    let (mover, empty) = lift(position, mv.origin());
    let rules = rules::of(position.variant());
    let mut route = Route { squares: smallvec![mv.from()], captures: Path::new() };
    let mut finder = Finder { rules, mv, was_king: mover.king, empty, dead_ends: None, suffices };
    finder.extend(mover, mv.captured, &mut route)
}

/// Captures of up to this many pieces are searched without remembering dead ends.
const SHORT_CAPTURE: usize = 5;
/// For captures of more pieces than this, a search from the origin can meet too many dead ends.
const LONG_CAPTURE: usize = 12;

/// A depth-first search from the origin.
struct Finder<'a> {
    suffices: &'a mut dyn FnMut(&Route) -> bool,
    rules: &'static Rules,
    mv: Move,
    was_king: bool,
    empty: u64,
    dead_ends: Option<FxHashSet<(Mover, u64)>>,
}

impl Finder<'_> {
    fn extend(&mut self, mover: Mover, left: u64, route: &mut Route) -> bool {
        if left == 0 {
            let crowns = !self.was_king && mover.ends_as_king(self.rules);
            return mover.at == self.mv.destination()
                && crowns == self.mv.crowns()
                && (self.suffices)(route);
        }
        if route.captures.len() > SHORT_CAPTURE
            && !self.dead_ends.get_or_insert_default().insert((mover, left))
        {
            return false;
        }
        let board = self.rules.board;
        for (victim, next) in hops(self.rules, mover, left, self.empty) {
            route.squares.push(board.square(next.at));
            route.captures.extend(board.squares_of(victim));
            if self.extend(next, left ^ victim, route) {
                return true;
            }
            route.squares.pop();
            route.captures.pop();
        }
        false
    }
}

/// The capture that a piece of the side to move makes by jumping along exactly these squares,
/// whether or not it may stop there.
pub fn follow(position: &Position, squares: &[Square]) -> Option<Move> {
    let rules = rules::of(position.variant());
    let (&from, landings) = squares.split_first()?;
    if position.own & rules.board.bit(from) == 0 || landings.is_empty() {
        return None;
    }
    let (start, empty) = lift(position, rules.board.index(from));
    let (mut mover, mut prey) = (start, position.other);
    for &landing in landings {
        let to = rules.board.index(landing);
        let (victim, next) = hops(rules, mover, prey, empty).find(|(_, next)| next.at == to)?;
        (mover, prey) = (next, prey ^ victim);
    }
    let crowns = !start.king && mover.ends_as_king(rules);
    Some(Move::new(position.variant(), start.at, mover.at, position.other ^ prey, crowns))
}
