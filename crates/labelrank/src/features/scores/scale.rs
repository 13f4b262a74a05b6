//! The range of the scores, and the scale on which they are modeled.

use crate::base::{Reader, Result, intact, limits};
use crate::data::{Direction, par10};
use crate::math::Matrix;

/// Scores are like run times if the upper twentieth is this many times the lower.
const WIDE_RATIO: f64 = 100.0;
/// Differences below this share of the mean hardly add to regret, so the logarithm flattens them.
const OFFSET_SHARE: f64 = 1e-4;
const SAMPLE_CELLS: usize = 100_000;

#[derive(Clone, Copy)]
pub(crate) struct ScoreScale {
    pub direction: Direction,
    pub cutoff: Option<f64>,
    pub low: f64,
    pub high: f64,
    /// If set, scores are losses such as run times, and are modeled by `ln(loss + offset)`.
    offset: Option<f64>,
}

/// Whether lower is better, the cutoff, the least and greatest score, and the offset.
type Stored = (bool, Option<f64>, f64, f64, Option<f64>);

/// The observed scores of evenly spaced rows, ascending.
pub(super) fn sorted_sample(scores: &Matrix) -> Vec<f64> {
    let observed = |score: &f64| !score.is_nan();
    let stride = scores.values().iter().copied().filter(observed).count().div_ceil(SAMPLE_CELLS);
    let rows = scores.rows().step_by(stride.max(1));
    let mut sample: Vec<f64> = rows.flatten().copied().filter(observed).collect();
    if sample.is_empty() {
        sample.extend(scores.values().iter().copied().filter(observed).take(SAMPLE_CELLS));
    }
    sample.sort_unstable_by(f64::total_cmp);
    sample
}

impl ScoreScale {
    /// Every row must have a score.
    pub fn new(scores: &Matrix, direction: Direction, cutoff: Option<f64>) -> Self {
        let low = scores.values().iter().copied().fold(f64::INFINITY, f64::min);
        let high = scores.values().iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let (sign, sample) = (direction.sign(), sorted_sample(scores));
        let mut positive =
            Vec::from_iter(sample.iter().map(|x| -sign * x).filter(|&loss| loss > 0.0));
        positive.sort_unstable_by(f64::total_cmp);
        let (count, tail) = (positive.len(), positive.len() / 20);
        let is_wide = (sign * low).max(sign * high) <= 0.0
            && count > 0
            && (cutoff.is_some() || positive[count - 1 - tail] > WIDE_RATIO * positive[tail]);
        let offset = OFFSET_SHARE * positive.iter().sum::<f64>() / count as f64;
        Self { direction, cutoff, low, high, offset: (is_wide && offset > 0.0).then_some(offset) }
    }

    pub fn is_logarithmic(&self) -> bool {
        self.offset.is_some()
    }

    #[inline]
    pub fn is_failure(&self, score: f64) -> bool {
        self.cutoff.is_some_and(|cutoff| score >= cutoff)
    }

    /// A score on the scale on which it is modeled, which rises with it.
    #[inline]
    pub fn forward(&self, score: f64) -> f64 {
        let loss = -self.direction.sign();
        self.offset.map_or(score, |offset| loss * (loss * score + offset).ln())
    }

    /// The nearest score within the range to a modeled value.
    #[inline]
    pub fn back(&self, value: f64) -> f64 {
        let loss = -self.direction.sign();
        self.bound(self.offset.map_or(value, |offset| loss * ((loss * value).exp() - offset)))
    }

    /// The same for one outcome, which cannot lie between the cutoff and PAR10.
    #[inline]
    pub fn outcome(&self, value: f64) -> f64 {
        self.possible(self.back(value))
    }

    /// The outcome that a score stands for.
    #[inline]
    pub fn possible(&self, score: f64) -> f64 {
        let score = self.bound(score);
        self.cutoff.filter(|&cutoff| score >= cutoff).map_or(score, par10)
    }

    /// NaN, which only a damaged model can give, becomes the least score.
    #[inline]
    pub fn bound(&self, score: f64) -> f64 {
        score.max(self.low).min(self.high)
    }

    /// All but the same as [`bound`](Self::bound), but scores past a bound keep their order.
    pub fn bound_in_order(&self, score: f64) -> f64 {
        let (bounded, middle) = (self.bound(score), self.low.midpoint(self.high));
        bounded + 1e-11 * (middle - bounded) / (1.0 + (score - bounded).abs() / self.unit())
    }

    pub fn holds(&self, score: f64) -> bool {
        (self.low..=self.high).contains(&score)
    }

    /// A positive number in which differences of scores are at most 1.
    pub fn unit(&self) -> f64 {
        if self.high > self.low { self.high - self.low } else { 1.0 }
    }

    pub fn record(self) -> Stored {
        let is_lower_better = self.direction == Direction::LowerIsBetter;
        (is_lower_better, self.cutoff, self.low, self.high, self.offset)
    }

    pub fn read(reader: &mut Reader) -> Result<Self> {
        let (is_lower_better, cutoff, low, high, offset): Stored = reader.read()?;
        let most = limits::MAX_MAGNITUDE;
        let are_losses = if is_lower_better { low >= 0.0 } else { high <= 0.0 };
        let is_loss = |loss: f64| are_losses && loss > 0.0 && loss <= most;
        let is_time = |time: f64| is_lower_better && is_loss(time);
        let is_range = -most <= low && low <= high && high <= most;
        intact(is_range && cutoff.is_none_or(is_time) && offset.is_none_or(is_loss), "scores")?;
        let direction =
            if is_lower_better { Direction::LowerIsBetter } else { Direction::HigherIsBetter };
        Ok(Self { direction, cutoff, low, high, offset })
    }
}
