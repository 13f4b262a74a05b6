//! Reading and writing files as the command does.

use std::path::PathBuf;

use labelrank::{Direction, Scores};
use labelrank_io::ReadOptions;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::pythonize;

use crate::arrays::{Array, costs_array, matrix, rows_of, scores_matrix};
use crate::buffers::{copy, copy_texts, require_texts};
use crate::call;
use crate::error::Result;
use crate::inputs::{ColumnTuple, describe};
use crate::observations::Observations;
use crate::options::keywords;
use crate::terms::sentences;

#[derive(IntoPyObject)]
pub struct Table<'py> {
    columns: Vec<ColumnTuple>,
    values: Array<'py>,
    observations: Observations,
    scores: Option<Array<'py>>,
    lower_is_better: bool,
    cutoff: Option<f64>,
    costs: Option<Array<'py>>,
    feature_seconds: Option<Array<'py>>,
    weights: Option<Array<'py>>,
    groups: Option<Array<'py>>,
    folds: Option<Array<'py>>,
    ids: Option<Vec<String>>,
    summaries: Bound<'py, PyAny>,
    notices: Vec<String>,
}

#[pyfunction]
pub fn read_table<'py>(path: PathBuf, options: &Bound<'py, PyDict>) -> Result<Table<'py>> {
    let (py, options): (_, ReadOptions) = (options.py(), keywords(options)?);
    let loaded = call::abandonable(py, move || Ok(labelrank_io::read(path, &options)?))?;
    let (data, features) = (&loaded.dataset, loaded.dataset.features());
    let scores = data.scores().map(|scores| scores_matrix(py, scores, data.observations()));
    let seconds = data.feature_seconds().map(|seconds| rows_of(py, copy(seconds)?, &[]));
    let ids = data.ids().map(copy_texts).transpose()?;
    require_texts(ids.as_deref().unwrap_or_default())?;
    Ok(Table {
        columns: describe(features.columns()),
        values: matrix(py, copy(features.values())?, data.n_rows(), features.columns().len())?,
        observations: Observations {
            labels: data.labels().clone(),
            rows: data.observations().clone(),
        },
        scores: scores.transpose()?,
        lower_is_better: data.scores().is_some_and(|s| s.direction() == Direction::LowerIsBetter),
        cutoff: data.scores().and_then(Scores::cutoff),
        costs: data.costs().map(|costs| costs_array(py, costs, data.n_rows())).transpose()?,
        feature_seconds: seconds.transpose()?,
        weights: data.weights().map(|weights| rows_of(py, copy(weights)?, &[])).transpose()?,
        groups: data.groups().map(|groups| rows_of(py, copy(groups)?, &[])).transpose()?,
        folds: loaded.folds.map(|folds| rows_of(py, folds, &[])).transpose()?,
        ids,
        summaries: pythonize(py, &loaded.columns)?,
        notices: sentences(&loaded.typed_notices),
    })
}

/// Writes a file whole or not at all.
#[pyfunction]
pub fn write_file(py: Python, path: PathBuf, text: &str) -> Result<()> {
    call::brief(py, || Ok(labelrank_io::internal::write_file(path, text.as_bytes())?))
}
