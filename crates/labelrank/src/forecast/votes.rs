//! A blend's vote on all pairs, without a table of them for members that have utilities.

use fearless_simd::{Level, dispatch, f64x8, prelude::*};

use super::decoder::MAJORITY;
use crate::math::sigmoid;

const LANES: usize = 8;
/// Strengths neither vanish nor overflow where utilities lie within so much of each other.
const MAX_RANGE: f64 = 600.0;

/// What some members say of one query. Each has a weight, and a utility for each label.
#[derive(Clone, Default)]
pub(crate) struct UtilityVotes {
    weights: Vec<f64>,
    /// The exponentials of the utilities, member after member, each padded to whole lanes.
    strengths: Vec<f64>,
}

impl UtilityVotes {
    pub fn clear(&mut self) {
        self.weights.clear();
        self.strengths.clear();
    }

    /// Utilities that lie too far apart go into `table`, the weighted probabilities of other members.
    pub fn add(&mut self, weight: f64, utilities: &[f64], table: &mut Vec<f64>) {
        let most = utilities.iter().copied().fold(f64::MIN, f64::max);
        if utilities.iter().all(|utility| most - utility < MAX_RANGE) {
            self.weights.push(weight);
            self.strengths.extend(utilities.iter().map(|utility| (utility - most).exp()));
            return self.strengths.resize(self.strengths.len().next_multiple_of(LANES), 1.0);
        }
        table.resize(utilities.len().pow(2), 0.0);
        let pairs = utilities.iter().flat_map(|a| utilities.iter().map(move |b| sigmoid(a - b)));
        table.iter_mut().zip(pairs).for_each(|(sum, chance)| *sum += weight * chance);
    }

    /// A label's majority wins less its losses, and its summed probability. `table` may be empty.
    pub fn standing(&self, label: usize, n_labels: usize, table: &[f64]) -> [f64; 2] {
        let row = table.chunks_exact(n_labels).nth(label).unwrap_or_default();
        dispatch!(Level::new(), simd => self.count(simd, label, n_labels, row))
    }

    #[inline(always)]
    fn count<S: Simd>(&self, simd: S, label: usize, n_labels: usize, row: &[f64]) -> [f64; 2] {
        let (zero, one) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
        let (stride, mut net, mut sum) = (n_labels.next_multiple_of(LANES), zero, zero);
        for first in (0..stride).step_by(LANES) {
            let mut chances = match row.get(first..first + LANES) {
                Some(cells) => f64x8::from_slice(simd, cells),
                None if row.is_empty() => zero,
                None => f64x8::from_fn(simd, |lane| row.get(first + lane).copied().unwrap_or(0.0)),
            };
            for (member, &weight) in self.weights.iter().enumerate() {
                let own = self.strengths[member * stride + label];
                let others =
                    f64x8::from_slice(simd, &self.strengths[member * stride + first..][..LANES]);
                chances += f64x8::splat(simd, weight * own) / (others + own);
            }
            if first + LANES > n_labels {
                let is_label =
                    f64x8::from_fn(simd, |lane| (first + lane) as f64).simd_lt(n_labels as f64);
                chances = is_label.select(chances, f64x8::splat(simd, 0.5));
            }
            net += chances.simd_gt(0.5 + MAJORITY).select(one, zero)
                - chances.simd_lt(0.5 - MAJORITY).select(one, zero);
            sum += chances;
        }
        [net.reduce_sum(), sum.reduce_sum() - 0.5 * (stride - n_labels) as f64]
    }
}
