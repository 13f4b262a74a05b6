//! Labels that few rows observe are taken to be mostly like the others.

use crate::features::Training;
use crate::forecast::LabelSpace;

/// A label is rare with at most so many rows, if the usual label has this many times as many.
const MAX_ROWS: usize = 10;
const RATIO: usize = 20;
/// What the other labels say of a rare one counts as this many rows of its own.
const PRIOR_ROWS: f64 = 3.0;

/// Each rare or unobserved label, with the number of its rows.
pub(crate) fn rare_labels(training: &Training) -> Vec<(usize, usize)> {
    if training.encoding.is_unlabeled {
        return Vec::new();
    }
    let counts = training.times_observed(MAX_ROWS * RATIO);
    let mut seen = Vec::from_iter(counts.iter().copied().filter(|&count| count > 0));
    seen.sort_unstable();
    let usual = seen.get(seen.len() / 2).copied().unwrap_or(0);
    counts
        .into_iter()
        .enumerate()
        .filter(|&(_, count)| count * RATIO <= usual && usual > 0)
        .collect()
}

impl LabelSpace {
    /// Mixes each rare label with the common ones, unless its features have given it kin.
    pub fn shrink(&mut self, rare: &[(usize, usize)]) {
        let common = Vec::from_iter(
            (0..self.n_trained).filter(|&label| rare.iter().all(|it| it.0 != label)),
        );
        // A few dozen stand for them all, since each is read for every other label.
        let common = common.iter().step_by(common.len().div_ceil(48).max(1));
        for &(label, count) in rare.iter().filter(|it| it.1 > 0 || self.points.is_none()) {
            let own = count as f64 / (count as f64 + PRIOR_ROWS);
            let share = (1.0 - own) / common.len() as f64;
            self.mixes[label] =
                common.clone().map(|&other| (other, share)).chain([(label, own)]).collect();
        }
    }
}
