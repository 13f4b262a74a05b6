//! Every measure's name, direction and unit. docs/evaluation.md defines them.

use crate::base::{Error, Result};
use crate::data::Direction;

/// Curves go up to this many picks.
const CURVE_PICKS: usize = 20;

/// Something that is measured of predictions. A number is how many of the first labels are picked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Measure {
    /// The share of ordered pairs that are right, less the share that are wrong.
    KendallTau,
    /// The ordered pairs that are reversed.
    KendallDistance,
    /// The footrule distance, scaled to a correlation.
    Footrule,
    /// The sum of absolute rank differences.
    FootruleDistance,
    /// The correlation of predicted and true ranks.
    SpearmanRho,
    /// The sum of squared rank differences.
    SpearmanDistance,
    /// One over the rank of the first truly best label.
    ReciprocalRank,
    /// Normalized discounted cumulative gain.
    Ndcg,
    /// Whether a truly best label is among the picks.
    HitRate(usize),
    /// The best score among the picks.
    MeanScore(usize),
    /// How far the picks' best score is from the row's.
    Regret(usize),
    /// The share of the regret of `constant-score` that is saved.
    GapClosed(usize),
    /// The row's best score.
    OracleScore,
    /// Whether the row does not observe the first pick.
    UnobservedPickRate,
    /// Whether the shortlist holds a truly best label.
    ShortlistCoverage,
    /// The labels on the shortlist.
    ShortlistSize,
    /// The share of labels whose interval holds their true rank.
    IntervalCoverage,
    /// The ranks in an interval.
    IntervalWidth,
    /// The mean distance between a row's expected and true scores.
    ScoreError,
    /// The share of a row's scores that their intervals hold.
    ScoreCoverage,
    /// The mean width of those intervals.
    ScoreIntervalWidth,
    /// The score that a decision reaches.
    DecisionScore,
    /// The cost of a decision's pick.
    DecisionCost,
    /// How far a decision's score is from the row's best, both net of any weighted cost.
    DecisionRegret,
    /// The share of the best fixed label's regret that a decision saves.
    DecisionGap,
    /// Minus the logarithm of the chance that was given to a truly best label.
    LogLoss,
    /// Emond and Mason's correlation of rankings with ties.
    TauX,
}

/// Which values of a measure are good.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// More is better.
    High,
    /// Less is better.
    Low,
    /// The measure only describes.
    Neither,
}

/// What a measure's values are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Unit {
    /// A pure number whose best value is 1, such as a correlation.
    Coefficient,
    /// A part of a whole, to be shown as a percentage.
    Share,
    /// A number of labels, pairs, ranks or nats.
    Count,
    /// The unit of the data's scores.
    Score,
    /// The unit of the data's costs.
    Cost,
}

struct Facts {
    stem: &'static str,
    title: &'static str,
    /// `None` if it is that of the scores.
    goal: Option<Goal>,
    unit: Unit,
    /// The values that a mean can take.
    range: (f64, f64),
}

pub(super) fn check_picks(top: &[usize]) -> Result<()> {
    if top.contains(&0) { Err(Error::option("top", "must be at least 1")) } else { Ok(()) }
}

impl Measure {
    #[rustfmt::skip]
    fn facts(self) -> Facts {
        use Unit::{Coefficient, Cost, Count, Score, Share};
        let [high, low, neither] = [Goal::High, Goal::Low, Goal::Neither].map(Some);
        let (signed, fraction, up_to_1) = ((-1.0, 1.0), (0.0, 1.0), (f64::MIN, 1.0));
        let (from_0, any) = ((0.0, f64::MAX), (f64::MIN, f64::MAX));
        let (stem, title, goal, unit, range) = match self {
            Self::KendallTau => ("kendall_tau", "Kendall tau", high, Coefficient, signed),
            Self::KendallDistance => ("kendall_distance", "Kendall distance", low, Count, from_0),
            Self::Footrule => ("footrule", "Footrule correlation", high, Coefficient, signed),
            Self::FootruleDistance =>
                ("footrule_distance", "Footrule distance", low, Count, from_0),
            Self::SpearmanRho => ("spearman_rho", "Spearman rho", high, Coefficient, signed),
            Self::SpearmanDistance =>
                ("spearman_distance", "Spearman distance", low, Count, from_0),
            Self::ReciprocalRank =>
                ("reciprocal_rank", "Reciprocal rank", high, Coefficient, fraction),
            Self::TauX => ("tau_x", "Tau-x", high, Coefficient, signed),
            Self::LogLoss => ("log_loss", "Log loss", low, Count, from_0),
            Self::Ndcg => ("ndcg", "NDCG", high, Coefficient, fraction),
            Self::HitRate(_) => ("hit_rate", "Hit rate", high, Share, fraction),
            Self::MeanScore(_) => ("mean_score", "Mean score", None, Score, any),
            Self::Regret(_) => ("regret", "Regret", low, Score, from_0),
            Self::GapClosed(_) => ("gap_closed", "Gap closed", high, Share, up_to_1),
            Self::OracleScore => ("oracle_score", "Best possible score", neither, Score, any),
            Self::UnobservedPickRate =>
                ("unobserved_pick_rate", "First pick not observed", neither, Share, fraction),
            Self::ShortlistCoverage =>
                ("shortlist_coverage", "Shortlist coverage", neither, Share, fraction),
            Self::ShortlistSize => ("shortlist_size", "Shortlist size", low, Count, from_0),
            Self::IntervalCoverage =>
                ("interval_coverage", "Interval coverage", neither, Share, fraction),
            Self::IntervalWidth => ("interval_width", "Interval width", low, Count, from_0),
            Self::ScoreError => ("score_error", "Score error", low, Score, from_0),
            Self::ScoreCoverage =>
                ("score_coverage", "Score interval coverage", neither, Share, fraction),
            Self::ScoreIntervalWidth =>
                ("score_interval_width", "Score interval width", low, Score, from_0),
            Self::DecisionScore => ("mean_score", "Mean score", None, Score, any),
            Self::DecisionCost => ("mean_cost", "Mean cost", low, Cost, from_0),
            Self::DecisionRegret => ("regret", "Regret", low, Score, from_0),
            Self::DecisionGap => ("gap_closed", "Gap closed", high, Share, up_to_1),
        };
        Facts { stem, title, goal, unit, range }
    }

    fn picks(self) -> Option<usize> {
        match self {
            Self::HitRate(k) | Self::MeanScore(k) | Self::Regret(k) | Self::GapClosed(k) => Some(k),
            _ => None,
        }
    }

    /// The name in JSON, such as `regret_at_3`.
    pub fn name(self) -> String {
        let stem = self.facts().stem;
        self.picks().map_or_else(|| stem.to_owned(), |k| format!("{stem}_at_{k}"))
    }

    /// The name for a reader, such as `Regret of 3 picks`.
    pub fn title(self) -> String {
        let title = self.facts().title;
        match self.picks() {
            None => title.to_owned(),
            Some(1) => format!("{title} of the first pick"),
            Some(k) => format!("{title} of {k} picks"),
        }
    }

    /// Which values are good, given the direction of the data's scores if it has any.
    pub fn goal(self, scores: Option<Direction>) -> Goal {
        let is_low = scores == Some(Direction::LowerIsBetter);
        self.facts().goal.unwrap_or(if is_low { Goal::Low } else { Goal::High })
    }

    /// What its values are.
    pub fn unit(self) -> Unit {
        self.facts().unit
    }

    /// Whether a summary compares it with the baseline's.
    pub fn is_headline(self) -> bool {
        matches!(self, Self::KendallTau | Self::TauX | Self::HitRate(_) | Self::Regret(_))
    }

    /// Whether it is what the picks come to, which a log can only estimate.
    pub(super) fn is_of_picks(self) -> bool {
        matches!(
            self,
            Self::MeanScore(_)
                | Self::Regret(_)
                | Self::DecisionScore
                | Self::DecisionCost
                | Self::DecisionRegret
        )
    }

    /// 1 if more is better and -1 if less is; `None` for a measure that only describes.
    pub(super) fn sign(self, scores: Option<Direction>) -> Option<f64> {
        match self.goal(scores) {
            Goal::High => Some(1.0),
            Goal::Low => Some(-1.0),
            Goal::Neither => None,
        }
    }

    pub(super) fn clamp(self, mean: f64) -> f64 {
        let (least, most) = self.facts().range;
        mean.clamp(least, most)
    }

    /// The measures to report, in order.
    pub(super) fn reported(top: &[usize], has_scores: bool, has_confidence: bool) -> Vec<Self> {
        let picks: std::collections::BTreeSet<usize> = top.iter().copied().chain([1]).collect();
        let mut all = vec![
            Self::KendallTau,
            Self::TauX,
            Self::KendallDistance,
            Self::Footrule,
            Self::FootruleDistance,
        ];
        all.extend([Self::SpearmanRho, Self::SpearmanDistance, Self::ReciprocalRank, Self::Ndcg]);
        all.extend(picks.iter().map(|&k| Self::HitRate(k)));
        all.push(Self::LogLoss);
        if has_scores {
            all.extend(
                picks
                    .iter()
                    .flat_map(|&k| [Self::MeanScore(k), Self::Regret(k), Self::GapClosed(k)]),
            );
            all.extend([Self::OracleScore, Self::ScoreError]);
        }
        all.push(Self::UnobservedPickRate);
        if has_confidence {
            all.extend([
                Self::ShortlistCoverage,
                Self::ShortlistSize,
                Self::IntervalCoverage,
                Self::IntervalWidth,
                Self::ScoreCoverage,
                Self::ScoreIntervalWidth,
            ]);
        }
        all
    }

    /// The measures that curves need.
    pub(super) fn curves(n_labels: usize) -> impl Iterator<Item = Self> {
        (1..=n_labels.min(CURVE_PICKS)).flat_map(|k| [Self::HitRate(k), Self::Regret(k)])
    }
}
