//! Decisions by outcome, from keyword arguments to arrays.

use labelrank::internal::memory;
use std::sync::{Mutex, PoisonError};

use labelrank::{Advice, Decision, Override};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::Deserialize;

use crate::arrays::{Array, rows_of};
use crate::buffers::OBJECT_BYTES;
use crate::error::Result;
use crate::inputs::Features;
use crate::model::Model;
use crate::options::keywords;

/// The arguments of `Ranker.decide` that are not data.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Request {
    cost_weight: Option<f64>,
    budget: Option<f64>,
    portfolio: Option<usize>,
    schedule: bool,
    only: Option<Vec<usize>>,
    explore: bool,
}

impl Request {
    pub fn decision(self) -> Decision {
        let mut decision = Decision::new().schedule(self.schedule).explore(self.explore);
        (decision.cost_weight, decision.budget) = (self.cost_weight, self.budget);
        (decision.portfolio, decision.only) = (self.portfolio, self.only);
        decision
    }
}

/// What one case asks for.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Own {
    cost_weight: Option<f64>,
    budget: Option<f64>,
    only: Option<Vec<usize>>,
    elapsed: Option<f64>,
    feature_seconds: Option<f64>,
}

impl From<Own> for Override {
    fn from(own: Own) -> Self {
        let mut asked = Self::default();
        (asked.cost_weight, asked.budget, asked.only) = (own.cost_weight, own.budget, own.only);
        (asked.elapsed, asked.feature_seconds) = (own.elapsed, own.feature_seconds);
        asked
    }
}

/// One decision, for any number of calls.
#[pyclass(frozen, module = "labelrank._native")]
pub struct Decider {
    model: Py<Model>,
    decision: Decision,
    /// If it lasts, and steers its budgets.
    state: Option<Mutex<labelrank::Decider<'static>>>,
    seed: u64,
}

#[pymethods]
impl Decider {
    /// `seed` is that of exploring without ids.
    #[new]
    fn new(model: Py<Model>, request: &Bound<PyDict>, is_lasting: bool, seed: u64) -> Result<Self> {
        let decision = keywords::<Request>(request)?.decision();
        let state = is_lasting.then(|| model.get().0.decider(&decision)).transpose()?;
        let state = state.map(|it| Mutex::new(it.into_owned().steering().exploring_by(seed)));
        Ok(Self { model, decision, state, seed })
    }

    fn decide<'py>(
        &self,
        py: Python<'py>,
        x: Features,
        ids: Option<Vec<String>>,
        own: Vec<Own>,
        threads: usize,
    ) -> Result<AdviceColumns<'py>> {
        let overrides = Vec::from_iter(own.into_iter().map(Override::from));
        let (model, observed) = (self.model.get(), x.scores());
        let (advice, weight) = model.query(py, &x, threads, |x, runtime| {
            let decide = |decider: &mut labelrank::Decider| {
                Ok((
                    decider.decide_each(x, ids.as_deref(), observed, &overrides, runtime)?,
                    decider.cost_weight(),
                ))
            };
            match &self.state {
                Some(state) => decide(&mut state.lock().unwrap_or_else(PoisonError::into_inner)),
                None => {
                    model.0.check_decision(&self.decision, observed.is_some())?;
                    decide(&mut model.0.decider(&self.decision)?.exploring_by(self.seed))
                }
            }
        })?;
        let is_own = self.state.is_some() || overrides.iter().any(Override::has_price);
        let weight = advice.last().filter(|_| is_own).map_or(weight, |it| it.cost_weight);
        AdviceColumns::new(py, &advice, model.0.labels().count(), weight)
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
    n_usable: Vec<usize>,
    propensity: Vec<f64>,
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
            n_usable: rows.iter().map(|row| row.n_usable).collect(),
            propensity: rows.iter().filter_map(|row| row.propensity).collect(),
        })
    }
}
