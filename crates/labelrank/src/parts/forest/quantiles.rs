//! A coordinate as ranks, so that a random split is as likely between any two neighboring rows.

use crate::base::{Result, memory};

/// The distinct values, ascending, each with the mean rank of the rows that have it.
pub(super) struct Quantiles(Vec<(f64, f64)>);

impl Quantiles {
    /// Replaces the values by their ranks.
    pub fn rank(values: &mut [f64]) -> Result<Self> {
        let mut sorted = memory::copy(values)?;
        sorted.sort_unstable_by(f64::total_cmp);
        let (mut steps, mut n_below) = (memory::with_capacity(sorted.len())?, 0.0);
        for equal in sorted.chunk_by(|a, b| a == b) {
            steps.push((equal[0], n_below + equal.len() as f64 / 2.0));
            n_below += equal.len() as f64;
        }
        steps.shrink_to_fit();
        for value in values {
            *value = steps[steps.partition_point(|step| step.0 < *value)].1;
        }
        Ok(Self(steps))
    }

    /// A threshold that splits the values as this one splits their ranks, with some on either side.
    pub fn threshold(&self, rank: f64) -> f64 {
        let above = self.0.partition_point(|step| step.1 <= rank);
        let ((low, low_rank), (high, high_rank)) = (self.0[above - 1], self.0[above]);
        let value = low + (high - low) * ((rank - low_rank) / (high_rank - low_rank));
        if value < high { value } else { low }
    }
}
