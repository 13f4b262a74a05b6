//! Choosing the settings that the user left open, from the training rows alone.

mod auto;
mod blend;
mod score_blend;
mod scores;

use crate::ranker::Member;
use crate::training::Training;
use crate::{Options, Result, Runtime};

/// The members to fit, with all their settings. Runs in the caller's thread pool.
pub(crate) fn tune(
    training: &Training,
    options: &Options,
    runtime: &Runtime,
) -> Result<Vec<Member>> {
    let options = Options { confidence: None, assume: None, ..options.clone() };
    if training.outcomes.is_some() {
        return scores::tune(training, options, runtime);
    }
    let Some(learner) = options.method.learner() else {
        return auto::choose(training, &options, runtime);
    };
    Ok(vec![Member { weight: 1.0, options: learner.tune(training, options, runtime)? }])
}
