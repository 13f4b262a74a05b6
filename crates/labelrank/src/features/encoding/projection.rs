//! A few dense coordinates that sum up sparse rows: their leading singular directions.

use rand::RngExt;
use rayon::prelude::*;

use crate::base::{Purpose, Result, memory, stream};
use crate::data::SparseRows;
use crate::math::{Matrix, add_product, eigenvectors, view};

const SIZE: usize = 64;
const PASSES: usize = 3;
/// Together the coordinates weigh as much as this many standardized numbers.
const VARIANCE: f64 = 8.0;

/// A row for each of the first `width` columns of `rows`. Runs in the caller's thread pool.
pub(super) fn learn(rows: &SparseRows, width: usize, seed: u64) -> Result<Matrix<f32>> {
    let (size, mut random) = (SIZE.min(width).min(rows.n_rows()), stream(seed, Purpose::Sketch, 1));
    let start = (0..width * size).map(|_| random.random_range(-1.0..1.0));
    let mut directions = Matrix::new(size, memory::collect(start)?);
    // Subspace iteration (Halko et al. 2011).
    for _ in 0..PASSES {
        let points = centered(rows, &directions)?;
        directions.values_mut().fill(0.0);
        for (row, point) in points.rows().enumerate() {
            for &(column, x) in rows.row(row).iter().filter(|cell| (cell.0 as usize) < width) {
                let sums = directions.row_mut(column as usize).iter_mut().zip(point);
                sums.for_each(|(sum, y)| *sum += x * y);
            }
        }
        directions = times(
            &directions,
            &eigenvectors(&gram(&directions), |it| it.max(1e-30).sqrt().recip())?,
        )?;
    }
    let scatter = gram(&centered(rows, &directions)?);
    let variance: f64 = (0..scatter.width()).map(|at| f64::from(scatter.row(at)[at])).sum();
    let factor = (VARIANCE * rows.n_rows() as f64 / variance.max(1e-12)).sqrt();
    times(&directions, &eigenvectors(&scatter, |_| factor)?)
}

#[inline]
pub(super) fn project(cells: &[(u32, f32)], directions: &Matrix<f32>, point: &mut [f32]) {
    let height = directions.height();
    for &(column, x) in cells.iter().filter(|cell| (cell.0 as usize) < height) {
        point.iter_mut().zip(directions.row(column as usize)).for_each(|(sum, y)| *sum += x * y);
    }
}

fn centered(rows: &SparseRows, directions: &Matrix<f32>) -> Result<Matrix<f32>> {
    let mut points = Matrix::<f32>::try_zeros(rows.n_rows(), directions.width())?;
    let each = points.values_mut().par_chunks_mut(directions.width()).enumerate();
    each.for_each(|(row, point)| project(rows.row(row), directions, point));
    let mut means = vec![0.0; points.width()];
    for point in points.rows() {
        means.iter_mut().zip(point).for_each(|(mean, x)| *mean += x / rows.n_rows() as f32);
    }
    points
        .rows_mut()
        .for_each(|point| point.iter_mut().zip(&means).for_each(|(x, mean)| *x -= mean));
    Ok(points)
}

fn gram(matrix: &Matrix<f32>) -> Matrix<f32> {
    let (mut gram, columns) =
        (Matrix::zeros(matrix.width(), matrix.width()), view(matrix.values(), matrix.width()));
    add_product(gram.values_mut(), columns.transpose(), columns);
    gram
}

fn times(left: &Matrix<f32>, right: &Matrix<f32>) -> Result<Matrix<f32>> {
    let mut product = Matrix::try_zeros(left.height(), right.width())?;
    add_product(
        product.values_mut(),
        view(left.values(), left.width()),
        view(right.values(), right.width()),
    );
    Ok(product)
}
