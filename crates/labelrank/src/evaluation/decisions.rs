//! The decisions that an evaluation measures, and their results.

use serde::Serialize;

use super::Evaluation;
use super::estimate::Metric;
use super::measures::Measure;
use super::report::by_name;
use crate::base::{Error, Result};
use crate::data::Dataset;
use crate::decide::Decision;

/// A decision that an [`Evaluation`] measures.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "decision", content = "value", rename_all = "snake_case")]
#[non_exhaustive]
pub enum DecisionKind {
    /// The first pick at this [cost weight](Decision::cost_weight).
    CostWeight(f64),
    /// The first pick within this [budget](Decision::budget).
    Budget(f64),
    /// So many labels, run side by side.
    Portfolio(usize),
    /// So many labels, each chosen after seeing the results of those before it.
    Tries(usize),
    /// Runs that share the cutoff.
    Schedule,
}

impl DecisionKind {
    /// The name for a reader, such as `Portfolio of 3`.
    pub fn title(self) -> String {
        match self {
            Self::CostWeight(weight) => format!("Cost weight {weight}"),
            Self::Budget(budget) => format!("Budget {budget}"),
            Self::Portfolio(size) => format!("Portfolio of {size}"),
            Self::Tries(1) => "1 try".into(),
            Self::Tries(count) => format!("{count} tries"),
            Self::Schedule => "Schedule".into(),
        }
    }

    /// What `constant-score` does in its place, such as `best fixed portfolio`.
    pub fn baseline_title(self) -> &'static str {
        match self {
            Self::CostWeight(_) => "best fixed label",
            Self::Budget(_) => "best fixed mix of labels",
            Self::Portfolio(_) => "best fixed portfolio",
            Self::Tries(_) => "best fixed tries",
            Self::Schedule => "best fixed schedule",
        }
    }

    /// The measures that rows are summed for.
    pub(super) fn measures(self) -> &'static [Measure] {
        use Measure::{DecisionCost, DecisionRegret, DecisionScore};
        match self {
            Self::CostWeight(_) => &[DecisionScore, DecisionCost, DecisionRegret],
            Self::Budget(_) => &[DecisionScore, DecisionCost],
            _ => &[DecisionScore, DecisionRegret],
        }
    }

    fn option(self) -> &'static str {
        match self {
            Self::CostWeight(_) => "cost_weight",
            Self::Budget(_) => "budget",
            Self::Portfolio(_) => "portfolio",
            Self::Tries(_) => "tries",
            Self::Schedule => "schedule",
        }
    }

    pub(super) fn check(self) -> Result<()> {
        match self {
            Self::CostWeight(weight) => Decision::new().cost_weight(weight).check(),
            Self::Budget(budget) => Decision::new().budget(budget).check(),
            Self::Portfolio(0) | Self::Tries(0) => {
                Err(Error::option(self.option(), "must be at least 1"))
            }
            _ => Ok(()),
        }
    }

    /// Checks that the decision can be made and measured on these data.
    pub(super) fn check_data(self, data: &Dataset, can_decide: bool) -> Result<()> {
        let lack = match (self, data.scores()) {
            (_, None) => "data with {scores}",
            (Self::CostWeight(_) | Self::Budget(_), _) if data.costs().is_none() => {
                "data with {costs} or {costs_file}"
            }
            (Self::Schedule, Some(scores)) if scores.cutoff().is_none() => {
                "run times with a {cutoff}"
            }
            _ if !can_decide => "a method with {objective score}",
            _ => return Ok(()),
        };
        Err(Error::naming(self.option(), format!("needs {lack}")))
    }
}

impl Evaluation {
    pub(super) fn decisions(&self) -> Vec<DecisionKind> {
        let all = (self.cost_weights.iter().copied().map(DecisionKind::CostWeight))
            .chain(self.budgets.iter().copied().map(DecisionKind::Budget))
            .chain(self.portfolios.iter().copied().map(DecisionKind::Portfolio))
            .chain(self.tries.iter().copied().map(DecisionKind::Tries))
            .chain(self.schedule.then_some(DecisionKind::Schedule));
        all.collect()
    }
}

/// How one method did at one decision. Differences are from the decision's own
/// [baseline](DecisionKind::baseline_title), which is listed under `constant-score`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DecisionResult {
    /// What was decided.
    #[serde(flatten)]
    pub decision: DecisionKind,
    /// `mean_score`, and where they apply `mean_cost`, `regret` and `gap_closed`.
    #[serde(serialize_with = "by_name")]
    pub metrics: Vec<Metric>,
}

impl DecisionResult {
    /// The metric with this name, such as `regret`.
    pub fn metric(&self, name: &str) -> Option<&Metric> {
        self.metrics.iter().find(|metric| metric.name == name)
    }

    /// The metric of this measure.
    pub fn metric_of(&self, measure: Measure) -> Option<&Metric> {
        self.metrics.iter().find(|metric| metric.measure == measure)
    }

    /// The metric to judge by: the regret, or for a budget the mean score.
    pub fn headline(&self) -> Option<&Metric> {
        self.metric_of(Measure::DecisionRegret).or_else(|| self.metric_of(Measure::DecisionScore))
    }
}
