//! What people can have a taste for: varying features, label features, and the labels themselves.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::data::Offered;
use crate::features::{Coordinate, Training};
use crate::forecast::LabelSpace;
use crate::math::{normal_cdf, normal_density};

/// Each step of a fit takes their cube.
pub(crate) const MAX_TASTES: usize = 500;

/// The tastes are those for the varying coordinates, for the described ones, and for each label.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub(crate) struct Terms {
    /// Each with the sign that its coefficient must have, or 0.
    pub varying: Vec<(usize, f64)>,
    pub described: Vec<usize>,
    /// 0 if labels are only positions.
    pub n_labels: usize,
}

fn varies_within_a_label(training: &Training, coordinate: usize) -> bool {
    let mut first = vec![None; training.n_labels()];
    (0..training.n_rows()).any(|row| {
        let offered = training.points.offered(row, first.len());
        (0..offered.count).any(|slot| {
            let value = offered.values(slot)[coordinate];
            *first[offered.label(slot)].get_or_insert(value) != value
        })
    })
}

impl Terms {
    pub fn new(training: &Training, signs: &[f64]) -> Self {
        let needed = |all: Vec<Coordinate>| {
            (0..all.len()).filter(move |&at| !all[at].is_redundant && all[at].factor != 0.0)
        };
        let (encoding, coordinates) = (&training.encoding, training.encoding.varying_coordinates());
        // That an option such as "none" never has a price is part of the taste for it.
        let is_own =
            |&at: &usize| !coordinates[at].flags_missing || varies_within_a_label(training, at);
        Self {
            varying: needed(encoding.varying_coordinates())
                .filter(is_own)
                .map(|at| (at, signs[at]))
                .collect(),
            described: encoding
                .descriptions
                .iter()
                .flat_map(|it| needed(it.encoding.coordinates()))
                .collect(),
            n_labels: if encoding.is_unlabeled { 0 } else { training.n_labels() },
        }
    }

    /// The tastes before those for labels.
    pub fn n_shared(&self) -> usize {
        self.varying.len() + self.described.len()
    }

    pub fn count(&self) -> usize {
        self.n_shared().saturating_add(self.n_labels)
    }

    pub(super) fn fit_sizes(&self, n_labels: usize, varying: usize, described: usize) -> bool {
        [0, n_labels].contains(&self.n_labels)
            && self.count() <= MAX_TASTES
            && self.varying.iter().all(|it| it.0 < varying && [-1.0, 0.0, 1.0].contains(&it.1))
            && self.described.iter().all(|&at| at < described)
    }

    pub fn has_signs(&self) -> bool {
        self.varying.iter().any(|it| it.1 != 0.0)
    }

    /// The sign that a taste must have, or 0.
    pub fn sign(&self, taste: usize) -> f64 {
        self.varying.get(taste).map_or(0.0, |it| it.1)
    }

    /// The tastes that an offered label's utility has, each with its factor.
    #[inline]
    pub(super) fn of<'a>(
        &'a self,
        offered: Offered<'a>,
        slot: usize,
        space: &'a LabelSpace,
    ) -> impl Iterator<Item = (usize, f64)> {
        let (label, values) = (offered.label(slot), offered.values(slot));
        let varying = self.varying.iter().map(|it| values[it.0]);
        let described = self.described.iter().map(move |&at| space.description(label)[at]);
        let kin = space.mixes[label]
            .iter()
            .filter(|_| self.n_labels > 0)
            .map(|&(kin, share)| (self.n_shared() + kin, share));
        varying.chain(described).map(|it| it.clamp(-1e6, 1e6)).enumerate().chain(kin)
    }

    /// A taste of the wrong sign counts as 0.
    #[inline]
    pub(super) fn coefficient(&self, taste: usize, value: f64) -> f64 {
        if self.sign(taste) * value < 0.0 { 0.0 } else { value }
    }

    /// The mean of the [coefficient](Self::coefficient) of a normal taste, and its first two derivatives in the taste's mean.
    #[inline]
    pub fn expected(&self, taste: usize, mean: f64, variance: f64) -> [f64; 3] {
        let sign = self.sign(taste);
        if sign == 0.0 {
            return [mean, 1.0, 0.0];
        }
        let spread = variance.max(1e-12).sqrt();
        let (share, density) = (normal_cdf(sign * mean / spread), normal_density(mean / spread));
        [mean * share + sign * spread * density, share, sign * density / spread]
    }

    /// The standard deviation of that coefficient.
    pub fn spread(&self, taste: usize, mean: f64, variance: f64) -> f64 {
        let [expected, share, _] = self.expected(taste, mean, variance);
        (mean * expected + variance * share - expected * expected).max(0.0).sqrt()
    }
}
