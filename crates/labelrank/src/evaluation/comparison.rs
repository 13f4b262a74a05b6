//! The measures of one prediction against one row, as docs/evaluation.md defines them.

use super::decision_row::RowOutcome;
use super::estimate::Value;
use super::measures::Measure;
use super::picks::Picks;
use crate::data::{Observation, Order};
use crate::fit::{Confidence, determines_best, determines_ranks};

/// A prediction beside the truth, restricted to the labels that the truth observes.
pub(super) struct Comparison<'a> {
    truth: Observation<'a>,
    /// The observed labels, in predicted order.
    order: Vec<usize>,
    pick: usize,
    n_pairs: usize,
    n_wrong: usize,
    confidence: Option<&'a Confidence>,
    /// If the row has scores.
    pub picks: Option<Picks<'a>>,
    pub true_scores: &'a [f64],
    /// What the method expected of them.
    pub expected: Option<&'a RowOutcome>,
    /// Each label's chance of being best.
    pub first: Option<&'a [f64]>,
    /// The prediction with its ties.
    pub tied: Option<&'a [u16]>,
}

impl<'a> Comparison<'a> {
    pub fn new(truth: Observation<'a>, ranks: &[u16], confidence: Option<&'a Confidence>) -> Self {
        let mut order = Order::from_ranks(ranks).0;
        let pick = order[0];
        order.retain(|&label| truth.observes(label));
        let wrong = |(place, &label): (usize, &usize)| {
            order[..place].iter().filter(|&&above| truth.beats(label, above)).count()
        };
        let n_wrong = order.iter().enumerate().map(wrong).sum();
        Self {
            truth,
            order,
            pick,
            n_pairs: truth.n_pairs(),
            n_wrong,
            confidence,
            picks: None,
            true_scores: &[],
            expected: None,
            first: None,
            tied: None,
        }
    }

    /// The mean of a term of each label that has a score.
    fn mean_over_scores(&self, term: impl Fn(usize, f64) -> f64) -> Option<f64> {
        let known = || self.true_scores.iter().enumerate().filter(|(_, score)| !score.is_nan());
        let (sum, count) =
            (known().map(|(label, &it)| term(label, it)).sum::<f64>(), known().count());
        (count > 0).then(|| sum / count as f64)
    }

    /// (true mid-rank, predicted rank) of each observed label; none if the row states no preference.
    pub fn rank_pairs(&self) -> impl Iterator<Item = (f64, f64)> {
        let middle = (self.order.len() + 1) as f64 / 2.0;
        let ranked = self.order.iter().zip(1..).filter(|_| self.n_pairs > 0);
        ranked
            .map(move |(&label, rank)| (middle - self.truth.net_wins(label) / 2.0, f64::from(rank)))
    }

    /// `None` if the row does not count for the measure.
    pub fn value(&self, measure: Measure) -> Option<Value> {
        match measure {
            // The last is derived from the mean regrets.
            Measure::MeanScore(_)
            | Measure::Regret(_)
            | Measure::OracleScore
            | Measure::GapClosed(_) => self.picks.as_ref()?.value(measure),
            _ => self.number(measure).map(Value::exact),
        }
    }

    /// The same for a measure that is never estimated.
    pub fn number(&self, measure: Measure) -> Option<f64> {
        let score_intervals = || self.expected?.score_intervals.as_ref();
        let (truth, n_labels) = (self.truth, self.truth.n_labels() as f64);
        match measure {
            Measure::ScoreError => {
                let expected = &self.expected?.scores;
                self.mean_over_scores(|label, score| (expected[label] - score).abs())
            }
            Measure::ScoreCoverage => {
                let ends = score_intervals()?;
                self.mean_over_scores(|it, score| {
                    f64::from((ends[it][0]..=ends[it][1]).contains(&score))
                })
            }
            Measure::ScoreIntervalWidth => {
                let ends = score_intervals()?;
                self.mean_over_scores(|label, _| ends[label][1] - ends[label][0])
            }
            Measure::TauX => super::tau_x::of_row(truth, self.tied?),
            Measure::LogLoss => super::log_loss::of_row(truth, self.first?),
            Measure::UnobservedPickRate => {
                (!self.order.is_empty()).then(|| f64::from(!truth.observes(self.pick)))
            }
            Measure::ShortlistSize => Some(self.confidence?.shortlist.len() as f64),
            Measure::IntervalWidth => Some(
                self.confidence?.intervals.iter().map(|ranks| ranks.len()).sum::<usize>() as f64
                    / n_labels,
            ),
            Measure::ShortlistCoverage => {
                let shortlist =
                    &self.confidence.filter(|_| determines_best(truth.shape()))?.shortlist;
                Some(f64::from(shortlist.iter().any(|&label| truth.spans[label].lo == 1)))
            }
            Measure::IntervalCoverage => {
                let intervals =
                    self.confidence.filter(|_| determines_ranks(truth.shape()))?.intervals.iter();
                let covered = intervals
                    .zip(truth.spans)
                    .filter(|(ranks, span)| *ranks.start() <= span.hi && span.lo <= *ranks.end());
                Some(covered.count() as f64 / n_labels)
            }
            _ => (self.n_pairs > 0).then(|| self.rank_value(measure)),
        }
    }

    fn rank_value(&self, measure: Measure) -> f64 {
        let count = self.order.len();
        let sum = |term: &dyn Fn(f64, f64) -> f64| {
            self.rank_pairs().map(|(truth, rank)| term(truth, rank)).sum::<f64>()
        };
        let first_best =
            || self.order.iter().take_while(|&&label| self.truth.spans[label].lo != 1).count() + 1;
        match measure {
            Measure::KendallTau => 1.0 - 2.0 * self.n_wrong as f64 / self.n_pairs as f64,
            Measure::FootruleDistance => sum(&|truth, rank| (truth - rank).abs()),
            Measure::Footrule => (1.0
                - 2.0 * self.rank_value(Measure::FootruleDistance) / (count * count / 2) as f64)
                .max(-1.0),
            Measure::SpearmanDistance => sum(&|truth, rank| (truth - rank).powi(2)),
            Measure::SpearmanRho => {
                let middle = (count + 1) as f64 / 2.0;
                let spreads = sum(&|truth, _| (truth - middle).powi(2))
                    * sum(&|_, rank| (rank - middle).powi(2));
                sum(&|truth, rank| (truth - middle) * (rank - middle)) / spreads.sqrt()
            }
            Measure::ReciprocalRank => (first_best() as f64).recip(),
            Measure::HitRate(k) => f64::from(first_best() <= k),
            Measure::Ndcg => {
                let discounted = |gains: &[usize]| {
                    gains
                        .iter()
                        .zip(2..)
                        .map(|(&gain, at)| gain as f64 / f64::from(at).log2())
                        .sum::<f64>()
                };
                let mut gains: Vec<usize> =
                    self.order.iter().map(|&label| self.truth.n_beaten(label)).collect();
                let achieved = discounted(&gains);
                gains.sort_unstable_by(|a, b| b.cmp(a));
                achieved / discounted(&gains)
            }
            Measure::KendallDistance => self.n_wrong as f64,
            _ => unreachable!("{measure:?} is no measure of ranks"),
        }
    }
}
