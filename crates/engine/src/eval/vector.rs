//! The vector instructions that the network needs, for each kind of processor.
//!
//! All give the same integers. Lanes have 16 bits unless an operation says otherwise.

use std::array::from_fn;

/// A register's worth of lanes.
///
/// # Safety
///
/// The operations may be called only on a processor that has their instructions.
pub(super) trait Vector: Copy {
    const LANES: usize = size_of::<Self>() / 2;

    /// The same 32 bits all over.
    unsafe fn splat(word: i32) -> Self;
    unsafe fn add(self, other: Self) -> Self;
    unsafe fn sub(self, other: Self) -> Self;
    /// Each lane held between 0 and `top`.
    unsafe fn clip(self, top: Self) -> Self;
    /// The low halves of the products.
    unsafe fn mul(self, other: Self) -> Self;
    /// The products over 2¹⁵, rounded.
    unsafe fn mul_high(self, other: Self) -> Self;
    /// To each 32-bit lane, adds the two products of the lanes under it.
    unsafe fn dot_pairs(self, a: Self, b: Self) -> Self;
    /// To each 32-bit lane, adds the four products of the bytes under it. `a`'s are 0 to 127.
    unsafe fn dot_bytes(self, a: Self, b: Self) -> Self;
    /// The sums of 32-bit lanes.
    unsafe fn add_wide(self, other: Self) -> Self;
}

/// For any processor.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(super) struct Plain([i16; 8]);

impl Plain {
    #[inline(always)]
    fn zip(self, other: Plain, combine: impl Fn(i16, i16) -> i16) -> Plain {
        Plain(from_fn(|lane| combine(self.0[lane], other.0[lane])))
    }

    #[inline(always)]
    fn plus(self, addend: impl Fn(usize) -> i32) -> Plain {
        let wide: [i32; 4] = bytemuck::cast(self.0);
        Plain(bytemuck::cast::<[i32; 4], _>(from_fn(|lane| wide[lane].wrapping_add(addend(lane)))))
    }
}

impl Vector for Plain {
    #[inline(always)]
    unsafe fn splat(word: i32) -> Plain {
        Plain(bytemuck::cast([word; 4]))
    }

    #[inline(always)]
    unsafe fn add(self, other: Plain) -> Plain {
        self.zip(other, i16::wrapping_add)
    }

    #[inline(always)]
    unsafe fn sub(self, other: Plain) -> Plain {
        self.zip(other, i16::wrapping_sub)
    }

    #[inline(always)]
    unsafe fn clip(self, top: Plain) -> Plain {
        self.zip(top, |lane, top| lane.max(0).min(top))
    }

    #[inline(always)]
    unsafe fn mul(self, other: Plain) -> Plain {
        self.zip(other, i16::wrapping_mul)
    }

    #[inline(always)]
    unsafe fn mul_high(self, other: Plain) -> Plain {
        self.zip(other, |a, b| ((i32::from(a) * i32::from(b) + (1 << 14)) >> 15) as i16)
    }

    #[inline(always)]
    unsafe fn dot_pairs(self, a: Plain, b: Plain) -> Plain {
        let product = |lane: usize| i32::from(a.0[lane]) * i32::from(b.0[lane]);
        self.plus(|lane| product(2 * lane) + product(2 * lane + 1))
    }

    #[inline(always)]
    unsafe fn dot_bytes(self, a: Plain, b: Plain) -> Plain {
        let pairs = a.zip(b, |a, b| (a & 0xff) * i16::from(b as i8) + (a >> 8) * (b >> 8));
        self.plus(|lane| i32::from(pairs.0[2 * lane]) + i32::from(pairs.0[2 * lane + 1]))
    }

    #[inline(always)]
    unsafe fn add_wide(self, other: Plain) -> Plain {
        let other: [i32; 4] = bytemuck::cast(other.0);
        self.plus(|lane| other[lane])
    }
}

/// Implements [`Vector`] from one expression for each operation.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! vector {
    ($type:ty, $word:ident => $splat:expr, $($name:ident($($argument:ident),*) => $body:expr,)*) => {
        impl Vector for $type {
            #[inline(always)]
            unsafe fn splat($word: i32) -> Self {
                // SAFETY: the caller answers for the processor.
                unsafe { $splat }
            }

            $(vector!(@operation $name($($argument),*) $body);)*
        }
    };
    (@operation $name:ident($first:ident $(, $argument:ident)*) $body:expr) => {
        #[inline(always)]
        unsafe fn $name(self $(, $argument: Self)*) -> Self {
            let $first = self;
            // SAFETY: the caller answers for the processor.
            unsafe { $body }
        }
    };
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::Vector;

    vector! {
        __m256i,
        word => _mm256_set1_epi32(word),
        add(a, b) => _mm256_add_epi16(a, b),
        sub(a, b) => _mm256_sub_epi16(a, b),
        clip(a, top) => _mm256_min_epi16(_mm256_max_epi16(a, _mm256_setzero_si256()), top),
        mul(a, b) => _mm256_mullo_epi16(a, b),
        mul_high(a, b) => _mm256_mulhrs_epi16(a, b),
        dot_pairs(sum, a, b) => _mm256_add_epi32(sum, _mm256_madd_epi16(a, b)),
        dot_bytes(sum, a, b) => sum.dot_pairs(_mm256_maddubs_epi16(a, b), _mm256_set1_epi16(1)),
        add_wide(a, b) => _mm256_add_epi32(a, b),
    }

    vector! {
        __m512i,
        word => _mm512_set1_epi32(word),
        add(a, b) => _mm512_add_epi16(a, b),
        sub(a, b) => _mm512_sub_epi16(a, b),
        clip(a, top) => _mm512_min_epi16(_mm512_max_epi16(a, _mm512_setzero_si512()), top),
        mul(a, b) => _mm512_mullo_epi16(a, b),
        mul_high(a, b) => _mm512_mulhrs_epi16(a, b),
        dot_pairs(sum, a, b) => _mm512_dpwssd_epi32(sum, a, b),
        dot_bytes(sum, a, b) => _mm512_dpbusd_epi32(sum, a, b),
        add_wide(a, b) => _mm512_add_epi32(a, b),
    }
}

#[cfg(target_arch = "aarch64")]
mod neon {
    use std::arch::aarch64::*;

    use super::Vector;

    vector! {
        int16x8_t,
        word => vreinterpretq_s16_s32(vdupq_n_s32(word)),
        add(a, b) => vaddq_s16(a, b),
        sub(a, b) => vsubq_s16(a, b),
        clip(a, top) => vminq_s16(vmaxq_s16(a, vdupq_n_s16(0)), top),
        mul(a, b) => vmulq_s16(a, b),
        mul_high(a, b) => vqrdmulhq_s16(a, b),
        dot_pairs(sum, a, b) => {
            let low = vmull_s16(vget_low_s16(a), vget_low_s16(b));
            sum.add_wide(vreinterpretq_s16_s32(vpaddq_s32(low, vmull_high_s16(a, b))))
        },
        dot_bytes(sum, a, b) => {
            let (a, b) = (vreinterpretq_s8_s16(a), vreinterpretq_s8_s16(b));
            let pairs = vpaddq_s16(vmull_s8(vget_low_s8(a), vget_low_s8(b)), vmull_high_s8(a, b));
            vreinterpretq_s16_s32(vpadalq_s16(vreinterpretq_s32_s16(sum), pairs))
        },
        add_wide(a, b) => {
            vreinterpretq_s16_s32(vaddq_s32(vreinterpretq_s32_s16(a), vreinterpretq_s32_s16(b)))
        },
    }
}
