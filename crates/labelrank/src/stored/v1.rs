//! The shared records of format 1, as docs/model-file.md specifies them. They are frozen: a change
//! is a new record. Each learner's own record is in its module.

use std::collections::BTreeMap;

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};

use super::{Choice, List};
use crate::{Aggregate, ColumnKind, Labels, Loss, Options, Shape, TieBreak};

/// The part of a file that is JSON. That of `Labels` and `Options` is public, and so is fixed too.
#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    /// The release that wrote it.
    pub labelrank: String,
    pub labels: Labels,
    pub encoding: Encoding,
    pub options: Options,
    pub members: Vec<Member>,
    pub n_rows: usize,
    // Must be present, even if null.
    #[serde(deserialize_with = "Deserialize::deserialize")]
    pub calibration: Option<Calibration>,
    pub metadata: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Encoding {
    pub columns: Vec<Column>,
    pub rules: Vec<Rule>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Column {
    pub name: String,
    pub kind: ColumnKind,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Rule {
    Number { center: f64, factor: f64, fill: f64, flag_missing: bool },
    Indicators,
    // Those of format 2.
    Curve { knots: Vec<[f64; 2]>, flag_missing: bool },
    Levels { dense: Vec<usize> },
    Words,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Member {
    pub weight: f64,
    pub options: Options,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Calibration {
    pub confidence: f64,
    pub n_shortlist_rows: usize,
    pub n_interval_rows: usize,
    pub n_groups: Option<usize>,
    pub shortlist_threshold: Option<f64>,
    pub interval_thresholds: Option<Vec<f64>>,
}

#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub(crate) struct Matrix<'a, T: Clone = f64> {
    pub width: usize,
    pub values: List<'a, T>,
}

#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct Rows<'a> {
    pub n_labels: usize,
    /// Each label's `lo` and `hi`, row after row.
    pub spans: List<'a, [u16; 2]>,
    pub shapes: List<'a, Choice<Shape>>,
    pub loose: List<'a, (usize, Order<'a>)>,
}

#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub(crate) struct Order<'a> {
    pub class_of: List<'a, u16>,
    pub beaten: Matrix<'a, u64>,
}

/// The training rows that a neighborhood refers to, and how they are aggregated.
#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct Local<'a> {
    pub aggregate: Choice<Aggregate>,
    pub loss: Choice<Loss>,
    pub tie_break: Choice<TieBreak>,
    pub rows: Rows<'a>,
    pub row_weights: Option<List<'a, f64>>,
    pub shares: Matrix<'a>,
}

#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub(crate) struct Tree<'a> {
    pub nodes: List<'a, Node>,
    pub rows: List<'a, u32>,
}

#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub(crate) struct Node {
    pub left: u32,
    pub axis: u32,
    pub threshold: f64,
    pub start: u32,
    pub end: u32,
}

#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct Scorer<'a> {
    pub basis: Basis<'a>,
    pub coefficients: Matrix<'a>,
}

#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct Basis<'a> {
    pub center: List<'a, f64>,
    pub factor: f64,
    pub functions: Functions<'a>,
}

#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) enum Functions<'a> {
    Coordinates,
    /// Each ramp's axis, start and end.
    Ramps(List<'a, (u32, f64, f64)>),
    Bumps {
        landmarks: Matrix<'a, f32>,
        gamma: f32,
    },
}
