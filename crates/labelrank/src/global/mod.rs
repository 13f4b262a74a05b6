//! The parts of models that are fitted once, on all rows, and keep none of them.

mod algebra;
mod basis;
mod boosting;
mod cell_loss;
mod contests;
mod design;
mod last_place;
mod lbfgs;
mod level_spread;
pub(crate) mod logistic;
mod logit;
mod pair_list;
mod pair_loss;
mod partition;
mod relevance;
mod ridge;
mod sparse;
mod threshold_tasks;
mod utility;

#[cfg(test)]
mod likelihood_tests;
#[cfg(test)]
mod tests;

pub(crate) use algebra::{Cholesky, add_product, dot, eigenvectors, view};
pub(crate) use basis::Family;
pub(crate) use boosting::{Booster, Case, CaseBooster, CaseTrees, Ensemble};
pub(crate) use cell_loss::CellLoss;
pub(crate) use design::{Design, Scorer, ScorerBuffers};
pub(crate) use logit::{Estimate, Faults, Logit, MAX_PARAMETERS};
pub(crate) use pair_list::PairList;
pub(crate) use partition::{Partition, Targets};
pub(crate) use relevance::relevance;
pub(crate) use ridge::RidgeFit;
pub(crate) use sparse::{SparseFit, SparseScorer};
pub(crate) use threshold_tasks::{Answer, ThresholdTasks};
pub(crate) use utility::{UtilityFit, fit_utilities};
