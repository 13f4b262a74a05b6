//! `pairwise`: one logistic classifier for each pair of labels, fitted on the rows that order it.

use rayon::prelude::*;

use super::DEFAULT_PENALTY;
use crate::base::{Reader, Record, Result, Runtime, memory};
use crate::features::Training;
use crate::forecast::{LabelSpace, Predictor, RankBy};
use crate::math::sigmoid;
use crate::methods::{Fitted, Grid, Learner, Options, Sizes, query_by_query};
use crate::parts::{Scorer, ScorerBuffers, logistic};

pub(super) struct PairClassifiers;

/// The log-odds that `a` beats `b` for each `b < a`, in order of `a` and then `b`.
struct PairLogOdds(Scorer);

/// The record is the scorer.
const TAG: u8 = 3;

/// The number of pairs among so many labels, which is also the place of the next label's first.
fn n_pairs(n_labels: usize) -> usize {
    n_labels * (n_labels - 1) / 2
}

impl Learner for PairClassifiers {
    fn settings(&self, _: &Options) -> Vec<&'static str> {
        vec!["penalty"]
    }

    fn grid(&self, _: &Training, options: &Options) -> Grid {
        Grid::of_coarse_penalties(options)
    }

    fn fit(
        &self,
        training: &Training,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Box<dyn Fitted>> {
        let (n_labels, penalty) = (training.n_labels(), options.penalty.unwrap_or(DEFAULT_PENALTY));
        let design = logistic::linear_design(training, n_pairs(n_labels), runtime)?;
        let mut pairs = memory::with_capacity(n_pairs(n_labels))?;
        pairs.extend((0..n_labels).flat_map(|a| (0..a).map(move |b| (a, b))));
        let mut coefficients = memory::zeros(pairs.len() * design.width())?;
        let outputs = coefficients.par_chunks_mut(design.width()).zip(pairs);
        outputs.try_for_each(|(output, (a, b))| {
            let rows = training.observations.rows().enumerate();
            let ordered = rows.filter(|(_, row)| row.beats(a, b) || row.beats(b, a));
            let mut examples = memory::with_capacity(training.n_rows())?;
            examples.extend(ordered.map(|(index, row)| (index, row.beats(a, b))));
            let fitted = logistic::fit(&design, training, &examples, penalty, runtime);
            fitted.map(|fitted| output.copy_from_slice(&fitted))
        })?;
        Ok(Box::new(PairLogOdds(design.scorer(&coefficients)?)))
    }

    fn read(&self, reader: &mut Reader, sizes: Sizes) -> Result<Box<dyn Fitted>> {
        reader.expect_tag(TAG)?;
        let scorer = Scorer::read(reader, sizes.width, n_pairs(sizes.n_labels))?;
        Ok(Box::new(PairLogOdds(scorer)))
    }
}

impl Fitted for PairLogOdds {
    fn predictor<'a>(&'a self, _: &'a LabelSpace) -> Predictor<'a> {
        let mut buffers = ScorerBuffers::default();
        query_by_query(move |query, _, forecast| {
            let log_odds = self.0.outputs(query, &mut buffers);
            forecast.pairwise.fill(|a, b| sigmoid(log_odds[n_pairs(a) + b]));
            forecast.rank_by = RankBy::Pairwise;
        })
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        Ok(Box::new((TAG, &self.0)))
    }
}
