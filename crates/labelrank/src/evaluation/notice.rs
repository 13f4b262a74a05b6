//! What the user should know about an evaluation.

use crate::notice::Notice as FitNotice;
use crate::terms::{Flags, Terms, Wording};

/// Something to know about an evaluation, which each interface words in its own terms.
#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    /// More picks were asked for than there are labels.
    TooManyPicks {
        /// The largest number of picks.
        top: usize,
        /// The labels to pick from.
        n_labels: usize,
    },
    /// So many rows repeat an earlier one.
    Copies {
        /// The repeats.
        n_rows: usize,
        /// False if the folds were given.
        are_kept_together: bool,
    },
    /// A notice from training one of the methods.
    FromFit {
        /// What the fitted model said.
        notice: FitNotice,
        /// The share of training labels that was deleted.
        drop: f64,
        /// False with separate test data.
        is_from_fold: bool,
    },
}

impl Notice {
    pub(super) fn of_picks(top: &[usize], n_labels: usize) -> Option<Self> {
        let top = top.iter().copied().max().filter(|&top| top > n_labels)?;
        Some(Self::TooManyPicks { top, n_labels })
    }
}

impl Wording for Notice {
    fn words(&self, terms: &dyn Terms) -> String {
        match self {
            Self::TooManyPicks { top, n_labels } => {
                format!("top {top} is more than the {n_labels} labels, so it picks them all")
            }
            Self::Copies { n_rows, are_kept_together } => {
                let rows = if *n_rows == 1 {
                    "1 row is a copy".into()
                } else {
                    format!("{n_rows} rows are copies")
                };
                let effect = match are_kept_together {
                    true => "each stays in the fold of its original",
                    false => "where the given folds part them, the results are too good",
                };
                format!("{rows} of earlier ones; {effect}")
            }
            Self::FromFit { notice, drop, is_from_fold } => {
                let deletion =
                    if *drop > 0.0 { format!("at drop {drop}, ") } else { String::new() };
                let place = if *is_from_fold { "in at least one fold, " } else { "" };
                format!("{deletion}{place}{}", notice.words(terms))
            }
        }
    }
}

pub(super) fn sentences(notices: &[Notice]) -> Vec<String> {
    notices.iter().map(|notice| notice.words(&Flags)).collect()
}

/// The notice for more picks than labels.
pub fn picks_notice(top: &[usize], n_labels: usize) -> Option<String> {
    Notice::of_picks(top, n_labels).map(|notice| notice.words(&Flags))
}
