//! Why a cell was observed: the chance with which it was logged.

use super::Dataset;
use crate::base::{Error, Result};
use crate::math::Matrix;

impl Dataset<'_> {
    /// Adds, for each row and label, the chance with which the log was going to record that score.
    /// Every score needs one above 0; the cells of other labels are not read. Without them, the
    /// chances are estimated from the features.
    pub fn with_propensities(mut self, chances: Vec<f64>) -> Result<Self> {
        let Some(scores) = &self.scores else {
            return Err(Error::naming("propensity", "needs data with {scores}".into()));
        };
        let (n_labels, scores) = (self.labels.count(), scores.values.values());
        if chances.len() != scores.len() {
            let (found, n_rows) = (chances.len(), self.n_rows());
            return Err(Error::Data(format!(
                "there are {found} propensities for {n_rows} rows of {n_labels} labels"
            )));
        }
        let is_chance = |chance: f64| chance > 0.0 && chance <= 1.0;
        if let Some(at) =
            (0..scores.len()).find(|&at| !scores[at].is_nan() && !is_chance(chances[at]))
        {
            let cause = format!(
                "the propensity is {}; a score needs one above 0 and at most 1",
                chances[at]
            );
            return Err(Error::row(
                at / n_labels,
                Some(&self.labels.names()[at % n_labels]),
                cause,
            ));
        }
        let mut chances = Matrix::new(n_labels, chances);
        chances.values_mut().iter_mut().filter(|it| !is_chance(**it)).for_each(|it| *it = f64::NAN);
        self.propensities = Some(chances);
        Ok(self)
    }

    /// The chances that were given, row after row; NaN where there is none.
    pub fn propensities(&self) -> Option<&[f64]> {
        self.propensities.as_ref().map(Matrix::values)
    }

    pub(crate) fn propensities_of(&self, rows: &[usize]) -> Result<Option<Matrix>> {
        self.propensities.as_ref().map(|all| all.try_select(rows)).transpose()
    }
}
