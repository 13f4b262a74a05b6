//! Nearest-neighbor methods on training rows that no one machine holds.
//!
//! 1. Each partition gives its [`Extent`], and these are merged.
//! 2. Given that, each gives its [`Totals`]; merged, they make the [`Plan`].
//! 3. Each partition becomes a [`Shard`], and gives [`Candidates`] for a table of queries.
//! 4. The plan turns the merged candidates into the single-machine prediction.
//!
//! The messages implement Borsh. Pickles hold the bytes of [`Extent`], [`Totals`] and [`Shard`],
//! so those must stay readable.

mod shard;

pub use self::shard::{Candidates, Shard};

use borsh::{BorshDeserialize, BorshSerialize};
use rayon::prelude::*;

use crate::base::{Error, Notice, Result, Runtime, memory};
use crate::data::{Column, ColumnKind, Dataset, Distance, Rankings, Scale};
use crate::features::{Encoding, Hit, Moments, Range, no_usable_row, relative_weight};
use crate::forecast::{Decoder, Forecast, Need, Pairwise};
use crate::methods::{Options, weighted_hits};
use crate::parts::{Aggregation, Local, LocalBuffers, Tally};

fn usable_rows(data: &Dataset) -> Result<Vec<usize>> {
    let mut rows = memory::collect(0..data.n_rows())?;
    rows.retain(|&row| data.is_usable(row));
    Ok(rows)
}

fn mismatch() -> Error {
    Error::Data("the partitions must all have the same features and labels".into())
}

/// The range of each feature, and the weight of the usable rows.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub struct Extent {
    features: Vec<String>,
    labels: Vec<String>,
    ranges: Vec<Range>,
    n_usable: usize,
    weight: f64,
}

impl Extent {
    /// Summarizes one partition, whose features must be numeric.
    pub fn new(data: &Dataset, runtime: &Runtime) -> Result<Self> {
        let (columns, rows) = (data.features().columns(), usable_rows(data)?);
        if let Some(column) = columns.iter().find(|column| column.is_coded()) {
            return Err(Error::Data(format!(
                "partitioned training needs numeric features, and {:?} is a {}",
                column.name(),
                column.kind()
            )));
        }
        Ok(Self {
            features: columns.iter().map(|column| column.name().to_owned()).collect(),
            labels: data.labels().names().to_vec(),
            ranges: runtime.install(|| Ok(Range::of(data.features(), &rows)))?,
            n_usable: rows.len(),
            weight: rows.iter().map(|&row| data.weight(row)).sum(),
        })
    }

    /// Both partitions together.
    pub fn merge(mut self, other: Self) -> Result<Self> {
        if (&self.features, &self.labels) != (&other.features, &other.labels) {
            return Err(mismatch());
        }
        self.ranges
            .iter_mut()
            .zip(other.ranges)
            .for_each(|(range, other)| *range = range.merge(other));
        Ok(Self {
            n_usable: self.n_usable + other.n_usable,
            weight: self.weight + other.weight,
            ..self
        })
    }

    /// The usable rows of a partition, and their weights relative to the mean over all partitions.
    fn weigh(&self, data: &Dataset) -> Result<(Vec<usize>, Vec<f64>)> {
        if !data.features().columns().iter().map(|column| column.name()).eq(&self.features)
            || data.labels().names() != self.labels
        {
            return Err(mismatch());
        }
        let (rows, mean) = (usable_rows(data)?, self.weight / self.n_usable as f64);
        let weights =
            memory::collect(rows.iter().map(|&row| relative_weight(data.weight(row), mean)))?;
        Ok((rows, weights))
    }
}

/// The sums behind scaling and the overall win shares.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub struct Totals {
    moments: Vec<Moments>,
    tally: Tally,
}

impl Totals {
    /// Sums one partition, given the extent of all.
    pub fn new(data: &Dataset, extent: &Extent, runtime: &Runtime) -> Result<Self> {
        let (rows, weights) = extent.weigh(data)?;
        runtime.install(|| {
            let tally =
                Tally::of(&data.observations().try_select(&rows)?, Some(&weights), runtime)?;
            Ok(Self { moments: Moments::of(data.features(), &rows, &extent.ranges), tally })
        })
    }

    /// Both partitions together.
    pub fn merge(self, other: Self) -> Self {
        let moments =
            self.moments.into_iter().zip(other.moments).map(|(a, b)| a.merge(b)).collect();
        Self { moments, tally: self.tally.merge(other.tally) }
    }
}

/// All that is common to the partitions. It is cheap to make again from its three inputs.
pub struct Plan {
    extent: Extent,
    encoding: Encoding,
    shares: Pairwise,
    aggregation: Aggregation,
    options: Options,
    k: usize,
}

impl Plan {
    /// What to tell the user if there are fewer usable rows than neighbors.
    pub fn notice(&self) -> Option<Notice> {
        Notice::of_neighbors(Some(self.k), self.extent.n_usable)
    }

    /// The options must name a nearest-neighbor method and its number of neighbors.
    pub fn new(extent: Extent, totals: &Totals, options: Options) -> Result<Self> {
        options.check()?;
        let aggregation = options.nearest().ok_or_else(|| {
            Error::option("method", "must be lwd, pl, mallows or vote for partitioned training")
        })?;
        let k = options
            .neighbors
            .ok_or_else(|| Error::option("neighbors", "must be given for partitioned training"))?;
        if extent.n_usable == 0 {
            return Err(no_usable_row());
        }
        let columns =
            extent.features.iter().map(|name| Column::new(name, ColumnKind::Number)).collect();
        if options.scale == Scale::Quantile || options.distance == Distance::Precomputed {
            return Err(Error::Data(
                "partitioned training takes no quantile scale or precomputed distance".into(),
            ));
        }
        let encoding = Encoding::numeric(columns, options.scale, &extent.ranges, &totals.moments);
        Ok(Self { extent, encoding, shares: totals.tally.shares()?, aggregation, options, k })
    }

    /// Predicts from the candidates of all partitions.
    pub fn predict(&self, found: &Candidates, runtime: &Runtime) -> Result<Rankings> {
        let n_labels = self.extent.labels.len();
        memory::require_for::<f64>(self.shares.as_slice().len())?;
        let local = Local {
            shares: self.shares.clone(),
            aggregation: self.aggregation,
            rows: found.rows.0.clone(),
            row_weights: Some(memory::copy(&found.weights)?),
        };
        let buffers = || (LocalBuffers::default(), Forecast::new(n_labels), Decoder::default());
        let mut ranks = memory::zeros(found.queries.len() * n_labels)?;
        runtime.install(|| {
            memory::require_per_thread(
                Forecast::working_bytes(n_labels) + local.working_bytes(self.k),
            )?;
            let queries = ranks.par_chunks_mut(n_labels).zip(&found.queries);
            queries.try_for_each_init(
                buffers,
                |(buffers, forecast, decoder), (ranks, candidates)| {
                    runtime.check()?;
                    let hits =
                        candidates.iter().map(|found| Hit { row: found.stored, ..found.hit });
                    let hits = Vec::from_iter(hits);
                    let find = weighted_hits(&hits, self.k, &self.options);
                    local.aggregate(find, Need::Ranks, buffers, forecast);
                    ranks.copy_from_slice(decoder.ranks(forecast));
                    Ok(())
                },
            )
        })?;
        Ok(Rankings { n_labels, ranks })
    }
}
