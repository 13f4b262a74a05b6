//! The results so far of some cases, joined to them.

use labelrank::internal::memory;
use labelrank::{Direction, History, Scores};
use labelrank_io::internal::frames::{self, Names, UnitResults};
use pyo3::prelude::*;

use crate::arrays::Matrix;
use crate::call;
use crate::columns::table;
use crate::error::Result;
use crate::inputs::Data;
use crate::model::Model;
use crate::terms::sentences;

#[pyclass(frozen, module = "labelrank._native")]
pub struct Known {
    pub history: Option<History>,
    /// Each case's own.
    pub scores: Option<Scores>,
}

#[pymethods]
impl Known {
    /// From a frame that is laid out as the model's training table. Also gives the notices.
    #[staticmethod]
    fn read(
        columns: &Bound<PyAny>,
        n_rows: usize,
        model: &Model,
        ids: Option<Vec<String>>,
        units: Option<Vec<String>>,
        count: usize,
    ) -> Result<(Self, Vec<String>)> {
        model.0.check_takes_results()?;
        let (py, table) = (columns.py(), table("observed", columns, n_rows)?);
        let units = units.as_deref().filter(|_| model.0.knows_units());
        let cases = Names { ids: ids.as_deref(), units, count };
        let (history, scores, notices) =
            call::brief(py, || Ok(frames::observed(&table, &model.0, cases)?))?;
        Ok((Self { history, scores }, sentences(&notices)))
    }

    #[staticmethod]
    fn of_rows(
        data: Data,
        own_units: Vec<String>,
        model: &Model,
        ids: Option<Vec<String>>,
        units: Option<Vec<String>>,
        count: usize,
    ) -> Result<(Self, Vec<String>)> {
        model.0.check_takes_results()?;
        let results = UnitResults { data: data.borrow()?()?.to_owned().into(), units: own_units };
        let (history, scores, notices) = frames::join(
            &results,
            &model.0,
            Names { ids: ids.as_deref(), units: units.as_deref(), count },
        )?;
        Ok((Self { history, scores }, sentences(&notices)))
    }

    #[staticmethod]
    fn of_scores(scores: Matrix, stopped: Matrix, model: &Model) -> Result<Self> {
        let (cells, direction) =
            (memory::collect(scores.cells()?.iter().copied())?, model.0.direction());
        let scores = Scores::new(
            model.0.labels().count(),
            cells,
            direction.unwrap_or(Direction::HigherIsBetter),
        )?
        .with_stopped(memory::collect(stopped.cells()?.iter().copied())?)?;
        Ok(Self { history: None, scores: Some(scores) })
    }

    #[getter]
    fn has_scores(&self) -> bool {
        self.scores.is_some()
    }
}

/// The model with the combinations of parts that a frame of results adds to its labels.
#[pyfunction]
pub fn with_observed_labels(columns: &Bound<PyAny>, n_rows: usize, model: &Model) -> Result<Model> {
    let (py, table) = (columns.py(), table("observed", columns, n_rows)?);
    call::brief(py, || Ok(Model(frames::with_observed_labels(&table, &model.0)?)))
}
