//! The one list of methods. Flags, JSON, `auto` and the model file all follow from it.

use super::{
    Learner, boost, constant, forest, laplace, logit, nearest, ordinal, pairwise, sparse, tree,
    utilities,
};
use crate::choice::choice;

/// Each line has a method's name, its learner and its help. Those before the `;` are
/// `Method::ALL`. New ones go at the end.
macro_rules! methods {
    (
        $($name:ident = $learner:path, $help:literal,)*;
        $($special:ident = $special_learner:path, $special_help:literal,)*
    ) => {
        choice! {
            /// A way to learn rankings.
            #[derive(Default)]
            pub enum Method for "method" {
                /// Tunes several methods and blends them.
                #[default]
                Auto,
                $(#[doc = $help] $name,)*;
                $(#[doc = $special_help] $special,)*
            }
        }

        impl Method {
            /// `None` for `auto`, which only chooses among the others.
            pub(crate) fn learner(self) -> Option<&'static dyn Learner> {
                match self {
                    Self::Auto => None,
                    $(Self::$name => Some(&$learner),)*
                    $(Self::$special => Some(&$special_learner),)*
                }
            }
        }
    };
}

methods! {
    Lwd = nearest::LWD, "Labelwise decomposition: nearest neighbors, interval loss and optimal assignment.",
    Pl = nearest::PL, "A Plackett-Luce fit on the nearest neighbors.",
    Mallows = nearest::MALLOWS, "A Mallows fit on the nearest neighbors.",
    Vote = nearest::VOTE, "A pairwise vote of the nearest neighbors.",
    Forest = forest::SharedLeaves, "The rows that share leaves with the query in a forest of randomized trees.",
    Ordinal = ordinal::Ordinal, "One ordinal model for each label, combined by optimal assignment.",
    Linear = utilities::Utilities::Linear, "One linear utility for each label.",
    Additive = utilities::Utilities::Additive, "One utility for each label that is a sum of curves, one for each feature.",
    Kernel = utilities::Utilities::Kernel, "One smooth nonlinear utility for each label.",
    Pairwise = pairwise::PairClassifiers, "One logistic classifier for each pair of labels, then a vote.",
    Constant = constant::Constant, "One ranking for every case, by mean rank.",
    ;
    ConstantScore = constant::Constant, "One ranking for every case, by mean score.",
    Logit = logit::RankOrderedLogit, "The rank-ordered logit by maximum likelihood, with coefficients to read.",
    Boost = boost::Boost, "Boosted trees on the features of the case and of each label.",
    Sparse = sparse::Sparse, "One linear utility for each label, on every word, level and sparse feature.",
    Laplace = laplace::Laplace, "One utility for each label, which may bend sharply along the features that matter.",
    Tree = tree::SmallTree, "One small tree that a person can read, with worths in each leaf.",
}
