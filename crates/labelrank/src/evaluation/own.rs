//! Predicting some of a unit's results from the rest. The models never saw the unit.
//!
//! Where units have several rows, each row is predicted from the others. Otherwise half of each
//! row's labels are hidden, and are predicted from the other half.

use std::sync::Arc;

use rand::seq::SliceRandom;
use serde::Serialize;

use super::Evaluation;
use super::unseen::offering;
use crate::base::{Error, Purpose, Result, Runtime, memory, sample, stream};
use crate::data::{Dataset, Features, History, Scores, folds};
use crate::decide::Outlook;
use crate::math::pick;
use crate::methods::{Method, Options};
use crate::model::{Model, Pool};

/// A row is predicted from at most so many others.
const MAX_HISTORY: usize = 200;
/// The most cases and labels of a [`Screen`].
const MAX_SCREEN: [usize; 2] = [60, 120];

pub(super) struct OwnResults {
    pub tested: Dataset<'static>,
    /// The same rows, as far as they may be known.
    given: Arc<Dataset<'static>>,
    /// For each row, those that are known for it; empty if that is its own other half.
    others: Vec<Arc<[usize]>>,
}

/// Some cases' scores, with the holes filled by what a model expects given the case's own results.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Screen {
    /// Each case's id, or its row from 1. They are evenly spaced among the table's.
    pub cases: Vec<String>,
    /// The labels with the best mean, best first.
    pub labels: Vec<String>,
    /// For each case and label, the score and whether it was measured.
    pub cells: Vec<Vec<(f64, bool)>>,
}

impl OwnResults {
    pub fn new(plan: &Evaluation, data: &Dataset, groups: Option<&[u32]>) -> Result<Self> {
        if !plan.decisions().is_empty() || plan.importance || plan.ties {
            return Err(Error::naming(
                "hold_out",
                "results takes no decisions, {ties} or {importance}".into(),
            ));
        }
        let (n_rows, n_labels, whole) = (data.n_rows(), data.labels().count(), data.to_owned());
        let ((unit_of, n_units), mut random) =
            (folds::units(n_rows, groups), stream(plan.seed, Purpose::Results, 0));
        // The pieces of a counted row are one result.
        let n_distinct =
            (0..n_rows).filter(|&row| row == 0 || data.origin(row) != data.origin(row - 1)).count();
        if 3 * n_units <= 2 * n_distinct {
            memory::require_for::<usize>(n_rows * (MAX_HISTORY.min(n_rows - n_units) + 8))?;
            let mut members = vec![Vec::new(); n_units];
            unit_of
                .iter()
                .enumerate()
                .filter(|it| data.weight(it.0) > 0.0)
                .for_each(|(row, &unit)| members[unit].push(row));
            let others = |row: usize| {
                let all = &members[unit_of[row]];
                pick(all, &sample(&mut random, all.len(), MAX_HISTORY))
                    .into_iter()
                    .filter(|&it| data.origin(it) != data.origin(row))
                    .collect()
            };
            return Ok(Self {
                others: (0..n_rows).map(others).collect(),
                given: whole.clone().into(),
                tested: whole,
            });
        }
        let mut is_hidden = memory::filled(false, n_rows * n_labels)?;
        for (row, hidden) in is_hidden.chunks_exact_mut(n_labels).enumerate() {
            let is_known = |&label: &usize| {
                data.observations().row(row).observes(label)
                    || data.scores().is_some_and(|it| !it.row(row)[label].is_nan())
            };
            let mut labels = Vec::from_iter((0..n_labels).filter(is_known));
            labels.shuffle(&mut random);
            labels[labels.len() / 2..].iter().for_each(|&label| hidden[label] = true);
        }
        let part = |hidden: bool| {
            let is_kept = |row: usize, label: usize| is_hidden[row * n_labels + label] == hidden;
            whole.among(offering(whole.features().clone(), n_labels, is_kept)?)
        };
        Ok(Self { tested: part(true)?, given: part(false)?.into(), others: Vec::new() })
    }

    /// The queries of these rows with their history, and their own scores, as far as the model can use them.
    pub fn reveal(
        &self,
        (model, options): (&Model, &Options),
        queries: &Features<'static>,
        rows: &[usize],
    ) -> Result<(Features<'static>, Option<Scores>)> {
        if self.others.is_empty()
            && let Some(scores) = self.given.scores().filter(|_| model.direction().is_some())
        {
            return Ok((queries.clone(), Some(scores.select(rows)?)));
        }
        if !model.knows_units() {
            return match options.method == Method::Auto && !self.others.is_empty() {
                true => Ok((queries.clone(), None)),
                false => Err(Error::naming(
                    "hold_out",
                    format!(
                        "results needs a method that learns how units differ, and here {} does not; use {{method mixed}} for orders, or {{method gp}} for scores",
                        options.method
                    ),
                )),
            };
        }
        let rows =
            rows.iter().map(|&row| self.others.get(row).cloned().unwrap_or_else(|| [row].into()));
        Ok((
            queries
                .clone()
                .with_history(History { results: self.given.clone(), rows: rows.collect() })?,
            None,
        ))
    }
}

impl Screen {
    /// `None` unless the model learned scores. Runs in the caller's thread pool.
    pub(super) fn new(model: &Model, data: &Dataset, runtime: &Runtime) -> Result<Option<Self>> {
        let Some((scores, direction)) = data.scores().zip(model.direction()) else {
            return Ok(None);
        };
        let rows =
            Vec::from_iter((0..data.n_rows()).step_by(data.n_rows().div_ceil(MAX_SCREEN[0])));
        let fill = |at: usize, outlook: Outlook| {
            outlook.given_results(scores.row(rows[at]), direction).gains
        };
        let gains = model.map_outlooks(
            Pool::Callers,
            &data.features().select(&rows),
            true,
            &fill,
            runtime,
        )?;
        let mut labels = Vec::from_iter(0..data.labels().count());
        let total = |label: usize| gains.iter().map(|it| it[label]).sum::<f64>();
        labels.sort_by(|&a, &b| total(b).total_cmp(&total(a)));
        labels.truncate(MAX_SCREEN[1]);
        let cells = |(&row, gains): (&usize, &Vec<f64>)| {
            labels
                .iter()
                .map(|&label| {
                    (direction.sign() * gains[label] + 0.0, !scores.row(row)[label].is_nan())
                })
                .collect()
        };
        Ok(Some(Self {
            cases: rows
                .iter()
                .map(|&row| {
                    data.ids()
                        .map_or_else(|| (data.origin(row) + 1).to_string(), |ids| ids[row].clone())
                })
                .collect(),
            labels: pick(data.labels().names(), &labels),
            cells: rows.iter().zip(&gains).map(cells).collect(),
        }))
    }
}
