//! Shares, willingness to pay and new options.

use labelrank::{Change, Scenario};
use labelrank_io::internal::frames;
use labelrank_report::{simulation_html, simulation_svg, willingness_html, willingness_svg};
use pyo3::prelude::*;
use pythonize::pythonize;

use crate::arrays::Vector;
use crate::buffers::copy;
use crate::call;
use crate::columns::table;
use crate::error::Result;
use crate::evaluation::Drawn;
use crate::inputs::Features;
use crate::model::Model;

/// The shares, those after the changes with their differences, and the elasticities. `request` has
/// the changes and the feature for those.
#[pyfunction]
pub fn simulate<'py>(
    model: &Bound<'py, Model>,
    x: Features,
    request: (Vec<String>, Option<String>),
    weights: Option<Vector<f64>>,
    title: &str,
    threads: usize,
) -> Result<(Bound<'py, PyAny>, Drawn)> {
    let (py, model, mut scenario) = (model.py(), model.get(), Scenario::default());
    scenario.changes =
        request.0.iter().map(|it| Change::parse(it, &model.0)).collect::<labelrank::Result<_>>()?;
    (scenario.elasticity, scenario.weights) =
        (request.1, weights.map(|it| copy(it.cells()?)).transpose()?);
    let (own, changes) = (x.scores(), request.0.join(" and "));
    let found = model
        .query(py, &x, threads, |x, runtime| Ok(model.0.simulate(x, own, &scenario, runtime)?))?;
    let drawn =
        (simulation_html(&found, &changes, title, None), simulation_svg(&found, &changes, title));
    Ok((pythonize(py, &(found.shares, found.changed, found.elasticities.map(|it| it.1)))?, drawn))
}

/// Each case's weight in a frame that is laid out as the model's training table, if it has any.
#[pyfunction]
pub fn read_weights(
    columns: &Bound<PyAny>,
    n_rows: usize,
    model: &Model,
) -> Result<Option<Vec<f64>>> {
    let table = table("X", columns, n_rows)?;
    call::brief(columns.py(), || Ok(frames::queries(&table, &model.0, true)?.0.weights))
}

/// The payments, and why there are none.
#[pyfunction]
pub fn willingness_to_pay<'py>(
    model: &Bound<'py, Model>,
    price: &str,
    title: &str,
) -> Result<(Bound<'py, PyAny>, Option<String>, Drawn)> {
    let found = model.get().0.willingness_to_pay(price)?;
    let drawn = (willingness_html(&found, title, None), willingness_svg(&found, title));
    Ok((pythonize(model.py(), &found.payments)?, found.doubt, drawn))
}

/// The model with all the positions of such a frame.
#[pyfunction]
pub fn with_positions_in(columns: &Bound<PyAny>, n_rows: usize, model: &Model) -> Result<Model> {
    let table = table("X", columns, n_rows)?;
    call::brief(columns.py(), || Ok(Model(frames::with_positions(&table, &model.0)?)))
}
