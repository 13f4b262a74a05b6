//! How a table was read, and what it holds.

use labelrank::{ColumnKind, Dataset, Shape};
use serde::Serialize;

/// What a column is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Role {
    /// Predictions depend on it.
    Feature,
    /// It holds rankings, ranks, scores or choices.
    Target,
    /// It names the case.
    Id,
    /// It names the label in a long table.
    Label,
    /// It keeps rows together in cross-validation.
    Group,
    /// It gives the fold.
    Fold,
    /// It gives the row's weight.
    Weight,
    /// It is not used.
    LeftOut,
}

/// How one column was read.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ColumnSummary {
    /// The name in the header.
    pub name: String,
    /// The file that has it.
    pub file: String,
    /// What it is for.
    pub role: Role,
    /// A feature's kind.
    pub kind: Option<ColumnKind>,
    /// How many cases lack a feature's value.
    pub missing: Option<usize>,
    /// How many levels a category has.
    pub levels: Option<usize>,
    /// Why it is left out, as the rest of a sentence that starts with "it".
    pub reason: Option<String>,
}

impl ColumnSummary {
    pub(crate) fn unused(name: &str, file: &str) -> Self {
        Self {
            name: name.to_owned(),
            file: file.to_owned(),
            role: Role::LeftOut,
            kind: None,
            missing: None,
            levels: None,
            reason: Some("is not needed".to_owned()),
        }
    }

    /// Gives the column a role, unless it has one.
    pub(crate) fn assign(&mut self, role: Role) {
        if self.role == Role::LeftOut {
            (self.role, self.reason) = (role, None);
        }
    }

    pub(crate) fn leave_out(&mut self, reason: &str) {
        (self.role, self.reason) = (Role::LeftOut, Some(reason.to_owned()));
    }
}

/// How often a label was observed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LabelSummary {
    /// The label's name.
    pub name: String,
    /// The rows that name it or give it a number.
    pub observed: usize,
}

/// The rows by how much of a ranking they give. Each row counts once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RowCounts {
    /// Every label has a rank of its own.
    pub complete: usize,
    /// Every label was observed, and some tie.
    pub tied: usize,
    /// Rankings with gaps, top-k lists and loose pairs.
    pub partial: usize,
    /// The row states no preference, or has a weight of 0.
    pub unusable: usize,
}

/// What a data set holds.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The number of cases.
    pub rows: usize,
    /// The same by shape.
    pub shapes: RowCounts,
    /// The labels, in order.
    pub labels: Vec<LabelSummary>,
}

impl Summary {
    /// Counts the rows and labels of a data set.
    pub fn of(dataset: &Dataset) -> Self {
        let names = dataset.labels().names().iter();
        let mut labels: Vec<_> =
            names.map(|name| LabelSummary { name: name.clone(), observed: 0 }).collect();
        let mut shapes = RowCounts::default();
        for (index, row) in dataset.observations().rows().enumerate() {
            *match row.shape() {
                _ if !dataset.is_usable(index) => &mut shapes.unusable,
                Shape::Complete => &mut shapes.complete,
                Shape::Tied => &mut shapes.tied,
                _ => &mut shapes.partial,
            } += 1;
            for (label, summary) in labels.iter_mut().enumerate() {
                summary.observed += usize::from(row.lists(label));
            }
        }
        Self { rows: dataset.n_rows(), shapes, labels }
    }
}
