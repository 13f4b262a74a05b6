//! What each label is expected to yield and to cost, and how their outcomes vary together.

use std::sync::Arc;

use crate::data::Direction;
use crate::features::ScoreScale;
use crate::forecast::{Correlations, GainDraws, Need, Pairwise};

/// The most draws that stand for one query's distribution, but for the baseline's.
pub(crate) const MAX_DRAWS: usize = 512;
/// A vote on all pairs of labels takes fewer draws where it would take more comparisons than this.
const MAX_COMPARISONS: usize = 1 << 23;
const MIN_VOTING_DRAWS: usize = 16;

/// A distribution of the labels' scores, in the user's units. It is empty for a model that learned
/// only the order.
#[derive(Default)]
pub(crate) struct Outcomes {
    /// Its mean: each label's expected score.
    pub scores: Vec<f64>,
    /// Each label's expected cost, if costs were learned.
    pub costs: Vec<f64>,
    /// A sample of it: rows with a score for every label, within the range of the training scores.
    /// A model's draws have exactly its mean, except under a cutoff, where each stays a time
    /// below it or PAR10.
    pub draws: Vec<f64>,
    /// One for each draw. They are positive and sum to 1.
    pub weights: Vec<f64>,
    /// Between each two labels, if a member models them.
    pub correlations: Option<Arc<Correlations>>,
}

impl Outcomes {
    /// The most draws to make for a need.
    pub fn most_draws(need: Need, n_labels: usize) -> usize {
        match need {
            Need::Ranks => 0,
            Need::Draws => MAX_DRAWS,
            _ => (MAX_COMPARISONS / n_labels.pow(2)).clamp(MIN_VOTING_DRAWS, MAX_DRAWS),
        }
    }

    /// Sets the expected scores, and forgets the draws.
    pub fn start(&mut self, scores: impl IntoIterator<Item = f64>) {
        self.scores.clear();
        self.scores.extend(scores);
        self.draws.clear();
        self.weights.clear();
    }

    pub fn add_draw(&mut self, weight: f64, scores: impl IntoIterator<Item = f64>) {
        self.weights.push(weight);
        self.draws.extend(scores);
    }

    /// Each draw's weight and scores.
    pub fn draws(&self) -> impl Iterator<Item = (f64, &[f64])> + Clone {
        self.weights.iter().copied().zip(self.draws.chunks_exact(self.scores.len().max(1)))
    }

    /// The draws with more as better. Without any, the expected scores are the only one.
    pub fn gains(&self, direction: Direction) -> GainDraws {
        let (weights, draws) = match self.weights.is_empty() {
            true => (&[1.0][..], &self.scores),
            false => (&self.weights[..], &self.draws),
        };
        let (n_labels, sign) = (self.scores.len(), direction.sign());
        let mut gains =
            GainDraws::new(n_labels, weights, |draw, label| sign * draws[draw * n_labels + label]);
        gains.correlations.clone_from(&self.correlations);
        gains
    }

    /// How often each label beats each other in the draws, which count as `n_votes` rows, beside
    /// half a win for either side.
    pub fn vote(&self, direction: Direction, n_votes: f64, pairwise: &mut Pairwise) {
        let (n_labels, sign) = (pairwise.n_labels(), direction.sign());
        let wins = pairwise.0.values_mut();
        wins.fill(0.5);
        for (weight, draw) in self.draws() {
            let votes = weight * n_votes;
            for (wins, own) in wins.chunks_exact_mut(n_labels).zip(draw) {
                for (wins, other) in wins.iter_mut().zip(draw) {
                    *wins += if sign * own > sign * other { votes } else { 0.0 };
                }
            }
        }
        for (a, b) in (0..n_labels).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let share = wins[a * n_labels + b] / (wins[a * n_labels + b] + wins[b * n_labels + a]);
            (wins[a * n_labels + b], wins[b * n_labels + a]) = (share, 1.0 - share);
        }
    }

    /// Gives each label the distribution that it has in `other`. Its draws keep their order, and so the
    /// labels vary together as before. Of equal draws, that of the greater row counts as greater.
    pub fn take_margins_of(&mut self, other: &Self) {
        let n_labels = self.scores.len();
        let sums = Vec::from_iter(self.draws().map(|it| it.1.iter().sum::<f64>()));
        let mut order = Vec::from_iter(0..sums.len());
        for label in 0..n_labels {
            let mut margin = Vec::from_iter(other.draws().map(|it| (it.1[label], it.0)));
            margin.sort_by(|a, b| a.0.total_cmp(&b.0));
            let own = |at: usize| self.draws[at * n_labels + label];
            order.sort_by(|&a, &b| {
                own(a).total_cmp(&own(b)).then(sums[a].total_cmp(&sums[b])).then(a.cmp(&b))
            });
            let (mut below, mut passed, mut next) = (0.0, 0.0, 0);
            for &at in &order {
                let middle = below + self.weights[at] / 2.0;
                below += self.weights[at];
                while next + 1 < margin.len() && passed + margin[next].1 < middle {
                    passed += margin[next].1;
                    next += 1;
                }
                self.draws[at * n_labels + label] = margin[next].0;
            }
        }
    }

    /// Gives the draws the expected scores as their mean, by moving each label's draws a share of the
    /// way to one end of the range. They keep their order, and so their correlations.
    pub fn center_draws(&mut self, scale: &ScoreScale) {
        let Self { scores, draws, weights, .. } = self;
        for (label, &target) in scores.iter().enumerate() {
            let cells = draws[label..].iter().step_by(scores.len());
            let mean: f64 = cells.zip(weights.iter()).map(|(score, weight)| score * weight).sum();
            let end = if target > mean { scale.high } else { scale.low };
            let share = if end == mean { 0.0 } else { (target - mean) / (end - mean) };
            let cells = draws[label..].iter_mut().step_by(scores.len());
            cells.for_each(|score| *score = scale.bound(*score + share * (end - *score)));
        }
    }
}
