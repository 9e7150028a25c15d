//! Which endings are built in, and how their files are made.

use std::{collections::BTreeSet, sync::atomic::Ordering::Relaxed};

use damier_core::{Position, Variant, rules, with_bits};
use rayon::prelude::*;

use super::{BLOCK, Indexer, VERSION, is_stored, must_capture, owner};
use crate::{Error, Material, loaded::LoadedTables, solve::solve, verify::Positions};

const COMPRESSION_LEVEL: i32 = 15;

/// The men and the kings of one side, then of the other.
const fn ending([men, kings]: [u8; 2], [other_men, other_kings]: [u8; 2]) -> Material {
    Material { men: [men, other_men], kings: [kings, other_kings] }
}

const fn kings(own: u8, other: u8) -> Material {
    ending([0, own], [0, other])
}

const THREE_PIECES: Material = ending([2, 0], [1, 0]);

/// The largest endings of a variant. All that they can turn into are built in with them.
fn largest(variant: Variant) -> Vec<Material> {
    use Variant::*;
    match variant {
        English | Checkers => vec![ending([2, 0], [2, 0]), kings(3, 2)],
        Italian => vec![THREE_PIECES, kings(3, 2)],
        International => vec![THREE_PIECES, ending([3, 0], [0, 1]), kings(4, 1), kings(2, 2)],
        Russian => vec![THREE_PIECES, ending([3, 0], [0, 1]), kings(2, 2)],
        Brazilian | Pool | Spanish | Czech | Thai | Casual => {
            vec![THREE_PIECES, kings(3, 1), kings(2, 2)]
        }
        Frisian | Turkish | Canadian | Spantsiretti => vec![kings(3, 1)],
        Antidraughts | Poddavki => vec![THREE_PIECES],
        _ => Vec::new(),
    }
}

/// The stored tables of a variant, each after all that it can turn into.
fn materials(variant: Variant) -> Vec<Material> {
    let (mut all, mut open) = (BTreeSet::new(), largest(variant));
    while let Some(own @ Material { men, kings }) = open.pop() {
        if men[0] + kings[0] > 0 && all.insert(own) {
            let man_lost =
                men[0].checked_sub(1).map(|left| Material { men: [left, men[1]], kings });
            let king_lost =
                kings[0].checked_sub(1).map(|left| Material { men, kings: [left, kings[1]] });
            open.extend([Some(own.mirror()), own.crowned(), man_lost, king_lost].iter().flatten());
        }
    }
    let mut all: Vec<_> = all.into_iter().filter(|&own| is_stored(own)).collect();
    all.sort_by_key(|own| (own.pieces(), own.men[0] + own.men[1]));
    all
}

fn solved(variant: Variant, materials: &[Material]) -> Result<LoadedTables, Error> {
    let mut loaded = LoadedTables::new(variant);
    loaded.draws_dead_endings = true;
    for &own in materials {
        loaded.blank(own);
        loaded.blank(own.mirror());
        solve(&loaded, own, &|_| ())?;
    }
    Ok(loaded)
}

fn visit_all(variant: Variant, material: Material, visit: &mut dyn FnMut(&Position)) {
    let positions = Positions::new(variant, material);
    positions.starts().into_iter().for_each(|start| positions.visit(start, visit));
}

/// The frame of a block; empty if nothing in it is read. A byte that is never read repeats the one
/// before it, or is the commonest, whichever makes the frame shorter.
fn compress(block: &[Option<u8>]) -> Result<Vec<u8>, Error> {
    let mut counts = [0; 256];
    block.iter().flatten().for_each(|&byte| counts[usize::from(byte)] += 1);
    let used = (0..=u8::MAX).filter(|&byte| counts[usize::from(byte)] > 0);
    let Some(commonest) = used.max_by_key(|&byte| counts[usize::from(byte)]) else {
        return Ok(Vec::new());
    };
    let frame = |repeats: bool| {
        let mut last = commonest;
        let fill = |byte: &Option<u8>| {
            last = byte.unwrap_or(if repeats { last } else { commonest });
            last
        };
        zstd::bulk::compress(&block.iter().map(fill).collect::<Vec<_>>(), COMPRESSION_LEVEL)
            .map_err(|error| Error::Unavailable(format!("a block cannot be compressed: {error}")))
    };
    Ok(std::cmp::min_by_key(frame(true)?, frame(false)?, Vec::len))
}

/// Solves the built-in endings of a variant, and gives its file; `None` if it has none of its own.
pub fn pack(variant: Variant) -> Result<Option<Vec<u8>>, Error> {
    let (rules, materials) = (rules::of(variant), materials(variant));
    if owner(variant) != variant || materials.is_empty() {
        return Ok(None);
    }
    let loaded = solved(variant, &materials)?;
    let base = rules.same_moves_as.map(|base| solved(base, &materials)).transpose()?;
    let (indexer, mut frames) = (Indexer::new(rules.board), Vec::new());
    for &own in &materials {
        let mut bytes = vec![None; own.len(rules.board)];
        visit_all(variant, own, &mut |position| {
            if !must_capture(position) {
                let index = with_bits!(rules.board, B => own.index::<B>(rules.board, position));
                let stored = |loaded: &LoadedTables| loaded.table(own)[index].load(Relaxed);
                let byte = stored(&loaded);
                bytes[indexer.index(own, position)] = Some(match base.as_ref().map(stored) {
                    None => byte,
                    Some(same) if same == byte => 0,
                    Some(_) => byte + 1,
                });
            }
        });
        frames.extend(bytes.par_chunks(BLOCK).map(compress).collect::<Result<Vec<_>, _>>()?);
    }
    let mut file = vec![VERSION, materials.len() as u8];
    file.extend(materials.iter().flat_map(|own| own.men.into_iter().chain(own.kings)));
    file.extend(frames.iter().flat_map(|frame| (frame.len() as u16).to_le_bytes()));
    file.extend(frames.concat());
    Ok(Some(file))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{BuiltIn, Value};

    /// Compares every `stride`th position of some endings, which must turn into no others.
    fn agree_with_a_fresh_solve(is_chosen: fn(Material, u64) -> bool, stride: u32) {
        Variant::ALL.par_iter().for_each(|&variant| {
            let (rules, mut materials) = (rules::of(variant), materials(owner(variant)));
            let Some(built_in) = BuiltIn::of(variant) else {
                return assert_eq!(materials, [], "{variant}");
            };
            assert_eq!(built_in.materials, materials, "{variant}");
            for (number, block) in built_in.blocks.iter().enumerate() {
                if !block.frame.is_empty() {
                    built_in.byte(number * BLOCK, &mut 0);
                }
            }
            materials.retain(|&own| is_chosen(own, own.positions(rules.board)));
            let (loaded, mut seen) = (solved(variant, &materials).unwrap(), 0);
            for own in materials.iter().flat_map(|&own| [own, own.mirror()]) {
                visit_all(variant, own, &mut |position| {
                    seen += 1;
                    if seen % stride == 0 {
                        let board = rules.board;
                        let index = with_bits!(board, B => own.index::<B>(board, position));
                        let fresh = Value::of(rules.goal, loaded.table(own)[index].load(Relaxed));
                        assert_eq!(built_in.probe(position, &mut 0), Some(fresh), "{position:?}");
                    }
                });
            }
        });
    }

    #[test]
    fn the_small_built_in_endings_agree_with_a_fresh_solve() {
        let is_small = |own: Material, positions| {
            own.pieces() <= 3 || own.men == [0, 0] && positions < 250_000
        };
        agree_with_a_fresh_solve(is_small, 13);
    }

    #[test]
    #[ignore = "takes minutes"]
    fn deep_all_built_in_endings_agree_with_a_fresh_solve() {
        agree_with_a_fresh_solve(|_, _| true, 7);
    }
}
