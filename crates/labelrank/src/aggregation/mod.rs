//! From weighted training rows to a ranking. Nothing here knows how the rows were found.

mod mallows;
mod plackett_luce;
mod tally;

#[cfg(test)]
mod tests;

use borsh::{BorshDeserialize, BorshSerialize};

use self::mallows::Mallows;
use self::plackett_luce::PlackettLuce;
pub(crate) use self::tally::Tally;
use crate::data::Observations;
use crate::evidence::{Evidence, Need, Pairwise};
use crate::neighborhood::Neighbor;
use crate::{Aggregate, Loss, Options, TieBreak, stored};

/// An aggregation and its settings.
#[derive(Clone, Copy, Debug, BorshSerialize, BorshDeserialize)]
pub(crate) struct Aggregation {
    #[borsh(serialize_with = "stored::write", deserialize_with = "stored::read")]
    pub kind: Aggregate,
    #[borsh(serialize_with = "stored::write", deserialize_with = "stored::read")]
    pub loss: Loss,
    #[borsh(serialize_with = "stored::write", deserialize_with = "stored::read")]
    pub tie_break: TieBreak,
}

/// Buffers that a thread reuses from query to query.
#[derive(Default)]
pub(crate) struct AggregationSpace {
    tally: Tally,
    plackett_luce: PlackettLuce,
    mallows: Mallows,
}

impl Aggregation {
    pub fn new(kind: Aggregate, options: &Options) -> Self {
        Self { kind, loss: options.loss, tie_break: options.tie_break }
    }

    /// Aggregates the `neighbors` among `rows`. `shares` are the whole training set's win shares.
    pub fn run(
        self,
        rows: &Observations,
        neighbors: &[Neighbor],
        shares: &Pairwise,
        need: Need,
        space: &mut AggregationSpace,
        evidence: &mut Evidence,
    ) {
        let mut count_votes = |evidence: &mut Evidence| {
            space.tally.start(rows.n_labels());
            space.tally.add(rows, neighbors);
            space.tally.smoothed_shares(shares, &mut evidence.pairwise);
        };
        match self.kind {
            Aggregate::Vote => {
                count_votes(evidence);
                if need.ranks() {
                    evidence.vote();
                }
            }
            Aggregate::Interval => {
                evidence.costs.sum_rows(rows, neighbors, self.loss);
                if need.pairwise() || self.tie_break == TieBreak::Evidence {
                    count_votes(evidence);
                }
                if need.ranks() {
                    evidence.assign(self.tie_break);
                }
            }
            Aggregate::Mallows => {
                count_votes(evidence);
                space.mallows.fit(&space.tally, need, evidence);
            }
            Aggregate::Pl => {
                let strengths = space.plackett_luce.fit(rows, neighbors, shares);
                evidence.rank_by(|label| strengths[label].ln());
                if need.pairwise() {
                    evidence.pairwise.fill(|a, b| strengths[a] / (strengths[a] + strengths[b]));
                }
            }
        }
    }
}
