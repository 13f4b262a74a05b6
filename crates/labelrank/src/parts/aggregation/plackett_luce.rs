//! A Plackett-Luce model: each label has a strength, and is chosen in proportion to it.
//!
//! A row's likelihood is the product, over its labels, of the chance that the label is chosen
//! from among itself and the labels that it beats. That is exact for rankings with gaps and for
//! top-k lists. With ties and loose pairs it is an approximation, in which labels that the row
//! does not order never compete.
//!
//! The likelihood has no maximum when the rows agree, so each label also wins and loses
//! `PRIOR_GAMES` against an imagined rival, as strong as the label is in the whole training set.

use super::Neighbor;
use crate::data::{Observations, Shape};
use crate::forecast::Pairwise;

pub(super) const PRIOR_GAMES: f64 = 0.05;
const MAX_ITERATIONS: usize = 200;
/// The fit ends when no strength changes by more than this share.
const TOLERANCE: f64 = 1e-3;

/// A label in a chain of tie classes, best first.
#[derive(Clone, Copy)]
struct Link {
    label: u16,
    /// Whether the link before it is in another class.
    starts_class: bool,
}

#[derive(Default)]
pub(super) struct PlackettLuce {
    links: Vec<Link>,
    /// Where each chain ends in `links`, and its weight.
    chains: Vec<(usize, f64)>,
    rivals: Vec<f64>,
    strengths: Vec<f64>,
    /// The log-likelihood's gradient in a log-strength is `gains - strength * losses`.
    gains: Vec<f64>,
    losses: Vec<f64>,
    /// For each link of a chain, its weight over the total strength at its choice.
    rates: Vec<f64>,
}

/// The odds that a label beats an average other label.
pub(super) fn rival_strength(shares: &Pairwise, label: usize) -> f64 {
    let rank = shares.expected_rank(label);
    (shares.n_labels() as f64 + 1.0 - rank) / rank
}

impl PlackettLuce {
    /// The most probable strengths.
    pub fn fit(
        &mut self,
        rows: &Observations,
        neighbors: &[Neighbor],
        shares: &Pairwise,
    ) -> &[f64] {
        let n_labels = rows.n_labels();
        self.list_chains(rows, neighbors);
        self.rivals.clear();
        self.rivals.extend((0..n_labels).map(|label| rival_strength(shares, label)));
        self.strengths.clone_from(&self.rivals);
        for buffer in [&mut self.gains, &mut self.losses, &mut self.rates] {
            buffer.resize(n_labels, 0.0);
        }
        for _ in 0..MAX_ITERATIONS {
            if self.step() < TOLERANCE {
                break;
            }
        }
        &self.strengths
    }

    fn list_chains(&mut self, rows: &Observations, neighbors: &[Neighbor]) {
        self.links.clear();
        self.chains.clear();
        for &Neighbor { row, weight } in neighbors {
            let row = rows.row(row);
            let labels = 0..row.n_labels();
            let link = |label: usize| Link { label: label as u16, starts_class: false };
            if row.shape() == Shape::Loose {
                for winner in labels.clone().filter(|&winner| row.n_beaten(winner) > 0) {
                    let start = self.links.len();
                    self.links.push(link(winner));
                    self.links
                        .extend(labels.clone().filter(|&loser| row.beats(winner, loser)).map(link));
                    self.links[start + 1].starts_class = true;
                    self.chains.push((self.links.len(), weight));
                }
                continue;
            }
            // A class fills the places from its `lo` on, which sorts the row without comparisons.
            let start = self.links.len();
            self.links.resize(start + row.n_observed(), link(usize::from(u16::MAX)));
            for (label, span) in row.spans.iter().enumerate().filter(|(_, span)| span.is_observed())
            {
                let class = &mut self.links[start + usize::from(span.lo) - 1..];
                let place = class.iter().take_while(|link| link.label != u16::MAX).count();
                class[place] = Link { label: label as u16, starts_class: place == 0 };
            }
            self.chains.push((self.links.len(), weight));
        }
    }

    /// Moves each log-strength half way to where its own gradient would vanish, as Newman (2023)
    /// does for pairs: that is many times faster than minorization. Returns the largest change.
    fn step(&mut self) -> f64 {
        let (strengths, gains, losses) =
            (&mut self.strengths[..], &mut self.gains[..], &mut self.losses[..]);
        for (label, rival) in self.rivals.iter().enumerate() {
            losses[label] = PRIOR_GAMES / (strengths[label] + rival);
            gains[label] = losses[label] * rival;
        }
        let mut start = 0;
        for &(end, weight) in &self.chains {
            let chain = &self.links[std::mem::replace(&mut start, end)..end];
            let (mut below, mut seen) = (0.0, 0.0);
            for (link, rate) in chain.iter().zip(&mut self.rates).rev() {
                let label = usize::from(link.label);
                *rate = weight / (strengths[label] + below);
                gains[label] += *rate * below;
                seen += strengths[label];
                below = if link.starts_class { seen } else { below };
            }
            let (mut above, mut seen) = (0.0, 0.0);
            for (link, rate) in chain.iter().zip(&self.rates) {
                above = if link.starts_class { seen } else { above };
                losses[usize::from(link.label)] += above;
                seen += rate;
            }
        }

        // Only the prior fixes the common scale, too weakly for the steps above, so it gets its own.
        let (mut change, mut won) = (0.0_f64, 0.0);
        for (label, strength) in strengths.iter_mut().enumerate() {
            let factor = (gains[label] / (losses[label] * *strength)).sqrt();
            *strength = (*strength * factor).clamp(1e-100, 1e100);
            change = change.max((factor - 1.0).abs());
            won += *strength / (*strength + self.rivals[label]);
        }
        let scale = ((strengths.len() as f64 - won + 1e-9) / (won + 1e-9)).clamp(0.25, 4.0);
        strengths.iter_mut().for_each(|strength| *strength *= scale);
        change
    }
}
