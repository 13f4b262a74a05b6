//! Emond and Mason's tau-x, for predictions that may tie.

use crate::base::{Error, Result};
use crate::data::{Dataset, Observation, TiedRanks};

/// The mean over the pairs that the truth orders or ties: 1 where both say the same, -1 where
/// they are opposite, and 0 where only one ties. `None` if there is no such pair.
pub(super) fn of_row(truth: Observation, ranks: &[u16]) -> Option<f64> {
    let (mut sum, mut count) = (0, 0);
    for (a, b) in (0..ranks.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let said = i32::from(truth.beats(a, b)) - i32::from(truth.beats(b, a));
        if said != 0 || truth.ties(a, b) {
            (sum, count) = (sum + 1 - (said - ranks[b].cmp(&ranks[a]) as i32).abs(), count + 1);
        }
    }
    (count > 0).then(|| f64::from(sum) / f64::from(count))
}

/// The weighted mean tau-x of one prediction for each row of `truth`.
pub fn tau_x(truth: &Dataset, predictions: &[TiedRanks]) -> Result<f64> {
    let (n_rows, n_labels) = (truth.n_rows(), truth.labels().count());
    if predictions.len() != n_rows || predictions.iter().any(|ranks| ranks.0.len() != n_labels) {
        return Err(Error::Data(format!(
            "the predictions must have the truth's {n_rows} rows of {n_labels} labels"
        )));
    }
    weighted_mean(truth, |row, seen| of_row(seen, &predictions[row].0))
}

/// Over the rows that have a value.
pub(super) fn weighted_mean(
    truth: &Dataset,
    of_row: impl Fn(usize, Observation) -> Option<f64>,
) -> Result<f64> {
    let (mut sum, mut total) = (0.0, 0.0);
    for (row, seen) in truth.observations().rows().enumerate() {
        if let Some(value) = of_row(row, seen) {
            (sum, total) = (sum + truth.weight(row) * value, total + truth.weight(row));
        }
    }
    if total > 0.0 { Ok(sum / total) } else { Err(crate::features::no_usable_row()) }
}
