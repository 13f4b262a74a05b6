//! The choice of method and its settings.

use serde::{Deserialize, Serialize};

use crate::base::{Error, Result, limits};
use crate::data::{
    Aggregate, Assume, Dataset, Distance, Loss, NeighborWeights, Objective, Scale, TieBreak,
};
use crate::features::{Levels, Recipe, Training};
use crate::methods::{Learner, Method, Reads};
use crate::parts::Aggregation;

const MAX_TREES: usize = 10_000;
const MAX_LEAVES: usize = 1_000;
const MAX_COMPONENTS: usize = 4_096;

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
    /// The number of trees in a forest. If not set, 200, or down to 100 under `auto` on many rows.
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
        match (self.method.learner().map(|it| it.objectives()), self.objective) {
            (Some(&[only]), _) => only,
            (_, Some(objective)) => objective,
            (Some(objectives), None) => objectives[0],
            (None, None) if has_scores => Objective::Score,
            (None, None) => Objective::Order,
        }
    }

    /// Whether a member with these options learns scores.
    pub(crate) fn learns_scores(&self) -> bool {
        self.objective_given(false) == Objective::Score
    }

    pub(crate) fn learner(&self) -> Result<&'static dyn Learner> {
        self.method.learner().ok_or_else(|| Error::option("method", "of a member cannot be auto"))
    }

    /// The features that the method learns from; `None` for `auto`.
    pub(crate) fn reads(&self) -> Option<Reads> {
        self.method.learner().map(|it| it.reads())
    }

    pub(crate) fn aggregation(&self, kind: Aggregate) -> Aggregation {
        Aggregation { kind, loss: self.loss, tie_break: self.tie_break }
    }

    /// The aggregation, if the method is one of nearest neighbors.
    pub(crate) fn nearest(&self) -> Option<Aggregation> {
        Some(self.aggregation(self.method.learner()?.nearest()?))
    }

    /// For each varying coordinate: 1 if a label may only gain from it, -1 if only lose, else 0.
    pub(crate) fn monotony(&self, training: &Training) -> Result<Vec<f64>> {
        training.encoding.monotony(&self.increasing, &self.decreasing)
    }

    /// What a fit on this data asks of its training set.
    pub(crate) fn recipe(&self, data: &Dataset) -> Result<Recipe> {
        let objective = self.objective_for(data);
        if objective == Objective::Score && data.scores().is_none() {
            let (name, value) = match self.objective {
                Some(_) => ("objective", "score"),
                None => ("method", self.method.name()),
            };
            return Err(Error::option(
                name,
                format!("{value} needs scores, and the data has none"),
            ));
        }
        if data.features().offers().is_some_and(|it| it.is_unlabeled()) {
            self.check_unlabeled(data, objective)?;
        }
        let (seed, calibrates) = (self.seed, self.confidence.is_some());
        let usual = Recipe { seed, calibrates, ..Recipe::new(objective, self.scale) };
        Ok(match self.method.learner() {
            Some(learner) => learner.recipe(self, usual),
            None => Recipe { levels: Levels::Rationed, tames_columns: true, ..usual },
        })
    }

    fn check_unlabeled(&self, data: &Dataset, objective: Objective) -> Result<()> {
        let cause = if data.features().varying_columns().is_empty() {
            "needs the options' features; name them in {varying}".into()
        } else if data.label_features().is_some() {
            "leaves no label to describe; give the options' features in {varying}".into()
        } else if objective == Objective::Score {
            "is for choices and rankings, not for scores".into()
        } else if self.reads() == Some(Reads::Cases) {
            format!(
                "options are not for {}, which learns each label; use auto, logit, mixed or boost",
                self.method
            )
        } else {
            return Ok(());
        };
        Err(Error::naming("unlabeled", cause))
    }

    /// Checks every setting. Fitting does so too; this lets a caller fail before reading data.
    pub fn check(&self) -> Result<()> {
        let learns_scores = |method: &Method| {
            method.learner().map(|it| it.objectives().contains(&Objective::Score))
        };
        if self.objective == Some(Objective::Score) && learns_scores(&self.method) == Some(false) {
            let able = Method::ALL.iter().filter(|method| learns_scores(method) == Some(true));
            let able: Vec<&str> = able.map(|method| method.name()).collect();
            let (method, able) = (self.method, able.join(", "));
            let cause = format!(
                "score is not for {method}, which learns only the order; use auto or one of {able}"
            );
            return Err(Error::option("objective", cause));
        }
        if self.method == Method::Auto
            && matches!(self.distance, Distance::Jaccard | Distance::Precomputed)
        {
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

/// The names and values of the settings that the method uses; `null` where one is open.
pub fn settings(options: &Options) -> Vec<(&'static str, String)> {
    let names = options.method.learner().map_or_else(Vec::new, |it| it.settings(options));
    let values = serde_json::json!(options);
    let text =
        |name: &str| values[name].as_str().map_or_else(|| values[name].to_string(), str::to_owned);
    names.into_iter().map(|name| (name, text(name))).collect()
}
