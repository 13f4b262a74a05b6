//! Small symmetric systems in double precision.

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
        let over = |value: f64, pivot: f64| if pivot > 0.0 { value / pivot } else { 0.0 };
        for (at, row) in self.0.rows().enumerate() {
            values[at] = over(values[at] - dot(&row[..at], &values[..at]), row[at]);
        }
        for (at, row) in self.0.rows().enumerate().rev() {
            let value = over(values[at], row[at]);
            values[at] = value;
            values[..at].iter_mut().zip(row).for_each(|(left, x)| *left -= value * x);
        }
        values
    }

    pub fn inverse(&self) -> Matrix {
        let size = self.0.width();
        let column = |at: usize| self.solve((0..size).map(|row| f64::from(row == at)).collect());
        Matrix::new(size, (0..size).flat_map(column).collect())
    }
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
