//! What every method that keeps its rows does with a neighborhood: weigh it, then aggregate it.
//!
//! Prediction, tuning and partitioned training differ only in where the neighborhood comes from.
//! Each passes a function `find` that writes it.

use super::Sizes;
use crate::aggregation::{Aggregation, AggregationBuffers, Tally};
use crate::data::Observations;
use crate::evidence::{Evidence, Need, Pairwise};
use crate::neighborhood::Neighbor;
use crate::stored::{Choice, List, intact, v1};
use crate::training::Training;
use crate::{Result, Runtime, memory};

/// `auto` offers no vote among more labels, since it costs their square for each neighbor.
pub(super) const MAX_VOTED_LABELS: usize = 200;

/// The training rows that neighborhoods refer to.
pub(crate) struct Local {
    pub aggregation: Aggregation,
    pub rows: Observations,
    pub row_weights: Option<Vec<f64>>,
    /// The whole training set's win shares.
    pub shares: Pairwise,
}

/// Buffers that a thread reuses from query to query.
#[derive(Default)]
pub(crate) struct LocalBuffers {
    neighbors: Vec<Neighbor>,
    aggregation: AggregationBuffers,
}

impl Local {
    /// Runs in the caller's thread pool.
    pub fn new(training: &Training, aggregation: Aggregation, runtime: &Runtime) -> Result<Self> {
        let (rows, weights) = (training.observations.clone(), training.weights.as_deref());
        Ok(Self {
            aggregation,
            shares: Tally::of(&rows, weights, runtime)?.shares()?,
            row_weights: weights.map(memory::copy).transpose()?,
            rows,
        })
    }

    /// The neighbors, with their row weights applied.
    #[inline]
    pub fn weigh(&self, find: impl FnOnce(&mut Vec<Neighbor>), neighbors: &mut Vec<Neighbor>) {
        find(neighbors);
        Neighbor::apply_row_weights(neighbors, self.row_weights.as_deref());
    }

    #[inline]
    pub fn aggregate(
        &self,
        find: impl FnOnce(&mut Vec<Neighbor>),
        need: Need,
        buffers: &mut LocalBuffers,
        evidence: &mut Evidence,
    ) {
        let LocalBuffers { neighbors, aggregation } = buffers;
        self.weigh(find, neighbors);
        self.aggregation.run(&self.rows, neighbors, &self.shares, need, aggregation, evidence);
    }

    /// The neighbors' vote on a few (winner, loser) pairs, whatever the aggregation.
    pub fn vote_on(
        &self,
        pairs: &[[u16; 2]],
        find: impl FnOnce(&mut Vec<Neighbor>),
        neighbors: &mut Vec<Neighbor>,
    ) -> Vec<f32> {
        self.weigh(find, neighbors);
        Tally::shares_of(pairs, &self.rows, neighbors, &self.shares)
    }

    /// At most the bytes of [`LocalBuffers`] that grow with the neighborhood.
    pub fn working_bytes(&self, n_neighbors: usize) -> usize {
        let each = size_of::<Neighbor>() + self.aggregation.bytes_per_row(self.rows.n_labels());
        // A growing vector may take twice its length.
        2 * each * n_neighbors.min(self.rows.n_rows())
    }

    pub fn to_record(&self) -> Result<v1::Local<'_>> {
        Ok(v1::Local {
            aggregate: Choice(self.aggregation.kind),
            loss: Choice(self.aggregation.loss),
            tie_break: Choice(self.aggregation.tie_break),
            rows: self.rows.to_record()?,
            row_weights: self.row_weights.as_deref().map(List::lent),
            shares: self.shares.0.to_record(),
        })
    }

    /// Runs in the caller's thread pool.
    pub fn from_record(record: v1::Local, sizes: Sizes) -> Result<Self> {
        let v1::Local { aggregate, loss, tie_break, rows, row_weights, shares } = record;
        let (rows, row_weights) =
            (Observations::from_record(rows)?, row_weights.map(List::into_vec));
        let are_weights = |weights: &Vec<f64>| {
            weights.len() == sizes.n_rows && weights.iter().all(|w| (1e-31..=1e9).contains(w))
        };
        intact(
            sizes.n_rows > 0
                && rows.n_rows() == sizes.n_rows
                && rows.is_intact(sizes.n_labels)
                && row_weights.as_ref().is_none_or(are_weights),
            "parameters",
        )?;
        Ok(Self {
            aggregation: Aggregation { kind: aggregate.0, loss: loss.0, tie_break: tie_break.0 },
            rows,
            row_weights,
            shares: Pairwise::from_record(shares, sizes.n_labels)?,
        })
    }
}
