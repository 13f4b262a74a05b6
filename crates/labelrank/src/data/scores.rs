//! Measured outcomes, such as yields or run times.

use serde::{Deserialize, Serialize};

use super::{Matrix, Observations, Unranked};
use crate::{Error, Result, limits};

/// Which scores are the good ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Direction {
    /// As for yields.
    HigherIsBetter,
    /// As for run times.
    LowerIsBetter,
}

impl Direction {
    /// The factor that turns a score into a gain.
    pub(crate) fn sign(self) -> f64 {
        match self {
            Self::HigherIsBetter => 1.0,
            Self::LowerIsBetter => -1.0,
        }
    }
}

/// A score for each row and label, NaN where it was not observed.
///
/// Models learn from the order alone; scores serve to report regret.
#[derive(Clone, Debug)]
pub struct Scores {
    pub(crate) values: Matrix,
    direction: Direction,
}

impl Scores {
    /// Takes rows of `n_labels` scores.
    pub fn new(n_labels: usize, values: Vec<f64>, direction: Direction) -> Result<Self> {
        super::observations::check_table(n_labels, values.len())?;
        if let Some(cell) = values.iter().position(|score| score.abs() > limits::MAX_MAGNITUDE) {
            let (label, limit) = (cell % n_labels + 1, limits::MAX_MAGNITUDE);
            let cause =
                format!("the score of label {label} is infinite or past the limit of {limit:e}");
            return Err(Error::row(cell / n_labels, None, cause));
        }
        Ok(Self { values: Matrix::new(n_labels, values), direction })
    }

    /// Which scores are the good ones.
    pub fn direction(&self) -> Direction {
        self.direction
    }

    /// The scores of one row. Panics if there is no such row.
    pub fn row(&self, row: usize) -> &[f64] {
        self.values.row(row)
    }

    /// The order that each row's scores imply. Equal scores tie.
    pub fn to_observations(&self, unranked: Unranked) -> Observations {
        let mut observations = Observations::empty(self.values.width());
        for scores in self.values.rows() {
            observations.push_keys(|label| -self.direction.sign() * scores[label], unranked);
        }
        observations
    }
}
