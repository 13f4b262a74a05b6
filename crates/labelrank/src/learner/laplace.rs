//! `laplace`: utilities in a Laplace kernel, on coordinates that are scaled by their relevance.

use std::sync::Arc;

use rayon::prelude::*;

use super::utilities::{PENALTIES, predict_utilities};
use super::{DEFAULT_PENALTY, Fitted, Learner, Offer, Predictor, Sizes, given_or, query_by_query};
use crate::data::Matrix;
use crate::global::{Design, Family, Scorer, ScorerBuffers, UtilityFit, fit_utilities, relevance};
use crate::stored::{List, Reader, Record, intact};
use crate::training::Training;
use crate::validation::{Candidate, MANY_LABELS, Validation, descend};
use crate::{Options, Result, Runtime};

/// `auto` offers it on no wider points, where distances along single axes say little.
const MAX_WIDTH: usize = 150;
/// Nor on more rows, where a forest outgrows its few components, and a blend with it ranks worse.
const MAX_ROWS: usize = 10_000;
const COMPONENTS: usize = 256;

pub(super) struct Laplace;

struct ScaledUtilities {
    factors: Vec<f64>,
    scorer: Scorer,
}

/// The record is the factors, then a `v1::Scorer`.
const TAG: u8 = 25;

fn scaled(training: &Training, factors: &[f64]) -> Result<Training> {
    let mut points = Matrix::try_zeros(training.n_rows(), factors.len())?;
    for (point, given) in points.rows_mut().zip(training.points.rows()) {
        point
            .iter_mut()
            .zip(given.iter().zip(factors))
            .for_each(|(x, (y, factor))| *x = y * factor);
    }
    Ok(Training { points: Arc::new(points.into()), outcomes: None, ..training.clone() })
}

fn family(training: &Training, options: &Options) -> Family {
    Family::Laplace { components: COMPONENTS.min(training.n_rows()), seed: options.seed }
}

impl Learner for Laplace {
    fn settings(&self, _: &Options) -> Vec<&'static str> {
        vec!["penalty"]
    }

    /// Relevance is learned from the labels, so each fold has a design of its own.
    fn search(
        &self,
        validation: &Validation,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Candidate> {
        let rows = &validation.rows;
        let designs = validation.per_fold(|fold| {
            Design::new(&scaled(rows, &relevance(&fold))?.points, family(rows, options), runtime)
        })?;
        let folds = validation.folds.iter().zip(&designs);
        let fits =
            folds.map(|(fold, design)| UtilityFit::new(design, rows, &fold.train, options.seed));
        let mut fits = fits.collect::<Result<Vec<_>>>()?;
        descend(given_or(&options.penalty, &PENALTIES[3..]), |&penalty| {
            fits.par_iter_mut().try_for_each(|fit| fit.improve(penalty, runtime))?;
            let predict =
                |_: &mut (), fold: usize, row| fits[fold].predict(row, validation.pairs.of(row));
            validation.candidate(options.clone().penalty(penalty), || (), predict)
        })
    }

    fn offer(&self, training: &Training, options: Options) -> Option<Offer> {
        let is_small = training.width() <= MAX_WIDTH && training.n_rows() <= MAX_ROWS;
        (is_small && training.n_labels() <= MANY_LABELS).then_some(Offer { place: 9, options })
    }

    fn fit(
        &self,
        training: &Training,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Box<dyn Fitted>> {
        let (factors, penalty) = (relevance(training), options.penalty.unwrap_or(DEFAULT_PENALTY));
        let (training, family) = (scaled(training, &factors)?, family(training, options));
        let scorer = fit_utilities(&training, family, penalty, options.seed, runtime)?;
        Ok(Box::new(ScaledUtilities { factors, scorer }))
    }

    fn read(&self, reader: &mut Reader, sizes: Sizes) -> Result<Box<dyn Fitted>> {
        reader.expect_tag(TAG)?;
        let factors = reader.read::<List<f64>>()?.into_vec();
        let are_factors = factors.iter().all(|factor| (0.0..1e6).contains(factor));
        intact(factors.len() == sizes.width && are_factors, "parameters")?;
        let scorer = Scorer::from_record(reader.read()?, sizes.width, sizes.n_labels)?.pointed();
        Ok(Box::new(ScaledUtilities { factors, scorer }))
    }
}

impl Fitted for ScaledUtilities {
    fn predictor(&self) -> Predictor<'_> {
        let (mut buffers, mut point) = (ScorerBuffers::default(), Vec::new());
        query_by_query(move |query, need, evidence| {
            point.clear();
            point.extend(query.iter().zip(&self.factors).map(|(x, factor)| x * factor));
            predict_utilities(self.scorer.outputs(&point, &mut buffers), need, evidence);
        })
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        Ok(Box::new((TAG, List::lent(&self.factors), self.scorer.to_record())))
    }
}
