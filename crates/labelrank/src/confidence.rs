//! Shortlists and rank intervals, calibrated by conformal prediction on held-out rows.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use crate::data::Shape;
use crate::decision::Nonconformity;
use crate::evidence::{Evidence, Need};
use crate::notice::{CalibrationUnit, Notice};
use crate::ranker::{Member, Reading};
use crate::stored::{intact, v1};
use crate::terms::{Flags, Wording};
use crate::training::Training;
use crate::{Result, Runtime, held_out, memory};

/// How far one prediction can be trusted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Confidence {
    /// The leading labels, best first, that hold a truly best one with the calibrated probability.
    pub shortlist: Vec<usize>,
    /// For each label, the ranks that hold its true one with the calibrated probability.
    pub intervals: Vec<RangeInclusive<u16>>,
}

/// What a model's shortlists and intervals were calibrated on.
#[derive(Clone, Debug, PartialEq)]
pub struct Calibration {
    confidence: f64,
    n_shortlist_rows: usize,
    n_interval_rows: usize,
    n_groups: Option<usize>,
    /// `None` where the rows were too few, and the answer is the worst case.
    shortlist_threshold: Option<f64>,
    interval_thresholds: Option<Vec<f64>>,
}

pub(crate) fn determines_best(shape: Shape) -> bool {
    determines_ranks(shape) || shape == Shape::Top
}

pub(crate) fn determines_ranks(shape: Shape) -> bool {
    matches!(shape, Shape::Complete | Shape::Tied)
}

impl Calibration {
    /// The probability with which shortlists and intervals hold the truth.
    pub fn confidence(&self) -> f64 {
        self.confidence
    }

    /// The held-out rows that determined a best label.
    pub fn n_shortlist_rows(&self) -> usize {
        self.n_shortlist_rows
    }

    /// The held-out rows that determined every rank.
    pub fn n_interval_rows(&self) -> usize {
        self.n_interval_rows
    }

    /// The groups among the held-out rows, if rows were grouped.
    pub fn n_groups(&self) -> Option<usize> {
        self.n_groups
    }

    /// What to tell the user if there were too few rows or groups for the confidence.
    pub fn notices(&self) -> Vec<String> {
        Vec::from_iter(self.shortfall().map(|notice| notice.words(&Flags)))
    }

    pub(crate) fn shortfall(&self) -> Option<Notice> {
        let level = self.confidence;
        let needed = (level / (1.0 - level) - 1e-9).ceil() as usize;
        let (unit, found) = match (self.shortlist_threshold, &self.interval_thresholds) {
            (None, _) => (CalibrationUnit::ShortlistRows, self.n_shortlist_rows),
            (_, None) => (CalibrationUnit::IntervalRows, self.n_interval_rows),
            _ => (CalibrationUnit::Groups, self.n_groups.filter(|&found| found < needed)?),
        };
        Some(Notice::ShortCalibration { level, unit, needed, found })
    }

    /// Refits the tuned members without the rows to be scored. Runs in the caller's thread pool.
    pub(crate) fn fit(
        training: &Training,
        members: &[Member],
        level: f64,
        seed: u64,
        runtime: &Runtime,
    ) -> Result<Self> {
        let (mut shortlist_scores, mut interval_scores) =
            (Vec::new(), vec![Vec::new(); training.n_labels()]);
        let reading = Reading {
            need: Need::Both,
            bytes: 32 * training.n_labels() + 2 * size_of::<Nonconformity>(),
            push: &|evidence, decoder, all| {
                all.push(Nonconformity::new(decoder.ranks(evidence), &evidence.pairwise))
            },
        };
        let telling = |row| determines_best(training.observations.shape(row));
        let predicted = held_out::map_among(training, telling, members, seed, &reading, runtime)?;
        // The scores are in vectors that may double.
        memory::require_for::<(f64, f64)>(2 * predicted.len() * training.n_labels())?;
        for (row, nonconformity) in &predicted {
            let (truth, weight) = (training.observations.row(*row), training.weight(*row));
            shortlist_scores.push((nonconformity.shortlist_score(truth), weight));
            if determines_ranks(truth.shape()) {
                for (label, scores) in interval_scores.iter_mut().enumerate() {
                    scores.push((nonconformity.interval_score(label, truth), weight));
                }
            }
        }
        let n_groups = |groups: &[u32]| {
            predicted.iter().map(|&(row, _)| groups[row]).collect::<HashSet<_>>().len()
        };
        Ok(Self {
            confidence: level,
            n_shortlist_rows: shortlist_scores.len(),
            n_interval_rows: interval_scores[0].len(),
            n_groups: training.groups.as_deref().map(n_groups),
            shortlist_threshold: conformal_quantile(shortlist_scores, level),
            interval_thresholds: interval_scores
                .into_iter()
                .map(|scores| conformal_quantile(scores, level))
                .collect(),
        })
    }

    pub(crate) fn apply(&self, ranks: &[u16], evidence: &Evidence) -> Confidence {
        let nonconformity = Nonconformity::new(ranks, &evidence.pairwise);
        let mut shortlist =
            nonconformity.shortlist(self.shortlist_threshold.unwrap_or(f64::INFINITY));
        shortlist.retain(|&label| evidence.is_available(label));
        let interval = |label: usize| {
            let threshold = self.interval_thresholds.as_ref().map(|all| all[label]);
            nonconformity.interval(label, threshold.unwrap_or(f64::INFINITY))
        };
        Confidence { shortlist, intervals: (0..ranks.len()).map(interval).collect() }
    }

    pub(crate) fn to_record(&self) -> v1::Calibration {
        v1::Calibration {
            confidence: self.confidence,
            n_shortlist_rows: self.n_shortlist_rows,
            n_interval_rows: self.n_interval_rows,
            n_groups: self.n_groups,
            shortlist_threshold: self.shortlist_threshold,
            interval_thresholds: self.interval_thresholds.clone(),
        }
    }

    pub(crate) fn from_record(record: v1::Calibration, n_labels: usize) -> Result<Self> {
        let is_level = record.confidence > 0.0 && record.confidence < 1.0;
        let thresholds = record.interval_thresholds.as_ref();
        intact(is_level && thresholds.is_none_or(|all| all.len() == n_labels), "calibration")?;
        Ok(Self {
            confidence: record.confidence,
            n_shortlist_rows: record.n_shortlist_rows,
            n_interval_rows: record.n_interval_rows,
            n_groups: record.n_groups,
            shortlist_threshold: record.shortlist_threshold,
            interval_thresholds: record.interval_thresholds,
        })
    }
}

/// The least of the (score, weight) pairs that has the level's share of the weight at or below it,
/// counting one more row above them all. With equal weights, that is the `ceil((n + 1) level)`-th.
pub(crate) fn conformal_quantile(mut scores: Vec<(f64, f64)>, level: f64) -> Option<f64> {
    scores.sort_by(|a, b| a.0.total_cmp(&b.0));
    let total: f64 = scores.iter().map(|score| score.1).sum();
    let mut missing = level * (total + total / scores.len() as f64) * (1.0 - 1e-12);
    scores.into_iter().find_map(|(score, weight)| {
        missing -= weight;
        (missing <= 0.0).then_some(score)
    })
}

#[cfg(test)]
mod tests {
    use super::conformal_quantile;

    #[test]
    fn the_level_nine_tenths_needs_nine_scores() {
        let scores =
            |count: u32| (1..=count).rev().map(|score| (f64::from(score), 1.0)).collect::<Vec<_>>();
        assert_eq!(conformal_quantile(scores(8), 0.9), None);
        assert_eq!(conformal_quantile(scores(9), 0.9), Some(9.0));
        assert_eq!(conformal_quantile(scores(100), 0.9), Some(91.0));
    }

    #[test]
    fn heavy_rows_count_for_more() {
        let scores = (1..=100).map(|score| (f64::from(score), if score > 90 { 9.0 } else { 1.0 }));
        assert_eq!(conformal_quantile(scores.collect(), 0.9), Some(99.0));
    }
}
