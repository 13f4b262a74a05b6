//! `ordinal`: labelwise decomposition with logistic regression as its base learner.

use borsh::{BorshDeserialize, BorshSerialize};

use super::{
    DEFAULT_PENALTY, Fitted, Learner, Predictor, Sizes, coarse_penalties, query_by_query,
    search_by_refitting,
};
use crate::evidence::sigmoid;
use crate::global::{Answer, Scorer, ScorerBuffers, ThresholdTasks, logistic};
use crate::stored::{Choice, Reader, Record, intact, v1};
use crate::training::Training;
use crate::validation::{Candidate, Validation};
use crate::{Loss, Options, Result, Runtime, TieBreak, memory};

/// The log-odds that stand for an answer that never varies.
const CERTAIN: f64 = 40.0;

pub(super) struct Ordinal;

struct ThresholdLogOdds {
    tasks: ThresholdTasks,
    log_odds: Scorer,
    slope: f64,
}

const TAG: u8 = 4;

#[derive(BorshSerialize, BorshDeserialize)]
struct RecordV1<'a> {
    n_labels: usize,
    n_thresholds: usize,
    loss: Choice<Loss>,
    tie_break: Choice<TieBreak>,
    log_odds: v1::Scorer<'a>,
    slope: f64,
}

impl Learner for Ordinal {
    fn settings(&self, _: &Options) -> Vec<&'static str> {
        vec!["penalty", "loss", "tie_break"]
    }

    fn search(
        &self,
        validation: &Validation,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Candidate> {
        search_by_refitting(self, validation, coarse_penalties(options), runtime)
    }

    fn fit(
        &self,
        training: &Training,
        options: &Options,
        runtime: &Runtime,
    ) -> Result<Box<dyn Fitted>> {
        let penalty = options.penalty.unwrap_or(DEFAULT_PENALTY);
        let tasks = ThresholdTasks::new(training.n_labels(), options.loss, options.tie_break);
        let design = logistic::linear_design(training, tasks.count(), runtime)?;
        let fit = |answers: &[bool]| {
            let examples = memory::collect(answers.iter().copied().enumerate())?;
            logistic::fit(&design, training, &examples, penalty, runtime)
        };
        let opposite = |fitted: &Vec<f64>| Some(fitted.iter().map(|x| -x).collect());
        let mut coefficients = memory::zeros(tasks.count() * design.width())?;
        // Each task's own coefficients are held until all are fitted.
        memory::require_for::<f64>(coefficients.len())?;
        let answers = tasks.fit(&training.observations, runtime, fit, opposite)?;
        for (output, answer) in coefficients.chunks_exact_mut(design.width()).zip(answers) {
            match answer {
                Answer::Learned(fitted) => output.copy_from_slice(&fitted),
                Answer::Always(yes) => {
                    output[design.width() - 1] = if yes { CERTAIN } else { -CERTAIN }
                }
            }
        }
        let log_odds = design.scorer(&coefficients)?;
        let mut buffers = ScorerBuffers::default();
        let slope = tasks.calibrate(training, |point| {
            Ok(probabilities(&log_odds, point, &mut buffers).to_vec())
        })?;
        Ok(Box::new(ThresholdLogOdds { tasks, log_odds, slope }))
    }

    fn read(&self, reader: &mut Reader, sizes: Sizes) -> Result<Box<dyn Fitted>> {
        reader.expect_tag(TAG)?;
        let record: RecordV1 = reader.read()?;
        let tasks = ThresholdTasks::new(sizes.n_labels, record.loss.0, record.tie_break.0);
        intact(
            (record.n_labels, record.n_thresholds) == (tasks.n_labels, tasks.n_thresholds),
            "parameters",
        )?;
        let log_odds = Scorer::from_record(record.log_odds, sizes.width, tasks.count())?;
        Ok(Box::new(ThresholdLogOdds { tasks, log_odds, slope: record.slope }))
    }
}

fn probabilities<'a>(
    log_odds: &Scorer,
    point: &[f64],
    buffers: &'a mut ScorerBuffers,
) -> &'a [f64] {
    let outputs = log_odds.outputs(point, buffers);
    outputs.iter_mut().for_each(|output| *output = sigmoid(*output));
    outputs
}

impl Fitted for ThresholdLogOdds {
    fn predictor(&self) -> Predictor<'_> {
        let (mut buffers, mut positions) = (ScorerBuffers::default(), Vec::new());
        query_by_query(move |query, need, evidence| {
            let probabilities = probabilities(&self.log_odds, query, &mut buffers);
            self.tasks.fill(probabilities, self.slope, need, &mut positions, evidence);
        })
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        let ThresholdTasks { n_labels, n_thresholds, loss, tie_break } = self.tasks;
        let record = RecordV1 {
            n_labels,
            n_thresholds,
            loss: Choice(loss),
            tie_break: Choice(tie_break),
            log_odds: self.log_odds.to_record(),
            slope: self.slope,
        };
        Ok(Box::new((TAG, record)))
    }
}
