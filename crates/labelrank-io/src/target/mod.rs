//! What a table says about the labels, in each of the layouts that people use.

mod best_worst;
mod choice;
mod costs;
mod layout;
mod long;
mod numbers;
mod propensity;
mod ranks;
mod results;
mod shown;
mod status;
mod text;
mod unnamed;
mod wide;

pub use best_worst::AnswerForm;
pub use costs::{read_cost, read_costs_file, with_costs_file};
use labelrank::{Features, Labels, Observations, Scores, Unranked};
pub use layout::{check_outcomes, cost_column, declare_labels, open, status_columns};
pub use long::Long;
pub use numbers::Measure;
pub use propensity::propensity_column;
pub use results::Results;
pub use unnamed::UnnamedColumns;
pub use wide::Wide;

use crate::conventions::ScoreColumns;
use crate::error::Result;
use crate::notice::Notice;
use crate::options::ReadOptions;
use crate::ranking::check_absent;
use crate::summary::Role;
use crate::table::Row;

/// One layout's reader.
pub trait Target {
    /// The columns that it reads.
    fn columns(&self) -> Vec<(usize, Role)>;

    /// The labels, if its columns name them.
    fn labels(&self) -> Option<&Labels> {
        None
    }

    /// Where the scores stand, if it reads scores.
    fn score_columns(&self, _: &ReadOptions) -> Option<ScoreColumns> {
        None
    }

    /// Takes a row of the table, which belongs to `case`. Cases are numbered as they appear.
    fn read(&mut self, case: usize, row: &Row) -> Result<()>;

    /// In a long table: the case and the label for which the last row gave a rank or a score.
    fn last_cell(&self) -> Option<(usize, usize)> {
        None
    }

    /// In a long table: whether the last row was a run that failed.
    fn has_last_failed(&self) -> bool {
        false
    }

    /// Gives a row for each case; `lines` has each one's first line.
    fn finish(self: Box<Self>, lines: &[u64]) -> Result<Outcome>;
}

pub struct Outcome {
    pub labels: Labels,
    pub observations: Observations,
    pub scores: Option<Scores>,
    /// A cost for each case and label, NaN where none is known.
    pub costs: Option<Vec<f64>>,
    /// Likewise, the chances of being logged.
    pub propensities: Option<Vec<f64>>,
    /// The parts of each label, if labels are combinations.
    pub parts: Option<Features<'static>>,
    pub notices: Vec<Notice>,
    /// Whether some of the ranks are not the numbers that a ranking would have.
    pub has_odd_ranks: bool,
    /// Whether the rows list their labels from the best down, as top-k lists do too.
    pub are_lists: bool,
    /// What the best and the worst look like, if the rows have those.
    pub answers: Option<AnswerForm>,
}

impl Outcome {
    fn new(labels: Labels, observations: Observations) -> Self {
        Self {
            labels,
            observations,
            scores: None,
            costs: None,
            propensities: None,
            parts: None,
            notices: Vec::new(),
            has_odd_ranks: false,
            are_lists: false,
            answers: None,
        }
    }

    fn stop_runs(&mut self, seconds: Vec<f64>) -> Result<()> {
        self.scores = self.scores.take().map(|scores| scores.with_stopped(seconds)).transpose()?;
        Ok(())
    }

    /// Moves out the notices, for cases that start on `lines` and stand for `counts`. Refuses
    /// partial rows that may be top-k lists, unless `unranked` says what they are.
    pub fn take_notices(
        &mut self,
        lines: &[u64],
        counts: Option<&[f64]>,
        unranked: Option<Unranked>,
    ) -> Result<Vec<Notice>> {
        // A hole among scores is one that was not measured.
        let is_told = unranked.is_some() || self.scores.is_some();
        let absent = if is_told {
            None
        } else {
            check_absent(&self.observations, self.are_lists, counts, |row| lines[row])?
        };
        Ok(absent.into_iter().chain(self.notices.drain(..)).collect())
    }
}
