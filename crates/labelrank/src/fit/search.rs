//! The search along a method's grid of settings.

use rayon::prelude::*;

use super::validation::Validation;
use crate::base::{Result, Runtime};
use crate::methods::{Grid, Options};

/// A loss this much worse than the least, as a share of it, may be noise and ends no search.
const SLACK: f64 = 0.003;

/// Settings, with what they guessed for the held-out rows, fold after fold.
pub(super) struct Candidate {
    pub options: Options,
    pub guesses: Vec<f64>,
    pub loss: f64,
}

/// The best values of the settings that `options` leaves open.
pub(super) fn search(
    validation: &Validation,
    options: &Options,
    runtime: &Runtime,
) -> Result<Candidate> {
    let (learner, split) = (options.learner()?, &validation.split);
    let Grid { legs, mut start } = learner.grid(&split.rows, options);
    descend(&legs, |leg| {
        let steps = &leg[start.min(leg.len() - 1)..];
        let mut paths = learner.paths(split, &steps[0], runtime)?;
        let best = descend(steps, |options| {
            runtime.check()?;
            let guesses = paths.par_iter_mut().map(|path| path(options));
            let guesses = guesses.collect::<Result<Vec<_>>>()?.concat();
            let loss = validation.losses(&guesses).iter().sum();
            Ok(Candidate { options: options.clone(), guesses, loss })
        })?;
        start = leg.iter().take_while(|&it| *it != best.options).count().saturating_sub(2);
        Ok(best)
    })
}

/// Tries `steps` in turn until one is clearly worse than the best.
fn descend<T>(steps: &[T], mut try_one: impl FnMut(&T) -> Result<Candidate>) -> Result<Candidate> {
    let mut best = try_one(&steps[0])?;
    for step in &steps[1..] {
        let candidate = try_one(step)?;
        if candidate.loss > best.loss * (1.0 + SLACK) {
            break;
        } else if candidate.loss < best.loss {
            best = candidate;
        }
    }
    Ok(best)
}
