//! Measuring methods on rows that they have not seen, always beside a baseline.

mod campaign;
mod cases;
mod comparison;
mod conclusion;
mod decision_row;
mod decision_totals;
mod decisions;
mod deletion;
mod effects;
mod estimate;
mod fixed;
mod fold;
mod fold_results;
mod log_loss;
mod logged;
mod measures;
mod own;
mod picks;
mod report;
mod row_truth;
mod run;
mod tally;
mod tau_x;
mod totals;
mod unseen;
mod verdict;

use serde::Serialize;

pub use self::campaign::{Campaign, MeanLoss, Replay, Stage};
pub use self::decisions::{DecisionKind, DecisionResult};
pub use self::deletion::drop_labels;
#[doc(hidden)]
pub use self::deletion::drop_scores;
pub use self::effects::Effect;
pub use self::estimate::{Difference, Metric, Overlap};
pub use self::log_loss::log_loss;
pub use self::measures::{Goal, Measure, Unit};

pub use self::own::Screen;
pub use self::report::{
    Curves, DataSummary, Importance, MethodResult, Report, ScoreBand, Scorecard,
};
pub use self::run::score;
pub use self::tau_x::tau_x;
pub use self::verdict::Verdict;
use crate::base::{Error, Result, Runtime, choice};
use crate::data::Dataset;
use crate::methods::Options;

const MAX_REPEATS: usize = 1_000;

choice! {
    /// How training labels are deleted, to imitate incomplete data.
    #[derive(Default)]
    pub enum DropMode for "drop_mode" {
        /// Each label is deleted independently, and the rest are renumbered.
        #[default]
        Random,
        /// A binomial number of leading labels is kept, as a top-k list.
        Top,
    }
}

choice! {
    /// What the methods are measured on, without having seen it.
    #[derive(Default)]
    pub enum HoldOut for "hold_out" {
        /// New cases.
        #[default]
        Cases,
        /// New labels, known only by their features.
        Labels,
        /// Some results of new units, given their other results.
        Results,
    }
}

/// How rows are split for cross-validation. Groups are never split.
///
/// It serializes as the count, `"loo"` or `"given"`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Folds {
    /// This many random folds, or one for each group if there are fewer.
    Random(usize),
    /// One fold for each row, or for each group.
    LeaveOneOut,
    /// Each row's fold.
    Given(Vec<u32>),
}

impl Serialize for Folds {
    fn serialize<S: serde::Serializer>(
        &self,
        serializer: S,
    ) -> std::result::Result<S::Ok, S::Error> {
        match self {
            Self::Random(count) => count.serialize(serializer),
            Self::LeaveOneOut => "loo".serialize(serializer),
            Self::Given(_) => "given".serialize(serializer),
        }
    }
}

/// A plan for comparing methods.
///
/// All methods get the same folds and the same deleted labels. Everything learned, scaling and
/// tuning included, comes from the training rows.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// The methods to compare. The baselines are added.
    pub methods: Vec<Options>,
    /// The folds; 10 random ones by default.
    pub folds: Folds,
    /// How often to repeat it all, with new folds and new deletions.
    pub repeats: usize,
    /// The shares of training labels to delete; each gives its own results.
    pub drop: Vec<f64>,
    /// How they are deleted.
    pub drop_mode: DropMode,
    /// The numbers of picks for which hit rate and regret are reported. One pick always is.
    pub top: Vec<usize>,
    /// Whether to measure each feature's permutation importance.
    pub importance: bool,
    /// The source of folds, deletions and permutations.
    pub seed: u64,
    /// What is held out.
    #[serde(skip_serializing_if = "is_default")]
    pub hold_out: HoldOut,
    /// The [cost weights](crate::Decision::cost_weight) at which to measure the first pick.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cost_weights: Vec<f64>,
    /// The [budgets](crate::Decision::budget) within which to measure the first pick.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub budgets: Vec<f64>,
    /// The sizes of the [portfolios](crate::Decision::portfolio) to measure.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub portfolios: Vec<usize>,
    /// The numbers of tries to measure, each try chosen given the results of those before it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tries: Vec<usize>,
    /// Whether to measure [schedules](crate::Decision::schedule).
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub schedule: bool,
    /// Whether to measure rankings with ties, by tau-x.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ties: bool,
    /// Whether to fit each method on all training rows too, for its [effects](MethodResult::effects)
    /// and its [tree](MethodResult::tree).
    #[serde(skip)]
    pub effects: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

macro_rules! setters {
    ($($name:ident: $type:ty),*) => {$(
        #[doc = concat!("Sets [`", stringify!($name), "`](#structfield.", stringify!($name), ").")]
        #[must_use]
        pub fn $name(mut self, $name: $type) -> Self {
            self.$name = $name.into();
            self
        }
    )*};
}

impl Evaluation {
    /// One round of 10-fold cross-validation, with no label deleted.
    pub fn new(methods: impl IntoIterator<Item = Options>) -> Self {
        Self {
            methods: methods.into_iter().collect(),
            folds: Folds::Random(10),
            repeats: 1,
            drop: vec![0.0],
            drop_mode: DropMode::Random,
            top: vec![1],
            importance: false,
            seed: 0,
            hold_out: HoldOut::Cases,
            cost_weights: Vec::new(),
            budgets: Vec::new(),
            portfolios: Vec::new(),
            tries: Vec::new(),
            schedule: false,
            ties: false,
            effects: false,
        }
    }

    setters!(folds: Folds, repeats: usize, drop: impl Into<Vec<f64>>, drop_mode: DropMode);
    setters!(top: impl Into<Vec<usize>>, importance: bool, seed: u64, hold_out: HoldOut);
    setters!(ties: bool, effects: bool);
    setters!(cost_weights: impl Into<Vec<f64>>, budgets: impl Into<Vec<f64>>);
    setters!(portfolios: impl Into<Vec<usize>>, tries: impl Into<Vec<usize>>, schedule: bool);

    /// Checks every setting. Running does so too; this lets a caller fail before reading data.
    pub fn check(&self) -> Result<()> {
        self.methods.iter().try_for_each(Options::check)?;
        self.drop.iter().try_for_each(|&share| deletion::check_share(share))?;
        if self.drop.is_empty() {
            return Err(Error::option("drop", "needs at least one share, such as 0"));
        }
        if self.drop_mode != DropMode::Random && self.drop.iter().all(|&share| share == 0.0) {
            return Err(Error::naming("drop_mode", "needs a share in {drop}".into()));
        }
        if !(1..=MAX_REPEATS).contains(&self.repeats) {
            return Err(Error::option("repeats", format!("must be from 1 to {MAX_REPEATS}")));
        }
        if matches!(self.folds, Folds::Random(..2)) {
            return Err(Error::option("folds", "must be at least 2"));
        }
        self.decisions().into_iter().try_for_each(DecisionKind::check)?;
        measures::check_picks(&self.top)
    }

    /// Cross-validates on `data`.
    pub fn cross_validate(&self, data: &Dataset, runtime: &Runtime) -> Result<Report> {
        self.check()?;
        runtime.install(|| cases::evaluate(self, data, None, runtime))
    }

    /// Trains on all of `train` and measures on the new cases of `test`, which must have the same labels.
    pub fn test(&self, train: &Dataset, test: &Dataset, runtime: &Runtime) -> Result<Report> {
        self.check()?;
        if train.labels() != test.labels() {
            return Err(Error::Data(
                "the test data must have the training data's labels, in the same order".into(),
            ));
        }
        runtime.install(|| cases::evaluate(self, train, Some(test), runtime))
    }
}
