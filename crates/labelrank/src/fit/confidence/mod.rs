//! Shortlists and rank intervals, calibrated by conformal prediction on held-out rows.

mod completion;
mod score_interval;
mod shortlist;

use std::collections::HashSet;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

pub(crate) use self::score_interval::ScoreIntervals;
use self::shortlist::Nonconformity;
use crate::base::{CalibrationUnit, Notice, Purpose, Result, Runtime, intact, memory, stream};
use crate::data::{Assume, Observations, Shape};
use crate::features::{Source, Training};
use crate::fit::held_out::Judged;
use crate::fit::{Member, Reading, held_out};
use crate::forecast::{Forecast, Need};
use crate::methods::{Options, repeated_units};

/// The complete rankings that stand for a row with gaps.
const COMPLETIONS: usize = 8;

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
pub struct Calibration(pub(crate) StoredCalibration);

/// As the header of a model file has it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredCalibration {
    confidence: f64,
    n_shortlist_rows: usize,
    n_interval_rows: usize,
    n_groups: Option<usize>,
    /// `None` where the rows were too few, and the answer is the worst case.
    shortlist_threshold: Option<f64>,
    interval_thresholds: Option<Vec<f64>>,
    /// The same for units with earlier results.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    known: Option<Box<Self>>,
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
        self.0.confidence
    }

    /// The held-out rows that determined a best label.
    pub fn n_shortlist_rows(&self) -> usize {
        self.0.n_shortlist_rows
    }

    /// The held-out rows that determined every rank.
    pub fn n_interval_rows(&self) -> usize {
        self.0.n_interval_rows
    }

    /// The groups among the held-out rows, if rows were grouped.
    pub fn n_groups(&self) -> Option<usize> {
        self.0.n_groups
    }

    /// What to tell the user if there were too few rows or groups for the confidence.
    pub fn shortfall(&self) -> Option<Notice> {
        let level = self.0.confidence;
        let needed = (level / (1.0 - level) - 1e-9).ceil() as usize;
        let (unit, found) = match (self.0.shortlist_threshold, &self.0.interval_thresholds) {
            (None, _) => (CalibrationUnit::ShortlistRows, self.0.n_shortlist_rows),
            (_, None) => (CalibrationUnit::IntervalRows, self.0.n_interval_rows),
            _ => (CalibrationUnit::Groups, self.0.n_groups.filter(|&found| found < needed)?),
        };
        Some(Notice::ShortCalibration { level, unit, needed, found })
    }

    /// Refits the tuned members without the rows to be scored.
    pub(crate) fn fit(
        rows: (&Training, Source),
        members: Judged,
        level: f64,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Self> {
        let mut all = Self::fit_for(rows, (members, false), level, options, runtime)?;
        // Words are learned anew for each fold, so the unit's other rows would not fit its model.
        let has_units = repeated_units(rows.0).is_some() && rows.0.encoding.sparse.is_none();
        if has_units && members.members.iter().any(Member::learns_units) {
            all.0.known =
                Some(Self::fit_for(rows, (members, true), level, options, runtime)?.0.into());
        }
        Ok(all)
    }

    fn fit_for(
        (training, source): (&Training, Source),
        members: (Judged, bool),
        level: f64,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Self> {
        let (mut shortlist_scores, mut interval_scores) =
            (Vec::new(), vec![Vec::new(); training.n_labels()]);
        let fills_gaps = options.assume == Some(Assume::RandomGaps);
        let reading = Reading {
            need: Need::Both,
            bytes: 48 * training.n_labels() + 2 * size_of::<Nonconformity>(),
            push: &|row, forecast, decoder, all| {
                let utilities =
                    if fills_gaps { completion::utilities(forecast) } else { Vec::new() };
                all.push((
                    row,
                    (Nonconformity::new(decoder.ranks(forecast), &forecast.pairwise), utilities),
                ))
            },
        };
        let observations = &training.observations;
        let is_completed =
            |row| fills_gaps && matches!(observations.shape(row), Shape::Gaps | Shape::Top);
        let telling = |row| determines_best(observations.shape(row)) || is_completed(row);
        let predicted = held_out::map((training, source), telling, members, &reading, runtime)?;
        let predicted = Vec::from_iter(predicted.into_iter().flat_map(|fold| fold.1));
        let n_completions = if fills_gaps { COMPLETIONS } else { 1 };
        // The scores are in vectors that may double.
        memory::require_for::<(f64, f64)>(
            2 * n_completions * predicted.len() * training.n_labels(),
        )?;
        let rows =
            predicted.iter().map(|(row, (_, utilities))| (observations.row(*row), &utilities[..]));
        let sharpness = if fills_gaps { completion::sharpness(rows) } else { 1.0 };
        let mut random = stream(options.seed, Purpose::Calibration, 1);
        let mut n_interval_rows = 0;
        for (row, (nonconformity, utilities)) in &predicted {
            let mut truths = observations.select(&[*row]);
            if is_completed(*row) {
                truths = Observations::empty(training.n_labels());
                let given = observations.row(*row);
                (0..COMPLETIONS).for_each(|_| {
                    completion::complete(given, utilities, sharpness, &mut random, &mut truths)
                });
            }
            let weight = training.weight(*row) / truths.n_rows() as f64;
            let has_ranks = determines_ranks(truths.shape(0));
            n_interval_rows += usize::from(has_ranks);
            for truth in truths.rows() {
                shortlist_scores.push((nonconformity.shortlist_score(truth), weight));
                for (label, scores) in interval_scores.iter_mut().enumerate().filter(|_| has_ranks)
                {
                    scores.push((nonconformity.interval_score(label, truth), weight));
                }
            }
        }
        let n_groups = |groups: &[u32]| {
            predicted.iter().map(|&(row, _)| groups[row]).collect::<HashSet<_>>().len()
        };
        let (confidence, level) = (level, training.level_for_rows(level));
        Ok(Self(StoredCalibration {
            confidence,
            n_shortlist_rows: predicted.len(),
            n_interval_rows,
            known: None,
            n_groups: training.groups.as_deref().map(n_groups),
            shortlist_threshold: conformal_quantile(shortlist_scores, predicted.len(), level),
            interval_thresholds: interval_scores
                .into_iter()
                .map(|scores| conformal_quantile(scores, n_interval_rows, level))
                .collect(),
        }))
    }

    pub(crate) fn apply(&self, ranks: &[u16], forecast: &Forecast) -> Confidence {
        let nonconformity = Nonconformity::new(ranks, &forecast.pairwise);
        let own = self.0.known.as_deref().filter(|_| forecast.is_known).unwrap_or(&self.0);
        let mut shortlist =
            nonconformity.shortlist(own.shortlist_threshold.unwrap_or(f64::INFINITY));
        shortlist.retain(|&label| forecast.is_available(label));
        let interval = |label: usize| {
            let threshold = own.interval_thresholds.as_ref().map(|all| all[label]);
            nonconformity.interval(label, threshold.unwrap_or(f64::INFINITY))
        };
        Confidence { shortlist, intervals: (0..ranks.len()).map(interval).collect() }
    }

    pub(crate) fn from_record(record: StoredCalibration, n_labels: usize) -> Result<Self> {
        let is_level = record.confidence > 0.0 && record.confidence < 1.0;
        let fits = |it: &StoredCalibration| {
            it.interval_thresholds.as_ref().is_none_or(|all| all.len() == n_labels)
        };
        intact(
            is_level && fits(&record) && record.known.as_deref().is_none_or(fits),
            "calibration",
        )?;
        Ok(Self(record))
    }
}

/// The least of the (score, weight) pairs that has the level's share of the weight at or below it,
/// counting one more row above them all. With equal weights, that is the `ceil((n + 1) level)`-th.
/// A row may share its weight among several scores.
fn conformal_quantile(mut scores: Vec<(f64, f64)>, n_rows: usize, level: f64) -> Option<f64> {
    scores.sort_by(|a, b| a.0.total_cmp(&b.0));
    let total: f64 = scores.iter().map(|score| score.1).sum();
    let mut missing = level * (total + total / n_rows as f64) * (1.0 - 1e-12);
    scores.into_iter().find_map(|(score, weight)| {
        missing -= weight;
        (missing <= 0.0).then_some(score)
    })
}

#[cfg(test)]
mod tests {
    fn conformal_quantile(scores: Vec<(f64, f64)>, level: f64) -> Option<f64> {
        let n_rows = scores.len();
        super::conformal_quantile(scores, n_rows, level)
    }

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
