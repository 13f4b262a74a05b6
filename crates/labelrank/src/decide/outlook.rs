//! One case's forecast as gains, of which more is better, and the decisions that follow from it.

use super::portfolio::Portfolio;
use super::schedule::Schedule;
use crate::data::{Direction, Order, Scores, par10};
use crate::decide::{Run, sort_by_worth};
use crate::features::ScoreScale;
use crate::forecast::{Decoder, Forecast, GainDraws, Posterior};

/// A draw that a stopped run rules out keeps this much of its weight, since draws are few.
const RULED_OUT: f64 = 0.02;

/// Every decision takes `usable`: the labels that it may use, in the outlook's order.
#[derive(Clone)]
pub(crate) struct Outlook {
    /// The model's own order, which settles ties.
    pub order: Vec<usize>,
    /// The labels at its start that the case can have.
    pub n_available: usize,
    /// Each label's expected gain.
    pub gains: Vec<f64>,
    /// Each label's expected cost; empty if costs are not known.
    pub costs: Vec<f64>,
    pub cutoff: Option<f64>,
    pub draws: GainDraws,
    /// The best gain among the results so far, or minus infinity.
    pub best: f64,
    /// For each label, the seconds that it has run in vain; empty if none has.
    pub outlasts: Vec<f64>,
}

impl Outlook {
    pub fn new(forecast: &Forecast, decoder: &mut Decoder, scale: &ScoreScale) -> Self {
        let (ranks, outcomes) = (decoder.ranks(forecast), &forecast.outcomes);
        Self {
            order: Order::from_ranks(ranks).0,
            n_available: (0..ranks.len()).filter(|&label| forecast.is_available(label)).count(),
            gains: outcomes.scores.iter().map(|score| scale.direction.sign() * score).collect(),
            costs: outcomes.costs.clone(),
            cutoff: scale.cutoff,
            draws: outcomes.gains(scale.direction),
            best: f64::NEG_INFINITY,
            outlasts: Vec::new(),
        }
    }

    /// The same given one row of results so far.
    pub fn given_row(self, observed: &Scores, row: usize) -> Self {
        let (results, stopped) = (observed.row(row), observed.stopped(row).iter().enumerate());
        let stopped =
            stopped.filter(|&(label, seconds)| results[label].is_nan() && !seconds.is_nan());
        let stopped = Vec::from_iter(stopped.map(|(label, &seconds)| Run { label, seconds }));
        self.given_results(results, observed.direction()).given_stopped(&stopped)
    }

    /// The same given that these runs were stopped unsolved. Draws in which one would have ended lose
    /// most of their weight, and take one of its longer times.
    pub fn given_stopped(mut self, stopped: &[Run]) -> Self {
        let Some(cutoff) = self.cutoff.filter(|_| !stopped.is_empty()) else { return self };
        self.outlasts.resize(self.gains.len(), 0.0);
        stopped.iter().for_each(|run| self.outlasts[run.label] = run.seconds);
        let has_ended =
            |draw: usize, label: usize| -self.draws.of(label)[draw] < self.outlasts[label];
        let weight = |(draw, weight): (usize, &f64)| {
            weight
                * RULED_OUT
                    .powi(stopped.iter().filter(|run| has_ended(draw, run.label)).count().min(50)
                        as i32)
        };
        let weights = Vec::from_iter(self.draws.weights().iter().enumerate().map(weight));
        let longer = |label: usize| {
            let gains = self.draws.of(label).iter().filter(|&&gain| -gain >= self.outlasts[label]);
            Vec::from_iter(gains.copied().chain([-par10(cutoff)]))
        };
        let longer = Vec::from_iter((0..self.gains.len()).map(longer));
        let gain = |draw: usize, label: usize| match has_ended(draw, label) {
            true => longer[label][draw % longer[label].len()],
            false => self.draws.of(label)[draw],
        };
        let mut draws = GainDraws::new(self.gains.len(), &weights, gain);
        draws.correlations.clone_from(&self.draws.correlations);
        for (label, gain) in self.gains.iter_mut().enumerate() {
            *gain = (*gain + draws.mean(label) - self.draws.mean(label))
                .max(-par10(cutoff))
                .min(-self.outlasts[label].min(cutoff));
        }
        Self { draws, ..self }
    }

    /// The same given a case's own scores, of which those of untried labels are NaN or absent.
    pub fn given_results(self, results: &[f64], direction: Direction) -> Self {
        // Results are entered in the model's order, which the order of a table's columns leaves alone.
        let mut tried = self
            .order
            .iter()
            .filter_map(|&label| Some((label, *results.get(label)?)))
            .filter(|it| !it.1.is_nan())
            .peekable();
        if tried.peek().is_none() {
            return self;
        }
        let mut posterior = Posterior::new(&self.draws);
        for (label, score) in tried {
            posterior.enter(
                label,
                direction.sign()
                    * self.cutoff.filter(|&cutoff| score >= cutoff).map_or(score, par10),
            );
        }
        self.given(&posterior)
    }

    /// The same given the results that were entered into a posterior of its draws. An expected gain
    /// moves as the mean of its draws does.
    pub fn given(&self, posterior: &Posterior) -> Self {
        let draws = posterior.draws();
        let gain = |(label, &prior): (usize, &f64)| {
            let within = |it: [f64; 2], &gain: &f64| [it[0].min(gain), it[1].max(gain)];
            let [low, high] = draws.of(label).iter().fold([draws.mean(label); 2], within);
            let moved = prior + draws.mean(label) - self.draws.mean(label);
            posterior.results[label].unwrap_or(moved.max(low).min(high))
        };
        let gains = self.gains.iter().enumerate().map(gain).collect();
        Self {
            order: self.order.clone(),
            costs: self.costs.clone(),
            outlasts: self.outlasts.clone(),
            gains,
            draws,
            best: posterior.best(),
            ..*self
        }
    }

    pub fn has_results(&self) -> bool {
        self.best.is_finite()
    }

    pub fn usable(&self, is_usable: impl Fn(usize) -> bool) -> Vec<usize> {
        self.order[..self.n_available].iter().copied().filter(|&label| is_usable(label)).collect()
    }

    fn charge(&self, label: usize, cost_weight: f64) -> f64 {
        self.costs.get(label).map_or(0.0, |cost| cost_weight * cost)
    }

    /// In the order in which to try them: by expected gain less the weighted cost or, once there are
    /// results, by expected improvement on the best of those less the weighted cost.
    pub fn by_worth(&self, usable: &[usize], cost_weight: f64) -> Vec<usize> {
        let (mut order, mut worths) = (usable.to_vec(), self.gains.clone());
        sort_by_worth(&mut order, |label| self.gains[label]);
        for &label in usable.iter().filter(|_| self.has_results()) {
            worths[label] =
                self.draws.expect(self.draws.of(label).iter().map(|it| (it - self.best).max(0.0)));
        }
        sort_by_worth(&mut order, |label| worths[label] - self.charge(label, cost_weight));
        order
    }

    /// `usable` must be [by worth](Self::by_worth) at this cost weight, and hold no tried label.
    pub fn portfolio(&self, usable: &[usize], size: usize, cost_weight: f64) -> Vec<usize> {
        // One label's worth is known without the noise of draws.
        if size == 1 {
            return usable.iter().copied().take(1).collect();
        }
        let charges = &Vec::from_iter(self.costs.iter().map(|cost| cost_weight * cost));
        Portfolio { draws: &self.draws, candidates: usable, floor: self.best, charges }.best(size)
    }

    /// For what is left of the cutoff after `elapsed` seconds; `None` without a cutoff.
    pub fn schedule(&self, usable: &[usize], elapsed: f64) -> Option<Vec<Run>> {
        let (cutoff, draws) = (self.cutoff?, &self.draws);
        let (left, mut candidates, mut gains) =
            (cutoff - elapsed, usable.to_vec(), self.gains.clone());
        if usable.is_empty() || left <= 0.0 || self.best > -cutoff {
            return Some(Vec::new());
        }
        // Runs that would have ended in the time that is gone now fail.
        for &label in usable {
            let lost = |&gain: &f64| {
                if (left..cutoff).contains(&-gain) { par10(cutoff) + gain } else { 0.0 }
            };
            gains[label] -= draws.expect(draws.of(label).iter().map(lost));
        }
        sort_by_worth(&mut candidates, |label| gains[label]);
        Some(
            Schedule {
                draws,
                gains: &gains,
                candidates: &candidates,
                cutoff,
                left,
                outlasts: &self.outlasts,
            }
            .best(),
        )
    }
}
