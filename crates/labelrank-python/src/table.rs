//! Reading and writing files as the command does.

use std::path::PathBuf;

use labelrank::internal::memory;
use labelrank::{Direction, Features, Scores};
use labelrank_io::internal::frames;
use labelrank_io::{Loaded, Notice, ReadOptions};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::pythonize;

use crate::arrays::{Array, costs_array, matrix, rows_of, scores_matrix};
use crate::buffers::{copy, copy_texts, require_texts};
use crate::call;
use crate::columns::table;
use crate::error::Result;
use crate::inputs::{ColumnTuple, describe};
use crate::model::Model;
use crate::observations::Observations;
use crate::options::keywords;
use crate::terms::sentences;

/// The columns of features, and their values.
#[derive(IntoPyObject)]
struct Cells<'py>(Vec<ColumnTuple>, Array<'py>);

impl<'py> Cells<'py> {
    fn new(py: Python<'py>, features: &Features) -> Result<Self> {
        let (columns, values) = (features.columns(), copy(features.values())?);
        Ok(Self(describe(columns), matrix(py, values, features.n_rows(), columns.len())?))
    }
}

#[derive(IntoPyObject)]
pub struct Cases<'py> {
    features: Cells<'py>,
    /// Each available pair's case and label, and its features.
    offers: Option<(Array<'py>, Cells<'py>)>,
    is_unlabeled: bool,
    ids: Option<Vec<String>>,
    units: Option<Vec<String>>,
    notices: Vec<String>,
}

impl<'py> Cases<'py> {
    fn new(
        py: Python<'py>,
        features: &Features,
        ids: Option<&[String]>,
        units: Option<Vec<String>>,
        notices: &[Notice],
    ) -> Result<Self> {
        let offers = features.offers().map(|offers| -> Result<_> {
            let mut pairs = memory::with_capacity(2 * offers.features().n_rows())?;
            for case in 0..offers.n_cases() {
                pairs.extend(
                    offers.labels(case).iter().flat_map(|&label| [case as i64, label.into()]),
                );
            }
            Ok((rows_of(py, pairs, &[2])?, Cells::new(py, offers.features())?))
        });
        require_texts(ids.unwrap_or_default())?;
        let is_unlabeled = features.offers().is_some_and(labelrank::Offers::is_unlabeled);
        let (features, ids) = (Cells::new(py, features)?, ids.map(copy_texts).transpose()?);
        Ok(Self {
            features,
            offers: offers.transpose()?,
            is_unlabeled,
            ids,
            units,
            notices: sentences(notices),
        })
    }
}

#[derive(IntoPyObject)]
pub struct Table<'py> {
    cases: Cases<'py>,
    observations: Observations,
    scores: Option<Array<'py>>,
    lower_is_better: bool,
    cutoff: Option<f64>,
    costs: Option<Array<'py>>,
    propensities: Option<Array<'py>>,
    feature_seconds: Option<Array<'py>>,
    presolved: Option<Array<'py>>,
    label_features: Option<Cells<'py>>,
    weights: Option<Array<'py>>,
    counts: Option<Array<'py>>,
    groups: Option<Array<'py>>,
    folds: Option<Array<'py>>,
    /// The groups' names, and each case's index among them.
    by: Option<(Vec<String>, Vec<Option<usize>>)>,
    summaries: Bound<'py, PyAny>,
    /// Those that a model needs to read further tables rightly, if there are any.
    conventions: Option<String>,
}

/// Each keyword of reading, with its default.
#[pyfunction]
pub fn read_defaults(py: Python<'_>) -> Result<Bound<'_, PyAny>> {
    Ok(pythonize(py, &ReadOptions::default())?)
}

#[pyfunction]
pub fn read_table<'py>(path: PathBuf, options: &Bound<'py, PyDict>) -> Result<Table<'py>> {
    let (py, options): (_, ReadOptions) = (options.py(), keywords(options)?);
    hand_over(py, call::abandonable(py, move || Ok(labelrank_io::read(path, &options)?))?)
}

#[pyfunction]
pub fn read_frame<'py>(
    columns: &Bound<'py, PyAny>,
    n_rows: usize,
    options: &Bound<PyDict>,
) -> Result<Table<'py>> {
    let (py, options): (_, ReadOptions) = (columns.py(), keywords(options)?);
    let table = table("the frame", columns, n_rows)?;
    hand_over(py, call::sized(py, n_rows, move || Ok(frames::read(&table, &options)?))?)
}

/// Reads a frame that is laid out as the model's training table.
#[pyfunction]
pub fn read_cases<'py>(
    columns: &Bound<'py, PyAny>,
    n_rows: usize,
    model: &Model,
) -> Result<Cases<'py>> {
    let (py, table) = (columns.py(), table("X", columns, n_rows)?);
    let (batch, notices) = call::brief(py, || Ok(frames::queries(&table, &model.0, false)?))?;
    Cases::new(py, &batch.features, batch.ids.as_deref(), batch.units, &notices)
}

fn hand_over(py: Python<'_>, loaded: Loaded) -> Result<Table<'_>> {
    let (data, conventions) = (&loaded.dataset, &loaded.conventions);
    let scores = data.scores().map(|scores| scores_matrix(py, scores, data.observations()));
    let seconds = data.feature_seconds().map(|seconds| rows_of(py, copy(seconds)?, &[]));
    let are_needed = conventions.are_special()
        || conventions.has_group()
        || conventions.has_feature_time()
        || data.ids().is_some()
        || data.label_features().is_some();
    Ok(Table {
        cases: Cases::new(
            py,
            data.features(),
            data.ids(),
            loaded.units().filter(|_| conventions.has_group()),
            &loaded.notices,
        )?,
        observations: Observations {
            labels: data.labels().clone(),
            rows: data.observations().clone(),
        },
        scores: scores.transpose()?,
        lower_is_better: data.scores().is_some_and(|s| s.direction() == Direction::LowerIsBetter),
        cutoff: data.scores().and_then(Scores::cutoff),
        costs: data.costs().map(|costs| costs_array(py, costs, data.n_rows())).transpose()?,
        propensities: data
            .propensities()
            .map(|all| rows_of(py, copy(all)?, &[data.labels().count()]))
            .transpose()?,
        feature_seconds: seconds.transpose()?,
        presolved: data.presolved().map(|all| rows_of(py, copy(all)?, &[])).transpose()?,
        label_features: data.label_features().map(|it| Cells::new(py, it)).transpose()?,
        weights: data.weights().map(|weights| rows_of(py, copy(weights)?, &[])).transpose()?,
        counts: data.counts().map(|counts| rows_of(py, copy(counts)?, &[])).transpose()?,
        groups: data.groups().map(|groups| rows_of(py, copy(groups)?, &[])).transpose()?,
        folds: loaded.folds.map(|folds| rows_of(py, folds, &[])).transpose()?,
        by: loaded.by.map(|it| (it.names, it.of_rows)),
        summaries: pythonize(py, &loaded.columns)?,
        conventions: are_needed.then(|| conventions.to_json()),
    })
}

/// Writes a file whole or not at all.
#[pyfunction]
pub fn write_file(py: Python, path: PathBuf, text: &str) -> Result<()> {
    call::brief(py, || Ok(labelrank_io::internal::write_file(path, text.as_bytes())?))
}
