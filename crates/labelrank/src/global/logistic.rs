//! Binary logistic regression with an L2 penalty, and one such classifier for each pair of labels.

use rayon::prelude::*;

use super::algebra::dot;
use super::{Design, Family, Scorer, lbfgs};
use crate::training::Training;
use crate::{Result, Runtime, limits};

/// The most coefficients of a model that has a classifier for each pair or threshold.
const MAX_COEFFICIENTS: usize = 100_000_000;

/// A row of the design, and the answer that it gives.
pub(super) type Example = (usize, bool);

/// `ln(1 + exp(-margin))`, and the probability of the wrong answer.
#[inline]
fn loss_and_error(margin: f64) -> (f64, f64) {
    if margin > 36.0 {
        return (0.0, 0.0);
    }
    let odds = (-margin.abs()).exp();
    ((1.0 + odds).ln() + (-margin).max(0.0), if margin > 0.0 { odds } else { 1.0 } / (1.0 + odds))
}

pub(super) fn loss(
    design: &Design,
    training: &Training,
    examples: &[Example],
    point: &[f64],
    gradient: &mut [f64],
) -> f64 {
    gradient.fill(0.0);
    let mut value = 0.0;
    for &(row, answer) in examples {
        let (values, weight) = (design.values.row(row), training.weight(row));
        let sign = if answer { 1.0 } else { -1.0 };
        let (loss, error) = loss_and_error(sign * dot(values, point));
        value += weight * loss;
        let slope = -sign * weight * error;
        gradient.iter_mut().zip(values).for_each(|(sum, &x)| *sum += slope * f64::from(x));
    }
    value
}

pub(super) fn fit(
    design: &Design,
    training: &Training,
    examples: &[Example],
    penalty: f64,
    runtime: &Runtime,
) -> Result<Vec<f64>> {
    let mut coefficients = vec![0.0; design.width()];
    let weight: f64 = examples.iter().map(|&(row, _)| training.weight(row)).sum();
    lbfgs::minimize(
        &mut coefficients,
        &design.preconditioner(penalty, 0.1 * weight),
        runtime,
        |point, gradient| {
            loss(design, training, examples, point, gradient)
                + design.penalize(penalty, point, gradient)
        },
    )?;
    Ok(coefficients)
}

pub(super) fn linear_design(
    training: &Training,
    n_classifiers: usize,
    runtime: &Runtime,
) -> Result<Design> {
    let size = n_classifiers * (training.width() + 1);
    limits::check(
        "coefficients for this method (`linear` needs far fewer)",
        size,
        MAX_COEFFICIENTS,
    )?;
    Design::new(&training.points, Family::Linear, runtime)
}

/// The log-odds that `a` beats `b` for each `b < a`, each fitted on the rows that order the two.
pub(crate) fn fit_pair_classifiers(
    training: &Training,
    penalty: f64,
    runtime: &Runtime,
) -> Result<Scorer> {
    let pairs: Vec<(usize, usize)> =
        (0..training.n_labels()).flat_map(|a| (0..a).map(move |b| (a, b))).collect();
    let design = linear_design(training, pairs.len(), runtime)?;
    let fits = pairs.into_par_iter().map(|(a, b)| {
        let rows = training.observations.rows().enumerate();
        let ordered = rows.filter(|(_, row)| row.beats(a, b) || row.beats(b, a));
        let examples: Vec<Example> = ordered.map(|(index, row)| (index, row.beats(a, b))).collect();
        fit(&design, training, &examples, penalty, runtime)
    });
    let coefficients = fits.collect::<Result<Vec<_>>>()?.concat();
    Ok(design.into_scorer(&coefficients))
}
