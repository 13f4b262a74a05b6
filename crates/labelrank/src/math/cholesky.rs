//! Small symmetric systems in double precision.

use super::add_scaled;
use super::dot;
use crate::math::Matrix;

/// A column is taken to follow from earlier ones if less than this share of it is its own.
const LEAST_PIVOT: f64 = 1e-10;

/// The factor of a positive semidefinite matrix, without the columns that follow from earlier ones.
pub(crate) struct Cholesky(Matrix);

impl Cholesky {
    /// Reads only the lower triangle.
    pub fn new(mut matrix: Matrix) -> Self {
        let size = matrix.width();
        for at in 0..size {
            let (above, rest) = matrix.values_mut().split_at_mut(at * size);
            let row = &mut rest[..size];
            for (column, other) in above.chunks_exact(size).enumerate() {
                let left = row[column] - dot(&row[..column], &other[..column]);
                row[column] = if other[column] > 0.0 { left / other[column] } else { 0.0 };
            }
            let left = row[at] - dot(&row[..at], &row[..at]);
            row[at] = if left > LEAST_PIVOT * row[at] && left > 1e-200 { left.sqrt() } else { 0.0 };
        }
        Self(matrix)
    }

    /// The columns that were left out.
    pub fn dependent(&self) -> Vec<usize> {
        (0..self.0.width()).filter(|&at| self.0.row(at)[at] == 0.0).collect()
    }

    /// The solution in which those columns have 0.
    pub fn solve(&self, mut values: Vec<f64>) -> Vec<f64> {
        self.whiten(&mut values);
        self.solve_upper(&mut values);
        values
    }

    /// Divides by the factor.
    pub fn whiten(&self, values: &mut [f64]) {
        for (at, row) in self.0.rows().enumerate() {
            values[at] = over(values[at] - dot(&row[..at], &values[..at]), row[at]);
        }
    }

    /// Divides by its transpose.
    pub fn solve_upper(&self, values: &mut [f64]) {
        for (at, row) in self.0.rows().enumerate().rev() {
            let value = over(values[at], row[at]);
            values[at] = value;
            add_scaled(&mut values[..at], -value, row);
        }
    }

    /// A row of the factor, up to the diagonal.
    #[inline]
    pub fn row(&self, at: usize) -> &[f64] {
        &self.0.row(at)[..=at]
    }

    pub fn log_determinant(&self) -> f64 {
        2.0 * self.0.diagonal().filter(|&it| it > 0.0).map(f64::ln).sum::<f64>()
    }

    pub fn inverse(&self) -> Matrix {
        let size = self.0.width();
        // Each row is a column of the factor's inverse, which is 0 before the diagonal.
        let mut columns = Matrix::zeros(size, size);
        for (first, column) in columns.rows_mut().enumerate() {
            for (at, row) in self.0.rows().enumerate().skip(first) {
                column[at] = over(
                    f64::from(at == first) - dot(&row[first..at], &column[first..at]),
                    row[at],
                );
            }
        }
        let mut inverse = Matrix::zeros(size, size);
        for (a, line) in inverse.rows_mut().enumerate() {
            (0..=a).for_each(|b| line[b] = dot(&columns.row(a)[a..], &columns.row(b)[a..]));
        }
        inverse.mirror();
        inverse
    }
}

#[inline]
fn over(value: f64, pivot: f64) -> f64 {
    if pivot > 0.0 { value / pivot } else { 0.0 }
}

/// The directions in which a positive semidefinite matrix is 0.
pub(crate) struct NullSpace(Matrix);

impl NullSpace {
    /// Reads only the lower triangle. The projection is the limit of `e (A + e I)^-1`.
    pub fn new(mut matrix: Matrix) -> Self {
        let largest = (0..matrix.width()).map(|at| matrix.row(at)[at]).fold(1.0, f64::max);
        let ridge = 10.0 * LEAST_PIVOT * largest;
        matrix.rows_mut().enumerate().for_each(|(at, row)| row[at] += ridge);
        let mut projection = Cholesky::new(matrix).inverse();
        projection.values_mut().iter_mut().for_each(|x| *x *= ridge);
        Self(projection)
    }

    /// Whether a sum of coordinates, each with a factor, changes along some such direction.
    pub fn moves(&self, terms: &[(usize, f64)]) -> bool {
        let along = |&(a, x): &(usize, f64)| {
            terms.iter().map(|&(b, y)| x * y * self.0.row(a)[b]).sum::<f64>()
        };
        terms.iter().map(along).sum::<f64>()
            > 1e-4 * terms.iter().map(|it| it.1 * it.1).sum::<f64>()
    }
}
