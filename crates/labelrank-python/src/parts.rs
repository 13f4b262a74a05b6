//! The steps of `labelrank.dask.fit`. Most read a frame that is laid out as a training file.

use labelrank::internal::{memory, parts};
use labelrank::{ColumnKind, Dataset, Objective, Options, Runtime};
use labelrank_io::internal::{Columns, frames};
use labelrank_io::{Conventions, ReadOptions};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};

use crate::arrays::{Array, Vector, rows_of};
use crate::buffers::copy;
use crate::call;
use crate::columns::table;
use crate::error::Result;
use crate::model::Model;
use crate::options::keywords;
use crate::terms::sentences;

/// A frame's typed columns, its length, the options of reading, and the threads to use.
#[derive(FromPyObject)]
pub struct Rows<'py>(Bound<'py, PyAny>, usize, Bound<'py, PyDict>, usize);

impl Rows<'_> {
    fn with<T: Send>(
        &self,
        work: impl FnOnce(Columns, &ReadOptions, &Runtime) -> Result<T> + Send,
    ) -> Result<T> {
        let (table, layout): (_, ReadOptions) =
            (table("the frame", &self.0, self.1)?, keywords(&self.2)?);
        call::long(self.0.py(), self.3, |runtime| work(table, &layout, runtime))
    }

    fn read<T: Send>(
        &self,
        model: &Model,
        work: impl FnOnce(&Dataset, &Runtime) -> Result<T> + Send,
    ) -> Result<T> {
        self.with(|table, layout, runtime| {
            let loaded = frames::read_rows(&table, layout, Some(&model.0))?.0;
            drop(table);
            work(&loaded.dataset, runtime)
        })
    }
}

/// The labels, each row's case, and for each case and label whether a fit would learn of it.
#[pyfunction]
pub fn survey_labels<'py>(
    rows: Rows<'py>,
    options: &Bound<PyDict>,
) -> Result<(Vec<String>, Array<'py>, Array<'py>)> {
    let (py, options): (_, Options) = (rows.0.py(), keywords(options)?);
    let (labels, cases, marks) = rows.with(|table, layout, _| {
        let (loaded, cases) = frames::read_rows(&table, layout, None)?;
        let (data, n_labels) = (&loaded.dataset, loaded.dataset.labels().count());
        let scores = data.scores().filter(|_| options.objective != Some(Objective::Order));
        let objective = if scores.is_some() { Objective::Score } else { Objective::Order };
        let mut marks = memory::with_capacity(data.n_rows() * n_labels)?;
        for (row, said) in data.observations().rows().enumerate() {
            let is_usable = data.is_usable_for(row, objective);
            marks.extend((0..n_labels).map(|label| {
                is_usable && scores.map_or(said.lists(label), |it| !it.row(row)[label].is_nan())
            }));
        }
        Ok((data.labels().names().to_vec(), cases, marks))
    })?;
    let marks = rows_of(py, marks, &[labels.len()])?;
    Ok((labels, rows_of(py, cases, &[])?, marks))
}

/// For each of the plan's columns, the levels of a category, each with its rows.
#[pyfunction]
pub fn survey_levels(rows: Rows, plan: &Model) -> Result<Vec<Vec<(String, usize)>>> {
    rows.read(plan, |data, _| {
        let features = data.features();
        let count = |(at, column): (usize, &labelrank::Column)| {
            let levels = if column.kind() == ColumnKind::Category { column.levels() } else { &[] };
            let mut counts = Vec::from_iter(levels.iter().map(|level| (level.clone(), 0)));
            let cells = (0..features.n_rows()).map(|row| features.row(row)[at]);
            cells
                .filter(|cell| !cell.is_nan() && !levels.is_empty())
                .for_each(|cell| counts[cell as usize].1 += 1);
            counts.retain(|it| it.1 > 0);
            counts
        };
        Ok(features.columns().iter().enumerate().map(count).collect())
    })
}

/// Also gives the notices of reading.
#[pyfunction]
pub fn plan_parts(
    rows: Rows,
    levels: Vec<Vec<String>>,
    options: &Bound<PyDict>,
) -> Result<(Model, Vec<String>)> {
    let options: Options = keywords(options)?;
    rows.with(|table, layout, runtime| {
        let loaded = frames::read(&table, layout)?;
        let mut plan = parts::plan(&loaded.dataset, &levels, &options, runtime)?;
        plan.metadata_mut().insert(Conventions::METADATA_KEY.into(), loaded.conventions.to_json());
        Ok((Model(plan), sentences(&loaded.notices)))
    })
}

#[pyfunction]
pub fn fit_part(rows: Rows, plan: &Model, place: (usize, usize, bool)) -> Result<Model> {
    rows.read(plan, |data, runtime| Ok(Model(parts::fit_part(&plan.0, data, place, runtime)?)))
}

#[pyfunction]
pub fn merge_parts(plan: &Model, fits: Vec<Bound<Model>>, n_rows: usize) -> Result<Model> {
    Ok(Model(parts::merge(&plan.0, &Vec::from_iter(fits.iter().map(|fit| &fit.get().0)), n_rows)?))
}

/// Those of all rows, then the points and the residuals of the worst; each as one long array.
#[pyfunction]
pub fn residuals<'py>(rows: Rows<'py>, model: &Model, share: f64) -> Result<[Array<'py>; 3]> {
    let parts::Residuals { width, all, worst, points } =
        rows.read(model, |data, runtime| Ok(parts::residuals(&model.0, data, share, runtime)?))?;
    let (py, worst) = (
        rows.0.py(),
        Vec::from_iter(worst.iter().flat_map(|row| &all[row * width..][..width]).copied()),
    );
    Ok([rows_of(py, all, &[])?, rows_of(py, points, &[])?, rows_of(py, worst, &[])?])
}

#[pyfunction]
pub fn outline<'py>(
    model: &Model,
    points: Vector<'py, f64>,
    residuals: Vector<f32>,
    threads: usize,
) -> Result<Bound<'py, PyBytes>> {
    let (py, points, residuals) = (points.py(), copy(points.cells()?)?, copy(residuals.cells()?)?);
    let bytes = call::long(py, threads, |runtime| {
        Ok(parts::outline(&model.0, points, residuals, runtime)?)
    })?;
    Ok(PyBytes::new(py, &bytes))
}

#[pyfunction]
pub fn residual_sums<'py>(
    rows: Rows<'py>,
    model: &Model,
    residuals: Vector<f32>,
    outline: &[u8],
) -> Result<Array<'py>> {
    let residuals = residuals.cells()?;
    let sums = rows.read(model, |data, runtime| {
        Ok(parts::sums(&model.0, data, residuals, outline, runtime)?)
    })?;
    rows_of(rows.0.py(), sums.into_flattened(), &[])
}

#[pyfunction]
pub fn corrected(model: &Model, outline: &[u8], sums: Vector<f32>) -> Result<Model> {
    Ok(Model(parts::corrected(&model.0, outline, sums.cells()?.as_chunks().0)?))
}

#[pyfunction]
pub fn recalibrated(rows: Rows, model: &Model) -> Result<Model> {
    rows.read(model, |data, runtime| Ok(Model(parts::recalibrated(&model.0, data, runtime)?)))
}
