//! A prediction for a case that has scores of its own.

use super::{Model, Pool, Prediction};
use crate::base::{Result, Runtime};
use crate::data::{Direction, Features, Order, Scores};
use crate::decide::{Outlook, sort_by_worth};
use crate::forecast::{Forecast, Outcomes};

impl Outlook {
    /// What its draws say, with the labels in order of expected gain.
    pub(crate) fn prediction(&self, direction: Direction) -> Prediction {
        let (n_labels, mut order) = (self.gains.len(), self.order.clone());
        sort_by_worth(&mut order[..self.n_available], |label| self.gains[label]);
        let (mut outcomes, mut p_first, available) =
            (Outcomes::default(), vec![0.0; n_labels], &order[..self.n_available]);
        outcomes.start(self.gains.iter().copied());
        for (at, &weight) in self.draws.weights().iter().enumerate() {
            let gain = |label: usize| {
                if available.contains(&label) { self.draws.of(label)[at] } else { f64::MIN }
            };
            let draw = Vec::from_iter((0..n_labels).map(gain));
            let best = draw.iter().copied().fold(f64::MIN, f64::max);
            let winners = available.iter().filter(|&&label| draw[label] == best);
            winners
                .clone()
                .for_each(|&label| p_first[label] += weight / winners.clone().count() as f64);
            outcomes.add_draw(weight, draw);
        }
        let mut pairwise = Forecast::new(n_labels).pairwise;
        outcomes.vote(Direction::HigherIsBetter, outcomes.weights.len() as f64, &mut pairwise);
        let scores = Some(self.gains.iter().map(|gain| direction.sign() * gain + 0.0).collect());
        let costs = (!self.costs.is_empty()).then(|| self.costs.clone());
        Prediction {
            ranks: Order(order).to_ranks(),
            pairwise,
            p_first,
            confidence: None,
            scores,
            costs,
        }
    }
}

impl Model {
    /// As [`predict_details`](Self::predict_details), given each row's own scores so far, which are NaN
    /// for an untried label. A row that has any is ranked by expected score, and has no shortlist.
    pub fn predict_details_given(
        &self,
        features: &Features,
        observed: Option<&Scores>,
        runtime: &Runtime,
    ) -> Result<Vec<Prediction>> {
        let mut all = self.predict_details(features, runtime)?;
        let Some(observed) = self.own_results(observed, features.n_rows())? else { return Ok(all) };
        let direction = observed.direction();
        let given = |row: usize, outlook: Outlook| {
            let outlook = outlook.given_row(&observed, row);
            (outlook.has_results() || !outlook.outlasts.is_empty())
                .then(|| outlook.prediction(direction))
        };
        for (own, given) in
            all.iter_mut().zip(self.map_outlooks(Pool::Own, features, true, &given, runtime)?)
        {
            given.into_iter().for_each(|it| *own = it);
        }
        Ok(all)
    }
}
