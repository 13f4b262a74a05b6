//! Labelwise decomposition with one ordinal model for each label.
//!
//! Training "rank <= t" on the rows that decide it would be biased: with gaps, "rank <= 1" is never
//! known to be true. So each label's model answers "lo > t" and "hi <= t" about its interval, which
//! every row decides. Those tails give the expected generalized loss of each rank.

use borsh::{BorshDeserialize, BorshSerialize};
use rayon::prelude::*;

use super::logistic::{self, Example};
use super::{PairList, Scorer, ScorerSpace};
use crate::data::{Matrix, Observations};
use crate::evidence::{Evidence, Need, Pairwise, sigmoid};
use crate::training::Training;
use crate::{Loss, Options, Result, Runtime, TieBreak, stored};

/// With more ranks, the tails between evenly spread thresholds are interpolated.
const MAX_THRESHOLDS: usize = 24;
/// The log-odds that stand for an answer that never varies.
const CERTAIN: f64 = 40.0;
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
        fill_from_positions(positions, slope, &mut evidence.pairwise);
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

    /// The rows on which to call [`fit_slope`].
    pub fn slope_rows(n_rows: usize) -> Vec<usize> {
        (0..n_rows).step_by(n_rows.div_ceil(SLOPE_ROWS)).collect()
    }
}

fn fill_from_positions(positions: &[f64], slope: f64, pairwise: &mut Pairwise) {
    pairwise.fill(|a, b| sigmoid(slope * (positions[b] - positions[a])));
}

/// The log-odds of winning that one rank of lead is worth, by maximum likelihood with a weak prior.
pub(crate) fn fit_slope(rows: &Observations, positions: &Matrix) -> f64 {
    let pairs = PairList::new(rows, 64, 0);
    let leads = positions.rows().enumerate().flat_map(|(row, positions)| {
        pairs
            .of(row)
            .iter()
            .map(|&[winner, loser]| positions[usize::from(loser)] - positions[usize::from(winner)])
    });
    let leads: Vec<f64> = leads.collect();
    let (mut low, mut high) = (1e-3_f64, 1e2_f64);
    for _ in 0..16 {
        let slope = (low * high).sqrt();
        let pull: f64 = leads.iter().map(|lead| lead * sigmoid(-slope * lead)).sum();
        *(if pull > 0.1 * slope { &mut low } else { &mut high }) = slope;
    }
    low
}

/// The ordinal models with logistic regression as their base learner.
#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct Ordinal {
    questions: Questions,
    log_odds: Scorer,
    slope: f64,
}

impl Ordinal {
    /// Runs in the caller's thread pool.
    pub fn fit(
        training: &Training,
        penalty: f64,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Self> {
        let questions = Questions::new(training.n_labels(), options);
        let design = logistic::linear_design(training, questions.count(), runtime)?;
        let fit = |answers: &[bool]| {
            if answers.iter().all(|&answer| answer == answers[0]) {
                let intercept = if answers[0] { CERTAIN } else { -CERTAIN };
                return Ok(std::iter::repeat_n(0.0, design.width() - 1)
                    .chain([intercept])
                    .collect());
            }
            let examples: Vec<Example> = answers.iter().copied().enumerate().collect();
            logistic::fit(&design, training, &examples, penalty, runtime)
        };
        let fits = (0..questions.count()).into_par_iter().step_by(2).map(|question| {
            let [lo_above, hi_within] =
                [question, question + 1].map(|at| questions.answers(at, &training.observations));
            let first = fit(&lo_above)?;
            // Where all ranks are known, the second question is the first one's opposite.
            let is_opposite = lo_above.iter().zip(&hi_within).all(|(a, b)| a != b);
            let second =
                if is_opposite { first.iter().map(|x| -x).collect() } else { fit(&hi_within)? };
            Ok([first, second].concat())
        });
        let coefficients = fits.collect::<Result<Vec<_>>>()?.concat();
        let mut model = Self { questions, log_odds: design.into_scorer(&coefficients), slope: 0.0 };

        let sample = training.select(&Questions::slope_rows(training.n_rows()));
        let (mut space, mut positions) = (ScorerSpace::default(), Vec::new());
        for point in sample.points.rows() {
            positions.extend(questions.positions(model.probabilities(point, &mut space)));
        }
        model.slope = fit_slope(&sample.observations, &Matrix::new(training.n_labels(), positions));
        Ok(model)
    }

    fn probabilities<'a>(&self, point: &[f64], space: &'a mut ScorerSpace) -> &'a [f64] {
        let outputs = self.log_odds.outputs(point, space);
        outputs.iter_mut().for_each(|output| *output = sigmoid(*output));
        outputs
    }

    pub fn run(
        &self,
        point: &[f64],
        need: Need,
        space: &mut ScorerSpace,
        positions: &mut Vec<f64>,
        evidence: &mut Evidence,
    ) {
        self.questions.decode(
            self.probabilities(point, space),
            self.slope,
            need,
            positions,
            evidence,
        );
    }

    pub fn is_intact(&self, width: usize, n_labels: usize) -> bool {
        self.questions.n_labels == n_labels
            && self.questions.n_thresholds == (n_labels - 1).min(MAX_THRESHOLDS)
            && self.log_odds.is_intact(width, self.questions.count())
    }
}
