//! All captures of one piece, found by dynamic programming over the sets of captured pieces.
//!
//! A flying king among loose pieces can have billions of routes. But captured pieces stay on the
//! board, so the jumps between squares never change, and all that matters of a route is what it has
//! taken and where it has arrived. Each such set is visited once, for all its squares together.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::hop::Mover;
use crate::{
    Move, Position,
    layout::{Bits, DIRECTIONS},
    route::{self, Route},
    rules::{self, Rules},
};

/// Added to a set of captured pieces once the man has been crowned in passing. It is on no board.
const CROWNED: u64 = 1 << 63;

/// For each set of captured pieces, the squares on which the piece can stand after taking them.
pub(crate) type Layer = FxHashMap<u64, u64>;

/// The jumps from one square, while nothing has been taken.
struct Jumps {
    victims: u64,
    /// The squares behind each victim, by its bit index.
    landings: [u64; 64],
}

impl Jumps {
    fn of(rules: &Rules, mover: Mover, prey: u64, empty: u64) -> Jumps {
        let mut jumps = Jumps { victims: 0, landings: [0; 64] };
        for direction in 0..DIRECTIONS.len() {
            if let Some((victim, landings)) = mover.jump(rules, direction, prey, empty) {
                jumps.victims |= victim;
                jumps.landings[victim.trailing_zeros() as usize] = landings;
            }
        }
        jumps
    }
}

/// The captures that one piece can make, finished or not.
pub(crate) struct CaptureGraph {
    position: Position,
    start: Mover,
    /// By bit index; then once more for the king that a man may become in passing.
    jumps: Vec<Jumps>,
    /// The squares that crown the piece in passing.
    crowning: u64,
    /// By the number of pieces taken, from 0.
    layers: Vec<Layer>,
}

impl CaptureGraph {
    /// The graph of the piece at a bit index, which may take `prey` only.
    pub(super) fn new(position: &Position, origin: u8, prey: u64) -> CaptureGraph {
        CaptureGraph::until(position, origin, prey, |_| false)
    }

    /// The same, up to the first layer that `suffices`.
    pub(crate) fn until(
        position: &Position,
        origin: u8,
        prey: u64,
        mut suffices: impl FnMut(&Layer) -> bool,
    ) -> CaptureGraph {
        let rules = rules::of(position.variant());
        let (start, empty) = route::lift(position, origin);
        let crowning = Bits(empty)
            .filter(|&to| start.landed(rules, to).king != start.king)
            .fold(0, |squares, to| squares | 1 << to);
        let pieces =
            [start].into_iter().chain((crowning != 0).then_some(Mover { king: true, ..start }));
        let jumps = pieces
            .flat_map(|piece| (0..64).map(move |at| Mover { at, ..piece }))
            .map(|mover| Jumps::of(rules, mover, prey, empty))
            .collect();
        let mut graph =
            CaptureGraph { position: *position, start, jumps, crowning, layers: Vec::new() };
        let mut layer = Layer::from_iter([(0, 1 << origin)]);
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

    fn after_one_jump(&self, layer: &Layer) -> Layer {
        // A layer grows by about as much as the one before it did.
        let expected =
            layer.len() * (layer.len() / self.layers.last().map_or(1, Layer::len)).max(1);
        let mut next = Layer::with_capacity_and_hasher(expected, Default::default());
        let mut landings = [0; 64];
        for (&taken, &squares) in layer {
            let mut victims = 0;
            for at in Bits(squares) {
                let jumps = self.jumps_from(taken, at);
                victims |= jumps.victims & !taken;
                for victim in Bits(jumps.victims & !taken).map(usize::from) {
                    landings[victim] |= jumps.landings[victim];
                }
            }
            for victim in Bits(victims) {
                let reached = std::mem::take(&mut landings[usize::from(victim)]);
                let taken = taken | 1 << victim;
                if reached & self.crowning != 0 {
                    *next.entry(taken | CROWNED).or_default() |= reached & self.crowning;
                }
                if reached & !self.crowning != 0 {
                    *next.entry(taken).or_default() |= reached & !self.crowning;
                }
            }
        }
        next
    }

    #[inline(always)]
    fn jumps_from(&self, taken: u64, at: u8) -> &Jumps {
        &self.jumps[usize::from(taken & CROWNED != 0) * 64 + usize::from(at)]
    }

    /// The mark that a set gets by a landing on a square.
    fn crown_at(&self, at: u8) -> u64 {
        if self.crowning >> at & 1 != 0 { CROWNED } else { 0 }
    }

    fn capture(&self, taken: u64, at: u8) -> Move {
        let variant = self.position.variant();
        let end = Mover { king: taken & CROWNED != 0, at, ..self.start };
        let crowns = !self.start.king && end.ends_as_king(rules::of(variant));
        Move::new(variant, self.start.at, at, taken & !CROWNED, crowns)
    }

    /// The bit index of the piece.
    pub(super) fn origin(&self) -> u8 {
        self.start.at
    }

    /// The captures that end on one of `ends`, finished or not: those of one piece, then those of
    /// two, and so on.
    pub(crate) fn by_length(&self, ends: u64) -> impl Iterator<Item = Vec<Move>> {
        self.layers[1..].iter().map(move |layer| {
            let captures = layer.iter().flat_map(|(&taken, &squares)| {
                Bits(squares & ends).map(move |at| self.capture(taken, at))
            });
            captures.collect()
        })
    }

    /// Each set of pieces that it can take.
    pub(super) fn sets(&self) -> impl Iterator<Item = u64> {
        self.layers.iter().flat_map(Layer::keys).map(|taken| taken & !CROWNED)
    }

    /// Adds the finished captures of the sets that are `wanted`; one may come more than once.
    pub(super) fn add_finished(&self, wanted: impl Fn(u64) -> bool, moves: &mut Vec<Move>) {
        let sets = self.layers[1..].iter().flat_map(Layer::keys);
        for &taken in sets.filter(|&&taken| wanted(taken & !CROWNED)) {
            for jump in self.last_jumps(taken) {
                let mut ends = Bits(jump.landings);
                if ends.all(|at| self.jumps_from(taken, at).victims & !taken == 0) {
                    moves.extend(Bits(jump.landings).map(|at| self.capture(taken, at)));
                }
            }
        }
    }

    /// The jumps that complete a set. Of those over one victim, the longest come first.
    fn last_jumps(&self, taken: u64) -> impl Iterator<Item = LastJump> {
        let captured = taken & !CROWNED;
        let ranks = [taken].into_iter().chain((taken != captured).then_some(captured));
        let earlier = ranks
            .flat_map(move |set| Bits(captured).map(move |victim| (set ^ 1 << victim, victim)));
        earlier.flat_map(move |(before, victim)| {
            let squares = self.layers[captured.count_ones() as usize - 1].get(&before);
            let mut jumps = SmallVec::<[LastJump; 8]>::new();
            for from in Bits(squares.copied().unwrap_or(0)) {
                let landings = self.jumps_from(before, from).landings[usize::from(victim)];
                if landings != 0
                    && before & CROWNED | self.crown_at(landings.ilog2() as u8) == taken & CROWNED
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
        let taken = mv.captured | if mv.crowns() && self.crowning != 0 { CROWNED } else { 0 };
        mv.captured.count_ones() < self.layers.len() as u32
            && self.capture(taken, at) == mv
            && self.trace_back(taken, at, &mut Route::default(), suffices)
    }

    fn trace_back(
        &self,
        taken: u64,
        at: u8,
        reversed: &mut Route,
        suffices: &mut dyn FnMut(&Route) -> bool,
    ) -> bool {
        let board = rules::of(self.position.variant()).board;
        reversed.squares.push(board.square(at));
        let sufficed = if taken == 0 {
            let mut route = reversed.clone();
            route.squares.reverse();
            route.captures.reverse();
            suffices(&route)
        } else {
            self.last_jumps(taken).filter(|jump| jump.landings >> at & 1 != 0).any(|jump| {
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
struct LastJump {
    before: u64,
    from: u8,
    victim: u8,
    landings: u64,
}
