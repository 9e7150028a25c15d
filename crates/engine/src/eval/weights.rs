//! The weights of a variant, and those that are part of the program.

use std::sync::OnceLock;

use damier_core::{
    Position, Variant,
    geometry::MAX_BITS,
    rules::{self, Goal},
    with_bits,
};
use rust_embed::Embed;

use super::{
    Evaluator,
    network::Network,
    shape::{KING, MAN, Phase, Shape, TERM_UNIT, TERMS},
};

/// `VARIANT.bin`, and `frozen/VARIANT.bin`, which never changes as the rating scale hangs on it.
#[derive(Embed)]
#[folder = "weights"]
struct Files;

/// Weights that are read when they are first needed, by variant.
type Cache = [OnceLock<Weights>; Variant::ALL.len()];

/// All that the evaluation has learned about one variant.
pub struct Weights {
    variant: Variant,
    shape: Shape,
    scale: i16,
    values: Vec<i16>,
    /// Mixed into the keys of cached values, so that those of other weights are not found.
    pub(crate) salt: u64,
    pub(super) network: Network,
    /// The ending's weight plus 2¹⁶ times the opening's. Padded, so that any 16 bits are an index.
    pub(super) terms: Box<[i32; 1 << 16]>,
    /// By the number of pieces.
    pub(super) phases: [Phase; MAX_BITS + 1],
}

impl Weights {
    /// Weights from their integers, in the order of [`Shape::tensors`].
    pub fn new(variant: Variant, shape: Shape, scale: i16, values: Vec<i16>) -> Weights {
        let rules = rules::of(variant);
        assert_eq!(values.len(), shape.length(rules.board));
        let mut terms: Box<[i32; _]> = bytemuck::zeroed_box();
        for (term, &[ending, opening]) in
            terms.iter_mut().zip(values[values.len() - 2 * TERMS..].as_chunks().0)
        {
            *term = (i32::from(opening) << 16).wrapping_add(ending.into());
        }
        let at_start = rules.pieces_at_start().into();
        Weights {
            variant,
            shape,
            scale,
            salt: fastrand::u64(..),
            network: Network::new(rules.board, shape, &values),
            terms,
            phases: std::array::from_fn(|pieces| Phase::of(pieces, at_start, shape.buckets)),
            values,
        }
    }

    /// Weights that know only that pieces are worth having, and not even that in a giveaway.
    pub fn by_material(variant: Variant) -> Weights {
        let rules = rules::of(variant);
        let [.., terms] = Shape::VERSION_1.tensors(rules.board);
        let mut values = vec![0; terms.range.end];
        if rules.goal != Goal::BeBlocked {
            let worth = [1, 1, 2, 2].map(|men| men * TERM_UNIT);
            values[terms.range][2 * MAN..2 * KING + 2].copy_from_slice(&worth);
        }
        Weights::new(variant, Shape::VERSION_1, 100, values)
    }

    fn embedded(folder: &str, variant: Variant) -> Option<Weights> {
        let file = Files::get(&format!("{folder}{}.bin", rules::family(variant)))?;
        Some(Weights::from_bytes(&file.data, variant).expect("the built-in weights are whole"))
    }

    /// The strongest weights that are part of the program.
    pub fn built_in(variant: Variant) -> &'static Weights {
        static CACHE: Cache = [const { OnceLock::new() }; _];
        CACHE[variant as usize].get_or_init(|| {
            Weights::embedded("", variant).unwrap_or_else(|| Weights::frozen(variant).clone())
        })
    }

    /// The weights of the [frozen](crate::Generation::Frozen) players. A variant that has not been
    /// trained goes [by material](Weights::by_material).
    pub fn frozen(variant: Variant) -> &'static Weights {
        static CACHE: Cache = [const { OnceLock::new() }; _];
        CACHE[variant as usize].get_or_init(|| {
            Weights::embedded("frozen/", variant).unwrap_or_else(|| Weights::by_material(variant))
        })
    }

    /// The variant that they are for.
    pub fn variant(&self) -> Variant {
        self.variant
    }

    /// The sizes of the network.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Hundredths of a man for one unit of log-odds.
    #[inline]
    pub fn scale(&self) -> i16 {
        self.scale
    }

    /// The integers, in the order of [`Shape::tensors`].
    pub fn values(&self) -> &[i16] {
        &self.values
    }

    /// The static value of a position for the side to move, in hundredths of a man.
    pub fn evaluate(&self, position: &Position) -> i32 {
        let board = rules::of(self.variant).board;
        with_bits!(board, B => Evaluator::<B>::new(self).evaluate(position))
    }

    /// The log-odds of the mover's expected score, without a search.
    pub fn log_odds(&self, position: &Position) -> f32 {
        let board = rules::of(self.variant).board;
        with_bits!(board, B => Evaluator::<B>::new(self).log_odds(position)) as f32
            / f32::from(TERM_UNIT)
    }

    /// The expected share of a point for a score.
    pub fn expectation(&self, score: i32) -> f32 {
        1.0 / (1.0 + (-(score as f32) / f32::from(self.scale)).exp())
    }
}

impl Clone for Weights {
    fn clone(&self) -> Weights {
        Weights::new(self.variant, self.shape, self.scale, self.values.clone())
    }
}
