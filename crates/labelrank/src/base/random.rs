//! Random streams that depend on (seed, purpose, index) alone, never on scheduling.

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

pub(crate) type Random = Xoshiro256PlusPlus;

/// The numbers are fixed, since they decide what a seed gives.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    EvaluationFolds = 1,
    Deletion = 2,
    Importance = 3,
    TuningRows = 4,
    TuningFolds = 5,
    Calibration = 6,
    Tree = 7,
    Landmarks = 8,
    Pairs = 9,
    Sketch = 10,
    Imputation = 20,
    Boosting = 21,
    Kinship = 22,
    Guess = 23,
    Effects = 24,
    Tastes = 25,
    Process = 26,
    Results = 27,
    Plan = 28,
    Standings = 29,
    Campaign = 30,
    Permutation = 31,
    Log = 32,
    Exploration = 33,
}

pub(crate) fn stream(seed: u64, purpose: Purpose, index: usize) -> Random {
    use rand::Rng;
    let base = Random::seed_from_u64(seed).next_u64();
    Random::seed_from_u64(base ^ (purpose as u64) << 56 ^ index as u64)
}

/// At most `most` of the numbers below `count`, in ascending order.
pub(crate) fn sample(random: &mut Random, count: usize, most: usize) -> Vec<usize> {
    if count <= most {
        return (0..count).collect();
    }
    let mut chosen = rand::seq::index::sample(random, count, most).into_vec();
    chosen.sort_unstable();
    chosen
}

/// SplitMix64's finalizer. Predictions depend on these bits, so no library's hash will do.
#[inline]
pub(crate) fn mix(x: u64) -> u64 {
    let x = x.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}
