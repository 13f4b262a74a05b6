//! What a table says about the labels, in each of the layouts that people use.

mod layout;
mod long;
mod numbers;
mod text;
mod wide;

use labelrank::{Labels, Observations, Scores};
pub use layout::open;
pub use long::{Failures, Long};
pub use numbers::Measure;

use crate::notice::Notice;
use crate::table::Row;
use crate::{Result, Role};

/// One layout's reader.
pub trait Target {
    /// The columns that it reads.
    fn columns(&self) -> Vec<(usize, Role)>;

    /// Takes a row of the table, which belongs to `case`. Cases are numbered as they appear.
    fn read(&mut self, case: usize, row: &Row) -> Result<()>;

    /// Gives a row for each case; `lines` has each one's first line.
    fn finish(self: Box<Self>, lines: &[u64]) -> Result<Outcome>;
}

pub struct Outcome {
    pub labels: Labels,
    pub observations: Observations,
    pub scores: Option<Scores>,
    pub notices: Vec<Notice>,
    /// Whether some of the ranks are not the numbers that a ranking would have.
    pub has_odd_ranks: bool,
}
