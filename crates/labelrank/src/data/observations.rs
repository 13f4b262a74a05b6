//! A table of observations, and the ways to fill it.

use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};
use fearless_simd::{i16x16, prelude::*};
use rayon::prelude::*;

use super::matrix::gather;
use super::partial_order::PartialOrder;
use super::spans::{self, append_rows};
use super::{Labels, Observation, Shape, Span};
use crate::internal::choice;
use crate::{Error, Result, Runtime, limits, stored};

const CELLS_PER_TASK: usize = 1 << 12;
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
    pub(super) fn labels(self) -> (usize, usize) {
        let (Self::Beats(a, b) | Self::Ties(a, b)) = self;
        (a, b)
    }
}

/// Why a row was refused. Fields count labels from 0; messages count them from 1.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ObservationError {
    /// A preference contradicts the rest of the row.
    #[error("{}", self.describe(|label| format!("label {}", label + 1)))]
    Cycle {
        /// The label said to be better.
        winner: usize,
        /// The label said to be worse, which the row also puts above or level with the winner.
        loser: usize,
    },
    /// A rank is negative or infinite.
    #[error("{}", self.describe(|label| format!("label {}", label + 1)))]
    Rank {
        /// The label.
        label: usize,
        /// The value given as its rank.
        value: f64,
    },
    /// The row does not fit the table: it has other labels, or the table is full.
    #[error("{0}")]
    Size(String),
}

impl ObservationError {
    /// The message with the labels' names in it.
    pub fn message(&self, labels: &Labels) -> String {
        self.describe(|label| format!("{:?}", labels.names().get(label).map_or("", String::as_str)))
    }

    fn describe(&self, name: impl Fn(usize) -> String) -> String {
        match *self {
            Self::Cycle { winner, loser } => format!(
                "the preferences form a cycle: {} is above {}, but also below it or tied with it",
                name(winner),
                name(loser)
            ),
            Self::Rank { label, value } => format!(
                "the rank of {} is {value}; ranks are finite and not negative (1 is best)",
                name(label)
            ),
            Self::Size(ref message) => message.clone(),
        }
    }
}

/// What each row says about the labels: rankings, with or without gaps and ties, or loose pairs.
///
/// A row takes four bytes a label; only loose rows take more. Clones share their rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Observations(Arc<Table>);

/// The stored form, kept apart so that only checked tables can be read from bytes.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
struct Table {
    n_labels: usize,
    spans: Vec<Span>,
    #[borsh(serialize_with = "stored::write_all", deserialize_with = "stored::read_all")]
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
        let (mut spans, mut shapes) = (Vec::with_capacity(ranks.len() + spans::LANES), Vec::new());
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
        let Table { n_labels, spans, .. } = Arc::make_mut(&mut self.0);
        let full =
            |_| ObservationError::Size("there is not enough memory for more rankings".into());
        spans.try_reserve(*n_labels + spans::LANES).map_err(full)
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

    /// All rows.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Observation<'_>> + Clone {
        (0..self.n_rows()).map(|row| self.row(row))
    }

    /// A copy of the given rows. Panics if one does not exist.
    pub fn select(&self, rows: &[usize]) -> Self {
        let Table { n_labels, spans, shapes, loose } = &*self.0;
        let rows_to_check = if loose.is_empty() { &[] } else { rows };
        let loose = rows_to_check.iter().enumerate();
        Table {
            n_labels: *n_labels,
            spans: gather(spans, *n_labels, rows),
            shapes: gather(shapes, 1, rows),
            loose: loose
                .filter_map(|(new, &old)| Some((new, self.row(old).loose?.clone())))
                .collect(),
        }
        .share()
    }

    /// Whether some row leaves a label unobserved, or two labels neither ordered nor tied.
    pub(crate) fn has_gaps(&self) -> bool {
        self.0.shapes.iter().any(|shape| matches!(shape, Shape::Gaps | Shape::Loose))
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

    pub(crate) fn write(&self, writer: &mut impl std::io::Write) -> std::io::Result<()> {
        BorshSerialize::serialize(&*self.0, writer)
    }

    /// The result must not be used before [`is_intact`](Self::is_intact) has passed it.
    pub(crate) fn read(reader: &mut impl std::io::Read) -> std::io::Result<Self> {
        Table::deserialize_reader(reader).map(Table::share)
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
                            && (found == shape || (found, shape) == (Shape::Tied, Shape::Top))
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
fn rank_key(rank: f64) -> f64 {
    if rank == 0.0 { f64::NAN } else { rank }
}
