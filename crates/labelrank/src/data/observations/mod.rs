//! A table of observations.

mod error;
mod filling;
mod record;
mod restriction;

use std::sync::Arc;

use fearless_simd::{i16x16, prelude::*};

pub use self::error::ObservationError;
pub use self::filling::{Relation, Unranked};
use super::partial_order::PartialOrder;
use super::{Observation, Shape, Span};
use crate::base::{Error, Result, limits, memory};
use crate::math::{gather, try_gather};

const CELLS_PER_TASK: usize = 1 << 12;
/// What each row says about the labels: rankings, with or without gaps and ties, or loose pairs.
///
/// A row takes four bytes a label; only loose rows take more. Clones share their rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Observations(Arc<Table>);

#[derive(Clone, Debug, PartialEq)]
struct Table {
    n_labels: usize,
    spans: Vec<Span>,
    shapes: Vec<Shape>,
    /// The rows that spans cannot describe, in ascending order.
    loose: Vec<(usize, PartialOrder)>,
}

impl Table {
    fn share(self) -> Observations {
        Observations(Arc::new(self))
    }
}

impl Observations {
    /// A table with no rows yet.
    pub fn new(n_labels: usize) -> Result<Self> {
        super::labels::check_count(n_labels)?;
        Ok(Self::empty(n_labels))
    }

    pub(crate) fn empty(n_labels: usize) -> Self {
        Table { n_labels, spans: Vec::new(), shapes: Vec::new(), loose: Vec::new() }.share()
    }

    /// The number of rows.
    #[inline]
    pub fn n_rows(&self) -> usize {
        self.0.shapes.len()
    }

    /// The number of labels.
    #[inline]
    pub fn n_labels(&self) -> usize {
        self.0.n_labels
    }

    /// One row. Panics if there is no such row.
    #[inline]
    pub fn row(&self, row: usize) -> Observation<'_> {
        let Table { n_labels, spans, shapes, loose } = &*self.0;
        let found = loose.binary_search_by_key(&row, |(row, _)| *row).ok();
        Observation {
            spans: &spans[row * n_labels..][..*n_labels],
            shape: shapes[row],
            loose: found.map(|at| &loose[at].1),
        }
    }

    #[inline]
    pub(crate) fn shape(&self, row: usize) -> Shape {
        self.0.shapes[row]
    }

    /// All rows.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Observation<'_>> + Clone {
        (0..self.n_rows()).map(|row| self.row(row))
    }

    /// A copy of the given rows. Panics if one does not exist.
    pub fn select(&self, rows: &[usize]) -> Self {
        let Table { n_labels, spans, shapes, .. } = &*self.0;
        let (spans, shapes) = (gather(spans, *n_labels, rows), gather(shapes, 1, rows));
        let loose = self.loose_among(rows).map(|(new, order)| (new, order.clone())).collect();
        Table { n_labels: *n_labels, spans, shapes, loose }.share()
    }

    pub(crate) fn try_select(&self, rows: &[usize]) -> Result<Self> {
        let Table { n_labels, spans, shapes, .. } = &*self.0;
        let (spans, shapes) = (try_gather(spans, *n_labels, rows)?, try_gather(shapes, 1, rows)?);
        memory::require_for::<u8>(self.loose_among(rows).map(|(_, order)| order.n_bytes()).sum())?;
        let loose = self.loose_among(rows).map(|(new, order)| (new, order.clone()));
        let loose = memory::collect_owners(loose, 2)?;
        Ok(Table { n_labels: *n_labels, spans, shapes, loose }.share())
    }

    /// The loose ones of `rows`, each with its place among them.
    fn loose_among(&self, rows: &[usize]) -> impl Iterator<Item = (usize, &PartialOrder)> {
        let rows = if self.0.loose.is_empty() { &[] } else { rows };
        rows.iter().enumerate().filter_map(|(new, &old)| Some((new, self.row(old).loose?)))
    }

    /// Whether some row leaves a label unobserved, or two labels neither ordered nor tied.
    pub(crate) fn has_gaps(&self) -> bool {
        self.0.shapes.iter().enumerate().any(|(row, shape)| match shape {
            Shape::Top => self.row(row).n_observed() < self.n_labels(),
            shape => matches!(shape, Shape::Gaps | Shape::Loose),
        })
    }

    /// The `lo` and the `hi` of sixteen labels of a row, from `first` on. Past the row's last
    /// label they are of no meaning.
    #[inline(always)]
    pub(crate) fn ends<S: Simd>(
        &self,
        simd: S,
        row: usize,
        first: usize,
    ) -> (i16x16<S>, i16x16<S>) {
        let (rest, mut padded) = (&self.0.spans[row * self.0.n_labels + first..], None);
        let spans: &[Span; 16] = match rest.first_chunk() {
            Some(spans) => spans,
            None => padded.insert(pad(rest)),
        };
        let ends: &[i16] = bytemuck::cast_slice(spans);
        i16x16::from_slice(simd, &ends[..16]).deinterleave(i16x16::from_slice(simd, &ends[16..]))
    }

    /// Reads a little of each row in one tight loop, so that their cache misses overlap.
    #[inline]
    pub(crate) fn prefetch(&self, rows: impl Iterator<Item = usize>) {
        let Table { n_labels, spans, shapes, .. } = &*self.0;
        let touch = |row: usize| {
            let (first, last) = (row * n_labels, (row * n_labels + 15).min(spans.len() - 1));
            spans[first].lo ^ spans[last].hi ^ shapes[row] as u16
        };
        std::hint::black_box(rows.map(touch).fold(0, |all, one| all ^ one));
    }

    /// Adds the rows of a table of the same labels.
    pub(crate) fn append(&mut self, other: &Self) {
        let table = Arc::make_mut(&mut self.0);
        table.loose.extend(
            other.0.loose.iter().map(|(row, order)| (table.shapes.len() + row, order.clone())),
        );
        table.spans.extend(&other.0.spans);
        table.shapes.extend(&other.0.shapes);
    }
}

pub(super) fn check_table(n_labels: usize, n_values: usize) -> Result<()> {
    super::labels::check_count(n_labels)?;
    if !n_values.is_multiple_of(n_labels) {
        return Err(Error::Data(format!(
            "{n_values} values do not fill rows of {n_labels} labels"
        )));
    }
    limits::check_table(n_values / n_labels, n_labels)
}

#[cold]
#[inline(never)]
fn pad(spans: &[Span]) -> [Span; 16] {
    std::array::from_fn(|at| spans.get(at).copied().unwrap_or_default())
}
