//! Shortlists and rank intervals, from how surprising each possible truth would be.
//!
//! These scores only order the possibilities. Calibration gives them their meaning, so a poor
//! score makes shortlists and intervals longer, never less reliable.

use std::ops::RangeInclusive;

use crate::data::{Observation, Order};
use crate::forecast::Pairwise;

/// Added to a rank's standard deviation, so that a model's certainty is never taken literally.
const LEAST_DEVIATION: f64 = 0.1;

pub(crate) struct Nonconformity {
    ranks: Vec<u16>,
    /// For each rank: how unlikely it is that a best label is this far down. It never falls.
    depth_scores: Vec<f64>,
    /// Each label's expected rank, and that rank's standard deviation.
    spreads: Vec<(f64, f64)>,
}

impl Nonconformity {
    pub fn new(ranks: &[u16], pairwise: &Pairwise) -> Self {
        let order = Order::from_ranks(ranks);
        let chance = |&label: &usize| pairwise.coupled(label);
        let mut depth_scores: Vec<f64> = order.as_slice().iter().map(chance).collect();
        let (total, mut likeliest) = (depth_scores.iter().sum::<f64>(), 0.0_f64);
        for score in depth_scores.iter_mut().rev() {
            likeliest = likeliest.max(*score / total);
            *score = 1.0 - likeliest;
        }
        depth_scores[0] = -1.0;
        let spread = |label: usize| {
            let variance = pairwise.row(label).iter().map(|p| p * (1.0 - p)).sum::<f64>() - 0.25;
            (pairwise.expected_rank(label), variance.max(0.0).sqrt() + LEAST_DEVIATION)
        };
        Self {
            ranks: ranks.to_vec(),
            depth_scores,
            spreads: (0..ranks.len()).map(spread).collect(),
        }
    }

    /// The least threshold at which the shortlist holds a best label.
    pub fn shortlist_score(&self, truth: Observation) -> f64 {
        let best = (0..self.ranks.len()).filter(|&label| truth.spans[label].lo == 1);
        best.map(|label| self.depth_scores[usize::from(self.ranks[label]) - 1])
            .fold(f64::MAX, f64::min)
    }

    pub fn shortlist(&self, threshold: f64) -> Vec<usize> {
        let mut labels = Order::from_ranks(&self.ranks).0;
        labels.truncate(self.depth_scores.partition_point(|&score| score <= threshold).max(1));
        labels
    }

    /// The predicted rank is never surprising, and neither are those between it and the expected.
    fn rank_score(&self, label: usize, rank: u16) -> f64 {
        let (predicted, (expected, deviation)) = (self.ranks[label], self.spreads[label]);
        let outward = f64::from(rank.cmp(&predicted) as i8);
        (outward * (f64::from(rank) - expected)).max(0.0) / deviation
            + 1e-9 * f64::from(rank.abs_diff(predicted))
    }

    /// The least threshold at which the label's interval holds a rank that it truly has.
    pub fn interval_score(&self, label: usize, truth: Observation) -> f64 {
        let span = truth.spans[label];
        self.rank_score(label, self.ranks[label].clamp(span.lo, span.hi))
    }

    pub fn interval(&self, label: usize, threshold: f64) -> RangeInclusive<u16> {
        let (predicted, is_inside) =
            (self.ranks[label], |&rank: &u16| self.rank_score(label, rank) <= threshold);
        let best = (1..predicted).rev().take_while(is_inside).last().unwrap_or(predicted);
        best..=(predicted + 1..=self.ranks.len() as u16)
            .take_while(is_inside)
            .last()
            .unwrap_or(predicted)
    }
}
