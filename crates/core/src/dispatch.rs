//! The choice of instructions for functions that a search calls at every node.

/// Whether the processor has what [`out_of_line`] compiles for.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub fn has_avx2() -> bool {
    static FOUND: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt")
    });
    *FOUND
}

/// Defines a function of a [`Spec`](crate::rules::Spec) that is compiled once for AVX2 and once for
/// any processor. Its callers hold only the choice between the two. `multiversion` would copy the
/// second into each, and from another crate it makes the choice by a call.
#[macro_export]
macro_rules! out_of_line {
    (
        $(#[$doc:meta])*
        $vis:vis fn $name:ident($($arg:ident: $type:ty),* $(,)?) -> $result:ty = $body:ident;
    ) => {
        $(#[$doc])*
        #[inline(always)]
        $vis fn $name<S: Spec>($($arg: $type),*) -> $result {
            #[cfg(target_arch = "x86_64")]
            if $crate::dispatch::has_avx2() {
                #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
                #[inline(never)]
                fn avx2<S: Spec>($($arg: $type),*) -> $result {
                    $body::<S>($($arg),*)
                }
                // SAFETY: the processor has these features.
                return unsafe { avx2::<S>($($arg),*) };
            }
            #[inline(never)]
            fn portable<S: Spec>($($arg: $type),*) -> $result {
                $body::<S>($($arg),*)
            }
            portable::<S>($($arg),*)
        }
    };
}
