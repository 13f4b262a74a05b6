//! `forest`: the training rows that share leaves with the query, under any aggregation.

mod scores;

use rayon::prelude::*;

use self::scores::ScoresInLeaves;
use crate::base::{Reader, Record, Result, Runtime};
use crate::data::{Objective, Observations};
use crate::features::{Fold, Neighbor, Split, Training};
use crate::forecast::{LabelSpace, Predictor};
use crate::methods::{Fitted, Grid, Learner, Options, Path, Sizes, guess, query_by_query};
use crate::parts::{Aggregation, Forest, LeafWeights, Local, LocalBuffers, MAX_VOTED_LABELS};

/// The size of a forest, unless the user sets it.
const TREES: usize = 200;
/// To save memory, `auto`'s forest has down to half the trees where rows times trees pass this.
const MAX_ENTRIES: usize = 2_200_000;
/// Scores start at the second, since one row says nothing of their spread.
const LEAF_SIZES: [usize; 8] = [1, 2, 4, 8, 16, 32, 64, 128];
/// The trees of all folds of a search together, and the fewest for one: of orders, and of scores.
const SEARCH_TREES: [[usize; 2]; 2] = [[100, 60], [60, 24]];
/// The record is the trees, the leaf size and the rows. Format 1 has other tags, and trees unpacked.
const TAG: u8 = 27;
const FORMAT_1_TAGS: [u8; 2] = [1, 1];

pub(super) struct SharedLeaves;

struct RowsInLeaves {
    forest: Forest,
    leaf_size: usize,
    local: Local,
}

impl Learner for SharedLeaves {
    fn settings(&self, options: &Options) -> Vec<&'static str> {
        let of_order = [&["aggregate"], Aggregation::settings(options.aggregate)].concat();
        [&["trees", "leaf_size"][..], if options.learns_scores() { &[] } else { &of_order }]
            .concat()
    }

    fn objectives(&self) -> &'static [Objective] {
        &[Objective::Order, Objective::Score]
    }

    fn tells_ties(&self, _: bool) -> bool {
        true
    }

    fn complete(&self, _: &Training, options: Options, _: &Runtime) -> Result<Options> {
        Ok(Options { trees: options.trees.or(Some(TREES)), ..options })
    }

    fn offer(&self, training: &Training, mut options: Options) -> Option<Options> {
        options.trees.get_or_insert((MAX_ENTRIES / training.n_rows()).clamp(TREES / 2, TREES));
        (options.learns_scores() || training.n_labels() <= MAX_VOTED_LABELS).then_some(options)
    }

    fn grid(&self, _: &Training, options: &Options) -> Grid {
        Grid::along(options, options.leaf_size, &LEAF_SIZES, Options::leaf_size)
    }

    /// One deep forest for each fold serves every leaf size.
    fn paths<'a>(
        &self,
        split: &'a Split,
        options: &Options,
        runtime: &'a Runtime,
    ) -> Result<Vec<Path<'a>>> {
        let [in_all, fewest] = SEARCH_TREES[usize::from(options.learns_scores())];

        let n_trees = (in_all / split.folds.len()).max(fewest).min(options.trees.unwrap_or(TREES));
        let (deep, points) = (options.clone().trees(n_trees), &split.rows.points);
        let path = |fold: &'a Fold| -> Result<Path<'a>> {
            if options.learns_scores() {
                let fitted = ScoresInLeaves::new(&fold.training, &deep, runtime)?;
                return Ok(Box::new(move |options| {
                    Ok(guess(fold, Default::default, |buffers, row, guesses| {
                        fitted.expect(
                            points.row(row),
                            options.leaf_size.unwrap_or(1),
                            buffers,
                            guesses,
                        );
                    }))
                }));
            }
            let fitted = RowsInLeaves::new(&fold.training, &deep, runtime)?;
            Ok(Box::new(move |options| {
                Ok(guess(
                    fold,
                    <(LeafWeights, _)>::default,
                    |(weights, neighbors), row, guesses| {
                        let find =
                            fitted.leaves(points.row(row), options.leaf_size.unwrap_or(1), weights);
                        fitted.local.vote_on(split.pairs.of(row), find, neighbors, guesses)
                    },
                ))
            }))
        };
        split.folds.par_iter().map(path).collect()
    }

    fn fit(
        &self,
        training: &Training,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Box<dyn Fitted>> {
        Ok(match training.objective() {
            Objective::Order => Box::new(RowsInLeaves::new(training, options, runtime)?),
            Objective::Score => Box::new(ScoresInLeaves::new(training, options, runtime)?),
        })
    }

    fn read(&self, reader: &mut Reader, sizes: Sizes) -> Result<Box<dyn Fitted>> {
        if let Some(scale) = sizes.scale {
            return Ok(Box::new(ScoresInLeaves::read(reader, sizes, scale)?));
        }
        let forest = if reader.takes_tag(TAG) {
            Forest::read(reader, sizes.n_rows)?
        } else {
            FORMAT_1_TAGS.into_iter().try_for_each(|tag| reader.expect_tag(tag))?;
            Forest::read_unpacked(reader, sizes.n_rows, sizes.width)?
        };
        let (leaf_size, local) =
            (reader.read()?, Local::read(reader, sizes.n_rows, sizes.n_labels)?);
        Ok(Box::new(RowsInLeaves { forest, leaf_size, local }))
    }
}

impl RowsInLeaves {
    fn new(training: &Training, options: &Options, runtime: &Runtime) -> Result<Self> {
        let (n_trees, leaf_size) = (options.trees.unwrap_or(1), options.leaf_size.unwrap_or(1));
        let (forest, local) = rayon::join(
            || Forest::grow(training, n_trees, leaf_size, options.seed, runtime),
            || Local::new(training, options.aggregation(options.aggregate), runtime),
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
    fn predictor<'a>(&'a self, _: &'a LabelSpace) -> Predictor<'a> {
        let (mut weights, mut buffers) = (LeafWeights::default(), LocalBuffers::default());
        query_by_query(move |query, need, forecast| {
            let find = self.leaves(query, self.leaf_size, &mut weights);
            self.local.aggregate(find, need, &mut buffers, forecast);
        })
    }

    fn working_bytes(&self, _: usize) -> usize {
        size_of::<f64>() * self.local.rows.n_rows()
            + self.local.working_bytes(self.forest.most_neighbors(self.leaf_size))
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        Ok(Box::new((TAG, self.forest.record()?, self.leaf_size, self.local.record()?)))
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
