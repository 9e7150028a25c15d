//! A shuffled order of any length, in no memory.

/// The rounds of the Feistel network.
const ROUNDS: u64 = 4;

/// Where the item with an index below `length` goes. For each seed it is a permutation.
pub(super) fn shuffled(mut index: u64, length: u64, seed: u64) -> u64 {
    let half = length.next_power_of_two().ilog2().div_ceil(2);
    let mask = (1 << half) - 1;
    // The network permutes a larger range, and is applied until it lands within the length.
    loop {
        let (mut left, mut right) = (index >> half, index & mask);
        for round in 0..ROUNDS {
            let key = seed ^ (right * ROUNDS + round).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            (left, right) = (right, left ^ fastrand::Rng::with_seed(key).u64(..) & mask);
        }
        index = left << half | right;
        if index < length {
            return index;
        }
    }
}
