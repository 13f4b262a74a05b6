//! The largest inputs that labelrank accepts.

pub(crate) use super::size::{check, check_table};

/// The most labels in a problem.
pub const MAX_LABELS: usize = 2_000;
/// The most combinations that a model of scores can rank. Past [`MAX_LABELS`], it gives only ranks and expected scores.
pub const MAX_COMBINATIONS: usize = 10_000;
/// The most bytes in the name of a label.
pub const MAX_LABEL_BYTES: usize = 1_000;
/// The most feature columns, before categories are expanded.
pub const MAX_FEATURES: usize = 100_000;
/// The most rows held in memory at once.
pub const MAX_ROWS: usize = 100_000_000;
/// The most cells in any one table: rows times features, or rows times labels.
pub const MAX_CELLS: usize = 1_000_000_000;
/// The largest magnitude of a feature, score or weight, so that sums of squares stay finite.
pub const MAX_MAGNITUDE: f64 = 1e150;
