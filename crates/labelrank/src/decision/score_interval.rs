//! Intervals for the labels' scores, calibrated by conformal prediction.
//!
//! A label's draws give a nested family of intervals, indexed by a *reach*. From -1/2 to 0 the
//! reach is minus the weight that is cut from each tail; past 0 it is a distance beyond the draws.
//! The calibrated reach is the least that holds enough held-out scores. Since the ends are
//! quantiles, they follow skewed scores, and stop at values that repeat, such as a yield of 0.

use borsh::{BorshDeserialize, BorshSerialize};

use super::GainDraws;
use crate::confidence::conformal_quantile;

/// Sums of weights that differ by less than this are equal.
const ROUNDING: f64 = 1e-12;

/// One side of a label's distribution, seen from its low end.
struct Tail {
    /// Each distinct value with the weight up to it, and whether it is drawn only once.
    steps: Vec<(f64, f64, bool)>,
}

impl Tail {
    /// The lower tail of the gains, and that of their negatives.
    fn both(draws: &GainDraws, label: usize) -> [Self; 2] {
        let weighted = draws.of(label).iter().copied().zip(draws.weights().iter().copied());
        let mut sorted = Vec::from_iter(weighted);
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mirrored = Vec::from_iter(sorted.iter().rev().map(|&(gain, weight)| (-gain, weight)));
        [sorted, mirrored].map(|sorted| {
            let steps = sorted.chunk_by(|a, b| a.0 == b.0).scan(0.0, |total, equal| {
                *total += equal.iter().map(|draw| draw.1).sum::<f64>();
                Some((equal[0].0, *total, equal.len() == 1))
            });
            Self { steps: steps.collect() }
        })
    }

    /// The least reach whose end is at or below `value`. Weight is spread between values that are
    /// drawn once, so that few draws do not make the coverage jump.
    fn reach(&self, value: f64) -> f64 {
        let above = self.steps.partition_point(|step| step.0 <= value);
        match (self.steps[..above].last(), self.steps.get(above)) {
            (None, _) => self.steps[0].0 - value,
            (Some(&(low, from, true)), Some(&(high, to, true))) => {
                -(from + (to - from) * (value - low) / (high - low))
            }
            (Some(step), _) => -step.1,
        }
    }

    fn end(&self, reach: f64) -> f64 {
        let cut = (-reach).min(0.5) - ROUNDING;
        let at = self.steps.partition_point(|step| step.1 < cut);
        match (self.steps[..at].last(), self.steps[at]) {
            (None, first) => first.0 - reach.max(0.0),
            (Some(&(low, from, true)), (high, to, true)) => {
                low + (high - low) * (cut - from) / (to - from)
            }
            (_, step) => step.0,
        }
    }
}

/// A held-out gain, and the least reach whose interval holds it.
pub(crate) struct HeldOutGain {
    gain: f64,
    reach: f64,
    weight: f64,
}

impl HeldOutGain {
    pub fn new(draws: &GainDraws, label: usize, gain: f64, weight: f64) -> Self {
        let [lower, upper] = Tail::both(draws, label);
        Self { gain, reach: lower.reach(gain).max(upper.reach(-gain)), weight }
    }
}

/// The calibrated member of the family. This is also its stored form.
#[derive(Clone, Copy, Debug, BorshSerialize, BorshDeserialize)]
pub(crate) struct IntervalRule {
    reach: f64,
    /// The least and greatest gain where those repeat, and so look like limits; else infinite.
    limits: [f64; 2],
}

impl IntervalRule {
    /// `None` if the gains are too few for the level.
    pub fn new(held_out: &[HeldOutGain], level: f64) -> Option<Self> {
        let reach =
            conformal_quantile(held_out.iter().map(|it| (it.reach, it.weight)).collect(), level)?;
        let limit = |sign: f64| {
            let signed = || held_out.iter().map(|it| sign * it.gain);
            let extreme = signed().fold(f64::NEG_INFINITY, f64::max);
            let repeats = signed().filter(|&gain| gain == extreme).count() > 1;
            sign * if repeats { extreme } else { f64::INFINITY }
        };
        Some(Self { reach, limits: [limit(-1.0), limit(1.0)] })
    }

    pub fn is_sound(&self) -> bool {
        self.reach.is_finite() && self.limits[0] <= self.limits[1]
    }

    /// The least and the greatest gain.
    pub fn interval(&self, draws: &GainDraws, label: usize) -> [f64; 2] {
        let [lower, upper] = Tail::both(draws, label);
        let (low, high) = (lower.end(self.reach), -upper.end(self.reach));
        [low.min(high), high.max(low)].map(|end| end.clamp(self.limits[0], self.limits[1]))
    }
}
