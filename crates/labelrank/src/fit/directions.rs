//! Keeping `auto` to the direction that a varying feature clearly has, so that a dearer option does not gain.

use super::blend::gain_in_standard_errors;
use super::search::{Candidate, search};
use super::validation::Validation;
use crate::base::{Result, Runtime};
use crate::features::Training;
use crate::methods::{Options, Trend};
use crate::parts::Logit;

/// A direction is clear if a logit's coefficient lies so many standard errors from 0, and is given
/// up if held-out rows, or the features of the case, speak against it by the second number.
const CLEAR: f64 = 3.0;
const WORSE: f64 = 2.0;
/// The logit allows for the features of the case up to the first number of parameters, and is not fitted past the second.
const MAX_PARAMETERS: [usize; 2] = [200, 600];
const MAX_ROWS: usize = 20_000;
const PENALTY: f64 = 0.3;

/// The clear trends of the varying features for which `options` names none.
pub(super) fn trends(
    training: &Training,
    options: &Options,
    runtime: &Runtime,
) -> Result<Vec<Trend>> {
    let (Some(varying), signs) = (&training.encoding.varying, options.monotony(training)?) else {
        return Ok(Vec::new());
    };
    let n_blocks = if training.encoding.is_unlabeled { 0 } else { training.n_labels() };
    let size = |n_axes: usize| signs.len() + n_blocks * (1 + n_axes);
    if size(0) > MAX_PARAMETERS[1] {
        return Ok(Vec::new());
    }
    let rows = training.at_most(MAX_ROWS, options.seed)?;
    // In standard errors.
    let slopes = |n_axes: usize| -> Result<Vec<f64>> {
        let problem = Logit::new(&rows, (0..n_axes).collect(), signs.clone())?;
        let estimate = problem.fit(PENALTY, None, runtime)?;
        let variances = Vec::from_iter(problem.errors(&estimate)?.covariance.diagonal());
        Ok(estimate
            .parameters
            .iter()
            .zip(variances)
            .map(|(slope, it)| slope / it.sqrt().max(1e-12))
            .collect())
    };
    // A feature of the case, such as a trip's length, may explain a price and so blur its slope, or reverse it.
    let has_axes = n_blocks > 0 && rows.cases_differ() && size(rows.width()) <= MAX_PARAMETERS[0];
    let plain = slopes(0)?;
    let (adjusted, coordinates) =
        (if has_axes { slopes(rows.width())? } else { plain.clone() }, varying.coordinates());
    let trend = |at: usize| {
        let column = varying.columns().get(coordinates[at].column).filter(|it| !it.is_coded())?;
        let slope = if adjusted[at].abs() > CLEAR { adjusted[at] } else { plain[at] };
        let is_clear = slope.abs() > CLEAR && slope.signum() * adjusted[at] > -WORSE;
        (is_clear && signs[at] == 0.0 && !coordinates[at].flags_missing).then(|| Trend {
            feature: column.name().to_owned(),
            coordinate: at,
            rises: slope > 0.0,
        })
    };
    Ok((0..coordinates.len()).filter_map(trend).collect())
}

/// As [`search`], for a method that keeps to the `trends` that it admits. Also gives those on trial.
pub(super) fn search_along(
    validation: &Validation,
    options: &Options,
    trends: &[Trend],
    runtime: &Runtime,
) -> Result<(Candidate, Vec<Trend>)> {
    let (learner, rows) = (options.learner()?, &validation.split.rows);
    let trends = if trends.is_empty() {
        Vec::new()
    } else {
        learner.admits(rows, options, trends, runtime)?
    };
    let kept = search(validation, &along(options, &trends), runtime)?;
    Ok((kept, if learner.learns_units() { Vec::new() } else { trends }))
}

/// If the `trends` harm what `kept` to them, the same search with those that do not.
pub(super) fn without_harm(
    validation: &Validation,
    options: &Options,
    (kept, trends): (&Candidate, &[Trend]),
    runtime: &Runtime,
) -> Result<Option<Candidate>> {
    let Options { decreasing, increasing, .. } = options.clone();
    let tuned = Options { decreasing, increasing, ..kept.options.clone() };
    let free = validation.losses(&search(validation, &tuned, runtime)?.guesses);
    let is_worse = |it: &Candidate| {
        gain_in_standard_errors(validation, [validation.losses(&it.guesses), free.clone()]) > WORSE
    };
    if !is_worse(kept) {
        return Ok(None);
    }
    let mut harmless = Vec::new();
    for trend in trends.chunks(1).filter(|_| trends.len() > 1) {
        if !is_worse(&search(validation, &along(&tuned, trend), runtime)?) {
            harmless.extend_from_slice(trend);
        }
    }
    search(validation, &along(options, &harmless), runtime).map(Some)
}

fn along(options: &Options, trends: &[Trend]) -> Options {
    let mut options = options.clone();
    for Trend { feature, rises, .. } in trends {
        if *rises { &mut options.increasing } else { &mut options.decreasing }
            .push(feature.clone());
    }
    options
}
