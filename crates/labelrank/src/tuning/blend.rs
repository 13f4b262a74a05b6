//! Blend weights: not negative, summing to one, with the least Brier score on held-out pairs.

use crate::folds;
use crate::validation::{Candidate, Validation};

/// A member below this weight is not worth fitting, storing and running.
const LEAST_WEIGHT: f64 = 0.03;
/// Weights are drawn towards equality as if by this many rows, since few rows choose them noisily.
const RIDGE_ROWS: f64 = 4.0;
const SWEEPS: usize = 200;
/// The features get no weight if their gain is below the first number of standard errors, and
/// their full weight from the second.
const DOUBT: (f64, f64) = (1.0, 2.0);

/// A weight for each candidate. The first must be the constant, to which the blend falls back.
pub(super) fn weights(validation: &Validation, candidates: &[Candidate]) -> Vec<f64> {
    let product = |a: &Candidate, b: &Candidate| {
        let pairs = a.probabilities.iter().zip(&b.probabilities).zip(&validation.pair_weights);
        pairs
            .map(|((&a, &b), weight)| weight * f64::from(1.0 - a) * f64::from(1.0 - b))
            .sum::<f64>()
    };
    let mut products: Vec<Vec<f64>> =
        candidates.iter().map(|a| candidates.iter().map(|b| product(a, b)).collect()).collect();
    let least = (0..products.len()).map(|at| products[at][at]).fold(f64::MAX, f64::min);
    let n_tested: usize = validation.folds.iter().map(|fold| fold.test.len()).sum();
    let ridge = crate::knob("RIDGE", RIDGE_ROWS) * least / n_tested as f64;
    products.iter_mut().enumerate().for_each(|(at, row)| row[at] += ridge);
    products[0][0] += crate::knob("CONST", 0.0) * least;
    let mut weights = minimize_on_simplex(&products);

    let trust = ((gain_in_standard_errors(validation, candidates, &weights)
        + crate::knob("BOLD", 0.0)
        - DOUBT.0)
        / (DOUBT.1 - DOUBT.0))
        .clamp(0.0, 1.0);
    weights.iter_mut().for_each(|weight| *weight *= trust);
    weights[0] += 1.0 - trust;
    weights.iter_mut().filter(|weight| **weight < LEAST_WEIGHT).for_each(|weight| *weight = 0.0);
    let total: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / total).collect()
}

/// Minimizes `w' products w` by moving weight between two members at a time.
pub(super) fn minimize_on_simplex(products: &[Vec<f64>]) -> Vec<f64> {
    let count = products.len();
    let mut weights = vec![1.0 / count as f64; count];
    for (a, b) in (0..SWEEPS).flat_map(|_| (0..count).flat_map(|a| (0..a).map(move |b| (a, b)))) {
        let slope: f64 = (0..count)
            .map(|other| (products[a][other] - products[b][other]) * weights[other])
            .sum();
        let curvature = products[a][a] - 2.0 * products[a][b] + products[b][b];
        let moved = (slope / curvature.max(1e-15)).clamp(-weights[b], weights[a]);
        weights[a] -= moved;
        weights[b] += moved;
    }
    weights
}

/// The blend's gain over the constant, with rows, or groups where given, as independent units.
fn gain_in_standard_errors(
    validation: &Validation,
    candidates: &[Candidate],
    weights: &[f64],
) -> f64 {
    let (unit_of, n_units) =
        folds::units(validation.rows.n_rows(), validation.rows.separable_groups());
    let mut units = vec![(0.0, 0.0); n_units];
    let tested = validation.folds.iter().flat_map(|fold| &fold.test);
    let pair_units =
        tested.flat_map(|&row| std::iter::repeat_n(unit_of[row], validation.pairs.of(row).len()));
    for (pair, (unit, weight)) in pair_units.zip(&validation.pair_weights).enumerate() {
        let error = |candidate: &Candidate| f64::from(1.0 - candidate.probabilities[pair]);
        let blended: f64 = candidates
            .iter()
            .zip(weights)
            .map(|(candidate, weight)| weight * error(candidate))
            .sum();
        units[unit].0 += weight * (error(&candidates[0]).powi(2) - blended.powi(2));
        units[unit].1 += weight;
    }
    let gain: f64 = units.iter().map(|unit| unit.0).sum();
    let variance: f64 = units.iter().map(|(sum, weight)| (sum - gain * weight).powi(2)).sum();
    gain / (variance * n_units as f64 / (n_units - 1) as f64).sqrt().max(1e-12)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn independent_errors_are_weighted_by_their_inverse_variance() {
        let weights = minimize_on_simplex(&[vec![1.0, 0.0], vec![0.0, 3.0]]);
        assert!((weights[0] - 0.75).abs() < 1e-9 && (weights[1] - 0.25).abs() < 1e-9);
    }

    #[test]
    fn a_member_that_only_doubles_the_errors_of_another_gets_no_weight() {
        assert_eq!(minimize_on_simplex(&[vec![1.0, 2.0], vec![2.0, 4.0]]), [1.0, 0.0]);
    }
}
