//! The part of a model file that is JSON, as docs/model-file.md specifies it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::data::{Labels, stored};
use crate::features::EncodingAdditions;
use crate::fit::{StoredCalibration, StoredMember};
use crate::methods::Options;

/// The JSON of `Labels` and `Options` is public, and so is fixed too.
#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    /// The release that wrote it.
    pub labelrank: String,
    pub labels: Labels,
    pub encoding: stored::Encoding,
    pub options: Options,
    pub members: Vec<StoredMember>,
    pub n_rows: usize,
    // Must be present, even if null.
    #[serde(deserialize_with = "Deserialize::deserialize")]
    pub calibration: Option<StoredCalibration>,
    pub metadata: BTreeMap<String, String>,
    #[serde(flatten)]
    pub additions: EncodingAdditions,
    /// Whether a blend ranks by each label's chance of being first.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ranks_by_first: bool,
    /// The labels that few rows observed, each with their number.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rare_labels: Vec<(usize, usize)>,
    /// Each new label that borrows a constant, with the label that lends it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub borrowers: Vec<[usize; 2]>,
    /// Whether the body has a correction.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_corrected: bool,
    /// The rows of the forest that tells of ties, if the body has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tie_rows: Option<usize>,
}
