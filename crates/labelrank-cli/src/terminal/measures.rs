//! Measures in their fitting units.

use labelrank::evaluation::{DataSummary, Difference};

use super::{amount, counted, percent};

/// A value of the measure with this name, such as `regret_at_3`.
pub fn value(name: &str, value: f64) -> String {
    let is_any = |words: &[&str]| words.iter().any(|word| name.contains(word));
    if is_any(&["_rate", "gap_closed", "coverage"]) {
        percent(value)
    } else if is_any(&["score", "regret", "distance", "size", "width"]) {
        amount(value)
    } else {
        format!("{value:.3}")
    }
}

pub fn interval(name: &str, ends: Option<[f64; 2]>) -> String {
    let text = |[low, high]: [f64; 2]| format!("{} to {}", value(name, low), value(name, high));
    ends.map(text).unwrap_or_default()
}

/// A difference and its interval. Shares differ by points, since a percentage would read as a
/// relative change.
pub fn difference(name: &str, difference: &Difference) -> [String; 2] {
    let sign = if difference.mean > 0.0 { "+" } else { "" };
    let mean = value(name, difference.mean).replace('%', " pts");
    [format!("{sign}{mean}"), interval(name, difference.interval).replace('%', "")]
}

/// Says how many rows the rank measures leave out, if any.
pub fn left_out(data: &DataSummary) -> Option<String> {
    let rows = counted(data.n_unusable, "row");
    (data.n_unusable > 0)
        .then(|| format!("Rank measures and hit rates leave out {rows} with no preference."))
}
