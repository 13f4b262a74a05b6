//! The earlier results of the units that new cases belong to.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use super::Dataset;
use crate::base::{Error, Result, memory};
use crate::math::pick;

/// For each of some cases, the rows of results that its unit has given before, such as a person's
/// earlier choices. Add it to the cases with [`Features::with_history`](super::Features::with_history).
#[derive(Clone, Debug)]
pub struct History {
    pub(crate) results: Arc<Dataset<'static>>,
    /// The cases of one unit share their list.
    pub(crate) rows: Vec<Arc<[usize]>>,
}

impl History {
    /// Joins by any key, such as a person's name. A case whose key no result has is a stranger.
    /// The results need the model's labels and features.
    pub fn new<K: Hash + Eq>(
        results: impl Into<Arc<Dataset<'static>>>,
        units_of_results: &[K],
        units_of_cases: &[K],
    ) -> Result<Self> {
        let results: Arc<Dataset> = results.into();
        if units_of_results.len() != results.n_rows() {
            let (found, expected) = (units_of_results.len(), results.n_rows());
            return Err(Error::Data(format!(
                "there are {expected} rows of results but {found} units"
            )));
        }
        memory::require_for::<[usize; 12]>(units_of_results.len())?;
        let mut rows_of = HashMap::<&K, Vec<usize>>::new();
        for (row, unit) in
            units_of_results.iter().enumerate().filter(|it| results.weight(it.0) > 0.0)
        {
            rows_of.entry(unit).or_default().push(row);
        }
        let rows_of: HashMap<&K, Arc<[usize]>> =
            rows_of.into_iter().map(|(unit, rows)| (unit, rows.into())).collect();
        let rows = units_of_cases.iter().map(|unit| rows_of.get(unit).cloned().unwrap_or_default());
        Ok(Self { rows: memory::collect(rows)?, results })
    }

    /// Leaves out, for each case, the row of results that `own` names.
    #[must_use]
    pub fn without(mut self, own: impl Fn(usize) -> Option<usize>) -> Self {
        for (case, rows) in self.rows.iter_mut().enumerate() {
            if let Some(own) = own(case) {
                *rows = rows.iter().copied().filter(|&row| row != own).collect();
            }
        }
        self
    }

    /// The number of rows of results that a case has. Panics if there is no such case.
    pub fn n_results(&self, case: usize) -> usize {
        self.rows[case].len()
    }

    pub(crate) fn select(&self, cases: &[usize]) -> Self {
        Self { results: self.results.clone(), rows: pick(&self.rows, cases) }
    }
}
