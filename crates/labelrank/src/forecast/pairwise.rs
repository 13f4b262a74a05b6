//! The probability that one label beats another.

use serde::Serialize;

use crate::base::{Reader, Result, intact, memory};
use crate::math::Matrix;

/// For each two labels, the probability that the first is preferred, given that they do not tie.
///
/// `P(a, b) + P(b, a) = 1`, so the diagonal is 0.5. It serializes as a list of rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Pairwise(pub(crate) Matrix);

impl Pairwise {
    pub(crate) fn even(n_labels: usize) -> Self {
        Self(Matrix::new(n_labels, vec![0.5; n_labels * n_labels]))
    }

    pub(crate) fn try_even(n_labels: usize) -> Result<Self> {
        let halves = std::iter::repeat_n(0.5, n_labels * n_labels);
        Ok(Self(Matrix::new(n_labels, memory::collect(halves)?)))
    }

    /// The number of labels.
    pub fn n_labels(&self) -> usize {
        self.0.width()
    }

    /// The probability that `winner` beats `loser`. Panics if there is no such label.
    #[inline]
    pub fn probability(&self, winner: usize, loser: usize) -> f64 {
        self.row(winner)[loser]
    }

    /// All probabilities, with one row for each winner.
    pub fn as_slice(&self) -> &[f64] {
        self.0.values()
    }

    #[inline]
    pub(crate) fn row(&self, winner: usize) -> &[f64] {
        self.0.row(winner)
    }

    /// 1 + the sum over the other labels of the probability that they beat this one.
    #[inline]
    pub(crate) fn expected_rank(&self, label: usize) -> f64 {
        self.n_labels() as f64 + 0.5 - self.row(label).iter().sum::<f64>()
    }

    /// The chance of being best, up to a factor, by the coupling of Price et al. (1994). It is exact
    /// for Plackett-Luce.
    pub(crate) fn coupled(&self, label: usize) -> f64 {
        self.row(label).iter().map(|p| (1.0 - p) / p.max(1e-12)).sum::<f64>().recip()
    }

    /// The same for all available labels, with a sum of 1.
    pub(crate) fn first_chances(&self, is_available: impl Fn(usize) -> bool) -> Vec<f64> {
        let chance = |label| if is_available(label) { self.coupled(label) } else { 0.0 };
        let chances = Vec::from_iter((0..self.n_labels()).map(chance));
        let total = chances.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        chances.into_iter().map(|chance| chance / total).collect()
    }

    /// Sets `P(a, b)` for each `b < a`, in order of `a` and then `b`, and `P(b, a)` to match.
    #[inline(always)]
    pub(crate) fn fill(&mut self, mut probability: impl FnMut(usize, usize) -> f64) {
        let n_labels = self.n_labels();
        let values = self.0.values_mut();
        for a in 1..n_labels {
            for b in 0..a {
                let p = probability(a, b);
                values[a * n_labels + b] = p;
                values[b * n_labels + a] = 1.0 - p;
            }
        }
    }

    pub(crate) fn read(reader: &mut Reader, n_labels: usize) -> Result<Self> {
        let table: Matrix = reader.read()?;
        let are_probabilities = table.values().iter().all(|p| (0.0..=1.0).contains(p));
        intact(table.has_shape(n_labels, n_labels) && are_probabilities, "parameters")?;
        Ok(Self(table))
    }
}

impl Serialize for Pairwise {
    fn serialize<S: serde::Serializer>(
        &self,
        serializer: S,
    ) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.rows())
    }
}
