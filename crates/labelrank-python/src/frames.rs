//! Features and targets from a frame, read as the command reads a file.

use labelrank::Features;
use labelrank_io::internal::frames;
use labelrank_io::{Notice, ReadOptions};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Array, matrix, rows_of, scores_matrix};
use crate::buffers::{copy, require_texts};
use crate::call;
use crate::columns::table;
use crate::error::Result;
use crate::inputs::{ColumnTuple, describe, kind, to_columns};
use crate::model::Model;
use crate::observations::Observations;
use crate::options::keywords;
use crate::terms::sentences;

/// The columns, their values and the notices.
type Read<'py> = (Vec<ColumnTuple>, Array<'py>, Vec<String>);

/// Where a kind is `None`, it follows from the cells.
#[pyfunction]
pub fn training_features<'py>(
    columns: &Bound<'py, PyAny>,
    n_rows: usize,
    wanted: Vec<(String, Option<String>)>,
) -> Result<Read<'py>> {
    let (py, table) = (columns.py(), table("X", columns, n_rows)?);
    let wanted: Vec<_> =
        wanted.into_iter().map(|(name, given)| (name, given.as_deref().map(kind))).collect();
    hand_over(py, call::sized(py, n_rows, move || Ok(frames::training_features(&table, &wanted)?))?)
}

#[pyfunction]
pub fn query_features<'py>(
    columns: &Bound<'py, PyAny>,
    n_rows: usize,
    known: Vec<ColumnTuple>,
    model: Option<&Model>,
) -> Result<Read<'py>> {
    let (py, table) = (columns.py(), table("X", columns, n_rows)?);
    let known = to_columns(&known)?;
    let conventions = model.and_then(Model::conventions);
    let read = move || Ok(frames::query_features(&table, &known, conventions.as_ref())?);
    hand_over(py, call::sized(py, n_rows, read)?)
}

fn hand_over<'py>(py: Python<'py>, read: (Features, Vec<Notice>)) -> Result<Read<'py>> {
    let (features, notices) = read;
    let (columns, values) = (features.columns(), copy(features.values())?);
    columns.iter().try_for_each(|column| require_texts(column.levels()))?;
    let values = matrix(py, values, features.n_rows(), columns.len())?;
    Ok((describe(columns), values, sentences(&notices)))
}

/// The observations, any scores, costs and propensities, and the notices.
type ReadTargets<'py> = (Observations, [Option<Array<'py>>; 3], Vec<String>);

#[pyfunction]
pub fn read_targets<'py>(
    columns: &Bound<'py, PyAny>,
    n_rows: usize,
    options: &Bound<PyDict>,
) -> Result<ReadTargets<'py>> {
    let (py, options): (_, ReadOptions) = (columns.py(), keywords(options)?);
    let table = table("the frame", columns, n_rows)?;
    let read = call::sized(py, n_rows, move || Ok(frames::targets(&table, &options)?))?;
    let (labels, rows) = (read.labels, read.observations);
    let scores = read.scores.map(|scores| scores_matrix(py, &scores, &rows)).transpose()?;
    let table =
        |cells: Option<Vec<f64>>| cells.map(|it| rows_of(py, it, &[labels.count()])).transpose();
    let tables = [scores, table(read.costs)?, table(read.propensities)?];
    Ok((Observations { labels, rows }, tables, sentences(&read.notices)))
}
