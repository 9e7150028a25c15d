//! The layers after the accumulator, and the network's weights as vectors read them.

use bytemuck::{Pod, Zeroable};
use damier_core::geometry::{Bits, Board, MAX_BITS};

use super::{
    shape::{self, ACCUMULATOR_UNIT, LAYER_UNIT, OUTPUT_UNIT, Shape, TERM_UNIT, WINDOWS},
    vector::Vector,
};

/// For each bit and kind of piece, and for "no bit".
pub(super) const ROWS: usize = 4 * (MAX_BITS + 1);
/// The most neurons in the accumulator, both views together.
pub(super) const MAX_LANES: usize = 512;
const MAX_LAYER: usize = 32;

/// Lanes on a cache line of their own, which holds whole vectors of any width.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Line([i16; 32]);

// SAFETY: it is plain integers with no padding.
unsafe impl Zeroable for Line {}
// SAFETY: as above.
unsafe impl Pod for Line {}

fn lines<T: Pod>(values: &[T]) -> Vec<Line> {
    bytemuck::pod_collect_to_vec(values)
}

/// Lines as vectors.
#[inline(always)]
pub(super) fn vectors<V: Vector>(lines: &[Line]) -> &[V] {
    // SAFETY: any bits make a vector, and a line is aligned for all.
    unsafe { std::slice::from_raw_parts(lines.as_ptr().cast(), lines.len() * (32 / V::LANES)) }
}

/// The same to write to.
#[inline(always)]
pub(super) fn vectors_mut<V: Vector>(lines: &mut [Line]) -> &mut [V] {
    let length = lines.len() * (32 / V::LANES);
    // SAFETY: as above, and any bits make a line.
    unsafe { std::slice::from_raw_parts_mut(lines.as_mut_ptr().cast(), length) }
}

pub(super) struct Network {
    layer: usize,
    /// For each row, what that piece adds to White's neurons and then to Black's.
    pub(super) rows: Vec<Line>,
    /// The same for the numbers of White's patterns and of Black's.
    pub(super) digits: Box<[[i16; 2 * WINDOWS]; ROWS]>,
    /// The neurons of an empty board.
    pub(super) bias: Vec<Line>,
    /// Bytes: by bucket, group of four inputs, neuron, and input in the group.
    layer_weights: Vec<Line>,
    layer_bias: Vec<i16>,
    output: Vec<Line>,
}

impl Network {
    pub(super) fn new(board: &Board, shape: Shape, values: &[i16]) -> Network {
        let Shape { hidden, layer, .. } = shape;
        let [input, bias, layer_weights, layer_bias, output, _] =
            shape.tensors(board).map(|tensor| &values[tensor.range]);
        let (mut rows, mut digits) = (vec![0; ROWS * 2 * hidden], Box::new([[0; _]; ROWS]));
        let by_square = shape::digits(board);
        for bit in Bits(board.all::<u128>()) {
            let square = usize::from(board.square(bit).number() - 1);
            let seen = [square, usize::from(board.squares) - 1 - square];
            for (kind, side) in (0..4).flat_map(|kind| [(kind, 0), (kind, 1)]) {
                let (row, feature) = (usize::from(bit) * 4 + kind, seen[side] * 4 + (kind ^ side));
                rows[(2 * row + side) * hidden..][..hidden]
                    .copy_from_slice(&input[feature * hidden..][..hidden]);
                let times = [1, 2, 0, 0][kind ^ side];
                digits[row][side * WINDOWS..][..WINDOWS]
                    .copy_from_slice(&by_square[seen[side]].map(|digit| digit * times));
            }
        }
        let grouped: Vec<i8> = (0..layer_weights.len())
            .map(|at| {
                let (group, neuron) = (at / (4 * layer), at / 4 % layer);
                layer_weights[(4 * group + at % 4) * layer + neuron] as i8
            })
            .collect();
        Network {
            layer,
            rows: lines(&rows),
            digits,
            bias: lines(&bias.repeat(2)),
            layer_weights: lines(&grouped),
            layer_bias: layer_bias.to_vec(),
            output: lines(output),
        }
    }

    /// The output in term units, from the mover's `HIDDEN` neurons and the other side's.
    ///
    /// # Safety
    ///
    /// The processor must have `V`.
    #[inline(always)]
    pub(super) unsafe fn output<V: Vector, const HIDDEN: usize>(
        &self,
        views: [&[V]; 2],
        bucket: usize,
    ) -> i32 {
        // SAFETY: as the caller promises.
        unsafe {
            match self.layer {
                0 => self.sum_of_squares::<V, HIDDEN>(views, bucket),
                16 => self.second_layer::<V, HIDDEN, 16>(views, bucket),
                _ => self.second_layer::<V, HIDDEN, MAX_LAYER>(views, bucket),
            }
        }
    }

    #[inline(always)]
    unsafe fn sum_of_squares<V: Vector, const HIDDEN: usize>(
        &self,
        views: [&[V]; 2],
        bucket: usize,
    ) -> i32 {
        let count = HIDDEN / V::LANES;
        let weights = &vectors::<V>(&self.output)[2 * count * bucket..][..2 * count];
        let mut total = [Line::zeroed()];
        // SAFETY: the caller answers for the processor.
        unsafe {
            let mut sums = [V::splat(0); 2];
            for view in 0..2 {
                for at in 0..count {
                    let active = views[view][at].clip(all(ACCUMULATOR_UNIT));
                    sums[view] =
                        sums[view].dot_pairs(active.mul(weights[view * count + at]), active);
                }
            }
            vectors_mut(&mut total)[0] = sums[0].add_wide(sums[1]);
        }
        let lanes = &bytemuck::cast_slice::<_, i32>(&total)[..V::LANES / 2];
        lanes.iter().fold(0i32, |sum, &lane| sum.wrapping_add(lane)) / divisor(ACCUMULATOR_UNIT)
    }

    #[inline(always)]
    unsafe fn second_layer<V: Vector, const HIDDEN: usize, const LAYER: usize>(
        &self,
        views: [&[V]; 2],
        bucket: usize,
    ) -> i32 {
        /// Sums kept apart, so that an addition need not wait for the one before.
        const CHAINS: usize = 4;
        let (half, width, groups) = (HIDDEN / 2 / V::LANES, 2 * LAYER / V::LANES, HIDDEN / 4);
        let weights =
            &vectors::<V>(&self.layer_weights)[bucket * groups * width..][..groups * width];
        let mut products = [Line::zeroed(); MAX_LANES / 2 / 64];
        let mut neurons = [Line::zeroed(); MAX_LAYER / 16];
        // SAFETY: the caller answers for the processor.
        unsafe {
            let top = all::<V>(ACCUMULATOR_UNIT);
            for at in 0..half {
                // Each product is a byte, with 127 for 1.
                let mut pair = [top; 2];
                for (product, view) in pair.iter_mut().zip(views) {
                    *product = view[at].clip(top).mul(all(64)).mul_high(view[half + at].clip(top));
                }
                vectors_mut(&mut products)[at] = pair[0].add(pair[1].mul(all(256)));
            }
            // Hidden from the compiler, which would take each word from a register, at twice the cost.
            let inputs = bytemuck::cast_slice::<_, i32>(std::hint::black_box(&products));
            for column in 0..width {
                let mut sums = [V::splat(0); CHAINS];
                for first in (0..groups).step_by(CHAINS) {
                    for (group, sum) in (first..).zip(&mut sums) {
                        *sum =
                            sum.dot_bytes(V::splat(inputs[group]), weights[group * width + column]);
                    }
                }
                vectors_mut(&mut neurons)[column] =
                    sums[0].add_wide(sums[1]).add_wide(sums[2].add_wide(sums[3]));
            }
        }
        let neurons = &bytemuck::cast_slice::<_, i32>(&neurons)[..LAYER];
        let bias = &self.layer_bias[bucket * LAYER..][..LAYER];
        let output =
            &bytemuck::cast_slice::<_, i16>(&self.output)[bucket * 2 * LAYER..][..2 * LAYER];
        let mut sum = 0i32;
        for at in 0..LAYER {
            // From a unit of 127 times that of the weights to the layer's own.
            let active =
                (((neurons[at] + 16) >> 5) + i32::from(bias[at])).clamp(0, LAYER_UNIT.into());
            let slope = i32::from(output[at]) * i32::from(LAYER_UNIT)
                + i32::from(output[LAYER + at]) * active;
            sum = sum.wrapping_add(slope.wrapping_mul(active));
        }
        sum / divisor(LAYER_UNIT)
    }
}

/// The same value in every lane.
#[inline(always)]
unsafe fn all<V: Vector>(lane: i16) -> V {
    // SAFETY: the caller answers for the processor.
    unsafe { V::splat(i32::from(lane) * 0x1_0001) }
}

/// From the unit of a squared neuron times an output weight to that of a term.
const fn divisor(neuron_unit: i16) -> i32 {
    (neuron_unit as i32).pow(2) * OUTPUT_UNIT as i32 / TERM_UNIT as i32
}
