//! Features and data sets as the package prepares them.
//!
//! An array can be borrowed only with the GIL, and should be checked without it. So each type has
//! a method that borrows, and gives a closure that does the rest.

use labelrank::internal::{memory, rows_for};
use labelrank::{Column, ColumnKind, Costs, Dataset, Model, Molecule, Scores};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::arrays::{Input, Matrix, Vector};
use crate::buffers::{List, copy, copy_texts};
use crate::error::Result;
use crate::known::Known;
use crate::observations::{Observations, direction};

/// A column's name, kind and levels.
pub type ColumnTuple = (String, String, Vec<String>);

pub fn describe(columns: &[Column]) -> Vec<ColumnTuple> {
    let tuple = |column: &Column| {
        (column.name().to_owned(), column.kind().to_string(), column.levels().to_vec())
    };
    columns.iter().map(tuple).collect()
}

pub fn kind(name: &str) -> ColumnKind {
    match name {
        "category" => ColumnKind::Category,
        "text" => ColumnKind::Text,
        "molecule" => ColumnKind::Molecule,
        "boolean" => ColumnKind::Boolean,
        "date" => ColumnKind::Date,
        _ => ColumnKind::Number,
    }
}

fn column((name, given, levels): &ColumnTuple) -> Result<Column> {
    Ok(match kind(given) {
        ColumnKind::Category => Column::category(name, levels.clone()),
        ColumnKind::Text => Column::text(name, levels.clone()),
        ColumnKind::Molecule => {
            let parsed = levels.iter().map(|it| Ok((it.clone(), Molecule::parse(it)?)));
            Column::molecules(name, parsed.collect::<Result<_>>()?)
        }
        kind => Column::new(name, kind),
    })
}

/// The inverse of [`describe`].
pub fn to_columns(columns: &[ColumnTuple]) -> Result<Vec<Column>> {
    columns.iter().map(column).collect()
}

/// `labelrank._features.Features`.
#[derive(FromPyObject)]
pub struct Features<'py>(
    Vec<ColumnTuple>,
    Matrix<'py>,
    Option<Offers<'py>>,
    Option<Sparse<'py>>,
    Option<Bound<'py, Known>>,
);

/// `labelrank._features.Sparse`.
#[derive(FromPyObject)]
struct Sparse<'py>(usize, Vector<'py, usize>, Vector<'py, u32>, Vector<'py, f64>);

/// `labelrank._features.Offers`.
#[derive(FromPyObject)]
struct Offers<'py>(
    usize,
    Vector<'py, usize>,
    Vector<'py, usize>,
    Vec<ColumnTuple>,
    Matrix<'py>,
    bool,
);

impl Features<'_> {
    pub fn n_rows(&self) -> usize {
        self.1.shape()[0]
    }

    /// Each case's own scores so far.
    pub fn scores(&self) -> Option<&Scores> {
        self.4.as_ref()?.get().scores.as_ref()
    }

    pub fn borrow<'a>(
        &'a self,
    ) -> Result<impl FnOnce() -> Result<labelrank::Features<'a>> + Send + use<'a>> {
        self.borrow_for(None)
    }

    /// The same, where values that come without columns have the model's.
    pub fn borrow_for<'a>(
        &'a self,
        model: Option<&'a Model>,
    ) -> Result<impl FnOnce() -> Result<labelrank::Features<'a>> + Send + use<'a>> {
        let (columns, n_rows, values) = (&self.0, self.n_rows(), self.1.cells()?);
        let offers = match &self.2 {
            Some(Offers(n_labels, cases, labels, columns, values, _)) => {
                Some((*n_labels, cases.cells()?, labels.cells()?, columns, values.cells()?))
            }
            None => None,
        };
        let is_unlabeled = self.2.as_ref().is_some_and(|it| it.5);
        let sparse = match &self.3 {
            Some(Sparse(width, starts, columns, values)) => {
                Some((*width, starts.cells()?, columns.cells()?, values.cells()?))
            }
            None => None,
        };
        let history = self.4.as_ref().and_then(|known| known.get().history.clone());
        Ok(move || {
            let mut own = match model.filter(|_| columns.is_empty() && !values.is_empty()) {
                Some(model) => rows_for(model, n_rows, values),
                None => labelrank::Features::new(to_columns(columns)?, n_rows, values),
            }?;
            if let Some((width, starts, columns, values)) = sparse {
                own =
                    own.with_sparse(labelrank::SparseRows::new(width, starts, columns, values)?)?;
            }
            if let Some(history) = history {
                own = own.with_history(history)?;
            }
            let Some((n_labels, cases, labels, columns, values)) = offers else { return Ok(own) };
            let pairs = memory::collect(cases.iter().copied().zip(labels.iter().copied()))?;
            let columns = to_columns(columns)?;
            let varying = labelrank::Features::new(columns, pairs.len(), copy(values)?)?;
            Ok(own.with_offers(
                labelrank::Offers::new(n_rows, n_labels, &pairs, varying)?.unlabeled(is_unlabeled),
            )?)
        })
    }
}

/// `labelrank._dataset.Dataset`.
#[derive(FromPyObject)]
pub struct Data<'py> {
    features: Features<'py>,
    observations: Bound<'py, Observations>,
    scores: Option<Matrix<'py>>,
    lower_is_better: bool,
    weights: Option<Vector<'py, f64>>,
    counts: Option<Vector<'py, f64>>,
    keeps_ids: bool,
    groups: Option<Vector<'py, u32>>,
    ids: Option<List<PyBackedStr>>,
    cutoff: Option<f64>,
    costs: Option<Matrix<'py>>,
    fixed_costs: Option<Vector<'py, f64>>,
    propensities: Option<Matrix<'py>>,
    feature_seconds: Option<Vector<'py, f64>>,
    presolved: Option<Vector<'py, bool>>,
    label_features: Option<Features<'py>>,
}

impl Data<'_> {
    pub fn borrow<'a>(&'a self) -> Result<impl FnOnce() -> Result<Dataset<'a>> + Send + use<'a>> {
        let (features, ids) = (self.features.borrow()?, &self.ids);
        let Observations { labels, rows } = self.observations.get();
        let scores = self.scores.as_ref().map(Input::cells).transpose()?;
        let (direction, cutoff) = (direction(self.lower_is_better), self.cutoff);
        let costs = self.costs.as_ref().map(Input::cells).transpose()?;
        let fixed_costs = self.fixed_costs.as_ref().map(Input::cells).transpose()?;
        let feature_seconds = self.feature_seconds.as_ref().map(Input::cells).transpose()?;
        let propensities = self.propensities.as_ref().map(Input::cells).transpose()?;
        let presolved = self.presolved.as_ref().map(Input::cells).transpose()?;
        let described = self.label_features.as_ref().map(Features::borrow).transpose()?;
        let weights = self.weights.as_ref().map(Input::cells).transpose()?;
        let (counts, keeps_ids) =
            (self.counts.as_ref().map(Input::cells).transpose()?, self.keeps_ids);
        let groups = self.groups.as_ref().map(Input::cells).transpose()?;
        Ok(move || {
            let mut data = Dataset::new(labels.clone(), features()?, rows.clone())?;
            if let Some(scores) = scores {
                let mut scores = Scores::new(labels.count(), copy(scores)?, direction)?;
                if let Some(seconds) = cutoff {
                    scores = scores.with_applied_cutoff(seconds)?;
                }
                data = data.with_scores(scores)?;
            }
            if let Some(costs) = costs {
                data = data.with_costs(Costs::new(labels.count(), copy(costs)?)?)?;
            }
            if let Some(costs) = fixed_costs {
                data = data.with_costs(Costs::fixed(copy(costs)?)?)?;
            }
            if let Some(seconds) = feature_seconds {
                data = data.with_feature_seconds(copy(seconds)?)?;
            }
            if let Some(presolved) = presolved {
                data = data.with_presolved(copy(presolved)?)?;
            }
            if let Some(chances) = propensities {
                data = data.with_propensities(copy(chances)?)?;
            }
            if let Some(described) = described {
                let described = described()?;
                data = data.with_label_features(
                    described.select(&Vec::from_iter(0..described.n_rows())),
                )?;
            }
            if let Some(weights) = weights {
                data = data.with_weights(copy(weights)?)?;
            }
            if let Some(counts) = counts {
                data = data.with_counts(copy(counts)?)?;
            }
            if let Some(groups) = groups {
                data = data.with_groups(copy(groups)?)?;
            }
            if let Some(ids) = ids {
                data = data.with_ids(copy_texts(&ids.0)?)?.keep_ids(keeps_ids);
            }
            Ok(data)
        })
    }
}
