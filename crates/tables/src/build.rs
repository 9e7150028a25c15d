//! Building and checking all tables up to a number of pieces.

use std::{fs, path::Path, sync::atomic::Ordering::Relaxed};

use damier_core::{Variant, rules};
use rayon::prelude::*;

use crate::{Error, Material, Value, file, loaded::LoadedTables, max_pieces, solve, verify::check};

/// Is told how a job goes.
pub trait Progress: Sync {
    /// The job has this many positions.
    fn begin(&self, _positions: u64) {}
    /// This many more have been done.
    fn advance(&self, _positions: u64) {}
    /// A file that was there cannot be used, and is made again.
    fn replace(&self, _why: &Error) {}
}

impl Progress for () {}

/// What one table holds, for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Summary {
    /// The table.
    pub material: Material,
    /// The numbers of wins, draws and losses.
    pub results: [u64; 3],
    /// The plies of the longest win and of the longest loss.
    pub longest: [u16; 2],
}

fn summary(loaded: &LoadedTables, material: Material) -> Summary {
    let rules = rules::of(loaded.variant);
    let mut counts = [0u64; 256];
    loaded.table(material).iter().for_each(|byte| counts[usize::from(byte.load(Relaxed))] += 1);
    let (mut results, mut longest) = ([0; 3], [0; 2]);
    for (byte, count) in (0..=u8::MAX).zip(counts).filter(|&(_, count)| count > 0) {
        match Value::of(rules.goal, byte) {
            Value::Win(plies) => (results[0], longest[0]) = (results[0] + count, plies),
            Value::Loss(plies) => (results[2], longest[1]) = (results[2] + count, plies),
            Value::Draw => {}
        }
    }
    results[1] = material.positions(rules.board) - results[0] - results[2];
    Summary { material, results, longest }
}

/// The tables in an order in which they can be solved, in groups that are in memory together: a
/// table with its mirror, or all of a size that have kings alone, as each of those takes one thread.
fn plan(
    variant: Variant,
    pieces: u32,
    progress: &dyn Progress,
) -> Result<Vec<Vec<Material>>, Error> {
    let most = max_pieces(variant)?;
    if !(2..=most).contains(&pieces) {
        return Err(Error::Unavailable(format!(
            "tables of {variant} have 2 to {most} pieces, not {pieces}"
        )));
    }
    let mut all = Material::all(variant, pieces);
    progress.begin(all.iter().map(|own| own.positions(rules::of(variant).board)).sum());
    let group = |own: &Material| {
        (own.pieces(), own.men[0] + own.men[1], (own.men != [0, 0]).then(|| own.mirror().min(*own)))
    };
    all.sort_by_key(group);
    Ok(all.chunk_by(|one, next| group(one) == group(next)).map(Vec::from).collect())
}

/// Solves all endings of up to so many pieces into a folder. Whole files that are there are kept.
pub fn build(
    variant: Variant,
    pieces: u32,
    dir: &Path,
    progress: &dyn Progress,
) -> Result<Vec<Summary>, Error> {
    let groups = plan(variant, pieces, progress)?;
    fs::create_dir_all(dir).map_err(|error| Error::Io(dir.into(), error))?;
    let (mut loaded, mut summaries) = (LoadedTables::new(variant), Vec::new());
    let path = |material: Material| dir.join(material.file_name(variant));
    for group in groups {
        let is_whole = |&own: &Material| {
            let check = || loaded.file(dir, own).and_then(|file| file.check());
            path(own).exists() && check().inspect_err(|why| progress.replace(why)).is_ok()
        };
        if group.iter().all(is_whole) {
            group.iter().try_for_each(|&own| loaded.load(dir, own))?;
            progress.advance(group.iter().map(|own| own.positions(rules::of(variant).board)).sum());
        } else {
            loaded.prepare(dir, &group)?;
            group.iter().for_each(|&own| loaded.blank(own));
            let advance = |positions| progress.advance(positions);
            let pairs = group.par_iter().filter(|&&own| own <= own.mirror());
            pairs.try_for_each(|&own| solve::solve(&loaded, own, &advance))?;
            for &own in &group {
                file::write(&path(own), loaded.table(own))
                    .map_err(|error| Error::Io(path(own), error))?;
            }
        }
        summaries.par_extend(group.par_iter().map(|&own| summary(&loaded, own)));
        group.iter().filter(|own| own.pieces() == pieces).for_each(|&own| loaded.unload(own));
    }
    Ok(summaries)
}

/// Checks every checksum, and that every position has the value of its best move.
pub fn verify(
    variant: Variant,
    pieces: u32,
    dir: &Path,
    progress: &dyn Progress,
) -> Result<Vec<Summary>, Error> {
    let (mut loaded, mut summaries) = (LoadedTables::new(variant), Vec::new());
    for group in plan(variant, pieces, progress)? {
        loaded.prepare(dir, &group)?;
        group.iter().try_for_each(|&own| loaded.load(dir, own))?;
        let advance = |positions| progress.advance(positions);
        for &own in &group {
            check(&loaded, own, &advance).map_err(|why| {
                Error::Unavailable(format!("{}: {why}", dir.join(own.file_name(variant)).display()))
            })?;
        }
        summaries.par_extend(group.par_iter().map(|&own| summary(&loaded, own)));
    }
    Ok(summaries)
}
