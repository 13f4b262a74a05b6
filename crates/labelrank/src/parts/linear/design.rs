//! A basis evaluated on the training rows, and the linear model that results from fitting it.

use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};
use rayon::prelude::*;

use super::basis::{Basis, Family};
use crate::base::{Reader, Result, Runtime, intact, limits, memory};
use crate::math::{Matrix, add_product, dot, eigenvectors, view};

const BLOCK: usize = 256;
/// A larger basis is left unrotated, since decomposing it would cost more than it saves.
const MAX_ROTATED: usize = 640;
/// The rows from which the rotation is estimated.
const ROTATION_ROWS: usize = 4_096;
/// The penalty on intercepts: enough to keep them finite.
const INTERCEPT_PENALTY: f64 = 0.01;

/// Centered and nearly uncorrelated columns, then a column of ones. With such columns, a diagonal
/// preconditioner is enough for the optimizer to converge in tens of steps.
pub(crate) struct Design {
    basis: Basis,
    means: Vec<f32>,
    /// From centered basis values to columns. For a kernel it is the Nystroem map, so that the
    /// coefficients' norm is the kernel's; otherwise a rotation, which leaves their norm alone.
    projection: Option<Matrix<f32>>,
    pub(super) values: Matrix<f32>,
    pub(super) mean_squares: Vec<f64>,
}

impl Design {
    /// Uses no labels, so one design serves all folds of a tuning. Runs in the caller's thread pool.
    pub fn new(points: &Matrix, family: Family, runtime: &Runtime) -> Result<Self> {
        let basis = Basis::new(points, family)?;
        let (size, n_rows) = (basis.size(), points.height());
        limits::check("basis values", n_rows * size, limits::MAX_CELLS)?;
        let stride = n_rows.div_ceil(ROTATION_ROWS);
        let mut sample = Matrix::<f32>::try_zeros(n_rows.div_ceil(stride), size)?;
        (sample.values_mut().par_chunks_mut(size).enumerate())
            .for_each(|(row, values)| basis.evaluate(points.row(row * stride), values));
        let means: Vec<f32> =
            column_means(&sample, |x| x).into_iter().map(|mean| mean as f32).collect();
        let center = |values: &mut [f32]| {
            values.iter_mut().zip(&means).for_each(|(value, mean)| *value -= mean)
        };
        sample.rows_mut().for_each(center);

        let projection = match basis.gram_matrix()? {
            Some(gram) => {
                // The decomposition works on a few copies in double precision.
                memory::require_for::<f64>(4 * size * size)?;
                Some(eigenvectors(&gram, |value| value.sqrt().recip())?)
            }
            None if size <= MAX_ROTATED => {
                let (mut scatter, sample) =
                    (Matrix::zeros(size, size), view(sample.values(), size));
                add_product(scatter.values_mut(), sample.transpose(), sample);
                Some(eigenvectors(&scatter, |_| 1.0)?)
            }
            None => None,
        };

        let width = projection.as_ref().map_or(size, Matrix::width);
        let mut values = Matrix::try_zeros(n_rows, width + 1)?;
        values.values_mut().par_chunks_mut(BLOCK * (width + 1)).enumerate().try_for_each(
            |(block, values)| {
                let mut columns = memory::zeros(values.len() / (width + 1) * size)?;
                for (row, raw) in (block * BLOCK..).zip(columns.chunks_exact_mut(size)) {
                    if stride == 1 {
                        raw.copy_from_slice(sample.row(row));
                    } else {
                        basis.evaluate(points.row(row), raw);
                        center(raw);
                    }
                }
                if let Some(projection) = &projection {
                    let raw = std::mem::replace(
                        &mut columns,
                        memory::zeros(values.len() / (width + 1) * width)?,
                    );
                    add_product(&mut columns, view(&raw, size), view(projection.values(), width));
                }
                for (values, columns) in
                    values.chunks_exact_mut(width + 1).zip(columns.chunks_exact(width))
                {
                    values[..width].copy_from_slice(columns);
                    values[width] = 1.0;
                }
                runtime.check()
            },
        )?;
        let mean_squares = column_means(&values, |x| x * x);
        Ok(Self { basis, means, projection, values, mean_squares })
    }

    /// For each of these rows, the outputs of coefficients that come output after output.
    pub fn outputs(&self, coefficients: &[f64], rows: &[usize]) -> Result<Matrix> {
        let (by_column, values) = (self.by_column(coefficients), self.values.try_select(rows)?);
        let mut outputs = memory::zeros(rows.len() * by_column.width())?;
        let factors = view(by_column.values(), by_column.width());
        add_product(&mut outputs, view(values.values(), self.width()), factors);
        Ok(Matrix::new(by_column.width(), memory::collect(outputs.into_iter().map(f64::from))?))
    }

    /// The coefficients with a row for each column of the design.
    pub(super) fn by_column(&self, coefficients: &[f64]) -> Matrix<f32> {
        let mut transposed = Matrix::zeros(self.width(), coefficients.len() / self.width());
        for (at, output) in coefficients.chunks_exact(self.width()).enumerate() {
            transposed.rows_mut().zip(output).for_each(|(row, &x)| row[at] = x as f32);
        }
        transposed
    }

    /// The number of coefficients of one output.
    pub fn width(&self) -> usize {
        self.values.width()
    }

    /// Adds the L2 penalty's gradient and returns its value. Coefficients come output after output.
    pub(super) fn penalize(&self, penalty: f64, coefficients: &[f64], gradient: &mut [f64]) -> f64 {
        let mut value = 0.0;
        for (coefficients, gradient) in
            coefficients.chunks_exact(self.width()).zip(gradient.chunks_exact_mut(self.width()))
        {
            let intercept = coefficients[self.width() - 1];
            gradient.iter_mut().zip(coefficients).for_each(|(slope, x)| *slope += penalty * x);
            gradient[self.width() - 1] += (INTERCEPT_PENALTY - penalty) * intercept;
            let slopes = &coefficients[..self.width() - 1];
            value +=
                (penalty * dot(slopes, slopes) + INTERCEPT_PENALTY * intercept * intercept) / 2.0;
        }
        value
    }

    /// One output's inverse Hessian diagonal, if the loss has this total curvature in that output.
    pub(super) fn preconditioner(&self, penalty: f64, curvature: f64) -> Vec<f64> {
        let penalties = std::iter::repeat_n(penalty, self.width() - 1).chain([INTERCEPT_PENALTY]);
        self.mean_squares
            .iter()
            .zip(penalties)
            .map(|(square, penalty)| (curvature * square + penalty).recip())
            .collect()
    }

    /// Folds the centering and the projection into the coefficients.
    pub fn scorer(&self, fitted: &[f64]) -> Result<Scorer> {
        let (size, width) = (self.basis.size(), self.width());
        let mut coefficients = Matrix::try_zeros(fitted.len() / width, size + 1)?;
        for (folded, fitted) in coefficients.rows_mut().zip(fitted.chunks_exact(width)) {
            match &self.projection {
                Some(projection) => folded
                    .iter_mut()
                    .zip(projection.rows())
                    .for_each(|(x, row)| *x = dot(row, fitted)),
                None => folded.copy_from_slice(fitted),
            }
            folded[size] = fitted[width - 1] - dot(&self.means, folded);
        }
        Ok(Scorer { basis: self.basis.clone(), coefficients })
    }
}

/// A design with its columns on the rows that are fitted.
pub(crate) struct DesignRows {
    pub design: Arc<Design>,
    /// `None` if those are all.
    own: Option<Matrix<f32>>,
}

impl DesignRows {
    /// `rows` must ascend.
    pub fn new(design: &Arc<Design>, rows: &[usize]) -> Result<Self> {
        let own = (rows.len() < design.values.height()).then(|| design.values.try_select(rows));
        Ok(Self { design: design.clone(), own: own.transpose()? })
    }

    pub(super) fn columns(&self) -> &Matrix<f32> {
        self.own.as_ref().unwrap_or(&self.design.values)
    }
}

fn column_means(matrix: &Matrix<f32>, of: impl Fn(f64) -> f64) -> Vec<f64> {
    let mut sums = vec![0.0; matrix.width()];
    for row in matrix.rows() {
        sums.iter_mut().zip(row).for_each(|(sum, &x)| *sum += of(x.into()));
    }
    sums.into_iter().map(|sum| sum / matrix.height() as f64).collect()
}

/// Several outputs, each linear in one basis.
#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct Scorer {
    basis: Basis,
    /// For each output, a coefficient for each basis function and then the intercept.
    coefficients: Matrix,
}

#[derive(Default)]
pub(crate) struct ScorerBuffers {
    values: Vec<f32>,
    pub outputs: Vec<f64>,
}

impl Scorer {
    pub fn outputs<'a>(&self, point: &[f64], buffers: &'a mut ScorerBuffers) -> &'a mut [f64] {
        let size = self.basis.size();
        buffers.values.resize(size, 0.0);
        self.basis.evaluate(point, &mut buffers.values);
        buffers.outputs.clear();
        buffers
            .outputs
            .extend(self.coefficients.rows().map(|row| dot(&buffers.values, row) + row[size]));
        &mut buffers.outputs
    }

    /// Makes a stored kernel the Laplace one.
    pub fn pointed(mut self) -> Self {
        self.basis.make_pointed();
        self
    }

    pub fn read(reader: &mut Reader, width: usize, n_outputs: usize) -> Result<Self> {
        let Self { basis, coefficients } = reader.read()?;
        let has_shape = coefficients.has_shape(n_outputs, basis.size() + 1);
        intact(basis.is_intact(width) && has_shape, "parameters")?;
        Ok(Self { basis, coefficients })
    }
}
