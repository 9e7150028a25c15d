//! Follows multiple captures to their ends and keeps those that may be played.

use std::marker::PhantomData;

use multiversion::multiversion;

use super::{
    dense,
    hop::{Mover, each_direction},
};
use crate::{
    Move, MoveList, Position,
    layout::Bits,
    rules::{Priority, Rules, Spec},
};

/// Frisian values: n kings are worth more than 2n-1 men and less than 2n (Frisian rules, art. 11).
const MAN_VALUE: u32 = 100;
const KING_VALUE: u32 = 199;

/// The most forks that are followed one by one. Games stay far below this, and never allocate; a
/// composed position can have billions, and goes to the [`dense`] search.
const MAX_FORKS: u32 = 1000;

/// Fills `moves` with the legal captures of `pieces`, each of which can jump. Returns the effort,
/// as [`generate`](super::generate) does.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
pub(super) fn search<S: Spec>(position: &Position, pieces: u64, moves: &mut MoveList) -> u32 {
    let mut search = Search::<S> {
        position,
        moves,
        origin: 0,
        empty: 0,
        first: 0,
        best: 0,
        forks: 0,
        spec: PhantomData,
    };
    for at in Bits(pieces) {
        search.origin = at;
        search.empty = position.empty(S::RULES) | 1 << at;
        search.first = search.moves.len();
        let mover = Mover { color: position.turn(), king: position.kings >> at & 1 != 0, at };
        if mover.king && S::RULES.flying_kings {
            search.fly(at, position.other, 0);
        } else {
            search.hop_on(mover, position.other, 0);
        }
    }
    if search.forks <= MAX_FORKS {
        return search.forks;
    }
    dense::generate(position, moves);
    super::GREAT_EFFORT
}

/// Only the captures of the highest rank are legal. `taken` is the number of pieces in `captured`.
#[inline(always)]
pub(super) fn rank(
    rules: &Rules,
    position: &Position,
    origin: u8,
    captured: u64,
    taken: u32,
) -> u32 {
    match rules.priority {
        Priority::Free => 0,
        Priority::MostPieces => taken,
        Priority::HighestValue => {
            let kings = (captured & position.kings).count_ones();
            let by_king = position.kings >> origin & 1 != 0;
            2 * (MAN_VALUE * (taken - kings) + KING_VALUE * kings) + u32::from(by_king)
        }
    }
}

struct Search<'a, S> {
    position: &'a Position,
    moves: &'a mut MoveList,
    origin: u8,
    empty: u64,
    /// Where the moves of the present piece start in the list.
    first: usize,
    /// The rank of the moves in the list.
    best: u32,
    forks: u32,
    spec: PhantomData<S>,
}

impl<S: Spec> Search<'_, S> {
    /// Follows a piece that makes short jumps, with `taken` pieces behind it. Its way seldom
    /// forks, so this is a loop that recurses only at a fork.
    #[inline(always)]
    fn hop_on(&mut self, mut mover: Mover, mut prey: u64, mut taken: u32) {
        loop {
            if S::RULES.crowns_in_passing && mover.king {
                return self.land_flying(1 << mover.at, prey, taken);
            }
            let victims = mover.victims(S::RULES, prey, self.empty);
            if victims == 0 {
                return self.finish(mover, prey, taken);
            }
            let behind = |victim: u8| mover.landed(S::RULES, 2 * victim - mover.at);
            for victim in Bits(victims & (victims - 1)) {
                self.fork(behind(victim), prey ^ 1 << victim, taken + 1);
            }
            let victim = victims.trailing_zeros() as u8;
            (mover, prey, taken) = (behind(victim), prey ^ 1 << victim, taken + 1);
        }
    }

    #[inline(never)]
    fn fork(&mut self, mover: Mover, prey: u64, taken: u32) {
        if self.may_fork() {
            self.hop_on(mover, prey, taken);
        }
    }

    /// Tries every jump of a flying king.
    fn fly(&mut self, at: u8, prey: u64, taken: u32) {
        let king = Mover { color: self.position.turn(), king: true, at };
        if self.may_fork() {
            each_direction!(direction => {
                if let Some((victim, landings)) = king.jump(S::RULES, direction, prey, self.empty) {
                    self.land_flying(landings, prey ^ victim, taken + 1);
                }
            });
        }
    }

    fn land_flying(&mut self, landings: u64, prey: u64, taken: u32) {
        let king = Mover { color: self.position.turn(), king: true, at: 0 };
        match king.onward(S::RULES, landings, prey, self.empty) {
            0 => Bits(landings).for_each(|at| self.finish(Mover { at, ..king }, prey, taken)),
            onward => Bits(onward).for_each(|at| self.fly(at, prey, taken)),
        }
    }

    #[inline(always)]
    fn may_fork(&mut self) -> bool {
        self.forks += 1;
        self.forks <= MAX_FORKS
    }

    #[inline(always)]
    fn finish(&mut self, mover: Mover, prey: u64, taken: u32) {
        let captured = self.position.other ^ prey;
        let was_king = self.position.kings >> self.origin & 1 != 0;
        let rank = rank(S::RULES, self.position, self.origin, captured, taken);
        if rank < self.best {
            return;
        }
        if rank > self.best {
            (self.best, self.first) = (rank, 0);
            self.moves.clear();
        }
        let crowns = !was_king & mover.ends_as_king(S::RULES);
        let mv = Move::new(S::VARIANT, self.origin, mover.at, captured, crowns);
        if taken == 1 || !self.moves[self.first..].contains(&mv) {
            self.moves.push(mv);
        }
    }
}
