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

/// How high each label tends to stand: by mean mid-rank, or by rating if some rows have gaps.
pub(crate) fn standings(rows: &Observations, weights: Option<&[f64]>, tally: &Tally) -> Vec<f64> {
    if rows.has_gaps() {
        return tally.ratings();
    }
    let mut sums = vec![0.0; rows.n_labels()];
    for (index, row) in rows.rows().enumerate() {
        let weight = weights.map_or(1.0, |weights| weights[index]);
        sums.iter_mut().enumerate().for_each(|(label, sum)| *sum += weight * row.net_wins(label));
    }
    sums.into_iter().map(|sum| sum / rows.n_rows() as f64).collect()
}

impl Constant {
    /// Runs in the caller's thread pool.
    pub fn fit(rows: &Observations, weights: Option<&[f64]>, runtime: &Runtime) -> Result<Self> {
        let mut evidence = Evidence::new(rows.n_labels());
        let tally = Tally::of(rows, weights, runtime)?;
        let standings = standings(rows, weights, &tally);
        evidence.rank_by(|label| standings[label]);
        tally.smoothed_shares(&Pairwise::even(rows.n_labels()), &mut evidence.pairwise);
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
