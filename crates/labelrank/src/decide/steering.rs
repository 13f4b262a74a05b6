//! Keeping a budget over a stream, whatever comes.
//!
//! Each request gets the cost weight at which the latest ones would have spent the budget, less a
//! part of what has been overspent so far.

use std::collections::VecDeque;

use crate::math::spread_evenly;

/// The latest requests that stand for the traffic.
const WINDOW: usize = 200;
/// What was overspent is made up over about so many requests.
const HORIZON: f64 = 20.0;
/// Steering starts once the stream is off by so many budgets.
const SLACK: f64 = 3.0;
/// At most so many budgets are saved up, or a long quiet spell would pay for any burst.
const MAX_SAVED: f64 = 1_000.0;
/// Puts a weight just beside one at which picks change.
const HAIR: f64 = 1e-9;

/// The weights at which a case's first pick changes, from 0, each with the cost of the new pick.
pub(crate) type CostCurve = Vec<(f64, f64)>;

pub(crate) struct Steering {
    overspent: f64,
    has_started: bool,
    recent: VecDeque<CostCurve>,
    n_seen: usize,
}

impl Steering {
    /// `usual` cases stand in for the traffic until it has come.
    pub fn new(usual: Vec<CostCurve>) -> Self {
        Self { overspent: 0.0, has_started: false, recent: usual.into(), n_seen: 0 }
    }

    /// The weight for the next request; `None` while that of the held-out rows keeps the budget.
    pub fn weight(&mut self, budget: f64, curve: CostCurve) -> Option<f64> {
        if self.recent.len() >= WINDOW {
            self.recent.pop_front();
        }
        self.recent.push_back(curve);
        self.n_seen += 1;
        self.has_started |= self.overspent.abs() > SLACK * budget;
        let allowed = (budget - self.overspent / HORIZON) * self.recent.len() as f64;
        self.has_started.then(|| self.weight_to_spend(allowed))
    }

    /// Where many cases change their pick at one weight, requests take turns on either side of it.
    fn weight_to_spend(&self, allowed: f64) -> f64 {
        let mut spent: f64 = self.recent.iter().map(|curve| curve[0].1).sum();
        let steps = self.recent.iter().flat_map(|curve| curve.windows(2));
        let mut savings = Vec::from_iter(steps.map(|it| (it[1].0, it[0].1 - it[1].1)));
        savings.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut weight = 0.0;
        for equal in savings.chunk_by(|a, b| a.0 == b.0) {
            if spent <= allowed {
                break;
            }
            let saved: f64 = equal.iter().map(|it| it.1).sum();
            let saves = spread_evenly(0.5, self.n_seen) * saved < spent - allowed;
            weight = if saves {
                (equal[0].0 * (1.0 + HAIR)).max(f64::MIN_POSITIVE)
            } else {
                equal[0].0 * (1.0 - HAIR)
            };
            spent -= saved;
        }
        weight
    }

    pub fn pay(&mut self, budget: f64, cost: f64) {
        self.overspent = (self.overspent + cost - budget).max(-MAX_SAVED * budget);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rand::RngExt;

    use super::Steering;
    use crate::testing::{config, randoms};

    proptest! {
        #![proptest_config(config(40))]

        #[test]
        fn the_weight_spends_what_is_allowed_to_within_one_change_of_pick(mut random in randoms()) {
            let mut curve = |()| vec![(0.0, 3.0), (random.random_range(0.1..1.0), 2.0), (random.random_range(1.0..5.0), 1.0)];
            let curves = [(); 10].map(&mut curve);
            let allowed = random.random_range(10.0..30.0);
            let weight = Steering::new(curves.to_vec()).weight_to_spend(allowed);
            let spent: f64 = curves.iter().map(|curve| curve.iter().rfind(|it| it.0 <= weight).unwrap().1).sum();
            prop_assert!((spent - allowed).abs() <= 1.0);
        }
    }
}
