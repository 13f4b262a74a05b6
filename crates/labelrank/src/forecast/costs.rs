//! The cost of each label at each rank, under the generalized loss on rank intervals.

use crate::math::assignment::LANES;
use fearless_simd::{Level, dispatch, f64x8, i16x16, prelude::*};

use crate::data::{Loss, Observations};
use crate::features::Neighbor;

/// Up to this many labels and rows, the definition in 16-bit integers is the quicker way.
const MAX_COUNTED: (usize, usize) = (16, 64);

/// A table with one row for each rank, built from the weight that each label has on each end of
/// its interval. That takes O(k + K) for a label, where the definition takes O(k K).
#[derive(Default)]
pub(crate) struct RankCosts {
    pub(crate) n_labels: usize,
    pub(crate) stride: usize,
    /// Infinite in the padding.
    pub(crate) values: Vec<f64>,
    /// Indexed by (rank from 0 to K, label), so that an unobserved `lo` of 0 needs no branch.
    lows: Vec<f64>,
    highs: Vec<f64>,
    /// Each row's `lo` and `hi`, where the definition is used.
    ends: Vec<[[i16; MAX_COUNTED.0]; 2]>,
}

impl RankCosts {
    fn resize(&mut self, n_labels: usize) {
        (self.n_labels, self.stride) = (n_labels, n_labels.next_multiple_of(LANES));
        self.values.resize(n_labels * self.stride, 0.0);
    }

    pub fn start(&mut self, n_labels: usize) {
        self.resize(n_labels);
        for ends in [&mut self.lows, &mut self.highs] {
            ends.clear();
            ends.resize((n_labels + 1) * self.stride, 0.0);
        }
    }

    /// The weighted loss against the `neighbors` among `rows`.
    pub fn sum_rows(&mut self, rows: &Observations, neighbors: &[Neighbor], loss: Loss) {
        let is_small = rows.n_labels() <= MAX_COUNTED.0 && neighbors.len() <= MAX_COUNTED.1;
        if is_small && loss == Loss::L1 && neighbors.iter().all(|neighbor| neighbor.weight == 1.0) {
            return dispatch!(Level::new(), simd => self.count(simd, rows, neighbors));
        }
        self.start(rows.n_labels());
        for &Neighbor { row, weight } in neighbors {
            for (label, span) in rows.row(row).spans.iter().enumerate() {
                self.add_ends(label, (span.lo.into(), weight), (span.hi.into(), weight));
            }
        }
        self.finish(loss);
    }

    #[inline(always)]
    fn count<S: Simd>(&mut self, simd: S, rows: &Observations, neighbors: &[Neighbor]) {
        self.resize(rows.n_labels());
        self.ends.resize(neighbors.len(), Default::default());
        for (ends, neighbor) in self.ends.iter_mut().zip(neighbors) {
            let (lo, hi) = rows.ends(simd, neighbor.row, 0);
            *ends = [lo.to_array(), hi.to_array()];
        }
        for (row, rank) in self.values.chunks_exact_mut(self.stride).zip(1..) {
            let mut sums = i16x16::splat(simd, 0);
            for [lo, hi] in &self.ends {
                sums += i16x16::load_array_ref(simd, lo).max(rank)
                    - i16x16::load_array_ref(simd, hi).min(rank);
            }
            let blocks = row.chunks_exact_mut(LANES).zip(sums.as_slice().chunks_exact(LANES));
            for (first, (cells, sums)) in [0.0, LANES as f64].into_iter().zip(blocks) {
                let labels = f64x8::from_fn(simd, |lane| lane as f64) + first;
                let sums = f64x8::from_fn(simd, |lane| sums[lane].into());
                let padding = f64x8::splat(simd, f64::INFINITY);
                labels.simd_lt(self.n_labels as f64).select(sums, padding).store_slice(cells);
            }
        }
    }

    /// Adds weight to one value of a label's `lo` and to one of its `hi`.
    #[inline(always)]
    pub fn add_ends(&mut self, label: usize, lo: (usize, f64), hi: (usize, f64)) {
        self.lows[lo.0 * self.stride + label] += lo.1;
        self.highs[hi.0 * self.stride + label] += hi.1;
    }

    pub fn finish(&mut self, loss: Loss) {
        dispatch!(Level::new(), simd => self.integrate(simd, loss));
        for row in self.values.chunks_exact_mut(self.stride) {
            row[self.n_labels..].fill(f64::INFINITY);
        }
    }

    /// One step away from weight w at distance x adds w to the L1 loss, and w (2x + 1) to the L2.
    #[inline(always)]
    fn integrate<S: Simd>(&mut self, simd: S, loss: Loss) {
        let zero = f64x8::splat(simd, 0.0);
        for first in (0..self.stride).step_by(LANES) {
            for downward in [true, false] {
                let (mut weight, mut l1, mut l2) = (zero, zero, zero);
                for step in 0..self.n_labels {
                    let rank = if downward { step + 1 } else { self.n_labels - step };
                    let cell = &mut self.values[(rank - 1) * self.stride + first..][..LANES];
                    let so_far = if downward { zero } else { f64x8::from_slice(simd, cell) };
                    (so_far + if loss == Loss::L1 { l1 } else { l2 }).store_slice(cell);
                    let ends = if downward { &self.highs } else { &self.lows };
                    weight += f64x8::from_slice(simd, &ends[rank * self.stride + first..][..LANES]);
                    l2 += l1 + l1 + weight;
                    l1 += weight;
                }
            }
        }
    }

    /// The cost of `label` at the 0-based `position`.
    #[inline(always)]
    pub fn at(&self, position: usize, label: usize) -> f64 {
        self.values[position * self.stride + label]
    }
}
