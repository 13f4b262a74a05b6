//! An output for each label that is linear in a row's sparse cells and in its dense point.

use borsh::BorshSerialize;

use super::level_spread::level_spreads;
use crate::base::{Reader, Result, Runtime, intact, limits, memory};
use crate::data::Points;
use crate::features::Training;
use crate::math::{Matrix, dot, lbfgs};
use crate::parts::{CellLoss, ChainTerms};

const MAX_COEFFICIENTS: usize = 20_000_000;
/// The constant input. Being large, it is hardly penalized.
const CONSTANT: f64 = 10.0;

/// A row for each sparse column, dense coordinate and the constant; a column for each label.
#[derive(BorshSerialize)]
pub(crate) struct SparseScorer(Matrix<f32>);

/// Calls `take` with each input of a row that is not 0. Sparse rows have a length of about 1, and
/// so has the dense point here.
#[inline]
fn for_each_input(points: &Points, row: usize, n_inputs: usize, mut take: impl FnMut(usize, f64)) {
    let (first, factor) = (n_inputs - 1 - points.width(), (points.width() as f64).sqrt().recip());
    points.sparse_row(row).iter().for_each(|&(column, x)| take(column as usize, x.into()));
    let dense = points.row(row).iter().enumerate().filter(|cell| *cell.1 != 0.0);
    dense.for_each(|(axis, x)| take(first + axis, factor * x.clamp(-1e4, 1e4)));
    take(n_inputs - 1, CONSTANT);
}

impl SparseScorer {
    pub fn outputs(&self, points: &Points, row: usize) -> Vec<f64> {
        let mut outputs = vec![0.0; self.0.width()];
        for_each_input(points, row, self.0.height(), |input, x| {
            outputs
                .iter_mut()
                .zip(self.0.row(input))
                .for_each(|(sum, &y)| *sum += x * f64::from(y));
        });
        outputs
    }

    /// What one unit of a sparse column adds to a label, beyond what it adds to the mean label.
    pub fn effect(&self, column: usize, label: usize) -> f64 {
        let row = self.0.row(column);
        let mean = row.iter().sum::<f32>() / row.len() as f32;
        row.get(label).map_or(0.0, |own| (own - mean).into())
    }

    pub fn read(reader: &mut Reader, n_inputs: usize, n_labels: usize) -> Result<Self> {
        let coefficients: Matrix<f32> = reader.read()?;
        intact(coefficients.has_shape(n_inputs + 1, n_labels), "parameters")?;
        Ok(Self(coefficients))
    }
}

/// A fit that can go on with another penalty.
pub(crate) struct SparseFit<'a> {
    training: &'a Training,
    loss: CellLoss,
    coefficients: Vec<f64>,
    /// Each input's weighted sum of squares.
    squares: Vec<f64>,
    /// Each input's multiple of the penalty.
    stiffness: Vec<f64>,
}

impl<'a> SparseFit<'a> {
    pub fn new(training: &'a Training, loss: CellLoss) -> Result<Self> {
        let n_inputs = training.encoding.sparse_width() + training.width() + 1;
        limits::check("sparse coefficients", n_inputs * training.n_labels(), MAX_COEFFICIENTS)?;
        let mut squares = memory::zeros(n_inputs)?;
        for row in 0..training.n_rows() {
            for_each_input(&training.points, row, n_inputs, |at, x| {
                squares[at] += training.weight(row) * x * x
            });
        }
        let mut stiffness = memory::filled(1.0, n_inputs)?;
        let ranges = training.encoding.level_ranges();
        for (range, spread) in ranges.into_iter().zip(level_spreads(training, &loss)?) {
            stiffness[range].fill(spread.recip());
        }
        Ok(Self {
            stiffness,
            training,
            loss,
            coefficients: memory::zeros(n_inputs * training.n_labels())?,
            squares,
        })
    }

    pub fn improve(&mut self, penalty: f64, runtime: &Runtime) -> Result<()> {
        let (n_labels, mut coefficients) =
            (self.training.n_labels(), std::mem::take(&mut self.coefficients));
        let inverses = (self.squares.iter().zip(&self.stiffness))
            .map(|(squares, stiffness)| (0.5 * squares + penalty * stiffness).recip());
        let mut preconditioner = memory::with_capacity(coefficients.len())?;
        preconditioner.extend(inverses.flat_map(|it| std::iter::repeat_n(it, n_labels)));
        lbfgs::minimize(&mut coefficients, &preconditioner, runtime, |point, gradient| {
            self.loss(penalty, point, gradient)
        })?;
        self.coefficients = coefficients;
        Ok(())
    }

    pub fn scorer(&self) -> Result<SparseScorer> {
        let coefficients = memory::collect(self.coefficients.iter().map(|&x| x as f32))?;
        Ok(SparseScorer(Matrix::new(self.training.n_labels(), coefficients)))
    }

    pub fn loss(&self, penalty: f64, coefficients: &[f64], gradient: &mut [f64]) -> f64 {
        let (points, n_labels, n_inputs) =
            (&self.training.points, self.training.n_labels(), self.squares.len());
        let inputs = gradient.chunks_exact_mut(n_labels).zip(coefficients.chunks_exact(n_labels));
        for ((slopes, own), stiffness) in inputs.zip(&self.stiffness) {
            slopes.iter_mut().zip(own).for_each(|(slope, x)| *slope = penalty * stiffness * x);
        }
        let mut loss = dot(gradient, coefficients) / 2.0;
        let (mut all, mut outputs, mut terms) =
            (vec![0.0; n_labels], Vec::new(), ChainTerms::default());
        for row in 0..points.height() {
            let offered = points.offered(row, n_labels);
            all.fill(0.0);
            for_each_input(points, row, n_inputs, |input, x| {
                all.iter_mut()
                    .zip(&coefficients[input * n_labels..])
                    .for_each(|(sum, y)| *sum += x * y)
            });
            outputs.clear();
            outputs.extend((0..offered.count).map(|slot| all[offered.label(slot)]));
            all.fill(0.0);
            let add = |slot, slope, _| all[offered.label(slot)] += slope;
            loss += self.loss.of_row(self.training, row, &outputs, &mut terms, add);
            for_each_input(points, row, n_inputs, |input, x| {
                gradient[input * n_labels..]
                    .iter_mut()
                    .zip(&all)
                    .for_each(|(sum, slope)| *sum += x * slope)
            });
        }
        loss
    }
}
