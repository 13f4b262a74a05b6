//! Carrying out each decision on one tested row, among the labels whose outcome it knows.

use super::comparison::{Charge, gains};
use super::decisions::DecisionKind;
use super::measures::Measure;
use crate::data::Dataset;
use crate::decide::{Outlook, Pricing, Run, takeovers, time_taken};
use crate::forecast::Posterior;

/// The fixed rules of a baseline, or a model with its forecast for the row. Each method takes the
/// labels that may be used, in the forecast's order, and there is at least one.
pub(super) trait Policy {
    fn outlook(&self) -> &Outlook;

    /// The first picks within the budget at this place in the plan, each with its probability.
    fn within_budget(&self, usable: &[usize], place: usize) -> Vec<(f64, usize)>;

    fn portfolio(&self, usable: &[usize], size: usize) -> Vec<usize>;

    /// The best gain after each of `count` tries.
    fn tries(&self, usable: &[usize], count: usize, gains: &[f64]) -> Vec<f64>;

    fn schedule(&self, usable: &[usize]) -> Option<Vec<Run>>;
}

pub(super) struct ModelPolicy {
    pub outlook: Outlook,
    /// For each budget of the plan.
    pub pricings: Vec<Pricing>,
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

    fn tries(&self, usable: &[usize], count: usize, gains: &[f64]) -> Vec<f64> {
        let (mut posterior, mut untried) = (Posterior::new(&self.outlook.draws), usable.to_vec());
        let try_next = |step: usize| {
            let given = (step > 0).then(|| self.outlook.given(&posterior));
            if let Some(&label) =
                given.as_ref().unwrap_or(&self.outlook).by_worth(&untried, 0.0).first()
            {
                untried.retain(|&other| other != label);
                posterior.enter(label, gains[label]);
            }
            posterior.best()
        };
        (0..count).map(try_next).collect()
    }

    fn schedule(&self, usable: &[usize]) -> Option<Vec<Run>> {
        self.outlook.schedule(usable)
    }
}

/// What one decision came to on one row.
#[derive(Clone, Copy)]
pub(super) struct Achieved {
    score: f64,
    cost: f64,
    regret: f64,
}

impl Achieved {
    pub fn value(self, measure: Measure) -> f64 {
        match measure {
            Measure::DecisionScore => self.score,
            Measure::DecisionCost => self.cost,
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
    pub tries: Vec<f64>,
}

/// The most tries that the decisions ask for, and that the labels allow.
pub(super) fn most_tries(decisions: &[DecisionKind], n_labels: usize) -> usize {
    let count = |kind: &DecisionKind| if let DecisionKind::Tries(n) = *kind { n } else { 0 };
    decisions.iter().map(count).max().unwrap_or(0).min(n_labels)
}

/// `data` must have scores.
pub(super) fn carry_out(
    policy: &impl Policy,
    decisions: &[DecisionKind],
    (data, row): (&Dataset, usize),
    charge: Charge,
) -> RowOutcome {
    let (outlook, scores) = (policy.outlook(), data.scores().expect("checked by the plan"));
    let (sign, gain) =
        (scores.direction().sign(), gains(data.observations().row(row), scores, row));
    let gains = Vec::from_iter((0..outlook.gains.len()).map(|it| gain(it).unwrap_or(f64::NAN)));
    let cost = |label: usize| data.costs().map_or(f64::NAN, |costs| costs.row(row)[label]);
    let scored = outlook.usable(|label| !gains[label].is_nan());
    let costed = outlook.usable(|label| !(gains[label] + cost(label)).is_nan());

    let best_of = |labels: &[usize], weight: f64| {
        let worth =
            |it: usize| if weight > 0.0 { gains[it] - weight * cost(it) } else { gains[it] };
        labels.iter().map(|&label| worth(label)).fold(f64::NEG_INFINITY, f64::max)
    };
    let reach = |gain: f64| {
        let gain = charge.apply(gain);
        Achieved { score: sign * gain, cost: 0.0, regret: best_of(&scored, 0.0) - gain }
    };
    let pay = |picks: &[(f64, usize)], weight: f64| {
        let gain: f64 = picks.iter().map(|&(share, it)| share * charge.apply(gains[it])).sum();
        let cost: f64 = picks.iter().map(|&(share, it)| share * cost(it)).sum();
        Achieved {
            score: sign * gain,
            cost,
            regret: best_of(&costed, weight) - (gain - weight * cost),
        }
    };
    let tries = match most_tries(decisions, gains.len()) {
        count if count > 0 && !scored.is_empty() => policy.tries(&scored, count, &gains),
        _ => Vec::new(),
    };
    let mut budgets = 0..;
    let achieve = |kind: &DecisionKind| match *kind {
        _ if scored.is_empty() => None,
        DecisionKind::CostWeight(_) | DecisionKind::Budget(_) if costed.is_empty() => None,
        DecisionKind::CostWeight(weight) => {
            Some(pay(&[(1.0, outlook.by_worth(&costed, weight)[0])], weight))
        }
        DecisionKind::Budget(_) => Some(pay(&policy.within_budget(&costed, budgets.next()?), 0.0)),
        DecisionKind::Portfolio(size) => {
            Some(reach(best_of(&policy.portfolio(&scored, size), 0.0)))
        }
        DecisionKind::Tries(count) => Some(reach(tries[count.min(tries.len()) - 1])),
        DecisionKind::Schedule => {
            Some(reach(-time_taken(&policy.schedule(&scored)?, scores.cutoff()?, |it| -gains[it])))
        }
    };
    RowOutcome {
        scores: outlook.gains.iter().map(|gain| sign * gain).collect(),
        score_intervals: None,
        achieved: decisions.iter().map(achieve).collect(),
        tries: tries.iter().map(|&gain| reach(gain).regret).collect(),
    }
}
