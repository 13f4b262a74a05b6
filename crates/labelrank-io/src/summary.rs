//! How each column was read.

use labelrank::ColumnKind;
use serde::Serialize;

use crate::notice::Reason;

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
    /// It holds what a label cost.
    Cost,
    /// It holds a feature of each case and label.
    Varying,
    /// It says whether a label is available.
    Available,
    /// It describes the labels.
    LabelFeature,
    /// It says how many cases the row stands for.
    Count,
    /// It says whether a run succeeded.
    Status,
    /// It gives the groups whose worths are compared.
    By,
    /// It holds the chance with which a score was logged.
    Propensity,
    /// It holds the time that the features took.
    FeatureTime,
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
    pub n_missing: Option<usize>,
    /// How many levels a category has.
    pub n_levels: Option<usize>,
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
            n_missing: None,
            n_levels: None,
            reason: Some("is not needed".to_owned()),
        }
    }

    /// Gives the column a role, unless it has one.
    pub(crate) fn assign(&mut self, role: Role) {
        if self.role == Role::LeftOut {
            (self.role, self.reason) = (role, None);
        }
    }

    pub(crate) fn leave_out(&mut self, reason: &Reason) {
        (self.role, self.reason) = (Role::LeftOut, Some(reason.phrase().to_string()));
    }
}
