//! What results so far say about the untried labels, and which of those is most worth trying.
//!
//! The gains are taken as Gaussian, with the forecast's means and the draws' variances. Draws are
//! few beside the pairs of labels, so each correlation is shrunk towards the mean of them all.

use std::f64::consts::{SQRT_2, TAU};

use super::GainDraws;

/// The share of each correlation that is replaced by their mean.
pub(super) const SHRINKAGE: f64 = 0.3;
/// Labels never move wholly together, which keeps the covariance invertible.
pub(super) const MAX_MEAN_CORRELATION: f64 = 0.9;

/// The distribution of the gains, given the results that were entered.
pub(crate) struct Posterior {
    pub means: Vec<f64>,
    /// The best gain so far, or minus infinity.
    pub best: f64,
    is_tried: Vec<bool>,
    spreads: Vec<f64>,
    /// The draws, in spreads from their means.
    standardized: GainDraws,
    mean_correlation: f64,
    /// The share of each label's variance that is left.
    unexplained: Vec<f64>,
    /// For each result, its label and its column of the correlations' Cholesky factor.
    factor: Vec<(usize, Vec<f64>)>,
}

impl Posterior {
    pub fn new(means: &[f64], draws: &GainDraws) -> Self {
        let labels = || 0..means.len();
        let centers = Vec::from_iter(labels().map(|label| draws.mean(label)));
        let spread = |label: usize| {
            let squares = draws.of(label).iter().map(|gain| (gain - centers[label]).powi(2));
            let spread = draws.expect(squares).sqrt();
            // Equal draws differ from their mean by rounding.
            if spread > 1e-12 * centers[label].abs() { spread } else { 0.0 }
        };
        let spreads = Vec::from_iter(labels().map(spread));
        let standardized = GainDraws::new(means.len(), draws.weights(), |draw, label| {
            let deviation = draws.of(label)[draw] - centers[label];
            if spreads[label] > 0.0 { deviation / spreads[label] } else { 0.0 }
        });
        // The variance of a sum is the sum of all correlations, those on the diagonal included.
        let sums = (0..draws.weights().len())
            .map(|draw| labels().map(|label| standardized.of(label)[draw]).sum::<f64>());
        let n_varying = spreads.iter().filter(|&&spread| spread > 0.0).count() as f64;
        let off_diagonal = draws.expect(sums.map(|sum| sum * sum)) - n_varying;
        let mean_correlation = off_diagonal / (n_varying * (n_varying - 1.0)).max(1.0);
        Self {
            means: means.to_vec(),
            best: f64::NEG_INFINITY,
            is_tried: vec![false; means.len()],
            spreads,
            standardized,
            mean_correlation: mean_correlation.clamp(0.0, MAX_MEAN_CORRELATION),
            unexplained: vec![1.0; means.len()],
            factor: Vec::new(),
        }
    }

    pub fn is_tried(&self, label: usize) -> bool {
        self.is_tried[label]
    }

    /// Conditions on the gain of a label that was not tried before.
    pub fn enter(&mut self, tried: usize, gain: f64) {
        if self.spreads[tried] > 0.0 {
            let root = self.unexplained[tried].sqrt();
            let surprise = (gain - self.means[tried]) / (self.spreads[tried] * root);
            let entry = |label: usize| {
                let known: f64 = self.factor.iter().map(|(_, it)| it[label] * it[tried]).sum();
                (self.correlation(label, tried) - known) / root
            };
            let column = Vec::from_iter((0..self.means.len()).map(entry));
            for label in (0..column.len()).filter(|&label| !self.is_tried[label]) {
                self.means[label] += self.spreads[label] * column[label] * surprise;
                self.unexplained[label] -= column[label].powi(2);
            }
            self.factor.push((tried, column));
        }
        (self.means[tried], self.unexplained[tried], self.is_tried[tried]) = (gain, 0.0, true);
        self.best = self.best.max(gain);
    }

    fn correlation(&self, a: usize, b: usize) -> f64 {
        if a == b {
            return 1.0;
        }
        let products = self.standardized.of(a).iter().zip(self.standardized.of(b));
        let sample = self.standardized.expect(products.map(|(a, b)| a * b));
        (1.0 - SHRINKAGE) * sample + SHRINKAGE * self.mean_correlation
    }

    pub fn spread(&self, label: usize) -> f64 {
        self.spreads[label] * self.unexplained[label].max(0.0).sqrt()
    }

    /// By how much the label is expected to raise the best gain, if no gain can pass `ceiling`.
    pub fn expected_improvement(&self, label: usize, ceiling: Option<f64>) -> f64 {
        let excess = |level: f64| expected_excess(self.means[label] - level, self.spread(label));
        excess(self.best) - ceiling.map_or(0.0, |ceiling| excess(ceiling.max(self.best)))
    }

    /// Each draw, moved as the means would be if its tried labels had to match the results.
    pub fn draws(&self) -> GainDraws {
        let (n_labels, prior) = (self.means.len(), &self.standardized);
        let residuals = |draw: usize| {
            let mut residuals = Vec::from_iter((0..n_labels).map(|label| prior.of(label)[draw]));
            for (tried, column) in &self.factor {
                let surprise = residuals[*tried] / column[*tried];
                residuals.iter_mut().zip(column).for_each(|(left, it)| *left -= it * surprise);
            }
            residuals
        };
        let residuals = Vec::from_iter((0..prior.weights().len()).map(residuals));
        GainDraws::new(n_labels, prior.weights(), |draw, label| {
            self.means[label] + self.spreads[label] * residuals[draw][label]
        })
    }
}

/// The expectation of the positive part of a Gaussian.
pub(super) fn expected_excess(mean: f64, spread: f64) -> f64 {
    let z = mean / spread;
    if !z.is_finite() {
        return mean.max(0.0);
    }
    let (below, density) = (libm::erfc(-z / SQRT_2) / 2.0, (-z * z / 2.0).exp() / TAU.sqrt());
    (mean * below + spread * density).max(0.0)
}
