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
        Ok(Self { pairs: Pairs { starts, labels }, n_labels, features })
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
        Self { pairs, n_labels: self.n_labels, features: self.features.select(&places) }
    }

    /// The same pairs with other features.
    pub(crate) fn with_features(&self, features: Features<'static>) -> Self {
        Self { pairs: self.pairs.clone(), n_labels: self.n_labels, features }
    }

    /// Marks the labels that are available to a case.
    pub(crate) fn mark(&self, case: usize, available: &mut [bool]) {
        available.fill(false);
        self.labels(case).iter().for_each(|&label| available[usize::from(label)] = true);
    }
}
