//! The variances of the kernels, by the greatest marginal likelihood.
//!
//! A larger table is cut into blocks of cases and labels, which are taken as independent. Steps are
//! Newton's in the logarithms, with the average information of Gilmour et al. (1995) as curvature.

use rayon::prelude::*;

use super::{Cell, Process};
use crate::base::{Result, Runtime};
use crate::math::{Cholesky, Matrix, add_scaled, dot};

/// The cells of a block, and the most blocks. Residuals are independent between units, so theirs are smaller.
const BLOCKS: [usize; 2] = [250, 6];
const RESIDUAL_BLOCKS: [usize; 2] = [80, 24];
/// The prior of a variance is log-normal around an equal share, with this standard deviation.
const PRIOR_SPREAD: f64 = 1.5;
/// Noise is at least this share of the scores' variance.
const LEAST_NOISE: f64 = 1e-3;
const MAX_STEPS: usize = 30;
/// A step that promises less than this gain in log-likelihood is the last.
const TOLERANCE: f64 = 0.02;

struct Block {
    values: Vec<f64>,
    /// For each kernel of the case and of the label, the likeness of each two cells.
    cases: Vec<Matrix>,
    labels: Vec<Matrix>,
}

/// Parts of the table, from as many different cases and labels as can be. They are about square, but
/// those of residuals keep rows whole where those fit.
fn cut(process: &Process, cells: &[Cell], are_residuals: bool) -> Vec<Vec<Cell>> {
    let [size, most] = if are_residuals { RESIDUAL_BLOCKS } else { BLOCKS };
    let (n_rows, n_labels) = (process.cases.features.len(), process.places.len());
    let n_blocks = cells.len().div_ceil(size);
    let square = ((n_blocks * n_labels) as f64 / n_rows as f64).sqrt().round() as usize;
    let n_bands = if are_residuals { n_blocks.div_ceil(n_rows) } else { square }
        .clamp(1, n_blocks.min(n_labels));
    let block = |index: usize| {
        let is_in_band =
            |cell: &&Cell| process.places[cell.label] * n_bands / n_labels == index % n_bands;
        let band = cells.iter().filter(is_in_band);
        let count = band.clone().count();
        let n_parts = count.div_ceil(size + size / 4).max(n_blocks / n_bands).max(1);
        let (part, length) = (index / n_bands, count.div_ceil(n_parts));
        let start =
            if part < n_parts { (part + index % n_bands) % n_parts * length } else { count };
        Vec::from_iter(band.skip(start).take(length).copied())
    };
    (0..most).map(block).filter(|block| !block.is_empty()).collect()
}

impl Block {
    fn new(process: &Process, cells: &[Cell], first: usize) -> Self {
        let table = |likeness: &dyn Fn(&Cell, &Cell) -> f64| {
            let mut all = Matrix::zeros(cells.len(), cells.len());
            for (at, (line, a)) in all.rows_mut().zip(cells).enumerate() {
                line.iter_mut().zip(&cells[..=at]).for_each(|(cell, b)| *cell = likeness(a, b));
            }
            all.mirror();
            all
        };
        Self {
            values: cells.iter().map(|it| it.value).collect(),
            cases: (first..process.cases.count())
                .map(|at| table(&|a, b| process.cases.likeness(at, a.row, b.row)))
                .collect(),
            labels: (0..process.labels.count())
                .map(|at| table(&|a, b| process.labels.likeness(at, a.label, b.label)))
                .collect(),
        }
    }

    fn terms(&self) -> impl Iterator<Item = (&Matrix, &Matrix)> {
        self.cases.iter().flat_map(|case| self.labels.iter().map(move |label| (case, label)))
    }

    /// The log-likelihood, its slope in the logarithms of the variances, and their information.
    fn derivatives(&self, variances: &[f64]) -> (f64, Vec<f64>, Matrix) {
        let size = self.values.len();
        let mut covariance = Matrix::zeros(size, size);
        for ((case, label), variance) in self.terms().zip(variances) {
            let cells =
                covariance.values_mut().iter_mut().zip(case.values().iter().zip(label.values()));
            cells.for_each(|(sum, (a, b))| *sum += variance * a * b);
        }
        let factor = Cholesky::new(covariance);
        let (inverse, solved) = (factor.inverse(), factor.solve(self.values.clone()));
        let (mut slopes, mut moved, mut line) =
            (Vec::new(), Matrix::zeros(variances.len(), size), vec![0.0; size]);
        for (((case, label), variance), moved) in self.terms().zip(variances).zip(moved.rows_mut())
        {
            let mut trace = 0.0;
            for (at, moved) in moved.iter_mut().enumerate() {
                line.iter_mut()
                    .zip(case.row(at).iter().zip(label.row(at)))
                    .for_each(|(cell, (a, b))| *cell = variance * a * b);
                (*moved, trace) = (dot(&line, &solved), trace + dot(&line, inverse.row(at)));
            }
            slopes.push((dot(moved, &solved) - trace) / 2.0);
        }
        moved.rows_mut().for_each(|line| factor.whiten(line));
        let mut information = moved.times_transposed(&moved);
        information.values_mut().iter_mut().for_each(|it| *it /= 2.0);
        (-(dot(&solved, &self.values) + factor.log_determinant()) / 2.0, slopes, information)
    }
}

/// For the kernels of the case from `first` on. Runs in the caller's thread pool.
pub(super) fn learn(
    process: &Process,
    cells: &[Cell],
    first: usize,
    runtime: &Runtime,
) -> Result<Matrix> {
    let parts = cut(process, cells, first > 0);
    let blocks: Vec<Block> =
        parts.par_iter().map(|cells| Block::new(process, cells, first)).collect();
    let count = (process.cases.count() - first) * process.labels.count();
    let total = (cells.iter().map(|it| it.value.powi(2)).sum::<f64>() / cells.len() as f64)
        .max(LEAST_NOISE);
    let usual = (total / count as f64).ln();
    let variances = |logs: &[f64]| {
        let mut all = Vec::from_iter(logs.iter().map(|it| it.exp()));
        all[count - 1] += LEAST_NOISE;
        all
    };
    let objective = |logs: &[f64]| {
        let variances = variances(logs);
        let parts: Vec<_> = blocks.par_iter().map(|block| block.derivatives(&variances)).collect();
        let mut slope = Vec::from_iter(logs.iter().map(|it| (usual - it) / PRIOR_SPREAD.powi(2)));
        let (mut value, mut information) = (
            -dot(&slope, &slope) * PRIOR_SPREAD.powi(2) / 2.0,
            Matrix::of_diagonal(&vec![PRIOR_SPREAD.powi(-2); count]),
        );
        for (own_value, mut own_slope, own_information) in parts {
            own_slope[count - 1] *= 1.0 - LEAST_NOISE / variances[count - 1];
            value += own_value;
            add_scaled(&mut slope, 1.0, &own_slope);
            add_scaled(information.values_mut(), 1.0, own_information.values());
        }
        let step = Cholesky::new(information).solve(slope.clone());
        (value, dot(&step, &slope) / 2.0, step)
    };
    let (mut logs, mut length) = (vec![usual; count], 1.0);
    let (mut value, mut promise, mut step) = objective(&logs);
    for _ in 0..MAX_STEPS {
        if promise * length < TOLERANCE {
            break;
        }
        runtime.check()?;
        let mut next = logs.clone();
        add_scaled(
            &mut next,
            length / step.iter().fold(1.0, |most, it| (it.abs() / 2.0).max(most)),
            &step,
        );
        match objective(&next) {
            found if found.0 > value => (logs, (value, promise, step), length) = (next, found, 1.0),
            _ => length /= 2.0,
        }
    }
    Ok(Matrix::new(process.labels.count(), variances(&logs)))
}
