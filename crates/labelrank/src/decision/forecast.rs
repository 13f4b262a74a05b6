//! One case's evidence on outcomes, and the decisions that follow from it.

use super::portfolio::Portfolio;
use super::schedule::Schedule;
use super::{GainDraws, Posterior, Run, sort_by_worth};
use crate::data::{Direction, Order};
use crate::evidence::{MAX_DRAWS, Need, Outcomes};

/// Every decision takes `usable`: the labels that it may use, in the forecast's order.
pub(crate) struct Forecast {
    /// The model's own order, which settles ties.
    pub order: Vec<usize>,
    /// Each label's expected score, signed so that more is better.
    pub gains: Vec<f64>,
    /// Each label's expected cost; empty if costs are not known.
    pub costs: Vec<f64>,
    pub cutoff: Option<f64>,
    pub draws: GainDraws,
}

impl Forecast {
    /// Unless draws were needed, the expected gains are the only one.
    pub fn new(
        ranks: &[u16],
        outcomes: &Outcomes,
        need: Need,
        direction: Direction,
        cutoff: Option<f64>,
    ) -> Self {
        let (sign, n_labels) = (direction.sign(), ranks.len());
        let (weights, scores) = match need {
            Need::Draws => (outcomes.weights.as_slice(), &outcomes.draws),
            _ => (&[1.0][..], &outcomes.scores),
        };
        let gain = |draw: usize, label: usize| sign * scores[draw * n_labels + label];
        Self {
            order: Order::from_ranks(ranks).0,
            gains: outcomes.scores.iter().map(|score| sign * score).collect(),
            costs: outcomes.costs.clone(),
            cutoff,
            draws: GainDraws::new(n_labels, weights, gain),
        }
    }

    /// At most the bytes of one.
    pub fn n_bytes(n_labels: usize, need: Need) -> usize {
        let n_draws = if need == Need::Draws { MAX_DRAWS } else { 1 };
        size_of::<Self>() + size_of::<f64>() * (n_labels + 1) * (n_draws + 3)
    }

    pub fn usable(&self, is_usable: impl Fn(usize) -> bool) -> Vec<usize> {
        self.order.iter().copied().filter(|&label| is_usable(label)).collect()
    }

    fn charge(&self, label: usize, cost_weight: f64) -> f64 {
        self.costs.get(label).map_or(0.0, |cost| cost_weight * cost)
    }

    /// By expected gain, less the weighted cost.
    pub fn by_cost_weight(&self, usable: &[usize], cost_weight: f64) -> Vec<usize> {
        let mut order = usable.to_vec();
        if cost_weight > 0.0 {
            sort_by_worth(&mut order, |label| self.gains[label] - self.charge(label, cost_weight));
        }
        order
    }

    /// The distribution before any result is entered.
    pub fn prior(&self) -> Posterior {
        Posterior::new(&self.gains, &self.draws)
    }

    /// The expected gains given the results. A Gaussian knows no bounds, so they are kept within
    /// what was drawn, expected or seen.
    pub fn bounded_gains(&self, given: &Posterior) -> Vec<f64> {
        let tried = (0..self.gains.len()).filter(|&label| given.is_tried(label));
        let known = tried.map(|label| given.means[label]).chain(self.gains.iter().copied());
        let widen = |[low, high]: [f64; 2], gain: f64| [low.min(gain), high.max(gain)];
        let [low, high] = known.fold(self.draws.range(), widen);
        given.means.iter().map(|gain| gain.clamp(low, high)).collect()
    }

    /// The untried labels by expected improvement, less the weighted cost, then by expected gain.
    pub fn next_tries(&self, usable: &[usize], given: &Posterior, cost_weight: f64) -> Vec<usize> {
        if given.best == f64::NEG_INFINITY {
            return self.by_cost_weight(usable, cost_weight);
        }
        let mut order = Vec::from_iter(usable.iter().copied().filter(|&it| !given.is_tried(it)));
        // No run takes less than no time.
        let ceiling = self.cutoff.map(|_| 0.0);
        let worth = |it| given.expected_improvement(it, ceiling) - self.charge(it, cost_weight);
        let worths = Vec::from_iter((0..self.gains.len()).map(worth));
        sort_by_worth(&mut order, |label| given.means[label]);
        sort_by_worth(&mut order, |label| worths[label]);
        order
    }

    /// `usable` must be in the order of this cost weight and these results, and hold no tried label.
    pub fn portfolio(
        &self,
        usable: &[usize],
        size: usize,
        given: Option<&Posterior>,
        cost_weight: f64,
    ) -> Vec<usize> {
        // One label's worth is known without the noise of draws.
        if size == 1 {
            return usable.iter().copied().take(1).collect();
        }
        let conditioned = given.map(Posterior::draws);
        let portfolio = Portfolio {
            draws: conditioned.as_ref().unwrap_or(&self.draws),
            candidates: usable,
            floor: given.map_or(f64::NEG_INFINITY, |given| given.best),
            charges: &Vec::from_iter(self.costs.iter().map(|cost| cost_weight * cost)),
        };
        portfolio.best(size)
    }

    /// `None` without a cutoff. `usable` must not be empty.
    pub fn schedule(&self, usable: &[usize]) -> Option<Vec<Run>> {
        let (draws, gains) = (&self.draws, &self.gains);
        Some(Schedule { draws, gains, candidates: usable, cutoff: self.cutoff? }.best())
    }
}
