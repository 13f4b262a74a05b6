//! `sparse` on scores: ridge regression on every word, level and sparse feature.

use rayon::prelude::*;

use super::ScoreLearner;
use super::residuals::{RESIDUALS, Residuals, SEARCH_RESIDUALS, Standard, standardized};
use crate::data::Points;
use crate::global::{SparseFit, SparseScorer};
use crate::learner::sparse::PENALTIES;
use crate::learner::{DEFAULT_PENALTY, Fitted, Predictor, Sizes, given_or};
use crate::outcome::{Draws, ScoreCandidate, ScoreScale, ScoreValidation};
use crate::stored::{Reader, Record};
use crate::training::Training;
use crate::{Options, Result, Runtime};

pub(super) struct SparseRegression;

struct SparseScores {
    standard: Standard,
    scorer: SparseScorer,
    residuals: Residuals,
}

/// The record is those three.
const TAG: u8 = 24;

struct Problem<'a>(&'a Training, SparseFit<'a>, Standard);

impl<'a> Problem<'a> {
    fn new(training: &'a Training) -> Result<Self> {
        let (loss, standard) = standardized(training)?;
        Ok(Self(training, SparseFit::new(training, loss)?, standard))
    }

    fn solve(
        &mut self,
        options: &Options,
        n_residuals: usize,
        runtime: &Runtime,
    ) -> Result<SparseScores> {
        let Self(training, fit, standard) = self;
        let scorer = fit.solve(options.penalty.unwrap_or(DEFAULT_PENALTY), runtime)?;
        let fitted = |row| standard.undo(scorer.outputs(&training.points, row));
        let residuals = Residuals::new(training, n_residuals, options.seed, fitted)?;
        Ok(SparseScores { standard: *standard, scorer, residuals })
    }
}

impl SparseScores {
    fn outputs(&self, points: &Points, row: usize) -> Vec<f64> {
        self.standard.undo(self.scorer.outputs(points, row))
    }
}

impl ScoreLearner for SparseRegression {
    fn settings(&self) -> Vec<&'static str> {
        vec!["penalty"]
    }

    fn offer(&self, training: &Training, options: Options) -> Option<Options> {
        training.points.sparse.is_some().then_some(options)
    }

    fn search(
        &self,
        validation: &ScoreValidation,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<ScoreCandidate> {
        let mut problems = validation.per_fold(Problem::new)?;
        validation.descend(given_or(&options.penalty, &PENALTIES), |&penalty| {
            let options = options.clone().penalty(penalty);
            let fits =
                problems.par_iter_mut().map(|it| it.solve(&options, SEARCH_RESIDUALS, runtime));
            let fits = fits.collect::<Result<Vec<_>>>()?;
            validation.candidate(
                options,
                || (),
                |(), fold, row, scores| {
                    fits[fold]
                        .residuals
                        .expect(&fits[fold].outputs(&validation.tested.points, row), scores)
                },
            )
        })
    }

    fn fit(
        &self,
        training: &Training,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Box<dyn Fitted>> {
        Ok(Box::new(Problem::new(training)?.solve(options, RESIDUALS, runtime)?))
    }

    fn read(
        &self,
        reader: &mut Reader,
        sizes: Sizes,
        scale: ScoreScale,
    ) -> Result<Box<dyn Fitted>> {
        reader.expect_tag(TAG)?;
        let standard = reader.read()?;
        let scorer =
            SparseScorer::from_record(reader.read()?, sizes.sparse + sizes.width, sizes.n_labels)?;
        let residuals =
            Residuals { scale, draws: Draws::from_record(reader.read()?, sizes.n_labels)? };
        Ok(Box::new(SparseScores { standard, scorer, residuals }))
    }
}

impl Fitted for SparseScores {
    fn predictor(&self) -> Predictor<'_> {
        Box::new(move |queries, need, evidence, emit| {
            for row in 0..queries.height() {
                self.residuals.fill(&self.outputs(queries, row), need, evidence);
                emit(evidence);
            }
        })
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        Ok(Box::new((
            TAG,
            self.standard,
            self.scorer.to_record(),
            self.residuals.draws.to_record(),
        )))
    }

    fn sparse_effect(&self, column: usize, label: usize) -> Option<f64> {
        Some(
            self.residuals.scale.direction.sign()
                * self.standard.spread
                * self.scorer.effect(column, label),
        )
    }
}
