//! The log loss of the chances of being first.

use crate::base::{Error, Result};
use crate::data::{Dataset, Observation};

/// One sure mistake must not make the mean infinite.
const LEAST_CHANCE: f64 = 1e-12;

/// Minus the logarithm of the share of the observed labels' chances that falls on those which
/// nothing beats. `None` if the row states no preference.
pub(super) fn of_row(truth: Observation, first: &[f64]) -> Option<f64> {
    let sum = |highest: u16| -> f64 {
        let wanted = truth.spans.iter().zip(first).filter(|it| (1..=highest).contains(&it.0.lo));
        wanted.map(|it| it.1.max(LEAST_CHANCE)).sum()
    };
    (truth.n_pairs() > 0).then(|| (sum(u16::MAX) / sum(1)).ln())
}

/// The weighted mean log loss, given each label's chance of being first, row after row.
pub fn log_loss(truth: &Dataset, chances: &[f64]) -> Result<f64> {
    let (n_rows, n_labels) = (truth.n_rows(), truth.labels().count());
    if chances.len() != n_rows * n_labels || chances.iter().any(|it| !(0.0..=1.0).contains(it)) {
        return Err(Error::Data(format!(
            "the predictions must be chances from 0 to 1, for the truth's {n_rows} rows of {n_labels} labels"
        )));
    }
    super::tau_x::weighted_mean(truth, |row, seen| {
        of_row(seen, &chances[row * n_labels..][..n_labels])
    })
}
