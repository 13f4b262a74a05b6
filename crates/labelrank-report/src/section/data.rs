//! The rows that were tested, and those of separate training data.

use labelrank::Direction;
use labelrank::evaluation::{DataSummary, Report};

use crate::number::{counted, whole};

/// The labels past this many are folded away.
const MAX_OPEN_LABELS: usize = 120;

pub struct Data<'a> {
    /// Its size in one line.
    pub size: String,
    pub facts: Vec<(&'static str, String)>,
    /// Empty unless the test data was separate.
    pub training: Vec<(&'static str, String)>,
    pub labels: Vec<Label<'a>>,
    pub more_labels: Vec<Label<'a>>,
    /// Whether some row leaves out a label, so that each label has its own count.
    pub has_counts: bool,
}

pub struct Label<'a> {
    pub name: &'a str,
    pub rows: String,
}

impl<'a> Data<'a> {
    pub fn new(report: &'a Report) -> Self {
        let data = &report.data;
        let row = if report.is_cross_validation() { "row" } else { "test row" };
        let size = [(data.n_rows, row), (data.n_features, "feature"), (data.labels.len(), "label")];

        let mut facts = rows("Rows tested", data);
        facts.push(("Features", whole(data.n_features)));
        facts.extend(data.direction.map(|direction| match direction {
            Direction::HigherIsBetter => ("Scores", "higher is better".to_owned()),
            Direction::LowerIsBetter => ("Scores", "lower is better".to_owned()),
        }));

        let training = report.training_data.iter().flat_map(|data| rows("Rows trained on", data));
        let labels = data.labels.iter().zip(&data.times_observed);
        let mut labels = labels.map(|(name, &rows)| Label { name, rows: whole(rows) });
        Self {
            size: size.map(|(count, noun)| counted(count, noun)).join(", "),
            facts,
            training: training.collect(),
            labels: labels.by_ref().take(MAX_OPEN_LABELS).collect(),
            more_labels: labels.collect(),
            has_counts: data.times_observed.iter().any(|&rows| rows < data.n_rows),
        }
    }
}

/// The number of rows, and of each kind that occurs.
fn rows(title: &'static str, data: &DataSummary) -> Vec<(&'static str, String)> {
    let counts = [
        (title, data.n_rows),
        ("Complete rankings", data.n_complete),
        ("Complete, with ties", data.n_tied),
        ("Gaps, top-k lists or pairs", data.n_partial),
        ("No preference stated", data.n_unusable),
        ("Groups", data.n_groups.unwrap_or(0)),
    ];
    let occurring = counts.into_iter().filter(|&(_, count)| count > 0);
    occurring.map(|(kind, count)| (kind, whole(count))).collect()
}
