//! Rows that each stand for several cases.
//!
//! Folds must deal out cases, not rows, or a test row would hold an answer that training never saw.
//! So counted rows are split before anything learns from them: into single cases while those are
//! few, and otherwise into a bounded number of pieces, which keep counts of their own.

use std::borrow::Cow;

use super::Dataset;
use crate::base::{Error, Notice, Result, memory};
use crate::math::try_pick;

/// Splitting adds at most this many rows and cells, or as many rows as there are.
const ADDED_ROWS: usize = 20_000;
const ADDED_CELLS: usize = 20_000_000;
/// Sums of counts stay exact.
const MAX_COUNT: f64 = 1e12;

impl Dataset<'_> {
    /// Lets each row stand for so many equal ones. The counts are whole numbers.
    pub fn with_counts(mut self, counts: Vec<f64>) -> Result<Self> {
        self.check_rows("counts", counts.len())?;
        let is_count = |count: &f64| (0.0..=MAX_COUNT).contains(count) && count.fract() == 0.0;
        if let Some(row) = counts.iter().position(|count| !is_count(count)) {
            let count = counts[row];
            let cause =
                format!("the count is {count}; counts are whole numbers from 0 to {MAX_COUNT:e}");
            return Err(Error::row(row, None, cause));
        }
        self.counts = Some(counts);
        Ok(self)
    }

    /// How many cases each row stands for, if rows are counted.
    pub fn counts(&self) -> Option<&[f64]> {
        self.counts.as_deref()
    }

    #[inline]
    pub(crate) fn count(&self, row: usize) -> f64 {
        self.counts.as_ref().map_or(1.0, |counts| counts[row])
    }

    /// The user's row that this one is, or is a piece of.
    pub(crate) fn origin(&self, row: usize) -> usize {
        self.origins.as_ref().map_or(row, |origins| origins[row])
    }

    /// A notice if the weights may be meant as counts.
    pub(crate) fn weights_notice(&self) -> Option<Notice> {
        let weights = self.weights().filter(|_| self.counts.is_none() && self.origins.is_none())?;
        (weights.iter().all(|it| it.fract() == 0.0) && weights.iter().any(|&it| it > 1.0))
            .then_some(Notice::WholeWeights)
    }

    /// The same cases, with counted rows split. Every row has at least one piece, and they keep their order.
    pub(crate) fn dealt(&self) -> Result<Cow<'_, Self>> {
        let Some(all) = self.counts() else { return Ok(Cow::Borrowed(self)) };
        let cells = self.features.columns().len()
            + self.labels.count() * (1 + self.features.varying_columns().len());
        let most = ADDED_ROWS.min(ADDED_CELLS / cells).max(all.len()).max(1);
        let size = (all.iter().sum::<f64>() / most as f64).ceil().max(1.0);
        memory::require_for::<f64>((most + all.len()) * (cells + 8))?;
        let (mut rows, mut counts) = (Vec::new(), Vec::new());
        for (row, &count) in all.iter().enumerate() {
            let n_pieces = (count / size).ceil().max(1.0) as u64;
            rows.extend((0..n_pieces).map(|_| row));
            counts.extend((0..n_pieces).map(|piece| ((count as u64 + piece) / n_pieces) as f64));
        }
        let numbers =
            |all: &Option<Vec<f64>>| all.as_deref().map(|all| try_pick(all, &rows)).transpose();
        Ok(Cow::Owned(Self {
            labels: self.labels.clone(),
            features: self.features.select(&rows),
            observations: self.observations.try_select(&rows)?,
            weights: numbers(&self.weights)?,
            counts: counts.iter().any(|&count| count != 1.0).then_some(counts),
            groups: self.groups().map(|all| try_pick(all, &rows)).transpose()?,
            scores: self.scores().map(|scores| scores.select(&rows)).transpose()?,
            costs: self.costs().map(|costs| costs.select(&rows)).transpose()?,
            propensities: self.propensities_of(&rows)?,
            label_features: self.label_features.clone(),
            feature_seconds: numbers(&self.feature_seconds)?,
            presolved: self.presolved().map(|all| try_pick(all, &rows)).transpose()?,
            ids: self.ids().map(|ids| rows.iter().map(|&row| ids[row].clone()).collect()),
            keeps_ids: self.keeps_ids,
            origins: Some(rows),
        }))
    }
}
