//! The hierarchical logit. A label's utility is the product of its *terms* and a unit's *tastes*,
//! which are normal around a mean that the case's features move.
//!
//! It is fitted by variational EM: the belief about each unit is the Gaussian with the greatest
//! evidence bound, whose expectations are taken at a few fixed points.

mod belief;
mod chances;
mod covariance;
mod fit;
mod terms;

#[cfg(test)]
mod tests;

use borsh::{BorshDeserialize, BorshSerialize};

pub(crate) use self::chances::{Chances, TastePredictor};
pub(crate) use self::covariance::{USUAL_VARIANCE, prior_units};
pub(crate) use self::fit::{TasteFit, n_parameters};
pub(crate) use self::terms::{MAX_TASTES, Terms};
use crate::base::{Reader, Result, intact};
use crate::math::{Matrix, dot};

/// No fit comes near this, and within it no prediction overflows.
const MAX_PARAMETER: f64 = 1e6;

/// How tastes are spread over all units. It is its own record.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub(crate) struct Population {
    pub terms: Terms,
    /// The coordinates of a case that move the mean, each with its own mean.
    pub axes: Vec<(usize, f64)>,
    /// For each taste: its mean, and its slope along each of the axes.
    pub means: Matrix,
    pub covariance: Matrix,
}

impl Population {
    /// 1, and then the case's place along each of the axes.
    fn place(&self, point: &[f64]) -> Vec<f64> {
        let along = |&(axis, center): &(usize, f64)| {
            (point[axis] - center).clamp(-MAX_PARAMETER, MAX_PARAMETER)
        };
        [1.0].into_iter().chain(self.axes.iter().map(along)).collect()
    }

    fn mean(&self, taste: usize, place: &[f64]) -> f64 {
        dot(self.means.row(taste), place)
    }

    /// The sizes are the numbers of labels, and of a case's, the varying and a label's coordinates.
    pub fn read(
        reader: &mut Reader,
        [n_labels, width, varying, described]: [usize; 4],
    ) -> Result<Self> {
        let all: Self = reader.read()?;
        let (count, centers) = (all.terms.count(), all.axes.iter().map(|it| &it.1));
        let holds = all.terms.fit_sizes(n_labels, varying, described)
            && all.axes.iter().all(|it| it.0 < width)
            && all.means.has_shape(count, 1 + all.axes.len())
            && all.covariance.has_shape(count, count)
            && all
                .means
                .values()
                .iter()
                .chain(all.covariance.values())
                .all(|it| it.abs() <= MAX_PARAMETER)
            && centers.into_iter().all(|it| it.is_finite());
        intact(holds, "tastes").map(|()| all)
    }
}
