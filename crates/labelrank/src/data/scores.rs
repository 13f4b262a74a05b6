//! Measured outcomes, such as yields or run times.

use serde::{Deserialize, Serialize};

use std::borrow::Cow;

use super::{Observations, Unranked, failure_score, par10, time_out};
use crate::base::{Error, Result, limits};
use crate::math::Matrix;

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
#[derive(Clone, Debug)]
pub struct Scores {
    pub(crate) values: Matrix,
    direction: Direction,
    cutoff: Option<f64>,
    /// The cells that were given as infinitely bad.
    failed: Vec<usize>,
    stopped: Option<Matrix>,
}

impl Scores {
    /// Takes rows of `n_labels` scores. One that is infinitely bad is a failure: it gets the worst
    /// score in the table, or PAR10 once there is a cutoff.
    pub fn new(n_labels: usize, mut values: Vec<f64>, direction: Direction) -> Result<Self> {
        super::observations::check_table(n_labels, values.len())?;
        let failed = Vec::from_iter(
            (0..values.len()).filter(|&at| direction.sign() * values[at] == f64::NEG_INFINITY),
        );
        if !failed.is_empty() {
            let failure = failure_score(values.iter().copied(), direction, None);
            failed.iter().for_each(|&at| values[at] = failure);
        }
        if let Some(cell) = values.iter().position(|score| score.abs() > limits::MAX_MAGNITUDE) {
            let (label, limit) = (cell % n_labels + 1, limits::MAX_MAGNITUDE);
            let cause =
                format!("the score of label {label} is infinite or past the limit of {limit:e}");
            return Err(Error::row(cell / n_labels, None, cause));
        }
        Ok(Self {
            values: Matrix::new(n_labels, values),
            direction,
            cutoff: None,
            failed,
            stopped: None,
        })
    }

    /// The same, where a failure has this score.
    pub(crate) fn failing_at(&self, score: f64) -> Cow<'_, Self> {
        let mut scores = Cow::Borrowed(self);
        self.failed.iter().for_each(|&at| scores.to_mut().values.values_mut()[at] = score);
        scores
    }

    /// A copy of the given rows. Panics if one does not exist.
    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        let width = self.values.width();
        let cells = (0..rows.len() * width).filter(|_| !self.failed.is_empty());
        let failed = cells.filter(|at| {
            self.failed.binary_search(&(rows[at / width] * width + at % width)).is_ok()
        });
        let stopped = self.stopped.as_ref().map(|all| all.try_select(rows)).transpose()?;
        Ok(Self {
            values: self.values.try_select(rows)?,
            failed: failed.collect(),
            stopped,
            ..*self
        })
    }

    /// For results so far: the seconds after which each run ended unsolved, NaN for the other cells.
    /// One that has no score was stopped then, and so takes longer.
    pub fn with_stopped(mut self, seconds: Vec<f64>) -> Result<Self> {
        let width = self.values.width();
        if seconds.len() != self.values.values().len() {
            return Err(Error::Data("there must be a time or NaN for each score".into()));
        }
        if let Some(cell) = seconds.iter().position(|&time| time < 0.0) {
            return Err(Error::row(
                cell / width,
                None,
                format!("the run time of label {} is negative", cell % width + 1),
            ));
        }
        self.stopped =
            seconds.iter().any(|time| !time.is_nan()).then(|| Matrix::new(width, seconds));
        Ok(self)
    }

    /// One row's [stopped runs](Self::with_stopped); empty if no row has any.
    pub fn stopped(&self, row: usize) -> &[f64] {
        self.stopped.as_ref().map_or(&[], |all| all.row(row))
    }

    /// Marks the scores as run times. Those at or past the cutoff, or piled up just below it, are
    /// failures, and become ten times the cutoff (PAR10). Call it before
    /// [`to_observations`](Self::to_observations), so that failures tie.
    pub fn with_cutoff(self, seconds: f64) -> Result<Self> {
        // A run that failed under an earlier cutoff is not known to end under a later one.
        let failing = self.cutoff.map_or(seconds, |earlier| earlier.min(seconds));
        let mut scores = self.with_applied_cutoff(seconds)?;
        let failing = time_out(scores.values.values().iter().copied(), failing);
        let failures = scores.values.values_mut().iter_mut().filter(|time| **time >= failing);
        failures.for_each(|time| *time = par10(seconds));
        Ok(scores)
    }

    /// Marks the scores as run times that are PAR10 already, and changes none. A mean of repeated
    /// runs may then lie between the cutoff and ten times it.
    pub fn with_applied_cutoff(mut self, seconds: f64) -> Result<Self> {
        if !(seconds > 0.0 && par10(seconds) <= limits::MAX_MAGNITUDE) {
            let cause = format!("must be a positive number of seconds, not {seconds}");
            return Err(Error::option("cutoff", cause));
        }
        if self.direction != Direction::LowerIsBetter {
            return Err(Error::option("cutoff", "is for run times, where lower is better"));
        }
        let n_labels = self.values.width();
        if let Some(cell) = self.values.values().iter().position(|&time| time < 0.0) {
            let cause = format!("the run time of label {} is negative", cell % n_labels + 1);
            return Err(Error::row(cell / n_labels, None, cause));
        }
        self.failed.iter().for_each(|&at| self.values.values_mut()[at] = par10(seconds));
        self.cutoff = Some(seconds);
        Ok(self)
    }

    /// The time at which runs were stopped, if the scores are run times.
    pub fn cutoff(&self) -> Option<f64> {
        self.cutoff
    }

    /// Which scores are the good ones.
    pub fn direction(&self) -> Direction {
        self.direction
    }

    /// The number of labels.
    pub fn n_labels(&self) -> usize {
        self.values.width()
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
