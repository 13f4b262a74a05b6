//! A joint distribution of the labels' outcomes, in the form that decisions search.

use std::sync::Arc;

use crate::math::Matrix;

/// Between each two labels, as a model has them, and the share to give them beside those of some draws.
#[derive(Debug)]
pub(crate) struct Correlations {
    pub table: Matrix,
    pub share: f64,
}

/// Weighted draws of every label's gain: its score, signed so that more is better.
///
/// Invariant: there is at least one draw, and the weights are positive and sum to 1.
#[derive(Clone, Debug)]
pub(crate) struct GainDraws {
    /// Label after label.
    gains: Vec<f64>,
    weights: Vec<f64>,
    /// If a member models them.
    pub correlations: Option<Arc<Correlations>>,
}

impl GainDraws {
    /// `gain` takes a draw and a label. Only the ratios of the weights matter.
    pub fn new(n_labels: usize, weights: &[f64], gain: impl Fn(usize, usize) -> f64) -> Self {
        let total: f64 = weights.iter().sum();
        let kept = || (0..weights.len()).filter(|&draw| weights[draw] > 0.0);
        let mut gains = Vec::with_capacity(n_labels * weights.len());
        for label in 0..n_labels {
            gains.extend(kept().map(|draw| gain(draw, label)));
        }
        Self {
            gains,
            weights: kept().map(|draw| weights[draw] / total).collect(),
            correlations: None,
        }
    }

    pub fn n_labels(&self) -> usize {
        self.gains.len() / self.weights.len()
    }

    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// One label's gain in each draw.
    pub fn of(&self, label: usize) -> &[f64] {
        &self.gains[label * self.weights.len()..][..self.weights.len()]
    }

    /// The expectation of something that has a value in each draw.
    pub fn expect(&self, values: impl IntoIterator<Item = f64>) -> f64 {
        values.into_iter().zip(&self.weights).map(|(value, weight)| value * weight).sum()
    }

    /// A label's distinct gains, ascending, each with the weight and the number of its draws.
    pub fn distinct(&self, label: usize) -> Vec<(f64, f64, usize)> {
        let mut sorted = Vec::from_iter(self.of(label).iter().zip(&self.weights));
        sorted.sort_by(|a, b| a.0.total_cmp(b.0));
        let runs = sorted.chunk_by(|a, b| a.0 == b.0);
        runs.map(|run| (*run[0].0, run.iter().map(|draw| draw.1).sum(), run.len())).collect()
    }

    /// A label's standard deviation.
    pub fn spread(&self, label: usize) -> f64 {
        let mean = self.mean(label);
        let reach =
            self.of(label).iter().fold(f64::MIN_POSITIVE, |most, it| (it - mean).abs().max(most));
        reach * self.expect(self.of(label).iter().map(|it| ((it - mean) / reach).powi(2))).sqrt()
    }

    pub fn mean(&self, label: usize) -> f64 {
        self.expect(self.of(label).iter().copied())
    }
}
