//! Measures in their fitting units.

use labelrank::evaluation::{DataSummary, Difference, Measure, Metric, Unit};

use super::{amount, counted, percent};

pub fn value(measure: Measure, value: f64) -> String {
    match measure.unit() {
        Unit::Coefficient => format!("{value:.3}"),
        Unit::Share => percent(value),
        _ => amount(value),
    }
}

/// A question mark follows one that a log cannot tell.
pub fn mean(metric: &Metric) -> String {
    value(metric.measure, metric.mean) + if metric.is_told() { "" } else { "?" }
}

pub fn interval(measure: Measure, ends: Option<[f64; 2]>) -> String {
    let text =
        |[low, high]: [f64; 2]| format!("{} to {}", value(measure, low), value(measure, high));
    ends.map(text).unwrap_or_default()
}

/// A difference and its interval. Shares differ by points, since a percentage would read as a
/// relative change.
pub fn difference(measure: Measure, difference: &Difference) -> [String; 2] {
    let sign = if difference.mean > 0.0 { "+" } else { "" };
    let mean = value(measure, difference.mean).replace('%', " pts");
    [format!("{sign}{mean}"), interval(measure, difference.interval).replace('%', "")]
}

/// Says how many rows the rank measures leave out, if any.
pub fn left_out(data: &DataSummary) -> Option<String> {
    let rows = counted(data.n_unusable, "row");
    (data.n_unusable > 0)
        .then(|| format!("Rank measures and hit rates leave out {rows} with no preference."))
}
