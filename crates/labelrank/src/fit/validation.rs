//! The loss of guesses for held-out rows, by which settings and blend weights are chosen.
//!
//! Orders are judged by the Brier score of their pairs. Expected scores are judged by two losses
//! that the true means minimize, whatever the tails. The first is the regret of picking by a
//! softmax, made smooth by its entropy: the Bregman divergence of log-sum-exp. It sees the errors
//! that change a pick, and those alone, where squared error sees mostly the failures of labels that
//! nobody would pick. The second is squared error, for the other labels and for the level of a row.
//! In a log, the first takes every label's doubly robust estimate, in which it is linear.

use statrs::statistics::Statistics;

use crate::base::Result;
use crate::data::folds;
use crate::features::{Measured, Split, Training};
use crate::math::Matrix;

/// The softmax's temperature, as a share of the regret of the best fixed label.
const TEMPERATURE: f64 = 0.5;
/// The weight of squared error as a share of the fixed means', beside regret as a share of theirs.
const SQUARES_WEIGHT: f64 = 0.1;
/// A log does not show the best fixed label's regret. It is taken as this share of the error.
const LOG_REGRET: f64 = 0.5;

pub(super) struct Validation {
    pub split: Split,
    /// Each held-out row, with its share of their weight.
    rows: Vec<(usize, f64)>,
    /// What fixed means lose, as regret and as the root of squared error.
    units: [f64; 2],
}

impl Validation {
    /// `None` if there is nothing to hold out.
    pub fn new(training: &Training, seed: u64) -> Result<Option<Self>> {
        let Some(split) = Split::new(training, seed)? else { return Ok(None) };
        let total: f64 = split.tested().map(|row| split.rows.weight(row)).sum();
        let rows = split.tested().map(|row| (row, split.rows.weight(row) / total)).collect();
        let units = split.rows.outcomes.as_ref().map_or([1.0; 2], |it| units(&split.rows, it));
        Ok(Some(Self { split, rows, units }))
    }

    /// Each held-out row's part of the loss.
    pub fn losses(&self, mut guesses: &[f64]) -> Vec<f64> {
        let Split { rows, pairs, .. } = &self.split;
        let of_row = |&(row, weight): &(usize, f64)| {
            let count = if rows.outcomes.is_some() { rows.n_labels() } else { pairs.of(row).len() };
            let own = guesses.split_off(..count).unwrap_or_default();
            let Some(measured) = &rows.outcomes else {
                return weight * own.iter().map(|p| (1.0 - p).powi(2)).sum::<f64>() / count as f64;
            };
            let [regret, error] = self.units;
            let picked =
                measured.guide.as_ref().map_or(&*measured.scores, |guide| &guide.estimates);
            let cells = |table| gains(measured, Matrix::row(table, row), own);
            let smooth =
                smooth_regret(cells(picked).map(|it| it.map(|gain| gain / (TEMPERATURE * regret))));
            weight
                * (TEMPERATURE * smooth + SQUARES_WEIGHT * squares(cells(&measured.scores), error))
        };
        self.rows.iter().map(of_row).collect()
    }

    /// Each held-out row's squared errors, with each label measured in its own spread; `None` for orders.
    /// It sees a signal in quiet labels that a loud one hides from [`losses`](Self::losses).
    pub fn own_errors(&self, guesses: &[f64]) -> Option<Vec<f64>> {
        let Measured { scores, labels, .. } = self.split.rows.outcomes.as_ref()?;
        let variance = |&label: &usize| {
            let cells = scores.rows().map(|row| row[label]).filter(|it| !it.is_nan());
            let variance = Statistics::population_variance(cells.clone());
            // Equal scores differ from their mean by rounding.
            (variance > 1e-20 * cells.mean().powi(2)).then_some((label, variance))
        };
        let variances = Vec::from_iter(labels.iter().filter_map(variance));
        let of_row = |(&(row, weight), own): (&(usize, f64), &[f64])| {
            let errors = variances
                .iter()
                .map(|&(at, variance)| (own[at] - scores.row(row)[at]).powi(2) / variance);
            weight * errors.filter(|it| !it.is_nan()).sum::<f64>()
        };
        Some(self.rows.iter().zip(guesses.chunks_exact(labels.len())).map(of_row).collect())
    }

    /// Each held-out row's unit, and the number of all units.
    pub fn units(&self) -> (Vec<(usize, f64)>, usize) {
        let rows = &self.split.rows;
        let (unit_of, n_units) = folds::units(rows.n_rows(), rows.separable_groups());
        (self.rows.iter().map(|&(row, weight)| (unit_of[row], weight)).collect(), n_units)
    }
}

/// The expected and the true gain of each label that a row observes.
fn gains(
    measured: &Measured,
    found: &[f64],
    expected: &[f64],
) -> impl Iterator<Item = [f64; 2]> + Clone {
    let sign = measured.scale.direction.sign();
    let cells =
        measured.labels.iter().map(move |&label| [sign * expected[label], sign * found[label]]);
    cells.filter(|cell| !cell[1].is_nan())
}

fn units(rows: &Training, measured: &Measured) -> [f64; 2] {
    let (means, range) =
        (measured.scores.column_means(|row| rows.weight(row)), measured.scale.unit());
    let (mut regret, mut error, mut total) = (0.0, 0.0, 0.0);
    for (row, weight) in (0..rows.n_rows()).map(|row| (row, rows.weight(row))) {
        let cells = gains(measured, measured.scores.row(row), &means);
        let best = cells.clone().map(|cell| cell[1]).fold(f64::MIN, f64::max);
        let picked =
            cells.clone().max_by(|a, b| a[0].total_cmp(&b[0])).map_or(best, |cell| cell[1]);
        (regret, error) =
            (regret + weight * (best - picked), error + weight * squares(cells, range));
        total += weight;
    }
    let error = range * (error / total).sqrt().max(1e-12);
    // One label may win every row.
    let regret = if measured.guide.is_some() { LOG_REGRET * error } else { regret / total };
    [regret.max(1e-6 * error), error]
}

/// At a temperature of 1.
fn smooth_regret(cells: impl Iterator<Item = [f64; 2]> + Clone) -> f64 {
    let most =
        cells.clone().fold([f64::MIN; 2], |most, it| [most[0].max(it[0]), most[1].max(it[1])]);
    let (mut sums, mut surprise) = ([0.0; 2], 0.0);
    for [expected, found] in cells.map(|it| [it[0] - most[0], it[1] - most[1]]) {
        let odds = expected.exp();
        (sums, surprise) =
            ([sums[0] + odds, sums[1] + found.exp()], surprise + odds * (found - expected));
    }
    (sums[1] / sums[0]).ln() - surprise / sums[0]
}

/// Of the errors less their mean, and then of that mean. So the differences between labels count
/// most, and a row with one score still counts.
fn squares(cells: impl Iterator<Item = [f64; 2]> + Clone, unit: f64) -> f64 {
    let errors = cells.map(|[expected, found]| (expected - found) / unit);
    let mean = errors.clone().sum::<f64>() / errors.clone().count() as f64;
    errors.map(|error| (error - mean).powi(2)).sum::<f64>() + mean * mean
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rand::RngExt;

    use super::smooth_regret;
    use crate::testing::config;
    use crate::testing::randoms;

    proptest! {
        #![proptest_config(config(40))]

        #[test]
        fn smooth_regret_is_least_at_the_true_means_and_tends_to_the_regret(mut random in randoms()) {
            let mut row = || [(); 4].map(|()| random.random::<f64>().powi(-1).min(30.0));
            let (rows, other) = ([(); 6].map(|()| row()), row());
            let means = [0, 1, 2, 3].map(|at| rows.iter().map(|row| row[at] / 6.0).sum::<f64>());
            let loss = |expected: [f64; 4], heat: f64| {
                let of_row = |row: &[f64; 4]| smooth_regret((0..4).map(|at| [expected[at] / heat, row[at] / heat]));
                heat * rows.iter().map(of_row).sum::<f64>()
            };
            prop_assert!(loss(means, 1.0) <= loss(other, 1.0));
            let pick = (0..4).max_by(|&a, &b| means[a].total_cmp(&means[b])).unwrap();
            let regret: f64 = rows.iter().map(|row| row.iter().copied().fold(0.0, f64::max) - row[pick]).sum();
            prop_assert!((loss(means, 1e-7) - regret).abs() < 1e-4);
        }
    }
}
