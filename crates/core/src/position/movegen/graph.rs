//! All captures of one piece where captured pieces stay, by dynamic programming over their sets.
//!
//! A flying king among loose pieces can have billions of routes. But captured pieces stay on the
//! board, so the jumps between squares never change, and all that matters of a route is what it has
//! taken and where it has arrived. Each such set is visited once, for all its squares together.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::hop::{Field, Mover, lift};
use crate::{
    geometry::{Bitboard, Bits, DIRECTIONS, MAX_BITS},
    position::{Move, Position, route::Route},
    rules::{self, Rules},
};

/// Added to a set of captured pieces once the man has been crowned in passing. It is on no diagonal
/// board.
#[inline(always)]
fn crowned<B: Bitboard>() -> B {
    B::bit(B::BITS - 1)
}

/// For each set of captured pieces, the squares on which the piece can stand after taking them.
pub(crate) type Layer<B> = FxHashMap<B, B>;

/// The jumps from one square, while nothing has been taken.
struct Jumps<B> {
    victims: B,
    /// The squares behind each victim, by its bit index.
    landings: [B; MAX_BITS],
}

impl<B: Bitboard> Jumps<B> {
    fn of(rules: &Rules, mover: Mover, field: Field<B>) -> Jumps<B> {
        let mut jumps = Jumps { victims: B::EMPTY, landings: [B::EMPTY; MAX_BITS] };
        for direction in 0..DIRECTIONS {
            if let Some((victim, landings)) = mover.jump(rules, direction, field) {
                jumps.victims |= victim;
                jumps.landings[usize::from(victim.first())] = landings;
            }
        }
        jumps
    }
}

/// The captures that one piece can make, finished or not.
pub(crate) struct CaptureGraph<B> {
    position: Position,
    start: Mover,
    /// By bit index; then once more for the king that a man may become in passing.
    jumps: Vec<Jumps<B>>,
    /// The squares that crown the piece in passing.
    crowning: B,
    /// By the number of pieces taken, from 0.
    layers: Vec<Layer<B>>,
}

impl<B: Bitboard> CaptureGraph<B> {
    /// The graph of the piece at a bit index, which may take `prey` only.
    pub(super) fn new(position: &Position, origin: u8, prey: B) -> CaptureGraph<B> {
        CaptureGraph::until(position, origin, prey, |_| false)
    }

    /// The same, up to the first layer that `suffices`.
    pub(crate) fn until(
        position: &Position,
        origin: u8,
        prey: B,
        mut suffices: impl FnMut(&Layer<B>) -> bool,
    ) -> CaptureGraph<B> {
        let rules = rules::of(position.variant());
        let (start, field) = lift::<B>(rules, position, origin);
        let field = Field { prey: field.prey & prey, ..field };
        let crowning = Bits(field.empty)
            .filter(|&to| start.landed(rules, to).king != start.king)
            .fold(B::EMPTY, |squares, to| squares | B::bit(to));
        let ranks = [start.king].into_iter().chain(crowning.any().then_some(true));
        let jumps = ranks
            .flat_map(|king| (0..MAX_BITS as u8).map(move |at| Mover::new(start.color, king, at)))
            .map(|mover| Jumps::of(rules, mover, field))
            .collect();
        let mut graph =
            CaptureGraph { position: *position, start, jumps, crowning, layers: Vec::new() };
        let mut layer = Layer::from_iter([(B::EMPTY, B::bit(origin))]);
        while !layer.is_empty() {
            let next = graph.after_one_jump(&layer);
            graph.layers.push(layer);
            layer = next;
            if suffices(&layer) {
                graph.layers.push(layer);
                break;
            }
        }
        graph
    }

    fn after_one_jump(&self, layer: &Layer<B>) -> Layer<B> {
        // A layer grows by about as much as the one before it did.
        let expected =
            layer.len() * (layer.len() / self.layers.last().map_or(1, Layer::len)).max(1);
        let mut next = Layer::with_capacity_and_hasher(expected, Default::default());
        let mut landings = [B::EMPTY; MAX_BITS];
        for (&taken, &squares) in layer {
            let mut victims = B::EMPTY;
            for at in Bits(squares) {
                let jumps = self.jumps_from(taken, at);
                victims |= jumps.victims & !taken;
                for victim in Bits(jumps.victims & !taken).map(usize::from) {
                    landings[victim] |= jumps.landings[victim];
                }
            }
            for victim in Bits(victims) {
                let reached = std::mem::take(&mut landings[usize::from(victim)]);
                let taken = taken | B::bit(victim);
                if reached & self.crowning != B::EMPTY {
                    *next.entry(taken | crowned::<B>()).or_default() |= reached & self.crowning;
                }
                if reached & !self.crowning != B::EMPTY {
                    *next.entry(taken).or_default() |= reached & !self.crowning;
                }
            }
        }
        next
    }

    #[inline(always)]
    fn jumps_from(&self, taken: B, at: u8) -> &Jumps<B> {
        &self.jumps[usize::from(taken & crowned::<B>() != B::EMPTY) * MAX_BITS + usize::from(at)]
    }

    /// The mark that a set gets by a landing on a square.
    fn crown_at(&self, at: u8) -> B {
        if self.crowning.has(at) { crowned::<B>() } else { B::EMPTY }
    }

    fn capture(&self, taken: B, at: u8) -> Move {
        let variant = self.position.variant();
        let end = Mover::new(self.start.color, taken & crowned::<B>() != B::EMPTY, at);
        let crowns = !self.start.king && end.ends_as_king(rules::of(variant));
        Move::new(variant, self.start.at, at, taken & !crowned::<B>(), crowns)
    }

    /// The bit index of the piece.
    pub(super) fn origin(&self) -> u8 {
        self.start.at
    }

    /// The captures that end on one of `ends`, finished or not: those of one piece, then those of
    /// two, and so on.
    pub(crate) fn by_length(&self, ends: B) -> impl Iterator<Item = Vec<Move>> {
        self.layers[1..].iter().map(move |layer| {
            let captures = layer.iter().flat_map(|(&taken, &squares)| {
                Bits(squares & ends).map(move |at| self.capture(taken, at))
            });
            captures.collect()
        })
    }

    /// Each set of pieces that it can take.
    pub(super) fn sets(&self) -> impl Iterator<Item = B> {
        self.layers.iter().flat_map(Layer::keys).map(|&taken| taken & !crowned::<B>())
    }

    /// Adds the finished captures of the sets that are `wanted`; one may come more than once.
    pub(super) fn add_finished(&self, wanted: impl Fn(B) -> bool, moves: &mut Vec<Move>) {
        let sets = self.layers[1..].iter().flat_map(Layer::keys);
        for &taken in sets.filter(|&&taken| wanted(taken & !crowned::<B>())) {
            for jump in self.last_jumps(taken) {
                let mut ends = Bits(jump.landings);
                if ends.all(|at| self.jumps_from(taken, at).victims & !taken == B::EMPTY) {
                    moves.extend(Bits(jump.landings).map(|at| self.capture(taken, at)));
                }
            }
        }
    }

    /// The jumps that complete a set. Of those over one victim, the longest come first.
    fn last_jumps(&self, taken: B) -> impl Iterator<Item = LastJump<B>> {
        let captured = taken & !crowned::<B>();
        let ranks = [taken].into_iter().chain((taken != captured).then_some(captured));
        let earlier = ranks
            .flat_map(move |set| Bits(captured).map(move |victim| (set ^ B::bit(victim), victim)));
        earlier.flat_map(move |(before, victim)| {
            let squares = self.layers[captured.count() as usize - 1].get(&before);
            let mut jumps = SmallVec::<[LastJump<B>; 8]>::new();
            for from in Bits(squares.copied().unwrap_or(B::EMPTY)) {
                let landings = self.jumps_from(before, from).landings[usize::from(victim)];
                if landings != B::EMPTY
                    && before & crowned::<B>() | self.crown_at(landings.first())
                        == taken & crowned::<B>()
                {
                    jumps.push(LastJump { before, from, victim, landings });
                }
            }
            jumps.sort_by_key(|jump| Reverse(jump.from.abs_diff(victim)));
            jumps
        })
    }

    /// Shows each route of a capture to `suffices`, until it says so.
    ///
    /// Routes are traced back from their end. Whatever is in the graph can be reached from the
    /// origin, so no step is in vain. Longest jumps first means that a piece that goes straight on
    /// lands right behind its victim.
    pub(super) fn routes(&self, mv: Move, suffices: &mut dyn FnMut(&Route) -> bool) -> bool {
        let at = mv.destination();
        let taken = mv.taken::<B>() | crowned::<B>().only_if(mv.crowns() && self.crowning.any());
        mv.taken::<B>().count() < self.layers.len() as u32
            && self.capture(taken, at) == mv
            && self.trace_back(taken, at, &mut Route::default(), suffices)
    }

    fn trace_back(
        &self,
        taken: B,
        at: u8,
        reversed: &mut Route,
        suffices: &mut dyn FnMut(&Route) -> bool,
    ) -> bool {
        let board = rules::of(self.position.variant()).board;
        reversed.squares.push(board.square(at));
        let sufficed = if taken == B::EMPTY {
            let mut route = reversed.clone();
            route.squares.reverse();
            route.captures.reverse();
            suffices(&route)
        } else {
            self.last_jumps(taken).filter(|jump| jump.landings.has(at)).any(|jump| {
                reversed.captures.push(board.square(jump.victim));
                let sufficed = self.trace_back(jump.before, jump.from, reversed, suffices);
                reversed.captures.pop();
                sufficed
            })
        };
        reversed.squares.pop();
        sufficed
    }
}

/// A jump that leads from one set of captured pieces to the next.
struct LastJump<B> {
    before: B,
    from: u8,
    victim: u8,
    landings: B,
}
