//! The posterior mean, by conjugate gradients.

use borsh::{BorshDeserialize, BorshSerialize};

use super::kernels::{Kernels, Sparse};
use super::{Cell, Process, Standard};
use crate::base::{Error, Result, Runtime, memory};
use crate::math::{Matrix, add_scaled, dot};

const MAX_STEPS: usize = 5_000;
/// The residual that may be left, as a share of the scores.
const TOLERANCE: f64 = 1e-5;

fn sparse_dot(features: &Sparse, weights: &[f64]) -> f64 {
    features.iter().map(|&(at, x)| x * weights[at]).sum()
}

/// The mean for new cases. It is its own record.
#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct Mean {
    pub cases: Kernels,
    pub labels: Kernels,
    /// For each feature of a case and each of a label.
    weights: Matrix,
    standard: Standard,
}

impl Mean {
    pub fn new(process: &Process, variances: &Matrix, runtime: &Runtime) -> Result<Self> {
        let mut weights = process.solve(&process.cells, variances, runtime)?.transposed();
        process.cases.whitening.undo(&mut weights);
        weights = weights.transposed();
        process.labels.whitening.undo(&mut weights);
        Ok(Self {
            cases: process.cases.kernels.clone(),
            labels: process.labels.kernels.clone(),
            weights,
            standard: process.standard.clone(),
        })
    }

    /// Whether it can serve cases and labels with points of these widths.
    pub fn fits(&self, width: usize, described: usize) -> bool {
        self.standard.is_intact()
            && self.cases.fit(width)
            && self.labels.fit(described)
            && self.weights.has_shape(self.cases.width(), self.labels.width())
    }

    /// The gain of a case for labels with these features.
    pub fn of(&self, point: &[f64], labels: &[Sparse]) -> Vec<f64> {
        let mut own = vec![0.0; self.weights.width()];
        self.cases
            .features((0, point))
            .into_iter()
            .for_each(|(at, x)| add_scaled(&mut own, x, self.weights.row(at)));
        labels
            .iter()
            .enumerate()
            .map(|(at, label)| self.standard.gain(at, sparse_dot(label, &own)))
            .collect()
    }
}

impl Process {
    /// Calls `then` with each row's cells, as a range, and the sum of their labels' features times their factors.
    fn for_rows(
        &self,
        cells: &[Cell],
        factors: &[f64],
        mut then: impl FnMut(std::ops::Range<usize>, &[f64]),
    ) {
        let (mut sum, mut start) = (vec![0.0; self.labels.kernels.width()], 0);
        for own in cells.chunk_by(|a, b| a.row == b.row) {
            sum.fill(0.0);
            for (cell, factor) in own.iter().zip(&factors[start..]) {
                self.labels.features[cell.label].iter().for_each(|&(at, x)| sum[at] += factor * x);
            }
            then(start..start + own.len(), &sum);
            start += own.len();
        }
    }

    /// For each feature of a label, the variance of its product with this kernel of the case.
    fn scales(&self, variances: &[f64]) -> Vec<f64> {
        self.labels
            .kernels
            .spans()
            .zip(variances)
            .flat_map(|(span, &it)| span.map(move |_| it))
            .collect()
    }

    /// The weights that follow from a factor for each cell.
    fn weights(&self, cells: &[Cell], factors: &[f64], variances: &Matrix) -> Result<Matrix> {
        let mut weights =
            Matrix::try_zeros(self.cases.kernels.width(), self.labels.kernels.width())?;
        self.for_rows(cells, factors, |own, sum| {
            self.cases.features[cells[own.start].row]
                .iter()
                .for_each(|&(at, x)| add_scaled(weights.row_mut(at), x, sum));
        });
        for (span, variances) in self.cases.kernels.spans().zip(variances.rows()) {
            let scales = self.scales(variances);
            span.for_each(|at| {
                weights
                    .row_mut(at)
                    .iter_mut()
                    .zip(&scales)
                    .for_each(|(weight, scale)| *weight *= scale)
            });
        }
        Ok(weights)
    }

    /// The standardized mean at each of the cells, were their cases new.
    pub fn expect(&self, weights: &Matrix, cells: &[Cell]) -> Vec<f64> {
        let (mut all, mut sum) = (Vec::with_capacity(cells.len()), vec![0.0; weights.width()]);
        for own in cells.chunk_by(|a, b| a.row == b.row) {
            sum.fill(0.0);
            self.cases.features[own[0].row]
                .iter()
                .for_each(|&(at, x)| add_scaled(&mut sum, x, weights.row(at)));
            all.extend(own.iter().map(|cell| sparse_dot(&self.labels.features[cell.label], &sum)));
        }
        all
    }

    /// The covariance of the cells times a factor for each.
    pub(super) fn times(
        &self,
        cells: &[Cell],
        factors: &[f64],
        variances: &Matrix,
    ) -> Result<Vec<f64>> {
        let mut product = self.expect(&self.weights(cells, factors, variances)?, cells);
        let mut own = variances.row(variances.height() - 1).to_vec();
        let noise = std::mem::take(&mut own[variances.width() - 1]);
        let (of_rows, of_units) =
            (self.scales(&own), self.scales(variances.row(self.cases.kernels.count())));
        let spread = |product: &mut [f64], cells: &[Cell], sum: &[f64], scales: &[f64]| {
            for (result, cell) in product.iter_mut().zip(cells) {
                *result += self.labels.features[cell.label]
                    .iter()
                    .map(|&(at, x)| x * scales[at] * sum[at])
                    .sum::<f64>();
            }
        };
        let (mut start, mut total) = (0, vec![0.0; of_rows.len()]);
        self.for_rows(cells, factors, |own, sum| {
            spread(&mut product[own.clone()], &cells[own.clone()], sum, &of_rows);
            let Some(units) = &self.cases.units else { return };
            add_scaled(&mut total, 1.0, sum);
            if cells.get(own.end).is_none_or(|next| units[next.row] != units[cells[start].row]) {
                spread(&mut product[start..own.end], &cells[start..own.end], &total, &of_units);
                start = own.end;
                total.fill(0.0);
            }
        });
        product
            .iter_mut()
            .zip(cells.iter().zip(factors))
            .for_each(|(sum, (cell, factor))| *sum += noise * factor / cell.weight);
        Ok(product)
    }

    /// The weights of the whitened features, given some of the cells.
    pub fn solve(&self, cells: &[Cell], variances: &Matrix, runtime: &Runtime) -> Result<Matrix> {
        self.weights(cells, &self.factors(cells, variances, runtime)?, variances)
    }

    /// The cells' values, divided by their covariance.
    pub(super) fn factors(
        &self,
        cells: &[Cell],
        variances: &Matrix,
        runtime: &Runtime,
    ) -> Result<Vec<f64>> {
        memory::require_for::<[f64; 5]>(cells.len())?;
        let mut residual = Vec::from_iter(cells.iter().map(|it| it.value));
        let (mut factors, mut direction, mut size) =
            (vec![0.0; cells.len()], residual.clone(), dot(&residual, &residual));
        let goal = TOLERANCE.powi(2) * size;
        for _ in 0..MAX_STEPS {
            if size <= goal {
                return Ok(factors);
            }
            runtime.check()?;
            let product = self.times(cells, &direction, variances)?;
            let length = size / dot(&direction, &product);
            add_scaled(&mut factors, length, &direction);
            add_scaled(&mut residual, -length, &product);
            let kept = dot(&residual, &residual) / size;
            size *= kept;
            direction.iter_mut().zip(&residual).for_each(|(old, new)| *old = new + kept * *old);
        }
        Err(Error::Data(format!(
            "gp did not converge in {MAX_STEPS} steps, as where scores have no noise; use kernel or forest"
        )))
    }
}
