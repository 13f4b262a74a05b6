//! One partition's rows, and the nearest of them to each query.

use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};

use super::Plan;
use crate::base::{Choice, Error, List, Reader, Result, Runtime, io_error, memory};
use crate::data::{Dataset, Distance, Features, Observations, Packed};
use crate::features::{Hit, Queries, Search};
use crate::math::{Matrix, try_pick};

/// The usable rows of one partition, encoded and indexed.
pub struct Shard {
    points: Arc<Matrix>,
    distance: Distance,
    rows: Observations,
    weights: Vec<f64>,
    /// Each row's number among the rows of all partitions.
    numbers: Vec<usize>,
    /// `None` if no row is usable.
    search: Option<Search>,
}

impl Shard {
    /// `first_row` must exceed the numbers of all rows in earlier partitions.
    pub fn new(plan: &Plan, data: &Dataset, first_row: usize, runtime: &Runtime) -> Result<Self> {
        let (rows, weights) = plan.extent.weigh(data)?;
        runtime.install(|| {
            let shard = Self {
                points: plan.encoding.bind(data.features())?.par_encode(&rows)?.cases,
                distance: plan.options.distance,
                rows: data.observations().try_select(&rows)?,
                weights,
                numbers: memory::collect(rows.iter().map(|row| first_row + row))?,
                search: None,
            };
            shard.indexed()
        })
    }

    /// Runs in the caller's thread pool.
    fn indexed(self) -> Result<Self> {
        let search = || Search::new(Arc::clone(&self.points), self.distance);
        Ok(Self { search: (!self.numbers.is_empty()).then(search).transpose()?, ..self })
    }

    /// The rows, without the index.
    pub fn to_bytes(&self) -> std::io::Result<Vec<u8>> {
        let rows = self.rows.to_record().map_err(io_error)?;
        let record = (&self.points, Choice(self.distance), rows, &self.weights, &self.numbers);
        let mut bytes = memory::with_capacity(borsh::object_length(&record)?).map_err(io_error)?;
        record.serialize(&mut bytes)?;
        Ok(bytes)
    }

    /// Indexes what [`to_bytes`](Self::to_bytes) gave.
    pub fn from_bytes(bytes: &[u8], runtime: &Runtime) -> Result<Self> {
        let (points, Choice(distance), rows, weights, numbers): (_, _, _, List<f64>, List<usize>) =
            Reader { bytes, format: 1 }.read()?;
        let shard = Self {
            points: Arc::new(points),
            distance,
            rows: Observations::from_record(rows)?,
            weights: weights.into_vec(),
            numbers: numbers.into_vec(),
            search: None,
        };
        runtime.install(|| shard.indexed())
    }

    /// About the bytes that it takes. The index holds a second copy of the points.
    pub fn size(&self) -> usize {
        2 * size_of_val(self.points.values()) + self.rows.n_rows() * (4 * self.rows.n_labels() + 24)
    }

    /// This partition's k best rows for each query.
    pub fn search(&self, plan: &Plan, queries: &Features, runtime: &Runtime) -> Result<Candidates> {
        let (encoder, n_queries) = (plan.encoding.bind(queries)?, queries.n_rows());
        let Some(search) = &self.search else {
            let none = memory::filled(Vec::new(), n_queries)?;
            return Candidates::compact(plan.k, none, &self.rows, &self.weights);
        };
        let queries = Queries {
            rows: &memory::collect(0..n_queries)?,
            points: &|rows| encoder.encode(rows).into_cases(),
            admit: &|_, _| true,
            k: plan.k,
        };
        let candidate = |hit: &Hit| Candidate {
            hit: Hit { row: self.numbers[hit.row], ..*hit },
            stored: hit.row,
        };
        let found = runtime.install(|| {
            search.map(
                queries,
                runtime,
                || (),
                |(), _, hits| memory::collect(hits.iter().map(candidate)),
            )
        })?;
        Candidates::compact(plan.k, found, &self.rows, &self.weights)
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
    pub(super) rows: Packed,
    pub(super) weights: Vec<f64>,
}

impl Candidates {
    /// Keeps only the rows that some query refers to.
    fn compact(
        k: usize,
        mut queries: Vec<Vec<Candidate>>,
        rows: &Observations,
        weights: &[f64],
    ) -> Result<Self> {
        let mut used = memory::with_capacity(queries.iter().map(Vec::len).sum())?;
        used.extend(queries.iter().flatten().map(|candidate| candidate.stored));
        used.sort_unstable();
        used.dedup();
        for candidate in queries.iter_mut().flatten() {
            candidate.stored = used.partition_point(|&row| row < candidate.stored);
        }
        let (rows, weights) = (Packed(rows.try_select(&used)?), try_pick(weights, &used)?);
        Ok(Self { k, queries, rows, weights })
    }

    /// The k best of both, for the same queries.
    pub fn merge(mut self, other: Self) -> Result<Self> {
        if (self.queries.len(), self.rows.0.n_labels())
            != (other.queries.len(), other.rows.0.n_labels())
        {
            return Err(Error::Data("only candidates for the same queries can be merged".into()));
        }
        // Vectors that grow to hold both may double.
        let n_candidates: usize = self.queries.iter().chain(&other.queries).map(Vec::len).sum();
        let row_bytes =
            (self.weights.len() + other.weights.len()) * (4 * self.rows.0.n_labels() + 9);
        memory::require_for::<u8>(2 * (n_candidates * size_of::<Candidate>() + row_bytes))?;
        let offset = self.weights.len();
        for (own, more) in self.queries.iter_mut().zip(other.queries) {
            own.extend(
                more.into_iter()
                    .map(|candidate| Candidate { stored: candidate.stored + offset, ..candidate }),
            );
            own.sort_by(|a, b| a.hit.compare(&b.hit));
            own.truncate(self.k);
        }
        self.rows.0.append(&other.rows.0);
        self.weights.extend(other.weights);
        Self::compact(self.k, self.queries, &self.rows.0, &self.weights)
    }
}
