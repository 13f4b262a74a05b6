//! The methods against the baseline.

use labelrank::evaluation::{Difference, Measure, Metric};

use crate::chart::{Figure, Intervals, Row};
use crate::lineup::{Entry, Lineup};
use crate::measure::ShownMeasure;

/// The measure that decides the conclusion comes first.
const HEADLINES: [(Measure, &str); 4] = [
    (
        Measure::Regret(1),
        "How far its score is from the best label's. Lower is better; 0 is perfect.",
    ),
    (Measure::MeanScore(1), "Estimated from the log, whose rows lack most scores."),
    (
        Measure::KendallTau,
        "How well the whole order agrees with the truth: 1 is perfect, 0 is chance.",
    ),
    (Measure::HitRate(1), "How often the label ranked first is truly a best one."),
];

pub fn comparisons(lineup: &Lineup) -> Vec<Intervals> {
    let chart = |(measure, caption): (Measure, &str)| {
        let shown = lineup.measure(measure);
        let rows = lineup.entries.iter().filter_map(|entry| {
            let metric = entry.main().metric_of(measure)?;
            let difference = metric.difference.as_ref().map(|one| difference(one, &shown));
            let baseline = || Figure { text: "baseline".to_owned(), ..Figure::default() };
            Some(row(entry, metric, &shown, difference.unwrap_or_else(baseline)))
        });
        let rows: Vec<Row> = rows.collect();
        let better_baseline = lineup.entries.iter().find_map(|entry| {
            let metric = entry.main().metric_of(measure)?;
            Some(metric.mean - metric.difference.as_ref()?.mean)
        });
        let (heading, columns) =
            ((measure.title(), caption.into()), &["Method", "Mean", "Difference"]);
        (!rows.is_empty())
            .then(|| Intervals::new(heading, columns, rows, shown.format, better_baseline, 0.0))
    };
    let has_regret =
        lineup.entries.iter().any(|it| it.main().metric_of(Measure::Regret(1)).is_some());
    HEADLINES
        .into_iter()
        .filter(|it| !has_regret || it.0 != Measure::MeanScore(1))
        .filter_map(chart)
        .collect()
}

/// An entry's mean with its interval, and one more figure beside it.
pub(super) fn row(entry: &Entry, metric: &Metric, measure: &ShownMeasure, other: Figure) -> Row {
    Row {
        name: entry.name.clone(),
        style: entry.style,
        value: metric.mean,
        interval: metric.interval,
        figures: vec![mean(metric, measure), other],
    }
}

pub(super) fn mean(metric: &Metric, measure: &ShownMeasure) -> Figure {
    let text = measure.format.plain(metric.mean);
    Figure { text, detail: measure.interval(metric), verdict: None }
}

pub(super) fn difference(difference: &Difference, measure: &ShownMeasure) -> Figure {
    // Points, since a percentage would read as a relative change.
    let signed = |value| measure.format.signed(value).replace('%', "");
    let is_same = difference.interval == Some([0.0, 0.0]);
    let verdict = if is_same { "same".to_owned() } else { difference.verdict.to_string() };
    Figure {
        text: measure.format.signed(difference.mean).replace('%', " pts"),
        detail: difference.interval.map(|ends| ends.map(signed).join(" to ")).unwrap_or_default(),
        verdict: Some(verdict),
    }
}
