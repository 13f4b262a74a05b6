//! Observations to and from their stored record.

use rayon::prelude::*;

use super::filling::rank_key;
use super::{CELLS_PER_TASK, Observations, Table, Unranked};
use crate::base::{Choice, List, Result, memory};
use crate::data::partial_order::PartialOrder;
use crate::data::spans::append_rows;
use crate::data::{Shape, Span, stored};

impl Observations {
    pub(crate) fn to_record(&self) -> Result<stored::Rows<'_>> {
        let Table { n_labels, spans, shapes, loose } = &*self.0;
        let loose = loose.iter().map(|(row, order)| (*row, order.to_record()));
        Ok(stored::Rows {
            n_labels: *n_labels,
            spans: List::lent(bytemuck::cast_slice(spans)),
            shapes: List::owned(memory::collect(shapes.iter().copied().map(Choice))?),
            loose: List::owned(memory::collect(loose)?),
        })
    }

    /// From a file, it must not be used before [`is_intact`](Self::is_intact) has passed it.
    pub(crate) fn from_record(record: stored::Rows) -> Result<Self> {
        let mut loose = Vec::new();
        for (row, order) in record.loose.into_items() {
            memory::reserve(&mut loose, 1)?;
            loose.push((row, PartialOrder::from_record(order)));
        }
        let spans: Vec<Span> = bytemuck::cast_vec(record.spans.into_vec());
        let shapes = memory::collect(record.shapes.into_items().map(|shape| shape.0))?;
        Ok(Table { n_labels: record.n_labels, spans, shapes, loose }.share())
    }

    /// Whether a table read from a file holds only usable rows that the constructors could make.
    /// Runs in the caller's thread pool.
    pub(crate) fn is_intact(&self, expected_labels: usize) -> bool {
        let Table { n_labels, spans, shapes, loose } = &*self.0;
        let n_loose = shapes.iter().filter(|&&shape| shape == Shape::Loose).count();
        let is_well_made = |first: usize| {
            let rows = first..shapes.len().min(first + CELLS_PER_TASK / n_labels);
            let keys = spans[rows.start * n_labels..rows.end * n_labels]
                .iter()
                .map(|span| rank_key(span.lo.into()));
            let (mut rebuilt, mut found) = (Vec::new(), Vec::new());
            append_rows(*n_labels, keys, Unranked::Unknown, (&mut rebuilt, &mut found));
            let rebuilt = rebuilt.chunks(*n_labels).zip(found);
            rows.map(|row| self.row(row)).zip(rebuilt).all(|(row, (rebuilt, found))| {
                match (row.shape, row.loose) {
                    (Shape::Loose, Some(order)) => order.is_intact(row.spans) && row.n_pairs() > 0,
                    (Shape::Loose | Shape::Unusable, _) => false,
                    (shape, _) => {
                        rebuilt == row.spans
                            && (found == shape
                                || shape == Shape::Top
                                    && matches!(found, Shape::Tied | Shape::Gaps))
                    }
                }
            })
        };
        *n_labels == expected_labels
            && spans.len() == shapes.len() * n_labels
            && loose.is_sorted_by(|a, b| a.0 < b.0)
            && loose.len() == n_loose
            && (0..shapes.len())
                .into_par_iter()
                .step_by(CELLS_PER_TASK / n_labels)
                .all(is_well_made)
    }
}
