//! Whether the features help, said plainly.

use serde::Serialize;

use super::estimate::{Difference, Metric};
use super::measures::Measure;
use super::report::MethodResult;

/// How a method compares with the better baseline on one measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// The whole 95% interval of the difference is in its favor, and a tau is clearly above 0.
    Better,
    /// Neither is clear.
    Unclear,
    /// The whole interval is against it.
    Worse,
}

/// The measure, its title and its sign. The first that was measured decides the verdict.
const CONTESTED: [(Measure, &str, f64); 2] = [
    (Measure::Regret(1), "the regret of its first pick", -1.0),
    (Measure::KendallTau, "its Kendall tau", 1.0),
];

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

/// The best of some of the results, at the least share of deleted labels.
pub(super) fn best(
    results: &[MethodResult],
    among: fn(&MethodResult) -> bool,
) -> Option<&MethodResult> {
    let least = results.iter().map(|result| result.drop).fold(1.0, f64::min);
    let loss = |result: &MethodResult| {
        CONTESTED
            .iter()
            .find_map(|(measure, _, sign)| Some(-sign * result.metric(&measure.name())?.mean))
    };
    let candidates = results.iter().filter(|result| result.drop == least && among(result));
    let losses = candidates.filter_map(|result| Some((result, loss(result)?)));
    losses.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(result, _)| result)
}

/// A metric that has a baseline to compare with.
struct Contest<'a> {
    title: &'static str,
    sign: f64,
    metric: &'a Metric,
    difference: &'a Difference,
}

impl<'a> Contest<'a> {
    /// The contest that decides the verdict comes first.
    fn all(metrics: &'a [Metric]) -> impl Iterator<Item = Self> {
        CONTESTED.into_iter().filter_map(|(measure, title, sign)| {
            let metric = metrics.iter().find(|metric| metric.name == measure.name())?;
            Some(Self { title, sign, metric, difference: metric.difference.as_ref()? })
        })
    }

    fn describe(&self) -> String {
        let Difference { baseline, mean, interval, .. } = self.difference;
        let largest = self.metric.mean.abs().max((self.metric.mean - mean).abs());
        let digits = if self.sign > 0.0 || largest == 0.0 {
            3
        } else {
            (2.0 - largest.log10().floor()).clamp(0.0, 12.0) as usize
        };
        let interval = interval.map_or_else(String::new, |[low, high]| {
            format!(", 95% interval {low:+.digits$} to {high:+.digits$}")
        });
        let (title, own, other) = (self.title, self.metric.mean, self.metric.mean - mean);
        format!(
            "{title} is {own:.digits$} against {other:.digits$} for {baseline} (difference {mean:+.digits$}{interval})"
        )
    }
}

pub(super) fn of(metrics: &[Metric]) -> Option<Verdict> {
    Contest::all(metrics).next().map(|contest| contest.difference.verdict)
}

/// Sums up the best method at the least share of deleted labels.
pub(super) fn conclusion(results: &[MethodResult]) -> String {
    let Some((result, contest)) = best(results, |result| !result.is_baseline)
        .and_then(|result| Some((result, Contest::all(&result.metrics).next()?)))
    else {
        return "Only the baseline was evaluated.".into();
    };
    let (method, figures) = (&result.method, contest.describe());
    let ranks_better = Contest::all(&result.metrics)
        .skip(1)
        .find(|other| other.difference.verdict == Verdict::Better);
    match (contest.difference.verdict, ranks_better) {
        (Verdict::Better, _) => {
            format!("The features help: {method} beats the baseline, and {figures}.")
        }
        (_, Some(order)) => format!(
            "The features help with the whole order, but not measurably with the first pick: for {method}, {figures}, while {}.",
            order.describe()
        ),
        (Verdict::Unclear, _) => format!(
            "The features do not help measurably: {method} is not clearly better than the baseline or a guess, as {figures}."
        ),
        (Verdict::Worse, _) => {
            format!("The features do not help: {method} is worse than the baseline, as {figures}.")
        }
    }
}
