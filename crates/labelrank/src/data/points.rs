//! Encoded cases, as learners see them.

use std::ops::Deref;
use std::sync::Arc;

use super::offers::Pairs;
use super::{Observations, SparseRows};
use crate::base::{Result, memory};
use crate::math::{Matrix, gather, pick};

/// A point for each case, which is all that most learners read, and any offers.
#[derive(Clone, Debug)]
pub(crate) struct Points {
    pub cases: Arc<Matrix>,
    pub offers: Option<OfferPoints>,
    /// Words, levels and sparse features in full. The dense point has only a summary of them.
    pub sparse: Option<SparseRows>,
    /// For each case, unless none has a history.
    pub known: Vec<Option<Arc<Known>>>,
}

/// The earlier results of one unit.
#[derive(Debug)]
pub(crate) struct Known {
    pub points: Points,
    pub observations: Observations,
    pub scores: Option<Matrix>,
    /// How often each row stands.
    pub counts: Vec<f64>,
}

/// `width` numbers for each available pair, which may be none.
#[derive(Clone, Debug)]
pub(crate) struct OfferPoints {
    pub pairs: Pairs,
    pub width: usize,
    pub values: Vec<f64>,
}

impl OfferPoints {
    pub fn new(pairs: Pairs, values: Option<Matrix>) -> Self {
        let width = values.as_ref().map_or(0, Matrix::width);
        Self { pairs, width, values: values.map(Matrix::into_values).unwrap_or_default() }
    }
}

/// One case's available labels. A *slot* is a place among them.
#[derive(Clone, Copy)]
pub(crate) struct Offered<'a> {
    /// `None` if all are available.
    labels: Option<&'a [u16]>,
    pub count: usize,
    pub width: usize,
    values: &'a [f64],
}

impl<'a> Offered<'a> {
    #[inline]
    pub fn label(&self, slot: usize) -> usize {
        self.labels.map_or(slot, |labels| labels[slot].into())
    }

    #[inline]
    pub fn values(&self, slot: usize) -> &'a [f64] {
        &self.values[slot * self.width..][..self.width]
    }
}

impl Deref for Points {
    type Target = Matrix;

    #[inline(always)]
    fn deref(&self) -> &Matrix {
        &self.cases
    }
}

impl From<Matrix> for Points {
    fn from(cases: Matrix) -> Self {
        Self::new(cases, None)
    }
}

impl Points {
    pub fn new(cases: Matrix, offers: Option<OfferPoints>) -> Self {
        Self { cases: Arc::new(cases), offers, sparse: None, known: Vec::new() }
    }

    pub fn into_cases(self) -> Matrix {
        Arc::unwrap_or_clone(self.cases)
    }

    /// The number of varying coordinates.
    pub fn varying_width(&self) -> usize {
        self.offers.as_ref().map_or(0, |offers| offers.width)
    }

    #[inline]
    pub fn offered(&self, row: usize, n_labels: usize) -> Offered<'_> {
        let Some(OfferPoints { pairs, width, values }) = &self.offers else {
            return Offered { labels: None, count: n_labels, width: 0, values: &[] };
        };
        let (own, labels) = (pairs.of(row), Some(pairs.labels(row)));
        let values = &values[own.start * width..own.end * width];
        Offered { labels, count: own.len(), width: *width, values }
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        self.with_cases(self.cases.select(rows), rows)
    }

    pub fn try_select(&self, rows: &[usize]) -> Result<Self> {
        if let Some(offers) = &self.offers {
            memory::require_for::<f64>(offers.pairs.count_in(rows) * (offers.width + 3))?;
        }
        memory::require(self.sparse.as_ref().map_or(0, |sparse| sparse.n_bytes(rows)))?;
        Ok(self.with_cases(self.cases.try_select(rows)?, rows))
    }

    fn with_cases(&self, cases: Matrix, rows: &[usize]) -> Self {
        let sparse = self.sparse.as_ref().map(|sparse| sparse.select(rows));
        let known = if self.known.is_empty() { Vec::new() } else { pick(&self.known, rows) };
        Self { sparse, known, ..Self::new(cases, self.select_offers(rows)) }
    }

    #[inline]
    pub fn sparse_row(&self, row: usize) -> &[(u32, f32)] {
        self.sparse.as_ref().map_or(&[], |sparse| sparse.row(row))
    }

    fn select_offers(&self, rows: &[usize]) -> Option<OfferPoints> {
        let OfferPoints { pairs, width, values } = self.offers.as_ref()?;
        let (pairs, places) = pairs.select(rows);
        Some(OfferPoints { pairs, width: *width, values: gather(values, *width, &places) })
    }
}
