//! Decisions by outcome, from keyword arguments to arrays.

use labelrank::internal::memory;
use labelrank::{Advice, Decision};
use pyo3::prelude::*;
use serde::Deserialize;

use crate::arrays::{Array, rows_of};
use crate::buffers::OBJECT_BYTES;
use crate::error::Result;

/// The arguments of `Ranker.decide` that are not data.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Request {
    cost_weight: Option<f64>,
    budget: Option<f64>,
    portfolio: Option<usize>,
    schedule: bool,
    only: Option<Vec<usize>>,
}

impl Request {
    pub fn decision(self) -> Decision {
        let mut decision = Decision::new().schedule(self.schedule);
        (decision.cost_weight, decision.budget) = (self.cost_weight, self.budget);
        (decision.portfolio, decision.only) = (self.portfolio, self.only);
        decision
    }
}

/// The fields of each row's [`Advice`]. One that the model does not give has no rows.
#[derive(IntoPyObject)]
pub struct AdviceColumns<'py> {
    ranks: Array<'py>,
    scores: Array<'py>,
    costs: Array<'py>,
    score_intervals: Array<'py>,
    portfolio: Vec<Vec<usize>>,
    schedule: Vec<Vec<(usize, f64)>>,
    cost_weight: f64,
}

impl<'py> AdviceColumns<'py> {
    pub fn new(
        py: Python<'py>,
        rows: &[Advice],
        n_labels: usize,
        cost_weight: f64,
    ) -> Result<Self> {
        let table = |cells: fn(&Advice) -> Option<&[f64]>, shape: &[usize]| {
            let mut all =
                memory::with_capacity(rows.iter().filter_map(cells).map(<[_]>::len).sum())?;
            rows.iter().filter_map(cells).for_each(|row| all.extend_from_slice(row));
            rows_of(py, all, shape)
        };
        let mut ranks = memory::with_capacity(rows.len() * n_labels)?;
        ranks.extend(rows.iter().flat_map(|row| row.ranks.as_slice()).map(|&rank| i64::from(rank)));
        let schedules = rows.iter().filter_map(|row| row.schedule.as_ref());
        let portfolios = rows.iter().filter_map(|row| row.portfolio.as_ref());
        let lengths = schedules.clone().map(Vec::len).chain(portfolios.clone().map(Vec::len));
        memory::require_for::<[u8; 3 * OBJECT_BYTES]>(lengths.map(|length| length + 1).sum())?;
        Ok(Self {
            ranks: rows_of(py, ranks, &[n_labels])?,
            scores: table(|row| Some(&row.scores), &[n_labels])?,
            costs: table(|row| row.costs.as_deref(), &[n_labels])?,
            score_intervals: table(
                |row| Some(row.score_intervals.as_ref()?.as_flattened()),
                &[n_labels, 2],
            )?,
            portfolio: portfolios.cloned().collect(),
            schedule: schedules
                .map(|runs| runs.iter().map(|run| (run.label, run.seconds)).collect())
                .collect(),
            cost_weight,
        })
    }
}
