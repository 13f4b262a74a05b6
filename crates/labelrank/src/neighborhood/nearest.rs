//! The k best rows found so far, and their weights.

use borsh::{BorshDeserialize, BorshSerialize};

use super::Neighbor;
use crate::{Distance, NeighborWeights};

/// Hits are ordered by (key, row), so that the nearest rows are unique.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, BorshSerialize, BorshDeserialize)]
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

    #[inline(always)]
    pub(super) fn precedes(self, other: Self) -> bool {
        (self.key < other.key) | ((self.key == other.key) & (self.row < other.row))
    }
}

/// Always k slots, nearest first; those not yet filled are infinitely far.
#[derive(Clone, Default)]
pub(crate) struct Nearest(Vec<Hit>);

impl Nearest {
    pub(super) fn reset(&mut self, k: usize) {
        self.0.clear();
        self.0.resize(k, Hit::NONE);
    }

    /// The hit that a row must precede to be kept.
    #[inline(always)]
    pub(super) fn worst(&self) -> Hit {
        self.0[self.0.len() - 1]
    }

    /// Replaces the worst hit, which `hit` must precede.
    #[inline(always)]
    pub(super) fn insert(&mut self, hit: Hit) {
        let hits = self.0.as_mut_slice();
        let mut at = hits.len() - 1;
        while at > 0 && hit.precedes(hits[at - 1]) {
            hits[at] = hits[at - 1];
            at -= 1;
        }
        hits[at] = hit;
    }

    pub fn hits(&self) -> &[Hit] {
        &self.0[..self.0.partition_point(|hit| hit.row != usize::MAX)]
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
