//! Whether a method beats the baseline on one measure.

use serde::Serialize;

use super::measures::Measure;

/// How a method compares with the better baseline on one measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// The whole interval of the difference is in its favor, and a tau is clearly above 0. With
    /// several methods, the intervals are widened to hold for all at once with a chance of 95%.
    Better,
    /// Neither is clear.
    Unclear,
    /// The whole interval is against it.
    Worse,
    /// The log hardly has the picks of the method or of the baseline, and cannot tell.
    Unknown,
}

/// The first of these that was measured decides a method's verdict.
pub(super) const DECIDING: [Measure; 3] =
    [Measure::Regret(1), Measure::MeanScore(1), Measure::KendallTau];

/// Judges by the intervals of a method's own mean and of its difference. `sign` is 1 if more is better.
pub(super) fn judge(
    measure: Measure,
    sign: f64,
    own: Option<[f64; 2]>,
    difference: Option<[f64; 2]>,
) -> Verdict {
    // Leaving a row out tips a balanced baseline against it, to a tau that guessing would beat.
    let beats_guessing = measure != Measure::KendallTau || own.is_some_and(|[low, _]| low > 0.0);
    match difference.map(|ends| ends.map(|end| sign * end)) {
        Some([a, b]) if a.min(b) > 0.0 && beats_guessing => Verdict::Better,
        Some([a, b]) if a.max(b) < 0.0 => Verdict::Worse,
        _ => Verdict::Unclear,
    }
}
