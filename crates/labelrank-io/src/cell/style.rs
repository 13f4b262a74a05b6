//! What a model remembers of how one column was written.

use serde::{Deserialize, Serialize};

/// How a column's numbers relate to percentages, which a model holds as 45 for 45%.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scale {
    /// Not known to hold any, so each number counts as it is written or stored. So it is with
    /// every column of a model from version 0.1, which read workbooks and text on two scales.
    #[default]
    Plain,
    /// Written as `45%`, so a bare 45 is the same.
    Points,
    /// Stored as 0.45, as workbooks do, so a bare 0.45 is the same.
    Shares,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Style {
    pub scale: Scale,
    /// Whether `01/02/2024` is in February, if the column has shown that.
    pub day_first: Option<bool>,
}
