//! The steps of `labelrank.dask.fit`. Each reads a frame that is laid out as a training file.

use labelrank::Options;
use labelrank::internal::parts;
use labelrank_io::internal::frames;
use labelrank_io::{Conventions, ReadOptions};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::call;
use crate::columns::table;
use crate::error::Result;
use crate::model::Model;
use crate::options::keywords;
use crate::terms::sentences;

/// Also gives the notices of reading.
#[pyfunction]
pub fn plan_parts(
    columns: &Bound<PyAny>,
    n_rows: usize,
    layout: &Bound<PyDict>,
    options: &Bound<PyDict>,
    threads: usize,
) -> Result<(Model, Vec<String>)> {
    let (layout, options): (ReadOptions, Options) = (keywords(layout)?, keywords(options)?);
    let table = table("the frame", columns, n_rows)?;
    call::long(columns.py(), threads, |runtime| {
        let loaded = frames::read(&table, &layout, None)?;
        let mut plan = parts::plan(&loaded.dataset, &options, runtime)?;
        plan.metadata_mut().insert(Conventions::METADATA_KEY.into(), loaded.conventions.to_json());
        Ok((Model(plan), sentences(&loaded.notices)))
    })
}

#[pyfunction]
pub fn fit_part(
    columns: &Bound<PyAny>,
    n_rows: usize,
    layout: &Bound<PyDict>,
    plan: &Model,
    place: (usize, usize),
    threads: usize,
) -> Result<Model> {
    let (layout, table): (ReadOptions, _) =
        (keywords(layout)?, table("the frame", columns, n_rows)?);
    call::long(columns.py(), threads, move |runtime| {
        let loaded = frames::read(&table, &layout, Some(&plan.0))?;
        drop(table);
        Ok(Model(parts::fit_part(&plan.0, &loaded.dataset, place.0, place.1, runtime)?))
    })
}

#[pyfunction]
pub fn merge_parts(fits: Vec<Bound<Model>>) -> Result<Model> {
    Ok(Model(parts::merge(&Vec::from_iter(fits.iter().map(|fit| &fit.get().0)))?))
}
