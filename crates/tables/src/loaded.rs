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

pub(crate) struct LoadedTables {
    pub(crate) variant: Variant,
    /// Whether the variant's draw of one king against one applies. In files it does not.
    pub(crate) draws_dead_endings: bool,
    /// By [`Material::slot`]; empty where a table is not in memory.
    tables: Vec<Box<[AtomicU8]>>,
}

impl LoadedTables {
    pub(crate) fn new(variant: Variant) -> LoadedTables {
        let tables = (0..Material::SLOTS).map(|_| Box::default()).collect();
        LoadedTables { variant, draws_dead_endings: false, tables }
    }

    pub(crate) fn table(&self, material: Material) -> &[AtomicU8] {
        &self.tables[material.slot()]
    }

    pub(crate) fn file(&self, dir: &Path, material: Material) -> Result<TableFile, Error> {
        let len = material.len(rules::of(self.variant).board);
        TableFile::open(dir.join(material.file_name(self.variant)), len)
    }

    /// Makes room for a table, all draws.
    pub(crate) fn blank(&mut self, material: Material) {
        let len = material.len(rules::of(self.variant).board);
        self.tables[material.slot()] = (0..len).map(|_| AtomicU8::new(0)).collect();
    }

    pub(crate) fn unload(&mut self, material: Material) {
        self.tables[material.slot()] = Box::default();
    }

    pub(crate) fn load(&mut self, dir: &Path, material: Material) -> Result<(), Error> {
        if self.table(material).is_empty() {
            self.blank(material);
            self.file(dir, material)?.load(self.table(material))?;
        }
        Ok(())
    }

    /// Holds the tables that a capture or a crowning leads to from these, and no other large one.
    pub(crate) fn prepare(&mut self, dir: &Path, wanted: &[Material]) -> Result<(), Error> {
        let pieces = wanted[0].pieces();
        let is_needed = |own: &Material| {
            own.pieces() < pieces || wanted.iter().any(|from| from.crowned() == Some(*own))
        };
        let (needed, spare): (Vec<_>, Vec<_>) =
            Material::all(self.variant, pieces).into_iter().partition(is_needed);
        spare.into_iter().for_each(|material| self.unload(material));
        needed.into_iter().try_for_each(|material| self.load(dir, material))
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
