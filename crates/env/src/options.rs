//! The legal actions of one game, kept from the step that shows them to the one that plays one.

use std::mem::MaybeUninit;

use damier_core::{
    Move, MoveList, Position,
    geometry::{Bitboard, Bits, MAX_BITS},
    movegen::{self, short},
    raw::RawPosition,
    rules::Spec,
};

use crate::{Actions, Encoding, encoding::ActionTable};

/// Actions that are kept in place, and compared in one go.
const HEAD: usize = 32;

/// Most positions have only short moves, which are listed without a branch and follow from their
/// actions. Only the others need a list of moves.
#[derive(Default)]
#[repr(C)]
pub(crate) struct Options {
    count: u16,
    /// Whether the first move is a capture. Short moves are all captures, or none is.
    jumps: bool,
    /// The first actions, and then numbers that are no action.
    head: [u16; HEAD],
    /// Every move that has an action, unless they are all short.
    listed: Vec<(u16, Move)>,
}

impl Options {
    /// Finds the legal actions, and sets them in the first row of `masks`, which must be clear, if
    /// there is one. It may also set the cell after that row.
    #[inline(always)]
    pub(crate) fn find<S: Spec>(
        &mut self,
        encoding: &Encoding,
        position: &Position,
        masks: &mut [MaybeUninit<u8>],
    ) {
        self.head = [u16::MAX; HEAD];
        self.listed.clear();
        if self.find_short::<S>(encoding, position, masks).is_none() {
            self.list(encoding, position, masks);
        }
    }

    #[inline(always)]
    fn find_short<S: Spec>(
        &mut self,
        encoding: &Encoding,
        position: &Position,
        masks: &mut [MaybeUninit<u8>],
    ) -> Option<()> {
        let moves = short::short_moves::<S>(position)?;
        let [a, b, c, d] = moves.origins;
        let [to_a, to_b, to_c, to_d] = encoding.short_actions(position.turn(), moves.jumps);
        let mut writer = Writer { head: &mut self.head, masks, count: 0 };
        if S::RULES.board.per_row == 4 {
            writer.each::<5>(a, to_a)?;
            writer.each::<5>(b, to_b)?;
        } else {
            writer.each::<7>(a, to_a)?;
            writer.each::<7>(b, to_b)?;
        }
        if S::RULES.flying_kings() {
            writer.each::<1>(c, to_c)?;
            writer.each::<1>(d, to_d)?;
        } else {
            writer.each::<2>(c, to_c)?;
            writer.each::<2>(d, to_d)?;
        }
        let sets = position.bitboards::<S::Bits>();
        let empty = S::RULES.board.all::<S::Bits>() & !(sets.own | sets.other);
        for from in Bits(moves.flying) {
            for to in Bits(movegen::king_steps::<S>(from, empty)) {
                writer.one(encoding.number(position.turn(), from, to))?;
            }
        }
        (self.count, self.jumps) = (writer.count as u16, moves.jumps);
        Some(())
    }

    #[inline(never)]
    fn list(&mut self, encoding: &Encoding, position: &Position, masks: &mut [MaybeUninit<u8>]) {
        let (mut moves, mut actions) = (MoveList::default(), Actions::new());
        movegen::generate_any(position, &mut moves);
        encoding.label(position, &moves, &mut actions);
        for (&action, &mv) in actions.iter().zip(&moves) {
            if usize::from(action) < encoding.actions() {
                if let Some(cell) = self.head.get_mut(self.listed.len()) {
                    *cell = action;
                }
                mark(masks, action);
                self.listed.push((action, mv));
            }
        }
        (self.count, self.jumps) =
            (self.listed.len() as u16, moves.first().is_some_and(|mv| mv.is_capture()));
    }

    /// The number of legal actions.
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.count.into()
    }

    /// Whether they are captures, if they are short.
    #[inline(always)]
    pub(crate) fn jumps(&self) -> bool {
        self.jumps
    }

    #[inline(always)]
    pub(crate) fn is_forced_capture(&self) -> bool {
        self.jumps & (self.count == 1)
    }

    /// Each with its move, unless all moves are short.
    #[inline(always)]
    pub(crate) fn listed(&self) -> &[(u16, Move)] {
        &self.listed
    }

    /// One of them.
    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> u16 {
        self.head.get(index).map_or_else(|| self.listed[index].0, |&action| action)
    }

    /// Eight from an index on; those past the last mean nothing.
    #[inline(always)]
    pub(crate) fn eight_from(&self, first: usize) -> [u16; 8] {
        match self.head.get(first..).and_then(<[u16]>::first_chunk) {
            Some(&eight) => eight,
            None => std::array::from_fn(|lane| self.get((first + lane).min(self.len() - 1))),
        }
    }

    /// Whether one of the encoding's actions is legal.
    #[inline(always)]
    pub(crate) fn allows(&self, action: u16) -> bool {
        self.head.iter().fold(false, |found, &own| found | (own == action))
            || self.listed.iter().any(|&(own, _)| own == action)
    }

    /// The move of a legal action.
    #[inline(always)]
    pub(crate) fn to_move<S: Spec>(
        &self,
        encoding: &Encoding,
        position: &Position,
        action: u16,
    ) -> Move {
        for &(own, mv) in &self.listed {
            if own == action {
                return mv;
            }
        }
        encoding.short_move::<S>(position, action, self.jumps)
    }
}

#[inline(always)]
fn mark(masks: &mut [MaybeUninit<u8>], action: u16) {
    if let Some(cell) = masks.get_mut(usize::from(action)) {
        cell.write(1);
    }
}

/// Adds actions to a head and a mask; `None` once the head is full.
struct Writer<'a> {
    head: &'a mut [u16; HEAD],
    masks: &'a mut [MaybeUninit<u8>],
    count: usize,
}

impl Writer<'_> {
    #[inline(always)]
    fn one(&mut self, action: u16) -> Option<()> {
        *self.head.get_mut(self.count)? = action;
        mark(self.masks, action);
        self.count += 1;
        Some(())
    }

    /// Adds the action of each origin. `N` are written whether or not there are that many, as a
    /// loop would end in a mispredicted branch; the fillers fall on the cell after the mask.
    #[inline(always)]
    fn each<const N: usize>(
        &mut self,
        mut origins: impl Bitboard,
        actions: &ActionTable,
    ) -> Option<()> {
        let slots = self.head.get_mut(self.count..)?.first_chunk_mut::<N>()?;
        self.count += N.min(origins.count() as usize);
        // All are looked up before any is marked, or each look-up waits for the mark before it.
        let mut found = [0; N];
        for action in &mut found {
            *action = actions[usize::from(origins.first()).min(MAX_BITS)];
            origins = origins.without_first();
        }
        *slots = found;
        found.into_iter().for_each(|action| mark(self.masks, action));
        for origin in Bits(origins) {
            self.one(actions[usize::from(origin)])?;
        }
        Some(())
    }
}
