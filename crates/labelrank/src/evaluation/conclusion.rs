//! Whether the features help, said plainly.

use super::HoldOut;
use super::estimate::{Difference, Metric};
use super::measures::{Measure, Unit};
use super::report::{MethodResult, best};
use super::verdict::{DECIDING, Verdict};
use crate::data::Direction;

/// A metric that has a baseline to compare with.
struct Contest<'a> {
    metric: &'a Metric,
    difference: &'a Difference,
}

impl<'a> Contest<'a> {
    /// The contest that decides the verdict comes first.
    fn all(metrics: &'a [Metric]) -> impl Iterator<Item = Self> {
        DECIDING.into_iter().filter_map(|measure| {
            let metric = metrics.iter().find(|metric| metric.measure == measure)?;
            Some(Self { metric, difference: metric.difference.as_ref()? })
        })
    }

    fn describe(&self) -> String {
        let Difference { baseline, mean, interval, .. } = self.difference;
        let largest = self.metric.mean.abs().max((self.metric.mean - mean).abs());
        let digits = if self.metric.measure.unit() != Unit::Score || largest == 0.0 {
            3
        } else {
            (2.0 - largest.log10().floor()).clamp(0.0, 12.0) as usize
        };
        let interval = interval.map_or_else(String::new, |[low, high]| {
            format!(", 95% interval {low:+.digits$} to {high:+.digits$}")
        });
        let title = match self.metric.measure {
            Measure::Regret(1) => "the regret of its first pick".to_owned(),
            Measure::MeanScore(1) => "the estimated mean score of its first pick".to_owned(),
            measure => format!("its {}", measure.title()),
        };
        let (own, other) = (self.metric.mean, self.metric.mean - mean);
        format!(
            "{title} is {own:.digits$} against {other:.digits$} for {baseline} (difference {mean:+.digits$}{interval})"
        )
    }
}

pub(super) fn verdict(metrics: &[Metric]) -> Option<Verdict> {
    Contest::all(metrics)
        .next()
        .map(|contest| contest.difference.verdict)
        .filter(|&it| it != Verdict::Unknown)
}

/// Sums up the best method at the least share of deleted labels.
pub(super) fn conclusion(
    results: &[MethodResult],
    direction: Option<Direction>,
    hold_out: HoldOut,
) -> String {
    let Some((result, contest)) = best(results, direction, |result| !result.is_baseline)
        .and_then(|result| Some((result, Contest::all(&result.metrics).next()?)))
    else {
        return "Only the baseline was evaluated.".into();
    };
    let (method, mut figures) = (&result.method, contest.describe());
    let n_methods = results.iter().filter(|it| !it.is_baseline && it.drop == result.drop).count();
    let excludes_zero = contest.difference.interval.is_some_and(|[low, high]| low * high > 0.0);
    if n_methods > 1 && excludes_zero && contest.difference.verdict == Verdict::Unclear {
        figures += &format!(", which for the best of {n_methods} methods may be luck");
    }
    // With scores the first pick decides, and the whole order may point the other way.
    // A method that learned the scores did not aim at the whole order.
    let learned_order = result.metric_of(Measure::ScoreError).is_none();
    let order = Contest::all(&result.metrics)
        .skip(1)
        .find(|it| learned_order && it.metric.measure == Measure::KendallTau);
    let order = order.map(|order| (order.difference.verdict, order.describe()));
    let features = match hold_out {
        HoldOut::Cases => "The features",
        HoldOut::Results => "A case's own results",
        HoldOut::Labels => "Among unseen labels, the descriptions",
    };
    let both = |answer: &str, order: String| {
        format!("{features} help with {answer}: for {method}, {figures}, while {order}.")
    };
    let verdicts =
        result.decisions.iter().filter_map(|it| Some(it.headline()?.difference.as_ref()?.verdict));
    let (n_won, n_all) =
        (verdicts.filter(|&it| it == Verdict::Better).count(), result.decisions.len());
    let errors = result.metric_of(Measure::ScoreError).filter(|_| hold_out == HoldOut::Results);
    let errors =
        errors.and_then(|metric| Some(Contest { metric, difference: metric.difference.as_ref()? }));
    if let Some(errors) = errors.filter(|it| {
        it.difference.verdict == Verdict::Better && contest.difference.verdict == Verdict::Unclear
    }) {
        return both(
            "the scores to expect, but not measurably with the first pick",
            errors.describe(),
        );
    }
    match (contest.difference.verdict, order) {
        (Verdict::Unknown, _) => format!(
            "The log cannot tell whether {method} beats the baseline: it hardly ever has the picks of {} for such cases. Log some picks at random, and check any chances that were given.",
            if contest.metric.is_told() { "the baseline" } else { method }
        ),
        (Verdict::Unclear | Verdict::Worse, _) if 2 * n_won > n_all => format!(
            "{features} help with {n_won} of {n_all} decisions, but not with the first pick alone: for {method}, {figures}."
        ),
        (Verdict::Better, Some((Verdict::Worse, order))) => {
            both("the first pick, but the whole order is worse", order)
        }
        (Verdict::Unclear, Some((Verdict::Better, order))) => {
            both("the whole order, but not measurably with the first pick", order)
        }
        (Verdict::Worse, Some((Verdict::Better, order))) => {
            both("the whole order, but the first pick is worse", order)
        }
        (Verdict::Better, _) => {
            format!("{features} help: {method} beats the baseline, and {figures}.")
        }
        (Verdict::Unclear, _) => format!(
            "{features} do not help measurably: {method} is not clearly better than the baseline or a guess, as {figures}."
        ),
        (Verdict::Worse, _) => {
            format!("{features} do not help: {method} is worse than the baseline, as {figures}.")
        }
    }
}
