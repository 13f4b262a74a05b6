//! What the rows of a target say about named labels.

use labelrank::internal::transport::Packed;
use labelrank::internal::{drop_scores, memory, size};
use labelrank::{Direction, Error, Labels, Relation, Scores, Shape, Unranked, limits};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;

use crate::arrays::{Array, Matrix, Vector, rows_of, scores_matrix};
use crate::buffers::{Bytes, List, OBJECT_BYTES, copy, require_texts};
use crate::call;
use crate::error::{Exception, Result};
use crate::options::argument;
use crate::terms::sentences;

const TEXT_BYTES_BETWEEN_CHECKS: usize = 1 << 20;

#[pyclass(frozen, module = "labelrank._native")]
pub struct Observations {
    pub labels: Labels,
    pub rows: labelrank::Observations,
}

#[pymethods]
impl Observations {
    /// Unpickles.
    #[new]
    fn new(labels: Vec<String>, rows: &[u8]) -> Result<Self> {
        memory::require_for::<[u8; 2]>(rows.len())?;
        Ok(Self { labels: Labels::new(labels)?, rows: borsh::from_slice::<Packed>(rows)?.0 })
    }

    fn __getnewargs__(&self) -> Result<(&[String], Bytes)> {
        Ok((self.labels.names(), Bytes::of(&Packed(self.rows.clone()))?))
    }

    #[staticmethod]
    fn from_ranks(
        py: Python,
        labels: Vec<String>,
        ranks: Matrix,
        unranked: &Bound<PyAny>,
        threads: usize,
    ) -> Result<Self> {
        let (labels, ranks) = (Labels::new(labels)?, ranks.cells()?);
        let unranked = argument("unranked", unranked)?;
        call::long(py, threads, |runtime| {
            refuse_ranks_from_zero(ranks, labels.count())?;
            match labelrank::Observations::from_ranks(labels.count(), ranks, unranked, runtime) {
                Ok(rows) => Ok(Self { labels, rows }),
                Err(error) => Err(with_label_name(error, ranks, &labels)),
            }
        })
    }

    /// Also gives the scores, in which failures under a cutoff are PAR10.
    #[staticmethod]
    fn from_scores<'py>(
        py: Python<'py>,
        labels: Vec<String>,
        scores: Matrix,
        lower_is_better: bool,
        cutoff: Option<f64>,
        unranked: &Bound<PyAny>,
    ) -> Result<(Self, Array<'py>)> {
        let (labels, scores) = (Labels::new(labels)?, scores.cells()?);
        let unranked = argument("unranked", unranked)?;
        let (rows, scores) = call::brief(py, || {
            let n_rows = scores.len() / labels.count();
            let mut scores =
                Scores::new(labels.count(), copy(scores)?, direction(lower_is_better))?;
            if let Some(seconds) = cutoff {
                scores = scores.with_cutoff(seconds)?;
            }
            require_rows(n_rows, &labels)?;
            Ok((scores.to_observations(unranked), scores))
        })?;
        let scores = scores_matrix(py, &scores, &rows)?;
        Ok((Self { labels, rows }, scores))
    }

    /// Also gives the parser's notices.
    #[staticmethod]
    fn from_strings(
        py: Python,
        labels: Option<Vec<String>>,
        texts: List<PyBackedStr>,
        unranked: &Bound<PyAny>,
    ) -> Result<(Self, Vec<String>)> {
        let labels = labels.map(Labels::new).transpose()?;
        let unranked = argument("unranked", unranked)?;
        call::abandonable(py, move || {
            let parsed = labelrank_io::parse_rankings(&texts.0, labels.as_ref(), unranked)?;
            Ok((
                Self { labels: parsed.labels, rows: parsed.observations },
                sentences(&parsed.notices),
            ))
        })
    }

    #[staticmethod]
    fn from_pairs(
        py: Python,
        labels: Vec<String>,
        pairs: List<List<(usize, usize)>>,
        unranked: &Bound<PyAny>,
    ) -> Result<Self> {
        let (labels, unranked) = (Labels::new(labels)?, argument("unranked", unranked)?);
        call::abandonable(py, move || {
            let mut rows = labelrank::Observations::new(labels.count())?;
            require_rows(pairs.0.len(), &labels)?;
            for (index, pairs) in pairs.0.iter().enumerate() {
                let wins = memory::collect(pairs.0.iter().map(|&(a, b)| Relation::Beats(a, b)))?;
                rows.push_relations(&wins, unranked)
                    .map_err(|error| Exception::at_row(index, None, &error.message(&labels)))?;
            }
            Ok(Self { labels, rows })
        })
    }

    fn __len__(&self) -> usize {
        self.rows.n_rows()
    }

    #[getter]
    fn labels(&self) -> &[String] {
        self.labels.names()
    }

    /// Whether each row states a preference.
    fn usable<'py>(&self, py: Python<'py>) -> Result<Array<'py>> {
        let usable = self.rows.rows().map(|row| row.shape() != Shape::Unusable);
        rows_of(py, memory::collect(usable)?, &[])
    }

    fn select(&self, py: Python, rows: Vector<usize>) -> Result<Self> {
        let rows = rows.cells()?;
        require_rows(rows.len(), &self.labels)?;
        call::brief(py, || Ok(self.with_rows(self.rows.select(rows))))
    }

    /// The same rows, and then one that observes nothing.
    fn with_empty_row(&self) -> Result<Self> {
        require_rows(self.rows.n_rows(), &self.labels)?;
        let mut rows = self.rows.clone();
        rows.push_relations(&[], Unranked::Unknown)
            .map_err(|error| Exception::value(error.message(&self.labels)))?;
        Ok(self.with_rows(rows))
    }

    fn drop_labels(
        &self,
        py: Python,
        share: f64,
        mode: &Bound<PyAny>,
        seed: u64,
    ) -> Result<(Self, Option<Vec<u8>>)> {
        let mode = argument("drop_mode", mode)?;
        require_rows(self.rows.n_rows(), &self.labels)?;
        let (rows, hidden) = call::brief(py, || Ok(drop_scores(&self.rows, share, mode, seed)?))?;
        Ok((self.with_rows(rows), hidden.map(|cells| cells.into_iter().map(u8::from).collect())))
    }

    /// Refuses partial rows that may be top-k lists.
    fn check_absent(&self, py: Python, are_lists: bool) -> Result<()> {
        let row_number = |row| row as u64 + 1;
        call::brief(py, || {
            Ok(labelrank_io::internal::check_absent(&self.rows, are_lists, None, row_number)
                .map(drop)?)
        })
    }

    fn to_strings(&self, py: Python) -> Result<Vec<String>> {
        let format = |row| labelrank_io::format_observation(&self.labels, row);
        let longest: usize = self.labels.names().iter().map(|name| name.len() + 1).sum();
        call::brief(py, || {
            let mut texts = memory::with_capacity(self.rows.n_rows())?;
            let step = TEXT_BYTES_BETWEEN_CHECKS.div_ceil(longest + OBJECT_BYTES);
            for (index, row) in self.rows.rows().enumerate() {
                if (index + 1) % step == 0 {
                    memory::require(TEXT_BYTES_BETWEEN_CHECKS)?;
                }
                texts.push(format(row));
            }
            require_texts(&texts)?;
            Ok(texts)
        })
    }

    /// Dense ranks among each row's observed labels, and NaN for the others.
    fn to_ranks<'py>(&self, py: Python<'py>) -> Result<Array<'py>> {
        let n_labels = self.labels.count();
        let ranks = call::brief(py, || {
            let mut ranks = memory::filled(f64::NAN, self.rows.n_rows() * n_labels)?;
            for (index, row) in self.rows.rows().enumerate() {
                let loose = "loose pairs have no ranks; use to_strings()";
                let classes = row.classes().ok_or_else(|| Exception::at_row(index, None, loose))?;
                for (class, rank) in classes.iter().zip(1..) {
                    class.iter().for_each(|label| ranks[index * n_labels + label] = rank.into());
                }
            }
            Ok(ranks)
        })?;
        rows_of(py, ranks, &[n_labels])
    }
}

impl Observations {
    fn with_rows(&self, rows: labelrank::Observations) -> Self {
        Self { labels: self.labels.clone(), rows }
    }
}

pub fn direction(lower_is_better: bool) -> Direction {
    if lower_is_better { Direction::LowerIsBetter } else { Direction::HigherIsBetter }
}

/// Checks that there is room for observations, which take four bytes a cell and grow by doubling.
fn require_rows(n_rows: usize, labels: &Labels) -> Result<()> {
    Ok(memory::require_for::<[u8; 8]>(n_rows * (labels.count() + 1))?)
}

/// The library reads 0 as unobserved, so ranks from `argsort` would silently lose their best label.
fn refuse_ranks_from_zero(ranks: &[f64], n_labels: usize) -> Result<()> {
    let has_one_zero = |row: &[f64]| row.iter().filter(|&&rank| rank == 0.0).count() == 1;
    if ranks.is_empty() || !ranks.chunks_exact(n_labels).all(has_one_zero) {
        return Ok(());
    }
    Err(Exception::value(
        "every row has one rank of 0, but 1 is best: add 1, or write NaN for an unobserved label",
    ))
}

/// Reads the faulty row again on its own, which gives an error that can name the label.
fn with_label_name(error: Error, ranks: &[f64], labels: &Labels) -> Exception {
    let named = |row: usize| {
        let mut alone = labelrank::Observations::new(labels.count()).ok()?;
        let ranks = ranks.chunks_exact(labels.count()).nth(row)?;
        let cause = alone.push_ranks(ranks, Unranked::Unknown).err()?.message(labels);
        Some(Exception::at_row(row, None, &cause))
    };
    if let Error::Row { row, .. } = error { named(row) } else { None }
        .unwrap_or_else(|| error.into())
}

/// The places of undeclared labels, in the order that the command gives them.
#[pyfunction]
pub fn label_order(names: Vec<String>) -> Vec<usize> {
    labelrank_io::internal::label_order(&names)
}

/// Refuses a table past the library's limits, before the package converts it.
#[pyfunction]
#[pyo3(signature = (n_rows, *, n_features = 0, n_labels = 0))]
pub fn check_size(n_rows: usize, n_features: usize, n_labels: usize) -> Result<()> {
    size::check("features", n_features, limits::MAX_FEATURES)?;
    size::check("labels", n_labels, limits::MAX_LABELS)?;
    Ok(size::check_table(n_rows, n_features.max(n_labels))?)
}
