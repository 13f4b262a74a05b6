//! `boost` on scores: boosted trees on the observed (case, label) cells, unless [`CaseBoost`] suits.

use rayon::prelude::*;

use super::ScoreLearner;
use super::case_boost::{self, CaseBoost};
use super::residuals::{RESIDUALS, Residuals, SEARCH_RESIDUALS, Standard, standardized};
use crate::data::Points;
use crate::global::{Booster, Case, Ensemble};
use crate::kinship::LabelSpace;
use crate::learner::boost::{DEFAULT_TREES, TREES, fill};
use crate::learner::{Fitted, Predictor, Sizes, given_or};
use crate::outcome::{Draws, ScoreCandidate, ScoreScale, ScoreValidation};
use crate::stored::{Reader, Record};
use crate::training::Training;
use crate::{Options, Result, Runtime};

pub(super) struct ScoreBoost;

struct BoostedScores {
    standard: Standard,
    ensemble: Ensemble,
    residuals: Residuals,
}

/// The record is those three.
const TAG: u8 = 22;

struct Problem<'a> {
    training: &'a Training,
    booster: Booster,
    standard: Standard,
    seed: u64,
}

impl<'a> Problem<'a> {
    fn new(training: &'a Training, options: &Options) -> Result<Self> {
        let ((loss, standard), direction) =
            (standardized(training)?, training.measured()?.direction);
        let mut signs = training.encoding.monotony(options)?;
        signs.iter_mut().for_each(|sign| *sign *= direction.sign());
        let booster = Booster::new(training, loss, &signs, options.seed)?;
        Ok(Self { training, booster, standard, seed: options.seed })
    }

    fn solve(
        &mut self,
        n_trees: usize,
        n_residuals: usize,
        runtime: &Runtime,
    ) -> Result<BoostedScores> {
        self.booster.grow_to(n_trees, runtime)?;
        let (standard, ensemble) = (self.standard, self.booster.ensemble.clone());
        let (points, space) = (&self.training.points, LabelSpace::of(self.training));
        let fitted = |row| standard.undo(outputs(&ensemble, points, row, &space));
        let residuals = Residuals::new(self.training, n_residuals, self.seed, fitted)?;
        Ok(BoostedScores { standard, ensemble, residuals })
    }
}

fn outputs(ensemble: &Ensemble, points: &Points, row: usize, space: &LabelSpace) -> Vec<f64> {
    let mut outputs = vec![0.0; space.mixes.len()];
    let case = Case::new(points.row(row), points.offered(row, outputs.len()), space);
    fill(ensemble, &case, &mut outputs);
    outputs
}

impl BoostedScores {
    fn outputs(&self, points: &Points, row: usize, space: &LabelSpace) -> Vec<f64> {
        self.standard.undo(outputs(&self.ensemble, points, row, space))
    }
}

impl ScoreLearner for ScoreBoost {
    fn settings(&self) -> Vec<&'static str> {
        vec!["trees"]
    }

    fn offer(&self, training: &Training, options: Options) -> Option<Options> {
        if CaseBoost::suits(training) {
            return CaseBoost.offer(training, options);
        }
        training.encoding.describes_labels().then_some(options)
    }

    fn search(
        &self,
        validation: &ScoreValidation,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<ScoreCandidate> {
        if CaseBoost::suits(&validation.rows) {
            return CaseBoost.search(validation, options, runtime);
        }
        let mut problems = validation.per_fold(|rows| Problem::new(rows, options))?;
        let (points, space) = (&validation.tested.points, LabelSpace::of(&validation.rows));
        validation.descend(given_or(&options.trees, &TREES), |&n_trees| {
            let fits =
                problems.par_iter_mut().map(|it| it.solve(n_trees, SEARCH_RESIDUALS, runtime));
            let fits = fits.collect::<Result<Vec<_>>>()?;
            validation.candidate(
                options.clone().trees(n_trees),
                || (),
                |(), fold, row, scores| {
                    fits[fold].residuals.expect(&fits[fold].outputs(points, row, &space), scores)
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
        if CaseBoost::suits(training) {
            return CaseBoost.fit(training, options, runtime);
        }
        let n_trees = options.trees.unwrap_or(DEFAULT_TREES);
        Ok(Box::new(Problem::new(training, options)?.solve(n_trees, RESIDUALS, runtime)?))
    }

    fn read(
        &self,
        reader: &mut Reader,
        sizes: Sizes,
        scale: ScoreScale,
    ) -> Result<Box<dyn Fitted>> {
        if reader.0.starts_with(&[case_boost::TAG]) {
            return CaseBoost.read(reader, sizes, scale);
        }
        reader.expect_tag(TAG)?;
        let (standard, ensemble): (_, Ensemble) = reader.read()?;
        let ensemble = ensemble.checked(sizes.pair_width())?;
        let residuals =
            Residuals { scale, draws: Draws::from_record(reader.read()?, sizes.n_labels)? };
        Ok(Box::new(BoostedScores { standard, ensemble, residuals }))
    }
}

impl Fitted for BoostedScores {
    fn predictor_among<'a>(&'a self, space: &'a LabelSpace) -> Predictor<'a> {
        Box::new(move |queries, need, evidence, emit| {
            for row in 0..queries.height() {
                self.residuals.fill(&self.outputs(queries, row, space), need, evidence);
                emit(evidence);
            }
        })
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        let Self { standard, ensemble, residuals } = self;
        Ok(Box::new((TAG, standard, ensemble, residuals.draws.to_record())))
    }
}
