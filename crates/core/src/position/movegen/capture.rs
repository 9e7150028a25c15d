//! Follows multiple captures to their ends and keeps those that may be played.

use super::{
    dense,
    hop::{Field, Mover, each_direction, lift},
    rank::Haul,
};
use crate::{
    geometry::{Bitboard, Bits, Color},
    position::{Move, MoveList, Position},
    rules::{Criterion, Spec},
};

/// The most forks that are followed one by one. Games stay far below this, and never allocate; a
/// composed position can have billions, and goes to the [`dense`] search.
const MAX_FORKS: u32 = 1000;

out_of_line! {
    /// Fills `moves` with the legal captures of `pieces`, each of which can jump. Returns the
    /// effort, as [`generate`](super::generate) does.
    pub(super) fn search(position: &Position, pieces: S::Bits, moves: &mut MoveList) -> u32 = follow;
}

#[inline(always)]
fn follow<S: Spec>(position: &Position, pieces: S::Bits, moves: &mut MoveList) -> u32 {
    let kings = position.sets().kings;
    let start = Field { prey: Bitboard::EMPTY, empty: Bitboard::EMPTY };
    let mut search = Search::<S> {
        moves,
        turn: position.turn(),
        kings,
        origin: 0,
        start,
        first: 0,
        best: 0,
        forks: 0,
    };
    for at in Bits(pieces) {
        let (mover, field) = lift(S::RULES, position, at);
        search.origin = at;
        search.start = field;
        search.first = search.moves.len();
        let haul = Haul { by_king: mover.king, ..Haul::default() };
        if mover.king && S::RULES.flying_kings() {
            search.fly(mover, field.prey, haul);
        } else {
            search.hop_on(at, field.prey, haul);
        }
    }
    if search.forks <= MAX_FORKS {
        return search.forks;
    }
    dense::generate(position, moves);
    super::GREAT_EFFORT
}

struct Search<'a, S: Spec> {
    moves: &'a mut MoveList,
    turn: Color,
    kings: S::Bits,
    /// The present piece's square, and the board before its first jump.
    origin: u8,
    start: Field<S::Bits>,
    /// Where its moves start in the list.
    first: usize,
    /// The rank of the moves in the list.
    best: u64,
    forks: u32,
}

impl<S: Spec> Search<'_, S> {
    #[inline(always)]
    fn field(&self, prey: S::Bits) -> Field<S::Bits> {
        Field { prey, ..self.start.without(S::RULES, self.start.prey ^ prey) }
    }

    /// Kings are counted only where they count.
    #[inline(always)]
    fn add(&self, haul: Haul, victim: S::Bits) -> Haul {
        haul.and(const { super::weighs_kings(S::RULES) } && (self.kings & victim).any())
    }

    /// Follows a piece that makes short jumps. Its way seldom forks, so this is a loop that
    /// recurses only at a fork. It cannot turn back, as the square behind it has just been jumped.
    #[inline(always)]
    fn hop_on(&mut self, mut at: u8, mut prey: S::Bits, mut haul: Haul) {
        // Only the square changes from jump to jump, and so only that is carried along.
        let piece = Mover::new(self.turn, haul.by_king && !S::RULES.flying_kings(), 0);
        loop {
            let mover = piece.landed(S::RULES, at);
            if S::RULES.crowns_in_passing && mover.king {
                return self.land_flying(mover, Bitboard::bit(at), prey, haul);
            }
            let victims =
                Mover::new(piece.color, piece.king, at).victims(S::RULES, self.field(prey));
            if !victims.any() {
                return self.finish(mover, prey, haul);
            }
            for victim in Bits(victims.without_first()) {
                let bit = Bitboard::bit(victim);
                self.fork(2 * victim - at, prey ^ bit, self.add(haul, bit));
            }
            let bit = Bitboard::bit(victims.first());
            (at, prey, haul) = (2 * victims.first() - at, prey ^ bit, self.add(haul, bit));
        }
    }

    #[inline(never)]
    fn fork(&mut self, at: u8, prey: S::Bits, haul: Haul) {
        if self.may_fork() {
            self.hop_on(at, prey, haul);
        }
    }

    /// Tries every jump of a flying king.
    fn fly(&mut self, mut king: Mover, prey: S::Bits, haul: Haul) {
        // The compiler does not know it.
        king.king = true;
        if self.may_fork() {
            each_direction!(direction => {
                if let Some((victim, landings)) = king.jump(S::RULES, direction, self.field(prey)) {
                    let king = king.heading(S::RULES, direction);
                    self.land_flying(king, landings, prey ^ victim, self.add(haul, victim));
                }
            });
        }
    }

    fn land_flying(&mut self, mut king: Mover, landings: S::Bits, prey: S::Bits, haul: Haul) {
        king.king = true;
        let onward = king.onward(S::RULES, landings, self.field(prey));
        if onward.any() {
            Bits(onward).for_each(|at| self.fly(king.landed(S::RULES, at), prey, haul));
        } else {
            Bits(landings).for_each(|at| self.finish(king.landed(S::RULES, at), prey, haul));
        }
    }

    /// The dense search knows no order of jumps. Where that counts, kings are short and forks few.
    #[inline(always)]
    fn may_fork(&mut self) -> bool {
        self.forks += u32::from(!const { S::RULES.goes_by(Criterion::KingsEarliest) });
        self.forks <= MAX_FORKS
    }

    #[inline(always)]
    fn finish(&mut self, mover: Mover, prey: S::Bits, haul: Haul) {
        let rank = haul.rank(S::RULES);
        if rank < self.best {
            return;
        }
        if rank > self.best {
            (self.best, self.first) = (rank, 0);
            self.moves.clear();
        }
        let crowns = !haul.by_king & mover.ends_as_king(S::RULES);
        let mv = Move::new(S::VARIANT, self.origin, mover.at, self.start.prey ^ prey, crowns);
        if haul.pieces == 1 || !self.moves[self.first..].contains(&mv) {
            self.moves.push(mv);
        }
    }
}
