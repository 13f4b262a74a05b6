//! The weights that a format puts on rows themselves, as ARFF does, or the counts, as PrefLib does.

use crate::error::{Error, Result};
use crate::memory::reserve;

#[derive(Default)]
pub struct RowWeights {
    /// Up to the last case that has one.
    weights: Vec<f64>,
    /// The first line whose weight is not that of its case's first row.
    differing: Option<u64>,
}

impl RowWeights {
    /// Takes the weight of a case's first row in some table.
    #[inline]
    pub fn multiply(&mut self, case: usize, weight: Option<f64>) -> Result<()> {
        let Some(weight) = weight else { return Ok(()) };
        if case >= self.weights.len() {
            reserve!(self.weights, case + 1 - self.weights.len());
            self.weights.resize(case + 1, 1.0);
        }
        self.weights[case] *= weight;
        Ok(())
    }

    /// Takes that of a later row in a long table.
    #[inline]
    pub fn confirm(&mut self, case: usize, weight: Option<f64>, line: u64) {
        if weight.unwrap_or(1.0) != self.of(case) {
            self.differing.get_or_insert(line);
        }
    }

    fn of(&self, case: usize) -> f64 {
        self.weights.get(case).copied().unwrap_or(1.0)
    }

    /// The weights of `n_cases` cases, times those of a `column`; `None` if there are neither.
    pub fn times(&self, column: Option<Vec<f64>>, n_cases: usize) -> Result<Option<Vec<f64>>> {
        if let Some(line) = self.differing {
            let cause = "the weight differs from that of an earlier row with the same id";
            return Err(Error::new(cause).at_line(line));
        }
        if self.weights.is_empty() {
            return Ok(column);
        }
        let of_column = |case: usize| column.as_ref().map_or(1.0, |weights| weights[case]);
        Ok(Some((0..n_cases).map(|case| self.of(case) * of_column(case)).collect()))
    }
}
