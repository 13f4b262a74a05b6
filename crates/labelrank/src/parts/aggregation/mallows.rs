//! A Mallows model: a ranking's probability falls as `spread` to the power of its Kendall
//! distance from a center.
//!
//! For complete rankings the most likely center is the one that agrees with the most pairs, and
//! the most likely spread makes the expected disagreement equal the observed. Both conditions are
//! applied to the observed pairs of any row. The center is a local optimum, found from the vote.

use super::Tally;
use crate::forecast::{Decoder, Forecast, Need, RankBy};
use crate::math::improve_order;

#[derive(Default)]
pub(super) struct Mallows {
    decoder: Decoder,
    center: Vec<usize>,
    margins: Vec<f64>,
    /// The weight of the pairs, and their probability of agreeing, by distance in the center.
    votes_by_gap: Vec<f64>,
    agreement: Vec<f64>,
}

impl Mallows {
    /// `evidence` comes with the tally's smoothed shares, and leaves with the model's predictions.
    pub fn fit(&mut self, tally: &Tally, need: Need, forecast: &mut Forecast) {
        let n_labels = forecast.n_labels();
        self.center.resize(n_labels, 0);
        for (label, &rank) in self.decoder.vote(&forecast.pairwise).iter().enumerate() {
            self.center[usize::from(rank) - 1] = label;
        }
        self.margins.clear();
        for a in 0..n_labels {
            let margin = |b| tally.smoothed_margin(a, b, &forecast.pairwise);
            self.margins.extend((0..n_labels).map(margin));
        }
        improve_order(&mut self.center, |a, b| self.margins[a * n_labels + b], 1e-9);
        forecast.rank_by = RankBy::Center;
        forecast.center.resize(n_labels, 0);
        for (&label, rank) in self.center.iter().zip(1..) {
            forecast.center[label] = rank;
        }
        if !need.pairwise() {
            return;
        }

        self.votes_by_gap.clear();
        self.votes_by_gap.resize(n_labels, 0.0);
        let mut agreeing = 0.0;
        for (place, &winner) in self.center.iter().enumerate() {
            for (gap, &loser) in self.center[place..].iter().enumerate().skip(1) {
                self.votes_by_gap[gap] += tally.votes(winner, loser);
                agreeing += tally.wins(winner, loser);
            }
        }
        // One imagined even vote keeps unanimous neighbors from claiming certainty.
        self.votes_by_gap[1] += 1.0;
        agreeing += 0.5;
        let (mut low, mut high) = (0.0, 0.999);
        for _ in 0..24 {
            let spread = (low + high) / 2.0;
            fill_agreement(spread, n_labels, &mut self.agreement);
            let expected: f64 =
                self.votes_by_gap.iter().zip(&self.agreement).map(|(votes, p)| votes * p).sum();
            *(if expected > agreeing { &mut low } else { &mut high }) = spread;
        }
        let ranks = &forecast.center;
        forecast.pairwise.fill(|a, b| {
            let p = self.agreement[usize::from(ranks[a].abs_diff(ranks[b]))];
            if ranks[a] < ranks[b] { p } else { 1.0 - p }
        });
    }
}

/// Two labels g apart in the center keep their order with probability h(g + 1) - h(g),
/// where h(g) = g / (1 - spread^g) (Mallows, 1957).
pub(super) fn fill_agreement(spread: f64, n_labels: usize, agreement: &mut Vec<f64>) {
    agreement.clear();
    agreement.push(0.5);
    let mut power = spread;
    for gap in 1..n_labels {
        let h = gap as f64 / (1.0 - power);
        power *= spread;
        agreement.push(((gap + 1) as f64 / (1.0 - power) - h).min(1.0));
    }
}
