//! Complete rankings, in their two mutually inverse forms.

use crate::base::{Error, Result, memory};

/// Each label's rank, 1 being best.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ranks(pub(crate) Vec<u16>);

/// Each label's rank, where labels may share one and none is skipped: 1, 2, 2, 3.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TiedRanks(pub(crate) Vec<u16>);

/// The labels, best first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Order(pub(crate) Vec<usize>);

impl Ranks {
    /// Takes each of the numbers from 1 to the number of labels once.
    pub fn new(ranks: Vec<u16>) -> Result<Self> {
        if !is_permutation(ranks.iter().map(|&rank| usize::from(rank).wrapping_sub(1))) {
            let count = ranks.len();
            return Err(Error::Data(format!("ranks must hold each of 1 to {count} once")));
        }
        Ok(Self(ranks))
    }

    /// The rank of each label, in label order.
    pub fn as_slice(&self) -> &[u16] {
        &self.0
    }

    /// The same ranking as a list of labels.
    pub fn to_order(&self) -> Order {
        Order::from_ranks(&self.0)
    }
}

impl TiedRanks {
    /// Takes a number for each label, of which less is better. Equal ones tie.
    pub fn new(keys: &[f64]) -> Result<Self> {
        super::labels::check_count(keys.len())?;
        if keys.iter().any(|key| key.is_nan()) {
            return Err(Error::Data("a prediction must rank every label, with no NaN".into()));
        }
        let mut distinct = keys.to_vec();
        distinct.sort_unstable_by(f64::total_cmp);
        distinct.dedup();
        Ok(Self(
            keys.iter().map(|key| 1 + distinct.partition_point(|it| it < key) as u16).collect(),
        ))
    }

    /// The rank of each label, in label order.
    pub fn as_slice(&self) -> &[u16] {
        &self.0
    }
}

impl Order {
    /// Takes each label once.
    pub fn new(labels: Vec<usize>) -> Result<Self> {
        super::labels::check_count(labels.len())?;
        if !is_permutation(labels.iter().copied()) {
            return Err(Error::Data("an order must hold each label once".into()));
        }
        Ok(Self(labels))
    }

    pub(crate) fn from_ranks(ranks: &[u16]) -> Self {
        let mut labels = vec![0; ranks.len()];
        for (label, &rank) in ranks.iter().enumerate() {
            labels[usize::from(rank) - 1] = label;
        }
        Self(labels)
    }

    /// The labels, best first.
    pub fn as_slice(&self) -> &[usize] {
        &self.0
    }

    /// The same ranking as a rank for each label.
    pub fn to_ranks(&self) -> Ranks {
        let mut ranks = vec![0; self.0.len()];
        for (&label, rank) in self.0.iter().zip(1..) {
            ranks[label] = rank;
        }
        Ranks(ranks)
    }
}

fn is_permutation(mut indices: impl ExactSizeIterator<Item = usize>) -> bool {
    let mut seen = vec![false; indices.len()];
    indices.all(|index| seen.get_mut(index).is_some_and(|seen| !std::mem::replace(seen, true)))
}

/// One complete ranking for each row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rankings {
    pub(crate) n_labels: usize,
    pub(crate) ranks: Vec<u16>,
}

impl Rankings {
    /// Collects rankings of `n_labels` labels.
    pub fn new(n_labels: usize, rows: impl IntoIterator<Item = Ranks>) -> Result<Self> {
        super::labels::check_count(n_labels)?;
        let mut ranks = Vec::new();
        for (row, Ranks(values)) in rows.into_iter().enumerate() {
            if values.len() != n_labels {
                let cause = format!("expected {n_labels} ranks, found {}", values.len());
                return Err(Error::row(row, None, cause));
            }
            memory::reserve(&mut ranks, n_labels)?;
            ranks.extend(values);
        }
        Ok(Self { n_labels, ranks })
    }

    /// The number of rows.
    pub fn n_rows(&self) -> usize {
        self.ranks.len() / self.n_labels
    }

    /// The number of labels.
    pub fn n_labels(&self) -> usize {
        self.n_labels
    }

    /// The ranks of one row. Panics if there is no such row.
    pub fn ranks(&self, row: usize) -> Ranks {
        Ranks(self.row(row).to_vec())
    }

    /// The order of one row. Panics if there is no such row.
    pub fn order(&self, row: usize) -> Order {
        Order::from_ranks(self.row(row))
    }

    /// All ranks, row after row, in label order.
    pub fn as_slice(&self) -> &[u16] {
        &self.ranks
    }

    pub(crate) fn row(&self, row: usize) -> &[u16] {
        &self.ranks[row * self.n_labels..][..self.n_labels]
    }
}
