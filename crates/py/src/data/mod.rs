//! Shards and game files as batches, for `draughts.data`. Nothing of them is kept in memory: each
//! batch is read from the files when it is asked for.

mod order;
mod source;

use std::{
    collections::{HashMap, hash_map::Entry},
    mem::MaybeUninit,
    ops::Range,
    path::PathBuf,
};

use damier_core::{MoveList, Variant, movegen};
use damier_env::{Actions, DrawCounts, Encoding};
use damier_selfplay::{Record, shard};
use pyo3::prelude::*;

use self::{
    order::shuffled,
    source::{Row, Source},
};
use crate::{
    array::{self, UninitArray},
    convert::{Object, value_error, variant_from},
    learning::PyEncoding,
    threads,
};

/// Positions that stay together in a shuffle, as a read takes longer than all else for one.
const RUN: u64 = 4;
/// The files that are shuffled together, and so the most that a batch has to open.
const GROUP: usize = 32;

/// Positions in files.
#[pyclass(module = "draughts._native", frozen)]
struct Positions {
    sources: Vec<Source>,
    variant: Variant,
    /// The errors of the games that are left out.
    #[pyo3(get)]
    skipped: Vec<String>,
}

impl Positions {
    /// Calls `visit` with each source, and its rows, that make up a stretch of the order of a seed.
    fn locate(
        &self,
        stretch: Range<u64>,
        seed: Option<u64>,
        mut visit: impl FnMut(usize, Range<u64>) -> PyResult<()>,
    ) -> PyResult<()> {
        let mut files: Vec<usize> = (0..self.sources.len()).collect();
        seed.into_iter().for_each(|seed| fastrand::Rng::with_seed(seed).shuffle(&mut files));
        let mut first = 0;
        for group in files.chunks(GROUP) {
            let rows: u64 = group.iter().map(|&file| self.sources[file].rows).sum();
            let (mut at, end) =
                (stretch.start.saturating_sub(first), stretch.end.saturating_sub(first).min(rows));
            while at < end {
                let (mut place, mut count) = match seed {
                    Some(seed) if at / RUN < rows / RUN => {
                        let run = shuffled(at / RUN, rows / RUN, seed);
                        (run * RUN + at % RUN, (RUN - at % RUN).min(end - at))
                    }
                    _ => (at, end - at),
                };
                at += count;
                for &file in group {
                    let own = self.sources[file].rows;
                    let taken = count.min(own.saturating_sub(place));
                    if taken > 0 {
                        visit(file, place..place + taken)?;
                    }
                    (place, count) = (place.saturating_sub(own), count - taken);
                }
            }
            first += rows;
        }
        Ok(())
    }

    /// The rows of a stretch, each with its action. It writes their observations and masks.
    fn read(
        &self,
        encoding: &Encoding,
        stretch: Range<u64>,
        seed: Option<u64>,
        observations: &mut [MaybeUninit<f32>],
        masks: &mut [MaybeUninit<u8>],
    ) -> PyResult<(Vec<Row>, Vec<i64>)> {
        let (mut open, mut bytes) = (HashMap::new(), Vec::new());
        let (mut rows, mut played) = (Vec::new(), Vec::new());
        let (mut moves, mut actions) = (MoveList::default(), Actions::new());
        masks.fill(MaybeUninit::new(0));
        let mut cells =
            observations.chunks_mut(encoding.cells()).zip(masks.chunks_mut(encoding.actions()));
        self.locate(stretch, seed, |index, range| {
            let source = &self.sources[index];
            let file = match open.entry(index) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(source.open()?),
            };
            source.read(file, range, self.variant, &mut bytes, &mut rows)?;
            for (row, (observation, mask)) in rows[played.len()..].iter().zip(&mut cells) {
                encoding.observe(&row.position, DrawCounts::default, observation);
                movegen::generate_any(&row.position, &mut moves);
                encoding.label(&row.position, &moves, &mut actions);
                let has_action = |&at: &usize| usize::from(actions[at]) < encoding.actions();
                (0..moves.len())
                    .filter(has_action)
                    .for_each(|at| _ = mask[usize::from(actions[at])].write(1));
                let by_ends = || {
                    (0..moves.len())
                        .filter(has_action)
                        .find(|&at| Record::ends(moves[at]) == row.ends)
                };
                let at =
                    row.played.filter(|at| *at < moves.len() && has_action(at)).or_else(by_ends);
                played.push(actions[at.ok_or_else(|| source.changed())?].into());
            }
            Ok(())
        })?;
        Ok((rows, played))
    }
}

#[pymethods]
impl Positions {
    #[new]
    fn new(py: Python<'_>, paths: Vec<PathBuf>, variant: Option<&str>) -> PyResult<Positions> {
        let mut variant = variant.map(variant_from).transpose()?;
        let (mut sources, mut skipped) = (Vec::new(), Vec::new());
        for path in paths {
            threads::raise_pending(py)?;
            let is_shard =
                path.extension().is_some_and(|own| own.eq_ignore_ascii_case(shard::EXTENSION));
            sources.push(match is_shard {
                true => Source::of_shard(path, &mut variant)?,
                false => Source::of_games(py, path, &mut variant, &mut skipped)?,
            });
        }
        match variant.filter(|_| sources.iter().any(|source| source.rows > 0)) {
            Some(variant) => Ok(Positions { sources, variant, skipped }),
            None => {
                let first = sources.first().map(|source| source.path.display().to_string());
                let why = skipped.first().map(|error| format!(": {error}")).unwrap_or_default();
                Err(value_error(format!(
                    "{} holds no position to learn from{why}",
                    first.unwrap_or_default()
                )))
            }
        }
    }

    #[getter]
    fn variant(&self) -> &'static str {
        self.variant.name()
    }

    #[getter]
    fn count(&self) -> u64 {
        self.sources.iter().map(|source| source.rows).sum()
    }

    /// The observations, masks, actions, values, results and scores of the positions from `start`
    /// up to `end` in the order of a seed, or else in that of the files.
    fn batch<'py>(
        &self,
        py: Python<'py>,
        encoding: &PyEncoding,
        start: u64,
        end: u64,
        seed: Option<u64>,
    ) -> PyResult<Vec<Object<'py>>> {
        let (encoding, stretch) = (&*encoding.0, start..end.min(self.count()));
        let count = stretch.end.saturating_sub(start) as usize;
        let mut observations = UninitArray::rows(py, count, &encoding.shape())?;
        let mut masks = UninitArray::new(py, &[count, encoding.actions()])?;
        let cells = (observations.cells(), masks.flags());
        let (rows, actions) = py.detach(|| self.read(encoding, stretch, seed, cells.0, cells.1))?;
        Ok(vec![
            observations.finish(),
            masks.finish(),
            array::collect(py, actions.into_iter())?,
            array::collect(py, rows.iter().map(|row| row.value))?,
            array::collect(py, rows.iter().map(|row| row.result))?,
            array::collect(py, rows.iter().map(|row| row.score))?,
        ])
    }
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<Positions>()
}
