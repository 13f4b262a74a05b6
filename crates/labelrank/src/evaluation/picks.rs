//! The scores that a prediction's first labels reach on one row, after the time of its features.

use super::estimate::Value;
use super::measures::Measure;
use super::row_truth::RowTruth;
use crate::data::{Dataset, Direction, Order, par10};

/// The time that a method spends on a row's features before its first run. The default is none.
#[derive(Clone, Copy, Default)]
pub(super) struct Charge {
    pub seconds: f64,
    /// Whether computing the features solved the case, so that nothing is run.
    pub is_presolved: bool,
    cutoff: Option<f64>,
}

impl Charge {
    pub fn new(data: &Dataset, row: usize, uses_features: bool) -> Self {
        let times = data.scores().filter(|it| it.direction() == Direction::LowerIsBetter);
        let charged = times.zip(data.feature_seconds()).filter(|_| uses_features);
        charged.map_or_else(Self::default, |(times, seconds)| Self {
            seconds: seconds[row],
            is_presolved: data.presolved().is_some_and(|all| all[row]),
            cutoff: times.cutoff(),
        })
    }

    /// A run that no longer ends within the cutoff fails.
    pub fn apply(self, gain: f64) -> f64 {
        let gain = if self.is_presolved { 0.0 } else { gain };
        match self.cutoff {
            Some(cutoff) if -gain >= cutoff => gain,
            Some(cutoff) if self.seconds - gain >= cutoff => -par10(cutoff),
            _ => gain - self.seconds,
        }
    }

    /// Of the best of these labels.
    pub fn best_of(self, labels: &[usize], gain: &dyn Fn(usize) -> f64) -> f64 {
        self.apply(labels.iter().map(|&label| gain(label)).fold(f64::NEG_INFINITY, f64::max))
    }
}

pub(super) struct Picks<'a> {
    truth: RowTruth<'a>,
    /// The labels that can be picked, in predicted order.
    order: Vec<usize>,
    best: Option<f64>,
    charge: Charge,
}

impl<'a> Picks<'a> {
    pub fn new(truth: RowTruth<'a>, ranks: &[u16], charge: Charge) -> Self {
        let mut order = Order::from_ranks(ranks).0;
        order.retain(|&label| truth.can_pick(label));
        Self { best: truth.best(None), truth, order, charge }
    }

    /// `None` for a measure that is not of the picks' scores, or cannot be told.
    pub fn value(&self, measure: Measure) -> Option<Value> {
        let gain = |count: usize| {
            let picks = &self.order[..count.min(self.order.len())];
            self.truth.of(picks, |gain| self.charge.best_of(picks, gain))
        };
        match measure {
            Measure::MeanScore(k) => Some(gain(k).times(self.truth.sign)),
            Measure::Regret(k) => self.best.map(|best| gain(k).times(-1.0).plus(best)),
            Measure::OracleScore => self.best.map(|best| Value::exact(self.truth.sign * best)),
            _ => None,
        }
    }
}
