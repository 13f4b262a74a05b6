//! The methods under the objective `score`. Each fills a query's expected scores whatever the need,
//! and its draws for any need beyond the ranks.

mod boost;
mod case_boost;
mod contrasts;
mod costs;
mod forest;
mod from_order;
mod mean;
mod regression;
mod residuals;
mod sparse;

use std::borrow::Cow;

pub(crate) use self::costs::CostModel;
pub(crate) use self::from_order::FromOrder;
use super::{Fitted, Sizes};
use crate::evidence::{Evidence, MAX_DRAWS, Need};
use crate::outcome::{ScoreCandidate, ScoreScale, ScoreValidation, vote};
use crate::random::{Purpose, sample, stream};
use crate::stored::Reader;
use crate::training::Training;
use crate::{Method, Objective, Options, Result, Runtime};

/// A vote on all pairs of labels takes fewer draws where it would take more comparisons than this.
const MAX_COMPARISONS: usize = 1 << 23;
const MIN_VOTING_DRAWS: usize = 16;

/// A learner of scores, before it is fitted. Its training rows have [`Training::outcomes`].
pub(crate) trait ScoreLearner: Sync {
    /// The fields of the options that it reads, beside `scale`, `seed` and `confidence`.
    fn settings(&self) -> Vec<&'static str>;

    /// Fills in the open settings that follow from the data without a search.
    fn complete(&self, _: &Training, options: Options) -> Options {
        options
    }

    /// The options with which `auto` tries it, or `None` if it does not suit the data.
    fn offer(&self, training: &Training, options: Options) -> Option<Options> {
        training.cases_differ().then_some(options)
    }

    /// The best values of the settings that are still open, with their held-out predictions.
    fn search(
        &self,
        validation: &ScoreValidation,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<ScoreCandidate>;

    fn fit(
        &self,
        training: &Training,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Box<dyn Fitted>>;

    /// As [`Learner::read`](super::Learner::read).
    fn read(&self, reader: &mut Reader, sizes: Sizes, scale: ScoreScale)
    -> Result<Box<dyn Fitted>>;
}

impl Method {
    /// `None` for `auto`, and for a method that can only learn the order.
    pub(crate) fn score_learner(self) -> Option<&'static dyn ScoreLearner> {
        match self {
            Self::Forest => Some(&forest::ScoreForest),
            Self::Linear => Some(&regression::Regression(super::utilities::Utilities::Linear)),
            Self::Additive => Some(&regression::Regression(super::utilities::Utilities::Additive)),
            Self::Kernel => Some(&regression::Regression(super::utilities::Utilities::Kernel)),
            Self::Boost => Some(&boost::ScoreBoost),
            Self::Sparse => Some(&sparse::SparseRegression),
            Self::Constant => Some(&mean::Mean::OfImputed),
            Self::ConstantScore => Some(&mean::Mean::OfObserved),
            _ => None,
        }
    }
}

impl Options {
    /// The learner of a member that learns scores.
    pub(crate) fn score_learner(&self) -> Option<&'static dyn ScoreLearner> {
        self.method.score_learner().filter(|_| self.objective_given(false) == Objective::Score)
    }
}

/// The training set, or a random sample of it.
fn at_most_rows(training: &Training, most: usize, seed: u64) -> Result<Cow<'_, Training>> {
    if training.n_rows() <= most {
        return Ok(Cow::Borrowed(training));
    }
    training.require_row_lists(1)?;
    let rows = sample(&mut stream(seed, Purpose::Landmarks, 1), training.n_rows(), most);
    training.select(&rows).map(Cow::Owned)
}

/// The most draws to make for a need.
fn most_draws(need: Need, n_labels: usize) -> usize {
    match need {
        Need::Ranks => 0,
        Need::Draws => MAX_DRAWS,
        _ => (MAX_COMPARISONS / n_labels.pow(2)).clamp(MIN_VOTING_DRAWS, MAX_DRAWS),
    }
}

/// Fills the rest of the evidence from its outcomes, whose draws count as `n_votes` rows.
fn conclude(evidence: &mut Evidence, need: Need, scale: &ScoreScale, n_votes: f64) {
    evidence.rank_by_scores(scale.direction);
    if need.pairwise() {
        vote(&evidence.outcomes, scale, n_votes, &mut evidence.pairwise);
    }
}
