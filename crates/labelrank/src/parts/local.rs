//! What every method that keeps its rows does with a neighborhood: weigh it, then aggregate it.
//!
//! Prediction, tuning and partitioned training differ only in where the neighborhood comes from.
//! Each passes a function `find` that writes it.

use crate::base::{Choice, List, Reader, Result, Runtime, intact, memory};
use crate::data::Observations;
use crate::features::{Neighbor, Training};
use crate::forecast::{Forecast, Need, Pairwise};
use crate::parts::{Aggregation, AggregationBuffers, Tally};

/// `auto` offers no vote among more labels, since it costs their square for each neighbor.
pub(crate) const MAX_VOTED_LABELS: usize = 200;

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
        forecast: &mut Forecast,
    ) {
        let LocalBuffers { neighbors, aggregation } = buffers;
        self.weigh(find, neighbors);
        self.aggregation.run(&self.rows, neighbors, &self.shares, need, aggregation, forecast);
    }

    /// The neighbors' vote on a few (winner, loser) pairs, whatever the aggregation.
    pub fn vote_on(
        &self,
        pairs: &[[u16; 2]],
        find: impl FnOnce(&mut Vec<Neighbor>),
        neighbors: &mut Vec<Neighbor>,
        chances: &mut Vec<f64>,
    ) {
        self.weigh(find, neighbors);
        chances.extend(Tally::shares_of(pairs, &self.rows, neighbors, &self.shares));
    }

    /// At most the bytes of [`LocalBuffers`] that grow with the neighborhood.
    pub fn working_bytes(&self, n_neighbors: usize) -> usize {
        let each = size_of::<Neighbor>() + self.aggregation.bytes_per_row(self.rows.n_labels());
        // A growing vector may take twice its length.
        2 * each * n_neighbors.min(self.rows.n_rows())
    }

    pub fn record(&self) -> Result<impl borsh::BorshSerialize> {
        let Aggregation { kind, loss, tie_break } = self.aggregation;
        let settings = (Choice(kind), Choice(loss), Choice(tie_break));
        Ok((settings, self.rows.to_record()?, &self.row_weights, &self.shares.0))
    }

    /// Runs in the caller's thread pool.
    pub fn read(reader: &mut Reader, n_rows: usize, n_labels: usize) -> Result<Self> {
        let (Choice(kind), Choice(loss), Choice(tie_break)) = reader.read()?;
        let rows = Observations::from_record(reader.read()?)?;
        intact(n_rows > 0 && rows.n_rows() == n_rows && rows.is_intact(n_labels), "parameters")?;
        Ok(Self {
            aggregation: Aggregation { kind, loss, tie_break },
            rows,
            row_weights: Self::read_row_weights(reader, n_rows)?,
            shares: Pairwise::read(reader, n_labels)?,
        })
    }

    pub fn read_row_weights(reader: &mut Reader, n_rows: usize) -> Result<Option<Vec<f64>>> {
        let weights = reader.read::<Option<List<f64>>>()?.map(List::into_vec);
        let are_weights =
            |all: &Vec<f64>| all.len() == n_rows && all.iter().all(|it| (1e-31..=1e9).contains(it));
        intact(weights.as_ref().is_none_or(are_weights), "parameters").map(|()| weights)
    }
}
