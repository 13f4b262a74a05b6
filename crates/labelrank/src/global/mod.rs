//! Models that are fitted once, on all rows, and keep none of them.

mod algebra;
mod basis;
mod constant;
mod design;
mod lbfgs;
mod logistic;
mod ordinal;
mod pair_list;
mod pair_loss;
mod questions;
mod utility;

#[cfg(test)]
mod tests;

pub(crate) use basis::Family;
pub(crate) use constant::{Constant, standings};
pub(crate) use design::{Design, Scorer, ScorerSpace};
pub(crate) use logistic::fit_pair_classifiers;
pub(crate) use ordinal::Ordinal;
pub(crate) use pair_list::PairList;
pub(crate) use questions::Questions;
pub(crate) use utility::{UtilityFit, fit_utilities};
