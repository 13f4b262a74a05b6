//! The covariance of tastes, from the beliefs about all units.

use std::borrow::Cow;

use super::belief::Belief;
use crate::base::Result;
use crate::math::{Cholesky, Matrix, add_scaled, dot, eigenvectors};

/// With more tastes than this, the covariance is a few factors and a diagonal.
pub(super) const FULL_RANK: usize = 32;
const FACTORS: usize = 8;
/// The prior is of units whose tastes are independent, with this variance: one, and the square of the
/// tastes over the units. Without those, chance correlations among few units inflate all spreads.
pub(crate) const USUAL_VARIANCE: f64 = 0.3;

/// Units that always answer alike would make the variances grow without end.
const MAX_VARIANCE: f64 = 25.0;

pub(super) struct Covariance {
    pub matrix: Matrix,
    /// Its inverse, if beliefs are about all tastes.
    precision: Option<Matrix>,
    /// Otherwise, the part of its diagonal that the factors leave.
    own: Vec<f64>,
}

pub(crate) fn prior_units(n_tastes: usize, n_units: f64) -> f64 {
    1.0 + n_tastes.min(FULL_RANK).pow(2) as f64 / n_units
}

impl Covariance {
    pub fn new(matrix: Matrix) -> Self {
        let precision =
            (matrix.width() <= FULL_RANK).then(|| Cholesky::new(matrix.clone()).inverse());
        Self { own: matrix.diagonal().map(|it| it / 2.0).collect(), precision, matrix }
    }

    pub fn precision(&self, belief: &Belief) -> Cow<'_, Matrix> {
        let own = || Cow::Owned(Cholesky::new(self.matrix.among(&belief.tastes)).inverse());
        self.precision.as_ref().map_or_else(own, Cow::Borrowed)
    }

    /// Adds a unit's part to the sums that [`next`](Self::next) takes.
    pub fn add(&self, belief: &Belief, weight: f64, sums: &mut Matrix) {
        if self.precision.is_some() {
            add_scaled(sums.values_mut(), weight, belief.covariance.values());
            return sums.add_outer(weight, &belief.mean, &belief.mean);
        }
        let (slope, curvature) = belief.evidence();
        for ((&a, own), line) in belief.tastes.iter().zip(&slope).zip(curvature.rows()) {
            for ((&b, other), bend) in belief.tastes.iter().zip(&slope).zip(line) {
                sums.row_mut(a)[b] += weight * (own * other - bend);
            }
        }
    }

    /// One step of EM, for units of this total weight.
    pub fn next(&self, mut sums: Matrix, total: f64) -> Result<Self> {
        if self.precision.is_none() {
            sums = self.matrix.times(&sums).times(&self.matrix);
            add_scaled(sums.values_mut(), total, self.matrix.values());
        }
        let size = sums.width();
        let prior = prior_units(size, total);
        for (a, line) in sums.rows_mut().enumerate() {
            line[a] += prior * USUAL_VARIANCE;
            line.iter_mut().for_each(|sum| *sum /= total + prior);
        }
        let factors = Vec::from_iter(sums.diagonal().map(|it| (MAX_VARIANCE / it).min(1.0).sqrt()));
        for (line, own) in sums.rows_mut().zip(&factors) {
            line.iter_mut().zip(&factors).for_each(|(cell, other)| *cell *= own * other);
        }
        sums.mirror();
        if self.precision.is_some() {
            return Ok(Self::new(sums));
        }
        // Iterated principal factors.
        let mut common = Matrix::new(size, sums.values().iter().map(|&it| it as f32).collect());
        common
            .rows_mut()
            .zip(&self.own)
            .enumerate()
            .for_each(|(at, (line, own))| line[at] -= *own as f32);
        let vectors = eigenvectors(&common, |value| value.max(0.0).sqrt())?;
        let count = vectors.width().min(FACTORS);
        let leading = vectors.rows().flat_map(|line| &line[line.len() - count..]);
        let mut factors = Matrix::new(count, leading.map(|&it| f64::from(it)).collect());
        // Each taste keeps a twentieth of its variance to itself.
        for (line, all) in factors.rows_mut().zip(sums.diagonal()) {
            let scale = (0.95 * all / dot(line, line)).min(1.0).sqrt();
            line.iter_mut().for_each(|it| *it *= scale);
        }
        let mut matrix = factors.times_transposed(&factors);
        let own = Vec::from_iter(
            sums.diagonal().zip(matrix.diagonal()).map(|(all, common)| all - common),
        );
        matrix.rows_mut().zip(&own).enumerate().for_each(|(at, (line, own))| line[at] += own);
        Ok(Self { matrix, precision: None, own })
    }
}
