//! One ranking: by a vote, by an assignment of least cost, or by utility.

use super::tie_rule::TieRule;
use crate::data::TieBreak;
use crate::forecast::{Forecast, Pairwise, RankBy, RankCosts};

/// A probability that is nearer to a half is no majority.
pub(super) const MAJORITY: f64 = 1e-12;

/// Its buffers serve query after query. Each method gives every label's rank.
#[derive(Default)]
pub(crate) struct Decoder {
    ranks: Vec<u16>,
    /// Two keys, of which more is better, and the label.
    keyed: Vec<(f64, f64, usize)>,
    tie_rule: TieRule,
}

impl Decoder {
    /// Labels that are not available come last.
    #[inline]
    pub fn ranks<'a>(&'a mut self, forecast: &'a Forecast) -> &'a [u16] {
        if forecast.available.is_empty() {
            return self.among_all(forecast);
        }
        let ranks = self.among_all(forecast).to_vec();
        let key = |(label, rank): (usize, u16)| {
            (f64::from(forecast.available[label]), -f64::from(rank), label)
        };
        self.keyed.clear();
        self.keyed.extend(ranks.into_iter().enumerate().map(key));
        self.by_keys()
    }

    #[inline]
    fn among_all<'a>(&'a mut self, forecast: &'a Forecast) -> &'a [u16] {
        let pairwise = &forecast.pairwise;
        match forecast.rank_by {
            RankBy::Pairwise => self.vote(pairwise),
            RankBy::Costs(TieBreak::Evidence) => {
                self.assign(&forecast.costs, |label| pairwise.expected_rank(label))
            }
            RankBy::Costs(TieBreak::LabelOrder) => {
                self.assign(&forecast.costs, |label| label as f64 + 1.0)
            }
            RankBy::Utilities => self.by_utility(&forecast.utilities),
            RankBy::Center => &forecast.center,
        }
    }

    /// By falling utility, then in label order.
    pub fn by_utility(&mut self, utilities: &[f64]) -> &[u16] {
        self.keyed.clear();
        self.keyed.extend(utilities.iter().enumerate().map(|(label, &x)| (snap(x), 0.0, label)));
        self.by_keys()
    }

    /// By majority wins, then by summed probability, then in label order.
    pub fn vote(&mut self, pairwise: &Pairwise) -> &[u16] {
        self.by_standing(pairwise.n_labels(), |label| {
            let row = pairwise.row(label);
            let wins = row.iter().filter(|&&p| p > 0.5 + MAJORITY).count() as f64;
            let losses = row.iter().filter(|&&p| p < 0.5 - MAJORITY).count() as f64;
            [wins - losses, row.iter().sum()]
        })
    }

    /// The same, from each label's wins less its losses, and its summed probability.
    pub fn by_standing(&mut self, n_labels: usize, standing: impl Fn(usize) -> [f64; 2]) -> &[u16] {
        self.keyed.clear();
        for label in 0..n_labels {
            let [net, sum] = standing(label);
            self.keyed.push((net, snap(sum), label));
        }
        self.by_keys()
    }

    /// By least cost, then nearest to each label's `target` rank.
    pub fn assign(&mut self, costs: &RankCosts, target: impl Fn(usize) -> f64) -> &[u16] {
        self.ranks.resize(costs.n_labels, 0);
        self.tie_rule.decode(costs, |label| snap(target(label)), &mut self.ranks);
        &self.ranks
    }

    fn by_keys(&mut self) -> &[u16] {
        self.keyed.sort_unstable_by(|a, b| {
            b.0.total_cmp(&a.0).then(b.1.total_cmp(&a.1)).then(a.2.cmp(&b.2))
        });
        self.ranks.resize(self.keyed.len(), 0);
        for (&(.., label), rank) in self.keyed.iter().zip(1..) {
            self.ranks[label] = rank;
        }
        &self.ranks
    }
}

/// Rounds to a multiple of 2^-30, so that values that differ by rounding noise alone are equal.
#[inline]
fn snap(value: f64) -> f64 {
    const SHIFT: f64 = (3_u64 << 21) as f64;
    (value + SHIFT) - SHIFT
}
