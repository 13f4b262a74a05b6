//! One ranking for every case.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::aggregation::Tally;
use crate::data::{Observations, Ranks};
use crate::evidence::{Evidence, Need, Pairwise};
use crate::{Result, Runtime};

#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct Constant {
    ranks: Vec<u16>,
    #[borsh(serialize_with = "Pairwise::write", deserialize_with = "Pairwise::read")]
    pub pairwise: Pairwise,
}

/// Each label's mean mid-rank over the rows that observe it, from 1 for first to -1 for last.
/// A label that no row observes is in the middle.
pub(crate) fn mean_standings(rows: &Observations, weights: Option<&[f64]>) -> Vec<f64> {
    let mut sums = vec![(0.0, 0.0); rows.n_labels()];
    for (index, row) in rows.rows().enumerate() {
        let (weight, others) =
            (weights.map_or(1.0, |weights| weights[index]), (row.n_observed() - 1) as f64);
        for (label, (sum, total)) in
            sums.iter_mut().enumerate().filter(|&(label, _)| row.observes(label))
        {
            *sum += weight * row.net_wins(label) / others;
            *total += weight;
        }
    }
    sums.into_iter().map(|(sum, total)| if total > 0.0 { sum / total } else { 0.0 }).collect()
}

impl Constant {
    /// Runs in the caller's thread pool.
    pub fn fit(rows: &Observations, weights: Option<&[f64]>, runtime: &Runtime) -> Result<Self> {
        let mut evidence = Evidence::new(rows.n_labels());
        let standings = mean_standings(rows, weights);
        evidence.rank_by(|label| standings[label]);
        Tally::of(rows, weights, runtime)?
            .smoothed_shares(&Pairwise::even(rows.n_labels()), &mut evidence.pairwise);
        Ok(Self { ranks: evidence.ranks, pairwise: evidence.pairwise })
    }

    pub fn run(&self, need: Need, evidence: &mut Evidence) {
        evidence.ranks.copy_from_slice(&self.ranks);
        if need.pairwise() {
            evidence.pairwise.0.values_mut().copy_from_slice(self.pairwise.as_slice());
        }
    }

    pub fn is_intact(&self, n_labels: usize) -> bool {
        self.ranks.len() == n_labels
            && Ranks::new(self.ranks.clone()).is_ok()
            && self.pairwise.is_intact(n_labels)
    }
}
