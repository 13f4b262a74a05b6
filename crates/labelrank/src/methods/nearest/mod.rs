//! `lwd`, `pl`, `mallows` and `vote`: the nearest training rows, under each aggregation.

mod count;

use std::sync::Arc;

use rayon::prelude::*;

use crate::base::{Choice, Reader, Record, Result, Runtime, intact, limits, memory};
use crate::data::{Aggregate, Distance, NeighborWeights, Observations, Scale};
use crate::features::{
    Fold, Hit, Neighbor, Queries, Recipe, Search, SearchBuffers, Split, Training, weigh,
};
use crate::forecast::{LabelSpace, Predictor};
use crate::math::Matrix;
use crate::methods::{Fitted, Grid, Learner, Options, Path, Sizes, guess};
use crate::parts::{Aggregation, Local, LocalBuffers, MAX_VOTED_LABELS};

pub(super) const LWD: Nearest = Nearest(Aggregate::Interval);
pub(super) const PL: Nearest = Nearest(Aggregate::Pl);
pub(super) const MALLOWS: Nearest = Nearest(Aggregate::Mallows);
pub(super) const VOTE: Nearest = Nearest(Aggregate::Vote);

const K_GRID: [usize; 12] = [1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 75, 100];
/// `auto` offers none on more cells, since it stores, and may scan, every one.
const MAX_SEARCHED_CELLS: usize = 4_000_000;

pub(super) struct Nearest(Aggregate);

struct IndexedRows {
    search: Arc<Search>,
    k: usize,
    weights: NeighborWeights,
    local: Local,
}

/// The first is shared with the forest.
const TAGS: [u8; 2] = [1, 0];

/// The neighborhood of the first `k` hits, for [`Local`].
pub(crate) fn weighted_hits(
    hits: &[Hit],
    k: usize,
    options: &Options,
) -> impl FnOnce(&mut Vec<Neighbor>) {
    let hits = &hits[..k.min(hits.len())];
    move |neighbors| weigh(hits, options.neighbor_weights, options.distance, neighbors)
}

impl Learner for Nearest {
    fn settings(&self, _: &Options) -> Vec<&'static str> {
        [&["neighbors", "neighbor_weights", "distance"], Aggregation::settings(self.0)].concat()
    }

    fn recipe(&self, options: &Options, usual: Recipe) -> Recipe {
        let is_raw = matches!(options.distance, Distance::Jaccard | Distance::Precomputed);
        Recipe {
            scale: if is_raw { Scale::None } else { usual.scale },
            distance: Some(options.distance),
            is_settled: options.neighbors.is_some(),
            ..usual
        }
    }

    fn nearest(&self) -> Option<Aggregate> {
        Some(self.0)
    }

    fn tells_ties(&self, is_alone: bool) -> bool {
        is_alone
    }

    /// Alone, it can leave out one row at a time, and be judged by its own aggregation.
    fn complete(
        &self,
        training: &Training,
        options: Options,
        runtime: &Runtime,
    ) -> Result<Options> {
        let k = match options.neighbors {
            Some(k) => k,
            None => {
                count::by_leaving_out(training, options.aggregation(self.0), &options, runtime)?
            }
        };
        Ok(options.neighbors(k.min(training.n_rows())))
    }

    fn grid(&self, _: &Training, options: &Options) -> Grid {
        Grid::along(options, options.neighbors, &K_GRID[2..], Options::neighbors)
    }

    /// One search at the largest k serves every k.
    fn paths<'a>(
        &self,
        split: &'a Split,
        options: &Options,
        runtime: &'a Runtime,
    ) -> Result<Vec<Path<'a>>> {
        let path = |fold: &'a Fold| -> Result<Path<'a>> {
            let voters = Local::new(&fold.training, options.aggregation(Aggregate::Vote), runtime)?;
            let queries = Queries {
                rows: &fold.test,
                points: &|rows| split.rows.points.cases.select(rows),
                admit: &|_, _| true,
                k: K_GRID[K_GRID.len() - 1].max(options.neighbors.unwrap_or(0)),
            };
            let search = Search::new(fold.training.points.cases.clone(), options.distance)?;
            let hits = search.map(queries, runtime, || (), |(), _, hits| memory::copy(hits))?;
            Ok(Box::new(move |options| {
                Ok(guess(fold, Vec::new, |neighbors, row, guesses| {
                    let hits = &hits[fold.test.partition_point(|&other| other < row)];
                    let find = weighted_hits(hits, options.neighbors.unwrap_or(1), options);
                    voters.vote_on(split.pairs.of(row), find, neighbors, guesses)
                }))
            }))
        };
        split.folds.par_iter().map(path).collect()
    }

    fn offer(&self, training: &Training, options: Options) -> Option<Options> {
        let is_affordable = training.n_labels() <= MAX_VOTED_LABELS
            && training.n_rows() * training.width() <= MAX_SEARCHED_CELLS;
        (self.0 == Aggregate::Vote && is_affordable)
            .then(|| options.neighbor_weights(NeighborWeights::Distance))
    }

    fn fit(
        &self,
        training: &Training,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Box<dyn Fitted>> {
        let (search, local) = rayon::join(
            || training.index.of(&training.points.cases, options.distance),
            || Local::new(training, options.aggregation(self.0), runtime),
        );
        let (k, weights) = (options.neighbors.unwrap_or(1), options.neighbor_weights);
        Ok(Box::new(IndexedRows { search: search?, k, weights, local: local? }))
    }

    fn read(&self, reader: &mut Reader, sizes: Sizes) -> Result<Box<dyn Fitted>> {
        TAGS.into_iter().try_for_each(|tag| reader.expect_tag(tag))?;
        let (Choice(distance), points, k, Choice(weights)): (_, Matrix, usize, _) =
            reader.read()?;
        let local = Local::read(reader, sizes.n_rows, sizes.n_labels)?;
        let are_bounded = points.values().iter().all(|x| x.abs() <= limits::MAX_MAGNITUDE);
        intact(k > 0 && points.has_shape(sizes.n_rows, sizes.width) && are_bounded, "parameters")?;
        let search = Arc::new(Search::new(Arc::new(points), distance)?);
        Ok(Box::new(IndexedRows { search, k, weights, local }))
    }
}

impl IndexedRows {
    fn weighted(&self, hits: &[Hit]) -> impl FnOnce(&mut Vec<Neighbor>) {
        move |neighbors| weigh(hits, self.weights, self.search.distance(), neighbors)
    }
}

impl Fitted for IndexedRows {
    fn predictor<'a>(&'a self, _: &'a LabelSpace) -> Predictor<'a> {
        let (mut searching, mut buffers) = (SearchBuffers::default(), LocalBuffers::default());
        Box::new(move |queries, need, forecast, emit| {
            let found = self.search.nearest(queries.values(), self.k, &|_, _| true, &mut searching);
            let hits = found.iter().flat_map(|nearest| nearest.hits());
            self.local.rows.prefetch(hits.map(|hit| hit.row));
            for nearest in found {
                self.local.aggregate(self.weighted(nearest.hits()), need, &mut buffers, forecast);
                emit(forecast);
            }
        })
    }

    fn working_bytes(&self, n_queries: usize) -> usize {
        self.search.working_bytes(n_queries, self.k) + self.local.working_bytes(self.k)
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        let own =
            (Choice(self.search.distance()), self.search.points(), self.k, Choice(self.weights));
        Ok(Box::new((TAGS, own, self.local.record()?)))
    }

    fn rows(&self) -> Option<&Observations> {
        Some(&self.local.rows)
    }

    fn neighbors(&self, query: &[f64]) -> Vec<(Neighbor, Option<f64>)> {
        let (mut searching, mut neighbors) = (SearchBuffers::default(), Vec::new());
        let hits = self.search.nearest(query, self.k, &|_, _| true, &mut searching)[0].hits();
        self.local.weigh(self.weighted(hits), &mut neighbors);
        let distances = hits.iter().map(|hit| Some(hit.distance(self.search.distance())));
        neighbors.into_iter().zip(distances).collect()
    }

    fn locality_order(&self, queries: &Matrix) -> Option<Vec<usize>> {
        self.search.locality_order(queries)
    }
}
