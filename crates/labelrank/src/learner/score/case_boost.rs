//! `boost` on the scores of labels that have no features: boosted trees on the cases.

use rayon::prelude::*;

use super::contrasts::{Contrasts, Origin};
use super::residuals::{RESIDUALS, Residuals, SEARCH_RESIDUALS};
use super::{ScoreLearner, at_most_rows};
use crate::global::{CaseBooster, CaseTrees};
use crate::learner::boost::DEFAULT_TREES;
use crate::learner::{Fitted, Predictor, Sizes, given_or, query_by_query};
use crate::outcome::{Draws, ScoreCandidate, ScoreScale, ScoreValidation};
use crate::stored::{Reader, Record, intact};
use crate::training::Training;
use crate::{Options, Result, Runtime};

const TREES: [usize; 5] = [20, 45, 90, 170, 300];
/// Each leaf has a number for each label, so more labels get trees on pairs.
const MAX_LABELS: usize = 128;
/// More rows than this are sampled.
const MAX_ROWS: usize = 100_000;

pub(super) struct CaseBoost;

struct BoostedContrasts {
    origin: Origin,
    trees: CaseTrees,
    residuals: Residuals,
}

/// The record is those three.
pub(super) const TAG: u8 = 29;

impl CaseBoost {
    pub fn suits(training: &Training) -> bool {
        !training.encoding.describes_labels() && training.n_labels() <= MAX_LABELS
    }
}

struct Problem<'a> {
    training: &'a Training,
    booster: CaseBooster<'a>,
    origin: Origin,
    seed: u64,
}

impl<'a> Problem<'a> {
    fn new(training: &'a Training, seed: u64) -> Result<Self> {
        let table = training.score_table(seed)?;
        let Contrasts { targets, weights, origin } = Contrasts::new(training, &table)?;
        Ok(Self {
            training,
            booster: CaseBooster::new(training, targets, weights, seed)?,
            origin,
            seed,
        })
    }

    fn solve(
        &mut self,
        n_trees: usize,
        n_residuals: usize,
        runtime: &Runtime,
    ) -> Result<BoostedContrasts> {
        self.booster.grow_to(n_trees, runtime)?;
        let (origin, trees) = (self.origin.clone(), self.booster.trees.clone());
        let fitted = |row| outputs(&origin, &trees, self.training.points.row(row));
        let residuals = Residuals::new(self.training, n_residuals, self.seed, fitted)?;
        Ok(BoostedContrasts { origin, trees, residuals })
    }
}

fn outputs(origin: &Origin, trees: &CaseTrees, point: &[f64]) -> Vec<f64> {
    let contrasts = trees.outputs(point, origin.centers.len() + 1);
    origin
        .offsets(&contrasts)
        .zip(&origin.centers)
        .map(|(offset, center)| center + offset)
        .collect()
}

impl ScoreLearner for CaseBoost {
    fn settings(&self) -> Vec<&'static str> {
        vec!["trees"]
    }

    fn search(
        &self,
        validation: &ScoreValidation,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<ScoreCandidate> {
        let mut problems = validation.per_fold(|rows| Problem::new(rows, options.seed))?;
        validation.descend(given_or(&options.trees, &TREES), |&n_trees| {
            let fits =
                problems.par_iter_mut().map(|it| it.solve(n_trees, SEARCH_RESIDUALS, runtime));
            let fits = fits.collect::<Result<Vec<_>>>()?;
            validation.candidate(
                options.clone().trees(n_trees),
                || (),
                |(), fold, row, scores| {
                    let BoostedContrasts { origin, trees, residuals } = &fits[fold];
                    residuals
                        .expect(&outputs(origin, trees, validation.tested.points.row(row)), scores)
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
        let training = at_most_rows(training, MAX_ROWS, options.seed)?;
        let n_trees = options.trees.unwrap_or(DEFAULT_TREES);
        Ok(Box::new(Problem::new(&training, options.seed)?.solve(n_trees, RESIDUALS, runtime)?))
    }

    fn read(
        &self,
        reader: &mut Reader,
        sizes: Sizes,
        scale: ScoreScale,
    ) -> Result<Box<dyn Fitted>> {
        reader.expect_tag(TAG)?;
        let (origin, trees): (Origin, CaseTrees) = reader.read()?;
        intact(origin.centers.len() == sizes.n_labels, "parameters")?;
        let trees = trees.checked(sizes.width, sizes.n_labels + 1)?;
        let residuals =
            Residuals { scale, draws: Draws::from_record(reader.read()?, sizes.n_labels)? };
        Ok(Box::new(BoostedContrasts { origin, trees, residuals }))
    }
}

impl Fitted for BoostedContrasts {
    fn predictor(&self) -> Predictor<'_> {
        query_by_query(|query, need, evidence| {
            self.residuals.fill(&outputs(&self.origin, &self.trees, query), need, evidence)
        })
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        Ok(Box::new((TAG, &self.origin, &self.trees, self.residuals.draws.to_record())))
    }
}
