//! Blend weights: not negative, summing to one, with the least loss on the held-out rows.

use rand::RngExt;
use rayon::prelude::*;

use super::search::Candidate;
use super::validation::Validation;
use crate::base::{Purpose, stream};
use crate::math::Matrix;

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
/// A second measure gives luck a second chance, and so must show this many standard errors more.
const SECOND_LOOK: f64 = 1.0;

/// A weight for each candidate. The first must be the constant, to which the blend falls back.
pub(super) fn weights(validation: &Validation, candidates: &[Candidate], seed: u64) -> Vec<f64> {
    if candidates.len() == 1 {
        return vec![1.0];
    }
    // Members shrink their own scores towards the means, so there the constant is only the fallback.
    let first = usize::from(validation.split.rows.outcomes.is_some());
    let (count, rows) =
        (candidates.len() - first, quadratic_forms(validation, &candidates[first..]));
    let least = candidates.iter().map(|it| it.loss).fold(f64::MAX, f64::min);
    let (mut weights, mut random) =
        (vec![0.0; candidates.len()], stream(seed, Purpose::TuningRows, 1));
    for _ in 0..SAMPLES {
        let mut sums = vec![vec![0.0; count]; count];
        for row in rows.rows().filter(|_| random.random_bool(SAMPLED_SHARE)) {
            sums.iter_mut().flatten().zip(row).for_each(|(sum, x)| *sum += x / SAMPLED_SHARE);
        }
        (0..count).for_each(|at| sums[at][at] += RIDGE_ROWS * least / rows.height() as f64);

        let found = weights[first..].iter_mut().zip(minimize_on_simplex(&sums));
        found.for_each(|(sum, weight)| *sum += weight / SAMPLES as f64);
    }

    let guesses = [&candidates[0].guesses, &blended(candidates, &weights)];
    let mut gain = gain_in_standard_errors(validation, guesses.map(|it| validation.losses(it)));
    if let [Some(fixed), Some(own)] = guesses.map(|it| validation.own_errors(it)) {
        gain = gain.max(gain_in_standard_errors(validation, [fixed, own]) - SECOND_LOOK);
    }
    let trust = ((gain - DOUBT.0) / (DOUBT.1 - DOUBT.0)).clamp(0.0, 1.0);
    weights.iter_mut().for_each(|weight| *weight *= trust);
    weights[0] += 1.0 - trust;
    weights.iter_mut().filter(|weight| **weight < LEAST_WEIGHT).for_each(|weight| *weight = 0.0);
    let total: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / total).collect()
}

fn blended(candidates: &[Candidate], weights: &[f64]) -> Vec<f64> {
    let mut guesses = vec![0.0; candidates[0].guesses.len()];
    for (candidate, weight) in candidates.iter().zip(weights).filter(|it| *it.1 > 0.0) {
        guesses.iter_mut().zip(&candidate.guesses).for_each(|(sum, it)| *sum += weight * it);
    }
    guesses
}

/// For each held-out row, the matrix `P` for which `w' P w` is its loss under each candidate alone
/// and under the mean of each two. For a squared error that holds under any weights `w`.
fn quadratic_forms(validation: &Validation, candidates: &[Candidate]) -> Matrix {
    let count = candidates.len();
    let halfway = |(a, b): (usize, usize)| {
        let weights = (0..count).map(|at| (f64::from(at == a) + f64::from(at == b)) / 2.0);
        validation.losses(&blended(candidates, &Vec::from_iter(weights)))
    };
    let pairs = Vec::from_iter((0..count).flat_map(|a| (0..=a).map(move |b| (a, b))));
    let losses: Vec<Vec<f64>> = pairs.into_par_iter().map(halfway).collect();
    let cell = |at: usize| {
        let (row, a, b) = (at / count / count, at / count % count, at % count);
        let loss = |a: usize, b: usize| losses[a.max(b) * (a.max(b) + 1) / 2 + a.min(b)][row];
        2.0 * loss(a, b) - (loss(a, a) + loss(b, b)) / 2.0
    };
    Matrix::new(count * count, (0..losses[0].len() * count * count).map(cell).collect())
}

/// Minimizes `w' products w` by moving weight between two members at a time.
fn minimize_on_simplex(products: &[Vec<f64>]) -> Vec<f64> {
    let count = products.len();
    let mut weights = vec![1.0 / count as f64; count];
    for (a, b) in (0..SWEEPS).flat_map(|_| (0..count).flat_map(|a| (0..a).map(move |b| (a, b)))) {
        let slope: f64 = (0..count)
            .map(|other| (products[a][other] - products[b][other]) * weights[other])
            .sum();
        let curvature = products[a][a] - 2.0 * products[a][b] + products[b][b];
        let moved = match curvature > 1e-15 {
            true => (slope / curvature).clamp(-weights[b], weights[a]),
            // The least of a concave loss is at one end.
            false if 2.0 * slope > curvature * (weights[a] - weights[b]) => weights[a],
            false => -weights[b],
        };
        weights[a] -= moved;
        weights[b] += moved;
    }
    weights
}

/// The gain of the second losses over the first, with rows, or groups where given, as independent units.
pub(super) fn gain_in_standard_errors(
    validation: &Validation,
    [fixed, blended]: [Vec<f64>; 2],
) -> f64 {
    let (rows, n_units) = validation.units();
    let mut units = vec![(0.0, 0.0); n_units];
    for (((unit, weight), own), loss) in rows.into_iter().zip(fixed).zip(blended) {
        units[unit] = (units[unit].0 + own - loss, units[unit].1 + weight);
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
    fn of_two_members_that_are_worse_together_the_better_gets_all_weight() {
        assert_eq!(minimize_on_simplex(&[vec![2.0, 5.0], vec![5.0, 1.0]]), [0.0, 1.0]);
    }

    #[test]
    fn a_member_that_only_doubles_the_errors_of_another_gets_no_weight() {
        assert_eq!(minimize_on_simplex(&[vec![1.0, 2.0], vec![2.0, 4.0]]), [1.0, 0.0]);
    }
}
