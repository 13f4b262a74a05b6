//! From a regression's outputs to expected scores and draws, by its residuals on training rows.

use super::conclude;
use crate::evidence::{Evidence, Need, sigmoid};
use crate::outcome::{Draws, ScoreScale};

/// How many a model keeps. A search needs them only for the mean on a logarithmic scale.
pub(super) const RESIDUALS: usize = 128;
pub(super) const SEARCH_RESIDUALS: usize = 24;
/// The share of an expected score that is squeezed into the range instead of cut to it, so that
/// labels beyond one end keep their order.
const SQUEEZED: f64 = 1e-6;

/// They and the outputs are on the modeled scale.
pub(super) struct Residuals {
    pub scale: ScoreScale,
    pub draws: Draws,
}

impl Residuals {
    /// On a logarithmic scale the mean is that of the draws (Duan's smearing estimate). A label
    /// that is newer than the residuals takes those of another.
    pub fn expect(&self, outputs: &[f64], scores: &mut [f64]) {
        let scale = &self.scale;
        for (label, (score, &output)) in scores.iter_mut().zip(outputs).enumerate() {
            let residuals = self.draws.values.rows().zip(&self.draws.weights);
            let outcome = |row: &[f64]| scale.outcome(output + row[label % row.len()]);
            let cut = match scale.is_logarithmic() {
                true => residuals.map(|(row, weight)| weight * outcome(row)).sum(),
                false => scale.bound(output),
            };
            let (low, high) = (scale.forward(scale.low), scale.forward(scale.high));
            let squeezed = scale.back(low + (high - low) * sigmoid((output - low) / (high - low)));
            *score = scale.bound(cut + SQUEEZED * (squeezed - cut));
        }
    }

    pub fn fill(&self, outputs: &[f64], need: Need, evidence: &mut Evidence) {
        let outcomes = &mut evidence.outcomes;
        outcomes.start(outputs.iter().copied());
        self.expect(outputs, &mut outcomes.scores);
        if need != Need::Ranks {
            let cells =
                self.draws.values.rows().flat_map(|row| outputs.iter().zip(row.iter().cycle()));
            outcomes
                .draws
                .extend(cells.map(|(output, residual)| self.scale.outcome(output + residual)));
            outcomes.weights.extend_from_slice(&self.draws.weights);
        }
        conclude(evidence, need, &self.scale, self.draws.weights.len() as f64);
    }
}
