//! The methods. Each module holds all that is known of one, or of a few that differ in one part,
//! under every objective that it has.
//!
//! Whatever takes a [`Runtime`] here runs in the caller's thread pool.

mod learner;
mod linked;

mod options;
mod order_member;
mod path;

pub(crate) use self::learner::{Fitted, Learner, Reads, Sizes, Trend, query_by_query};

pub(crate) use self::gp::GaussianProcess;
pub(crate) use self::logit::{CONSTANT, ParameterErrors};
pub use self::logit::{Coefficient, Coefficients};
pub(crate) use self::mixed::{MixedLogit, repeated_units};
pub use self::mixed::{Taste, TasteEffect, Tastes};
pub(crate) use self::nearest::weighted_hits;
pub use self::options::{Options, settings};
pub(crate) use self::order_member::OrderMember;
pub(crate) use self::path::{Grid, Path, guess};
pub(crate) use self::tree::{Node, path_to_leaf};
use crate::base::choice;

/// The penalty for a training set too small to tune on.
const DEFAULT_PENALTY: f64 = 1.0;

/// The one list of methods, from which flags, JSON, `auto` and the model file all follow. An entry
/// declares a module, and has each of its methods' name, learner and help.
macro_rules! methods {
    ($($module:ident { $($name:ident = $($learner:ident)::+, $help:literal;)+ })*) => {
        $(mod $module;)*

        choice! {
            /// A way to learn rankings.
            #[derive(Default)]
            pub enum Method for "method" {
                /// Tunes several methods and blends them.
                #[default]
                Auto,
                $($(#[doc = $help] $name,)+)*
            }
        }

        impl Method {
            /// `None` for `auto`, which only chooses among the others.
            pub(crate) fn learner(self) -> Option<&'static dyn Learner> {
                match self {
                    Self::Auto => None,
                    $($(Self::$name => Some(&$module::$($learner)::+),)+)*
                }
            }
        }
    };
}

methods! {
    nearest {
        Lwd = LWD, "Labelwise decomposition: nearest neighbors, interval loss and optimal assignment.";
        Pl = PL, "A Plackett-Luce fit on the nearest neighbors.";
        Mallows = MALLOWS, "A Mallows fit on the nearest neighbors.";
        Vote = VOTE, "A pairwise vote of the nearest neighbors.";
    }
    forest { Forest = SharedLeaves, "The rows that share leaves with the query in a forest of randomized trees."; }
    ordinal { Ordinal = Ordinal, "One ordinal model for each label, combined by optimal assignment."; }
    basis {
        Linear = Basis::Linear, "One linear utility for each label.";
        Additive = Basis::Additive, "One utility for each label that is a sum of curves, one for each feature.";
        Kernel = Basis::Kernel, "One smooth nonlinear utility for each label.";
    }
    pairwise { Pairwise = PairClassifiers, "One logistic classifier for each pair of labels, then a vote."; }
    constant {
        Constant = BY_RANK, "One ranking for every case, by mean rank.";
        ConstantScore = BY_SCORE, "One ranking for every case, by mean score.";
    }
    logit { Logit = RankOrderedLogit, "The rank-ordered logit by maximum likelihood, with coefficients to read."; }
    boost { Boost = Boost, "Boosted trees on the features of the case and of each label."; }
    sparse { Sparse = Sparse, "One linear utility for each label, on every word, level and sparse feature."; }
    laplace { Laplace = Laplace, "One utility for each label, which may bend sharply along the features that matter."; }
    tree { Tree = SmallTree, "One small tree that a person can read, with worths in each leaf."; }
    mixed { Mixed = Mixed, "A hierarchical logit, in which each unit has tastes of its own."; }
    gp { Gp = Gp, "A Gaussian process over cases and labels, for scores."; }
}
