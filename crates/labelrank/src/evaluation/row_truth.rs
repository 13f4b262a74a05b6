//! What picks come to on a tested row, whether or not the row has their scores.

use super::estimate::Value;
use super::logged::TestedLog;
use crate::data::{Dataset, Observation, Scores, par10};

/// A greater inverse chance would let the estimate of a row's best score grow with each label.
const MAX_INVERSE: f64 = 2.0;

/// Each label's score in a row, signed so that more is better; `None` where it is not known.
///
/// A label that the truth observes without a score has failed. It gets PAR10 if there is a cutoff,
/// and else the row's worst score, the best that it can have done.
pub(super) fn gains<'a>(
    truth: Observation<'a>,
    scores: &'a Scores,
    row: usize,
) -> impl Fn(usize) -> Option<f64> + 'a {
    let failure = scores.cutoff().map(|cutoff| -par10(cutoff));
    let (sign, scores) = (scores.direction().sign(), scores.row(row));
    let known = move |score: &f64| (!score.is_nan()).then_some(sign * score);
    let worst = failure.or_else(|| scores.iter().filter_map(known).reduce(f64::min));
    move |label| known(&scores[label]).or_else(|| worst.filter(|_| truth.observes(label)))
}

pub(super) fn available(data: &Dataset, row: usize) -> Vec<bool> {
    let mut marks = vec![true; data.labels().count()];
    data.features().offers().iter().for_each(|offers| offers.mark(row, &mut marks));
    marks
}

/// One tested row's scores and costs. Without a log, picks pass over the labels that have no score.
pub(super) struct RowTruth<'a> {
    /// NaN where unknown.
    gains: Vec<f64>,
    costs: &'a [f64],
    has_fixed_costs: bool,
    can_pick: Vec<bool>,
    pub sign: f64,
    log: Option<(&'a TestedLog, usize)>,
}

impl<'a> RowTruth<'a> {
    /// `None` if the row has no score.
    pub fn new(data: &'a Dataset, row: usize, log: Option<&'a TestedLog>) -> Option<Self> {
        let scores = data.scores()?;
        let gain = gains(data.observations().row(row), scores, row);
        let gains = Vec::from_iter((0..scores.n_labels()).map(|it| gain(it).unwrap_or(f64::NAN)));
        let (log, can_pick) = match log {
            Some(log) => (Some((log, log.places[row]?)), available(data, row)),
            None => (None, gains.iter().map(|gain| !gain.is_nan()).collect()),
        };
        can_pick.contains(&true).then(|| Self {
            gains,
            costs: data.costs().map_or(&[], |costs| costs.row(row)),
            has_fixed_costs: data.costs().is_some_and(|costs| costs.is_fixed()),
            can_pick,
            sign: scores.direction().sign(),
            log,
        })
    }

    pub fn can_pick(&self, label: usize) -> bool {
        self.can_pick[label]
    }

    pub fn can_price(&self, label: usize) -> bool {
        self.can_pick[label]
            && self.costs.get(label).is_some_and(|cost| self.log.is_some() || !cost.is_nan())
    }

    /// A label's gain, or else the one to expect.
    pub fn seen(&self, label: usize) -> f64 {
        match self.log.filter(|_| self.gains[label].is_nan()) {
            Some((tested, place)) => self.sign * tested.log.expected(place)[label],
            None => self.gains[label],
        }
    }

    /// The `outcome` of running these labels, which reads the gains of no others.
    pub fn of(&self, labels: &[usize], outcome: impl Fn(&dyn Fn(usize) -> f64) -> f64) -> Value {
        let found = outcome(&|label| self.gains[label]);
        let Some((tested, place)) = self.log else { return Value::exact(found) };
        let expect = tested.log.expect(place, labels);
        self.weighed(labels, outcome(&|label| self.sign * expect(label)), found)
    }

    /// The same where each label after the first was picked for the results before it. What is
    /// expected may not depend on those.
    pub fn of_tries(
        &self,
        labels: &[usize],
        outcome: impl Fn(&dyn Fn(usize) -> f64) -> f64,
    ) -> Value {
        let found = outcome(&|label| self.gains[label]);
        let Some((tested, place)) = self.log else { return Value::exact(found) };
        self.weighed(labels, outcome(&|_| self.sign * tested.log.expected(place)[labels[0]]), found)
    }

    pub fn cost(&self, label: usize) -> Value {
        match self.expected_cost(label) {
            Some(expected) => self.weighed(&[label], expected, self.known_cost(label)),
            None => Value::exact(self.costs[label]),
        }
    }

    fn expected_cost(&self, label: usize) -> Option<f64> {
        let (tested, place) = self.log.filter(|_| !self.has_fixed_costs)?;
        Some(tested.log.costs.as_ref()?.row(place)[label])
    }

    fn known_cost(&self, label: usize) -> f64 {
        self.expected_cost(label)
            .filter(|_| self.costs[label].is_nan())
            .unwrap_or(self.costs[label])
    }

    /// Labels are taken to be logged independently of each other.
    fn weighed(&self, labels: &[usize], expected: f64, found: f64) -> Value {
        let Some((TestedLog { log, .. }, place)) = self.log else { return Value::exact(found) };
        let logged = labels
            .iter()
            .map(|&label| log.inverse.row(place)[label])
            .fold(1.0, |all, it| f64::min(all * it, 1e30));
        Value {
            expected,
            logged,
            surprise: if logged > 0.0 { logged * (found - expected) } else { 0.0 },
            doubt: labels.iter().map(|&label| log.doubt(place, label)).fold(0.0, f64::max),
        }
    }

    /// The best gain less the weighted cost, if it can be told.
    pub fn best(&self, cost_weight: Option<f64>) -> Option<f64> {
        let labels = (0..self.gains.len()).filter(|&it| {
            if cost_weight.is_some() { self.can_price(it) } else { self.can_pick(it) }
        });
        let charge =
            |label: usize| cost_weight.map_or(0.0, |weight| weight * self.known_cost(label));
        let Some((tested, place)) = self.log else {
            return labels.map(|label| self.gains[label] - charge(label)).reduce(f64::max);
        };
        let cell = |label: usize| {
            let expected = self.sign * tested.log.expected(place)[label];
            [
                self.seen(label) - charge(label),
                expected - charge(label),
                tested.log.inverse.row(place)[label].min(MAX_INVERSE),
            ]
        };
        best_of_logged(labels.filter(|_| tested.has_regret).map(cell))
    }
}

/// Takes each label's own and expected worth, and its inverse chance, which is 0 in a hole.
///
/// A label is its own worth with that share, and the expected one with 1 less that. The best of such
/// signed mixtures is, on average, the true best.
fn best_of_logged(cells: impl Iterator<Item = [f64; 3]>) -> Option<f64> {
    // Each worth, with the share that its label has left below it.
    let steps = |[own, expected, share]: [f64; 3]| match own >= expected {
        true => [(own, 1.0 - share), (expected, 0.0)],
        false => [(expected, share), (own, 0.0)],
    };
    let mut worths = Vec::from_iter(cells.flat_map(steps));
    worths.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut best, mut none_above) = (worths.first()?.0, 1.0);
    for pair in worths.windows(2) {
        none_above *= pair[0].1;
        best -= none_above * (pair[0].0 - pair[1].0);
    }
    Some(best)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rand::RngExt;

    use crate::testing::{config, randoms};

    proptest! {
        #![proptest_config(config(40))]

        #[test]
        fn over_all_ways_to_log_a_row_its_estimated_best_is_its_best(mut random in randoms()) {
            let cells = [(); 4].map(|()| [random.random(), random.random(), random.random_range(0.5..1.0)]);
            let weighed = |mask: u32| {
                let is_logged = |at: usize| mask >> at & 1 == 1;
                let seen = cells.iter().enumerate().map(|(at, &[own, expected, chance]): (_, &[f64; 3])| {
                    if is_logged(at) { [own, expected, chance.recip()] } else { [expected, expected, 0.0] }
                });
                let chances = (0..4).map(|at| if is_logged(at) { cells[at][2] } else { 1.0 - cells[at][2] });
                chances.product::<f64>() * super::best_of_logged(seen).unwrap()
            };
            let best = cells.iter().map(|cell| cell[0]).fold(0.0, f64::max);
            prop_assert!(((0..16).map(weighed).sum::<f64>() - best).abs() < 1e-9);
        }
    }
}
