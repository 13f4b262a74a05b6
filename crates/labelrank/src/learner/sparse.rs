//! `sparse`: one linear utility for each label, on every word, level and sparse feature.

use rayon::prelude::*;

use super::utilities::predict_utilities;
use super::{Fitted, Learner, Offer, Predictor, Sizes, given_or};
use crate::global::{CellLoss, SparseFit, SparseScorer};
use crate::stored::{Reader, Record};
use crate::training::Training;
use crate::validation::{Candidate, Validation, descend};
use crate::{Options, Result, Runtime};

/// From strong to weak, so that each fit starts near its answer.
pub(super) const PENALTIES: [f64; 7] = [100.0, 25.0, 8.0, 3.0, 1.0, 0.3, 0.08];

pub(super) struct Sparse;

struct SparseUtilities(SparseScorer);

/// The record is the coefficients.
const TAG: u8 = 23;

impl Learner for Sparse {
    fn settings(&self, _: &Options) -> Vec<&'static str> {
        vec!["penalty"]
    }

    fn search(
        &self,
        validation: &Validation,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Candidate> {
        let folds = validation.per_fold(Ok)?;
        let fits = folds.iter().map(|rows| SparseFit::new(rows, CellLoss::order(rows)?));
        let mut fits = fits.collect::<Result<Vec<_>>>()?;
        descend(given_or(&options.penalty, &PENALTIES), |&penalty| {
            let scorers = fits.par_iter_mut().map(|fit| fit.solve(penalty, runtime));
            let scorers = scorers.collect::<Result<Vec<_>>>()?;
            validation.candidate(
                options.clone().penalty(penalty),
                || (),
                |(), fold, row| {
                    validation
                        .read_utilities(row, &scorers[fold].outputs(&validation.rows.points, row))
                },
            )
        })
    }

    fn offer(&self, training: &Training, options: Options) -> Option<Offer> {
        training.points.sparse.is_some().then_some(Offer { place: 8, options })
    }

    fn fit(
        &self,
        training: &Training,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Box<dyn Fitted>> {
        let mut fit = SparseFit::new(training, CellLoss::order(training)?)?;
        let penalty = options.penalty.unwrap_or(super::DEFAULT_PENALTY);
        Ok(Box::new(SparseUtilities(fit.solve(penalty, runtime)?)))
    }

    fn read(&self, reader: &mut Reader, sizes: Sizes) -> Result<Box<dyn Fitted>> {
        reader.expect_tag(TAG)?;
        let scorer =
            SparseScorer::from_record(reader.read()?, sizes.sparse + sizes.width, sizes.n_labels)?;
        Ok(Box::new(SparseUtilities(scorer)))
    }
}

impl Fitted for SparseUtilities {
    fn predictor(&self) -> Predictor<'_> {
        Box::new(move |queries, need, evidence, emit| {
            for row in 0..queries.height() {
                predict_utilities(&self.0.outputs(queries, row), need, evidence);
                emit(evidence);
            }
        })
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        Ok(Box::new((TAG, self.0.to_record())))
    }

    fn sparse_effect(&self, column: usize, label: usize) -> Option<f64> {
        Some(self.0.effect(column, label))
    }
}
