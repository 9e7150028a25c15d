//! The network's output layer. Compilers give this sum vectors of half the width, so AVX2 has a
//! version of its own.

use super::shape::{HIDDEN, NEURON_UNIT};

/// The mover's view and the other side's.
type Views<'a> = [&'a [i16; HIDDEN]; 2];

/// The sum of the neurons, each clipped, squared and weighted.
#[inline(always)]
pub(super) fn output(neurons: Views, weights: Views) -> i32 {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2.
        return unsafe { with_avx2(neurons, weights) };
    }
    portable(neurons, weights)
}

#[cfg_attr(target_arch = "x86_64", inline(never))]
fn portable(neurons: Views, weights: Views) -> i32 {
    let mut sum = 0i32;
    for (neurons, weights) in neurons.into_iter().zip(weights) {
        for (&neuron, &weight) in neurons.iter().zip(weights) {
            let active = neuron.clamp(0, NEURON_UNIT as i16);
            sum = sum.wrapping_add(i32::from(active.wrapping_mul(weight)) * i32::from(active));
        }
    }
    sum
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
#[inline]
fn with_avx2(neurons: Views, weights: Views) -> i32 {
    use std::{arch::x86_64::*, mem::transmute};

    let (zero, top) = (_mm256_setzero_si256(), _mm256_set1_epi16(NEURON_UNIT as i16));
    let mut sums = zero;
    for view in 0..2 {
        // SAFETY: vectors are plain bits, and the sizes agree.
        let [neurons, weights] = unsafe {
            transmute::<[[i16; HIDDEN]; 2], [[__m256i; HIDDEN / 16]; 2]>([
                *neurons[view],
                *weights[view],
            ])
        };
        for index in 0..HIDDEN / 16 {
            let active = _mm256_min_epi16(_mm256_max_epi16(neurons[index], zero), top);
            let products = _mm256_madd_epi16(_mm256_mullo_epi16(active, weights[index]), active);
            sums = _mm256_add_epi32(sums, products);
        }
    }
    // SAFETY: as above.
    unsafe { transmute::<__m256i, [i32; 8]>(sums) }.into_iter().fold(0, i32::wrapping_add)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_processor_gives_the_same_sum() {
        let mut dice = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let [a, b] = [(); 2].map(|()| [(); HIDDEN].map(|()| dice.i16(-400..400)));
            let [c, d] = [(); 2].map(|()| [(); HIDDEN].map(|()| dice.i16(-127..128)));
            assert_eq!(output([&a, &b], [&c, &d]), portable([&a, &b], [&c, &d]));
        }
    }
}
