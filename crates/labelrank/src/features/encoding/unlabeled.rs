//! Among labels that are only positions, the option that has no features, such as "none".

use serde::{Deserialize, Serialize};

use crate::data::{Features, Offers};

/// The name of its coordinate.
pub(super) const NO_FEATURES: &str = "(no features)";

/// What its cells hold.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Bare {
    Missing,
    MissingOrZero,
}

impl Bare {
    /// `None` unless some of these pairs, but not all, are such. Zeros may well be an ordinary
    /// option's levels, so they count only if one position has nothing else.
    pub fn of(offers: &Offers, pairs: &[usize]) -> Option<Self> {
        let features = offers.is_unlabeled().then(|| offers.features())?;
        let (labels, mut is_empty) =
            (Vec::from_iter(offers.pair_labels()), vec![None; offers.n_labels()]);
        for &at in pairs {
            *is_empty[labels[at]].get_or_insert(true) &= Self::MissingOrZero.fits(features, at);
        }
        let bare = if is_empty.contains(&Some(true)) { Self::MissingOrZero } else { Self::Missing };
        let count = pairs.iter().filter(|&&at| bare.fits(features, at)).count();
        (1..pairs.len()).contains(&count).then_some(bare)
    }

    #[inline]
    pub fn fits(self, features: &Features, row: usize) -> bool {
        features.row(row).iter().zip(features.columns()).all(|(&cell, column)| {
            let is_zero = || {
                if column.is_coded() {
                    column.levels()[cell as usize].parse() == Ok(0.0)
                } else {
                    cell == 0.0
                }
            };
            cell.is_nan() || matches!(self, Self::MissingOrZero) && is_zero()
        })
    }
}
