//! Models that are linear in a basis, are fitted once on all rows, and keep none of them.

mod basis;
mod chances;
mod design;
mod level_spread;
pub(crate) mod logistic;
mod logit;
mod pair_loss;
mod relevance;
mod ridge;
mod sparse;
mod threshold_tasks;
mod utility;

#[cfg(test)]
mod tests;

pub(crate) use self::basis::Family;
pub(crate) use self::chances::ChanceFit;
pub(crate) use self::design::{Design, DesignRows, Scorer, ScorerBuffers};
pub(crate) use self::logit::{Errors, Estimate, Faults, Logit, MAX_PARAMETERS};
pub(crate) use self::relevance::relevance;
pub(crate) use self::ridge::RidgeFit;
pub(crate) use self::sparse::{SparseFit, SparseScorer};
pub(crate) use self::threshold_tasks::{Answer, ThresholdTasks};
pub(crate) use self::utility::UtilityFit;
