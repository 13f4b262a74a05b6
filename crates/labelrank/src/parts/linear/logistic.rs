//! Binary logistic regression with an L2 penalty.

use super::{Design, Family};
use crate::base::{Result, Runtime, limits};
use crate::features::Training;
use crate::math::{dot, lbfgs};

/// The most coefficients of a model that has a classifier for each pair or threshold.
const MAX_COEFFICIENTS: usize = 100_000_000;

/// A row of the design, and the answer that it gives.
pub(crate) type Example = (usize, bool);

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

pub(crate) fn fit(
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

pub(crate) fn linear_design(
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
