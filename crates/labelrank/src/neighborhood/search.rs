//! The k nearest training rows, by whichever index suits the data.

use std::sync::{Arc, OnceLock};

use borsh::{BorshDeserialize, BorshSerialize};
use fearless_simd::Level;
use rayon::prelude::*;

use super::kd_tree::{self, KdTree};
use super::metric::{Metric, push_direction};
use super::nearest::Nearest;
use super::scan::{Scan, ScanSpace};
use crate::data::Matrix;
use crate::{Distance, stored};

pub(super) enum Index {
    KdTree(KdTree),
    Scan(Scan),
}

/// Only the points are stored; [`Search::restore`] builds the index again.
#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct Search {
    #[borsh(serialize_with = "stored::write", deserialize_with = "stored::read")]
    distance: Distance,
    points: Arc<Matrix>,
    #[borsh(skip)]
    index: OnceLock<Index>,
}

/// Buffers that a thread reuses from block to block.
#[derive(Default)]
pub(crate) struct SearchSpace {
    directions: Vec<f64>,
    scan: ScanSpace,
    nearest: Vec<Nearest>,
}

impl Search {
    /// Runs in the caller's thread pool.
    pub fn new(points: Arc<Matrix>, distance: Distance) -> Self {
        let search = Self { distance, points, index: OnceLock::new() };
        search.index();
        search
    }

    #[cfg(test)]
    pub(super) fn with_index(
        points: Arc<Matrix>,
        distance: Distance,
        build: impl FnOnce(Arc<Matrix>, Metric) -> Index,
    ) -> Self {
        let search = Self { distance, points, index: OnceLock::new() };
        search.index.get_or_init(|| build(search.placed_points(), search.metric()));
        search
    }

    /// Checks points read from a file and indexes them, in the caller's thread pool.
    pub fn restore(&self, n_rows: usize, width: usize) -> bool {
        let intact = self.points.has_shape(n_rows, width)
            && self.points.values().iter().all(|x| x.abs() <= crate::limits::MAX_MAGNITUDE);
        if intact {
            self.index();
        }
        intact
    }

    pub fn distance(&self) -> Distance {
        self.distance
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            // The leaves that a tree visits about double with each dimension.
            let width = self.points.width();
            let tree_pays = width < kd_tree::MAX_WIDTH && self.points.height() >> (width + 6) > 0;
            match tree_pays {
                true => {
                    Index::KdTree(KdTree::new(Level::new(), &self.placed_points(), self.metric()))
                }
                false => Index::Scan(Scan::new(Level::new(), self.placed_points(), self.metric())),
            }
        })
    }

    fn metric(&self) -> Metric {
        if self.distance == Distance::Manhattan { Metric::Absolute } else { Metric::Squared }
    }

    /// The points between which the metric gives the distance.
    fn placed_points(&self) -> Arc<Matrix> {
        let points = &self.points;
        if self.distance != Distance::Cosine {
            return Arc::clone(points);
        }
        let mut directions = Vec::with_capacity(points.values().len() + points.height());
        points.rows().for_each(|point| push_direction(point, &mut directions));
        Arc::new(Matrix::new(points.width() + 1, directions))
    }

    /// An order of the queries that keeps near ones together, where that saves time.
    pub fn locality_order(&self, queries: &Matrix) -> Option<Vec<usize>> {
        let Index::KdTree(tree) = self.index() else { return None };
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
        space: &'a mut SearchSpace,
    ) -> &'a [Nearest] {
        let mut width = self.points.width();
        let n_queries = queries.len() / width;
        if space.nearest.len() < n_queries {
            space.nearest.resize_with(n_queries, Nearest::default);
        }
        let nearest = &mut space.nearest[..n_queries];
        nearest.iter_mut().for_each(|nearest| nearest.reset(k.min(self.points.height())));
        let mut queries = queries;
        if self.distance == Distance::Cosine {
            space.directions.clear();
            queries
                .chunks_exact(width)
                .for_each(|query| push_direction(query, &mut space.directions));
            (queries, width) = (&space.directions, width + 1);
        }
        match self.index() {
            Index::Scan(scan) => scan.search(queries, admit, &mut space.scan, nearest),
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
