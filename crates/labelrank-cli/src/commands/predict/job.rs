//! One run of `predict`: what to ask of the model, and which part of its answers to give.

use std::cell::{Cell, RefCell};

use anyhow::Result;
use labelrank::{Advice, Decider, Decision, Model, Override, Ranks, Runtime, TiedRanks};
use labelrank_io::{Batch, Queries};

/// A batch holds about this many numbers, in its features and its results together.
const BATCH_CELLS: usize = 1 << 21;

pub struct Job<'a> {
    pub model: &'a Model,
    pub runtime: &'a Runtime,
    /// The labels at hand, in label order.
    pub shown: Vec<usize>,
    pub top: usize,
    /// Shortlists and intervals are calibrated among all labels, and hold for no subset.
    pub has_confidence: bool,
    pub decision: &'a Decision,
    /// If the model learned scores.
    pub decider: Option<RefCell<Decider<'a>>>,
    /// Whether the output needs more than the model's own ranking, whatever the cases ask for.
    pub needs_advice: bool,
    pub has_ties: bool,
    /// The bad rows so far, if it goes on after them.
    pub n_failed: Option<&'a Cell<usize>>,
    /// Whether any case said how much time is gone.
    pub knows_elapsed: &'a Cell<bool>,
}

/// Some cases and the decision for each, if any is needed; or the error of a bad row.
pub type Next = std::result::Result<(Batch, Vec<Advice>), String>;

impl Job<'_> {
    /// The next cases, few enough for results of `result_cells` numbers each.
    pub fn next_batch(&self, queries: &mut Queries, result_cells: usize) -> Result<Option<Next>> {
        let next = queries.next_batch(BATCH_CELLS / (self.model.columns().len() + result_cells));
        let advised = |batch: Batch| match self.advice(&batch) {
            Ok(advice) => Ok((batch, advice)),
            Err(error) => Err(queries.place(&batch, error)),
        };
        match (next.and_then(|batch| batch.map(advised).transpose()), self.n_failed) {
            (Err(error), Some(count)) if error.line().is_some() && error.io_kind().is_none() => {
                count.set(count.get() + 1);
                Ok(Some(Err(error.to_string())))
            }
            (next, _) => Ok(next?.map(Ok)),
        }
    }

    fn advice(&self, batch: &Batch) -> labelrank::Result<Vec<Advice>> {
        let Batch { features, ids, observed, overrides, .. } = batch;
        self.knows_elapsed.set(
            self.knows_elapsed.get()
                || overrides.iter().any(|it| it.elapsed.or(it.feature_seconds).is_some()),
        );
        match self
            .decider
            .as_ref()
            .filter(|_| self.needs_advice || overrides.iter().any(Override::has_price))
        {
            Some(decider) => decider.borrow_mut().decide_each(
                features,
                ids.as_deref(),
                observed.as_ref(),
                overrides,
                self.runtime,
            ),
            None => Ok(Vec::new()),
        }
    }

    /// Whether a case keeps the model's own order among all labels, for which shortlists hold.
    pub fn has_shortlist(&self, batch: &Batch, row: usize) -> bool {
        self.has_confidence
            && batch.overrides.get(row).is_none_or(|it| it.only.is_none() && !it.has_price())
    }

    /// The ranks with ties for each case; none at all unless they were asked for.
    pub fn ties(&self, batch: &Batch) -> Result<Vec<TiedRanks>> {
        Ok(if self.has_ties {
            self.model.predict_ties(&batch.features, self.runtime)?
        } else {
            Vec::new()
        })
    }

    /// Those of the labels at hand that a case can have.
    pub fn available(&self, batch: &Batch, row: usize) -> Vec<usize> {
        let offered = batch.features.offers().map(|offers| offers.labels(row));
        let has =
            |&label: &usize| offered.is_none_or(|it| it.binary_search(&(label as u16)).is_ok());
        let only = batch.overrides.get(row).and_then(|it| it.only.as_ref());
        self.shown
            .iter()
            .copied()
            .filter(has)
            .filter(|label| only.is_none_or(|it| it.contains(label)))
            .collect()
    }

    /// The leading ones of these labels, best first.
    pub fn order(&self, available: &[usize], ranks: &Ranks) -> Vec<usize> {
        let mut order = available.to_vec();
        order.sort_unstable_by_key(|&label| ranks.as_slice()[label]);
        order.truncate(self.top);
        order
    }
}
