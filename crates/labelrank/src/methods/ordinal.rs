//! `ordinal`: labelwise decomposition with logistic regression as its base learner.

use super::DEFAULT_PENALTY;
use crate::base::{Choice, Reader, Record, Result, Runtime, intact, memory};
use crate::features::Training;
use crate::forecast::{LabelSpace, Predictor};
use crate::math::sigmoid;
use crate::methods::{Fitted, Grid, Learner, Options, Sizes, query_by_query};
use crate::parts::{Answer, Scorer, ScorerBuffers, ThresholdTasks, logistic};

/// The log-odds that stand for an answer that never varies.
const CERTAIN: f64 = 40.0;

pub(super) struct Ordinal;

struct ThresholdLogOdds {
    tasks: ThresholdTasks,
    log_odds: Scorer,
    slope: f64,
}

/// The record is those three.
const TAG: u8 = 4;

impl Learner for Ordinal {
    fn settings(&self, _: &Options) -> Vec<&'static str> {
        vec!["penalty", "loss", "tie_break"]
    }

    fn grid(&self, _: &Training, options: &Options) -> Grid {
        Grid::of_coarse_penalties(options)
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
        let (counts, Choice(loss), Choice(tie_break)): ([usize; 2], _, _) = reader.read()?;
        let tasks = ThresholdTasks::new(sizes.n_labels, loss, tie_break);
        intact(counts == [tasks.n_labels, tasks.n_thresholds], "parameters")?;
        let log_odds = Scorer::read(reader, sizes.width, tasks.count())?;
        Ok(Box::new(ThresholdLogOdds { tasks, log_odds, slope: reader.read()? }))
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
    fn predictor<'a>(&'a self, _: &'a LabelSpace) -> Predictor<'a> {
        let (mut buffers, mut positions) = (ScorerBuffers::default(), Vec::new());
        query_by_query(move |query, need, forecast| {
            let probabilities = probabilities(&self.log_odds, query, &mut buffers);
            self.tasks.fill(probabilities, self.slope, need, &mut positions, forecast);
        })
    }

    fn record(&self) -> Result<Box<dyn Record + '_>> {
        let ThresholdTasks { n_labels, n_thresholds, loss, tie_break } = self.tasks;
        let tasks = (n_labels, n_thresholds, Choice(loss), Choice(tie_break));
        Ok(Box::new((TAG, tasks, &self.log_odds, self.slope)))
    }
}
