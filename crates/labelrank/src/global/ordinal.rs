//! Labelwise decomposition with one ordinal model for each label.

use borsh::{BorshDeserialize, BorshSerialize};
use rayon::prelude::*;

use super::logistic::{self, Example};
use super::{Questions, Scorer, ScorerSpace};
use crate::evidence::{Evidence, Need, sigmoid};
use crate::training::Training;
use crate::{Options, Result, Runtime};

/// The log-odds that stand for an answer that never varies.
const CERTAIN: f64 = 40.0;

/// The ordinal models with logistic regression as their base learner.
#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) struct Ordinal {
    questions: Questions,
    log_odds: Scorer,
    slope: f64,
}

impl Ordinal {
    /// Runs in the caller's thread pool.
    pub fn fit(
        training: &Training,
        penalty: f64,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Self> {
        let questions = Questions::new(training.n_labels(), options);
        let design = logistic::linear_design(training, questions.count(), runtime)?;
        let fit = |answers: &[bool]| {
            if answers.iter().all(|&answer| answer == answers[0]) {
                let intercept = if answers[0] { CERTAIN } else { -CERTAIN };
                return Ok(std::iter::repeat_n(0.0, design.width() - 1)
                    .chain([intercept])
                    .collect());
            }
            let examples: Vec<Example> = answers.iter().copied().enumerate().collect();
            logistic::fit(&design, training, &examples, penalty, runtime)
        };
        let fits = (0..questions.count()).into_par_iter().step_by(2).map(|question| {
            let [lo_above, hi_within] =
                [question, question + 1].map(|at| questions.answers(at, &training.observations));
            let first = fit(&lo_above)?;
            // Where all ranks are known, the second question is the first one's opposite.
            let is_opposite = lo_above.iter().zip(&hi_within).all(|(a, b)| a != b);
            let second =
                if is_opposite { first.iter().map(|x| -x).collect() } else { fit(&hi_within)? };
            Ok([first, second].concat())
        });
        let coefficients = fits.collect::<Result<Vec<_>>>()?.concat();
        let mut model = Self { questions, log_odds: design.into_scorer(&coefficients), slope: 0.0 };

        let sample = training.select(&Questions::slope_rows(training.n_rows()));
        let (mut space, mut positions) = (ScorerSpace::default(), Vec::new());
        for point in sample.points.rows() {
            positions.extend(questions.positions(model.probabilities(point, &mut space)));
        }
        model.slope =
            questions.fit_slope(&sample.observations, sample.weights.as_deref(), &positions);
        Ok(model)
    }

    fn probabilities<'a>(&self, point: &[f64], space: &'a mut ScorerSpace) -> &'a [f64] {
        let outputs = self.log_odds.outputs(point, space);
        outputs.iter_mut().for_each(|output| *output = sigmoid(*output));
        outputs
    }

    pub fn run(
        &self,
        point: &[f64],
        need: Need,
        space: &mut ScorerSpace,
        positions: &mut Vec<f64>,
        evidence: &mut Evidence,
    ) {
        self.questions.decode(
            self.probabilities(point, space),
            self.slope,
            need,
            positions,
            evidence,
        );
    }

    pub fn is_intact(&self, width: usize, n_labels: usize) -> bool {
        self.questions.is_intact(n_labels) && self.log_odds.is_intact(width, self.questions.count())
    }
}
