//! Thompson sampling: a label is picked as often as it may, for all that is known, be the best.

use rand::RngExt;
use rand_distr::StandardNormal;

use super::portfolio::first_best;
use crate::base::{Purpose, stream};
use crate::math::Matrix;

/// So no propensity is below one in so many.
const DRAWS: usize = 500;

/// What each label's expected gain may be off by, in a fixed set of draws. Since the pick is one of
/// those, its propensity is exact.
pub(crate) struct Exploration(Matrix);

impl Exploration {
    pub fn new(errors: &[f64], seed: u64) -> Self {
        let mut random = stream(seed, Purpose::Exploration, 0);
        let cells = (0..DRAWS)
            .flat_map(|_| errors)
            .map(|error| error * random.sample::<f64, _>(StandardNormal));
        Self(Matrix::new(errors.len(), cells.collect()))
    }

    /// The label for a ticket from 0 to 1, and its chance. `usable` must not be empty.
    pub fn pick(
        &self,
        usable: &[usize],
        worth: impl Fn(usize) -> f64,
        ticket: f64,
    ) -> (usize, f64) {
        let winner = |errors: &[f64]| {
            first_best(usable.iter().map(|&label| (worth(label) + errors[label], label))).1
        };
        let pick = winner(self.0.row(((ticket * DRAWS as f64) as usize).min(DRAWS - 1)));
        (pick, self.0.rows().filter(|errors| winner(errors) == pick).count() as f64 / DRAWS as f64)
    }
}
