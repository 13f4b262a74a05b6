//! The questions of labelwise decomposition, for base learners that live in Python.

use labelrank::internal::tails;
use labelrank::{Options, Prediction};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::{Array, Matrix, pairwise, rows_of, widen};
use crate::call;
use crate::error::Result;
use crate::observations::Observations;
use crate::options::{keywords, to_keywords};

#[pyclass(frozen, module = "labelrank._native")]
pub struct Decomposition {
    n_labels: usize,
    options: Options,
    questions: tails::Decomposition,
}

#[pymethods]
impl Decomposition {
    #[new]
    fn new(n_labels: usize, options: &Bound<PyDict>) -> Result<Self> {
        let options = keywords(options)?;
        Ok(Self { n_labels, questions: tails::Decomposition::new(n_labels, &options)?, options })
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
        weights: Option<Vec<f64>>,
        yes: Matrix,
    ) -> Result<f64> {
        let yes = yes.cells()?;
        call::long(py, 1, |runtime| {
            Ok(self.questions.fit_slope(&rows.rows, weights.as_deref(), yes, runtime)?)
        })
    }

    fn ranks<'py>(&self, yes: Matrix<'py>, slope: f64, threads: usize) -> Result<Array<'py>> {
        let ranks = self.decode(&yes, slope, threads, |row| widen(row.ranks.as_slice()))?;
        rows_of(yes.py(), ranks, &[self.n_labels])
    }

    fn pairwise<'py>(&self, yes: Matrix<'py>, slope: f64, threads: usize) -> Result<Array<'py>> {
        rows_of(yes.py(), self.decode(&yes, slope, threads, pairwise)?, &[self.n_labels; 2])
    }
}

impl Decomposition {
    fn decode<T: Clone + Send>(
        &self,
        yes: &Matrix,
        slope: f64,
        threads: usize,
        read: fn(Prediction) -> Vec<T>,
    ) -> Result<Vec<T>> {
        let (py, yes) = (yes.py(), yes.cells()?);
        call::long(py, threads, |runtime| {
            Ok(self.questions.decode(yes, slope, runtime, read)?.concat())
        })
    }
}
