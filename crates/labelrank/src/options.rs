//! The choice of method and its settings.

use serde::{Deserialize, Serialize};

use crate::choice::choice;
use crate::{Dataset, Error, Method, Result, limits};

const MAX_TREES: usize = 10_000;
const MAX_LEAVES: usize = 1_000;
const MAX_COMPONENTS: usize = 4_096;

choice! {
    /// What a model learns, and ranks by.
    pub enum Objective for "objective" {
        /// The scores themselves: labels are ranked by the score to expect.
        Score,
        /// Only which label beats which.
        Order,
    }
}

choice! {
    /// What may be taken for granted about the data.
    pub enum Assume for "assume" {
        /// Which labels a row lacks has nothing to do with how it would rank them.
        RandomGaps,
    }
}

choice! {
    /// How numeric features are put on a common scale.
    #[derive(Default)]
    pub enum Scale for "scale" {
        /// Mean 0 and standard deviation 1 on the training rows.
        #[default]
        Standard,
        /// From 0 to 1 on the training rows.
        Minmax,
        /// As given.
        None,
        /// The normal scores of their ranks on the training rows.
        Quantile,
    }
}

choice! {
    /// What makes a training row near.
    #[derive(Default)]
    pub enum Distance for "distance" {
        /// The root of the summed squared differences.
        #[default]
        Euclidean,
        /// The summed absolute differences.
        Manhattan,
        /// One minus the cosine of the angle.
        Cosine,;
        /// For fingerprints and counts: one minus the summed lesser cells over the summed greater ones.
        Jaccard,
        /// The features are the distances themselves, with a column for each training row.
        Precomputed,
    }
}

choice! {
    /// How much each of the nearest neighbors counts.
    #[derive(Default)]
    pub enum NeighborWeights for "neighbor_weights" {
        /// All the same.
        #[default]
        Uniform,
        /// Falling linearly with distance, from 1 for the nearest to 1/k for the k-th.
        Distance,
    }
}

choice! {
    /// The cost of putting a label outside its interval of possible ranks.
    #[derive(Default)]
    pub enum Loss for "loss" {
        /// The distance to the interval.
        #[default]
        L1,
        /// The squared distance to the interval.
        L2,
    }
}

choice! {
    /// The choice among assignments of equal, least loss.
    #[derive(Default)]
    pub enum TieBreak for "tie_break" {
        /// The one closest to the positions that the pairwise probabilities suggest.
        #[default]
        Evidence,
        /// The one closest to the order of the labels themselves.
        LabelOrder,
    }
}

choice! {
    /// How weighted training rows become one ranking.
    #[derive(Default)]
    pub enum Aggregate for "aggregate" {
        /// A pairwise vote.
        #[default]
        Vote,
        /// Interval loss and optimal assignment.
        Interval,
        /// A Plackett-Luce fit.
        Pl,
        /// A Mallows fit.
        Mallows,
    }
}

/// Declares the options together with their defaults and builder methods.
macro_rules! options {
    ($($(#[$doc:meta])* $name:ident: $type:ty = $default:expr, from $argument:ty;)*) => {
        /// A method and its settings. A method ignores the settings that are not its own.
        ///
        /// Each setting is a field, to read it or to unset it, and a method, to chain it.
        ///
        /// ```
        /// use labelrank::{Method, Options, Scale};
        ///
        /// let options = Options::new(Method::Lwd).neighbors(10).scale(Scale::None);
        /// assert_eq!(options.neighbors, Some(10));
        /// ```
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[non_exhaustive]
        pub struct Options {
            /// The method.
            pub method: Method,
            /// What to learn. If not set, `auto` learns the scores where there are any, and the
            /// other methods learn the order. `constant-score` always learns the scores.
            #[serde(skip_serializing_if = "Option::is_none")]
            pub objective: Option<Objective>,
            /// With [`Assume::RandomGaps`], rows with gaps calibrate shortlists and intervals too.
            #[serde(skip_serializing_if = "Option::is_none")]
            pub assume: Option<Assume>,
            /// The most leaves of a `tree`. Tuned if not set.
            #[serde(skip_serializing_if = "Option::is_none")]
            pub leaves: Option<usize>,
            /// The varying features that may only lower a label's chance, such as its price.
            #[serde(skip_serializing_if = "Vec::is_empty")]
            pub decreasing: Vec<String>,
            /// Those that may only raise it.
            #[serde(skip_serializing_if = "Vec::is_empty")]
            pub increasing: Vec<String>,
            $($(#[$doc])* pub $name: $type,)*
        }

        impl Options {
            /// The method with its default settings.
            pub fn new(method: Method) -> Self {
                let (decreasing, increasing) = (Vec::new(), Vec::new());
                Self { method, objective: None, assume: None, leaves: None, decreasing, increasing, $($name: $default,)* }
            }

            $($(#[$doc])*
            #[must_use]
            pub fn $name(mut self, $name: $argument) -> Self {
                self.$name = $name.into();
                self
            })*
        }
    };
}

options! {
    /// The scaling of numeric features.
    scale: Scale = Scale::Standard, from Scale;
    /// The number of nearest neighbors, capped at the usable rows. Tuned if not set.
    neighbors: Option<usize> = None, from usize;
    /// How much each of the nearest neighbors counts.
    neighbor_weights: NeighborWeights = NeighborWeights::Uniform, from NeighborWeights;
    /// What makes a training row near.
    distance: Distance = Distance::Euclidean, from Distance;
    /// The loss on rank intervals, for `lwd`, `ordinal` and the `interval` aggregation.
    loss: Loss = Loss::L1, from Loss;
    /// The choice among assignments of equal loss.
    tie_break: TieBreak = TieBreak::Evidence, from TieBreak;
    /// How a forest's rows become a ranking.
    aggregate: Aggregate = Aggregate::Vote, from Aggregate;
    /// The number of trees in a forest. If not set, 200, or 100 under `auto` above 10,000 rows.
    trees: Option<usize> = None, from usize;
    /// The fewest rows that a tree gives a query. Tuned if not set.
    leaf_size: Option<usize> = None, from usize;
    /// The L2 penalty of the methods that fit coefficients. Tuned if not set.
    penalty: Option<f64> = None, from f64;
    /// The kernel's sharpness, in units of one over the features' total variance. Tuned if not set.
    gamma: Option<f64> = None, from f64;
    /// The number of training rows that serve as the kernel's landmarks. Set by size if not set.
    components: Option<usize> = None, from usize;
    /// Calibrates shortlists and rank intervals to hold the truth with this probability.
    confidence: Option<f64> = None, from f64;
    /// The source of every random choice.
    seed: u64 = 0, from u64;
}

impl Default for Options {
    fn default() -> Self {
        Self::new(Method::default())
    }
}

impl Options {
    /// What to learn.
    #[must_use]
    pub fn objective(mut self, objective: Objective) -> Self {
        self.objective = Some(objective);
        self
    }

    /// Sets [`assume`](#structfield.assume).
    #[must_use]
    pub fn assume(self, assumption: Assume) -> Self {
        Self { assume: Some(assumption), ..self }
    }

    /// Sets [`leaves`](#structfield.leaves).
    #[must_use]
    pub fn leaves(self, leaves: usize) -> Self {
        Self { leaves: Some(leaves), ..self }
    }

    /// The distance, if the method is one of nearest neighbors.
    pub(crate) fn distance_in_use(&self) -> Option<Distance> {
        crate::learner::nearest_aggregation(self).map(|_| self.distance)
    }

    /// Sets [`decreasing`](#structfield.decreasing).
    #[must_use]
    pub fn decreasing(self, features: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { decreasing: features.into_iter().map(Into::into).collect(), ..self }
    }

    /// Sets [`increasing`](#structfield.increasing).
    #[must_use]
    pub fn increasing(self, features: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { increasing: features.into_iter().map(Into::into).collect(), ..self }
    }

    /// The objective that a fit on this data has.
    pub fn objective_for(&self, data: &Dataset) -> Objective {
        self.objective_given(data.scores().is_some())
    }

    pub(crate) fn objective_given(&self, has_scores: bool) -> Objective {
        match (self.method, self.objective) {
            (Method::ConstantScore, _) => Objective::Score,
            (_, Some(objective)) => objective,
            (Method::Auto, None) if has_scores => Objective::Score,
            _ => Objective::Order,
        }
    }

    /// Checks every setting. Fitting does so too; this lets a caller fail before reading data.
    pub fn check(&self) -> Result<()> {
        let learns_scores = self.method == Method::Auto || self.method.score_learner().is_some();
        if self.objective == Some(Objective::Score) && !learns_scores {
            let able =
                Method::WITH_SPECIAL.iter().filter(|method| method.score_learner().is_some());
            let able: Vec<&str> = able.map(|method| method.name()).collect();
            let (method, able) = (self.method, able.join(", "));
            let cause = format!(
                "score is not for {method}, which learns only the order; use auto or one of {able}"
            );
            return Err(Error::option("objective", cause));
        }
        if self.method == Method::Auto && !Distance::ALL.contains(&self.distance) {
            let cause = format!("{} is for lwd, vote, pl and mallows, not for auto", self.distance);
            return Err(Error::option("distance", cause));
        }
        if self.assume.is_some() && self.confidence.is_none() {
            return Err(Error::naming(
                "assume",
                "is for calibrating, and needs {confidence}".into(),
            ));
        }
        let counts = [
            ("neighbors", self.neighbors, limits::MAX_ROWS),
            ("trees", self.trees, MAX_TREES),
            ("leaves", self.leaves, MAX_LEAVES),
            ("leaf_size", self.leaf_size, limits::MAX_ROWS),
            ("components", self.components, MAX_COMPONENTS),
        ];
        for (name, value, most) in counts {
            if let Some(value) = value.filter(|value| !(1..=most).contains(value)) {
                return Err(Error::option(name, format!("must be from 1 to {most}, not {value}")));
            }
        }
        for (name, value) in [("penalty", self.penalty), ("gamma", self.gamma)] {
            if let Some(value) = value.filter(|value| !(1e-9..=1e9).contains(value)) {
                return Err(Error::option(name, format!("must be from 1e-9 to 1e9, not {value}")));
            }
        }
        match self.confidence {
            Some(level) if !(level > 0.0 && level < 1.0) => Err(Error::option(
                "confidence",
                format!("must be between 0 and 1, such as 0.9, not {level}"),
            )),
            _ => Ok(()),
        }
    }
}
