//! What a caller wants decided, and the answer.

use super::Run;
use crate::base::{Error, Result, limits};
use crate::data::Ranks;

/// What [`Model::decide`](crate::Model::decide) is to decide, beside each label's expected score.
///
/// ```
/// let decision = labelrank::Decision::new().cost_weight(0.5).portfolio(3).only([0, 2, 5, 6]);
/// assert!(decision.check().is_ok());
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Decision {
    /// Each expected score is made worse by this many times the expected cost.
    pub cost_weight: Option<f64>,
    /// The mean cost of first picks to spend on cases like the training rows. It sets the cost
    /// weight, and mixes picks where one weight cannot spend it.
    pub budget: Option<f64>,
    /// Chooses so many labels to run side by side, whose best score is expected to be best.
    pub portfolio: Option<usize>,
    /// Whether to share the cutoff among several labels.
    pub schedule: bool,
    /// The labels that may be used; all by default.
    pub only: Option<Vec<usize>>,
}

impl Decision {
    /// Expected scores, and the labels in the model's own order.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets [`cost_weight`](#structfield.cost_weight).
    #[must_use]
    pub fn cost_weight(self, cost_weight: f64) -> Self {
        Self { cost_weight: Some(cost_weight), ..self }
    }

    /// Sets [`budget`](#structfield.budget).
    #[must_use]
    pub fn budget(self, budget: f64) -> Self {
        Self { budget: Some(budget), ..self }
    }

    /// Sets [`portfolio`](#structfield.portfolio).
    #[must_use]
    pub fn portfolio(self, size: usize) -> Self {
        Self { portfolio: Some(size), ..self }
    }

    /// Sets [`schedule`](#structfield.schedule).
    #[must_use]
    pub fn schedule(self, schedule: bool) -> Self {
        Self { schedule, ..self }
    }

    /// Sets [`only`](#structfield.only).
    #[must_use]
    pub fn only(self, labels: impl Into<Vec<usize>>) -> Self {
        Self { only: Some(labels.into()), ..self }
    }

    /// Checks what can be checked without a model.
    pub fn check(&self) -> Result<()> {
        self.check_with(false)
    }

    pub(crate) fn check_with(&self, has_observed: bool) -> Result<()> {
        for (name, amount) in [("cost_weight", self.cost_weight), ("budget", self.budget)] {
            let limit = limits::MAX_MAGNITUDE;
            if let Some(amount) = amount.filter(|amount| !(0.0..=limit).contains(amount)) {
                return Err(Error::option(
                    name,
                    format!("must be from 0 to {limit:e}, not {amount}"),
                ));
            }
        }
        if self.portfolio == Some(0) {
            return Err(Error::option("portfolio", "must be at least 1"));
        }
        if self.only.as_ref().is_some_and(Vec::is_empty) {
            return Err(Error::option("only", "needs at least one label"));
        }
        let others = [
            ("cost_weight", self.cost_weight.is_some()),
            ("portfolio", self.portfolio.is_some()),
            ("observed", has_observed),
        ];
        let other = others.into_iter().find_map(|(name, is_set)| is_set.then_some(name));
        let (name, other, why) = match (self.schedule, self.budget, other) {
            (true, Some(_), _) => ("schedule", "budget", "it weighs run times alone"),
            (true, _, Some(other)) => {
                ("schedule", other, "it plans the whole cutoff by run times alone")
            }
            (_, Some(_), Some(other)) => {
                ("budget", other, "it sets the cost weight for one first pick")
            }
            _ => return Ok(()),
        };
        Err(Error::naming(name, format!("cannot be used with {{{other}}}: {why}")))
    }
}

/// What a model expects of one case, and what it decided. Lists follow the order of the labels.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Advice {
    /// Each label's rank: untried labels, then tried ones, then those outside [`Decision::only`],
    /// then those that are not available.
    pub ranks: Ranks,
    /// Each label's expected score, given the results so far. Costs are not subtracted.
    pub scores: Vec<f64>,
    /// Each label's expected cost, if the model knows costs.
    pub costs: Option<Vec<f64>>,
    /// For each label, the least and greatest score at the model's confidence, if it has one.
    /// Results so far move and narrow them.
    pub score_intervals: Option<Vec<[f64; 2]>>,
    /// The untried labels to run side by side, in order of rank, if they were asked for.
    pub portfolio: Option<Vec<usize>>,
    /// The runs in order, if they were asked for. Their seconds sum to the cutoff.
    pub schedule: Option<Vec<Run>>,
}
