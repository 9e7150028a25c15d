//! Counts the leaves of the move tree, to check and to time the generator.

use std::hint::black_box;

use multiversion::multiversion;

use super::{
    MoveList, Position, State,
    movegen::{
        self,
        count::{UNSETTLED, count_by_sets},
    },
};
use crate::{
    geometry::{Bits, Color},
    rules::Spec,
};

/// The number of move sequences of exactly `depth` plies. Draw rules are ignored.
///
/// The moves of the last ply are counted, not made.
pub fn perft(position: &Position, depth: u32) -> u64 {
    match depth {
        0 => 1,
        1 => position.legal_moves().len() as u64,
        _ => with_spec!(position.variant(), S => {
            let turn = if depth % 2 == 1 { position.turn() } else { !position.turn() };
            let mut frontier = Frontier::new(State::new(S::VARIANT, turn));
            fill_frontier::<S>(position, depth - 1, &mut frontier);
            count_frontier::<S>(&mut frontier);
            frontier.leaves
        }),
    }
}

/// The same count with every move listed and made, as a search or a playout would.
// Only benchmarks and tests call it, and so only they compile it.
#[inline]
pub fn perft_making_every_move(position: &Position, depth: u32) -> u64 {
    let mut leaves = 0;
    with_spec!(position.variant(), S => match depth {
        0 => leaves = 1,
        _ => make_every_move::<S>(position, depth, &mut leaves),
    });
    leaves
}

/// Calls `visit` with each position `plies` below this one, for 1 or 2, and `descend` with each
/// child otherwise. The last two plies share one call: a call for each cost a fifth of the time.
#[inline(always)]
fn walk<S: Spec, T>(
    position: &Position,
    plies: u32,
    state: &mut T,
    descend: impl Fn(&Position, &mut T),
    visit: impl Fn(&Position, &MoveList, &mut T),
) {
    let (mut moves, mut replies) = (MoveList::default(), MoveList::default());
    movegen::generate_by_call::<S>(position, &mut moves);
    if plies == 1 {
        return visit(position, &moves, state);
    }
    for &mv in &moves {
        let child = position.after(S::RULES, mv);
        if plies == 2 {
            movegen::generate::<S>(&child, &mut replies);
            visit(&child, &replies, state);
        } else {
            descend(&child, state);
        }
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn make_every_move<S: Spec>(position: &Position, depth: u32, leaves: &mut u64) {
    walk::<S, _>(
        position,
        depth,
        leaves,
        |child, leaves| make_every_move::<S>(child, depth - 1, leaves),
        #[inline(always)]
        |parent, moves, leaves| {
            let parent = *parent;
            for &mv in moves {
                black_box(&parent.after(S::RULES, mv));
            }
            *leaves += moves.len() as u64;
        },
    );
}

/// Whether positions with one side to move can differ in their states.
const fn has_own_state<S: Spec>() -> bool {
    S::RULES.king_move_limit || S::RULES.board.is_wide()
}

/// Positions that are counted together.
const BATCH: usize = 256;

/// Positions one ply above the leaves, field by field, so that their moves can be counted several
/// positions to an instruction.
struct Frontier {
    /// Gives the variant and the side to move, which are the same for all.
    pattern: State,
    len: usize,
    own: [u64; BATCH],
    other: [u64; BATCH],
    kings: [u64; BATCH],
    states: [State; BATCH],
    leaves: u64,
}

impl Frontier {
    fn new(pattern: State) -> Frontier {
        let (own, other, kings) = ([0; BATCH], [0; BATCH], [0; BATCH]);
        Frontier { pattern, len: 0, own, other, kings, states: [pattern; BATCH], leaves: 0 }
    }

    #[inline(always)]
    fn get<S: Spec>(&self, index: usize) -> Position {
        Position {
            own: self.own[index],
            other: self.other[index],
            kings: self.kings[index],
            state: if has_own_state::<S>() { self.states[index] } else { self.pattern },
        }
    }

    #[inline(always)]
    fn set<S: Spec>(&mut self, index: usize, position: Position) {
        self.own[index] = position.own;
        self.other[index] = position.other;
        self.kings[index] = position.kings;
        if has_own_state::<S>() {
            self.states[index] = position.state;
        }
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
fn fill_frontier<S: Spec>(position: &Position, plies: u32, frontier: &mut Frontier) {
    walk::<S, _>(
        position,
        plies,
        frontier,
        |child, frontier| fill_frontier::<S>(child, plies - 1, frontier),
        #[inline(always)]
        |parent, moves, frontier| {
            let (parent, mut len) = (*parent, frontier.len);
            for &mv in moves {
                if len >= BATCH {
                    frontier.len = len;
                    count_frontier::<S>(frontier);
                    len = 0;
                }
                frontier.set::<S>(len, parent.after(S::RULES, mv));
                len += 1;
            }
            frontier.len = len;
        },
    );
}

#[multiversion(targets(
    "x86_64+avx512f+avx512bw+avx512vl+avx512vpopcntdq+bmi1+bmi2+lzcnt+popcnt",
    "x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"
))]
fn count_frontier<S: Spec>(frontier: &mut Frontier) {
    let mut counts = [0; BATCH];
    match (Position { state: frontier.pattern, ..frontier.get::<S>(0) }).turn() {
        Color::White => count_each::<S>(frontier, Color::White, &mut counts),
        Color::Black => count_each::<S>(frontier, Color::Black, &mut counts),
    }
    counts[frontier.len..].fill(0);
    let mut moves = MoveList::default();
    for (group, counts) in counts.as_chunks::<64>().0.iter().enumerate() {
        let mut unsettled = 0;
        for (bit, &count) in counts.iter().enumerate() {
            unsettled |= u64::from(count == UNSETTLED) << bit;
            frontier.leaves += count & !UNSETTLED;
        }
        for bit in Bits(unsettled) {
            movegen::generate_by_call::<S>(
                &frontier.get::<S>(group * 64 + usize::from(bit)),
                &mut moves,
            );
            frontier.leaves += moves.len() as u64;
        }
    }
    frontier.len = 0;
}

#[inline(always)]
fn count_each<S: Spec>(frontier: &Frontier, turn: Color, counts: &mut [u64; BATCH]) {
    for (index, count) in counts.iter_mut().enumerate() {
        *count = count_by_sets::<S>(&frontier.get::<S>(index), turn);
    }
}
