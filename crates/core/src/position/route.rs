//! The way that a piece takes through a capture.

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::{
    Move, Position,
    movegen::{
        dense,
        hop::{Field, Mover, lift},
    },
};
use crate::{
    geometry::{Bitboard, Square},
    rules::{self, Criterion, Rules},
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

/// For each jump, whether it takes a king.
fn kings(position: &Position, route: &Route) -> impl Iterator<Item = bool> {
    route.captures.iter().map(|&square| position.piece_at(square).is_some_and(|piece| piece.king))
}

/// The route that the rules or else PDN prescribe for a move: where the piece goes straight on, it lands right
/// behind its victim. A move that does not fit the position gets its two ends.
pub fn of(position: &Position, mv: Move) -> Route {
    let by_order = rules::of(position.variant()).goes_by(Criterion::KingsEarliest);
    let mut found: Option<Route> = None;
    if mv.taken::<u128>().without_first().any() {
        search(position, mv, &mut |route| {
            if found.as_ref().is_none_or(|best| kings(position, route).gt(kings(position, best))) {
                found = Some(route.clone());
            }
            !by_order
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
    let by_order = rules::of(position.variant()).goes_by(Criterion::KingsEarliest);
    let best = by_order.then(|| of(position, mv));
    let mut found = Vec::new();
    search(position, mv, &mut |route| {
        if best.as_ref().is_none_or(|best| kings(position, route).eq(kings(position, best))) {
            found.push(route.squares.clone());
        }
        found.len() >= limit
    });
    if found.is_empty() { vec![smallvec![mv.from(), mv.to()]] } else { found }
}

/// Whether the piece on its origin can make a capture, be it legal or not.
pub(crate) fn exists(position: &Position, mv: Move) -> bool {
    mv.is_capture() && search(position, mv, &mut |_| true)
}

/// Shows each route of a capture to `suffices`, until it says so.
fn search(position: &Position, mv: Move, suffices: &mut dyn FnMut(&Route) -> bool) -> bool {
    let rules = rules::of(position.variant());
    with_bits!(rules.board, B => search_in::<B>(rules, position, mv, suffices))
}

fn search_in<B: Bitboard>(
    rules: &'static Rules,
    position: &Position,
    mv: Move,
    suffices: &mut dyn FnMut(&Route) -> bool,
) -> bool {
    let (mover, field) = lift::<B>(rules, position, mv.origin());
    let prey = mv.taken::<B>();
    let is_long = match rules.removes_at_once() {
        true => prey.count() > LONG_CAPTURE_WITH_REMOVAL && position.legal_moves().contains(&mv),
        false => prey.count() > LONG_CAPTURE,
    };
    if mv.variant() != position.variant() || (prey & !field.prey).any() {
        return false;
    } else if is_long {
        return dense::routes::<B>(position, mv, suffices);
    }
    let mut route = Route { squares: smallvec![mv.from()], captures: Path::new() };
    let mut finder = Finder { rules, mv, was_king: mover.king, dead_ends: None, suffices };
    finder.extend(mover, Field { prey, ..field }, &mut route)
}

/// Captures of up to this many pieces are searched without remembering dead ends.
const SHORT_CAPTURE: usize = 5;
/// For captures of more pieces than this, a search from the origin can meet too many dead ends.
const LONG_CAPTURE: u32 = 12;
/// The same where captured pieces leave at once, and so open ever more ways.
const LONG_CAPTURE_WITH_REMOVAL: u32 = 7;

/// A depth-first search from the origin.
struct Finder<'a, B> {
    suffices: &'a mut dyn FnMut(&Route) -> bool,
    rules: &'static Rules,
    mv: Move,
    was_king: bool,
    dead_ends: Option<FxHashSet<(Mover, B)>>,
}

impl<B: Bitboard> Finder<'_, B> {
    fn extend(&mut self, mover: Mover, field: Field<B>, route: &mut Route) -> bool {
        if !field.prey.any() {
            let crowns = !self.was_king && mover.ends_as_king(self.rules);
            return mover.at == self.mv.destination()
                && crowns == self.mv.crowns()
                && (self.suffices)(route);
        }
        if route.captures.len() > SHORT_CAPTURE
            && !self.dead_ends.get_or_insert_default().insert((mover, field.prey))
        {
            return false;
        }
        let rules = self.rules;
        mover.any_hop(rules, field, |victim, next| {
            route.squares.push(rules.board.square(next.at));
            route.captures.push(rules.board.square(victim.first()));
            let sufficed = self.extend(next, field.without(rules, victim), route);
            route.squares.pop();
            route.captures.pop();
            sufficed
        })
    }
}

/// The capture that a piece of the side to move makes by jumping along exactly these squares,
/// whether or not it may stop there.
pub fn follow(position: &Position, squares: &[Square]) -> Option<Move> {
    let rules = rules::of(position.variant());
    with_bits!(rules.board, B => walk::<B>(rules, position, squares)).map(|(mv, _)| mv)
}

/// The same, with the piece as it arrives.
pub(crate) fn walk<B: Bitboard>(
    rules: &Rules,
    position: &Position,
    squares: &[Square],
) -> Option<(Move, Mover)> {
    let (&from, landings) = squares.split_first()?;
    if !(position.sets::<B>().own & rules.board.bit(from)).any() || landings.is_empty() {
        return None;
    }
    let (start, first) = lift::<B>(rules, position, rules.board.index(from));
    let (mut mover, mut field) = (start, first);
    for &landing in landings {
        let to = rules.board.index(landing);
        let mut hop = None;
        mover.any_hop(rules, field, |victim, next| {
            hop = (next.at == to).then_some((victim, next));
            hop.is_some()
        });
        let (victim, next) = hop?;
        (mover, field) = (next, field.without(rules, victim));
    }
    let crowns = !start.king && mover.ends_as_king(rules);
    Some((
        Move::new(position.variant(), start.at, mover.at, first.prey ^ field.prey, crowns),
        mover,
    ))
}
