//! A joint distribution of the labels' outcomes, in the form that decisions search.

/// Weighted draws of every label's gain: its score, signed so that more is better.
///
/// Invariant: there is at least one draw, and the weights are positive and sum to 1.
#[derive(Clone, Debug)]
pub(crate) struct GainDraws {
    /// Label after label.
    gains: Vec<f64>,
    weights: Vec<f64>,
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
        Self { gains, weights: kept().map(|draw| weights[draw] / total).collect() }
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

    pub fn mean(&self, label: usize) -> f64 {
        self.expect(self.of(label).iter().copied())
    }

    /// The least and the greatest gain of any label.
    pub fn range(&self) -> [f64; 2] {
        let widen = |[low, high]: [f64; 2], &gain: &f64| [low.min(gain), high.max(gain)];
        self.gains.iter().fold([f64::INFINITY, f64::NEG_INFINITY], widen)
    }
}
