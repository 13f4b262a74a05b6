//! One case's evidence on outcomes, and the decisions that follow from it.

use super::next_try::expected_excess;
use super::portfolio::Portfolio;
use super::schedule::Schedule;
use super::{GainDraws, Posterior, Run, sort_by_worth};
use crate::data::{Direction, Order};
use crate::evidence::{Evidence, MAX_DRAWS, Need};

/// Every decision takes `usable`: the labels that it may use, in the forecast's order.
pub(crate) struct Forecast {
    /// The model's own order, which settles ties.
    pub order: Vec<usize>,
    /// The labels at its start that the case can have.
    pub n_available: usize,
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
        evidence: &Evidence,
        need: Need,
        direction: Direction,
        cutoff: Option<f64>,
    ) -> Self {
        let (sign, n_labels, outcomes) = (direction.sign(), ranks.len(), &evidence.outcomes);
        let (weights, scores) = match need {
            Need::Draws => (outcomes.weights.as_slice(), &outcomes.draws),
            _ => (&[1.0][..], &outcomes.scores),
        };
        let gain = |draw: usize, label: usize| sign * scores[draw * n_labels + label];
        Self {
            order: Order::from_ranks(ranks).0,
            n_available: (0..n_labels).filter(|&label| evidence.is_available(label)).count(),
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
        self.order[..self.n_available].iter().copied().filter(|&label| is_usable(label)).collect()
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

    /// The least and the greatest gain that was drawn, expected or seen. A Gaussian knows no bounds,
    /// so what follows from results is kept within these.
    pub fn bounds(&self, given: &Posterior) -> [f64; 2] {
        let tried = (0..self.gains.len()).filter(|&label| given.is_tried(label));
        let known = tried.map(|label| given.means[label]).chain(self.gains.iter().copied());
        let widen = |[low, high]: [f64; 2], gain: f64| [low.min(gain), high.max(gain)];
        known.fold(self.draws.range(), widen)
    }

    /// The expected gains given the results. Each moves from the forecast's by as much as the mean
    /// of its Gaussian does, once that is cut off at the [bounds](Self::bounds).
    pub fn bounded_gains(&self, given: &Posterior) -> Vec<f64> {
        let [low, high] = self.bounds(given);
        let gain = |(label, &prior): (usize, &f64)| {
            let spread = given.spread(label);
            let cut = |mean: f64| {
                low + expected_excess(mean - low, spread) - expected_excess(mean - high, spread)
            };
            let moved = prior + cut(given.means[label]) - cut(prior);
            if given.is_tried(label) { given.means[label] } else { moved.clamp(low, high) }
        };
        self.gains.iter().enumerate().map(gain).collect()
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

    /// `None` without a cutoff.
    pub fn schedule(&self, usable: &[usize]) -> Option<Vec<Run>> {
        if usable.is_empty() {
            return self.cutoff.map(|_| Vec::new());
        }
        let (draws, gains) = (&self.draws, &self.gains);
        Some(Schedule { draws, gains, candidates: usable, cutoff: self.cutoff? }.best())
    }
}
