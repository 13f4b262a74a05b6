//! `linear`, `additive` and `kernel` on scores: ridge regression in each basis, whose residuals
//! give the draws.

use rayon::prelude::*;

use super::contrasts::{Contrasts, Origin};
use super::residuals::{RESIDUALS, Residuals, SEARCH_RESIDUALS};
use super::{ScoreLearner, at_most_rows};
use crate::global::{Design, RidgeFit, Scorer, ScorerBuffers};
use crate::learner::utilities::{GAMMAS, MAX_ADDITIVE_WIDTH, Utilities};
use crate::learner::{
    DEFAULT_PENALTY, Fitted, Learner, Predictor, Sizes, given_or, query_by_query,
};
use crate::outcome::{Draws, ScoreCandidate, ScoreScale, ScoreTable, ScoreValidation};
use crate::stored::{Reader, Record};
use crate::training::Training;
use crate::{Options, Result, Runtime, memory};

/// From strong to weak, so that each fit starts near its answer.
const PENALTIES: [f64; 9] = [3e4, 5e3, 1e3, 200.0, 40.0, 8.0, 1.5, 0.3, 0.03];
/// The basis values of a fit; more rows than that are sampled.
const MAX_CELLS: usize = 50_000_000;
const MIN_ROWS: usize = 2_000;
/// `auto` tries `additive` from so many rows for each feature: about eight for each coefficient.
const ROWS_PER_CURVE: usize = 100;

pub(super) struct Regression(pub Utilities);

struct Regressed {
    /// One output for each label.
    scorer: Scorer,
    residuals: Residuals,
}

/// The record is a `v1::Scorer` and the residuals.
const TAG: u8 = 18;

struct Problem<'a> {
    training: &'a Training,
    table: std::sync::Arc<ScoreTable>,
    fit: RidgeFit,
    origin: Origin,
}

impl<'a> Problem<'a> {
    fn new(training: &'a Training, design: Design, seed: u64) -> Result<Self> {
        let table = training.score_table(seed)?;
        let Contrasts { targets, weights, origin } = Contrasts::new(training, &table)?;
        Ok(Self { training, table, fit: RidgeFit::new(design, targets, weights)?, origin })
    }

    fn solve(&mut self, penalty: f64, n_residuals: usize, runtime: &Runtime) -> Result<Regressed> {
        self.fit.improve(penalty, runtime)?;
        let (fit, width, centers) = (&self.fit, self.fit.design.width(), &self.origin.centers);
        let mut coefficients = memory::zeros(centers.len() * width)?;
        for column in 0..width {
            let outputs = Vec::from_iter((0..=centers.len()).map(|at| fit.coefficient(at, column)));
            for (label, offset) in self.origin.offsets(&outputs).enumerate() {
                let center = if column + 1 == width { centers[label] } else { 0.0 };
                coefficients[label * width + column] = center + offset;
            }
        }
        let (scorer, scale) = (fit.design.scorer(&coefficients)?, self.table.scale);

        // A row's own residual is smaller than a new row's by the factor of generalized
        // cross-validation.
        let leverage = fit.degrees_of_freedom(penalty) / self.training.n_rows() as f64;
        let (factor, mut buffers) = ((1.0 - leverage).max(0.3).recip(), ScorerBuffers::default());
        let draws = Draws::new(self.training, &self.table, n_residuals, |row, scores| {
            let cells =
                scores.iter_mut().zip(scorer.outputs(self.training.points.row(row), &mut buffers));
            cells.for_each(|(score, fitted)| *score = factor * (scale.forward(*score) - *fitted));
        })?;
        Ok(Regressed { scorer, residuals: Residuals { scale, draws } })
    }
}

impl Regression {
    fn design(&self, training: &Training, options: &Options, runtime: &Runtime) -> Result<Design> {
        Design::new(&training.points, self.0.family(options, training.n_rows()), runtime)
    }

    fn search_penalty(
        &self,
        validation: &ScoreValidation,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<ScoreCandidate> {
        let design = self.design(&validation.rows, options, runtime)?;
        let folds = validation.folds.par_iter().zip(&validation.places);
        let problems =
            folds.map(|(rows, places)| Problem::new(rows, design.select(places)?, options.seed));
        let mut problems = problems.collect::<Result<Vec<_>>>()?;
        // A kernel's values have far less variance than the features.
        let grid = if self.0 == Utilities::Kernel { &PENALTIES[4..] } else { &PENALTIES };
        validation.descend(given_or(&options.penalty, grid), |&penalty| {
            let fits = problems
                .par_iter_mut()
                .map(|problem| problem.solve(penalty, SEARCH_RESIDUALS, runtime));
            let (fits, options) =
                (fits.collect::<Result<Vec<_>>>()?, options.clone().penalty(penalty));
            validation.candidate(options, ScorerBuffers::default, |buffers, fold, row, scores| {
                let point = validation.tested.points.row(row);
                fits[fold].residuals.expect(fits[fold].scorer.outputs(point, buffers), scores)
            })
        })
    }
}

impl ScoreLearner for Regression {
    fn settings(&self) -> Vec<&'static str> {
        self.0.settings(&Options::default())
    }

    fn complete(&self, training: &Training, options: Options) -> Options {
        self.0.complete(training, options)
    }

    fn offer(&self, training: &Training, options: Options) -> Option<Options> {
        let width = training.width();
        let has_rows = width <= MAX_ADDITIVE_WIDTH && training.n_rows() >= ROWS_PER_CURVE * width;
        (training.cases_differ() && (self.0 != Utilities::Additive || has_rows)).then_some(options)
    }

    fn search(
        &self,
        validation: &ScoreValidation,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<ScoreCandidate> {
        if self.0 != Utilities::Kernel {
            return self.search_penalty(validation, options, runtime);
        }
        validation.descend(given_or(&options.gamma, &GAMMAS), |&gamma| {
            self.search_penalty(validation, &options.clone().gamma(gamma), runtime)
        })
    }

    fn fit(
        &self,
        training: &Training,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Box<dyn Fitted>> {
        let size = self.0.family(options, training.n_rows()).size(training.width());
        let most = (MAX_CELLS / (size + training.n_labels())).max(MIN_ROWS);
        let training = &*at_most_rows(training, most, options.seed)?;
        let mut problem =
            Problem::new(training, self.design(training, options, runtime)?, options.seed)?;
        Ok(Box::new(problem.solve(
            options.penalty.unwrap_or(DEFAULT_PENALTY),
            RESIDUALS,
            runtime,
        )?))
    }

    fn read(
        &self,
        reader: &mut Reader,
        sizes: Sizes,
        scale: ScoreScale,
    ) -> Result<Box<dyn Fitted>> {
        reader.expect_tag(TAG)?;
        let scorer = Scorer::from_record(reader.read()?, sizes.width, sizes.n_labels)?;
        let draws = Draws::from_record(reader.read()?, sizes.n_labels)?;
        Ok(Box::new(Regressed { scorer, residuals: Residuals { scale, draws } }))
    }
}

impl Fitted for Regressed {
    fn predictor(&self) -> Predictor<'_> {
        let mut buffers = ScorerBuffers::default();
        query_by_query(move |query, need, evidence| {
            self.residuals.fill(self.scorer.outputs(query, &mut buffers), need, evidence)
        })
    }

    fn working_bytes(&self, _: usize) -> usize {
        self.scorer.working_bytes()
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        Ok(Box::new((TAG, self.scorer.to_record(), self.residuals.draws.to_record())))
    }
}
