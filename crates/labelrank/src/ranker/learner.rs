//! The one place that knows every method: how each is fitted, run and checked.

use borsh::{BorshDeserialize, BorshSerialize};

use super::{Local, Space};
use crate::data::Matrix;
use crate::evidence::{Evidence, Need, sigmoid};
use crate::global::{Constant, Family, Ordinal, Scorer, fit_pair_classifiers, fit_utilities};
use crate::training::Training;
use crate::{Method, Options, Result, Runtime};

/// The settings of a training set too small to tune on.
const DEFAULT_PENALTY: f64 = 1.0;
const DEFAULT_GAMMA: f64 = 0.4;

/// The order of the variants is part of the model file: add new ones at the end.
#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) enum Learner {
    Constant(Constant),
    Local(Local),
    Utilities(Scorer),
    PairClassifiers(Scorer),
    Ordinal(Ordinal),
}

/// The basis of a utility method.
pub(crate) fn family(options: &Options, n_rows: usize) -> Family {
    match options.method {
        Method::Additive => Family::Additive,
        Method::Kernel => Family::Kernel {
            gamma: options.gamma.unwrap_or(DEFAULT_GAMMA),
            components: options.components.unwrap_or(n_rows).min(n_rows),
            seed: options.seed,
        },
        _ => Family::Linear,
    }
}

impl Learner {
    /// Runs in the caller's thread pool.
    pub fn fit(training: &Training, options: &Options, runtime: &Runtime) -> Result<Self> {
        let penalty = options.penalty.unwrap_or(DEFAULT_PENALTY);
        Ok(match options.method {
            Method::Constant | Method::Auto => Self::Constant(Constant::fit(
                &training.observations,
                training.weights.as_deref(),
                runtime,
            )?),
            Method::Lwd | Method::Pl | Method::Mallows | Method::Vote | Method::Forest => {
                Self::Local(Local::fit(training, options, runtime)?)
            }
            Method::Linear | Method::Additive | Method::Kernel => {
                let family = family(options, training.n_rows());
                Self::Utilities(fit_utilities(training, family, penalty, options.seed, runtime)?)
            }
            Method::Pairwise => {
                Self::PairClassifiers(fit_pair_classifiers(training, penalty, runtime)?)
            }
            Method::Ordinal => Self::Ordinal(Ordinal::fit(training, penalty, options, runtime)?),
        })
    }

    pub fn restore(&self, width: usize, n_labels: usize, n_rows: usize) -> bool {
        match self {
            Self::Constant(constant) => constant.is_intact(n_labels),
            Self::Local(local) => local.restore(width, n_labels, n_rows),
            Self::Utilities(scorer) => scorer.is_intact(width, n_labels),
            Self::PairClassifiers(scorer) => scorer.is_intact(width, n_labels * (n_labels - 1) / 2),
            Self::Ordinal(ordinal) => ordinal.is_intact(width, n_labels),
        }
    }

    /// Whether `method` fits a learner of this kind.
    pub fn is_of(&self, method: Method) -> bool {
        match self {
            Self::Constant(_) => matches!(method, Method::Constant | Method::Auto),
            Self::Local(_) => method.has_neighbors() || method == Method::Forest,
            Self::Utilities(_) => {
                matches!(method, Method::Linear | Method::Additive | Method::Kernel)
            }
            Self::PairClassifiers(_) => method == Method::Pairwise,
            Self::Ordinal(_) => method == Method::Ordinal,
        }
    }

    pub fn as_local(&self) -> Option<&Local> {
        if let Self::Local(local) = self { Some(local) } else { None }
    }

    /// Whether [`Evidence::costs`] is what the ranks come from.
    pub fn decodes_by_assignment(&self) -> bool {
        matches!(self, Self::Ordinal(_))
            || self.as_local().is_some_and(Local::decodes_by_assignment)
    }

    /// Calls `emit` with the evidence for each query in turn.
    pub fn run(
        &self,
        queries: &Matrix,
        need: Need,
        space: &mut Space,
        emit: &mut dyn FnMut(&Evidence),
    ) {
        for point in queries.rows() {
            let evidence = &mut space.evidence;
            match self {
                // A search takes the whole block at once.
                Self::Local(local) => return local.run(queries, need, space, emit),
                Self::Constant(constant) => constant.run(need, evidence),
                Self::Ordinal(ordinal) => {
                    ordinal.run(point, need, &mut space.scorer, &mut space.positions, evidence)
                }
                Self::Utilities(scorer) => {
                    let utilities = scorer.outputs(point, &mut space.scorer);
                    evidence.rank_by(|label| utilities[label]);
                    if need.pairwise() {
                        evidence.pairwise.fill(|a, b| sigmoid(utilities[a] - utilities[b]));
                    }
                }
                Self::PairClassifiers(scorer) => {
                    let log_odds = scorer.outputs(point, &mut space.scorer);
                    evidence.pairwise.fill(|a, b| sigmoid(log_odds[a * (a - 1) / 2 + b]));
                    evidence.vote();
                }
            }
            emit(evidence);
        }
    }
}
