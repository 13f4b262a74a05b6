//! How the errors of a logit's parameters carry over to its chances, by the delta method.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::data::Points;
use crate::forecast::LabelSpace;
use crate::math::{Matrix, add_scaled, critical_value, dot};
use crate::methods::Sizes;
use crate::parts::Logit;

/// A model keeps the covariance of so many parameters, in 3 MB.
pub(super) const MAX_KEPT: usize = 600;

/// It is its own record.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
pub(crate) struct ParameterErrors {
    /// As in [`Logit`].
    axes: Vec<usize>,
    blocks: Vec<Option<usize>>,
    covariance: Matrix,
    freedom: f64,
}

impl ParameterErrors {
    pub(super) fn new(problem: &Logit, covariance: Matrix, freedom: f64) -> Self {
        Self { axes: problem.axes.clone(), blocks: problem.blocks.clone(), covariance, freedom }
    }

    pub(super) fn fits(&self, sizes: Sizes) -> bool {
        let size = self.size();
        self.covariance.has_shape(size, size)
            && sizes.varying <= size
            && self.freedom >= 1.0
            && self.axes.iter().all(|&it| it < sizes.width)
            && self.blocks.len() == sizes.n_labels
            && self
                .blocks
                .iter()
                .flatten()
                .all(|start| start.saturating_add(self.axes.len()) < size)
    }

    pub fn size(&self) -> usize {
        self.covariance.width()
    }

    /// Adds `weight` times the slopes of a case's `chances` in the parameters, a row for each label.
    /// `design` is a buffer of the same shape as `slopes`.
    pub fn add_slopes(
        &self,
        (points, row): (&Points, usize),
        space: &LabelSpace,
        (chances, weight): (&[f64], f64),
        design: &mut Matrix,
        slopes: &mut Matrix,
    ) {
        let (offered, mut mean) = (points.offered(row, chances.len()), vec![0.0; self.size()]);
        for (slot, label) in (0..offered.count).map(|slot| (slot, offered.label(slot))) {
            let own = design.row_mut(slot);
            own.fill(0.0);
            own[..offered.width].copy_from_slice(offered.values(slot));
            for (start, share) in
                space.mixes[label].iter().filter_map(|it| Some((self.blocks[it.0]?, it.1)))
            {
                let case =
                    [1.0].into_iter().chain(self.axes.iter().map(|&axis| points.row(row)[axis]));
                own[start..].iter_mut().zip(case).for_each(|(cell, x)| *cell += share * x);
            }
            add_scaled(&mut mean, chances[label], own);
        }
        for (slot, label) in (0..offered.count).map(|slot| (slot, offered.label(slot))) {
            add_scaled(slopes.row_mut(label), weight * chances[label], design.row(slot));
            add_scaled(slopes.row_mut(label), -weight * chances[label], &mean);
        }
    }

    /// Half the width of the 95% interval of a figure that has these slopes.
    pub fn reach(&self, slopes: &[f64]) -> f64 {
        critical_value(self.freedom, 0.95)
            * dot(slopes, &self.covariance.apply(slopes)).max(0.0).sqrt()
    }
}
