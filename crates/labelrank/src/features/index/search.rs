//! The k nearest training rows, by whichever index suits the data.

use std::sync::{Arc, OnceLock};

use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::kd_tree::{self, KdTree};
use super::metric::{Metric, jaccard, looked_up, push_direction};
use super::nearest::{Hit, Nearest};
use super::scan::{Scan, ScanBuffers};
use crate::base::{Result, Runtime, memory};
use crate::data::Distance;
use crate::math::Matrix;

pub(super) enum Index {
    KdTree(KdTree),
    Scan(Scan),
    /// Every row is measured in turn by this function of the query and the row.
    Plain(fn(&[f64], &[f64]) -> f64),
}

pub(crate) struct Search {
    distance: Distance,
    points: Arc<Matrix>,
    index: Index,
}

/// Lets tuning and fitting build one index between them.
#[derive(Clone, Default)]
pub(crate) struct SharedSearch(OnceLock<Arc<Search>>);

impl SharedSearch {
    /// The first one built, if that is of the same points and distance.
    pub fn of(&self, points: &Arc<Matrix>, distance: Distance) -> Result<Arc<Search>> {
        let fits = |it: &&Arc<Search>| it.distance == distance && Arc::ptr_eq(&it.points, points);
        if let Some(search) = self.0.get().filter(fits) {
            return Ok(Arc::clone(search));
        }
        let search = Arc::new(Search::new(Arc::clone(points), distance)?);
        self.0.get_or_init(|| Arc::clone(&search));
        Ok(search)
    }
}

/// Many queries, which are encoded a block at a time.
#[derive(Clone, Copy)]
pub(crate) struct Queries<'a> {
    /// The caller's number for each.
    pub rows: &'a [usize],
    pub points: &'a (dyn Fn(&[usize]) -> Matrix + Sync),
    /// Whether a query may find a training row.
    pub admit: &'a (dyn Fn(usize, usize) -> bool + Sync),
    pub k: usize,
}

/// Buffers that a thread reuses from block to block.
#[derive(Default)]
pub(crate) struct SearchBuffers {
    directions: Vec<f64>,
    scan: ScanBuffers,
    nearest: Vec<Nearest>,
}

impl Search {
    /// Runs in the caller's thread pool.
    pub fn new(points: Arc<Matrix>, distance: Distance) -> Result<Self> {
        match distance {
            Distance::Jaccard => {
                return Ok(Self { distance, points, index: Index::Plain(jaccard) });
            }
            Distance::Precomputed => {
                return Ok(Self { distance, points, index: Index::Plain(looked_up) });
            }
            _ => {}
        }
        // The leaves that a tree visits about double with each dimension.
        let width = points.width();
        let tree_pays = width < kd_tree::MAX_WIDTH && points.height() >> (width + 6) > 0;
        Self::with_index(points, distance, |points, metric| match tree_pays {
            true => KdTree::new(Level::new(), &points, metric).map(Index::KdTree),
            false => Scan::new(Level::new(), points, metric).map(Index::Scan),
        })
    }

    pub(super) fn with_index(
        points: Arc<Matrix>,
        distance: Distance,
        build: impl FnOnce(Arc<Matrix>, Metric) -> Result<Index>,
    ) -> Result<Self> {
        let metric =
            if distance == Distance::Manhattan { Metric::Absolute } else { Metric::Squared };
        // The points between which the metric gives the distance.
        let mut placed = Arc::clone(&points);
        if distance == Distance::Cosine {
            let mut directions = memory::with_capacity(points.values().len() + points.height())?;
            points.rows().for_each(|point| push_direction(point, &mut directions));
            placed = Arc::new(Matrix::new(points.width() + 1, directions));
        }
        Ok(Self { distance, points, index: build(placed, metric)? })
    }

    pub fn distance(&self) -> Distance {
        self.distance
    }

    pub fn points(&self) -> &Matrix {
        &self.points
    }

    /// At most the bytes of [`SearchBuffers`] for so many queries at once.
    pub fn working_bytes(&self, n_queries: usize, k: usize) -> usize {
        let (n_rows, width) = (self.points.height(), self.points.width());
        // A large k gathers twice as many hits, and a scan may list every row for one query.
        let per_query = 2 * k.min(n_rows) * size_of::<Hit>() + 2 * width * size_of::<f64>();
        let n_listed = if let Index::Scan(_) = self.index { n_rows } else { 0 };
        n_queries * per_query + 2 * n_listed * size_of::<usize>()
    }

    /// What `read(buffers, query, hits)` gives for each query. Runs in the caller's thread pool.
    pub fn map<B, T: Send>(
        &self,
        Queries { rows, points, admit, k }: Queries,
        runtime: &Runtime,
        buffers: impl Fn() -> B + Sync,
        read: impl Fn(&mut B, usize, &[Hit]) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let n_threads = rayon::current_num_threads();
        let block_size = rows.len().div_ceil(8 * n_threads).clamp(16, 64);
        // The results are counted as if each kept its hits.
        let per_result = 2 * size_of::<T>() + k.min(self.points.height()) * size_of::<Hit>();
        let working = n_threads * self.working_bytes(block_size, k);
        memory::require_for::<u8>(working + rows.len().saturating_mul(per_result))?;
        let blocks = rows.par_chunks(block_size).enumerate().map_init(
            || (SearchBuffers::default(), buffers()),
            |(searching, buffers), (index, rows)| {
                runtime.check()?;
                memory::require_for_small(index, block_size)?;
                let admit = |query: usize, row| admit(rows[query], row);
                let found = self.nearest(points(rows).values(), k, &admit, searching);
                let found = rows.iter().zip(found);
                found.map(|(&query, nearest)| read(buffers, query, nearest.hits())).collect()
            },
        );
        Ok(blocks.collect::<Result<Vec<Vec<T>>>>()?.into_iter().flatten().collect())
    }

    /// An order of the queries that keeps near ones together, where that saves time.
    pub fn locality_order(&self, queries: &Matrix) -> Option<Vec<usize>> {
        let Index::KdTree(tree) = &self.index else { return None };
        if self.distance == Distance::Cosine {
            return None;
        }
        let points = queries.values().par_chunks(queries.width()).enumerate();
        let mut keyed: Vec<u64> =
            points.map(|(at, query)| u64::from(tree.locate(query)) << 32 | at as u64).collect();
        keyed.par_sort_unstable();
        Some(keyed.into_iter().map(|key| key as u32 as usize).collect())
    }

    /// For each query q, the `k` nearest of the rows that `admit(q, row)` allows.
    pub fn nearest<'a>(
        &self,
        queries: &[f64],
        k: usize,
        admit: &dyn Fn(usize, usize) -> bool,
        buffers: &'a mut SearchBuffers,
    ) -> &'a [Nearest] {
        let mut width = self.points.width();
        let n_queries = queries.len() / width;
        if buffers.nearest.len() < n_queries {
            buffers.nearest.resize_with(n_queries, Nearest::default);
        }
        let nearest = &mut buffers.nearest[..n_queries];
        nearest.iter_mut().for_each(|nearest| nearest.reset(k.min(self.points.height())));
        let mut queries = queries;
        if self.distance == Distance::Cosine {
            buffers.directions.clear();
            queries
                .chunks_exact(width)
                .for_each(|query| push_direction(query, &mut buffers.directions));
            (queries, width) = (&buffers.directions, width + 1);
        }
        match &self.index {
            Index::Scan(scan) => scan.search(queries, admit, &mut buffers.scan, nearest),
            Index::Plain(measure) => dispatch!(Level::new(), simd => {
                for (query, (point, nearest)) in queries.chunks_exact(width).zip(&mut *nearest).enumerate() {
                    for (row, other) in self.points.rows().enumerate().filter(|it| admit(query, it.0)) {
                        let hit = Hit { key: measure(point, other), row };
                        if hit.precedes(nearest.worst()) {
                            nearest.insert(simd, hit);
                        }
                    }
                }
            }),
            Index::KdTree(tree) => {
                for (query, (point, nearest)) in
                    queries.chunks_exact(width).zip(&mut *nearest).enumerate()
                {
                    tree.search(point, &|row| admit(query, row), nearest);
                }
            }
        }
        nearest.iter_mut().for_each(Nearest::finish);
        nearest
    }
}
