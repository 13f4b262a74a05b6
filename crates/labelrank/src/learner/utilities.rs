//! `linear`, `additive` and `kernel`: one utility for each label, in each basis.

use rayon::prelude::*;

use super::{DEFAULT_PENALTY, Fitted, Learner, Offer, Predictor, Sizes, given_or, query_by_query};
use crate::evidence::{Evidence, Need, sigmoid};
use crate::global::{Design, Family, Scorer, ScorerBuffers, UtilityFit, fit_utilities};
use crate::stored::{Reader, Record};
use crate::training::Training;
use crate::validation::{Candidate, MANY_LABELS, Validation, descend};
use crate::{Options, Result, Runtime};

/// From strong to weak, so that each fit starts near its answer.
pub(super) const PENALTIES: [f64; 11] =
    [1e3, 200.0, 50.0, 15.0, 5.0, 1.5, 0.5, 0.1, 0.02, 0.004, 0.001];
pub(super) const GAMMAS: [f64; 3] = [0.3, 1.2, 4.0];
/// For a training set too small to tune on.
const DEFAULT_GAMMA: f64 = 0.4;
/// `auto` offers no additive model on wider points.
pub(super) const MAX_ADDITIVE_WIDTH: usize = 300;

/// Its landmarks where labels are many, since each label has a coefficient for each.
const FEW_COMPONENTS: usize = 96;

#[derive(PartialEq)]
pub(super) enum Utilities {
    Linear,
    Additive,
    Kernel,
}

/// One output for each label.
struct UtilityScorer(Scorer);

/// The record is a `v1::Scorer`.
const TAG: u8 = 2;

impl Utilities {
    pub fn family(&self, options: &Options, n_rows: usize) -> Family {
        match self {
            Self::Linear => Family::Linear,
            Self::Additive => Family::Additive,
            Self::Kernel => Family::Kernel {
                gamma: options.gamma.unwrap_or(DEFAULT_GAMMA),
                components: options.components.unwrap_or(n_rows).min(n_rows),
                seed: options.seed,
            },
        }
    }

    /// One design serves every fold and penalty.
    fn search_penalty(
        &self,
        validation: &Validation,
        options: &Options,
        penalties: &[f64],
        runtime: &Runtime,
    ) -> Result<Candidate> {
        let rows = &validation.rows;
        let design = Design::new(&rows.points, self.family(options, rows.n_rows()), runtime)?;
        let folds = validation.folds.iter();
        let fits = folds.map(|fold| UtilityFit::new(&design, rows, &fold.train, options.seed));
        let mut fits = fits.collect::<Result<Vec<_>>>()?;
        descend(given_or(&options.penalty, penalties), |&penalty| {
            fits.par_iter_mut().try_for_each(|fit| fit.improve(penalty, runtime))?;
            validation.candidate(
                options.clone().penalty(penalty),
                || (),
                |(), fold, row| fits[fold].predict(row, validation.pairs.of(row)),
            )
        })
    }
}

impl Learner for Utilities {
    fn settings(&self, _: &Options) -> Vec<&'static str> {
        match self {
            Self::Linear | Self::Additive => vec!["penalty"],
            Self::Kernel => vec!["penalty", "gamma", "components"],
        }
    }

    fn complete(&self, training: &Training, mut options: Options) -> Options {
        if *self == Self::Kernel {
            // Decomposing the landmarks costs their cube.
            let n_rows = training.n_rows();
            options.components.get_or_insert((n_rows / 8).clamp(256, 512).min(n_rows));
        }
        options
    }

    fn search(
        &self,
        validation: &Validation,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Candidate> {
        if *self != Self::Kernel {
            return self.search_penalty(validation, options, &PENALTIES, runtime);
        }
        // A kernel's columns are short, so the strongest penalties all leave the constant.
        let mut first = 2;
        descend(given_or(&options.gamma, &GAMMAS), |&gamma| {
            let found = self.search_penalty(
                validation,
                &options.clone().gamma(gamma),
                &PENALTIES[first..],
                runtime,
            )?;
            // A sharper kernel has longer columns, and may need a penalty two steps stronger.
            first =
                PENALTIES.partition_point(|&it| Some(it) > found.options.penalty).saturating_sub(2);
            Ok(found)
        })
    }

    fn offer(&self, training: &Training, mut options: Options) -> Option<Offer> {
        let place = match self {
            Self::Kernel => 1,
            Self::Linear => 2,
            Self::Additive => (training.width() <= MAX_ADDITIVE_WIDTH).then_some(3)?,
        };
        if *self == Self::Kernel && training.n_labels() > MANY_LABELS {
            options.components.get_or_insert(FEW_COMPONENTS.min(training.n_rows()));
        }
        Some(Offer { place, options: self.complete(training, options) })
    }

    fn fit(
        &self,
        training: &Training,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Box<dyn Fitted>> {
        let family = self.family(options, training.n_rows());
        let penalty = options.penalty.unwrap_or(DEFAULT_PENALTY);
        let scorer = fit_utilities(training, family, penalty, options.seed, runtime)?;
        Ok(Box::new(UtilityScorer(scorer)))
    }

    fn read(&self, reader: &mut Reader, sizes: Sizes) -> Result<Box<dyn Fitted>> {
        reader.expect_tag(TAG)?;
        let scorer = Scorer::from_record(reader.read()?, sizes.width, sizes.n_labels)?;
        Ok(Box::new(UtilityScorer(scorer)))
    }
}

pub(super) fn predict_utilities(utilities: &[f64], need: Need, evidence: &mut Evidence) {
    evidence.set_utilities(utilities.iter().copied());
    if need.pairwise() {
        evidence.pairwise.fill(|a, b| sigmoid(utilities[a] - utilities[b]));
    }
}

impl Fitted for UtilityScorer {
    fn predictor(&self) -> Predictor<'_> {
        let mut buffers = ScorerBuffers::default();
        query_by_query(move |query, need, evidence| {
            predict_utilities(self.0.outputs(query, &mut buffers), need, evidence);
        })
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        Ok(Box::new((TAG, self.0.to_record())))
    }
}
