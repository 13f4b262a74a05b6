//! `forest`: the training rows that share leaves with the query, under any aggregation.

use borsh::{BorshDeserialize, BorshSerialize};

use super::local::MAX_VOTED_LABELS;
use super::{
    Fitted, Learner, Local, LocalBuffers, Offer, Predictor, Sizes, given_or, query_by_query,
};
use crate::aggregation::Aggregation;
use crate::data::Observations;
use crate::neighborhood::{Forest, LeafWeights, Neighbor};
use crate::stored::{Reader, Record, v1};
use crate::training::Training;
use crate::validation::{Candidate, Validation, descend};
use crate::{Options, Result, Runtime};

/// The size of a forest, unless the user sets it.
pub(super) const TREES: usize = 200;
/// To save memory, `auto`'s forest has down to half the trees where rows times trees pass this.
const MAX_ENTRIES: usize = 3_200_000;
const LEAF_SIZES: [usize; 8] = [1, 2, 4, 8, 16, 32, 64, 128];
/// The trees of all folds of a search together, and the fewest for one.
const SEARCH_TREES: usize = 100;
const MIN_SEARCH_TREES: usize = 60;

pub(super) struct SharedLeaves;

struct RowsInLeaves {
    forest: Forest,
    leaf_size: usize,
    local: Local,
}

/// The first is shared with the nearest neighbors.
const V1_TAGS: [u8; 2] = [1, 1];
/// The same record with packed trees.
const TAG: u8 = 27;

#[derive(BorshSerialize, BorshDeserialize)]
struct Stored<'a, Trees> {
    trees: Trees,
    leaf_size: usize,
    local: v1::Local<'a>,
}

pub(super) fn offered_trees(training: &Training) -> usize {
    (MAX_ENTRIES / training.n_rows()).clamp(TREES / 2, TREES)
}

impl Learner for SharedLeaves {
    fn settings(&self, options: &Options) -> Vec<&'static str> {
        [&["trees", "leaf_size", "aggregate"], Aggregation::settings(options.aggregate)].concat()
    }

    fn complete(&self, _: &Training, options: Options) -> Options {
        Options { trees: options.trees.or(Some(TREES)), ..options }
    }

    /// One deep forest for each fold serves every leaf size.
    fn search(
        &self,
        validation: &Validation,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Candidate> {
        let n_trees = (SEARCH_TREES / validation.folds.len())
            .max(MIN_SEARCH_TREES)
            .min(options.trees.unwrap_or(TREES));
        let deep = options.clone().trees(n_trees).leaf_size(1);
        let fits = validation.per_fold(|rows| RowsInLeaves::new(&rows, &deep, runtime))?;
        descend(given_or(&options.leaf_size, &LEAF_SIZES), |&leaf_size| {
            runtime.check()?;
            let buffers = || (LeafWeights::default(), Vec::new());
            let options = options.clone().leaf_size(leaf_size);
            validation.candidate(options, buffers, |(weights, neighbors), fold, row| {
                let find = fits[fold].leaves(validation.rows.points.row(row), leaf_size, weights);
                fits[fold].local.vote_on(validation.pairs.of(row), find, neighbors)
            })
        })
    }

    fn offer(&self, training: &Training, mut options: Options) -> Option<Offer> {
        options.trees.get_or_insert(offered_trees(training));
        (training.n_labels() <= MAX_VOTED_LABELS).then_some(Offer { place: 4, options })
    }

    fn fit(
        &self,
        training: &Training,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Box<dyn Fitted>> {
        Ok(Box::new(RowsInLeaves::new(training, options, runtime)?))
    }

    fn read(&self, reader: &mut Reader, sizes: Sizes) -> Result<Box<dyn Fitted>> {
        let (forest, leaf_size, local) = if reader.0.starts_with(&V1_TAGS) {
            let (_, Stored { trees, leaf_size, local }): ([u8; 2], _) = reader.read()?;
            (Forest::from_v1(trees, sizes.n_rows, sizes.width)?, leaf_size, local)
        } else {
            reader.expect_tag(TAG)?;
            let Stored::<Forest> { trees, leaf_size, local } = reader.read()?;
            (trees.checked(sizes.n_rows)?, leaf_size, local)
        };
        Ok(Box::new(RowsInLeaves { forest, leaf_size, local: Local::from_record(local, sizes)? }))
    }
}

impl RowsInLeaves {
    fn new(training: &Training, options: &Options, runtime: &Runtime) -> Result<Self> {
        let (n_trees, leaf_size) = (options.trees.unwrap_or(1), options.leaf_size.unwrap_or(1));
        let (forest, local) = rayon::join(
            || Forest::grow(training, n_trees, leaf_size, options.seed, runtime),
            || Local::new(training, Aggregation::new(options.aggregate, options), runtime),
        );
        Ok(Self { forest: forest?, leaf_size, local: local? })
    }

    /// The neighborhood of a query, for [`Local`].
    fn leaves(
        &self,
        query: &[f64],
        leaf_size: usize,
        weights: &mut LeafWeights,
    ) -> impl FnOnce(&mut Vec<Neighbor>) {
        let n_rows = self.local.rows.n_rows();
        move |neighbors| self.forest.neighbors(query, leaf_size, n_rows, weights, neighbors)
    }
}

impl Fitted for RowsInLeaves {
    fn predictor(&self) -> Predictor<'_> {
        let (mut weights, mut buffers) = (LeafWeights::default(), LocalBuffers::default());
        query_by_query(move |query, need, evidence| {
            let find = self.leaves(query, self.leaf_size, &mut weights);
            self.local.aggregate(find, need, &mut buffers, evidence);
        })
    }

    fn working_bytes(&self, _: usize) -> usize {
        size_of::<f64>() * self.local.rows.n_rows()
            + self.local.working_bytes(self.forest.most_neighbors(self.leaf_size))
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        let (trees, local) = (&self.forest, self.local.to_record()?);
        Ok(Box::new((TAG, Stored { trees, leaf_size: self.leaf_size, local })))
    }

    fn rows(&self) -> Option<&Observations> {
        Some(&self.local.rows)
    }

    fn neighbors(&self, query: &[f64]) -> Vec<(Neighbor, Option<f64>)> {
        let (mut weights, mut neighbors) = (LeafWeights::default(), Vec::new());
        self.local.weigh(self.leaves(query, self.leaf_size, &mut weights), &mut neighbors);
        neighbors.into_iter().map(|neighbor| (neighbor, None)).collect()
    }
}
