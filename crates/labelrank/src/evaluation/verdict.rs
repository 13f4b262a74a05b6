//! Whether the features help, said plainly.

use serde::Serialize;

use super::estimate::{Difference, Metric};
use super::measures::Measure;
use super::report::MethodResult;

/// How a method compares with the better baseline: on the regret of its first pick where there
/// are scores, and on Kendall's tau otherwise.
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
        let measures = [
            (Measure::Regret(1), "the regret of its first pick", -1.0),
            (Measure::KendallTau, "its Kendall tau", 1.0),
        ];
        measures.into_iter().filter_map(|(measure, title, sign)| {
            let metric = metrics.iter().find(|metric| metric.name == measure.name())?;
            Some(Self { title, sign, metric, difference: metric.difference.as_ref()? })
        })
    }

    fn verdict(&self) -> Verdict {
        // Leaving a row out tips a balanced baseline against it, to a tau that guessing would beat.
        let beats_guessing =
            self.sign < 0.0 || self.metric.interval.is_some_and(|[low, _]| low > 0.0);
        match self.difference.interval.map(|ends| ends.map(|end| self.sign * end)) {
            Some([a, b]) if a.min(b) > 0.0 && beats_guessing => Verdict::Better,
            Some([a, b]) if a.max(b) < 0.0 => Verdict::Worse,
            _ => Verdict::Unclear,
        }
    }

    fn describe(&self) -> String {
        let Difference { baseline, mean, interval } = self.difference;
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
    Contest::all(metrics).next().map(|contest| contest.verdict())
}

/// Sums up the best method at the least share of deleted labels.
pub(super) fn conclusion(results: &[MethodResult]) -> String {
    let least = results.iter().map(|result| result.drop).fold(1.0, f64::min);
    let contests = results
        .iter()
        .filter(|result| result.drop == least)
        .filter_map(|result| Some((result, Contest::all(&result.metrics).next()?)));
    let Some((result, contest)) = contests
        .min_by(|a, b| (b.1.sign * b.1.metric.mean).total_cmp(&(a.1.sign * a.1.metric.mean)))
    else {
        return "Only the baseline was evaluated.".into();
    };
    let (method, figures) = (&result.method, contest.describe());
    let ranks_better =
        Contest::all(&result.metrics).skip(1).find(|other| other.verdict() == Verdict::Better);
    match (contest.verdict(), ranks_better) {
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
