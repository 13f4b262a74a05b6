//! The ways to add rows: by ranks, by relations or by keys.

use std::sync::Arc;

use rayon::prelude::*;

use super::{CELLS_PER_TASK, ObservationError, Observations, Table, check_table};
use crate::base::{Error, Result, Runtime, choice, limits, memory};
use crate::data::partial_order::PartialOrder;
use crate::data::spans::{self, append_rows};
use crate::data::{Shape, Span};

/// Up to this many ranks are read on the calling thread, which is quicker than starting more.
const INLINE_CELLS: usize = 1 << 17;

choice! {
    /// What a row's silence about a label means.
    #[derive(Default)]
    pub enum Unranked for "unranked" {
        /// The label was not observed and may have any rank.
        #[default]
        Unknown,
        /// The row is a top-k list, and the label is below all that it names.
        Last,
    }
}

/// A statement about two labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Relation {
    /// The first label is strictly preferred.
    Beats(usize, usize),
    /// The labels are equally good. `Ties(a, a)` says only that `a` was observed.
    Ties(usize, usize),
}

impl Relation {
    pub(in crate::data) fn labels(self) -> (usize, usize) {
        let (Self::Beats(a, b) | Self::Ties(a, b)) = self;
        (a, b)
    }
}

impl Observations {
    /// Reads rows of `n_labels` ranks, as [`push_ranks`](Self::push_ranks) does, on all threads.
    pub fn from_ranks(
        n_labels: usize,
        ranks: &[f64],
        unranked: Unranked,
        runtime: &Runtime,
    ) -> Result<Self> {
        check_table(n_labels, ranks.len())?;
        let rows_per_task = CELLS_PER_TASK / n_labels;
        let cells_per_task = rows_per_task * n_labels;
        let read = |task: usize, made: (&mut Vec<Span>, &mut Vec<Shape>)| {
            let ranks = &ranks[task * cells_per_task..ranks.len().min((task + 1) * cells_per_task)];
            if ranks.iter().fold(false, |any, &rank| any | is_refused(rank)) {
                for (row, ranks) in (task * rows_per_task..).zip(ranks.chunks(n_labels)) {
                    check_ranks(ranks).map_err(|error| Error::row(row, None, error))?;
                }
            }
            append_rows(n_labels, ranks.iter().map(|&rank| rank_key(rank)), unranked, made);
            runtime.check()
        };
        let (mut spans, mut shapes) = (
            memory::with_capacity(ranks.len() + spans::LANES)?,
            memory::with_capacity(ranks.len() / n_labels)?,
        );
        if ranks.len() <= INLINE_CELLS {
            (0..ranks.len().div_ceil(cells_per_task))
                .try_for_each(|task| read(task, (&mut spans, &mut shapes)))?;
        } else {
            shapes.resize(ranks.len() / n_labels, Shape::Unusable);
            runtime.install(|| {
                spans.par_extend(rayon::iter::repeat_n(Span::default(), ranks.len()));
                let tasks =
                    spans.par_chunks_mut(cells_per_task).zip(shapes.par_chunks_mut(rows_per_task));
                let failure = tasks.enumerate().find_map_first(|(task, (spans, shapes))| {
                    let mut made = (Vec::new(), Vec::with_capacity(rows_per_task));
                    let copied = read(task, (&mut made.0, &mut made.1)).map(|()| {
                        spans.copy_from_slice(&made.0);
                        shapes.copy_from_slice(&made.1);
                    });
                    copied.err()
                });
                failure.map_or(Ok(()), Err)
            })?;
        }
        Ok(Table { n_labels, spans, shapes, loose: Vec::new() }.share())
    }

    /// Adds a row with a number for each label: lower is better, equal numbers tie, and
    /// NaN or 0 is unranked. Only the order of the numbers matters.
    pub fn push_ranks(
        &mut self,
        ranks: &[f64],
        unranked: Unranked,
    ) -> std::result::Result<(), ObservationError> {
        if ranks.len() != self.n_labels() {
            let message = format!("expected {} ranks, found {}", self.n_labels(), ranks.len());
            return Err(ObservationError::Size(message));
        }
        self.check_room()?;
        check_ranks(ranks)?;
        self.push_keys(|label| rank_key(ranks[label]), unranked);
        Ok(())
    }

    /// Adds a row with all that follows from `relations` by transitivity.
    pub fn push_relations(
        &mut self,
        relations: &[Relation],
        unranked: Unranked,
    ) -> std::result::Result<(), ObservationError> {
        let n_labels = self.n_labels();
        self.check_room()?;
        let mut named = vec![false; n_labels];
        for label in relations.iter().flat_map(|relation| <[usize; 2]>::from(relation.labels())) {
            let unknown = || ObservationError::Size(format!("no label has the index {label}"));
            *named.get_mut(label).ok_or_else(unknown)? = true;
        }
        let mut order = PartialOrder::close(n_labels, relations)?;
        if order.is_chain() {
            let spans = order.spans();
            self.push_keys(|label| rank_key(spans[label].lo.into()), unranked);
            return Ok(());
        }
        if let (Unranked::Last, Some(tail)) = (unranked, named.iter().position(|named| !named)) {
            let placed = named.iter().enumerate().map(|(label, &named)| match named {
                true => Relation::Beats(label, tail),
                false => Relation::Ties(label, tail),
            });
            let all: Vec<Relation> = relations.iter().copied().chain(placed).collect();
            order = PartialOrder::close(n_labels, &all)?;
        }
        let spans = order.spans();
        let has_pair = spans.iter().any(|span| span.lo > 1);
        let table = Arc::make_mut(&mut self.0);
        table.loose.push((table.shapes.len(), order));
        table.spans.extend(spans);
        table.shapes.push(if has_pair { Shape::Loose } else { Shape::Unusable });
        Ok(())
    }

    /// Adds a row ordered by `key`: lower is better and NaN is unranked.
    pub(crate) fn push_keys(&mut self, key: impl Fn(usize) -> f64, unranked: Unranked) {
        let Table { n_labels, spans, shapes, .. } = Arc::make_mut(&mut self.0);
        append_rows(*n_labels, (0..*n_labels).map(key), unranked, (spans, shapes));
    }

    fn check_room(&mut self) -> std::result::Result<(), ObservationError> {
        limits::check_table(self.n_rows() + 1, self.n_labels())
            .map_err(|error| ObservationError::Size(error.to_string()))?;
        let Table { n_labels, spans, shapes, loose } = Arc::make_mut(&mut self.0);
        (spans.try_reserve(*n_labels + spans::LANES))
            .and_then(|()| shapes.try_reserve(1))
            .and_then(|()| loose.try_reserve(1))
            .map_err(|_| ObservationError::Size("out of memory for more rankings".into()))
    }
}

#[inline(always)]
fn is_refused(rank: f64) -> bool {
    (rank < 0.0) | (rank == f64::INFINITY)
}

#[inline]
fn check_ranks(ranks: &[f64]) -> std::result::Result<(), ObservationError> {
    match ranks.iter().position(|&rank| is_refused(rank)) {
        Some(label) => Err(ObservationError::Rank { label, value: ranks[label] }),
        None => Ok(()),
    }
}

#[inline(always)]
pub(super) fn rank_key(rank: f64) -> f64 {
    if rank == 0.0 { f64::NAN } else { rank }
}
