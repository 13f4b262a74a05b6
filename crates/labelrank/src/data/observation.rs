//! What one row says about the labels.

use std::ops::RangeInclusive;

use super::partial_order::PartialOrder;

/// A label's possible ranks: `lo` is 1 + the labels above it, `hi` is K - the labels below it.
///
/// An unobserved label has `lo` 0 and `hi` K, which costs nothing at any rank, as it should.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Span {
    pub lo: u16,
    pub hi: u16,
}

impl Span {
    #[inline(always)]
    pub fn is_observed(self) -> bool {
        self.lo != 0
    }

    /// Valid for rows that are not [`Shape::Loose`].
    #[inline(always)]
    pub fn precedes(self, other: Self) -> bool {
        self.is_observed() & (self.lo < other.lo)
    }
}

/// How much of a ranking a row gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shape {
    /// No label beats another: nothing was observed, or only a single label or a single tie.
    Unusable,
    /// Every label has a rank of its own.
    Complete,
    /// Every label was observed, and some tie.
    Tied,
    /// The leading labels are listed; the other available ones follow in an unknown order.
    Top,
    /// Some labels were not observed; the others are ordered, perhaps with ties.
    Gaps,
    /// Some observed labels are neither ordered nor tied, as in `a>b, c>d`.
    Loose,
}

/// One row of [`Observations`](super::Observations): tie classes in a partial order.
///
/// Methods that take a label panic if there is no such label.
#[derive(Clone, Copy, Debug)]
pub struct Observation<'a> {
    pub(crate) spans: &'a [Span],
    pub(super) shape: Shape,
    pub(super) loose: Option<&'a PartialOrder>,
}

impl<'a> Observation<'a> {
    /// The number of labels in the problem.
    pub fn n_labels(self) -> usize {
        self.spans.len()
    }

    /// How much of a ranking the row gives.
    #[inline]
    pub fn shape(self) -> Shape {
        self.shape
    }

    /// Whether the row says anything of the label, if only that it is outside a top-k list.
    pub fn observes(self, label: usize) -> bool {
        self.spans[label].is_observed()
    }

    /// Whether the row names the label: it is observed, and not in the tail of a top-k list.
    pub fn lists(self, label: usize) -> bool {
        let in_tail = self.shape == Shape::Top && self.n_beaten(label) == 0;
        self.observes(label) && !in_tail
    }

    /// The ranks that the label can have in a complete ranking that agrees with the row.
    pub fn interval(self, label: usize) -> RangeInclusive<u16> {
        let span = self.spans[label];
        span.lo.max(1)..=span.hi
    }

    /// Whether `winner` is strictly preferred to `loser`, directly or by transitivity.
    #[inline]
    pub fn beats(self, winner: usize, loser: usize) -> bool {
        match self.loose {
            Some(order) => order.beats(winner, loser),
            None => self.spans[winner].precedes(self.spans[loser]),
        }
    }

    /// Whether the row states that two labels are equally good.
    pub fn ties(self, a: usize, b: usize) -> bool {
        match self.loose {
            Some(order) => order.ties(a, b),
            None => self.lists(a) && self.spans[a] == self.spans[b],
        }
    }

    /// Every (winner, loser) pair.
    pub fn pairs(self) -> impl Iterator<Item = (usize, usize)> + 'a {
        let labels = 0..self.n_labels();
        labels.clone().filter(move |&winner| self.n_beaten(winner) > 0).flat_map(move |winner| {
            let losers = labels.clone().filter(move |&loser| self.beats(winner, loser));
            losers.map(move |loser| (winner, loser))
        })
    }

    /// The observed labels in classes, best first; `None` if some classes are not ordered.
    ///
    /// The last class of a [`Shape::Top`] row is its unlisted tail.
    pub fn classes(self) -> Option<Vec<Vec<usize>>> {
        if !self.classes_are_ordered() {
            return None;
        }
        let mut labels: Vec<usize> = (0..self.n_labels()).filter(|&l| self.observes(l)).collect();
        labels.sort_by_key(|&label| self.spans[label].lo);
        Some(
            labels
                .chunk_by(|&a, &b| self.spans[a] == self.spans[b])
                .map(<[usize]>::to_vec)
                .collect(),
        )
    }

    /// Whether the row states any tie.
    pub(crate) fn has_tie(self) -> bool {
        match self.shape {
            Shape::Complete => false,
            Shape::Tied => true,
            _ => {
                let listed =
                    Vec::from_iter((0..self.n_labels()).filter(|&label| self.lists(label)));
                listed
                    .iter()
                    .enumerate()
                    .any(|(at, &a)| listed[..at].iter().any(|&b| self.ties(a, b)))
            }
        }
    }

    pub(crate) fn classes_are_ordered(self) -> bool {
        self.loose.is_none()
    }

    /// Whether the observed labels fall into layers, each of which beats all of the next. Unlike
    /// those of a class, the labels of a layer need not tie, as between a best and a worst.
    pub(crate) fn is_layered(self) -> bool {
        let observed = || (0..self.n_labels()).filter(|&label| self.observes(label));
        let follows_spans = |a, b| self.beats(a, b) == self.spans[a].precedes(self.spans[b]);
        self.classes_are_ordered() || observed().all(|a| observed().all(|b| follows_spans(a, b)))
    }

    /// The number of labels that `label` strictly beats.
    #[inline]
    pub(crate) fn n_beaten(self, label: usize) -> usize {
        self.spans.len() - usize::from(self.spans[label].hi)
    }

    /// The labels that `label` beats minus those that beat it; 0 if it is unobserved.
    #[inline]
    pub(crate) fn net_wins(self, label: usize) -> f64 {
        self.n_beaten(label) as f64 - f64::from(self.spans[label].lo.saturating_sub(1))
    }

    pub(crate) fn n_observed(self) -> usize {
        self.spans.iter().filter(|span| span.is_observed()).count()
    }

    pub(crate) fn n_pairs(self) -> usize {
        (0..self.n_labels()).map(|label| self.n_beaten(label)).sum()
    }
}
