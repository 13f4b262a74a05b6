//! Losses on an output for each label that a row is offered.

use super::contests::{ChainTerms, Contests};
use crate::Result;
use crate::data::Matrix;
use crate::training::Training;

pub(crate) enum CellLoss {
    /// The likelihood of the rows' orders, with the outputs as utilities.
    Order(Contests),
    /// Half the squared distance to a number for each row and label, where that is not NaN.
    Squares(Matrix),
}

impl CellLoss {
    pub fn order(training: &Training) -> Result<Self> {
        Contests::new(training).map(Self::Order)
    }

    /// The same for these rows, which make up `selected`.
    pub fn select(&self, rows: &[usize], selected: &Training) -> Result<Self> {
        match self {
            Self::Order(_) => Self::order(selected),
            Self::Squares(targets) => targets.try_select(rows).map(Self::Squares),
        }
    }

    /// A row's weighted loss, given an output for each slot. `add` gets slots with a part of their
    /// slope and curvature.
    #[inline]
    pub(super) fn of_row(
        &self,
        training: &Training,
        row: usize,
        outputs: &[f64],
        terms: &mut ChainTerms,
        mut add: impl FnMut(usize, f64, f64),
    ) -> f64 {
        let (weight, mut loss) = (training.weight(row), 0.0);
        match self {
            Self::Order(contests) => {
                for chain in contests.of(row) {
                    loss += terms.set(chain, outputs);
                    for (at, entry) in chain.iter().enumerate() {
                        let curvature = terms.curvature(at, at).max(1e-9);
                        add(entry.slot.into(), weight * terms.slope(at), weight * curvature);
                    }
                }
            }
            Self::Squares(targets) => {
                let offered = training.points.offered(row, targets.width());
                for (slot, output) in outputs.iter().enumerate() {
                    let error = output - targets.row(row)[offered.label(slot)];
                    if !error.is_nan() {
                        loss += error * error / 2.0;
                        add(slot, weight * error, weight);
                    }
                }
            }
        }
        weight * loss
    }
}
