//! The measures of one prediction against one row, as docs/evaluation.md defines them.

use super::decision_row::RowOutcome;
use super::measures::Measure;
use crate::data::{Dataset, Direction, Observation, Order, Scores, par10};
use crate::fit::{Confidence, determines_best, determines_ranks};

/// Each label's score in a row, signed so that more is better; `None` where it is not known.
///
/// A label that the truth observes without a score has failed. It gets PAR10 if there is a cutoff,
/// and else the row's worst score, the best that it can have done.
pub(super) fn gains<'a>(
    truth: Observation<'a>,
    scores: &'a Scores,
    row: usize,
) -> impl Fn(usize) -> Option<f64> + 'a {
    let failure = scores.cutoff().map(|cutoff| -par10(cutoff));
    let (sign, scores) = (scores.direction().sign(), scores.row(row));
    let known = move |score: &f64| (!score.is_nan()).then_some(sign * score);
    let worst = failure.or_else(|| scores.iter().filter_map(known).reduce(f64::min));
    move |label| known(&scores[label]).or_else(|| worst.filter(|_| truth.observes(label)))
}

/// The time that a method spends on a row's features before its first run. The default is none.
#[derive(Clone, Copy, Default)]
pub(super) struct Charge {
    seconds: f64,
    cutoff: Option<f64>,
}

impl Charge {
    pub fn new(data: &Dataset, row: usize, uses_features: bool) -> Self {
        let times = data.scores().filter(|it| it.direction() == Direction::LowerIsBetter);
        let charged = times.zip(data.feature_seconds()).filter(|_| uses_features);
        charged.map_or_else(Self::default, |(times, seconds)| Self {
            seconds: seconds[row],
            cutoff: times.cutoff(),
        })
    }

    /// A run that no longer ends within the cutoff fails.
    pub fn apply(self, gain: f64) -> f64 {
        match self.cutoff {
            Some(cutoff) if -gain >= cutoff => gain,
            Some(cutoff) if self.seconds - gain >= cutoff => -par10(cutoff),
            _ => gain - self.seconds,
        }
    }
}

/// A prediction beside the truth, restricted to the labels that the truth observes.
pub(super) struct Comparison<'a> {
    truth: Observation<'a>,
    /// The observed labels, in predicted order.
    order: Vec<usize>,
    pick: usize,
    n_pairs: usize,
    n_wrong: usize,
    /// For each number of picks, the best gain among them, and the sign that made scores gains.
    best_gains: Vec<f64>,
    score_sign: f64,
    true_scores: &'a [f64],
    confidence: Option<&'a Confidence>,
    expected: Option<&'a RowOutcome>,
    charge: Charge,
    /// Each label's chance of being best.
    pub first: Option<&'a [f64]>,
    /// The prediction with its ties.
    pub tied: Option<&'a [u16]>,
}

impl<'a> Comparison<'a> {
    pub fn new(
        truth: Observation<'a>,
        scores: Option<(&'a Scores, usize)>,
        ranks: &[u16],
        confidence: Option<&'a Confidence>,
    ) -> Self {
        let mut order = Order::from_ranks(ranks).0;
        let (mut best_gains, mut score_sign) = (Vec::new(), 1.0);
        if let Some((scores, row)) = scores {
            score_sign = scores.direction().sign();
            for gain in order.iter().copied().filter_map(gains(truth, scores, row)) {
                best_gains.push(best_gains.last().map_or(gain, |&best| gain.max(best)));
            }
        }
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
            best_gains,
            score_sign,
            true_scores: scores.map_or(&[], |(scores, row)| scores.row(row)),
            confidence,
            expected: None,
            charge: Charge::default(),
            first: None,
            tied: None,
        }
    }

    /// Adds what the method expected of the scores, and what its picks must pay.
    pub fn with_outcome(self, expected: Option<&'a RowOutcome>, charge: Charge) -> Self {
        Self { expected, charge, ..self }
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
    pub fn value(&self, measure: Measure) -> Option<f64> {
        let best_of = |picks: usize| {
            Some(self.charge.apply(*self.best_gains[..picks.min(self.best_gains.len())].last()?))
        };
        let score_intervals = || self.expected?.score_intervals.as_ref();
        let (truth, n_labels) = (self.truth, self.truth.n_labels() as f64);
        match measure {
            Measure::MeanScore(k) => Some(self.score_sign * best_of(k)?),
            Measure::Regret(k) => Some(self.best_gains.last()? - best_of(k)?),
            Measure::OracleScore => Some(self.score_sign * self.best_gains.last()?),
            // Derived from the mean regrets.
            Measure::GapClosed(_) => None,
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
