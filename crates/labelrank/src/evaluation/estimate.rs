//! Means with intervals, by the sandwich over units.

use serde::Serialize;

use super::measures::Measure;
use super::verdict::Verdict;
use crate::math::{critical_value, freedom_of};

/// One measure of one method.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Metric {
    /// The measure's name, such as `kendall_tau` or `regret_at_3`.
    #[serde(skip)]
    pub name: String,
    /// What was measured, which knows its direction and unit.
    #[serde(skip)]
    pub measure: Measure,
    /// The mean over all test rows that count for it.
    pub mean: f64,
    /// The standard deviation of the folds' means; `None` with a single fold.
    pub std: Option<f64>,
    /// A 95% interval for the mean; `None` if only one row or group counts.
    pub interval: Option<[f64; 2]>,
    /// The paired difference from the baseline that is better on this measure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<Difference>,
    /// If the mean is estimated from a log: how much that log has of the picks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub overlap: Option<Overlap>,
}

/// How far a log has the picks whose mean is estimated from it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Overlap {
    /// The number of equally weighted rows that those with the picks are worth.
    pub n_effective: f64,
    /// The share of cases for which the log never has them. The interval allows those any score.
    pub untried: f64,
    /// If not, the mean is little more than a guess, and there is no verdict.
    pub suffices: bool,
}

impl Metric {
    /// False if it is estimated from a log that cannot tell.
    pub fn is_told(&self) -> bool {
        self.overlap.is_none_or(|it| it.suffices)
    }

    /// False for a warning sign that never showed, which a table for readers may leave out.
    pub fn is_informative(&self) -> bool {
        self.measure != Measure::UnobservedPickRate || self.mean != 0.0
    }
}

/// A method's mean minus a baseline's, on the same rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The baseline's name.
    pub baseline: String,
    /// The mean difference.
    pub mean: f64,
    /// A 95% interval for it; `None` if only one row or group counts.
    pub interval: Option<[f64; 2]>,
    /// What that says of the method, allowing for the number of methods that were compared.
    pub verdict: Verdict,
}

/// What a measure comes to on one row: `expected` plus `surprise`, whose mean over the rows is
/// divided by that of `logged`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Value {
    pub expected: f64,
    /// One over the chance that the row has the picks' scores if it does, and otherwise 0.
    pub logged: f64,
    /// That times the difference from what was expected.
    pub surprise: f64,
    /// How far the picks were never logged for such a row.
    pub doubt: f64,
}

impl Value {
    pub fn exact(value: f64) -> Self {
        Self { expected: value, logged: 1.0, ..Self::default() }
    }

    pub fn times(self, factor: f64) -> Self {
        Self { expected: factor * self.expected, surprise: factor * self.surprise, ..self }
    }

    pub fn plus(self, term: f64) -> Self {
        Self { expected: self.expected + term, ..self }
    }

    /// Of picks that are each made with a chance.
    pub fn mixed(picks: impl Iterator<Item = (f64, Self)>) -> Self {
        picks.fold(Self::default(), |sum, (share, it)| Self {
            expected: sum.expected + share * it.expected,
            logged: sum.logged + share * it.logged,
            surprise: sum.surprise + share * it.surprise,
            doubt: sum.doubt + share * it.doubt,
        })
    }
}

/// A weighted sum and its weight.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ratio {
    pub sum: f64,
    pub weight: f64,
}

impl Ratio {
    pub fn add(&mut self, other: Self) {
        self.sum += other.sum;
        self.weight += other.weight;
    }

    pub fn value(self) -> Option<f64> {
        (self.weight > 0.0).then(|| self.sum / self.weight)
    }
}

/// One measure, totalled in two ways. Repeats of a row fall in the same unit, so they cannot
/// narrow an interval.
#[derive(Clone, Debug, Default)]
pub(super) struct Series {
    /// Where a row is several units, it enters here divided by the root of their number.
    pub by_unit: Vec<Ratio>,
    pub by_fold: Vec<Ratio>,
    pub overlap: Option<Overlap>,
}

impl Series {
    fn total(&self) -> Ratio {
        let mut total = Ratio::default();
        self.by_fold.iter().for_each(|&fold| total.add(fold));
        total
    }

    pub fn mean(&self) -> Option<f64> {
        self.total().value()
    }

    pub fn std(&self) -> Option<f64> {
        let means: Vec<f64> = self.by_fold.iter().filter_map(|fold| fold.value()).collect();
        (means.len() > 1).then(|| (squared_deviations(&means) / (means.len() - 1) as f64).sqrt())
    }

    /// A unit draws the mean towards itself, so its residual is scaled up (Bell and McCaffrey, 2002).
    /// Student's t keeps the interval honest with few units, or a few heavy ones.
    pub fn interval(&self, level: f64) -> Option<[f64; 2]> {
        let (mean, weights) = (self.mean()?, self.by_unit.iter().map(|unit| unit.weight.max(0.0)));
        weights.clone().filter(|&weight| weight > 0.0).nth(1)?;
        let (all, total) = (weights.clone().sum::<f64>(), self.total().weight);
        let squares: f64 = weights.clone().map(|weight| (weight / all).powi(2)).sum();
        let variance = |unit: &Ratio| {
            let kept =
                if unit.weight > 0.0 { 1.0 - 2.0 * unit.weight / all + squares } else { 1.0 };
            ((unit.sum - mean * unit.weight) / total).powi(2) / kept.max(f64::EPSILON)
        };
        let (mut freedom, mut variance) = (
            freedom_of(weights.map(|weight| (weight, 1.0))),
            self.by_unit.iter().map(variance).sum::<f64>(),
        );
        if let Some(count) =
            self.overlap.map(|it| it.n_effective.max(2.0)).filter(|count| count - 1.0 < freedom)
        {
            (freedom, variance) = (count - 1.0, variance * count / (count - 1.0));
        }
        let reach = critical_value(freedom, level) * variance.sqrt();
        Some([mean - reach, mean + reach])
    }

    /// Combines two series of the same rows.
    pub fn pair(&self, other: &Self, combine: impl Fn(Ratio, Ratio) -> Ratio) -> Self {
        let zip =
            |a: &[Ratio], b: &[Ratio]| a.iter().zip(b).map(|(&a, &b)| combine(a, b)).collect();
        Self {
            by_unit: zip(&self.by_unit, &other.by_unit),
            by_fold: zip(&self.by_fold, &other.by_fold),
            overlap: self.overlap.into_iter().chain(other.overlap).reduce(|a, b| Overlap {
                n_effective: a.n_effective.min(b.n_effective),
                untried: (a.untried + b.untried).min(1.0),
                suffices: a.suffices && b.suffices,
            }),
        }
    }
}

fn squared_deviations(values: &[f64]) -> f64 {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    values.iter().fold(0.0, |sum, value| sum + (value - mean).powi(2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn with_equal_weights_the_interval_is_the_textbook_t_interval() {
        let by_unit = [1.0, 2.0, 3.0, 4.0, 5.0].map(|sum| Ratio { sum, weight: 1.0 }).to_vec();
        let [low, high] =
            Series { by_fold: by_unit.clone(), by_unit, overlap: None }.interval(0.95).unwrap();
        let reach = 2.776_445 * (2.5_f64 / 5.0).sqrt();
        assert!((low - (3.0 - reach)).abs() < 1e-4 && (high - (3.0 + reach)).abs() < 1e-4);
    }

    #[test]
    fn a_single_unit_gives_no_interval() {
        let by_unit = vec![Ratio { sum: 1.0, weight: 2.0 }];
        assert_eq!(
            Series { by_fold: by_unit.clone(), by_unit, overlap: None }.interval(0.95),
            None
        );
    }
}
