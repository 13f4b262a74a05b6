//! The cost of each label at each rank, under the generalized loss on rank intervals.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use crate::Loss;
use crate::data::Span;

/// Rows of a cost table are padded to a multiple of this.
pub(super) const LANES: usize = 8;

/// A table with one row for each rank, built from the weight that each label has on each end of
/// its interval. That takes O(k + K) for a label, where the definition takes O(k K).
#[derive(Default)]
pub(crate) struct Costs {
    pub(super) n_labels: usize,
    pub(super) stride: usize,
    /// Infinite in the padding.
    pub(super) values: Vec<f64>,
    /// Indexed by (rank from 0 to K, label), so that an unobserved `lo` of 0 needs no branch.
    lows: Vec<f64>,
    highs: Vec<f64>,
}

impl Costs {
    pub fn start(&mut self, n_labels: usize) {
        (self.n_labels, self.stride) = (n_labels, n_labels.next_multiple_of(LANES));
        self.values.resize(n_labels * self.stride, 0.0);
        for ends in [&mut self.lows, &mut self.highs] {
            ends.clear();
            ends.resize((n_labels + 1) * self.stride, 0.0);
        }
    }

    #[inline]
    pub fn add_row(&mut self, spans: &[Span], weight: f64) {
        for (label, span) in spans.iter().enumerate() {
            self.add_ends(label, (span.lo.into(), weight), (span.hi.into(), weight));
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
