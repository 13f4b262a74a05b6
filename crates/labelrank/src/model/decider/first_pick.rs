//! The part of a decision that goes case by case: a budget's cost weight, and an exploring pick.

use std::collections::HashMap;

use crate::base::mix;
use crate::data::{Direction, Order};
use crate::decide::{
    Advice, CostCurve, Exploration, Lottery, Pricing, Steering, sort_by_worth, takeovers,
};

/// All are forgotten past so many, so that an endless stream takes bounded memory.
const MAX_ACCOUNTS: usize = 1_024;
/// Budgets within about this ratio share an account, or one that never repeats would not be steered.
const ALIKE: f64 = 1.05;

fn account_of(budget: f64) -> i64 {
    budget.log(ALIKE).round() as i64
}

pub(super) struct FirstPicks {
    pub steers: bool,
    sign: f64,
    mixing: Lottery,
    accounts: HashMap<i64, Steering>,
    exploration: Option<Exploration>,
    /// For cases with ids, and for those without.
    exploring: [Lottery; 2],
}

impl FirstPicks {
    /// Exploring picks cost what no held-out row shows, and so a budget then needs steering.
    pub fn new(seed: u64, direction: Direction, exploration: Option<Exploration>) -> Self {
        Self {
            steers: exploration.is_some(),
            sign: direction.sign(),
            mixing: Lottery::new(seed),
            accounts: HashMap::new(),
            exploration,
            exploring: [(); 2].map(|()| Lottery::new(mix(seed))),
        }
    }

    pub fn explore_by(&mut self, seed: u64) {
        self.exploring[1] = Lottery::new(mix(seed));
    }

    pub fn open_account(&mut self, budget: f64, usual: impl FnOnce() -> Vec<CostCurve>) {
        if self.steers && !self.accounts.contains_key(&account_of(budget)) {
            if self.accounts.len() == MAX_ACCOUNTS {
                self.accounts.clear();
            }
            self.accounts.insert(account_of(budget), Steering::new(usual()));
        }
    }

    /// Orders the usable labels anew; there must be one. `hash` gives that of the case's features.
    pub fn settle(
        &mut self,
        advice: &mut Advice,
        budget: Option<f64>,
        pricing: Pricing,
        id: Option<&str>,
        hash: impl Fn() -> u64,
    ) {
        let mut order = Order::from_ranks(advice.ranks.as_slice()).0;
        let usable = &mut order[..advice.n_usable];
        let gain = |label: usize| self.sign * advice.scores[label];
        let cost = |label: usize| advice.costs.as_ref().map_or(0.0, |costs| costs[label]);
        let ticket = |lottery: &mut Lottery| match id {
            Some(id) => lottery.for_id(id),
            None => lottery.for_next(hash()),
        };
        let mut account = budget.and_then(|it| self.accounts.get_mut(&account_of(it))).zip(budget);
        let curve = || {
            takeovers(usable, gain, cost)
                .into_iter()
                .map(|(weight, label)| (weight, cost(label)))
                .collect()
        };
        let weight = account
            .as_mut()
            .and_then(|(it, budget)| it.weight(*budget, curve()))
            .unwrap_or_else(|| {
                pricing.weight_for(if pricing.spread > 0.0 {
                    ticket(&mut self.mixing)
                } else {
                    0.5
                })
            });
        let worth = |label: usize| gain(label) - weight * cost(label);
        sort_by_worth(usable, worth);
        if let Some(exploration) = &self.exploration {
            let (pick, chance) = exploration.pick(
                usable,
                worth,
                ticket(&mut self.exploring[usize::from(id.is_none())]),
            );
            usable.sort_by_key(|&label| label != pick);
            advice.propensity = Some(chance);
        }
        account.into_iter().for_each(|(it, budget)| it.pay(budget, cost(usable[0])));
        (advice.cost_weight, advice.ranks) = (weight, Order(order).to_ranks());
    }
}
