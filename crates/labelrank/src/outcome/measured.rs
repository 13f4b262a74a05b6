//! The scores and costs of training rows, for the learners of outcomes.

use std::sync::{Arc, OnceLock};

use super::{ScoreScale, ScoreTable};
use crate::data::{Costs, Dataset, Direction, Matrix, Scores, par10};
use crate::training::Training;
use crate::{Error, Result};

/// Invariant: every row has at least one score.
#[derive(Clone)]
pub(crate) struct Measured {
    /// NaN where a label was not observed. A label that failed has PAR10, or else the worst score
    /// of the table.
    pub scores: Arc<Matrix>,
    pub direction: Direction,
    pub cutoff: Option<f64>,
    pub costs: Option<Costs>,
    pub scale: ScoreScale,
    /// Made when a learner first asks, and shared by all. `None` if memory ran out.
    table: OnceLock<Option<Arc<ScoreTable>>>,
}

/// Whether a cell of the data set, by row and label, was deleted.
pub(crate) type IsHidden<'a> = &'a dyn Fn(usize, usize) -> bool;

impl Measured {
    /// Takes the given rows of the data set, each of which must show a score.
    pub fn new(
        data: &Dataset,
        given: &Scores,
        rows: &[usize],
        is_hidden: IsHidden,
    ) -> Result<Self> {
        let hide = |table: &mut Matrix| {
            for (cells, &row) in table.rows_mut().zip(rows) {
                let hidden = cells.iter_mut().enumerate().filter(|cell| is_hidden(row, cell.0));
                hidden.for_each(|(_, cell)| *cell = f64::NAN);
            }
        };
        let mut scores = given.values.try_select(rows)?;
        hide(&mut scores);
        let (direction, cutoff) = (given.direction(), given.cutoff());
        let gains = scores.values().iter().map(|score| direction.sign() * score);
        let failure = cutoff.map_or(direction.sign() * gains.fold(f64::NAN, f64::min), par10);
        for (cells, &row) in scores.rows_mut().zip(rows) {
            let stated = data.observations().row(row);
            for (label, cell) in cells.iter_mut().enumerate() {
                if cell.is_nan() && stated.observes(label) && !is_hidden(row, label) {
                    *cell = failure;
                }
            }
        }

        let mut costs = data.costs().map(|costs| costs.select(rows)).transpose()?;
        if let Some(costs) = costs.as_mut().filter(|costs| !costs.is_fixed()) {
            hide(&mut costs.values);
            if costs.values.values().iter().all(|cost| cost.is_nan()) {
                return Err(Error::Data("no row that has a score has a cost".into()));
            }
        }
        Ok(Self::of(scores, direction, cutoff, costs))
    }

    pub fn of(
        scores: Matrix,
        direction: Direction,
        cutoff: Option<f64>,
        costs: Option<Costs>,
    ) -> Self {
        let scale = ScoreScale::new(&scores, direction, cutoff);
        Self { scores: Arc::new(scores), direction, cutoff, costs, scale, table: OnceLock::new() }
    }

    /// The rows keep the scale of the whole.
    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        Ok(Self {
            scores: Arc::new(self.scores.try_select(rows)?),
            costs: self.costs.as_ref().map(|costs| costs.select(rows)).transpose()?,
            table: OnceLock::new(),
            ..*self
        })
    }
}

impl Training {
    pub fn measured(&self) -> Result<&Measured> {
        self.outcomes
            .as_ref()
            .ok_or_else(|| Error::Data("there are no scores to learn from".into()))
    }

    /// The scores with their holes filled. That takes no other thread, so waiting for it is safe.
    pub fn score_table(&self, seed: u64) -> Result<Arc<ScoreTable>> {
        let Measured { scores, scale, table, .. } = self.measured()?;
        let make = || ScoreTable::new(scores, *scale, self.weights.as_deref(), seed).ok();
        table.get_or_init(|| make().map(Arc::new)).clone().ok_or(Error::OutOfMemory)
    }
}
