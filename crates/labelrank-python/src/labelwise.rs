//! The questions of labelwise decomposition, for base learners that live in Python.

use labelrank::internal::{labelwise, memory};
use labelrank::{Options, Prediction};
use numpy::Element;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Array, Matrix, Vector, pairwise_batch, rows_of};
use crate::call;
use crate::error::Result;
use crate::observations::Observations;
use crate::options::{keywords, to_keywords};

#[pyclass(frozen, module = "labelrank._native")]
pub struct Decomposition {
    n_labels: usize,
    options: Options,
    questions: labelwise::Decomposition,
}

#[pymethods]
impl Decomposition {
    #[new]
    fn new(n_labels: usize, options: &Bound<PyDict>) -> Result<Self> {
        let options = keywords(options)?;
        Ok(Self {
            n_labels,
            questions: labelwise::Decomposition::new(n_labels, &options)?,
            options,
        })
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> Result<(usize, Bound<'py, PyDict>)> {
        Ok((self.n_labels, to_keywords(py, &self.options)?))
    }

    #[getter]
    fn n_questions(&self) -> usize {
        self.questions.n_questions()
    }

    fn answers<'py>(
        &self,
        py: Python<'py>,
        question: usize,
        rows: &Observations,
    ) -> Result<Array<'py>> {
        rows_of(py, call::brief(py, || Ok(self.questions.answers(question, &rows.rows)?))?, &[])
    }

    fn fit_slope(
        &self,
        py: Python,
        rows: &Observations,
        weights: Option<Vector<f64>>,
        yes: Matrix,
    ) -> Result<f64> {
        let (yes, weights) = (yes.cells()?, weights.as_ref().map(Vector::cells).transpose()?);
        call::long(py, 1, |runtime| {
            Ok(self.questions.fit_slope(&rows.rows, weights, yes, runtime)?)
        })
    }

    fn ranks<'py>(&self, yes: Matrix<'py>, slope: f64, threads: usize) -> Result<Array<'py>> {
        let read = |row: Prediction| row.ranks.as_slice().iter().map(|&r| i64::from(r)).collect();
        self.decode(&yes, slope, threads, &[self.n_labels], read)
    }

    fn pairwise<'py>(&self, yes: Matrix<'py>, slope: f64, threads: usize) -> Result<Array<'py>> {
        let read = |row: Prediction| row.pairwise.as_slice().to_vec();
        self.decode(&yes, slope, threads, &[self.n_labels; 2], read)
    }
}

impl Decomposition {
    fn decode<'py, T: Element>(
        &self,
        yes: &Matrix<'py>,
        slope: f64,
        threads: usize,
        row_shape: &[usize],
        read: fn(Prediction) -> Vec<T>,
    ) -> Result<Array<'py>> {
        let (py, n_rows, yes) = (yes.py(), yes.shape()[0], yes.cells()?);
        let cells = call::long(py, threads, |runtime| {
            let mut cells = memory::with_capacity(n_rows * row_shape.iter().product::<usize>())?;
            let step = pairwise_batch(self.n_labels);
            for batch in yes.chunks(step * self.n_questions()) {
                memory::require_for::<T>(step.min(n_rows) * row_shape.iter().product::<usize>())?;
                let rows = self.questions.decode(batch, slope, runtime, read)?;
                cells.extend(rows.into_iter().flatten());
            }
            Ok(cells)
        })?;
        rows_of(py, cells, row_shape)
    }
}
