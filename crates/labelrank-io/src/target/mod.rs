//! What a table says about the labels, in each of the layouts that people use.

mod best_worst;
mod choice;
mod costs;
mod layout;
mod long;
mod numbers;
mod text;
mod wide;

pub use costs::{read_cost, read_costs_file};
use labelrank::{Features, Labels, Observations, Scores, Shape, Unranked};
pub use layout::{check_outcomes, cost_column, declare_labels, open};
pub use long::Long;
pub use numbers::Measure;
pub use wide::Wide;

use crate::conventions::ScoreColumns;
use crate::error::Result;
use crate::notice::Notice;
use crate::options::ReadOptions;
use crate::summary::Role;
use crate::table::Row;
use crate::wording::Tally;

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

    /// Gives a row for each case; `lines` has each one's first line.
    fn finish(self: Box<Self>, lines: &[u64]) -> Result<Outcome>;
}

pub struct Outcome {
    pub labels: Labels,
    pub observations: Observations,
    pub scores: Option<Scores>,
    /// A cost for each case and label, NaN where none is known.
    pub costs: Option<Vec<f64>>,
    /// The parts of each label, if labels are combinations.
    pub parts: Option<Features<'static>>,
    pub notices: Vec<Notice>,
    /// Whether some of the ranks are not the numbers that a ranking would have.
    pub has_odd_ranks: bool,
}

impl Outcome {
    /// Moves out the notices, for cases that start on `lines`.
    pub fn take_notices(&mut self, lines: &[u64], unranked: Option<Unranked>) -> Vec<Notice> {
        // It decides what the rows mean, so it must not be lost among doubts about labels.
        let absent = unranked.is_none().then(|| self.partial_rows(lines).any()).flatten();
        absent.map(Notice::AbsentLabels).into_iter().chain(self.notices.drain(..)).collect()
    }

    fn partial_rows(&self, lines: &[u64]) -> Tally {
        let mut partial = Tally::default();
        for (row, &line) in self.observations.rows().zip(lines) {
            let observed = || (0..row.n_labels()).map(|label| row.observes(label));
            let may_have_gaps = !matches!(row.shape(), Shape::Complete | Shape::Tied);
            if may_have_gaps && observed().any(|seen| seen) && !observed().all(|seen| seen) {
                partial.add(line);
            }
        }
        partial
    }
}
