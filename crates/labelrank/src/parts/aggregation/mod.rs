//! From weighted training rows to a forecast. Nothing here knows how the rows were found.

mod mallows;
mod plackett_luce;
mod tally;
mod ties;

#[cfg(test)]
mod tests;

use self::mallows::Mallows;
use self::plackett_luce::PlackettLuce;
pub(crate) use self::tally::{Tally, standings};
pub(crate) use self::ties::{has_ties, tie_shares};
use crate::data::{Aggregate, Loss, Observations, TieBreak};
use crate::features::Neighbor;
use crate::forecast::{Forecast, Need, Pairwise, RankBy};

/// An aggregation and its settings.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Aggregation {
    pub kind: Aggregate,
    pub loss: Loss,
    pub tie_break: TieBreak,
}

/// Buffers that a thread reuses from query to query.
#[derive(Default)]
pub(crate) struct AggregationBuffers {
    tally: Tally,
    plackett_luce: PlackettLuce,
    mallows: Mallows,
}

impl Aggregation {
    /// The fields of the options that an aggregation reads.
    pub fn settings(kind: Aggregate) -> &'static [&'static str] {
        if kind == Aggregate::Interval { &["loss", "tie_break"] } else { &[] }
    }

    /// About the bytes of [`AggregationBuffers`] for each neighbor.
    pub fn bytes_per_row(self, n_labels: usize) -> usize {
        if self.kind == Aggregate::Pl { 4 * n_labels + 16 } else { 0 }
    }

    /// Aggregates the `neighbors` among `rows`. `shares` are the whole training set's win shares.
    pub fn run(
        self,
        rows: &Observations,
        neighbors: &[Neighbor],
        shares: &Pairwise,
        need: Need,
        buffers: &mut AggregationBuffers,
        forecast: &mut Forecast,
    ) {
        let mut count_votes = |forecast: &mut Forecast| {
            buffers.tally.start(rows.n_labels());
            buffers.tally.add(rows, neighbors);
            buffers.tally.smoothed_shares(shares, &mut forecast.pairwise);
        };
        match self.kind {
            Aggregate::Vote => {
                count_votes(forecast);
                forecast.rank_by = RankBy::Pairwise;
            }
            Aggregate::Interval => {
                forecast.costs.sum_rows(rows, neighbors, self.loss);
                if need.pairwise() || self.tie_break == TieBreak::Evidence {
                    count_votes(forecast);
                }
                forecast.rank_by = RankBy::Costs(self.tie_break);
            }
            Aggregate::Mallows => {
                count_votes(forecast);
                buffers.mallows.fit(&buffers.tally, need, forecast);
            }
            Aggregate::Pl => {
                let strengths = buffers.plackett_luce.fit(rows, neighbors, shares);
                forecast.set_utilities(strengths.iter().map(|strength| strength.ln()));
                if need.pairwise() {
                    forecast.pairwise.fill(|a, b| strengths[a] / (strengths[a] + strengths[b]));
                }
            }
        }
    }
}
