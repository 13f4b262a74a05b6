//! From a regression's outputs to expected scores and draws, by its residuals on training rows.

use borsh::{BorshDeserialize, BorshSerialize};

use super::conclude;
use crate::data::Matrix;
use crate::evidence::{Evidence, Need, sigmoid};
use crate::global::CellLoss;
use crate::outcome::{Draws, ScoreScale};
use crate::training::Training;
use crate::{Result, memory};

/// How many a model keeps. A search needs them only for the mean on a logarithmic scale.
pub(super) const RESIDUALS: usize = 128;
pub(super) const SEARCH_RESIDUALS: usize = 24;
/// The share of an expected score that is squeezed into the range instead of cut to it, so that
/// labels beyond one end keep their order.
const SQUEEZED: f64 = 1e-6;

/// About the factor by which a new row's residuals exceed those of the rows that were fitted.
const OPTIMISM: f64 = 1.3;

/// They and the outputs are on the modeled scale.
pub(super) struct Residuals {
    pub scale: ScoreScale,
    pub draws: Draws,
}

/// The observed scores on the modeled scale, less their mean and over their spread.
pub(super) fn standardized(training: &Training) -> Result<(CellLoss, Standard)> {
    let measured = training.measured()?;
    let values = measured.scores.values().iter().map(|&score| measured.scale.forward(score));
    let known = values.clone().filter(|value| !value.is_nan());
    let count = known.clone().count() as f64;
    let center = known.clone().sum::<f64>() / count;
    let spread = known.map(|value| (value - center).powi(2) / count).sum::<f64>().sqrt();
    let targets = memory::collect(values.map(|x| (x - center) / spread.max(f64::MIN_POSITIVE)))?;
    Ok((CellLoss::Squares(Matrix::new(training.n_labels(), targets)), Standard { center, spread }))
}

#[derive(Clone, Copy, BorshSerialize, BorshDeserialize)]
pub(super) struct Standard {
    center: f64,
    pub spread: f64,
}

impl Standard {
    /// Back to the modeled scale.
    pub fn undo(self, outputs: Vec<f64>) -> Vec<f64> {
        outputs.into_iter().map(|output| self.center + self.spread * output).collect()
    }
}

impl Residuals {
    /// Of a flexible model, which gives `outputs(row)` for a training row.
    pub fn new(
        training: &Training,
        count: usize,
        seed: u64,
        outputs: impl Fn(usize) -> Vec<f64>,
    ) -> Result<Self> {
        let table = training.score_table(seed)?;
        let draws = Draws::new(training, &table, count, |row, scores| {
            let cells = scores.iter_mut().zip(outputs(row));
            cells.for_each(|(score, fitted)| {
                *score = OPTIMISM * (table.scale.forward(*score) - fitted)
            });
        })?;
        Ok(Self { scale: table.scale, draws })
    }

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
