//! Dense algebra on row-major slices. Nothing here starts threads.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::{ComputeEigenvectors, self_adjoint_evd, self_adjoint_evd_scratch};
use faer::{Accum, Mat, MatMut, MatRef, Par};

use crate::data::Matrix;
use crate::{Error, Result};

pub(super) fn view(values: &[f32], width: usize) -> MatRef<'_, f32> {
    MatRef::from_row_major_slice(values, values.len() / width, width)
}

/// Adds `left * right` to `sum`.
pub(super) fn add_product(sum: &mut [f32], left: MatRef<f32>, right: MatRef<f32>) {
    let sum = MatMut::from_row_major_slice_mut(sum, left.nrows(), right.ncols());
    faer::linalg::matmul::matmul(sum, Accum::Add, left, right, 1.0, Par::Seq);
}

/// A dot product in a fixed order that the compiler can vectorize.
#[inline]
pub(super) fn dot<A: Copy + Into<f64>>(a: &[A], b: &[f64]) -> f64 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) =
        (a.as_chunks::<8>(), b[..a.len()].as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a_blocks.iter().zip(b_blocks) {
        for lane in 0..8 {
            sums[lane] += a[lane].into() * b[lane];
        }
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(&a, b)| a.into() * b).sum::<f64>()
}

/// The eigenvectors of a symmetric matrix as columns, each times `scale(eigenvalue)`, without
/// those whose eigenvalues are lost in single-precision noise.
pub(super) fn eigenvectors(
    matrix: &Matrix<f32>,
    scale: impl Fn(f64) -> f64,
) -> Result<Matrix<f32>> {
    let size = matrix.width();
    let input = Mat::from_fn(size, size, |row, column| f64::from(matrix.row(row)[column]));
    let (mut values, mut vectors) = (faer::diag::Diag::<f64>::zeros(size), Mat::zeros(size, size));
    let scratch = self_adjoint_evd_scratch::<f64>(
        size,
        ComputeEigenvectors::Yes,
        Par::Seq,
        Default::default(),
    );
    let mut buffer = MemBuffer::new(scratch);
    let stack = MemStack::new(&mut buffer);
    self_adjoint_evd(
        input.as_ref(),
        values.as_mut(),
        Some(vectors.as_mut()),
        Par::Seq,
        stack,
        Default::default(),
    )
    .map_err(|_| Error::Data("the features are too ill-conditioned to decompose".into()))?;

    // Eigenvalues come in ascending order.
    let first = (0..size - 1).find(|&at| values[at] > 1e-7 * values[size - 1]).unwrap_or(size - 1);
    let scales: Vec<f64> = (first..size).map(|at| scale(values[at])).collect();
    let mut kept = Matrix::zeros(size, size - first);
    for (row, cells) in kept.rows_mut().enumerate() {
        for (column, cell) in cells.iter_mut().enumerate() {
            *cell = (vectors[(row, first + column)] * scales[column]) as f32;
        }
    }
    Ok(kept)
}
