//! The stored forms of columns and rows, as docs/model-file.md specifies them. They are frozen.

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};

use crate::base::{Choice, List, Numbered};
use crate::data::{Aggregate, ColumnKind, Distance, Loss, NeighborWeights, Shape, TieBreak};
use crate::math::Matrix;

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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub molecules: Vec<Counts>,
}

/// A molecule's fragments, each with its count.
pub(crate) type Counts = Vec<(u32, u32)>;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Rule {
    Number { center: f64, factor: f64, fill: f64, flag_missing: bool },
    Indicators,
    // Those of format 2.
    Curve { knots: Vec<[f64; 2]>, flag_missing: bool },
    Levels { dense: Vec<usize> },
    Words,
    // That of format 3.
    Molecules { landmarks: Vec<Counts>, axes: Vec<Vec<f32>>, are_sample: bool },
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
    pub beaten: Matrix<u64>,
}

macro_rules! numbered {
    ($($name:ty: $($value:ident),*;)*) => {
        $(impl Numbered for $name {
            const VALUES: &[Self] = &[$(Self::$value),*];
        })*
    };
}

numbered! {
    Aggregate: Vote, Interval, Pl, Mallows;
    Distance: Euclidean, Manhattan, Cosine, Jaccard, Precomputed;
    Loss: L1, L2;
    NeighborWeights: Uniform, Distance;
    Shape: Unusable, Complete, Tied, Top, Gaps, Loose;
    TieBreak: Evidence, LabelOrder;
}
