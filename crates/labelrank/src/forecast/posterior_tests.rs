use proptest::prelude::*;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::posterior::shrinkage;
use super::{GainDraws, Posterior};
use crate::base::{Purpose, stream};
use crate::testing::{config, randoms};

/// Gauss-Jordan elimination, for a positive definite matrix.
fn solve(mut matrix: Vec<Vec<f64>>, right: impl Iterator<Item = f64>) -> Vec<f64> {
    matrix.iter_mut().zip(right).for_each(|(row, value)| row.push(value));
    for at in 0..matrix.len() {
        let pivot = Vec::from_iter(matrix[at].iter().map(|value| value / matrix[at][at]));
        for row in &mut matrix {
            let factor = row[at];
            row.iter_mut().zip(&pivot).for_each(|(value, pivot)| *value -= factor * pivot);
        }
        matrix[at] = pivot;
    }
    matrix.iter().map(|row| row[row.len() - 1]).collect()
}

proptest! {
    #![proptest_config(config(48))]

    #[test]
    fn results_entered_one_by_one_give_the_textbook_conditional(
        mut random in randoms(), n_tried in 1_usize..5,
    ) {
        let mut rows = [(); 12].map(|()| [(); 6].map(|()| random.random::<f64>()));
        rows.iter_mut().for_each(|row| (1..6).for_each(|at| row[at] += 0.7 * row[at - 1]));
        let draws = GainDraws::new(6, &[1.0; 12], |draw, label| rows[draw][label]);
        let (tried, untried) = [4, 0, 5, 2, 1, 3].split_at(n_tried);
        let (prior, mut given) = (Posterior::new(&draws).scores, Posterior::new(&draws));
        // Each result is that of another draw, whose standardized gain is known.
        tried.iter().for_each(|&label| given.enter(label, rows[1 + label][label]));

        let sample = |a: usize, b: usize| draws.expect(prior.row(a).iter().zip(prior.row(b)).map(|(a, b)| a * b));
        let pairs = (0..6).flat_map(|a| (0..a).map(move |b| (a, b)));
        let common = (pairs.map(|(a, b)| sample(a, b)).sum::<f64>() / 15.0).clamp(0.0, 1.0);
        let covariance = |a, b| if a == b { 1.0 } else { (1.0 - shrinkage(6)) * sample(a, b) + shrinkage(6) * common };
        let variance = |label| draws.expect(draws.of(label).iter().map(|it| (it - draws.mean(label)).powi(2)));
        let mut variances = [0, 1, 2, 3, 4, 5].map(variance);
        variances.sort_by(f64::total_cmp);
        let noisy = |a, b| covariance(a, b) + f64::from(a == b) * (variances[3] / variance(a) - 1.0).max(0.0);
        let among_tried = Vec::from_iter(tried.iter().map(|&a| Vec::from_iter(tried.iter().map(|&b| noisy(a, b)))));
        let with_tried = |a: usize| Vec::from_iter(tried.iter().map(|&b| covariance(a, b)));
        for &label in untried {
            let slopes = solve(among_tried.clone(), with_tried(label).into_iter());
            let moves = tried.iter().zip(slopes).map(|(&it, slope)| slope * prior.row(it)[1 + it].clamp(-3.0, 3.0));
            prop_assert!((draws.expect(given.scores.row(label).iter().copied()) - moves.sum::<f64>()).abs() < 1e-9);
        }
    }
}

#[test]
fn normal_gains_get_the_normal_conditional_and_no_result_leads_beyond_the_draws() {
    let mut random = stream(1, Purpose::Imputation, 0);
    let rows = [(); 500].map(|()| [(); 2].map(|()| random.sample::<f64, _>(StandardNormal)));
    let gain = |draw: usize, label: usize| {
        [rows[draw][0], 0.8 * rows[draw][0] + 0.6 * rows[draw][1]][label]
    };
    let draws = GainDraws::new(2, &[1.0; 500], gain);
    let given = |result: f64| {
        let mut posterior = Posterior::new(&draws);
        posterior.enter(0, result);
        posterior.draws()
    };
    let (near, slope) = (given(1.5), 0.8);
    let variance = near.expect(near.of(1).iter().map(|it| (it - near.mean(1)).powi(2)));
    assert!((near.mean(1) - slope * 1.5).abs() < 0.15);
    assert!((variance - (1.0 - slope * slope)).abs() < 0.1);
    let far = given(1e6);
    assert!(
        far.mean(1) < 3.0
            && far
                .of(1)
                .iter()
                .all(|gain| rows.iter().any(|row| row[0] == *gain) || draws.of(1).contains(gain))
    );
}
