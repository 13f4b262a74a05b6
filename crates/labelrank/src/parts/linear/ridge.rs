//! Ridge regression of several outputs on one design, by conjugate gradients.

use super::DesignRows;
use crate::base::{Result, Runtime, memory};
use crate::math::{Matrix, add_product, view};
use crate::parts::Cells;

/// Up to this many columns, their products with each other are computed once.
const MAX_GRAM_WIDTH: usize = 1_024;
/// Products are summed over so many rows at a time, so that the design is never held twice.
const BLOCK_ROWS: usize = 4_096;
const MAX_STEPS: usize = 40;
/// An output is solved when its squared residual has fallen to this share of that at zero.
const TOLERANCE: f64 = 1e-4;

/// Minimizes, for each output, the weighted squared errors plus the penalty times the squared
/// coefficients. The intercept is penalized too, so targets should be centered, and near unit size.
pub(crate) struct RidgeFit {
    rows: DesignRows,
    /// For each row and output.
    weights: Matrix<f32>,
    /// Of the columns, if all outputs weigh the rows alike.
    gram: Option<Matrix<f32>>,
    /// These have a row for each column of the design, and a column for each output.
    diagonal: Vec<f32>,
    products: Vec<f32>,
    coefficients: Vec<f32>,
}

impl RidgeFit {
    pub fn new(rows: DesignRows, cells: Cells) -> Result<Self> {
        let (values, Cells { values: mut targets, weights, .. }) = (rows.columns(), cells);
        let (width, n_outputs) = (values.width(), targets.width());
        let columns = view(values.values(), width);
        targets.values_mut().iter_mut().zip(weights.values()).for_each(|(y, weight)| *y *= weight);
        let mut products = memory::zeros(width * n_outputs)?;
        add_product(&mut products, columns.transpose(), view(targets.values(), n_outputs));

        let mut diagonal = memory::zeros(width * n_outputs)?;
        let are_alike = weights.rows().all(|row| row.iter().all(|&weight| weight == row[0]));
        let has_gram = are_alike && width <= MAX_GRAM_WIDTH.min(2 * weights.height());
        let mut gram = has_gram.then(|| Matrix::try_zeros(width, width)).transpose()?;
        let blocks = values.values().chunks(BLOCK_ROWS * width);
        for (block, weights) in blocks.zip(weights.values().chunks(BLOCK_ROWS * n_outputs)) {
            let mut scratch = memory::collect(block.iter().map(|x| x * x))?;
            add_product(&mut diagonal, view(&scratch, width).transpose(), view(weights, n_outputs));
            let Some(gram) = &mut gram else { continue };
            let rows = scratch.chunks_exact_mut(width).zip(block.chunks_exact(width));
            for ((weighted, row), weight) in rows.zip(weights.iter().step_by(n_outputs)) {
                weighted.iter_mut().zip(row).for_each(|(cell, x)| *cell = x * weight);
            }
            add_product(gram.values_mut(), view(block, width).transpose(), view(&scratch, width));
        }
        let coefficients = memory::zeros(width * n_outputs)?;
        Ok(Self { rows, weights, gram, diagonal, products, coefficients })
    }

    /// The Hessian times a step.
    fn curve(&self, step: &[f32], penalty: f32) -> Result<Vec<f32>> {
        let (width, n_outputs) = (self.rows.columns().width(), self.weights.width());
        let mut result = memory::collect(step.iter().map(|x| penalty * x))?;
        if let Some(gram) = &self.gram {
            add_product(&mut result, view(gram.values(), width), view(step, n_outputs));
            return Ok(result);
        }
        let columns = view(self.rows.columns().values(), width);
        let mut outputs = memory::zeros(self.weights.values().len())?;
        add_product(&mut outputs, columns, view(step, n_outputs));
        outputs.iter_mut().zip(self.weights.values()).for_each(|(y, weight)| *y *= weight);
        add_product(&mut result, columns.transpose(), view(&outputs, n_outputs));
        Ok(result)
    }

    /// Solves for this penalty, starting from the last solution.
    pub fn improve(&mut self, penalty: f64, runtime: &Runtime) -> Result<()> {
        let (penalty, n_outputs) = (penalty as f32, self.weights.width());
        let dots = |a: &[f32], b: &[f32]| {
            let mut sums = vec![0.0; n_outputs];
            for (a, b) in a.chunks_exact(n_outputs).zip(b.chunks_exact(n_outputs)) {
                (sums.iter_mut().zip(a).zip(b))
                    .for_each(|((sum, &a), &b)| *sum += f64::from(a) * f64::from(b));
            }
            sums
        };
        let add = |sums: &mut [f32], factors: &[f32], terms: &[f32]| {
            for (sums, terms) in sums.chunks_exact_mut(n_outputs).zip(terms.chunks_exact(n_outputs))
            {
                (sums.iter_mut().zip(factors).zip(terms)).for_each(|((sum, a), b)| *sum += a * b);
            }
        };
        let precondition = |residual: &[f32]| {
            memory::collect(residual.iter().zip(&self.diagonal).map(|(x, own)| x / (own + penalty)))
        };
        let at_zero = dots(&self.products, &precondition(&self.products)?);
        let mut residual = self.curve(&self.coefficients, penalty)?;
        residual.iter_mut().zip(&self.products).for_each(|(x, product)| *x = product - *x);
        let mut step = precondition(&residual)?;
        let mut sizes = dots(&residual, &step);
        for _ in 0..MAX_STEPS {
            runtime.check()?;
            let is_open = |output: usize| sizes[output] > TOLERANCE * at_zero[output] + 1e-20;
            if !(0..n_outputs).any(is_open) {
                break;
            }
            let ratios = |above: &[f64], below: &[f64]| -> Vec<f32> {
                let ratio =
                    |at| if is_open(at) && below[at] > 0.0 { above[at] / below[at] } else { 0.0 };
                (0..n_outputs).map(|at| ratio(at) as f32).collect()
            };
            let curved = self.curve(&step, penalty)?;
            let lengths = ratios(&sizes, &dots(&step, &curved));
            add(&mut self.coefficients, &lengths, &step);
            add(&mut residual, &Vec::from_iter(lengths.iter().map(|x| -x)), &curved);
            let mut next = precondition(&residual)?;
            let next_sizes = dots(&residual, &next);
            add(&mut next, &ratios(&next_sizes, &sizes), &step);
            (step, sizes) = (next, next_sizes);
        }
        Ok(())
    }

    /// Output after output.
    pub fn coefficients(&self) -> Vec<f64> {
        let n_outputs = self.weights.width();
        let of_output = |output| self.coefficients.iter().skip(output).step_by(n_outputs);
        (0..n_outputs).flat_map(of_output).map(|&x| x.into()).collect()
    }

    /// About how many parameters an output has in effect: exactly, if the columns are uncorrelated.
    pub fn degrees_of_freedom(&self, penalty: f64) -> f64 {
        let shares = self.diagonal.iter().map(|&own| f64::from(own) / (f64::from(own) + penalty));
        shares.sum::<f64>() / self.weights.width() as f64
    }
}
