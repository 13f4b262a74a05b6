//! Carrying out each decision on one tested row.

use super::decisions::DecisionKind;
use super::estimate::Value;
use super::measures::Measure;
use super::picks::Charge;
use super::totals::TestSet;
use crate::decide::{Outlook, Pricing, Run, takeovers, time_taken};
use crate::forecast::Posterior;

/// The fixed rules of a baseline, or a model with its forecast for the row. Each method takes the
/// labels that may be used, in the forecast's order, and there is at least one.
pub(super) trait Policy {
    fn outlook(&self) -> &Outlook;

    /// The first picks within the budget at this place in the plan, each with its probability.
    fn within_budget(&self, usable: &[usize], place: usize) -> Vec<(f64, usize)>;

    fn portfolio(&self, usable: &[usize], size: usize) -> Vec<usize>;

    /// The labels that have been run after each of `count` tries.
    fn tries(&self, usable: &[usize], count: usize, gain: &dyn Fn(usize) -> f64)
    -> Vec<Vec<usize>>;

    /// A run before the features.
    fn presolver(&self) -> Option<Run> {
        None
    }

    /// For the time that is left after `elapsed` seconds, in which the presolver failed.
    fn schedule(&self, usable: &[usize], elapsed: f64) -> Option<Vec<Run>>;
}

pub(super) struct ModelPolicy {
    pub outlook: Outlook,
    /// For each budget of the plan.
    pub pricings: Vec<Pricing>,
    pub presolver: Option<Run>,
}

impl Policy for ModelPolicy {
    fn outlook(&self) -> &Outlook {
        &self.outlook
    }

    fn within_budget(&self, usable: &[usize], place: usize) -> Vec<(f64, usize)> {
        let Outlook { gains, costs, .. } = &self.outlook;
        self.pricings[place].mix(&takeovers(usable, |label| gains[label], |label| costs[label]))
    }

    fn portfolio(&self, usable: &[usize], size: usize) -> Vec<usize> {
        self.outlook.portfolio(usable, size, 0.0)
    }

    fn tries(
        &self,
        usable: &[usize],
        count: usize,
        gain: &dyn Fn(usize) -> f64,
    ) -> Vec<Vec<usize>> {
        let (mut posterior, mut untried, mut tried) =
            (Posterior::new(&self.outlook.draws), usable.to_vec(), Vec::new());
        let try_next = |step: usize| {
            let given = (step > 0).then(|| self.outlook.given(&posterior));
            if let Some(&label) =
                given.as_ref().unwrap_or(&self.outlook).by_worth(&untried, 0.0).first()
            {
                untried.retain(|&other| other != label);
                posterior.enter(label, gain(label));
                tried.push(label);
            }
            tried.clone()
        };
        (0..count).map(try_next).collect()
    }

    fn presolver(&self) -> Option<Run> {
        self.presolver
    }

    fn schedule(&self, usable: &[usize], elapsed: f64) -> Option<Vec<Run>> {
        self.outlook.clone().given_stopped(self.presolver.as_slice()).schedule(usable, elapsed)
    }
}

/// What one decision came to on one row.
#[derive(Clone, Copy)]
pub(super) struct Achieved {
    score: Value,
    cost: Value,
    regret: Option<Value>,
}

impl Achieved {
    pub fn value(self, measure: Measure) -> Option<Value> {
        match measure {
            Measure::DecisionScore => Some(self.score),
            Measure::DecisionCost => Some(self.cost),
            _ => self.regret,
        }
    }
}

/// What a contestant expected of one row's scores, and what its decisions came to.
pub(super) struct RowOutcome {
    pub scores: Vec<f64>,
    pub score_intervals: Option<Vec<[f64; 2]>>,
    /// For each decision of the plan; `None` if the row does not count for it.
    pub achieved: Vec<Option<Achieved>>,
    /// The regret after each try; empty if the row does not count.
    pub tries: Vec<Value>,
}

/// The most tries that the decisions ask for, and that the labels allow.
pub(super) fn most_tries(decisions: &[DecisionKind], n_labels: usize) -> usize {
    let count = |kind: &DecisionKind| if let DecisionKind::Tries(n) = *kind { n } else { 0 };
    decisions.iter().map(count).max().unwrap_or(0).min(n_labels)
}

/// The test set must have scores.
pub(super) fn carry_out(
    policy: &impl Policy,
    decisions: &[DecisionKind],
    (test_set, row): (&TestSet, usize),
    charge: Charge,
) -> RowOutcome {
    let (outlook, scores) =
        (policy.outlook(), test_set.data.scores().expect("checked by the plan"));
    let sign = scores.direction().sign();
    let mut outcome = RowOutcome {
        scores: outlook.gains.iter().map(|gain| sign * gain).collect(),
        score_intervals: None,
        achieved: vec![None; decisions.len()],
        tries: Vec::new(),
    };
    let Some(truth) = test_set.truth(row).filter(|_| !decisions.is_empty()) else { return outcome };
    let (scored, costed) =
        (outlook.usable(|it| truth.can_pick(it)), outlook.usable(|it| truth.can_price(it)));
    if scored.is_empty() {
        return outcome;
    }
    let best = truth.best(None);
    let reach = |gain: Value| Achieved {
        score: gain.times(sign),
        cost: Value::exact(0.0),
        regret: best.map(|best| gain.times(-1.0).plus(best)),
    };
    let pay = |picks: &[(f64, usize)], weight: f64| {
        let gain = |label: usize| truth.of(&[label], |gain| charge.apply(gain(label)));
        let gain = Value::mixed(picks.iter().map(|&(share, label)| (share, gain(label))));
        let cost = Value::mixed(picks.iter().map(|&(share, label)| (share, truth.cost(label))));
        let loss = Value {
            surprise: weight * cost.surprise - gain.surprise,
            expected: weight * cost.expected - gain.expected,
            ..gain
        };
        Achieved {
            score: gain.times(sign),
            cost,
            regret: truth.best(Some(weight)).map(|best| loss.plus(best)),
        }
    };
    let tries = match most_tries(decisions, outlook.gains.len()) {
        0 => Vec::new(),
        count => policy.tries(&scored, count, &|label| truth.seen(label)),
    };
    let tries = Vec::from_iter(
        tries.iter().map(|tried| reach(truth.of_tries(tried, |gain| charge.best_of(tried, gain)))),
    );
    let schedule = || {
        let (presolver, cutoff) =
            (policy.presolver().filter(|run| truth.can_pick(run.label)), scores.cutoff()?);
        let elapsed = charge.seconds + presolver.map_or(0.0, |run| run.seconds);
        let runs = policy.schedule(&scored, elapsed)?;
        let mut labels = Vec::from_iter(presolver.iter().chain(&runs).map(|run| run.label));
        labels.sort_unstable();
        labels.dedup();
        Some(truth.of(&labels, |gain| {
            let time = |label: usize| -gain(label);
            match presolver.filter(|run| time(run.label) <= run.seconds) {
                Some(run) => -time(run.label),
                None if charge.is_presolved && elapsed < cutoff => -elapsed,
                None => -time_taken(&runs, elapsed, cutoff, time),
            }
        }))
    };
    let mut budgets = 0..;
    let achieve = |kind: &DecisionKind| match *kind {
        DecisionKind::CostWeight(_) | DecisionKind::Budget(_) if costed.is_empty() => None,
        DecisionKind::CostWeight(weight) => {
            Some(pay(&[(1.0, outlook.by_worth(&costed, weight)[0])], weight))
        }
        DecisionKind::Budget(_) => Some(pay(&policy.within_budget(&costed, budgets.next()?), 0.0)),
        DecisionKind::Portfolio(size) => {
            let picks = policy.portfolio(&scored, size);
            Some(reach(truth.of(&picks, |gain| charge.best_of(&picks, gain))))
        }
        DecisionKind::Tries(count) => Some(tries[count.min(tries.len()) - 1]),
        DecisionKind::Schedule => schedule().map(reach),
    };
    outcome.achieved = decisions.iter().map(achieve).collect();
    outcome.tries = tries.iter().filter_map(|it| it.regret).collect();
    outcome
}
