//! `boost`: gradient-boosted trees that give a utility to each label of a case.

use rayon::prelude::*;

use super::{Fitted, Learner, Offer, Predictor, Sizes, by_utility, given_or};
use crate::global::{Booster, Case, CellLoss, Ensemble};
use crate::kinship::LabelSpace;
use crate::stored::{Reader, Record};
use crate::training::Training;
use crate::validation::{Candidate, Validation, descend};
use crate::{Options, Result, Runtime};

pub(super) const TREES: [usize; 8] = [20, 40, 70, 110, 170, 260, 400, 600];
/// For a training set too small to tune on.
pub(super) const DEFAULT_TREES: usize = 70;

pub(super) struct Boost;

struct BoostedUtilities(Ensemble);

/// The record is the trees.
const TAG: u8 = 21;

fn booster(training: &Training, options: &Options) -> Result<Booster> {
    Booster::new(
        training,
        CellLoss::order(training)?,
        &training.encoding.monotony(options)?,
        options.seed,
    )
}

impl Learner for Boost {
    fn settings(&self, _: &Options) -> Vec<&'static str> {
        vec!["trees"]
    }

    fn needs_features(&self) -> bool {
        false
    }

    fn uses_label_features(&self) -> bool {
        true
    }

    fn search(
        &self,
        validation: &Validation,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Candidate> {
        let mut boosters = validation.per_fold(|rows| booster(&rows, options))?;
        let (points, space) = (&validation.rows.points, LabelSpace::of(&validation.rows));
        descend(given_or(&options.trees, &TREES), |&n_trees| {
            boosters.par_iter_mut().try_for_each(|booster| booster.grow_to(n_trees, runtime))?;
            validation.candidate(options.clone().trees(n_trees), Vec::new, |all, fold, row| {
                let offered = points.offered(row, space.mixes.len());
                all.resize(space.mixes.len(), 0.0);
                fill(&boosters[fold].ensemble, &Case::new(points.row(row), offered, &space), all);
                validation.read_utilities(row, all)
            })
        })
    }

    fn offer(&self, training: &Training, options: Options) -> Option<Offer> {
        training.encoding.describes_labels().then_some(Offer { place: 7, options })
    }

    fn fit(
        &self,
        training: &Training,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Box<dyn Fitted>> {
        let mut booster = booster(training, options)?;
        booster.grow_to(options.trees.unwrap_or(DEFAULT_TREES), runtime)?;
        Ok(Box::new(BoostedUtilities(booster.ensemble)))
    }

    fn read(&self, reader: &mut Reader, sizes: Sizes) -> Result<Box<dyn Fitted>> {
        reader.expect_tag(TAG)?;
        Ok(Box::new(BoostedUtilities(reader.read::<Ensemble>()?.checked(sizes.pair_width())?)))
    }
}

/// Sets the output of each label that is offered.
pub(super) fn fill(ensemble: &Ensemble, case: &Case, outputs: &mut [f64]) {
    for slot in 0..case.offered.count {
        outputs[case.offered.label(slot)] = ensemble.output(case, slot);
    }
}

impl Fitted for BoostedUtilities {
    fn predictor_among<'a>(&'a self, space: &'a LabelSpace) -> Predictor<'a> {
        by_utility(move |point, offered, all| fill(&self.0, &Case::new(point, offered, space), all))
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        Ok(Box::new((TAG, &self.0)))
    }
}
