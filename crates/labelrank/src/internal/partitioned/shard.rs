//! One partition's rows, and the nearest of them to each query.

use super::Plan;
use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};
use rayon::prelude::*;

use crate::data::{Dataset, Features, Matrix, Observations};
use crate::internal::transport::Packed;
use crate::neighborhood::{Hit, Search, SearchSpace};
use crate::training::pick;
use crate::{Distance, Error, Result, Runtime, stored};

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
pub(super) struct Candidate {
    pub hit: Hit,
    /// Its place in the rows that travel with it.
    pub stored: usize,
}

/// For each query, the k best rows so far, by (distance, row), with what those rows say.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub struct Candidates {
    k: usize,
    pub(super) queries: Vec<Vec<Candidate>>,
    #[borsh(serialize_with = "Observations::write", deserialize_with = "Observations::read")]
    pub(super) rows: Observations,
    pub(super) weights: Vec<f64>,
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
