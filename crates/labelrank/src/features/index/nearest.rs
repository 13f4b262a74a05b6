//! The k best rows found so far, and their weights.

use borsh::{BorshDeserialize, BorshSerialize};
use fearless_simd::{f64x8, prelude::*};

use super::Neighbor;
use crate::data::{Distance, NeighborWeights};

/// Hits are ordered by (key, row), so that the nearest rows are unique.
#[derive(Clone, Copy, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
pub(crate) struct Hit {
    /// Grows with the distance; see [`Hit::distance`].
    pub key: f64,
    pub row: usize,
}

impl Hit {
    const NONE: Self = Self { key: f64::INFINITY, row: u32::MAX as usize };

    pub fn distance(self, distance: Distance) -> f64 {
        match distance {
            Distance::Euclidean => self.key.sqrt(),
            Distance::Manhattan | Distance::Jaccard | Distance::Precomputed => self.key,
            Distance::Cosine => self.key / 2.0,
        }
    }

    pub fn compare(&self, other: &Self) -> std::cmp::Ordering {
        other.precedes(*self).cmp(&self.precedes(*other))
    }

    #[inline(always)]
    pub(super) fn precedes(self, other: Self) -> bool {
        (self.key < other.key) | ((self.key == other.key) & (self.row < other.row))
    }
}

/// Up to this k, hits are kept in order; above it, they are gathered and then selected.
const MAX_SORTED: usize = 128;

const LANES: usize = 8;

/// Hits in order.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Slots {
    keys: [f64; LANES],
    rows: [f64; LANES],
}

impl Slots {
    const EMPTY: Self = Self { keys: [Hit::NONE.key; LANES], rows: [Hit::NONE.row as f64; LANES] };

    #[inline(always)]
    fn hit(&self, lane: usize) -> Hit {
        Hit { key: self.keys[lane], row: self.rows[lane] as u32 as usize }
    }
}

/// Starts as k slots that are infinitely far.
#[derive(Clone, Default)]
pub(crate) struct Nearest {
    k: usize,
    /// Holds the hits during a search for a small k.
    slots: Vec<Slots>,
    hits: Vec<Hit>,
}

impl Nearest {
    pub(super) fn reset(&mut self, k: usize) {
        self.k = k;
        self.hits.clear();
        self.slots.clear();
        if k > MAX_SORTED {
            self.hits.resize(k, Hit::NONE);
        } else {
            self.slots.resize(k.div_ceil(LANES), Slots::EMPTY);
        }
    }

    pub(super) fn k(&self) -> usize {
        self.k
    }

    /// A hit that no row of the k nearest comes after.
    #[inline(always)]
    pub(super) fn worst(&self) -> Hit {
        match self.slots.last() {
            Some(slots) => slots.hit((self.k - 1) % LANES),
            None => self.hits[self.k - 1],
        }
    }

    /// Offers a hit. Every slot is rewritten, since a branch on its place could not be predicted.
    #[inline(always)]
    pub(super) fn insert<S: Simd>(&mut self, simd: S, hit: Hit) {
        if self.slots.is_empty() {
            return self.gather(hit);
        }
        let (key, row) = (f64x8::splat(simd, hit.key), f64x8::splat(simd, hit.row as i64 as f64));
        let mut before = (key, row);
        for slots in &mut self.slots {
            let keys = f64x8::load_array_ref(simd, &slots.keys);
            let rows = f64x8::load_array_ref(simd, &slots.rows);
            // Each slot passes on the later of its own hit and the new one.
            let moves = key.simd_lt(keys) | (key.simd_eq(keys) & row.simd_lt(rows));
            let later = (keys.max(key), moves.select(rows, row));
            before.0.slide::<7>(later.0).min(keys).store_array(&mut slots.keys);
            // A plain select would become a masked store, which is very slow on AMD's AVX2.
            let change = before.1.slide::<7>(later.1) - rows;
            (rows + moves.select(change, f64x8::splat(simd, 0.0))).store_array(&mut slots.rows);
            before = later;
        }
    }

    fn gather(&mut self, hit: Hit) {
        self.hits.push(hit);
        if self.hits.len() == 2 * self.k {
            self.hits.select_nth_unstable_by(self.k - 1, Hit::compare);
            self.hits.truncate(self.k);
        }
    }

    /// Ends the search, leaving the hits nearest first.
    pub(super) fn finish(&mut self) {
        if self.slots.is_empty() {
            self.hits.sort_unstable_by(Hit::compare);
            self.hits.truncate(self.k);
        } else {
            self.hits.extend((0..self.k).map(|at| self.slots[at / LANES].hit(at % LANES)));
        }
        while self.hits.pop_if(|hit| *hit == Hit::NONE).is_some() {}
    }

    pub fn hits(&self) -> &[Hit] {
        &self.hits
    }
}

/// Turns hits, nearest first, into neighbors.
pub(crate) fn weigh(
    hits: &[Hit],
    rule: NeighborWeights,
    distance: Distance,
    neighbors: &mut Vec<Neighbor>,
) {
    neighbors.clear();
    neighbors.extend(hits.iter().map(|hit| Neighbor { row: hit.row, weight: 1.0 }));
    if let (NeighborWeights::Distance, [first, .., last]) = (rule, hits) {
        let (near, far) = (first.distance(distance), last.distance(distance));
        // Distances that differ by rounding alone must not be stretched into different weights.
        if far - near > 1e-12 * far {
            let least = 1.0 / hits.len() as f64;
            for (neighbor, hit) in neighbors.iter_mut().zip(hits) {
                neighbor.weight =
                    least + (1.0 - least) * (far - hit.distance(distance)) / (far - near);
            }
        }
    }
}
