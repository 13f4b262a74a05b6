//! Intervals for the labels' scores, calibrated by conformal prediction.
//!
//! A label's draws give a nested family of intervals, indexed by a *reach*. Below 0 the
//! reach is minus the weight that is cut from each tail; past 0 it is a distance beyond the draws.
//! A label's calibrated reach is the least that holds enough of its held-out scores. Since the ends
//! are quantiles, they follow skewed scores, and stop at values that repeat, such as a yield of 0.
//! Every interval of the family reaches the expected score.

use std::cmp::Ordering;

use super::conformal_quantile;
use crate::base::{Reader, Result, intact};
use crate::forecast::GainDraws;

/// Sums of weights that differ by less than this are equal.
const ROUNDING: f64 = 1e-12;
/// A label with less than this many times the scores that the level needs takes all labels' reach.
const OWN_SCORES: f64 = 2.0;

/// One side of a label's distribution, seen from its low end.
struct Tail {
    /// Each distinct value with the weight up to it, and whether it is drawn only once.
    steps: Vec<(f64, f64, bool)>,
}

impl Tail {
    /// The lower tail of the gains, and that of their negatives.
    fn both(draws: &GainDraws, label: usize) -> [Self; 2] {
        let sorted = draws.distinct(label);
        let mirrored = Vec::from_iter(sorted.iter().rev().map(|it| (-it.0, it.1, it.2)));
        [sorted, mirrored].map(|sorted| {
            let steps = sorted.into_iter().scan(0.0, |total, (gain, weight, count)| {
                *total += weight;
                Some((gain, *total, count == 1))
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
        let cut = -reach - ROUNDING;
        let at = self.steps.partition_point(|step| step.1 < cut).min(self.steps.len() - 1);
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
    label: usize,
    gain: f64,
    reach: f64,
    weight: f64,
}

/// The calibrated members of the family.
#[derive(Clone, Debug)]
pub(crate) struct ScoreIntervals {
    /// For each label.
    reaches: Vec<f64>,
    /// The least and greatest gain where those repeat, and so look like limits; else infinite.
    limits: [f64; 2],
}

impl ScoreIntervals {
    pub fn hold_out(
        draws: &GainDraws,
        label: usize,
        [expected, gain]: [f64; 2],
        weight: f64,
    ) -> HeldOutGain {
        let [lower, upper] = Tail::both(draws, label);
        let reach = match gain.total_cmp(&expected) {
            Ordering::Less => lower.reach(gain),
            Ordering::Equal => -1.0,
            Ordering::Greater => upper.reach(-gain),
        };
        HeldOutGain { label, gain, reach, weight }
    }

    /// `None` if the gains are too few for the level.
    pub fn new(held_out: &[HeldOutGain], n_labels: usize, level: f64) -> Option<Self> {
        let mut reaches = vec![Vec::new(); n_labels];
        held_out.iter().for_each(|it| reaches[it.label].push((it.reach, it.weight)));
        let pooled = conformal_quantile(reaches.concat(), held_out.len(), level)?;
        let reach = |own: Vec<(f64, f64)>| {
            let count =
                Some(own.len()).filter(|&it| it as f64 * (1.0 - level) >= OWN_SCORES * level);
            count.and_then(|count| conformal_quantile(own, count, level)).unwrap_or(pooled)
        };
        let limit = |sign: f64| {
            let signed = || held_out.iter().map(|it| sign * it.gain);
            let extreme = signed().fold(f64::NEG_INFINITY, f64::max);
            let repeats = signed().filter(|&gain| gain == extreme).count() > 1;
            sign * if repeats { extreme } else { f64::INFINITY }
        };
        Some(Self {
            reaches: reaches.into_iter().map(reach).collect(),
            limits: [limit(-1.0), limit(1.0)],
        })
    }

    /// The least and the greatest gain.
    pub fn interval(&self, draws: &GainDraws, label: usize, expected: f64) -> [f64; 2] {
        let ([lower, upper], reach) = (Tail::both(draws, label), self.reaches[label]);
        let [low, high] = [lower.end(reach), -upper.end(reach)]
            .map(|it| it.clamp(self.limits[0], self.limits[1]));
        [low.min(expected), high.max(expected)]
    }

    pub fn record(&self) -> impl borsh::BorshSerialize {
        (&self.reaches, self.limits)
    }

    /// Format 2 has one reach for all labels.
    pub fn read(reader: &mut Reader, n_labels: usize) -> Result<Self> {
        let reaches: Vec<f64> =
            if reader.format < 3 { vec![reader.read()?; n_labels] } else { reader.read()? };
        let limits: [f64; 2] = reader.read()?;
        let are_reaches = reaches.len() == n_labels && reaches.iter().all(|it| it.is_finite());
        intact(are_reaches && limits[0] <= limits[1], "score intervals")?;
        Ok(Self { reaches, limits })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rand::RngExt;

    use super::*;
    use crate::testing::{config, randoms};

    proptest! {
        #![proptest_config(config(48))]

        #[test]
        fn each_labels_intervals_hold_their_mean_and_their_share_of_the_gains(mut random in randoms()) {
            // The second label's draws are far too narrow.
            let gain = |uniform: f64| (2.0 * uniform - 0.7).max(0.0);
            let mut case = |_| {
                let [cells, found] = [(); 2].map(|()| [(); 12].map(|()| gain(random.random())));
                let draws = GainDraws::new(2, &[1.0; 12], |draw, label| cells[draw] / [1.0, 20.0][label]);
                (draws, found[0])
            };
            let cases = Vec::from_iter((0..99).map(&mut case));
            let held_out = cases.iter().flat_map(|(draws, gain)| {
                [0, 1].map(|label| ScoreIntervals::hold_out(draws, label, [draws.mean(label), *gain], 1.0))
            });
            let intervals = ScoreIntervals::new(&Vec::from_iter(held_out), 2, 0.9).unwrap();
            for label in [0, 1] {
                let holds = |(draws, gain): &&(GainDraws, f64)| {
                    let [low, high] = intervals.interval(draws, label, draws.mean(label));
                    assert!(low >= 0.0 && (low..=high).contains(&draws.mean(label)));
                    (low..=high + 1e-9).contains(gain)
                };
                // Gains of 0 come in together, at a reach of 0.
                prop_assert!((90..=93).contains(&cases.iter().filter(holds).count()));
            }
        }
    }
}
