//! What an evaluation gives. These types serialize to the command's JSON.

use serde::{Serialize, Serializer};

use super::decisions::DecisionResult;
use super::effects::Effect;
use super::estimate::Metric;
use super::measures::Measure;
use super::verdict::{DECIDING, Verdict};
use super::{Evaluation, Screen};
use crate::base::Notice;
use crate::data::{Dataset, Direction, Rankings, Shape, folds};
use crate::methods::{Options, Tastes};
use crate::model::TreeNode;

/// The outcome of an [`Evaluation`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// One sentence on whether the best method beats the baseline.
    pub conclusion: String,
    /// The rows that were tested.
    pub data: DataSummary,
    /// The rows that were trained on, if the test data was separate.
    pub training_data: Option<DataSummary>,
    /// The plan that reproduces the report.
    pub evaluation: Evaluation,
    /// The folds in each repeat; 1 with separate test data.
    pub n_folds: usize,
    /// For each share of deleted labels: the methods in the order given, then the baselines.
    pub results: Vec<MethodResult>,
    /// What the user should know.
    pub notices: Vec<Notice>,
}

impl Report {
    /// False if there was separate test data.
    pub fn is_cross_validation(&self) -> bool {
        self.training_data.is_none()
    }

    /// The method that the conclusion speaks of: at the least share of deleted labels, the best
    /// on the measure that decides a [`Verdict`]. `None` if only baselines were evaluated.
    pub fn best_method(&self) -> Option<&MethodResult> {
        best(&self.results, self.data.direction, |result| !result.is_baseline)
    }

    /// The better baseline, by the rule of [`best_method`](Self::best_method).
    pub fn best_baseline(&self) -> Option<&MethodResult> {
        best(&self.results, self.data.direction, |result| result.is_baseline)
    }
}

/// The best of some of the results, at the least share of deleted labels.
pub(super) fn best(
    results: &[MethodResult],
    direction: Option<Direction>,
    among: fn(&MethodResult) -> bool,
) -> Option<&MethodResult> {
    let least = results.iter().map(|result| result.drop).fold(1.0, f64::min);
    let loss = |result: &MethodResult| {
        let loss =
            |measure: Measure| Some(-measure.sign(direction)? * result.metric_of(measure)?.mean);
        DECIDING.into_iter().find_map(loss)
    };
    let candidates = results.iter().filter(|result| result.drop == least && among(result));
    let losses = candidates.filter_map(|result| Some((result, loss(result)?)));
    let is_guess = |result: &MethodResult| {
        result.metric_of(Measure::MeanScore(1)).is_some_and(|it| !it.is_told())
    };
    losses
        .min_by(|a, b| is_guess(a.0).cmp(&is_guess(b.0)).then(a.1.total_cmp(&b.1)))
        .map(|(result, _)| result)
}

/// How one method did at one share of deleted labels.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MethodResult {
    /// The method's name, or `constant-score` for the labels in order of mean score. A method
    /// that is evaluated more than once is numbered: `lwd #1`, `lwd #2`.
    pub method: String,
    /// The options that it was given; `None` for a baseline that the plan did not list.
    #[serde(skip)]
    pub options: Option<Options>,
    /// The share of training labels that was deleted.
    pub drop: f64,
    /// Whether it is `constant` or `constant-score`, or a method on strangers, such as `auto (strangers)`.
    pub is_baseline: bool,
    /// The verdict on its first pick where there are scores, and on Kendall's tau otherwise; `None`
    /// for a baseline, and where a log cannot tell.
    pub verdict: Option<Verdict>,
    /// The measures that at least one row counts for.
    #[serde(serialize_with = "by_name")]
    pub metrics: Vec<Metric>,
    /// The plan's decisions, if the method expects scores. Those of `constant-score` are their
    /// baselines.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub decisions: Vec<DecisionResult>,
    /// True against expected scores, by rising expectation, if the method expects scores.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub score_bands: Vec<ScoreBand>,
    /// Hit rate and regret for each number of picks.
    pub curves: Curves,
    /// How often each true rank (the outer index) got each predicted rank, among a row's observed
    /// labels. Tied labels count at their mid-rank, rounded down. More than 100 ranks are pooled
    /// into 100 equal bands.
    #[serde(skip)]
    pub rank_counts: Vec<Vec<u64>>,
    /// Each feature's importance, largest first, if it was asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub importance: Vec<Importance>,
    /// How the features that matter most move the labels, if that was [asked for](Evaluation::effects).
    #[serde(skip)]
    pub effects: Vec<Effect>,
    /// In that case, also the tree that `tree` grows on all training rows.
    #[serde(skip)]
    pub tree: Option<Vec<TreeNode>>,
    /// And the tastes that `mixed` finds there, if it is a member.
    #[serde(skip)]
    pub tastes: Option<Tastes>,
    /// And, where results are held out, some cases' scores with their holes filled.
    #[serde(skip)]
    pub screen: Option<Screen>,
    /// For each repeat, the prediction for each tested row.
    #[serde(skip)]
    pub predictions: Vec<Rankings>,
}

/// The measures of given predictions; see [`score`](super::score).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Scorecard {
    /// The truth.
    pub data: DataSummary,
    /// The measures that at least one row counts for.
    #[serde(serialize_with = "by_name")]
    pub metrics: Vec<Metric>,
    /// What the user should know.
    pub notices: Vec<Notice>,
}

impl MethodResult {
    /// The metrics to set beside the baseline's in a summary.
    pub fn headlines(&self) -> impl Iterator<Item = &Metric> {
        let lacks_regret = self.metric_of(Measure::Regret(1)).is_none();
        let is_shown = move |it: &&Metric| {
            it.measure.is_headline() || lacks_regret && matches!(it.measure, Measure::MeanScore(_))
        };
        self.metrics.iter().filter(is_shown)
    }

    /// What the log cannot tell of it.
    pub(super) fn untold(&self) -> impl Iterator<Item = String> {
        let own = self
            .metrics
            .iter()
            .filter(|it| matches!(it.measure, Measure::MeanScore(_)) && !it.is_told());
        let decisions =
            self.decisions.iter().filter(|it| it.headline().is_some_and(|it| !it.is_told()));
        let names = own
            .map(|it| it.name.clone())
            .chain(decisions.map(|it| it.decision.title().to_lowercase()));
        names.map(|name| format!("{}: {name}", self.method))
    }

    /// The metric with this name, such as `kendall_tau`.
    pub fn metric(&self, name: &str) -> Option<&Metric> {
        self.metrics.iter().find(|metric| metric.name == name)
    }

    /// The metric of this measure.
    pub fn metric_of(&self, measure: Measure) -> Option<&Metric> {
        self.metrics.iter().find(|metric| metric.measure == measure)
    }
}

impl Scorecard {
    /// The metric with this name, such as `kendall_tau`.
    pub fn metric(&self, name: &str) -> Option<&Metric> {
        self.metrics.iter().find(|metric| metric.name == name)
    }
}

pub(super) fn by_name<S: Serializer>(metrics: &[Metric], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(metrics.iter().map(|metric| (&metric.name, metric)))
}

/// Means for 1, 2, 3... picks, up to 20.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Curves {
    /// How often a truly best label is among the picks.
    pub hit_rate: Vec<f64>,
    /// How far the best of the picks is from the best score; empty without scores.
    pub regret: Vec<f64>,
    /// The regret after each try, up to the most of [`Evaluation::tries`].
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tries: Vec<f64>,
}

/// About a tenth of the tested scores, of which similar values were expected. Rows are not weighted.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ScoreBand {
    /// The mean expected score.
    pub expected: f64,
    /// The mean true score.
    pub mean: f64,
    /// The range of the true scores, without the lowest and the highest tenth.
    pub range: [f64; 2],
}

/// The Kendall tau that is lost when a feature's values are taken from other rows.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Importance {
    /// The feature's name.
    pub column: String,
    /// The mean loss.
    pub mean: f64,
    /// The standard deviation of the folds' losses; `None` with a single fold.
    pub std: Option<f64>,
}

/// The size of a data set, and how much its rows say.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DataSummary {
    /// All rows. Here and below, a counted row is as many as its count.
    pub n_rows: usize,
    /// The features, before categories are expanded.
    pub n_features: usize,
    /// The groups, if rows are grouped.
    pub n_groups: Option<usize>,
    /// The labels' names.
    pub labels: Vec<String>,
    /// For each label, the rows that name it.
    pub times_observed: Vec<usize>,
    /// The rows that give each label a rank of its own.
    pub n_complete: usize,
    /// The rows that observe every label, with ties.
    pub n_tied: usize,
    /// The rows with gaps, top-k lists and loose pairs.
    pub n_partial: usize,
    /// The rows that state no preference, which rank measures and hit rates leave out.
    pub n_unusable: usize,
    /// Which scores are good, if there are scores.
    pub direction: Option<Direction>,
}

impl DataSummary {
    /// Counts the rows of `data`.
    pub fn new(data: &Dataset) -> Self {
        let rows = || {
            data.observations().rows().enumerate().map(|(at, row)| (row, data.count(at) as usize))
        };
        let count = |shapes: &[Shape]| {
            rows().filter(|it| shapes.contains(&it.0.shape())).map(|it| it.1).sum()
        };
        let mut times_observed = vec![0; data.labels().count()];
        for (row, count) in rows() {
            let listed = times_observed.iter_mut().enumerate().filter(|it| row.lists(it.0));
            listed.for_each(|(_, times)| *times += count);
        }
        Self {
            n_rows: rows().map(|it| it.1).sum(),
            n_features: data.features().columns().len(),
            n_groups: data.groups().map(|groups| folds::units(data.n_rows(), Some(groups)).1),
            labels: data.labels().names().to_vec(),
            times_observed,
            n_complete: count(&[Shape::Complete]),
            n_tied: count(&[Shape::Tied]),
            n_partial: count(&[Shape::Top, Shape::Gaps, Shape::Loose]),
            n_unusable: count(&[Shape::Unusable]),
            direction: data.scores().map(|scores| scores.direction()),
        }
    }
}
