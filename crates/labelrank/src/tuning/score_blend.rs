//! Blend weights for scores: the mean of those with the least squared error, which are steady, and
//! those that follow held-out regret, which is what counts.

use super::blend::minimize_on_simplex;
use crate::data::Matrix;
use crate::outcome::{ScoreCandidate, ScoreValidation};
use crate::{Result, folds, memory};

/// A member below this weight is not worth fitting, storing and running.
const LEAST_WEIGHT: f64 = 0.05;
/// Weights are drawn towards equality as if by this many errors, since few choose them noisily.
const RIDGE_ERRORS: f64 = 6.0;

/// A weight for each candidate. The first learns scores, and so does one that gets a weight.
pub(super) fn weights(
    validation: &ScoreValidation,
    candidates: &mut [ScoreCandidate],
) -> Result<Vec<f64>> {
    let loss = |it: &ScoreCandidate| validation.errors(&it.scores).map(|all| dot(&all, &all));
    let losses = candidates.iter().map(loss).collect::<Result<Vec<_>>>()?;
    let knows_levels = |at: &usize| candidates[*at].options.score_learner().is_some();
    let (scoring, ordering): (Vec<_>, Vec<_>) = (0..candidates.len()).partition(knows_levels);
    let lead = scoring.into_iter().min_by(|&a, &b| losses[a].total_cmp(&losses[b])).unwrap_or(0);
    // In the blend, a learner of the order takes each row's level from the others.
    let level = |scores: &[f64]| scores.iter().sum::<f64>() / scores.len() as f64;
    let levels: Vec<f64> = candidates[lead].scores.rows().map(level).collect();
    for at in ordering {
        for (scores, wanted) in candidates[at].scores.rows_mut().zip(&levels) {
            let shift = wanted - level(scores);
            scores.iter_mut().for_each(|score| *score += shift);
        }
    }

    let both =
        by_error(validation, candidates)?.into_iter().zip(by_regret(validation, candidates)?);
    let mut weights: Vec<f64> = both.map(|(a, b)| (a + b) / 2.0).collect();
    weights[lead] = weights[lead].max(LEAST_WEIGHT);
    weights.iter_mut().filter(|weight| **weight < LEAST_WEIGHT).for_each(|weight| *weight = 0.0);
    Ok(normalized(weights))
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn normalized(weights: Vec<f64>) -> Vec<f64> {
    let total: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / total).collect()
}

/// Only the errors among each row's contenders count, since no decision turns on the others.
fn by_error(validation: &ScoreValidation, candidates: &[ScoreCandidate]) -> Result<Vec<f64>> {
    let contenders = contenders(validation, candidates)?;
    let errors = candidates.iter().map(|it| validation.errors_against(&contenders, &it.scores));
    let errors = errors.collect::<Result<Vec<_>>>()?;
    let best = errors.iter().min_by(|a, b| dot(a, a).total_cmp(&dot(b, b))).unwrap_or(&errors[0]);
    let least = dot(best, best).max(1e-30);
    let mut products: Vec<Vec<f64>> =
        errors.iter().map(|a| errors.iter().map(|b| dot(a, b) / least).collect()).collect();
    // Where a few failures make up the loss, they are all that the weights can be chosen on.
    let concentration: f64 = best.iter().map(|error| (error * error / least).powi(2)).sum();
    let ridge = RIDGE_ERRORS * concentration.max(1e-9);
    products.iter_mut().enumerate().for_each(|(at, row)| row[at] += ridge);
    Ok(minimize_on_simplex(&products))
}

/// The true scores of the third of each row's observed labels that the candidates favor together.
fn contenders(validation: &ScoreValidation, candidates: &[ScoreCandidate]) -> Result<Matrix> {
    let truth = validation.tested.measured()?;
    let mut kept = Matrix::new(truth.scores.width(), memory::copy(truth.scores.values())?);
    for (row, scores) in kept.rows_mut().enumerate() {
        let observed = (0..scores.len()).filter(|&label| !scores[label].is_nan());
        let total =
            |label: usize| candidates.iter().map(|it| it.scores.row(row)[label]).sum::<f64>();
        let mut gains = Vec::from_iter(observed.map(|it| (truth.direction.sign() * total(it), it)));
        gains.sort_by(|a, b| b.0.total_cmp(&a.0));
        let n_kept = gains.len().div_ceil(3).max(2);
        gains.iter().skip(n_kept).for_each(|&(_, label)| scores[label] = f64::NAN);
    }
    Ok(kept)
}

/// A weight falls as the normal density does, with the standard errors by which a candidate's
/// regret exceeds the least. So candidates that the rows cannot tell apart weigh about the same.
fn by_regret(validation: &ScoreValidation, candidates: &[ScoreCandidate]) -> Result<Vec<f64>> {
    let tested = &validation.tested;
    let (unit_of, n_units) = folds::units(tested.n_rows(), tested.separable_groups());
    let mut regrets = vec![vec![0.0; n_units]; candidates.len()];
    for (sums, candidate) in regrets.iter_mut().zip(candidates) {
        let rows = unit_of.iter().zip(validation.regrets(&candidate.scores)?);
        rows.for_each(|(&unit, regret)| sums[unit] += regret);
    }
    let total = |regrets: &[f64]| regrets.iter().sum::<f64>();
    let best = regrets.iter().min_by(|a, b| total(a).total_cmp(&total(b))).unwrap_or(&regrets[0]);
    if regrets.iter().all(|own| own == best) {
        // As where each row has one score: regret says nothing.
        return by_error(validation, candidates);
    }
    let weight = |own: &Vec<f64>| {
        let excess = total(own) - total(best);
        let deviations = own.iter().zip(best).map(|(a, b)| a - b - excess / n_units as f64);
        let variance: f64 = deviations.map(|deviation| deviation * deviation).sum();
        (-0.5 * excess * excess / variance.max(1e-300)).exp()
    };
    Ok(normalized(regrets.iter().map(weight).collect()))
}
