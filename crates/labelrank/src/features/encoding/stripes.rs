//! Rows taken several at a time, so that a loop over the cells of a narrow table fills vectors.

use crate::data::Features;
use crate::math::runs;

const LEAST_CELLS: usize = 128;

/// The cells in a full stripe, which is a whole number of rows.
pub(super) fn length(width: usize) -> usize {
    LEAST_CELLS.next_multiple_of(width.max(1))
}

/// A column's value for each cell of a stripe.
pub(super) fn repeat(by_column: impl ExactSizeIterator<Item = f64> + Clone) -> Vec<f64> {
    let length = length(by_column.len());
    by_column.cycle().take(length).collect()
}

/// The cells of `rows` in stripes. One is cut short where the rows are not consecutive.
#[inline(always)]
pub(super) fn of<'a>(features: &'a Features, rows: &'a [usize]) -> impl Iterator<Item = &'a [f64]> {
    let (width, length) = (features.columns().len(), length(features.columns().len()));
    runs(features.values(), width, rows).flat_map(move |run| run.chunks(length))
}
