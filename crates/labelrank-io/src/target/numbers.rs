//! Rows with a number for each label: ranks or scores.

use labelrank::{Labels, Observations, Scores, Unranked};

use super::Outcome;
use super::ranks::{RankChecks, read_rank};
use super::results::{Results, State};
use crate::error::{Error, Result};
use crate::limits;
use crate::memory::{self, reserve};
use crate::summary::Role;
use crate::table::{Field, Row};

/// What the numbers are.
pub enum Measure {
    Ranks(RankChecks),
    Scores(Results),
}

impl Measure {
    /// A cell's number, which is NaN if it is missing. `slot` is its label, in a wide table.
    #[inline]
    pub(super) fn read(&mut self, field: &Field, slot: usize, row: &Row) -> Result<(f64, State)> {
        match self {
            Self::Ranks(_) => Ok((read_rank(field, row)?, State::Measured)),
            Self::Scores(results) => results.read(field, slot, row),
        }
    }

    pub(super) fn results(&self) -> Option<&Results> {
        if let Self::Scores(results) = self { Some(results) } else { None }
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = (usize, Role)> {
        self.results()
            .into_iter()
            .flat_map(|it| &it.statuses)
            .flatten()
            .map(|it| (it.field.index, Role::Status))
    }
}

pub struct NumberRows {
    pub labels: Labels,
    pub measure: Measure,
    unranked: Unranked,
    observations: Observations,
    /// Those of the rows so far, if they are scores.
    pub scores: Vec<f64>,
}

impl NumberRows {
    pub fn new(labels: Labels, measure: Measure, unranked: Unranked) -> Result<Self> {
        let observations = Observations::new(labels.count())?;
        Ok(Self { observations, labels, measure, unranked, scores: Vec::new() })
    }

    pub fn push(&mut self, values: &[f64], line: u64) -> Result<()> {
        let Measure::Ranks(checks) = &mut self.measure else {
            reserve!(self.scores, values.len());
            self.scores.extend_from_slice(values);
            return Ok(limits::check_table(self.scores.len() / values.len(), values.len())?);
        };
        checks.add(values, line);
        (self.observations.push_ranks(values, self.unranked))
            .map_err(|error| Error::new(error.message(&self.labels)).at_line(line))
    }

    /// Scores must be [settled](Results::settle).
    pub fn finish(self) -> Result<Outcome> {
        let Self { labels, observations, .. } = self;
        let results = match self.measure {
            Measure::Scores(results) => results,
            Measure::Ranks(checks) => {
                let (notices, has_odd_ranks) = (checks.finish(labels.count())?, checks.are_odd());
                return Ok(Outcome {
                    notices,
                    has_odd_ranks,
                    ..Outcome::new(labels, observations)
                });
            }
        };
        // The rankings take 4 bytes a cell and 1 a row, in vectors that grow by doubling.
        memory::require(self.scores.len().saturating_mul(9))?;
        let mut scores = Scores::new(labels.count(), self.scores, results.direction)?;
        if let Some(cutoff) = results.cutoff {
            scores = scores.with_applied_cutoff(cutoff)?;
        }
        let outcome = Outcome::new(labels, scores.to_observations(self.unranked));
        Ok(Outcome { scores: Some(scores), ..outcome })
    }
}
