//! How a piece steps and jumps. The generator, routes and the free board all build on this.

use crate::{
    Color,
    layout::{DIRECTIONS, shift, slide},
    rules::Rules,
};

/// Runs a block for each of the eight directions, unrolled so that the direction is a constant.
macro_rules! each_direction {
    ($direction:ident => $body:block) => {
        each_direction!($direction in [0 1 2 3 4 5 6 7] $body)
    };
    ($direction:ident in [$($value:literal)*] $body:block) => {{
        $({
            let $direction: usize = $value;
            $body
        })*
    }};
}
pub(crate) use each_direction;

/// A set or nothing, chosen without a branch.
#[inline(always)]
pub(crate) fn only_if(condition: bool, bits: u64) -> u64 {
    std::hint::select_unpredictable(condition, bits, 0)
}

/// Whether a direction is one of the two forward diagonals of `color`.
#[inline(always)]
pub(crate) fn is_forward(color: Color, direction: usize) -> bool {
    direction / 2 == color as usize
}

/// Whether a plain move may run in this direction.
#[inline(always)]
pub(crate) fn may_step(color: Color, king: bool, direction: usize) -> bool {
    direction < 4 && (king || is_forward(color, direction))
}

/// Whether a capture may run in this direction.
#[inline(always)]
pub(crate) fn may_jump(rules: &Rules, color: Color, king: bool, direction: usize) -> bool {
    if direction < 4 {
        king | rules.men_capture_back | is_forward(color, direction)
    } else {
        rules.straight_captures
    }
}

/// A piece on its way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Mover {
    pub(crate) color: Color,
    pub(crate) king: bool,
    pub(crate) at: u8,
}

impl Mover {
    /// Where a plain move in one direction can end.
    #[inline(always)]
    pub(crate) fn steps(self, rules: &Rules, direction: usize, empty: u64) -> u64 {
        if !may_step(self.color, self.king, direction) {
            0
        } else if self.king && rules.flying_kings {
            slide(self.at, direction, empty).0
        } else {
            shift(1 << self.at, DIRECTIONS[direction]) & empty
        }
    }

    /// Where a plain move in any direction can end.
    #[inline(always)]
    pub(crate) fn all_steps(self, rules: &Rules, empty: u64) -> u64 {
        let mut targets = 0;
        each_direction!(direction => { targets |= self.steps(rules, direction, empty) });
        targets
    }

    /// The piece that one jump in a direction takes, or 0.
    ///
    /// Pieces taken earlier in the move are in neither `prey` nor `empty`: they block the way.
    #[inline(always)]
    fn victim(self, rules: &Rules, direction: usize, prey: u64, empty: u64) -> u64 {
        let offset = DIRECTIONS[direction];
        let met = if !may_jump(rules, self.color, self.king, direction) {
            0
        } else if self.king && rules.flying_kings {
            slide(self.at, direction, empty).1
        } else {
            shift(1 << self.at, offset)
        };
        met & prey & shift(empty, -offset)
    }

    /// The piece that one jump in a direction takes, and the squares on which the jump can land.
    #[inline(always)]
    pub(crate) fn jump(
        self,
        rules: &Rules,
        direction: usize,
        prey: u64,
        empty: u64,
    ) -> Option<(u64, u64)> {
        match self.victim(rules, direction, prey, empty) {
            0 => None,
            victim if self.king && rules.flying_kings => {
                Some((victim, slide(victim.trailing_zeros() as u8, direction, empty).0))
            }
            victim => Some((victim, shift(victim, DIRECTIONS[direction]))),
        }
    }

    /// The pieces that one jump in any direction can take.
    #[inline(always)]
    pub(crate) fn victims(self, rules: &Rules, prey: u64, empty: u64) -> u64 {
        let mut victims = 0;
        each_direction!(direction => { victims |= self.victim(rules, direction, prey, empty) });
        victims
    }

    /// Whether any jump is open.
    #[inline(always)]
    pub(crate) fn can_jump(self, rules: &Rules, prey: u64, empty: u64) -> bool {
        self.victims(rules, prey, empty) != 0
    }

    /// The piece after it has landed on `to` in the course of a capture.
    #[inline(always)]
    pub(crate) fn landed(self, rules: &Rules, to: u8) -> Mover {
        let crowned =
            rules.crowns_in_passing && rules.board.crowning_row(self.color) >> to & 1 != 0;
        Mover { king: self.king || crowned, at: to, ..self }
    }

    /// Whether the piece is a king if its move ends here.
    #[inline(always)]
    pub(crate) const fn ends_as_king(self, rules: &Rules) -> bool {
        self.king | (rules.board.crowning_row(self.color) >> self.at & 1 != 0)
    }

    /// Of the landing squares behind a victim, those from which the piece can jump again. If there
    /// are any, it must take one of them.
    #[inline(always)]
    pub(crate) fn onward(self, rules: &Rules, landings: u64, prey: u64, empty: u64) -> u64 {
        let mut onward = 0;
        for to in crate::layout::Bits(landings) {
            onward |= u64::from(self.landed(rules, to).can_jump(rules, prey, empty)) << to;
        }
        onward
    }
}

/// The squares from which a short jump in one direction is open, whatever stands on them.
#[inline(always)]
pub(crate) fn springboards(direction: usize, prey: u64, empty: u64) -> u64 {
    let back = -DIRECTIONS[direction];
    shift(prey & shift(empty, back), back)
}
