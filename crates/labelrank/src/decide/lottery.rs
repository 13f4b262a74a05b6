//! A number from 0 to 1 for each case, by which picks are mixed.

use std::collections::HashMap;

use crate::base::mix;
use crate::math::spread_evenly;

/// The counts start anew after so many distinct cases, so that an endless stream takes bounded memory.
const MAX_CASES: usize = 1 << 20;

/// A case's ticket follows from the seed and its id. Without ids it follows from its features, and
/// cases that look the same take turns. So it never depends on how cases come in batches.
pub(crate) struct Lottery {
    seed: u64,
    n_seen: HashMap<u64, usize>,
}

impl Lottery {
    pub fn new(seed: u64) -> Self {
        Self { seed, n_seen: HashMap::new() }
    }

    fn number(&self, hash: u64) -> f64 {
        (mix(mix(self.seed) ^ hash) >> 11) as f64 / (1_u64 << 53) as f64
    }

    pub fn for_id(&self, id: &str) -> f64 {
        self.number(id.bytes().fold(0, |hash, byte| mix(hash ^ u64::from(byte))))
    }

    /// `hash` is that of the case's features.
    pub fn for_next(&mut self, hash: u64) -> f64 {
        if self.n_seen.len() == MAX_CASES {
            self.n_seen.clear();
        }
        let (start, turn) = (self.number(hash), self.n_seen.entry(hash).or_default());
        *turn += 1;
        spread_evenly(start, *turn)
    }
}
