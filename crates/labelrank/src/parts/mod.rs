//! What methods are built from. The parts know no method, and no settings but their own.

mod aggregation;
mod boosting;
mod correction;
mod forest;
mod kinship;
mod likelihood;
mod linear;
mod local;
mod partition;
mod process;
mod tastes;

pub(crate) use self::aggregation::{
    Aggregation, AggregationBuffers, Tally, has_ties, standings, tie_shares,
};
pub(crate) use self::boosting::{Booster, Ensemble, Items};
pub(crate) use self::correction::{Correction, Outline};
pub(crate) use self::forest::{Branch, Forest, LeafWeights, Regressed};
pub(crate) use self::kinship::{Kinship, rare_labels};
pub(crate) use self::likelihood::{CellLoss, Cells, ChainTerms, Contests, Entry, TiedTerms};
pub(crate) use self::linear::{
    Answer, ChanceFit, Design, DesignRows, Errors, Estimate, Family, Faults, Logit, MAX_PARAMETERS,
    RidgeFit, Scorer, ScorerBuffers, SparseFit, SparseScorer, ThresholdTasks, UtilityFit, logistic,
    relevance,
};
pub(crate) use self::local::{Local, LocalBuffers, MAX_VOTED_LABELS};
pub(crate) use self::partition::{Partition, Targets};
pub(crate) use self::process::{Belief, Cell, Mean, Prior, Process, Site, Variation};
pub(crate) use self::tastes::{
    Chances, MAX_TASTES, Population, TasteFit, TastePredictor, Terms, USUAL_VARIANCE, n_parameters,
    prior_units,
};
