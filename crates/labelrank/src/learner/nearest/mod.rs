//! `lwd`, `pl`, `mallows` and `vote`: the nearest training rows, under each aggregation.

mod count;

use std::any::Any;
use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};

use super::local::MAX_VOTED_LABELS;
use super::{Fitted, Learner, Local, LocalBuffers, Offer, Predictor, Sizes};
use crate::aggregation::Aggregation;
use crate::data::{Matrix, Observations};
use crate::neighborhood::{Hit, Neighbor, Search, SearchBuffers, weigh};
use crate::stored::{Choice, Reader, Record, intact, v1};
use crate::training::Training;
use crate::validation::{Candidate, Validation};
use crate::{Aggregate, Distance, NeighborWeights, Options, Result, Runtime};

pub(super) const LWD: Nearest = Nearest(Aggregate::Interval);
pub(super) const PL: Nearest = Nearest(Aggregate::Pl);
pub(super) const MALLOWS: Nearest = Nearest(Aggregate::Mallows);
pub(super) const VOTE: Nearest = Nearest(Aggregate::Vote);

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

#[derive(BorshSerialize, BorshDeserialize)]
struct RecordV1<'a> {
    distance: Choice<Distance>,
    points: v1::Matrix<'a>,
    k: usize,
    weights: Choice<NeighborWeights>,
    local: v1::Local<'a>,
}

/// The method's aggregation, if it is one of these.
pub(crate) fn nearest_aggregation(options: &Options) -> Option<Aggregation> {
    let learner: &dyn Any = options.method.learner()?;
    learner.downcast_ref().map(|&Nearest(kind)| Aggregation::new(kind, options))
}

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

    fn search(
        &self,
        validation: &Validation,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Candidate> {
        count::by_held_out_vote(validation, options, runtime)
    }

    fn tune(&self, training: &Training, options: Options, runtime: &Runtime) -> Result<Options> {
        let aggregation = Aggregation::new(self.0, &options);
        let k = match options.neighbors {
            Some(k) => k,
            None => count::by_leaving_out(training, aggregation, &options, runtime)?,
        };
        Ok(options.neighbors(k.min(training.n_rows())))
    }

    fn offer(&self, training: &Training, options: Options) -> Option<Offer> {
        let is_affordable = training.n_labels() <= MAX_VOTED_LABELS
            && training.n_rows() * training.width() <= MAX_SEARCHED_CELLS;
        (self.0 == Aggregate::Vote && is_affordable).then(|| Offer {
            place: 5,
            options: options.neighbor_weights(NeighborWeights::Distance),
        })
    }

    fn fit(
        &self,
        training: &Training,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Box<dyn Fitted>> {
        let (search, local) = rayon::join(
            || training.index.of(&training.points.cases, options.distance),
            || Local::new(training, Aggregation::new(self.0, options), runtime),
        );
        let (k, weights) = (options.neighbors.unwrap_or(1), options.neighbor_weights);
        Ok(Box::new(IndexedRows { search: search?, k, weights, local: local? }))
    }

    fn read(&self, reader: &mut Reader, sizes: Sizes) -> Result<Box<dyn Fitted>> {
        TAGS.into_iter().try_for_each(|tag| reader.expect_tag(tag))?;
        let RecordV1 { distance, points, k, weights, local } = reader.read()?;
        let local = Local::from_record(local, sizes)?;
        let points = Matrix::from_record(points)?;
        let are_bounded = points.values().iter().all(|x| x.abs() <= crate::limits::MAX_MAGNITUDE);
        intact(k > 0 && points.has_shape(sizes.n_rows, sizes.width) && are_bounded, "parameters")?;
        let search = Arc::new(Search::new(Arc::new(points), distance.0)?);
        Ok(Box::new(IndexedRows { search, k, weights: weights.0, local }))
    }
}

impl IndexedRows {
    fn weighted(&self, hits: &[Hit]) -> impl FnOnce(&mut Vec<Neighbor>) {
        move |neighbors| weigh(hits, self.weights, self.search.distance(), neighbors)
    }
}

impl Fitted for IndexedRows {
    fn predictor(&self) -> Predictor<'_> {
        let (mut searching, mut buffers) = (SearchBuffers::default(), LocalBuffers::default());
        Box::new(move |queries, need, evidence, emit| {
            let found = self.search.nearest(queries.values(), self.k, &|_, _| true, &mut searching);
            let hits = found.iter().flat_map(|nearest| nearest.hits());
            self.local.rows.prefetch(hits.map(|hit| hit.row));
            for nearest in found {
                self.local.aggregate(self.weighted(nearest.hits()), need, &mut buffers, evidence);
                emit(evidence);
            }
        })
    }

    fn working_bytes(&self, n_queries: usize) -> usize {
        self.search.working_bytes(n_queries, self.k) + self.local.working_bytes(self.k)
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        let record = RecordV1 {
            distance: Choice(self.search.distance()),
            points: self.search.points().to_record(),
            k: self.k,
            weights: Choice(self.weights),
            local: self.local.to_record()?,
        };
        Ok(Box::new((TAGS, record)))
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
