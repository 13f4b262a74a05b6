//! The binary questions of labelwise decomposition, and how their answers become a ranking.
//!
//! Training "rank <= t" on the rows that decide it would be biased: with gaps, "rank <= 1" is never
//! known to be true. So each label's model answers "lo > t" and "hi <= t" about its interval, which
//! every row decides. Those tails give the expected generalized loss of each rank.

use borsh::{BorshDeserialize, BorshSerialize};
use rayon::prelude::*;

use super::PairList;
use crate::data::Observations;
use crate::evidence::{Evidence, Need, sigmoid};
use crate::{Loss, Options, Result, Runtime, TieBreak, stored};

/// With more ranks, the tails between evenly spread thresholds are interpolated.
const MAX_THRESHOLDS: usize = 24;
/// The rows on which the pairwise probabilities are calibrated.
const SLOPE_ROWS: usize = 2_000;

/// The binary questions: for each label and threshold, "lo > t" and then "hi <= t".
#[derive(Clone, Copy, BorshSerialize, BorshDeserialize)]
pub(crate) struct Questions {
    n_labels: usize,
    n_thresholds: usize,
    #[borsh(serialize_with = "stored::write", deserialize_with = "stored::read")]
    loss: Loss,
    #[borsh(serialize_with = "stored::write", deserialize_with = "stored::read")]
    tie_break: TieBreak,
}

impl Questions {
    pub fn new(n_labels: usize, options: &Options) -> Self {
        let n_thresholds = (n_labels - 1).min(MAX_THRESHOLDS);
        Self { n_labels, n_thresholds, loss: options.loss, tie_break: options.tie_break }
    }

    pub fn count(self) -> usize {
        2 * self.n_labels * self.n_thresholds
    }

    fn threshold(self, index: usize) -> usize {
        1 + index * (self.n_labels - 2) / (self.n_thresholds - 1).max(1)
    }

    /// Each row's answer to one question.
    pub fn answers(self, question: usize, rows: &Observations) -> Vec<bool> {
        let (label, threshold) =
            (question / 2 / self.n_thresholds, self.threshold(question / 2 % self.n_thresholds));
        let answer = |lo: usize, hi: usize| {
            if question.is_multiple_of(2) { lo > threshold } else { hi <= threshold }
        };
        rows.rows()
            .map(|row| answer(row.spans[label].lo.into(), row.spans[label].hi.into()))
            .collect()
    }

    /// Calls `visit(t, P(lo > t), P(hi <= t))` for each t from 1 to K - 1.
    fn for_each_tail(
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
    pub fn positions(self, probabilities: &[f64]) -> impl Iterator<Item = f64> {
        (0..self.n_labels).map(move |label| {
            let mut ends = 1.0 + self.n_labels as f64;
            self.for_each_tail(label, probabilities, |_, lo_above, hi_within| {
                ends += lo_above - hi_within
            });
            ends / 2.0
        })
    }

    /// Turns the probability of a yes to each question into costs, pairwise probabilities and ranks.
    pub fn decode(
        self,
        probabilities: &[f64],
        slope: f64,
        need: Need,
        positions: &mut Vec<f64>,
        evidence: &mut Evidence,
    ) {
        positions.clear();
        positions.extend(self.positions(probabilities));
        evidence.pairwise.fill(|a, b| sigmoid(slope * (positions[b] - positions[a])));
        if !need.ranks() {
            return;
        }
        evidence.costs.start(self.n_labels);
        for label in 0..self.n_labels {
            let mut before = (1.0, 0.0);
            self.for_each_tail(label, probabilities, |t, lo_above, hi_within| {
                evidence.costs.add_ends(label, (t, before.0 - lo_above), (t, hi_within - before.1));
                before = (lo_above, hi_within);
            });
            evidence.costs.add_ends(
                label,
                (self.n_labels, before.0),
                (self.n_labels, 1.0 - before.1),
            );
        }
        evidence.costs.finish(self.loss);
        evidence.assign(self.tie_break);
    }

    /// What `read` takes from each decoded row, given the row's `probabilities`.
    pub fn decode_rows<T: Send, P: AsRef<[f64]>>(
        self,
        n_rows: usize,
        probabilities: impl Fn(usize) -> Result<P> + Sync,
        slope: f64,
        runtime: &Runtime,
        read: impl Fn(&Evidence) -> T + Sync,
    ) -> Result<Vec<T>> {
        let buffers = || (Evidence::new(self.n_labels), Vec::new());
        runtime.install(|| {
            let rows =
                (0..n_rows).into_par_iter().map_init(buffers, |(evidence, positions), row| {
                    runtime.check()?;
                    self.decode(
                        probabilities(row)?.as_ref(),
                        slope,
                        Need::Both,
                        positions,
                        evidence,
                    );
                    Ok(read(evidence))
                });
            rows.collect()
        })
    }

    /// The rows on which to call [`fit_slope`](Self::fit_slope).
    pub fn slope_rows(n_rows: usize) -> Vec<usize> {
        (0..n_rows).step_by(n_rows.div_ceil(SLOPE_ROWS)).collect()
    }

    /// The log-odds of winning that one rank of lead is worth, by maximum likelihood with a weak
    /// prior, given each row's [`positions`](Self::positions). Runs in the caller's thread pool.
    pub fn fit_slope(self, rows: &Observations, weights: Option<&[f64]>, positions: &[f64]) -> f64 {
        let pairs = PairList::new(rows, 64, 0);
        let leads =
            positions.chunks_exact(self.n_labels).enumerate().flat_map(|(row, positions)| {
                let weight = weights.map_or(1.0, |weights| weights[row]);
                pairs.of(row).iter().map(move |&[winner, loser]| {
                    (weight, positions[usize::from(loser)] - positions[usize::from(winner)])
                })
            });
        let leads: Vec<(f64, f64)> = leads.collect();
        let (mut low, mut high) = (1e-3_f64, 1e2_f64);
        for _ in 0..16 {
            let slope = (low * high).sqrt();
            let pull: f64 =
                leads.iter().map(|(weight, lead)| weight * lead * sigmoid(-slope * lead)).sum();
            *(if pull > 0.1 * slope { &mut low } else { &mut high }) = slope;
        }
        low
    }

    pub fn is_intact(self, n_labels: usize) -> bool {
        self.n_labels == n_labels && self.n_thresholds == (n_labels - 1).min(MAX_THRESHOLDS)
    }
}
