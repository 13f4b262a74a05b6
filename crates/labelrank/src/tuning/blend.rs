//! Blend weights: not negative, summing to one, with the least Brier score on held-out pairs.

use rand::RngExt;

use crate::data::Matrix;
use crate::folds;
use crate::random::{Purpose, stream};
use crate::validation::{Candidate, Validation};

/// A member below this weight is not worth fitting, storing and running.
const LEAST_WEIGHT: f64 = 0.03;
/// Weights are drawn towards equality as if by this many rows, since few rows choose them noisily.
const RIDGE_ROWS: f64 = 4.0;
/// For the same reason they are averaged over so many samples, each with this share of the rows.
const SAMPLES: usize = 32;
const SAMPLED_SHARE: f64 = 0.3;
const SWEEPS: usize = 200;
/// The features get no weight if their gain is below the first number of standard errors, and
/// their full weight from the second.
const DOUBT: (f64, f64) = (1.0, 2.0);

/// A weight for each candidate. The first must be the constant, to which the blend falls back.
pub(super) fn weights(validation: &Validation, candidates: &[Candidate], seed: u64) -> Vec<f64> {
    let (count, rows) = (candidates.len(), error_products(validation, candidates));
    let least = candidates.iter().map(|it| it.brier_score).fold(f64::MAX, f64::min);
    let (mut weights, mut random) = (vec![0.0; count], stream(seed, Purpose::TuningRows, 1));
    for _ in 0..SAMPLES {
        let mut sums = vec![vec![0.0; count]; count];
        for row in rows.rows().filter(|_| random.random_bool(SAMPLED_SHARE)) {
            sums.iter_mut().flatten().zip(row).for_each(|(sum, x)| *sum += x / SAMPLED_SHARE);
        }
        (0..count).for_each(|at| sums[at][at] += RIDGE_ROWS * least / rows.height() as f64);
        let found = weights.iter_mut().zip(minimize_on_simplex(&sums));
        found.for_each(|(sum, weight)| *sum += weight / SAMPLES as f64);
    }

    let gain = gain_in_standard_errors(validation, candidates, &weights);
    let trust = ((gain - DOUBT.0) / (DOUBT.1 - DOUBT.0)).clamp(0.0, 1.0);
    weights.iter_mut().for_each(|weight| *weight *= trust);
    weights[0] += 1.0 - trust;
    weights.iter_mut().filter(|weight| **weight < LEAST_WEIGHT).for_each(|weight| *weight = 0.0);
    let total: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / total).collect()
}

/// For each held-out row and each two candidates, the weighted sum of their errors' products.
fn error_products(validation: &Validation, candidates: &[Candidate]) -> Matrix {
    let (mut products, mut pairs) = (Vec::new(), 0..0);
    for &row in validation.folds.iter().flat_map(|fold| &fold.test) {
        pairs = pairs.end..pairs.end + validation.pairs.of(row).len();
        let product = |a: &Candidate, b: &Candidate| {
            let errors =
                |at: usize| f64::from((1.0 - a.probabilities[at]) * (1.0 - b.probabilities[at]));
            pairs.clone().map(|at| validation.pair_weights[at] * errors(at)).sum::<f64>()
        };
        candidates.iter().for_each(|a| products.extend(candidates.iter().map(|b| product(a, b))));
    }
    Matrix::new(candidates.len().pow(2), products)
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
