//! Whole tables in memory, for building and checking.

use std::{
    path::Path,
    sync::atomic::{AtomicU8, Ordering::Relaxed},
};

use damier_core::{
    Position, Variant,
    geometry::Bitboard,
    raw::{RawPosition, Sets},
    rules::{self, Goal, Spec},
};

use crate::{Error, Material, Value, file::TableFile};

pub(crate) struct Shelf<'a> {
    pub(crate) variant: Variant,
    pub(crate) dir: &'a Path,
    /// By [`Material::slot`]; empty where a table is not in memory.
    tables: Vec<Box<[AtomicU8]>>,
}

impl<'a> Shelf<'a> {
    pub(crate) fn new(variant: Variant, dir: &'a Path) -> Shelf<'a> {
        Shelf { variant, dir, tables: (0..Material::SLOTS).map(|_| Box::default()).collect() }
    }

    pub(crate) fn table(&self, material: Material) -> &[AtomicU8] {
        &self.tables[material.slot()]
    }

    pub(crate) fn file(&self, material: Material) -> Result<TableFile, Error> {
        let len = material.len(rules::of(self.variant).board);
        TableFile::open(self.dir.join(material.file_name(self.variant)), len)
    }

    /// Makes room for a table, all draws.
    pub(crate) fn blank(&mut self, material: Material) {
        let len = material.len(rules::of(self.variant).board);
        self.tables[material.slot()] = (0..len).map(|_| AtomicU8::new(0)).collect();
    }

    pub(crate) fn unload(&mut self, material: Material) {
        self.tables[material.slot()] = Box::default();
    }

    pub(crate) fn load(&mut self, material: Material) -> Result<(), Error> {
        if self.table(material).is_empty() {
            self.blank(material);
            self.file(material)?.load(self.table(material))?;
        }
        Ok(())
    }

    /// Holds the tables that a capture or a crowning leads to from these, and no other large one.
    pub(crate) fn prepare(&mut self, wanted: &[Material]) -> Result<(), Error> {
        let pieces = wanted[0].pieces();
        let crowned = |&Material { men, kings }: &Material| {
            Some(Material {
                men: [men[1], men[0].checked_sub(1)?],
                kings: [kings[1], kings[0] + 1],
            })
        };
        let is_needed = |own: &Material| {
            own.pieces() < pieces || wanted.iter().any(|from| crowned(from) == Some(*own))
        };
        let (needed, spare): (Vec<_>, Vec<_>) =
            Material::all(self.variant, pieces).into_iter().partition(is_needed);
        spare.into_iter().for_each(|material| self.unload(material));
        needed.into_iter().try_for_each(|material| self.load(material))
    }

    /// The value of a position that a move has led to.
    #[inline(always)]
    pub(crate) fn value<S: Spec>(&self, position: &Position) -> Value {
        let Sets { own, kings, .. } = position.bitboards::<S::Bits>();
        if !own.any() || S::RULES.goal == Goal::Crown && kings.any() {
            return Value::at_end::<S>(position);
        }
        let material = Material::of(position);
        let cell = &self.table(material)[material.index::<S::Bits>(S::RULES.board, position)];
        Value::of(S::RULES.goal, cell.load(Relaxed))
    }
}
