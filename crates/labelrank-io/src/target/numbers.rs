//! Rows with a number for each label: ranks or scores.

use labelrank::{Direction, Labels, Observations, Scores, Unranked};

use super::Outcome;
use crate::cell::ordinal;
use crate::error::{Error, Result};
use crate::limits;
use crate::memory::{self, reserve};
use crate::notice::Notice;
use crate::table::{Field, Row};
use crate::wording::{Tally, phrase};

/// What the numbers are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    Ranks,
    Scores(Direction),
}

impl Measure {
    /// A cell's number, or NaN if it is missing.
    #[inline]
    pub(super) fn read(self, field: &Field, row: &Row) -> Result<f64> {
        let word = || match self {
            Self::Ranks => ordinal(field.cell(row)).map(f64::from),
            Self::Scores(_) => field.boolean(row).map(f64::from),
        };
        let Some(value) = field.number(row)?.or_else(word) else {
            return Err(field.place(row, Error::bad_cell(field.cell(row), "is not a number")));
        };
        if self == Self::Ranks && value < 0.0 {
            let cause = phrase![
                format!("the rank {value} is negative; 1 is best, scores go in "),
                "`scores`, and codes for no answer in `na`"
            ];
            return Err(field.place(row, Error::new(cause)));
        }
        Ok(value)
    }
}

/// PAR10: a failed run costs this many times the cutoff.
pub const PENALTY_FACTOR: f64 = 10.0;

/// What a cell's `value` counts as, if it is a run time with a cutoff.
#[inline]
pub fn penalized(value: f64, cutoff: Option<f64>, field: &Field, row: &Row) -> Result<f64> {
    match cutoff {
        Some(cutoff) if value >= cutoff => Ok(PENALTY_FACTOR * cutoff),
        Some(_) if value < 0.0 => {
            Err(field.place(row, Error::bad_cell(field.cell(row), "is a negative run time")))
        }
        _ => Ok(value),
    }
}

pub struct NumberRows {
    pub labels: Labels,
    pub cutoff: Option<f64>,
    measure: Measure,
    unranked: Unranked,
    observations: Observations,
    scores: Vec<f64>,
    sorted: Vec<f64>,
    skipping: Tally,
    /// Rows that look like complete rankings counted from 0.
    from_zero: usize,
}

impl NumberRows {
    pub fn new(labels: Labels, measure: Measure, unranked: Unranked) -> Result<Self> {
        Ok(Self {
            observations: Observations::new(labels.count())?,
            labels,
            cutoff: None,
            measure,
            unranked,
            scores: Vec::new(),
            sorted: Vec::new(),
            skipping: Tally::default(),
            from_zero: 0,
        })
    }

    pub fn push(&mut self, values: &[f64], line: u64) -> Result<()> {
        if self.measure != Measure::Ranks {
            reserve!(self.scores, values.len());
            self.scores.extend_from_slice(values);
            return Ok(limits::check_table(self.scores.len() / values.len(), values.len())?);
        }
        self.sorted.clear();
        self.sorted.extend(values.iter().filter(|&&rank| rank > 0.0));
        self.sorted.sort_unstable_by(f64::total_cmp);
        if skips(&self.sorted) {
            self.skipping.add(line);
        }
        self.from_zero +=
            usize::from(values.contains(&0.0) && self.sorted.len() + 1 == values.len());
        (self.observations.push_ranks(values, self.unranked))
            .map_err(|error| Error::new(error.message(&self.labels)).at_line(line))
    }

    pub fn finish(self) -> Result<Outcome> {
        let Self { labels, mut observations, .. } = self;
        let mut notices = Vec::from_iter(self.skipping.any().map(Notice::SkippedRanks));
        if self.from_zero > 0 && self.from_zero == observations.n_rows() {
            notices.push(Notice::RanksFromZero);
        }
        let mut scores = None;
        if let Measure::Scores(direction) = self.measure {
            // The rankings take 4 bytes a cell and 1 a row, in vectors that grow by doubling.
            memory::require(self.scores.len().saturating_mul(9))?;
            let table = Scores::new(labels.count(), self.scores, direction)?;
            observations = table.to_observations(self.unranked);
            scores = Some(match self.cutoff {
                Some(cutoff) => table.with_applied_cutoff(cutoff)?,
                None => table,
            });
        }
        let has_odd_ranks = !notices.is_empty();
        Ok(Outcome {
            labels,
            observations,
            scores,
            costs: None,
            parts: None,
            has_odd_ranks,
            notices,
        })
    }
}

/// Whether ascending ranks follow no usual way to number ties: 1 2 2 3, 1 2 2 4, 1 3 3 4 or
/// 1 2.5 2.5 4.
fn skips(sorted: &[f64]) -> bool {
    let mut n_above = 0;
    sorted.chunk_by(|a, b| a == b).zip(1u32..).any(|(class, dense)| {
        let places = (n_above + 1) as f64..=(n_above + class.len()) as f64;
        n_above += class.len();
        class[0] != f64::from(dense) && !places.contains(&class[0])
    })
}
