//! The small endings that are part of the program.
//!
//! `built-in/VARIANT.bin` holds the format's version and the number of tables (u8 both), each
//! table's men and kings (4 u8), the length of each block's zstd frame (u16, little-endian), and
//! the frames. A block is decoded when it is first needed, and kept.
//!
//! To keep them small, these are left out and found by looking ahead: the positions with the weaker
//! side to move, and those with a compulsory capture. Of an ending of kings, only one mirror image
//! is stored. Unlike the table files, they know the variant's draw of one king against one.

mod pack;

use std::{borrow::Cow, cell::RefCell, sync::OnceLock};

use damier_core::{
    Position, Variant,
    geometry::{Bitboard, Bits, Board, MAX_BITS},
    movegen,
    raw::{RawPosition, Sets},
    rules::{self, Rules},
    with_bits, with_spec,
};
use rust_embed::Embed;
use zstd::bulk::Decompressor;

pub use self::pack::pack;
use crate::{Material, Value, family, index::rank};

const VERSION: u8 = 1;
const BLOCK: usize = 4096;
/// The effort of reading a block, in nodes of a search.
pub(crate) const READ_EFFORT: u32 = 512;

#[derive(Embed)]
#[folder = "built-in"]
struct Files;

/// The variant under whose name the endings are stored.
fn owner(variant: Variant) -> Variant {
    let same_draw = rules::of(variant).dead_ending == rules::of(family(variant)).dead_ending;
    match variant {
        Variant::Frysk => Variant::Frisian,
        _ if same_draw => family(variant),
        _ => variant,
    }
}

/// Whether a table is stored, and not found from its mirror.
fn is_stored(Material { men, kings }: Material) -> bool {
    (men[0] + kings[0], kings[0]) >= (men[1] + kings[1], kings[1])
}

fn must_capture(position: &Position) -> bool {
    rules::of(position.variant()).must_capture
        && with_spec!(position.variant(), S => movegen::can_capture::<S>(position))
}

/// Finds a position's place in its table.
struct Indexer {
    board: &'static Board,
    /// The bit that each bit goes to, for each symmetry of the board but the identity.
    symmetries: Vec<[u8; MAX_BITS]>,
}

impl Indexer {
    fn new(board: &'static Board) -> Indexer {
        let mut symmetries = vec![[0; MAX_BITS]; if board.width == board.height { 3 } else { 1 }];
        for bit in Bits(board.all::<u128>()) {
            let (x, y) = board.coordinates(board.square(bit));
            let (far_x, far_y) = (board.width - 1 - x, board.height - 1 - y);
            let images = [(far_x, far_y), (y, x), (far_y, far_x)];
            for (symmetry, (x, y)) in symmetries.iter_mut().zip(images) {
                let square = board.square_at(x, y).expect("a symmetry keeps a square's colour");
                symmetry[usize::from(bit)] = board.index(square);
            }
        }
        Indexer { board, symmetries }
    }

    fn index(&self, material: Material, position: &Position) -> usize {
        with_bits!(self.board, B => match material.men {
            [0, 0] => self.index_of_kings::<B>(material, position),
            _ => material.index::<B>(self.board, position),
        })
    }

    /// Takes the image in which the waiting side's kings are lowest, so whole blocks stay unused.
    fn index_of_kings<B: Bitboard>(&self, material: Material, position: &Position) -> usize {
        let Sets { own, other, .. } = position.bitboards::<B>();
        let image = |set: B, symmetry: &[u8; MAX_BITS]| {
            Bits(set).fold(B::EMPTY, |image, bit| image | B::bit(symmetry[usize::from(bit)]))
        };
        let (mut lowest_other, mut lowest_own) = (other, own);
        for symmetry in &self.symmetries {
            let other = image(other, symmetry);
            if other <= lowest_other {
                (lowest_other, lowest_own) =
                    (other, image(own, symmetry)).min((lowest_other, lowest_own));
            }
        }
        rank(self.board, lowest_other, 0) * material.radices(self.board)[2]
            + rank(self.board, lowest_own, 0)
    }
}

struct Block {
    frame: &'static [u8],
    bytes: OnceLock<Vec<u8>>,
}

/// The built-in endings of one variant.
pub struct BuiltIn {
    rules: &'static Rules,
    indexer: Indexer,
    materials: Vec<Material>,
    /// By [`Material::slot`]: the first block of the table, or of its mirror.
    first_blocks: Vec<Option<u16>>,
    blocks: Vec<Block>,
    /// The endings that these differ from. A byte is then 0 for the same, else the value plus 1.
    base: Option<&'static BuiltIn>,
}

impl BuiltIn {
    /// Those of a variant, if it has any.
    pub fn of(variant: Variant) -> Option<&'static BuiltIn> {
        static ALL: [OnceLock<Option<BuiltIn>>; Variant::ALL.len()] =
            [const { OnceLock::new() }; Variant::ALL.len()];
        let variant = owner(variant);
        let read = || match Files::get(&format!("{variant}.bin"))?.data {
            Cow::Borrowed(bytes) => BuiltIn::read(variant, bytes),
            Cow::Owned(bytes) => BuiltIn::read(variant, bytes.leak()),
        };
        ALL[variant as usize].get_or_init(read).as_ref()
    }

    fn read(variant: Variant, bytes: &'static [u8]) -> Option<BuiltIn> {
        let rules = rules::of(variant);
        let [VERSION, tables, ref bytes @ ..] = *bytes else { return None };
        let (counts, bytes) = bytes.split_at_checked(4 * usize::from(tables))?;
        let material = |&[a, b, c, d]: &[u8; 4]| Material { men: [a, b], kings: [c, d] };
        let materials: Vec<_> = counts.as_chunks().0.iter().map(material).collect();
        let (mut first_blocks, mut count) = (vec![None; Material::SLOTS], 0);
        for own in &materials {
            first_blocks[own.slot()] = Some(u16::try_from(count).ok()?);
            first_blocks[own.mirror().slot()] = first_blocks[own.slot()];
            count += own.len(rules.board).div_ceil(BLOCK);
        }
        let (lengths, mut frames) = bytes.split_at_checked(2 * count)?;
        let block = |&length: &[u8; 2]| {
            let frame = frames.split_off(..usize::from(u16::from_le_bytes(length)))?;
            Some(Block { frame, bytes: OnceLock::new() })
        };
        let blocks = lengths.as_chunks().0.iter().map(block).collect::<Option<_>>()?;
        let base = rules.same_moves_as.and_then(BuiltIn::of);
        let indexer = Indexer::new(rules.board);
        Some(BuiltIn { rules, indexer, materials, first_blocks, blocks, base })
    }

    /// The pieces of its largest ending.
    pub fn pieces(&self) -> u32 {
        self.materials.last().map_or(0, |own| own.pieces())
    }

    /// The value of a position, if its ending is here. Adds the work done to `effort`.
    pub fn probe(&self, position: &Position, effort: &mut u32) -> Option<Value> {
        let material = Material::of(position);
        self.holds(material).then(|| self.value(material, position, effort))
    }

    pub(crate) fn holds(&self, material: Material) -> bool {
        material.pieces() <= self.pieces() && self.first_block(material).is_some()
    }

    fn first_block(&self, material: Material) -> Option<usize> {
        self.first_blocks[material.slot()].map(usize::from)
    }

    fn value(&self, material: Material, position: &Position, effort: &mut u32) -> Value {
        *effort += 1;
        if let Some(first) = self.first_block(material)
            && is_stored(material)
            && !must_capture(position)
        {
            let index = first * BLOCK + self.indexer.index(material, position);
            return Value::of(self.rules.goal, self.byte(index, effort));
        }
        let moves = position.legal_moves();
        let values = moves.iter().map(|&mv| {
            let child = crate::after(position, mv);
            self.value(Material::of(&child), &child, effort).before()
        });
        let best = values.max_by_key(|value| value.merit());
        best.unwrap_or_else(|| with_spec!(position.variant(), S => Value::at_end::<S>(position)))
    }

    fn byte(&self, index: usize, effort: &mut u32) -> u8 {
        thread_local!(static ZSTD: RefCell<Decompressor<'static>> = RefCell::default());
        let Block { frame, bytes } = &self.blocks[index / BLOCK];
        let bytes = bytes.get_or_init(|| {
            *effort += READ_EFFORT;
            let bytes = ZSTD.with_borrow_mut(|zstd| zstd.decompress(frame, BLOCK));
            bytes.expect("the tests decode every built-in block")
        });
        match (bytes[index % BLOCK], self.base) {
            (byte, None) => byte,
            (0, Some(base)) => base.byte(index, effort),
            (byte, Some(_)) => byte - 1,
        }
    }
}
