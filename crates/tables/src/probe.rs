//! Looking positions up in files.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError, Weak},
};

use damier_core::{Move, Position, Variant, rules, with_bits};
use zstd::bulk::Decompressor;

use crate::{
    Error, Material, Value, after, family,
    file::{BLOCK, TableFile},
    max_pieces,
};

/// Files of up to this many pieces are checked whole when they are opened, the larger ones block by
/// block as they are read.
const CHECKED_AT_ONCE: u32 = 4;
/// Blocks that a prober keeps: 32 MiB.
const CACHED: usize = 4096;

/// The tables of one variant in a folder.
pub struct Tables {
    variant: Variant,
    dir: PathBuf,
    pieces: u32,
    /// By [`Material::slot`].
    files: Vec<Option<TableFile>>,
}

impl Tables {
    /// Opens the tables of all sizes that are complete. Tables that are in use are shared, as each
    /// set can hold over a hundred files open.
    pub fn open(dir: &Path, variant: Variant) -> Result<Arc<Tables>, Error> {
        static IN_USE: Mutex<Vec<Weak<Tables>>> = Mutex::new(Vec::new());
        let mut in_use = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
        in_use.retain(|tables| tables.strong_count() > 0);
        let mut open = in_use.iter().filter_map(Weak::upgrade);
        let shared = open.find(|tables| tables.dir == dir && tables.variant == variant);
        shared.map_or_else(
            || Tables::read(dir, variant).inspect(|new| in_use.push(Arc::downgrade(new))),
            Ok,
        )
    }

    fn read(dir: &Path, variant: Variant) -> Result<Arc<Tables>, Error> {
        let mut pieces = max_pieces(variant)?;
        let mut files: Vec<_> = (0..Material::SLOTS).map(|_| None).collect();
        for material in Material::all(variant, pieces) {
            let path = dir.join(material.file_name(variant));
            if !fs::exists(&path).map_err(|error| Error::Io(dir.into(), error))? {
                pieces = pieces.min(material.pieces() - 1);
                continue;
            }
            let file = TableFile::open(path, material.len(rules::of(variant).board))?;
            if material.pieces() <= CHECKED_AT_ONCE {
                file.check()?;
            }
            files[material.slot()] = Some(file);
        }
        if pieces < 2 {
            let dir = dir.display();
            return Err(Error::Unavailable(format!(
                "{dir} holds no tables of {variant}: make them with damier tables build --pieces 4 --variant {variant} --dir {dir}"
            )));
        }
        Ok(Arc::new(Tables { variant, dir: dir.into(), pieces, files }))
    }

    /// The most pieces for which every ending is there.
    pub fn pieces(&self) -> u32 {
        self.pieces
    }

    /// The value of one position, after a check of the whole file that holds it.
    pub fn value(self: &Arc<Tables>, position: &Position) -> Result<Value, Error> {
        let (material, mut prober) = (Material::of(position), Prober::new(self.clone()));
        self.file(material).map_or(Ok(()), TableFile::check)?;
        prober.probe(position).ok_or_else(|| {
            let (dir, name, pieces) = (self.dir.display(), material.file_name(self.variant), material.pieces());
            let lack = format!("the tables in {dir} go up to {} pieces, and this position of {pieces} needs {name}", self.pieces);
            prober.take_error().unwrap_or(Error::Unavailable(lack))
        })
    }

    fn file(&self, material: Material) -> Option<&TableFile> {
        let fits = material.pieces() <= max_pieces(self.variant).ok()?;
        fits.then(|| self.files[material.slot()].as_ref())?
    }
}

/// One thread's way into the tables, with the blocks that it read last.
pub struct Prober {
    tables: Arc<Tables>,
    zstd: Decompressor<'static>,
    /// Each block with its table's slot and its number.
    cache: Vec<Option<(usize, Box<[u8; BLOCK]>)>>,
    reads: u64,
    error: Option<Error>,
}

impl Prober {
    /// A prober that has read nothing yet.
    pub fn new(tables: Arc<Tables>) -> Prober {
        Prober {
            tables,
            zstd: Decompressor::default(),
            cache: vec![None; CACHED],
            reads: 0,
            error: None,
        }
    }

    /// The most pieces for which it knows every ending of a variant.
    pub fn pieces(&self, variant: Variant) -> u32 {
        if family(variant) == family(self.tables.variant) { self.tables.pieces } else { 0 }
    }

    /// How often it has gone to a file.
    pub fn reads(&self) -> u64 {
        self.reads
    }

    /// Why a probe has failed, if one has.
    pub fn take_error(&mut self) -> Option<Error> {
        self.error.take()
    }

    /// The value of a position; `None` if it is in no table, or its block cannot be read.
    pub fn probe(&mut self, position: &Position) -> Option<Value> {
        let variant = position.variant();
        let end = Value::if_ended(position);
        let (rules, material) = (rules::of(variant), Material::of(position));
        let Some(file) = self.tables.file(material).filter(|_| end.is_none()) else { return end };
        let index = with_bits!(rules.board, B => material.index::<B>(rules.board, position));
        let tag = index / BLOCK * Material::SLOTS + material.slot();
        let cached = &mut self.cache[(index / BLOCK + material.slot() * 1237) % CACHED];
        if cached.as_ref().is_none_or(|(held, _)| *held != tag) {
            let mut bytes = cached.take().map_or_else(|| Box::new([0; BLOCK]), |(_, bytes)| bytes);
            self.reads += 1;
            match file.read(index / BLOCK, &mut self.zstd, &mut bytes) {
                Ok(()) => *cached = Some((tag, bytes)),
                Err(error) => self.error = Some(error),
            }
        }
        cached.as_ref().map(|(_, bytes)| Value::of(rules.goal, bytes[index % BLOCK]))
    }

    /// The quickest win, else a draw, else the slowest loss.
    pub fn best_move(&mut self, position: &Position) -> Option<Move> {
        let mut best = None;
        for &mv in &position.legal_moves() {
            let merit = self.probe(&after(position, mv))?.before().merit();
            best = best.filter(|&(known, _)| known >= merit).or(Some((merit, mv)));
        }
        best.map(|(_, mv)| mv)
    }
}
