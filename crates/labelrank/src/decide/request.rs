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
    /// For a schedule: the seconds of the cutoff that are gone, beside those of runs so far.
    pub elapsed: Option<f64>,
    /// Whether to draw the first pick by Thompson sampling, and give its [chance](Advice::propensity).
    pub explore: bool,
}

/// What one case asks for in place of the [`Decision`] for all.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Override {
    /// It takes the place of a budget too.
    pub cost_weight: Option<f64>,
    /// It takes the place of a cost weight too.
    pub budget: Option<f64>,
    /// It narrows the labels of the decision further.
    pub only: Option<Vec<usize>>,
    /// It takes the place of the decision's.
    pub elapsed: Option<f64>,
    /// The time that its features took, which a schedule adds to what has elapsed.
    pub feature_seconds: Option<f64>,
}

impl Override {
    /// Whether it weighs costs in a way of its own.
    pub fn has_price(&self) -> bool {
        self.cost_weight.or(self.budget).is_some()
    }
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

    /// Sets [`elapsed`](#structfield.elapsed).
    #[must_use]
    pub fn elapsed(self, seconds: f64) -> Self {
        Self { elapsed: Some(seconds), ..self }
    }

    /// Sets [`explore`](#structfield.explore).
    #[must_use]
    pub fn explore(self, explore: bool) -> Self {
        Self { explore, ..self }
    }

    pub(crate) fn with(&self, own: &Override) -> Self {
        let mut decision = self.clone();
        if own.has_price() {
            (decision.cost_weight, decision.budget) = (own.cost_weight, own.budget);
        }
        if let Some(labels) = &own.only {
            let is_allowed = |label: &usize| self.only.as_ref().is_none_or(|it| it.contains(label));
            decision.only = Some(labels.iter().copied().filter(is_allowed).collect());
        }
        if self.schedule {
            let parts = [own.elapsed.or(self.elapsed), own.feature_seconds];
            decision.elapsed = parts.into_iter().flatten().reduce(|a, b| a + b);
        }
        decision
    }

    /// Checks what can be checked without a model.
    pub fn check(&self) -> Result<()> {
        self.check_with(false)
    }

    pub(crate) fn check_with(&self, has_observed: bool) -> Result<()> {
        for (name, amount) in
            [("cost_weight", self.cost_weight), ("budget", self.budget), ("elapsed", self.elapsed)]
        {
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
        if self.elapsed.is_some() && !self.schedule {
            return Err(Error::naming("elapsed", "needs {schedule}".into()));
        }
        let [weight, budget] =
            [("cost_weight", self.cost_weight.is_some()), ("budget", self.budget.is_some())];
        let [portfolio, schedule] =
            [("portfolio", self.portfolio.is_some()), ("schedule", self.schedule)];
        let [observed, explore] = [("observed", has_observed), ("explore", self.explore)];
        let conflicts: [(_, &[_], _); 3] = [
            (schedule, &[budget, weight, portfolio], "it shares the cutoff by run times alone"),
            (budget, &[weight, portfolio, observed], "it sets the cost weight for one first pick"),
            (explore, &[portfolio, schedule, observed], "it draws one first pick"),
        ];
        for ((name, _), others, why) in conflicts.into_iter().filter(|it| it.0.1) {
            if let Some((other, _)) = others.iter().find(|other| other.1) {
                return Err(Error::naming(name, format!("cannot be used with {{{other}}}: {why}")));
            }
        }
        Ok(())
    }
}

/// What a model expects of one case, and what it decided. Lists follow the order of the labels.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Advice {
    /// Each label's rank: untried labels, then tried ones, then those outside [`Decision::only`],
    /// then those that are not available.
    pub ranks: Ranks,
    /// How many of the first labels may be used.
    pub n_usable: usize,
    /// The cost weight that ordered them.
    pub cost_weight: f64,
    /// When exploring: the chance that the first label had of being so.
    pub propensity: Option<f64>,
    /// Each label's expected score, given the results so far. Costs are not subtracted.
    pub scores: Vec<f64>,
    /// Each label's expected cost, if the model knows costs.
    pub costs: Option<Vec<f64>>,
    /// For each label, the least and greatest score at the model's confidence, if it has one.
    /// Results so far move and narrow them.
    pub score_intervals: Option<Vec<[f64; 2]>>,
    /// The untried labels to run side by side, in order of rank, if they were asked for.
    pub portfolio: Option<Vec<usize>>,
    /// The runs in order, if they were asked for. Their seconds sum to what is left of the
    /// cutoff. There are none if the case is solved, or no time is left.
    pub schedule: Option<Vec<Run>>,
}
