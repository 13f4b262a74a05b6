//! Algebra on small matrices in double precision.

use super::{Matrix, dot};

#[inline]
pub(crate) fn add_scaled(sums: &mut [f64], factor: f64, terms: &[f64]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
}

impl Matrix {
    pub fn of_diagonal(diagonal: &[f64]) -> Self {
        let mut matrix = Self::zeros(diagonal.len(), diagonal.len());
        matrix.rows_mut().enumerate().for_each(|(at, row)| row[at] = diagonal[at]);
        matrix
    }

    pub fn diagonal(&self) -> impl Iterator<Item = f64> {
        self.values().iter().copied().step_by(self.width() + 1)
    }

    /// These rows and the same columns.
    pub fn among(&self, places: &[usize]) -> Self {
        let cells = places.iter().flat_map(|&a| places.iter().map(move |&b| self.row(a)[b]));
        Self::new(places.len(), cells.collect())
    }

    /// It must have a row.
    pub fn transposed(&self) -> Self {
        let columns = (0..self.width()).flat_map(|at| self.rows().map(move |row| row[at]));
        Self::new(self.height(), columns.collect())
    }

    /// Copies the lower triangle into the upper.
    pub fn mirror(&mut self) {
        for (a, b) in (0..self.width()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            self.row_mut(b)[a] = self.row(a)[b];
        }
    }

    pub fn apply(&self, vector: &[f64]) -> Vec<f64> {
        self.rows().map(|row| dot(row, vector)).collect()
    }

    #[inline]
    pub fn add_outer(&mut self, factor: f64, left: &[f64], right: &[f64]) {
        let lines = self.rows_mut().zip(left).filter(|it| *it.1 != 0.0);
        lines.for_each(|(row, x)| add_scaled(row, factor * x, right));
    }

    pub fn times(&self, right: &Self) -> Self {
        let mut product = Self::zeros(self.height(), right.width());
        for (sums, row) in product.rows_mut().zip(self.rows()) {
            row.iter()
                .zip(right.rows())
                .filter(|it| *it.0 != 0.0)
                .for_each(|(&x, line)| add_scaled(sums, x, line));
        }
        product
    }

    pub fn times_transposed(&self, right: &Self) -> Self {
        let mut cells = Vec::with_capacity(self.height() * right.height());
        self.rows().for_each(|row| cells.extend(right.rows().map(|other| dot(row, other))));
        Self::new(right.height(), cells)
    }
}

/// As `clamp`, but NaN, which only a damaged model can give, becomes `low`.
#[inline]
pub(crate) fn bounded(x: f64, low: f64, high: f64) -> f64 {
    x.max(low).min(high)
}
