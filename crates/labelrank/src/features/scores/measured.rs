//! The scores and costs of training rows, for the learners of outcomes.

use std::sync::{Arc, OnceLock};

use super::scale::sorted_sample;
use super::wild::wild_cells;
use super::{Guide, ScoreScale, ScoreTable};
use crate::base::{Error, Notice, Result};
use crate::data::{Costs, Dataset, Direction, Scores, par10};
use crate::features::Training;
use crate::math::Matrix;

/// Invariant: every row has at least one score.
#[derive(Clone)]
pub(crate) struct Measured {
    /// NaN where a label was not observed. A label that failed has PAR10, or else the worst score
    /// of the table.
    pub scores: Arc<Matrix>,
    /// The chances with which they were logged, if those were given.
    pub propensities: Option<Arc<Matrix>>,
    /// If the scores are a log that would mislead on its own.
    pub guide: Option<Arc<Guide>>,
    pub costs: Option<Costs>,
    pub scale: ScoreScale,
    /// See [`Training::label_order`].
    pub labels: Vec<usize>,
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
        labels: Vec<usize>,
        notices: &mut Vec<Notice>,
    ) -> Result<Self> {
        let hide = |table: &mut Matrix| {
            for (cells, &row) in table.rows_mut().zip(rows) {
                let hidden = cells.iter_mut().enumerate().filter(|cell| is_hidden(row, cell.0));
                hidden.for_each(|(_, cell)| *cell = f64::NAN);
            }
        };
        let mut tame = |what: &'static str, table: &mut Matrix| {
            let sorted = sorted_sample(table);
            let median = sorted[sorted.len() / 2].midpoint(sorted[(sorted.len() - 1) / 2]);
            for (at, counted) in wild_cells(table, median) {
                let (row, label) = (data.origin(rows[at / table.width()]), at % table.width());
                let values = [std::mem::replace(&mut table.values_mut()[at], counted), counted];
                let label = data.labels().names()[label].clone();
                notices.push(Notice::WildScore { what, row, label, values });
            }
        };
        let (direction, cutoff) = (given.direction(), given.cutoff());
        let mut scores = given.values.try_select(rows)?;
        hide(&mut scores);
        // One failure among many runs is no typo.
        if cutoff.is_none() {
            tame("score", &mut scores);
        }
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
            tame("cost", &mut costs.values);
        }
        let propensities = data.propensities_of(rows)?.map(Arc::new);
        Ok(Self { costs, propensities, ..Self::of(scores, direction, cutoff, labels) })
    }

    pub fn of(
        scores: Matrix,
        direction: Direction,
        cutoff: Option<f64>,
        labels: Vec<usize>,
    ) -> Self {
        let scale = ScoreScale::new(&scores, direction, cutoff);
        Self {
            scores: Arc::new(scores),
            propensities: None,
            guide: None,
            costs: None,
            scale,
            labels,
            table: OnceLock::new(),
        }
    }

    pub fn without_costs(self) -> Self {
        Self { costs: None, ..self }
    }

    pub fn with_guide(self, guide: Guide) -> Self {
        Self { guide: Some(Arc::new(guide)), table: OnceLock::new(), ..self }
    }

    /// What a regression on single cells learns from: NaN where there is nothing.
    pub fn targets(&self) -> &Matrix {
        self.guide.as_ref().map_or(&self.scores, |guide| &guide.targets)
    }

    /// How much one of the [targets](Self::targets) counts.
    #[inline]
    pub fn cell_weight(&self, row: usize, label: usize) -> f64 {
        self.guide.as_ref().map_or(1.0, |guide| guide.weights.row(row)[label].into())
    }

    /// Whether any run of the whole training set failed.
    pub fn has_failures(&self) -> bool {
        self.scale.is_failure(self.scale.high)
    }

    /// The rows keep the scale of the whole.
    pub fn select(&self, rows: &[usize]) -> Result<Self> {
        Ok(Self {
            scores: Arc::new(self.scores.try_select(rows)?),
            propensities: self
                .propensities
                .as_ref()
                .map(|all| all.try_select(rows))
                .transpose()?
                .map(Arc::new),
            guide: self.guide.as_ref().map(|guide| guide.select(rows)).transpose()?.map(Arc::new),
            costs: self.costs.as_ref().map(|costs| costs.select(rows)).transpose()?,
            scale: self.scale,
            labels: self.labels.clone(),
            table: OnceLock::new(),
        })
    }
}

impl Training {
    pub fn measured(&self) -> Result<&Measured> {
        self.outcomes
            .as_ref()
            .ok_or_else(|| Error::Data("there are no scores to learn from".into()))
    }

    /// Each label's mean in `table`, or where that would be a biased log's, the estimate of its true mean.
    pub fn label_means(&self, table: &Matrix) -> Vec<f64> {
        let mut means = table.column_means(|row| self.weight(row));
        if let Some(guide) = self.outcomes.as_ref().and_then(|it| it.guide.as_ref()) {
            let estimates =
                means.iter_mut().zip(guide.estimates.column_means(|row| self.weight(row)));
            estimates.filter(|it| !it.1.is_nan()).for_each(|(mean, estimate)| *mean = estimate);
        }
        means
    }

    /// The scores with their holes filled. That takes no other thread, so waiting for it is safe.
    pub fn score_table(&self, seed: u64) -> Result<Arc<ScoreTable>> {
        let measured = self.measured()?;
        let make = || ScoreTable::new(measured, self.weights.as_deref(), seed).ok();
        measured.table.get_or_init(|| make().map(Arc::new)).clone().ok_or(Error::OutOfMemory)
    }
}
