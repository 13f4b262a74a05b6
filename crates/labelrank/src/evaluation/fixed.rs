//! `constant-score`: the decisions that do best on the training rows without seeing a feature.

use std::sync::OnceLock;

use super::comparison::gains;
use super::decision_row::Decider;
use super::estimate::Ratio;
use crate::data::Dataset;
use crate::decision::{Forecast, GainDraws, Run, sort_by_worth, takeovers};
use crate::{Result, memory};

/// More training rows than this are thinned evenly before they serve as draws.
const MAX_DRAWS: usize = 5_000;

pub(super) struct Fixed<'a> {
    forecast: Forecast,
    budgets: &'a [f64],
    /// The answers among all labels, which most rows share; portfolios by size.
    portfolios: Vec<OnceLock<Vec<usize>>>,
    schedule: OnceLock<Option<Vec<Run>>>,
}

impl<'a> Fixed<'a> {
    /// Deleting labels hides no score from it, so that the gap to close stays the same. A label
    /// with no score goes last. `data` must have scores.
    pub fn fit(data: &Dataset, rows: &[usize], budgets: &'a [f64]) -> Result<Self> {
        let (scores, n_labels) =
            (data.scores().expect("checked by the plan"), data.labels().count());
        let gain = |row: usize| gains(data.observations().row(row), scores, row);
        let means = label_means(data, rows, gain);
        let mut order = Vec::from_iter(0..n_labels);
        sort_by_worth(&mut order, |label| means[label].unwrap_or(f64::NEG_INFINITY));
        let means = filled(&means, f64::min);
        let costs = data.costs().map(|costs| {
            let cost =
                |row| move |label: usize| Some(costs.row(row)[label]).filter(|it| !it.is_nan());
            filled(&label_means(data, rows, cost), f64::max)
        });

        let is_scored = |&row: &usize| {
            data.weight(row) > 0.0 && scores.row(row).iter().any(|score| !score.is_nan())
        };
        memory::require_for::<usize>(2 * rows.len())?;
        let scored = Vec::from_iter(rows.iter().copied().filter(is_scored));
        let count = scored.len().min(MAX_DRAWS);
        memory::require_for::<f64>(2 * count * n_labels)?;
        let (mut weights, mut draws) = (Vec::new(), Vec::new());
        for row in (0..count).map(|at| scored[at * scored.len() / count]) {
            // A hole is as far from its label's mean as the row's other scores are from theirs.
            let (gain, mut offset) = (gain(row), Ratio::default());
            for sum in (0..n_labels).filter_map(|label| Some(gain(label)? - means[label])) {
                offset.add(Ratio { sum, weight: 1.0 });
            }
            let offset = offset.value().unwrap_or(0.0);
            draws.extend((0..n_labels).map(|label| gain(label).unwrap_or(means[label] + offset)));
            weights.push(data.weight(row));
        }
        if weights.is_empty() {
            (weights, draws) = (vec![1.0], means.clone());
        }
        let draws =
            GainDraws::new(n_labels, &weights, |draw, label| draws[draw * n_labels + label]);
        let (costs, cutoff) = (costs.unwrap_or_default(), scores.cutoff());
        Ok(Self {
            forecast: Forecast { order, n_available: n_labels, gains: means, costs, cutoff, draws },
            budgets,
            portfolios: vec![OnceLock::new(); n_labels + 1],
            schedule: OnceLock::new(),
        })
    }

    fn shared<T: Clone>(&self, usable: &[usize], cell: &OnceLock<T>, find: impl Fn() -> T) -> T {
        if usable.len() == self.forecast.order.len() {
            cell.get_or_init(find).clone()
        } else {
            find()
        }
    }
}

impl Decider for Fixed<'_> {
    fn forecast(&self) -> &Forecast {
        &self.forecast
    }

    /// The best mix has at most two labels: neighbors on the curve of gain against cost.
    fn within_budget(&self, usable: &[usize], place: usize) -> Vec<(f64, usize)> {
        let (Forecast { gains, costs, .. }, budget) = (&self.forecast, self.budgets[place]);
        let curve = takeovers(usable, |label| gains[label], |label| costs[label]);
        match curve.iter().position(|&(_, label)| costs[label] <= budget) {
            None => vec![(1.0, curve[curve.len() - 1].1)],
            Some(0) => vec![(1.0, curve[0].1)],
            Some(at) => {
                let (dear, cheap) = (curve[at - 1].1, curve[at].1);
                let share = (budget - costs[cheap]) / (costs[dear] - costs[cheap]);
                vec![(share, dear), (1.0 - share, cheap)]
            }
        }
    }

    fn portfolio(&self, usable: &[usize], size: usize) -> Vec<usize> {
        let cell = &self.portfolios[size.min(usable.len())];
        self.shared(usable, cell, || self.forecast.portfolio(usable, size, None, 0.0))
    }

    /// Tries that ignore their results are a portfolio, so each count gets its own best one.
    fn tries(&self, usable: &[usize], count: usize, gains: &[f64]) -> Vec<f64> {
        let best = |set: Vec<usize>| set.iter().map(|&it| gains[it]).fold(f64::MIN, f64::max);
        (1..=count).map(|size| best(self.portfolio(usable, size))).collect()
    }

    fn schedule(&self, usable: &[usize]) -> Option<Vec<Run>> {
        self.shared(usable, &self.schedule, || self.forecast.schedule(usable))
    }
}

fn label_means<F: Fn(usize) -> Option<f64>>(
    data: &Dataset,
    rows: &[usize],
    values: impl Fn(usize) -> F,
) -> Vec<Option<f64>> {
    let mut totals = vec![Ratio::default(); data.labels().count()];
    for &row in rows {
        let (weight, value) = (data.weight(row), values(row));
        for (label, total) in totals.iter_mut().enumerate() {
            if let Some(value) = value(label) {
                total.add(Ratio { sum: weight * value, weight });
            }
        }
    }
    totals.into_iter().map(Ratio::value).collect()
}

/// A label without a mean gets the `worse` of all the others.
fn filled(means: &[Option<f64>], worse: fn(f64, f64) -> f64) -> Vec<f64> {
    let worst = means.iter().flatten().copied().reduce(worse).unwrap_or(0.0);
    means.iter().map(|mean| mean.unwrap_or(worst)).collect()
}
