//! Which labels each case can have, and what describes them there.

use std::ops::Range;

use super::Features;
use crate::base::{Error, Result, limits, memory};

/// The labels that are available to each case, with the features that vary from one (case, label)
/// pair to the next, such as a price. It takes memory only for those pairs.
///
/// ```
/// use labelrank::{Column, ColumnKind, Features, Offers};
///
/// // The first case has the labels 0 and 2, and the second only 1.
/// let prices = Features::new(vec![Column::new("price", ColumnKind::Number)], 3, vec![4.5, 7.0, 6.0])?;
/// let offers = Offers::new(2, 3, &[(0, 0), (0, 2), (1, 1)], prices)?;
/// let cases = Features::numeric(1, vec![31.0, 58.0])?.with_offers(offers)?;
/// assert_eq!(cases.offers().unwrap().labels(0), [0, 2]);
/// # Ok::<(), labelrank::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Offers {
    pub(crate) pairs: Pairs,
    n_labels: usize,
    features: Features<'static>,
    is_unlabeled: bool,
}

/// Each case's labels, ascending.
#[derive(Clone, Debug)]
pub(crate) struct Pairs {
    starts: Vec<usize>,
    labels: Vec<u16>,
}

impl Pairs {
    #[inline]
    pub fn of(&self, case: usize) -> Range<usize> {
        self.starts[case]..self.starts[case + 1]
    }

    #[inline]
    pub fn labels(&self, case: usize) -> &[u16] {
        &self.labels[self.of(case)]
    }

    /// Those of some cases, and where each of them is among all.
    pub fn select(&self, cases: &[usize]) -> (Self, Vec<usize>) {
        let (mut starts, mut places) = (vec![0], Vec::new());
        for &case in cases {
            places.extend(self.of(case));
            starts.push(places.len());
        }
        (Self { starts, labels: places.iter().map(|&at| self.labels[at]).collect() }, places)
    }

    pub fn count_in(&self, cases: &[usize]) -> usize {
        cases.iter().map(|&case| self.of(case).len()).sum()
    }
}

impl Offers {
    /// Takes the available (case, label) pairs in any order, and a row of `features` for each.
    pub fn new(
        n_cases: usize,
        n_labels: usize,
        pairs: &[(usize, usize)],
        mut features: Features<'static>,
    ) -> Result<Self> {
        super::labels::check_count(n_labels)?;
        limits::check_table(n_cases, 1)?;
        if features.n_rows() != pairs.len() {
            let (found, expected) = (features.n_rows(), pairs.len());
            return Err(Error::Data(format!(
                "there are {expected} available pairs but {found} rows of varying features"
            )));
        }
        if let Some((case, label)) = pairs.iter().find(|it| it.0 >= n_cases || it.1 >= n_labels) {
            return Err(Error::Data(format!(
                "the pair ({case}, {label}) is not among {n_cases} cases and {n_labels} labels"
            )));
        }
        let mut order = memory::collect(0..pairs.len())?;
        if !pairs.is_sorted() {
            order.sort_unstable_by_key(|&at| pairs[at]);
            memory::require_for::<f64>(features.values().len())?;
            features = features.select(&order);
        }
        if let Some(twice) = order.windows(2).find(|it| pairs[it[0]] == pairs[it[1]]) {
            let (case, label) = pairs[twice[0]];
            return Err(Error::row(case, None, format!("label {} is offered twice", label + 1)));
        }
        let mut starts = memory::zeros(n_cases + 1)?;
        pairs.iter().for_each(|pair| starts[pair.0 + 1] += 1);
        (0..n_cases).for_each(|case| starts[case + 1] += starts[case]);
        let labels = memory::collect(order.iter().map(|&at| pairs[at].1 as u16))?;
        Ok(Self { pairs: Pairs { starts, labels }, n_labels, features, is_unlabeled: false })
    }

    /// Sets whether the labels are only positions. A model then learns from the options' features
    /// alone, and [takes any number](crate::Model::with_positions) of them. An option that has no
    /// features, such as `none`, has a constant.
    #[must_use]
    pub fn unlabeled(self, is_unlabeled: bool) -> Self {
        Self { is_unlabeled, ..self }
    }

    /// Whether the labels are only positions.
    pub fn is_unlabeled(&self) -> bool {
        self.is_unlabeled
    }

    /// The number of cases.
    pub fn n_cases(&self) -> usize {
        self.pairs.starts.len() - 1
    }

    /// The number of labels in the problem.
    pub fn n_labels(&self) -> usize {
        self.n_labels
    }

    /// The labels that are available to a case, ascending. Panics if there is no such case.
    pub fn labels(&self, case: usize) -> &[u16] {
        self.pairs.labels(case)
    }

    /// The varying features, with a row for each pair: case after case, in the order of the labels.
    pub fn features(&self) -> &Features<'static> {
        &self.features
    }

    pub(crate) fn select(&self, cases: &[usize]) -> Self {
        let (pairs, places) = self.pairs.select(cases);
        Self { pairs, features: self.features.select(&places), ..*self }
    }

    /// The same pairs with other features.
    pub(crate) fn with_features(&self, features: Features<'static>) -> Self {
        Self { pairs: self.pairs.clone(), features, ..*self }
    }

    /// The label of each pair.
    pub(crate) fn pair_labels(&self) -> impl Iterator<Item = usize> + Clone {
        self.pairs.labels.iter().map(|&label| label.into())
    }

    /// The same cases, of which none has this label.
    pub(crate) fn without(&self, label: usize) -> Self {
        let (mut starts, mut places) = (vec![0], Vec::new());
        for case in 0..self.n_cases() {
            places.extend(
                self.pairs.of(case).filter(|&at| usize::from(self.pairs.labels[at]) != label),
            );
            starts.push(places.len());
        }
        let pairs =
            Pairs { starts, labels: places.iter().map(|&at| self.pairs.labels[at]).collect() };
        Self { pairs, features: self.features.select(&places), ..*self }
    }

    /// Marks the labels that are available to a case.
    pub(crate) fn mark(&self, case: usize, available: &mut [bool]) {
        available.fill(false);
        self.labels(case).iter().for_each(|&label| available[usize::from(label)] = true);
    }
}
