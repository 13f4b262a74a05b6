//! A fitted model.

use std::collections::BTreeMap;
use std::path::PathBuf;

use labelrank::internal::memory;
use labelrank::{Column, Costs, Options, Runtime, Scores};
use labelrank_io::{Conventions, OutputFile};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::pythonize;

use crate::arrays::{Array, pairwise_batch, rows_of, widen};
use crate::buffers::{Bytes, OBJECT_BYTES};
use crate::call;
use crate::error::Result;
use crate::inputs::{ColumnTuple, Data, Features, describe};
use crate::options::{keywords, to_keywords};
use crate::terms::sentences;

/// So few queries are answered sooner than a thread could be started to watch for Ctrl-C.
const BRIEF_ROWS: usize = 4;

type CoefficientTuple = (String, Option<usize>, f64, f64, f64, f64, f64);

#[pyclass(frozen, module = "labelrank._native")]
pub struct Model(pub labelrank::Model);

#[pymethods]
impl Model {
    /// Opens the bytes of a model file, which are also what a pickle holds.
    #[new]
    fn new(py: Python, bytes: &[u8]) -> Result<Self> {
        call::long(py, 0, |runtime| Ok(Self(labelrank::Model::from_bytes(bytes, runtime)?)))
    }

    fn __getnewargs__(&self, py: Python) -> Result<(Bytes,)> {
        call::brief(py, || {
            let mut bytes = Bytes::default();
            self.0.write(&mut bytes)?;
            Ok((bytes,))
        })
    }

    #[staticmethod]
    fn fit(
        py: Python,
        data: Data,
        options: &Bound<PyDict>,
        metadata: BTreeMap<String, String>,
        threads: usize,
    ) -> Result<Self> {
        let (data, options): (_, Options) = (data.borrow()?, keywords(options)?);
        call::long(py, threads, |runtime| {
            let mut model = labelrank::Model::fit(&data()?, &options, runtime)?;
            *model.metadata_mut() = metadata;
            Ok(Self(model))
        })
    }

    /// Sets or clears one note of the metadata in the file.
    fn save(&self, py: Python, path: PathBuf, key: String, note: Option<String>) -> Result<()> {
        let mut model = self.0.clone();
        match note {
            Some(note) => model.metadata_mut().insert(key, note),
            None => model.metadata_mut().remove(&key),
        };
        call::brief(py, || {
            let mut file = OutputFile::create(path)?;
            model.write(&mut file)?;
            Ok(file.commit()?)
        })
    }

    #[getter]
    fn labels(&self) -> &[String] {
        self.0.labels().names()
    }

    #[getter]
    fn columns(&self) -> Vec<ColumnTuple> {
        describe(self.0.columns())
    }

    #[getter]
    fn sparse_width(&self) -> Option<usize> {
        self.0.sparse_width()
    }

    #[getter]
    fn varying_columns(&self) -> Vec<ColumnTuple> {
        describe(self.0.varying_columns())
    }

    #[getter]
    fn label_columns(&self) -> Vec<ColumnTuple> {
        self.0.label_features().map(|features| describe(features.columns())).unwrap_or_default()
    }

    /// The log-likelihood, and each coefficient's feature, label, estimate and standard error.
    #[getter]
    fn coefficients(&self) -> Option<(f64, Vec<CoefficientTuple>)> {
        let table = self.0.coefficients()?.clone();
        let rows = table.coefficients.into_iter();
        Some((
            table.log_likelihood,
            rows.map(|it| {
                let ([low, high], p) = (it.interval(), it.p_value());
                (it.feature, it.label, it.estimate, it.std_error, low, high, p)
            })
            .collect(),
        ))
    }

    fn with_labels(&self, names: Vec<String>, features: Features) -> Result<Self> {
        Ok(Self(self.0.with_labels(&names, &features.borrow()?()?)?))
    }

    #[getter]
    fn covariance(&self) -> Option<Vec<Vec<f64>>> {
        self.0.coefficients()?.covariance.clone()
    }

    #[getter]
    fn is_unlabeled(&self) -> bool {
        self.0.is_unlabeled()
    }

    fn with_option(&self, name: &str, like: &str) -> Result<Self> {
        Ok(Self(self.0.with_option(name, like)?))
    }

    fn with_positions(&self, names: Vec<String>) -> Result<Self> {
        Ok(Self(self.0.with_positions(&names)?))
    }

    fn with_all_combinations(&self) -> Result<Self> {
        Ok(Self(self.0.with_all_combinations()?))
    }

    fn predict_first<'py>(
        &self,
        py: Python<'py>,
        x: Features,
        threads: usize,
    ) -> Result<Array<'py>> {
        let own = x.scores();
        let chances = self.query(py, &x, threads, |x, runtime| {
            let mut chances = memory::with_capacity(x.n_rows() * self.0.labels().count())?;
            match own {
                None => chances.extend(self.0.predict_first(x, runtime)?.into_iter().flatten()),
                Some(_) => self.details(x, own, runtime, |it| chances.extend(it.p_first))?,
            }
            Ok(chances)
        })?;
        rows_of(py, chances, &[self.0.labels().count()])
    }

    #[getter]
    fn options<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyDict>> {
        to_keywords(py, self.0.options())
    }

    #[getter]
    fn members<'py>(&self, py: Python<'py>) -> Result<Vec<(f64, Bound<'py, PyDict>)>> {
        let members = self.0.members().iter();
        members.map(|member| Ok((member.weight, to_keywords(py, &member.options)?))).collect()
    }

    #[getter]
    fn metadata(&self) -> BTreeMap<String, String> {
        self.0.metadata().clone()
    }

    #[getter]
    fn notices(&self) -> Vec<String> {
        sentences(&self.0.notices())
    }

    /// Whether a query's numbers may stand for others, as a code for a missing cell does.
    #[getter]
    fn changes_numbers(&self) -> bool {
        self.conventions().is_some_and(|conventions| conventions.changes_numbers())
    }

    /// Whether a table of numbers, with the model's columns in order, needs no reading at all.
    #[getter]
    fn takes_numbers(&self) -> bool {
        let is_number = |column: &Column| !column.is_coded();
        self.0.columns().iter().all(is_number)
            && self.0.sparse_width().is_none()
            && self.conventions().is_none_or(|conventions| !conventions.are_special())
    }

    fn predict<'py>(&self, py: Python<'py>, x: Features, threads: usize) -> Result<Array<'py>> {
        let ranks = self
            .query(py, &x, threads, |x, runtime| widen(self.0.predict(x, runtime)?.as_slice()))?;
        rows_of(py, ranks, &[self.0.labels().count()])
    }

    fn predict_ties<'py>(
        &self,
        py: Python<'py>,
        x: Features,
        threads: usize,
    ) -> Result<Array<'py>> {
        let ranks = self.query(py, &x, threads, |x, runtime| {
            let mut ranks = memory::with_capacity(x.n_rows() * self.0.labels().count())?;
            let rows = self.0.predict_ties(x, runtime)?;
            ranks.extend(rows.iter().flat_map(|row| row.as_slice()).map(|&rank| i64::from(rank)));
            Ok(ranks)
        })?;
        rows_of(py, ranks, &[self.0.labels().count()])
    }

    #[getter]
    fn knows_units(&self) -> bool {
        self.0.knows_units()
    }

    #[getter]
    fn learned_scores(&self) -> bool {
        self.0.direction().is_some()
    }

    #[getter]
    fn tastes<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        Ok(pythonize(py, &self.0.tastes())?)
    }

    /// The names of the tastes, and each row's mean and spread of each.
    fn predict_tastes<'py>(
        &self,
        py: Python<'py>,
        x: Features,
        threads: usize,
    ) -> Result<(Vec<String>, Array<'py>)> {
        let (names, own) = (self.0.taste_names()?, x.scores());
        let cells = self.query(py, &x, threads, |x, runtime| {
            Ok(self.0.predict_tastes(x, own, runtime)?.concat().into_flattened())
        })?;
        let cells = rows_of(py, cells, &[names.len(), 2])?;
        Ok((names, cells))
    }

    #[getter]
    fn tree<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        Ok(pythonize(py, &self.0.tree())?)
    }

    fn predict_pairwise<'py>(
        &self,
        py: Python<'py>,
        x: Features,
        threads: usize,
    ) -> Result<Array<'py>> {
        let (n_labels, own) = (self.0.labels().count(), x.scores());
        let probabilities = self.query(py, &x, threads, |x, runtime| {
            let mut probabilities = memory::with_capacity(x.n_rows() * n_labels * n_labels)?;
            self.details(x, own, runtime, |it| {
                probabilities.extend_from_slice(it.pairwise.as_slice())
            })?;
            Ok(probabilities)
        })?;
        rows_of(py, probabilities, &[n_labels; 2])
    }

    /// The ranks, the shortlists, and the ends of the rank intervals.
    fn predict_confidence<'py>(
        &self,
        py: Python<'py>,
        x: Features,
        threads: usize,
    ) -> Result<(Array<'py>, Vec<Vec<usize>>, Array<'py>)> {
        let (ranks, ends, shortlists) = self.query(py, &x, threads, |x, runtime| {
            let (rankings, rows) = self.0.predict_confidence(x, runtime)?;
            let ranks = widen(rankings.as_slice())?;
            let mut ends = memory::with_capacity(2 * ranks.len())?;
            let intervals = rows.iter().flat_map(|row| &row.intervals);
            ends.extend(intervals.flat_map(|ranks| [*ranks.start(), *ranks.end()].map(i64::from)));
            let shortlists = memory::collect(rows.into_iter().map(|row| row.shortlist))?;
            let n_objects = shortlists.iter().map(|labels| labels.len() + 1).sum();
            memory::require_for::<[u8; OBJECT_BYTES]>(n_objects)?;
            Ok((ranks, ends, shortlists))
        })?;
        let n_labels = self.0.labels().count();
        Ok((rows_of(py, ranks, &[n_labels])?, shortlists, rows_of(py, ends, &[n_labels, 2])?))
    }

    /// Whether a case is more than a cell for each column.
    #[getter]
    fn has_offers(&self) -> bool {
        self.0.sparse_width().is_some() || self.conventions().is_some_and(|it| it.has_offers())
    }

    #[getter]
    fn n_rows(&self) -> usize {
        self.0.n_rows()
    }

    fn with_costs(&self, costs: Vec<f64>) -> Result<Self> {
        Ok(Self(self.0.with_costs(&Costs::fixed(costs)?)?))
    }

    #[getter]
    fn presolver(&self) -> Option<(usize, f64)> {
        self.0.presolver().map(|run| (run.label, run.seconds))
    }

    fn explain<'py>(&self, py: Python<'py>, x: Features, row: usize) -> Result<Bound<'py, PyAny>> {
        let own = x.scores();
        Ok(pythonize(
            py,
            &self
                .query(py, &x, 1, |x, runtime| Ok(self.0.explain_given(x, row, own, runtime)?))?,
        )?)
    }
}

impl Model {
    /// `None` unless it was fitted on a file. A Rust program may have kept notes of its own under
    /// the key, which are no conventions.
    pub fn conventions(&self) -> Option<Conventions> {
        Conventions::from_json(self.0.metadata().get(Conventions::METADATA_KEY)?).ok()
    }

    /// Visits each row's prediction, a few rows at a time.
    fn details(
        &self,
        x: &labelrank::Features,
        own: Option<&Scores>,
        runtime: &Runtime,
        mut visit: impl FnMut(labelrank::Prediction),
    ) -> Result<()> {
        let step = pairwise_batch(self.0.labels().count());
        for start in (0..x.n_rows()).step_by(step) {
            let rows = Vec::from_iter(start..x.n_rows().min(start + step));
            memory::require_for::<f64>(rows.len() * x.columns().len())?;
            let own = own.map(|scores| scores.select(&rows)).transpose()?;
            self.0
                .predict_details_given(&x.select(&rows), own.as_ref(), runtime)?
                .into_iter()
                .for_each(&mut visit);
        }
        Ok(())
    }

    pub fn query<T: Send>(
        &self,
        py: Python,
        x: &Features,
        threads: usize,
        answer: impl FnOnce(&labelrank::Features, &Runtime) -> Result<T> + Send,
    ) -> Result<T> {
        let features = x.borrow_for(Some(&self.0))?;
        match x.n_rows() {
            ..=BRIEF_ROWS => {
                call::brief(py, || answer(&features()?, &Runtime::new().threads(threads)))
            }
            _ => call::long(py, threads, |runtime| answer(&features()?, runtime)),
        }
    }
}
