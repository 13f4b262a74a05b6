//! `boost` on scores: boosted trees on the observed (case, label) cells.

use rayon::prelude::*;

use super::ScoreLearner;
use super::residuals::{RESIDUALS, Residuals, SEARCH_RESIDUALS};
use crate::data::{Matrix, Points};
use crate::global::{BoostedLoss, Booster, Case, Ensemble};
use crate::kinship::LabelSpace;
use crate::learner::boost::{DEFAULT_TREES, TREES, fill};
use crate::learner::{Fitted, Predictor, Sizes, given_or};
use crate::outcome::{Draws, ScoreCandidate, ScoreScale, ScoreValidation};
use crate::stored::{Reader, Record, intact};
use crate::training::Training;
use crate::{Options, Result, Runtime, memory};

/// About the factor by which a new row's residuals exceed those of the rows that were fitted.
const OPTIMISM: f64 = 1.3;

pub(super) struct ScoreBoost;

/// The trees' output is in units of `spread` from `center`, on the modeled scale.
struct BoostedScores {
    center: f64,
    spread: f64,
    ensemble: Ensemble,
    residuals: Residuals,
}

/// The record is those four.
const TAG: u8 = 22;

struct Problem<'a> {
    training: &'a Training,
    booster: Booster,
    center: f64,
    spread: f64,
    seed: u64,
}

impl<'a> Problem<'a> {
    fn new(training: &'a Training, options: &Options) -> Result<Self> {
        let measured = training.measured()?;
        let values = measured.scores.values().iter().map(|&score| measured.scale.forward(score));
        let known = values.clone().filter(|value| !value.is_nan());
        let count = known.clone().count() as f64;
        let center = known.clone().sum::<f64>() / count;
        let spread = (known.map(|value| (value - center).powi(2) / count).sum::<f64>()).sqrt();
        let targets =
            memory::collect(values.map(|x| (x - center) / spread.max(f64::MIN_POSITIVE)))?;
        let loss = BoostedLoss::Squares(Matrix::new(training.n_labels(), targets));
        let mut signs = training.encoding.monotony(options)?;
        signs.iter_mut().for_each(|sign| *sign *= measured.direction.sign());
        let booster = Booster::new(training, loss, &signs, options.seed)?;
        Ok(Self { training, booster, center, spread, seed: options.seed })
    }

    fn solve(
        &mut self,
        n_trees: usize,
        n_residuals: usize,
        runtime: &Runtime,
    ) -> Result<BoostedScores> {
        self.booster.grow_to(n_trees, runtime)?;
        let (table, space) = (self.training.score_table(self.seed)?, LabelSpace::of(self.training));
        let (center, spread, ensemble) = (self.center, self.spread, self.booster.ensemble.clone());
        let draws = Draws::new(self.training, &table, n_residuals, |row, scores| {
            let fitted = outputs(&ensemble, [center, spread], &self.training.points, row, &space);
            let cells = scores.iter_mut().zip(fitted);
            cells.for_each(|(score, fitted)| {
                *score = OPTIMISM * (table.scale.forward(*score) - fitted)
            });
        })?;
        Ok(BoostedScores {
            center,
            spread,
            ensemble,
            residuals: Residuals { scale: table.scale, draws },
        })
    }
}

fn outputs(
    ensemble: &Ensemble,
    [center, spread]: [f64; 2],
    points: &Points,
    row: usize,
    space: &LabelSpace,
) -> Vec<f64> {
    let mut outputs = vec![0.0; space.mixes.len()];
    let case = Case::new(points.row(row), points.offered(row, outputs.len()), space);
    fill(ensemble, &case, &mut outputs);
    outputs.into_iter().map(|output| center + spread * output).collect()
}

impl BoostedScores {
    fn outputs(&self, points: &Points, row: usize, space: &LabelSpace) -> Vec<f64> {
        outputs(&self.ensemble, [self.center, self.spread], points, row, space)
    }
}

impl ScoreLearner for ScoreBoost {
    fn settings(&self) -> Vec<&'static str> {
        vec!["trees"]
    }

    fn search(
        &self,
        validation: &ScoreValidation,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<ScoreCandidate> {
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
        let n_trees = options.trees.unwrap_or(DEFAULT_TREES);
        Ok(Box::new(Problem::new(training, options)?.solve(n_trees, RESIDUALS, runtime)?))
    }

    fn read(
        &self,
        reader: &mut Reader,
        sizes: Sizes,
        scale: ScoreScale,
    ) -> Result<Box<dyn Fitted>> {
        reader.expect_tag(TAG)?;
        let (center, spread, ensemble): (f64, f64, Ensemble) = reader.read()?;
        intact(center.is_finite() && spread.is_finite(), "parameters")?;
        let ensemble = ensemble.checked(sizes.pair_width())?;
        let residuals =
            Residuals { scale, draws: Draws::from_record(reader.read()?, sizes.n_labels)? };
        Ok(Box::new(BoostedScores { center, spread, ensemble, residuals }))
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
        let Self { center, spread, ensemble, residuals } = self;
        Ok(Box::new((TAG, center, spread, ensemble, residuals.draws.to_record())))
    }
}
