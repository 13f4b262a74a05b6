//! A forecast's draws, given the results that a case has so far.
//!
//! The gains are taken as jointly Gaussian. Draws are few beside the pairs of labels, so each
//! correlation is shrunk towards the mean of all, and part of the variance that it explains is kept.

use std::sync::Arc;

use crate::forecast::{Correlations, GainDraws};
use crate::math::{Matrix, spread_evenly};

/// A result counts as at most so many standard deviations from its forecast.
const MAX_SURPRISE: f64 = 3.0;
/// Labels that always move together leave no variance to divide by.
const LEAST_VARIANCE: f64 = 1e-3;

/// Where a member models the correlations, so much of the explained variance is kept.
const MODELED_KEPT: f64 = 0.1;

/// The share of each correlation that is replaced by their mean, unless a member models them.
pub(super) fn shrinkage(n_labels: usize) -> f64 {
    0.4 * n_labels as f64 / (n_labels + 12) as f64
}

pub(crate) struct Posterior {
    /// Each label's gain, if it was tried.
    pub results: Vec<Option<f64>>,
    /// Each label's mean and standard deviation.
    moments: Vec<[f64; 2]>,
    median_spread: f64,
    /// The distinct gains of all labels, ascending.
    gains: Vec<f64>,
    /// The standardized draws, before any result and after all of them.
    prior: GainDraws,
    pub(super) scores: Matrix,
    mean_correlation: f64,
    modeled: Option<Arc<Correlations>>,
    /// For each result, its column of the covariance's Cholesky factor.
    factor: Vec<Vec<f64>>,
}

impl Posterior {
    pub fn new(draws: &GainDraws) -> Self {
        let (labels, weights) = (0..draws.n_labels(), draws.weights());
        let mut gains = Vec::from_iter(labels.clone().flat_map(|it| draws.of(it)).copied());
        gains.sort_unstable_by(f64::total_cmp);
        gains.dedup();
        let range = gains[gains.len() - 1] - gains[0];
        let moments = Vec::from_iter(labels.clone().map(|label| {
            let mean = draws.mean(label);
            let squares = draws.of(label).iter().map(|gain| ((gain - mean) / range).powi(2));
            let share = draws.expect(squares).sqrt();
            [mean, if range > 0.0 && share > 1e-9 { share * range } else { 0.0 }]
        }));
        let prior = GainDraws::new(labels.len(), weights, |draw, label| match moments[label] {
            [_, 0.0] => 0.0,
            [mean, spread] => (draws.of(label)[draw] - mean) / spread,
        });
        let mut spreads = Vec::from_iter(moments.iter().map(|it| it[1]).filter(|&it| it > 0.0));
        spreads.sort_unstable_by(f64::total_cmp);
        // The variance of a sum is the sum of all correlations, those on the diagonal included.
        let sums =
            (0..weights.len()).map(|draw| labels.clone().map(|it| prior.of(it)[draw]).sum::<f64>());
        let n_varying = spreads.len() as f64;
        let off_diagonal = draws.expect(sums.map(|sum| sum * sum)) - n_varying;
        Self {
            results: vec![None; labels.len()],
            moments,
            median_spread: spreads.get(spreads.len() / 2).copied().unwrap_or(0.0),
            gains,
            scores: Matrix::new(
                weights.len(),
                labels.flat_map(|it| prior.of(it)).copied().collect(),
            ),
            prior,
            mean_correlation: (off_diagonal / (n_varying * (n_varying - 1.0)).max(1.0))
                .clamp(0.0, 1.0),
            factor: Vec::new(),
            modeled: draws.correlations.clone(),
        }
    }

    /// Conditions on the gain of a label that was not tried before. Each draw moves as the mean
    /// would if it had been the forecast (Matheron's rule).
    pub fn enter(&mut self, tried: usize, gain: f64) {
        self.results[tried] = Some(gain);
        let [mean, spread] = self.moments[tried];
        if spread == 0.0 {
            return;
        }
        let covariance = |label: usize| {
            self.correlation(label, tried)
                - self.factor.iter().map(|it| it[label] * it[tried]).sum::<f64>()
        };
        // A label whose draws hardly vary gets noise up to the median variance, or it would move the rest far.
        let noise = ((self.median_spread / spread).powi(2) - 1.0).max(0.0);
        let root = (covariance(tried) + noise).max(LEAST_VARIANCE).sqrt();
        let column = Vec::from_iter((0..self.results.len()).map(|label| covariance(label) / root));
        let found = ((gain - mean) / spread).clamp(-MAX_SURPRISE, MAX_SURPRISE);
        let surprises = Vec::from_iter(self.scores.row(tried).iter().map(|it| (found - it) / root));
        for (scores, slope) in self.scores.rows_mut().zip(&column) {
            scores.iter_mut().zip(&surprises).for_each(|(score, it)| *score += slope * it);
        }
        self.factor.push(column);
    }

    fn correlation(&self, a: usize, b: usize) -> f64 {
        if a == b {
            return 1.0;
        }
        let sample =
            self.prior.expect(self.prior.of(a).iter().zip(self.prior.of(b)).map(|(a, b)| a * b));
        match &self.modeled {
            Some(modeled) => {
                sample
                    + modeled.share.max(shrinkage(self.results.len()))
                        * (modeled.table.row(a)[b] - sample)
            }
            None => sample + shrinkage(self.results.len()) * (self.mean_correlation - sample),
        }
    }

    /// The intercept and slope that turn a label's standardized draws into gains of the right variance.
    fn line(&self, label: usize) -> [f64; 2] {
        let ([mean, spread], scores) = (self.moments[label], self.scores.row(label));
        let center = self.prior.expect(scores.iter().copied());
        let found = self.prior.expect(scores.iter().map(|it| (it - center).powi(2)));
        let explained: f64 = self.factor.iter().map(|it| it[label].powi(2)).sum();
        let kept =
            if self.modeled.is_some() { MODELED_KEPT } else { 2.0 * shrinkage(self.results.len()) };
        let wanted = 1.0 - (1.0 - kept) * explained.min(1.0);
        let stretch = (wanted / found.max(LEAST_VARIANCE)).sqrt();
        [mean + spread * center * (1.0 - stretch), spread * stretch]
    }

    /// The best gain so far, or minus infinity.
    pub fn best(&self) -> f64 {
        self.results.iter().flatten().copied().fold(f64::NEG_INFINITY, f64::max)
    }

    /// A moved draw becomes one of the two known gains around it, the nearer the more often. So
    /// grades stay grades, and no run ends between the cutoff and a failure's penalty.
    pub fn draws(&self) -> GainDraws {
        let lines = Vec::from_iter((0..self.results.len()).map(|label| self.line(label)));
        let known = |draw: usize, label: usize| {
            let moved = lines[label][0] + lines[label][1] * self.scores.row(label)[draw];
            let above = self.gains.partition_point(|&it| it <= moved);
            let [low, high] =
                [above.saturating_sub(1), above.min(self.gains.len() - 1)].map(|at| self.gains[at]);
            if moved - low > spread_evenly(0.5, draw) * (high - low) { high } else { low }
        };
        GainDraws::new(self.results.len(), self.prior.weights(), |draw, label| {
            self.results[label].unwrap_or_else(|| known(draw, label))
        })
    }
}
