//! What the learners are told of a log beside its scores, so that the log's habits do not mislead them.

use crate::base::{Result, memory};
use crate::math::Matrix;

/// Each table has a cell for every row and label. `fit/log` makes them.
pub(crate) struct Guide {
    /// What other rows lead one to expect, made worse where the label was seldom tried.
    pub cautious: Matrix,
    /// Doubly robust estimates of those, whose mean over any rows chosen by their features is right
    /// however the log picked. NaN where a label is not available, or was never tried.
    pub estimates: Matrix,
    /// The score if it was logged, and otherwise what to learn in its place; NaN if nothing.
    pub targets: Matrix,
    /// How much each target counts.
    pub weights: Matrix<f32>,
}

impl Guide {
    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        Ok(Self {
            cautious: self.cautious.try_select(rows)?,
            estimates: self.estimates.try_select(rows)?,
            targets: self.targets.try_select(rows)?,
            weights: self.weights.try_select(rows)?,
        })
    }

    /// For each row, the mean `value` that was expected of its labels, and that mean once it is
    /// moved by what the `observed` ones showed.
    pub fn levels(&self, observed: &Matrix, value: impl Fn(f64) -> f64) -> Result<Vec<[f64; 2]>> {
        memory::collect(self.cautious.rows().zip(observed.rows()).map(|(expected, found)| {
            let base = expected.iter().map(|&it| value(it)).sum::<f64>() / expected.len() as f64;
            let cells = expected.iter().zip(found).filter(|cell| !cell.1.is_nan());
            let excess: f64 =
                cells.clone().map(|(&expected, &found)| value(found) - value(expected)).sum();
            [base, base + excess / cells.count().max(1) as f64]
        }))
    }
}
