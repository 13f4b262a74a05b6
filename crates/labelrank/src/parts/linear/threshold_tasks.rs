//! The binary tasks of labelwise decomposition, and how their answers become evidence.
//!
//! Training "rank <= t" on the rows that decide it would be biased: with gaps, "rank <= 1" is never
//! known to be true. So each label's model answers "lo > t" and "hi <= t" about its interval, which
//! every row decides. Those probabilities give the expected generalized loss of each rank.

use rayon::prelude::*;

use crate::base::{Result, Runtime, memory};
use crate::data::{Loss, Observations, TieBreak};
use crate::features::{PairList, Training};
use crate::forecast::{Forecast, Need, RankBy};
use crate::math::sigmoid;

/// With more ranks, the probabilities between evenly spread thresholds are interpolated.
const MAX_THRESHOLDS: usize = 24;
/// The rows on which the pairwise probabilities are calibrated.
const SLOPE_ROWS: usize = 2_000;

/// The binary tasks: for each label and threshold, "lo > t" and then "hi <= t".
#[derive(Clone, Copy)]
pub(crate) struct ThresholdTasks {
    pub n_labels: usize,
    pub n_thresholds: usize,
    pub loss: Loss,
    pub tie_break: TieBreak,
}

/// What was learned of one task.
pub(crate) enum Answer<C> {
    /// The training rows all agree.
    Always(bool),
    Learned(C),
}

impl ThresholdTasks {
    pub fn new(n_labels: usize, loss: Loss, tie_break: TieBreak) -> Self {
        let n_thresholds = (n_labels - 1).min(MAX_THRESHOLDS);
        Self { n_labels, n_thresholds, loss, tie_break }
    }

    pub fn count(self) -> usize {
        2 * self.n_labels * self.n_thresholds
    }

    fn threshold(self, index: usize) -> usize {
        1 + index * (self.n_labels - 2) / (self.n_thresholds - 1).max(1)
    }

    /// Each row's answer to one task.
    pub fn answers(self, task: usize, rows: &Observations) -> Result<Vec<bool>> {
        let (label, threshold) =
            (task / 2 / self.n_thresholds, self.threshold(task / 2 % self.n_thresholds));
        let answer = |lo: usize, hi: usize| {
            if task.is_multiple_of(2) { lo > threshold } else { hi <= threshold }
        };
        let spans = rows.rows().map(|row| row.spans[label]);
        memory::collect(spans.map(|span| answer(span.lo.into(), span.hi.into())))
    }

    /// Learns every task. Where all ranks are known, a threshold's second task is the opposite of
    /// its first, and `opposite` may spare its fit. Runs in the caller's thread pool.
    pub fn fit<C: Send>(
        self,
        rows: &Observations,
        runtime: &Runtime,
        learn: impl Fn(&[bool]) -> Result<C> + Sync,
        opposite: impl Fn(&C) -> Option<C> + Sync,
    ) -> Result<Vec<Answer<C>>> {
        let fit = |answers: &[bool]| {
            runtime.check()?;
            match answers.iter().all(|&answer| answer == answers[0]) {
                true => Ok(Answer::Always(answers[0])),
                false => learn(answers).map(Answer::Learned),
            }
        };
        let thresholds = (0..self.count()).into_par_iter().step_by(2).map(|task| {
            let (lo_above, hi_within) = (self.answers(task, rows)?, self.answers(task + 1, rows)?);
            let first = fit(&lo_above)?;
            let is_opposite = lo_above.iter().zip(&hi_within).all(|(a, b)| a != b);
            let spared = match &first {
                Answer::Learned(classifier) if is_opposite => opposite(classifier),
                _ => None,
            };
            Ok([first, spared.map(Answer::Learned).map_or_else(|| fit(&hi_within), Ok)?])
        });
        Ok(thresholds.collect::<Result<Vec<_>>>()?.into_flattened())
    }

    /// Calls `visit(t, P(lo > t), P(hi <= t))` for each t from 1 to K - 1.
    fn for_each_threshold(
        self,
        label: usize,
        probabilities: &[f64],
        mut visit: impl FnMut(usize, f64, f64),
    ) {
        let (known, _) = probabilities[2 * label * self.n_thresholds..].as_chunks::<2>();
        visit(1, known[0][0], known[0][1]);
        for index in 1..self.n_thresholds {
            let (from, to) = (self.threshold(index - 1), self.threshold(index));
            for t in from + 1..=to {
                let share = (t - from) as f64 / (to - from) as f64;
                let between =
                    |end: usize| (1.0 - share) * known[index - 1][end] + share * known[index][end];
                visit(t, between(0), between(1));
            }
        }
    }

    /// The expected middle of each label's interval.
    fn positions(self, probabilities: &[f64]) -> impl Iterator<Item = f64> {
        (0..self.n_labels).map(move |label| {
            let mut ends = 1.0 + self.n_labels as f64;
            self.for_each_threshold(label, probabilities, |_, lo_above, hi_within| {
                ends += lo_above - hi_within
            });
            ends / 2.0
        })
    }

    /// Turns the probability of a yes to each task into costs and pairwise probabilities.
    pub fn fill(
        self,
        probabilities: &[f64],
        slope: f64,
        need: Need,
        positions: &mut Vec<f64>,
        forecast: &mut Forecast,
    ) {
        positions.clear();
        positions.extend(self.positions(probabilities));
        forecast.pairwise.fill(|a, b| sigmoid(slope * (positions[b] - positions[a])));
        if !need.ranks() {
            return;
        }
        forecast.costs.start(self.n_labels);
        for label in 0..self.n_labels {
            let mut before = (1.0, 0.0);
            self.for_each_threshold(label, probabilities, |t, lo_above, hi_within| {
                forecast.costs.add_ends(label, (t, before.0 - lo_above), (t, hi_within - before.1));
                before = (lo_above, hi_within);
            });
            forecast.costs.add_ends(
                label,
                (self.n_labels, before.0),
                (self.n_labels, 1.0 - before.1),
            );
        }
        forecast.costs.finish(self.loss);
        forecast.rank_by = RankBy::Costs(self.tie_break);
    }

    /// The [slope](Self::fit_slope) on evenly spread training rows, given the `probabilities` of a
    /// point. Runs in the caller's thread pool.
    pub fn calibrate(
        self,
        training: &Training,
        probabilities: impl FnMut(&[f64]) -> Result<Vec<f64>>,
    ) -> Result<f64> {
        let n_rows = training.n_rows();
        let spread = Vec::from_iter((0..n_rows).step_by(n_rows.div_ceil(SLOPE_ROWS)));
        let sample = training.select(&spread)?;
        let probabilities = sample.points.rows().map(probabilities);
        self.fit_slope(&sample.observations, sample.weights.as_deref(), probabilities)
    }

    /// The log-odds of winning that one rank of lead is worth, by maximum likelihood with a weak
    /// prior, given each row's probabilities. Runs in the caller's thread pool.
    pub fn fit_slope<P: AsRef<[f64]>>(
        self,
        rows: &Observations,
        weights: Option<&[f64]>,
        probabilities: impl Iterator<Item = Result<P>>,
    ) -> Result<f64> {
        let pairs = PairList::new(rows, 64, 0)?;
        let mut leads = memory::with_capacity(pairs.count())?;
        for (row, probabilities) in probabilities.enumerate() {
            let positions = Vec::from_iter(self.positions(probabilities?.as_ref()));
            let weight = weights.map_or(1.0, |weights| weights[row]);
            leads.extend(pairs.of(row).iter().map(|&[winner, loser]| {
                (weight, positions[usize::from(loser)] - positions[usize::from(winner)])
            }));
        }
        let (mut low, mut high) = (1e-3_f64, 1e2_f64);
        for _ in 0..16 {
            let slope = (low * high).sqrt();
            let pull: f64 =
                leads.iter().map(|(weight, lead)| weight * lead * sigmoid(-slope * lead)).sum();
            *(if pull > 0.1 * slope { &mut low } else { &mut high }) = slope;
        }
        Ok(low)
    }
}
