//! The draws by a count of plies, and by one king against one.

use crate::{
    geometry::Bitboard,
    position::{Move, MoveList, Position, Sets, movegen},
    rules::{Count, DeadEnding, Limit, Rules, Spec},
};

/// The most limits that one variant has.
const MAX_LIMITS: usize = 6;

/// The state of a variant's draw counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counters {
    /// Plies since the last capture or man's step forward; kept in every variant.
    pub king_moves: u16,
    /// For each limit that is tied to material: 0 while it does not run, else its plies plus 1.
    material: [u8; MAX_LIMITS],
}

/// The pieces on the board, as the draw rules see them. Both sides have a king.
#[derive(Clone, Copy)]
struct Ending<B> {
    /// The pieces of the side that has fewer, then of the other.
    weak: B,
    strong: B,
    strong_kings: u32,
}

impl<B: Bitboard> Ending<B> {
    #[inline(always)]
    fn of(position: &Position) -> Option<Ending<B>> {
        let Sets { own, other, kings } = position.sets::<B>();
        if !(own & kings).min(other & kings).any() {
            return None;
        }
        let (weak, strong) = if own.count() <= other.count() { (own, other) } else { (other, own) };
        Some(Ending { weak, strong, strong_kings: (strong & kings).count() })
    }

    /// Whether the material that a count is tied to stands.
    #[inline(always)]
    fn has_material(self, rules: &Rules, count: Count, running: bool) -> bool {
        let (weak, strong) = (self.weak.count(), self.strong.count());
        let is_three_kings = (weak, strong, self.strong_kings) == (1, 3, 3);
        match count {
            Count::KingMoves => false,
            Count::LoneKingAgainstThree => weak == 1 && (strong == 3 || running && strong < 3),
            Count::LoneKingAgainstTwo => weak == 1 && strong <= 2,
            Count::LoneKingAgainstKings => weak == 1 && self.strong_kings >= 3,
            Count::LoneKingOnLongDiagonal => weak == 1 && strong == 3,
            Count::FourOrFivePieces => (4..=5).contains(&(weak + strong)),
            Count::SixOrSevenPieces => (6..=7).contains(&(weak + strong)),
            Count::TwoKingsAgainstOne => (weak, strong, self.strong_kings) == (1, 2, 2),
            Count::ThreeKingsAgainstOne => is_three_kings,
            Count::ThreeKingsOnLongDiagonal => {
                is_three_kings && (running || (self.strong & rules.board.long_diagonal()).any())
            }
        }
    }

    #[inline(always)]
    fn holds_long_diagonal(self, rules: &Rules) -> bool {
        (self.weak | self.strong) & rules.board.long_diagonal() == self.weak
    }
}

impl Counters {
    /// The counters of a game that starts in `position`.
    pub fn new(rules: &Rules, position: &Position) -> Counters {
        let mut counters = Counters::default();
        with_bits!(rules.board, B => if let Some(ending) = Ending::<B>::of(position) {
            for (slot, limit) in counters.material.iter_mut().zip(rules.limits) {
                *slot = u8::from(ending.has_material(rules, limit.count, false));
            }
        });
        counters
    }

    /// The counters after `mv` has led from `before` to `after`.
    #[inline(always)]
    pub fn after(&self, rules: &Rules, before: &Position, mv: Move, after: &Position) -> Counters {
        with_bits!(rules.board, B => self.after_in::<B>(rules, before, mv, after))
    }

    #[inline(always)]
    fn after_in<B: Bitboard>(
        &self,
        rules: &Rules,
        before: &Position,
        mv: Move,
        after: &Position,
    ) -> Counters {
        let reversible = before.is_reversible(rules, mv);
        let king_moves = self.king_moves.saturating_add(1) * u16::from(reversible);
        let mut next = Counters { king_moves, material: [0; MAX_LIMITS] };
        let Some(ending) = Ending::<B>::of(after) else { return next };
        for (index, limit) in rules.limits.iter().enumerate() {
            let slot = self.material[index];
            if ending.has_material(rules, limit.count, slot != 0) {
                let restarts = match limit.count {
                    Count::FourOrFivePieces | Count::SixOrSevenPieces => {
                        mv.is_capture() || mv.crowns()
                    }
                    Count::LoneKingOnLongDiagonal => !ending.holds_long_diagonal(rules),
                    _ => false,
                };
                next.material[index] = if restarts { 1 } else { slot.saturating_add(1) };
            }
        }
        next
    }

    /// Each count that runs, with the plies that it has reached.
    #[inline(always)]
    pub fn running<'a>(&self, rules: &'a Rules) -> impl Iterator<Item = (Limit, u16)> + use<'a> {
        let counters = *self;
        let limits = rules.limits.iter().enumerate();
        limits.filter_map(move |(index, &limit)| Some((limit, counters.reached(index, limit)?)))
    }

    /// The plies that the limit at an index has reached, if it runs.
    #[inline(always)]
    fn reached(&self, index: usize, limit: Limit) -> Option<u16> {
        match limit.count {
            Count::KingMoves => Some(self.king_moves),
            _ => self.material[index].checked_sub(1).map(u16::from),
        }
    }

    /// Sets the plies of a count that is tied to material, if it runs.
    pub fn set_running(&mut self, rules: &Rules, count: Count, plies: u16) {
        for (slot, limit) in self.material.iter_mut().zip(rules.limits) {
            if limit.count == count && *slot != 0 {
                *slot = u8::try_from(plies.saturating_add(1)).unwrap_or(u8::MAX);
            }
        }
    }

    /// Whether a count has run out.
    #[inline(always)]
    pub fn exhausted(&self, rules: &Rules) -> bool {
        // A loop unrolls where the rules are constant; `any` stays a call.
        for (index, &limit) in rules.limits.iter().enumerate() {
            if self.reached(index, limit).is_some_and(|plies| plies >= limit.plies) {
                return true;
            }
        }
        false
    }

    /// The running count that ends first: the plies that it has reached, and those that are left.
    pub fn nearest(&self, rules: &Rules) -> Option<(u16, u16)> {
        let left =
            self.running(rules).map(|(limit, plies)| (plies, limit.plies.saturating_sub(plies)));
        left.min_by_key(|&(_, left)| left)
    }

    /// The counters as one number, for storing.
    pub fn to_bits(self) -> u64 {
        let mut bytes = [0; 8];
        bytes[..2].copy_from_slice(&self.king_moves.to_le_bytes());
        bytes[2..].copy_from_slice(&self.material);
        u64::from_le_bytes(bytes)
    }

    /// The inverse of [`Counters::to_bits`].
    pub fn from_bits(bits: u64) -> Counters {
        let [low, high, material @ ..] = bits.to_le_bytes();
        Counters { king_moves: u16::from_le_bytes([low, high]), material }
    }
}

/// Whether one king stands against one and the variant draws that at once.
#[inline(always)]
pub fn is_dead_ending<S: Spec>(position: &Position) -> bool {
    let Sets { own, other, kings } = position.sets::<S::Bits>();
    S::RULES.dead_ending != DeadEnding::PlayOn
        && (own | other).count() == 2
        && (kings == own | other || S::RULES.dead_ending == DeadEnding::AlsoWithMen)
        && own.count() == 1
        && !can_be_decided::<S>(position)
}

#[cold]
fn can_be_decided<S: Spec>(position: &Position) -> bool {
    let trapped = || {
        let mut moves = MoveList::default();
        movegen::generate_by_call::<S>(position, &mut moves);
        moves.iter().all(|&mv| movegen::can_capture::<S>(&position.after(S::RULES, mv)))
    };
    movegen::can_capture::<S>(position)
        || S::RULES.dead_ending == DeadEnding::UnlessCaptureOrTrap && trapped()
}
