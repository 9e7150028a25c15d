//! How a piece steps and jumps. The generator, routes and the free board all build on this.

use crate::{
    geometry::{Bitboard, Bits, Color, DIRECTIONS, Grid, opposite},
    position::{Position, Sets},
    rules::{King, Removal, Rules},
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

/// Whether a plain move may run in this direction.
#[inline(always)]
pub(crate) fn may_step(rules: &Rules, color: Color, king: bool, direction: usize) -> bool {
    match rules.board.grid {
        Grid::Diagonal => (direction < 4) & (king | (direction / 2 == color as usize)),
        Grid::Orthogonal => (direction >= 4) & (king | (direction != 7 - color as usize)),
    }
}

/// Whether a capture may run in this direction.
#[inline(always)]
pub(crate) fn may_jump(rules: &Rules, color: Color, king: bool, direction: usize) -> bool {
    may_step(rules, color, king | rules.men_capture_back, direction)
        | (direction >= 4) & rules.straight_captures
}

/// A piece on its way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Mover {
    pub(crate) color: Color,
    pub(crate) king: bool,
    pub(crate) at: u8,
    /// The direction that its next jump may not take; [`DIRECTIONS`] for none.
    barred: u8,
}

/// The board as a capturing piece sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Field<B> {
    /// The pieces that it may still take.
    pub(crate) prey: B,
    /// A piece that has been taken and has not left is in neither set: it blocks the way.
    pub(crate) empty: B,
}

impl<B: Bitboard> Field<B> {
    /// The same after a piece has been jumped.
    #[inline(always)]
    pub(crate) fn without(self, rules: &Rules, victim: B) -> Field<B> {
        let empty = if rules.removes_at_once() { self.empty | victim } else { self.empty };
        Field { prey: self.prey ^ victim, empty }
    }

    /// The squares from which a short jump in one direction is open, whatever stands on them.
    #[inline(always)]
    pub(crate) fn springboards(self, rules: &Rules, direction: usize) -> B {
        let back = opposite(direction);
        rules.board.step(self.prey & rules.board.step(self.empty, back), back)
    }
}

/// The piece of the side to move at a bit index, and the board once it is lifted.
#[inline(always)]
pub(crate) fn lift<B: Bitboard>(rules: &Rules, position: &Position, at: u8) -> (Mover, Field<B>) {
    let Sets { other, kings, .. } = position.sets::<B>();
    let mover = Mover::new(position.turn(), kings.has(at), at);
    let prey = if mover.king | rules.men_take_kings { other } else { other & !kings };
    (mover, Field { prey, empty: position.empty::<B>(rules) | B::bit(at) })
}

impl Mover {
    #[inline(always)]
    pub(crate) const fn new(color: Color, king: bool, at: u8) -> Mover {
        Mover { color, king, at, barred: DIRECTIONS as u8 }
    }

    #[inline(always)]
    fn flies(self, rules: &Rules) -> bool {
        self.king && rules.flying_kings()
    }

    /// Where a plain move in any direction can end.
    #[inline(always)]
    pub(crate) fn all_steps<B: Bitboard>(self, rules: &Rules, empty: B) -> B {
        let mut targets = B::EMPTY;
        each_direction!(direction => {
            if may_step(rules, self.color, self.king, direction) {
                targets |= match self.flies(rules) {
                    true => B::slide(rules.board, self.at, direction, empty).0,
                    false => rules.board.step(B::bit(self.at), direction) & empty,
                };
            }
        });
        targets
    }

    /// The piece that one jump in a direction takes, if any.
    #[inline(always)]
    fn victim<B: Bitboard>(self, rules: &Rules, direction: usize, field: Field<B>) -> B {
        let is_barred = rules.removal == Removal::AtOnceWithoutTurningBack
            && direction == usize::from(self.barred);
        let met = if !may_jump(rules, self.color, self.king, direction) || is_barred {
            return B::EMPTY;
        } else if self.flies(rules) {
            B::slide(rules.board, self.at, direction, field.empty).1
        } else {
            rules.board.step(B::bit(self.at), direction)
        };
        met & field.prey & rules.board.step(field.empty, opposite(direction))
    }

    /// The piece that one jump in a direction takes, and the squares on which the jump can land.
    #[inline(always)]
    pub(crate) fn jump<B: Bitboard>(
        self,
        rules: &Rules,
        direction: usize,
        field: Field<B>,
    ) -> Option<(B, B)> {
        let victim = self.victim(rules, direction, field);
        if !victim.any() {
            None
        } else if self.king && rules.king == King::Flying {
            Some((victim, B::slide(rules.board, victim.first(), direction, field.empty).0))
        } else {
            Some((victim, victim.shift(rules.board.offset(direction))))
        }
    }

    /// The pieces that one jump in any direction can take.
    #[inline(always)]
    pub(crate) fn victims<B: Bitboard>(self, rules: &Rules, field: Field<B>) -> B {
        let mut victims = B::EMPTY;
        each_direction!(direction => { victims |= self.victim(rules, direction, field) });
        victims
    }

    /// Whether any jump is open.
    #[inline(always)]
    pub(crate) fn can_jump<B: Bitboard>(self, rules: &Rules, field: Field<B>) -> bool {
        self.victims(rules, field).any()
    }

    /// The piece in a jump that runs in a direction.
    #[inline(always)]
    pub(crate) fn heading(self, rules: &Rules, direction: usize) -> Mover {
        match rules.removal {
            Removal::AtOnceWithoutTurningBack => {
                Mover { barred: opposite(direction) as u8, ..self }
            }
            Removal::AtTheEnd | Removal::AtOnce => self,
        }
    }

    /// The piece after it has landed on `to` in the course of a capture.
    #[inline(always)]
    pub(crate) fn landed(self, rules: &Rules, to: u8) -> Mover {
        let crowned = rules.crowns_in_passing && rules.board.crowns(self.color, to);
        Mover { king: self.king || crowned, at: to, ..self }
    }

    /// Whether the piece is a king if its move ends here.
    #[inline(always)]
    pub(crate) const fn ends_as_king(self, rules: &Rules) -> bool {
        self.king | rules.board.crowns(self.color, self.at)
    }

    /// Of the landing squares behind a victim, those from which the piece can jump again. If there
    /// are any, it must take one of them.
    #[inline(always)]
    pub(crate) fn onward<B: Bitboard>(self, rules: &Rules, landings: B, field: Field<B>) -> B {
        let mut onward = B::EMPTY;
        for to in Bits(landings) {
            onward |= B::bit(to).only_if(self.landed(rules, to).can_jump(rules, field));
        }
        onward
    }

    /// Shows each single jump to `suffices`, until it says so: its victim, and the piece after
    /// landing. Of the landings behind one victim the nearest comes first.
    #[inline]
    pub(crate) fn any_hop<B: Bitboard>(
        self,
        rules: &Rules,
        field: Field<B>,
        mut suffices: impl FnMut(B, Mover) -> bool,
    ) -> bool {
        (0..DIRECTIONS).any(|direction| {
            self.jump(rules, direction, field).is_some_and(|(victim, landings)| {
                let offset = rules.board.offset(direction);
                (1..=landings.count() as i8).any(|steps| {
                    let to = victim.first().wrapping_add_signed(steps.wrapping_mul(offset));
                    suffices(victim, self.heading(rules, direction).landed(rules, to))
                })
            })
        })
    }
}
