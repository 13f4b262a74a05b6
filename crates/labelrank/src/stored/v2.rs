//! What format 2 adds to the header, as docs/model-file.md specifies it.

use serde::{Deserialize, Serialize};

use super::v1;

/// A model that has none of these, and no other new record, is written as format 1.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Additions {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub varying: Option<v1::Encoding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label_features: Option<Descriptions>,
    /// Whether a blend ranks by each label's chance of being first.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ranks_by_first: bool,
    /// The columns in the order of their coordinates.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub layout: Vec<usize>,
    /// Whether the body starts with a sparse encoding.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub sparse: bool,
    /// The labels that few rows observed, each with their number.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rare_labels: Vec<(usize, usize)>,
    /// The rows of the forest that tells of ties, if the body has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tie_rows: Option<usize>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Descriptions {
    pub columns: Vec<v1::Column>,
    /// Label after label; null where missing.
    pub values: Vec<Option<f64>>,
    pub encoding: v1::Encoding,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    #[serde(flatten)]
    pub common: v1::Header,
    #[serde(flatten)]
    pub additions: Additions,
}

impl Additions {
    pub fn is_empty(&self) -> bool {
        serde_json::json!(self) == serde_json::json!({})
    }
}
