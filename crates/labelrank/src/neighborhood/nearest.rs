//! The k best rows found so far, and their weights.

use borsh::{BorshDeserialize, BorshSerialize};

use super::Neighbor;
use crate::{Distance, NeighborWeights};

/// Hits are ordered by (key, row), so that the nearest rows are unique.
#[derive(Clone, Copy, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
pub(crate) struct Hit {
    /// Grows with the distance; see [`Hit::distance`].
    pub key: f64,
    pub row: usize,
}

impl Hit {
    const NONE: Self = Self { key: f64::INFINITY, row: usize::MAX };

    pub fn distance(self, distance: Distance) -> f64 {
        match distance {
            Distance::Euclidean => self.key.sqrt(),
            Distance::Manhattan => self.key,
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

/// Starts as k slots that are infinitely far.
#[derive(Clone, Default)]
pub(crate) struct Nearest {
    k: usize,
    hits: Vec<Hit>,
}

impl Nearest {
    pub(super) fn reset(&mut self, k: usize) {
        self.k = k;
        self.hits.clear();
        self.hits.resize(k, Hit::NONE);
    }

    /// A hit that no row of the k nearest comes after.
    #[inline(always)]
    pub(super) fn worst(&self) -> Hit {
        self.hits[self.k - 1]
    }

    /// Adds a hit that precedes the worst.
    #[inline(always)]
    pub(super) fn insert(&mut self, hit: Hit) {
        if self.k > MAX_SORTED {
            return self.gather(hit);
        }
        let hits = self.hits.as_mut_slice();
        let mut at = hits.len() - 1;
        while at > 0 && hit.precedes(hits[at - 1]) {
            hits[at] = hits[at - 1];
            at -= 1;
        }
        hits[at] = hit;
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
        if self.k > MAX_SORTED {
            self.hits.sort_unstable_by(Hit::compare);
            self.hits.truncate(self.k);
        }
    }

    pub fn hits(&self) -> &[Hit] {
        &self.hits[..self.hits.partition_point(|hit| hit.row != usize::MAX)]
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
