//! Nearest-neighbor methods on training rows that no one machine holds.
//!
//! 1. Each partition gives its [`Extent`], and these are merged.
//! 2. Given that, each gives its [`Totals`]; merged, they make the [`Plan`].
//! 3. Each partition becomes a [`Shard`], and gives [`Candidates`] for a table of queries.
//! 4. The plan turns the merged candidates into the single-machine prediction.
//!
//! The messages implement Borsh, and must come from this same build.

use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};
use rayon::prelude::*;

use super::transport::Packed;
use crate::aggregation::{AggregationSpace, Tally};
use crate::data::{ColumnKind, Dataset, Features, Matrix, Observations, Rankings};
use crate::encoding::{Encoding, Moments, Range};
use crate::evidence::{Evidence, Need, Pairwise};
use crate::neighborhood::{Hit, Neighbor, Search, SearchSpace, weigh};
use crate::ranker::aggregation;
use crate::training::{no_usable_row, pick, relative_weight};
use crate::{Distance, Error, Method, Options, Result, Runtime, stored};

fn usable_rows(data: &Dataset) -> Vec<usize> {
    (0..data.n_rows()).filter(|&row| data.is_usable(row)).collect()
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
        let (columns, rows) = (data.features().columns(), usable_rows(data));
        if let Some(column) = columns.iter().find(|column| column.kind() == ColumnKind::Category) {
            return Err(Error::Data(format!(
                "partitioned training needs numeric features, and {:?} is a category",
                column.name()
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
        let rows = usable_rows(data);
        let weights = rows
            .iter()
            .map(|&row| relative_weight(data.weight(row), self.weight / self.n_usable as f64))
            .collect();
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
            let tally = Tally::of(&data.observations().select(&rows), Some(&weights), runtime)?;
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
    options: Options,
    k: usize,
}

impl Plan {
    /// What to tell the user if there are fewer usable rows than neighbors.
    pub fn notice(&self) -> Option<String> {
        self.options.neighbors_notice(self.extent.n_usable)
    }

    /// The options must name a nearest-neighbor method and its number of neighbors.
    pub fn new(extent: Extent, totals: &Totals, options: Options) -> Result<Self> {
        options.check()?;
        if !matches!(options.method, Method::Lwd | Method::Pl | Method::Mallows | Method::Vote) {
            return Err(Error::option(
                "method",
                "must be lwd, pl, mallows or vote for partitioned training",
            ));
        }
        let k = options
            .neighbors
            .ok_or_else(|| Error::option("neighbors", "must be given for partitioned training"))?;
        if extent.n_usable == 0 {
            return Err(no_usable_row());
        }
        let columns = extent
            .features
            .iter()
            .map(|name| crate::Column::new(name, ColumnKind::Number))
            .collect();
        let encoding = Encoding::numeric(columns, options.scale, &extent.ranges, &totals.moments);
        Ok(Self { extent, encoding, shares: totals.tally.shares(), options, k })
    }

    /// Predicts from the candidates of all partitions.
    pub fn predict(&self, found: &Candidates, runtime: &Runtime) -> Result<Rankings> {
        let (n_labels, options) = (self.extent.labels.len(), &self.options);
        let buffers = || (AggregationSpace::default(), Evidence::new(n_labels), Vec::new());
        let ranks = runtime.install(|| {
            let queries = found.queries.par_iter().map_init(
                buffers,
                |(space, evidence, neighbors), candidates| {
                    runtime.check()?;
                    let hits: Vec<Hit> = candidates
                        .iter()
                        .map(|candidate| Hit { row: candidate.stored, ..candidate.hit })
                        .collect();
                    weigh(&hits, options.neighbor_weights, options.distance, neighbors);
                    Neighbor::apply_row_weights(neighbors, Some(&found.weights));
                    aggregation(options).run(
                        &found.rows,
                        neighbors,
                        &self.shares,
                        Need::Ranks,
                        space,
                        evidence,
                    );
                    Ok(evidence.ranks.clone())
                },
            );
            queries.collect::<Result<Vec<_>>>()
        })?;
        Ok(Rankings { n_labels, ranks: ranks.concat() })
    }
}

/// The usable rows of one partition, encoded.
#[derive(BorshSerialize, BorshDeserialize)]
struct Part {
    points: Arc<Matrix>,
    #[borsh(serialize_with = "stored::write", deserialize_with = "stored::read")]
    distance: Distance,
    rows: Packed,
    weights: Vec<f64>,
    /// Each row's number among the rows of all partitions.
    numbers: Vec<usize>,
}

/// One partition, indexed.
pub struct Shard {
    part: Part,
    /// `None` if no row is usable.
    search: Option<Search>,
}

impl Shard {
    /// `first_row` must exceed the numbers of all rows in earlier partitions.
    pub fn new(plan: &Plan, data: &Dataset, first_row: usize, runtime: &Runtime) -> Result<Self> {
        let (rows, weights) = plan.extent.weigh(data)?;
        runtime.install(|| {
            Ok(Self::index(Part {
                points: Arc::new(plan.encoding.bind(data.features())?.par_encode(&rows)?),
                distance: plan.options.distance,
                rows: Packed(data.observations().select(&rows)),
                weights,
                numbers: rows.iter().map(|row| first_row + row).collect(),
            }))
        })
    }

    /// Runs in the caller's thread pool.
    fn index(part: Part) -> Self {
        let search = || Search::new(Arc::clone(&part.points), part.distance);
        Self { search: (!part.numbers.is_empty()).then(search), part }
    }

    /// The rows, without the index.
    pub fn to_bytes(&self) -> std::io::Result<Vec<u8>> {
        borsh::to_vec(&self.part)
    }

    /// Indexes what [`to_bytes`](Self::to_bytes) gave.
    pub fn from_bytes(bytes: &[u8], runtime: &Runtime) -> Result<Self> {
        let part = borsh::from_slice(bytes).map_err(|error| Error::Data(error.to_string()))?;
        runtime.install(|| Ok(Self::index(part)))
    }

    /// About the bytes that it takes. The index holds a second copy of the points.
    pub fn size(&self) -> usize {
        let Part { points, rows: Packed(rows), .. } = &self.part;
        2 * size_of_val(points.values()) + rows.n_rows() * (4 * rows.n_labels() + 24)
    }

    /// This partition's k best rows for each query.
    pub fn search(&self, plan: &Plan, queries: &Features, runtime: &Runtime) -> Result<Candidates> {
        let (encoder, all) =
            (plan.encoding.bind(queries)?, (0..queries.n_rows()).collect::<Vec<_>>());
        let candidate = |hit: &Hit| Candidate {
            hit: Hit { row: self.part.numbers[hit.row], ..*hit },
            stored: hit.row,
        };
        let blocks = runtime.install(|| {
            let blocks = all.par_chunks(64).map_init(SearchSpace::default, |space, rows| {
                runtime.check()?;
                let Some(search) = &self.search else { return Ok(vec![Vec::new(); rows.len()]) };
                let found =
                    search.nearest(encoder.encode(rows).values(), plan.k, &|_, _| true, space);
                Ok(found
                    .iter()
                    .map(|nearest| nearest.hits().iter().map(candidate).collect())
                    .collect())
            });
            blocks.collect::<Result<Vec<Vec<Vec<Candidate>>>>>()
        })?;
        Ok(Candidates::compact(plan.k, blocks.concat(), &self.part.rows.0, &self.part.weights))
    }
}

#[derive(Clone, Copy, BorshSerialize, BorshDeserialize)]
struct Candidate {
    hit: Hit,
    /// Its place in the rows that travel with it.
    stored: usize,
}

/// For each query, the k best rows so far, by (distance, row), with what those rows say.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub struct Candidates {
    k: usize,
    queries: Vec<Vec<Candidate>>,
    #[borsh(serialize_with = "Observations::write", deserialize_with = "Observations::read")]
    rows: Observations,
    weights: Vec<f64>,
}

impl Candidates {
    /// Keeps only the rows that some query refers to.
    fn compact(
        k: usize,
        mut queries: Vec<Vec<Candidate>>,
        rows: &Observations,
        weights: &[f64],
    ) -> Self {
        let mut used: Vec<usize> =
            queries.iter().flatten().map(|candidate| candidate.stored).collect();
        used.sort_unstable();
        used.dedup();
        for candidate in queries.iter_mut().flatten() {
            candidate.stored = used.partition_point(|&row| row < candidate.stored);
        }
        Self { k, queries, rows: rows.select(&used), weights: pick(weights, &used) }
    }

    /// The k best of both, for the same queries.
    pub fn merge(mut self, other: Self) -> Result<Self> {
        if (self.queries.len(), self.rows.n_labels())
            != (other.queries.len(), other.rows.n_labels())
        {
            return Err(Error::Data("only candidates for the same queries can be merged".into()));
        }
        let offset = self.weights.len();
        for (own, more) in self.queries.iter_mut().zip(other.queries) {
            own.extend(
                more.into_iter()
                    .map(|candidate| Candidate { stored: candidate.stored + offset, ..candidate }),
            );
            own.sort_by(|a, b| a.hit.compare(&b.hit));
            own.truncate(self.k);
        }
        self.rows.append(&other.rows);
        self.weights.extend(other.weights);
        Ok(Self::compact(self.k, self.queries, &self.rows, &self.weights))
    }
}
