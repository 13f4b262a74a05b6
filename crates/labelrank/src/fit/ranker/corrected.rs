//! A blend's residuals on rows that it never saw, and its forecasts once those have corrected it.
//!
//! Of scores, an output is a label's score as a share of their range, or its cost as a share of the
//! expected one. Of an order, it is the share of its pairs that a label wins.

use super::Ranker;
use crate::base::limits;
use crate::data::Dataset;
use crate::forecast::Forecast;
use crate::math::sigmoid;

/// No residual is larger, so that one wild cell moves nothing.
const MAX_RESIDUAL: f64 = 4.0;
/// Chances are kept this far from 0 and 1, where no shift could move them.
const MARGIN: f64 = 0.005;
const STEPS: usize = 25;

impl Ranker {
    fn learned_costs(&self) -> bool {
        self.scoring.as_ref().and_then(|it| it.costs.as_ref()).is_some_and(|it| !it.is_fixed())
    }

    pub fn n_outputs(&self) -> usize {
        self.n_labels * (1 + usize::from(self.learned_costs()))
    }

    /// One for each output; NaN where the row says nothing.
    pub fn residuals(&self, data: &Dataset, row: usize, forecast: &Forecast, all: &mut Vec<f32>) {
        let mut push = |residual: f64| all.push(residual.clamp(-MAX_RESIDUAL, MAX_RESIDUAL) as f32);
        let (labels, said) = (0..self.n_labels, data.observations().row(row));
        let Some((scoring, scores)) = self.scoring.as_ref().zip(data.scores()) else {
            return labels.clone().for_each(|label| {
                let others = labels
                    .clone()
                    .filter(|&other| said.beats(label, other) || said.beats(other, label));
                let missed = |other: usize| {
                    f64::from(said.beats(label, other))
                        - forecast.pairwise.probability(label, other)
                };
                push(others.clone().map(missed).sum::<f64>() / others.count() as f64);
            });
        };
        let found = scores.row(row).iter().zip(&forecast.outcomes.scores);
        found.for_each(|(found, expected)| push((found - expected) / scoring.scale.unit()));
        for label in labels.filter(|_| self.learned_costs()) {
            push(
                data.costs().map_or(f64::NAN, |costs| costs.row(row)[label])
                    / forecast.outcomes.costs[label]
                    - 1.0,
            );
        }
    }

    /// Labels that were added later keep theirs.
    pub(super) fn shift_outcomes(&self, shifts: &[f64], scores: &mut [f64], costs: &mut [f64]) {
        let (of_scores, of_costs) = shifts.split_at(self.space.n_trained.min(shifts.len()));
        let unit = self.scoring.as_ref().map_or(0.0, |it| it.scale.unit());
        scores.iter_mut().zip(of_scores).for_each(|(score, shift)| *score += unit * shift);
        let costs = costs.iter_mut().zip(of_costs).filter(|_| self.learned_costs());
        costs.for_each(|(cost, shift)| {
            *cost = (*cost * (1.0 + shift)).clamp(0.0, limits::MAX_MAGNITUDE)
        });
    }
}

/// Adds to each label's log-odds what moves its share of wins by its shift.
pub(super) fn shift_pairs(shifts: &[f64], n_labels: usize, pairs: &mut [f64], first: &mut [f64]) {
    if shifts.iter().all(|&shift| shift == 0.0) {
        return;
    }
    let n_others = (n_labels - 1) as f64;
    pairs.iter_mut().for_each(|chance| *chance = chance.clamp(MARGIN, 1.0 - MARGIN));
    let wins = |pairs: &[f64], label: usize| {
        (pairs[label * n_labels..][..n_labels].iter().sum::<f64>() - 0.5) / n_others
    };
    let wanted = Vec::from_iter(
        (0..n_labels).map(|label| wins(pairs, label) + shifts.get(label).unwrap_or(&0.0)),
    );
    let (odds, mut added) =
        (Vec::from_iter(pairs.iter().map(|it| (it / (1.0 - it)).ln())), vec![0.0; n_labels]);
    for _ in 0..STEPS {
        // No slope of a share is above a quarter, and both labels of a pair move.
        let missed = Vec::from_iter((0..n_labels).map(|label| wanted[label] - wins(pairs, label)));
        if missed.iter().all(|it| it.abs() < 1e-3) {
            break;
        }
        added.iter_mut().zip(missed).for_each(|(sum, missed)| *sum += 3.0 * missed);
        for (at, chance) in pairs.iter_mut().enumerate() {
            *chance = sigmoid(odds[at] + added[at / n_labels] - added[at % n_labels]);
        }
    }
    first.iter_mut().zip(added).for_each(|(chance, added)| *chance *= added.min(30.0).exp());
    let total = first.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    first.iter_mut().for_each(|chance| *chance /= total);
}
