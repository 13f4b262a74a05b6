//! How often shortlists and intervals held the truth.

use labelrank::evaluation::Measure;

use super::comparison::{mean, row};
use crate::chart::{Intervals, Row};
use crate::lineup::{Entry, Lineup};
use crate::number;

struct Promise {
    title: &'static str,
    caption: &'static str,
    coverage: Measure,
    size: Measure,
    columns: &'static [&'static str],
}

const PROMISES: [Promise; 3] = [
    Promise {
        title: "Shortlists",
        caption: "How often the shortlist held a truly best label, and its mean size.",
        coverage: Measure::ShortlistCoverage,
        size: Measure::ShortlistSize,
        columns: &["Method", "Coverage", "Size in labels"],
    },
    Promise {
        title: "Rank intervals",
        caption: "How often a label's interval held its true rank, and its mean width.",
        coverage: Measure::IntervalCoverage,
        size: Measure::IntervalWidth,
        columns: &["Method", "Coverage", "Width in ranks"],
    },
    Promise {
        title: "Score intervals",
        caption: "How often a label's interval held its true score, and its mean width.",
        coverage: Measure::ScoreCoverage,
        size: Measure::ScoreIntervalWidth,
        columns: &["Method", "Coverage", "Width"],
    },
];

pub struct Coverage {
    /// The level that was asked for; `None` if the methods have different ones.
    pub level: Option<String>,
    pub charts: Vec<Intervals>,
    /// The promises that no tested row could check.
    pub unchecked: Vec<&'static str>,
}

impl Coverage {
    /// `None` if no method was calibrated.
    pub fn new(lineup: &Lineup) -> Option<Self> {
        let mut levels = lineup.report.evaluation.methods.iter().filter_map(|one| one.confidence);
        let first = levels.next()?;
        let level = levels.all(|level| level == first).then_some(first);
        let (mut charts, mut unchecked) = (Vec::new(), Vec::new());
        let expects_scores = lineup.entries.iter().any(|it| !it.main().score_bands.is_empty());
        let is_made = |it: &Promise| expects_scores || it.coverage != Measure::ScoreCoverage;
        for promise in PROMISES.into_iter().filter(is_made) {
            let (coverage, size) = (lineup.measure(promise.coverage), lineup.measure(promise.size));
            let row = |entry: &Entry| {
                let size = mean(entry.main().metric_of(promise.size)?, &size);
                Some(row(entry, entry.main().metric_of(promise.coverage)?, &coverage, size))
            };
            let rows: Vec<Row> = lineup.entries.iter().filter_map(row).collect();
            let heading = (promise.title.into(), promise.caption.into());
            if rows.is_empty() {
                unchecked.push(promise.title);
            } else {
                charts.push(Intervals::new(
                    heading,
                    promise.columns,
                    rows,
                    coverage.format,
                    level,
                    1.0,
                ));
            }
        }
        Some(Self { level: level.map(number::share), charts, unchecked })
    }
}
